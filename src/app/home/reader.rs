//! Lets a screen reader read and work the panels, through AccessKit.

use std::sync::{
    Arc,
    mpsc::{Receiver, Sender, channel},
};

use egui::accesskit::{self, ActionRequest, TreeUpdate};
use egui_winit::accesskit_winit::Adapter;
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

enum ReaderRequest {
    Listening(bool),
    Action(ActionRequest),
}

/// The system calls it, on any thread.
#[derive(Clone)]
struct RequestHandler(Sender<ReaderRequest>, std::sync::Weak<Window>);

impl RequestHandler {
    fn pass(&self, asked: ReaderRequest) {
        self.0.send(asked).ok();
        self.1.upgrade().inspect(|window| window.request_redraw());
    }
}

impl accesskit::ActivationHandler for RequestHandler {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        self.pass(ReaderRequest::Listening(true));
        None
    }
}

impl accesskit::ActionHandler for RequestHandler {
    fn do_action(&mut self, request: ActionRequest) {
        self.pass(ReaderRequest::Action(request));
    }
}

impl accesskit::DeactivationHandler for RequestHandler {
    fn deactivate_accessibility(&mut self) {
        self.pass(ReaderRequest::Listening(false));
    }
}

/// It outlasts a lost device, since it can be made only before the window is first shown.
pub struct ScreenReader {
    adapter: Adapter,
    asked: Receiver<ReaderRequest>,
    listening: bool,
}

impl ScreenReader {
    pub fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Self {
        let (sender, asked) = channel();
        let relay = RequestHandler(sender, Arc::downgrade(window));
        let adapter = Adapter::with_direct_handlers(event_loop, window, relay.clone(), relay.clone(), relay);
        Self { adapter, asked, listening: false }
    }

    pub fn event(&mut self, window: &Window, event: &WindowEvent) {
        self.adapter.process_event(window, event);
    }

    pub fn before_frame(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        for asked in self.asked.try_iter() {
            match asked {
                ReaderRequest::Listening(on) => self.listening = on,
                ReaderRequest::Action(request) => input.events.push(egui::Event::AccessKitActionRequest(request)),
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
