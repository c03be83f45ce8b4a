//! A desktop: files, and a device at any time.

use std::{path::PathBuf, sync::Arc};

use winit::{
    event_loop::ActiveEventLoop,
    window::{Window, WindowAttributes},
};

use crate::{
    app::{screen::Screen, state::State},
    failure::{Failure, Result},
    io::new_file::NewFile,
};

pub struct Platform;

impl Platform {
    pub fn attributes(&self) -> WindowAttributes {
        Window::default_attributes().with_inner_size(winit::dpi::LogicalSize::new(1280, 720))
    }

    pub fn screen(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<Screen> {
        let display = Box::new(event_loop.owned_display_handle());
        pollster::block_on(Screen::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
            window.clone(),
        ))
    }

    /// Follows edits to the scene file. Returns whether there was one.
    pub fn watch(&mut self, state: &mut State, _: bool) -> bool {
        state.reload()
    }
}

/// Writes the first of `stem-1.extension`, `stem-2.extension` and so on that does not exist.
pub fn save(stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let mut names = (1..).map(|number: u32| PathBuf::from(format!("{stem}-{number}.{extension}")));
    let path = names.find(|path| !path.exists()).unwrap_or_default();
    NewFile::create(&path)?.write_bytes(bytes).map(|()| path)
}

/// A desktop has a keyboard, so it has nothing to ask with.
pub fn ask(_: &str, _: &str) -> Option<String> {
    None
}

/// The command prints it, once the window has closed.
pub fn show_failure(_: &Failure) {}
