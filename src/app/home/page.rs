//! A canvas in a page, with an address, a clipboard, files that are dropped on it, and devices that come when they will.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use winit::{
    event_loop::ActiveEventLoop,
    platform::web::WindowAttributesExtWebSys,
    window::{Window, WindowAttributes},
};

use crate::{
    app::{
        application::App,
        link,
        platform::browser::{
            address, canvas, choose_files, copy, drawn, set_address, set_unsaved, take_files, take_pasted,
        },
        screen::Screen,
        state::{Request, State},
    },
    failure::Result,
};

#[derive(Default)]
pub struct Page {
    /// While a device has been asked for: where it will be put.
    coming: Option<Rc<RefCell<Option<Result<Screen>>>>>,
    /// The address as it was last read or written.
    address: Option<String>,
}

impl Page {
    pub fn attributes(&self) -> WindowAttributes {
        Window::default_attributes().with_canvas(Some(canvas()))
    }

    // A page has no screen reader of ours, for which a desktop needs these three.
    pub fn opened(&mut self, _: &ActiveEventLoop, _: &Arc<Window>) {}

    pub fn event(&mut self, _: &Window, _: &winit::event::WindowEvent) {}

    pub fn close(&mut self) {}

    /// Runs a frame, with what is pasted and copied.
    pub fn frame<T>(
        &mut self,
        app: &mut App,
        mut input: egui::RawInput,
        draw: impl FnOnce(&mut App, egui::RawInput) -> (egui::PlatformOutput, T),
    ) -> (egui::PlatformOutput, T) {
        input.events.extend(take_pasted().map(egui::Event::Paste));
        let drawn = draw(app, input);
        for command in &drawn.0.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                copy(text);
            }
        }
        if std::mem::take(&mut app.state.wants_file) {
            choose_files();
        }
        drawn
    }

    /// `None` until the device has come.
    pub fn screen(&mut self, _: &ActiveEventLoop, _: &Arc<Window>) -> Option<Result<Screen>> {
        let slot = self.coming.get_or_insert_with(|| {
            let slot = Rc::new(RefCell::new(None));
            let (instance, filled) = (wgpu::InstanceDescriptor::new_without_display_handle(), slot.clone());
            wasm_bindgen_futures::spawn_local(async move {
                let screen = Screen::new(instance, wgpu::SurfaceTarget::Canvas(canvas())).await;
                filled.replace(Some(screen));
            });
            slot
        });
        slot.take().inspect(|_| self.coming = None)
    }

    /// Takes dropped files, and goes where the address says if the user has changed it. Else it writes the address.
    /// Returns whether anything has happened.
    pub fn watch(&mut self, state: &mut State, has_picture: bool) -> bool {
        has_picture.then(drawn);
        let (now, last, files) = (address(), self.address.take(), take_files());
        let changed = last.as_ref() != Some(&now);
        if changed {
            let followed = link::follow(state, &now);
            state.report(followed);
        } else if state.error.is_none() || state.file.draft.is_some() {
            set_address(&link::write(state));
        }
        self.address = Some(address());
        set_unsaved(
            state.file.draft.as_ref().is_some_and(|draft| draft.is_edited) && link::packed_scene(state).is_none(),
        );
        let has_files = !files.is_empty();
        state.requests.extend(has_files.then_some(Request::Open(files)));
        changed || has_files
    }
}
