//! A window on a desktop, which can ask for a device at any time.

use std::{path::PathBuf, sync::Arc, thread::JoinHandle};

use winit::{
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    window::{Window, WindowAttributes},
};

use super::reader::ScreenReader;
use crate::{
    app::{
        application::App,
        opening::MODELS,
        screen::Screen,
        state::{Request, State},
    },
    failure::Result,
};

#[derive(Default)]
pub struct Desktop {
    reader: Option<ScreenReader>,
    /// The dialog that opens a file, while it is up.
    dialog: Option<JoinHandle<Option<PathBuf>>>,
}

impl Desktop {
    pub fn attributes(&self) -> WindowAttributes {
        Window::default_attributes().with_inner_size(winit::dpi::LogicalSize::new(1280, 720)).with_visible(false)
    }

    pub fn opened(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) {
        self.reader = Some(ScreenReader::new(event_loop, window));
        window.set_visible(true);
    }

    pub fn event(&mut self, window: &Window, event: &WindowEvent) {
        self.reader.iter_mut().for_each(|reader| reader.event(window, event));
    }

    /// Runs a frame, with what a screen reader asks and is told.
    pub fn frame<T>(
        &mut self,
        app: &mut App,
        mut input: egui::RawInput,
        draw: impl FnOnce(&mut App, egui::RawInput) -> (egui::PlatformOutput, T),
    ) -> (egui::PlatformOutput, T) {
        self.reader.iter_mut().for_each(|reader| reader.before_frame(&app.graphics.context, &mut input));
        let mut drawn = draw(app, input);
        self.reader.iter_mut().for_each(|reader| reader.after_frame(&mut drawn.0));
        drawn
    }

    pub fn close(&mut self) {
        self.reader = None;
    }

    pub fn screen(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Option<Result<Screen>> {
        let instance =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(event_loop.owned_display_handle()));
        Some(pollster::block_on(Screen::new(instance, window.clone())))
    }

    /// Follows edits to the scene file, and the dialog. Returns whether anything has happened.
    pub fn watch(&mut self, state: &mut State, _: bool) -> bool {
        if std::mem::take(&mut state.wants_file) && self.dialog.is_none() {
            // A Mac starts a dialog only on the main thread.
            let choice = rfd::AsyncFileDialog::new().set_title("Open a scene or a model");
            let choice = choice.add_filter("Scenes and models", &[&["toml"][..], &MODELS].concat()).pick_file();
            self.dialog = Some(std::thread::spawn(|| pollster::block_on(choice).map(|file| file.path().into())));
        }
        let Some(dialog) = self.dialog.take_if(|dialog| dialog.is_finished()) else { return state.reload() };
        match dialog.join().ok().flatten() {
            Some(path) => state.requests.push(Request::Open(vec![path])),
            None if cfg!(target_os = "linux") => {
                state.notice =
                    Some("No file was chosen. If no dialog came up, install xdg-desktop-portal or zenity.".into());
            }
            None => {}
        }
        true
    }
}
