//! A page: downloads, an address, and one device that was asked for at the start.

use std::{path::PathBuf, sync::Arc};

use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlCanvasElement;
use winit::{
    event_loop::ActiveEventLoop,
    platform::web::WindowAttributesExtWebSys,
    window::{Window, WindowAttributes},
};

use crate::{
    app::{link, screen::Screen, state::State},
    failure::{Failure, Result},
};

// These are in `web/page.js`.
#[wasm_bindgen(js_namespace = page)]
extern "C" {
    fn canvas() -> HtmlCanvasElement;
    fn address() -> String;
    #[wasm_bindgen(js_name = setAddress)]
    fn set_address(text: &str);
    fn download(name: &str, bytes: &[u8]);
    fn drawn();
    fn fail(message: &str);
    /// Asks for a line of text in a dialog, which brings up a touch screen's keyboard.
    pub fn ask(label: &str, text: &str) -> Option<String>;
}

pub struct Platform {
    screen: Option<Screen>,
    /// The address as it was last read or written.
    address: Option<String>,
}

impl Platform {
    pub async fn new() -> Result<Self> {
        let screen =
            Screen::new(wgpu::InstanceDescriptor::new_without_display_handle(), wgpu::SurfaceTarget::Canvas(canvas()));
        Ok(Self { screen: Some(screen.await?), address: None })
    }

    pub fn attributes(&self) -> WindowAttributes {
        Window::default_attributes().with_canvas(Some(canvas()))
    }

    pub fn screen(&mut self, _: &ActiveEventLoop, _: &Arc<Window>) -> Result<Screen> {
        self.screen.take().ok_or(Failure::Other("the graphics device was lost".into()))
    }

    /// Goes where the address says if the user has changed it, and returns whether so. Else it writes the address.
    pub fn watch(&mut self, state: &mut State, has_picture: bool) -> bool {
        has_picture.then(drawn);
        let (now, last) = (address(), self.address.take());
        let changed = last.as_ref() != Some(&now);
        if changed {
            let followed = link::follow(state, &now);
            state.report(followed);
        } else if state.error.is_none() {
            set_address(&link::write(state));
        }
        self.address = Some(address());
        changed
    }
}

/// Downloads `stem.extension`.
pub fn save(stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let name = format!("{stem}.{extension}");
    download(&name, bytes);
    Ok(name.into())
}

pub fn show_failure(failure: &Failure) {
    fail(&failure.to_string());
}
