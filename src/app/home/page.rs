//! A canvas in a page, with an address, and one device that was asked for at the start.

use std::sync::Arc;

use winit::{
    event_loop::ActiveEventLoop,
    platform::web::WindowAttributesExtWebSys,
    window::{Window, WindowAttributes},
};

use crate::{
    app::{
        link,
        platform::{address, canvas, drawn, set_address},
        screen::Screen,
        state::State,
    },
    failure::{Failure, Result},
};

pub struct Page {
    screen: Option<Screen>,
    /// The address as it was last read or written.
    address: Option<String>,
}

impl Page {
    pub async fn new() -> Result<Self> {
        let screen =
            Screen::new(wgpu::InstanceDescriptor::new_without_display_handle(), wgpu::SurfaceTarget::Canvas(canvas()));
        Ok(Self { screen: Some(screen.await?), address: None })
    }

    pub fn attributes(&self) -> WindowAttributes {
        Window::default_attributes().with_canvas(Some(canvas()))
    }

    // A page has no screen reader of ours, for which a desktop needs these four.
    pub fn opened(&mut self, _: &ActiveEventLoop, _: &Arc<Window>) {}

    pub fn event(&mut self, _: &Window, _: &winit::event::WindowEvent) {}

    pub fn frame<T>(
        &mut self,
        app: &mut crate::app::application::App,
        input: egui::RawInput,
        draw: impl FnOnce(&mut crate::app::application::App, egui::RawInput) -> T,
    ) -> T {
        draw(app, input)
    }

    pub fn close(&mut self) {}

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
