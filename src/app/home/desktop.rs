//! A window on a desktop, which can ask for a device at any time.

use std::sync::Arc;

use winit::{
    event_loop::ActiveEventLoop,
    window::{Window, WindowAttributes},
};

use crate::{
    app::{screen::Screen, state::State},
    failure::Result,
};

pub struct Desktop;

impl Desktop {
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
