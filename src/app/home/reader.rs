//! Lets a screen reader read and work the panels, through AccessKit.

use std::sync::{
    Arc,
    mpsc::{Receiver, Sender, channel},
};

use egui::accesskit::{self, ActionRequest, TreeUpdate};
use egui_winit::accesskit_winit::Adapter;
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

enum Asked {
    Listening(bool),
    Action(ActionRequest),
}

/// The system calls it, on any thread.
#[derive(Clone)]
struct Relay(Sender<Asked>, std::sync::Weak<Window>);

impl Relay {
    fn pass(&self, asked: Asked) {
        self.0.send(asked).ok();
        self.1.upgrade().inspect(|window| window.request_redraw());
    }
}

impl accesskit::ActivationHandler for Relay {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        self.pass(Asked::Listening(true));
        None
    }
}

impl accesskit::ActionHandler for Relay {
    fn do_action(&mut self, request: ActionRequest) {
        self.pass(Asked::Action(request));
    }
}

impl accesskit::DeactivationHandler for Relay {
    fn deactivate_accessibility(&mut self) {
        self.pass(Asked::Listening(false));
    }
}

/// It outlasts a lost device, since it can be made only before the window is first shown.
pub struct ScreenReader {
    adapter: Adapter,
    asked: Receiver<Asked>,
    listening: bool,
}

impl ScreenReader {
    pub fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Self {
        let (sender, asked) = channel();
        let relay = Relay(sender, Arc::downgrade(window));
        let adapter = Adapter::with_direct_handlers(event_loop, window, relay.clone(), relay.clone(), relay);
        Self { adapter, asked, listening: false }
    }

    pub fn event(&mut self, window: &Window, event: &WindowEvent) {
        self.adapter.process_event(window, event);
    }

    pub fn before_frame(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        for asked in self.asked.try_iter() {
            match asked {
                Asked::Listening(on) => self.listening = on,
                Asked::Action(request) => input.events.push(egui::Event::AccessKitActionRequest(request)),
            }
        }
        if self.listening { context.enable_accesskit() } else { context.disable_accesskit() }
    }

    pub fn after_frame(&mut self, output: &mut egui::PlatformOutput) {
        if let Some(update) = output.accesskit_update.take() {
            self.adapter.update_if_active(|| update);
        }
    }
}
