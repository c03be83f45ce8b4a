//! The window, on a desktop or in a page: winit's events in, frames out.

use std::{sync::Arc, time::Duration};

use web_time::Instant;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::{Window, WindowId},
};

use super::{
    application::{App, Suspended},
    gamepad::Gamepads,
    home::Home,
    platform,
    screen::{DeviceRequests, Recovery, Screen, drawable, sort_out},
    state::State,
};
use crate::failure::{Failure, Result};

/// How often the scene file is looked at, or the page's address is written.
const WATCH: Duration = Duration::from_millis(400);

/// All that lives on one device.
struct Drawing {
    app: App,
    screen: Screen,
    input: egui_winit::State,
}

impl Drawing {
    /// Returns how soon the next frame is wanted, or `None` if the surface or the device is lost.
    fn redraw(&mut self, window: &Window, home: &mut Home) -> Result<Option<Duration>> {
        let Self { app, screen, input } = self;
        let largest = screen.gpu.device.limits().max_texture_dimension_2d;
        let Some(size) = drawable(window.inner_size().into(), largest) else { return Ok(Some(Duration::MAX)) };
        if screen.gpu.is_lost() {
            return Ok(None);
        }
        if screen.size != Some(size) {
            screen.configure(size);
        }
        let (texture, remedy) = sort_out(screen.surface.get_current_texture());
        let mut delay = Duration::from_millis(50);
        if let Some(texture) = texture {
            let format = Some(screen.plain_format());
            let target = texture.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            let mut events = input.take_egui_input(window);
            // In a page, winit makes each finger a device of its own, between which egui sees no gesture.
            for event in &mut events.events {
                if let egui::Event::Touch { device_id, .. } = event {
                    *device_id = egui::TouchDeviceId(0);
                }
            }
            let requests;
            (requests, delay) = home.frame(app, events, |app, events| app.frame(events, size, &target));
            input.handle_platform_output(window, requests);
            window.pre_present_notify();
            screen.gpu.queue.present(texture);
        }
        screen.size.take_if(|_| remedy == Some(Recovery::Configure));
        if screen.gpu.is_lost() || remedy == Some(Recovery::Recreate) {
            return Ok(None);
        }
        screen.gpu.check().map(|()| Some(delay))
    }
}

pub struct Handler {
    /// The app is in one of these two. Nothing of a lost device is left when the next is asked for.
    drawing: Option<Drawing>,
    parked: Option<Suspended>,
    window: Option<Arc<Window>>,
    home: Home,
    gamepads: Gamepads,
    /// `None` until there has been a device.
    tries: Option<DeviceRequests>,
    next_frame: Option<Instant>,
    next_watch: Instant,
    pub outcome: Result<()>,
}

impl Handler {
    pub fn new(state: State, home: Home) -> Self {
        let (parked, now) = (Some(Suspended::new(state)), Instant::now());
        Self {
            drawing: None,
            parked,
            window: None,
            home,
            gamepads: Gamepads::new(),
            tries: None,
            next_frame: Some(now),
            next_watch: now,
            outcome: Ok(()),
        }
    }

    /// Takes a device for the parked app, or plans the next try.
    fn resume(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<()> {
        let screen = match self.home.screen(event_loop, window) {
            Some(Ok(screen)) => screen,
            Some(Err(failure)) => return self.retry(failure),
            None => {
                self.next_frame = Some(Instant::now() + Duration::from_millis(30));
                return Ok(());
            }
        };
        let Some(parked) = self.parked.take() else { return Ok(()) };
        let mut app = parked.resume(screen.gpu.clone(), screen.plain_format())?;
        app.graphics.ahead = true;
        let (context, largest) =
            (app.graphics.context.clone(), screen.gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &**window,
            Some(window.scale_factor() as f32),
            None,
            Some(largest),
        );
        self.drawing = Some(Drawing { app, screen, input });
        self.tries.get_or_insert_default();
        window.request_redraw();
        Ok(())
    }

    fn retry(&mut self, cause: Failure) -> Result<()> {
        let (now, tries) = (Instant::now(), self.tries.as_mut());
        self.next_frame = Some(now + tries.ok_or(cause.clone())?.another(now, cause)?);
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let (Some(drawing), Some(window)) = (&mut self.drawing, &self.window) else { return Ok(()) };
        let Some(delay) = drawing.redraw(window, &mut self.home)? else {
            self.parked = self.drawing.take().map(|drawing| drawing.app.suspend());
            return self.retry(Failure::Other("the graphics device was lost".into()));
        };
        self.next_frame = Instant::now().checked_add(delay);
        Ok(())
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let window = event_loop.create_window(self.home.attributes().with_title("antumbra"));
            let window = window.map_err(|cause| Failure::other("no window could be opened", cause));
            self.outcome = window.map(|window| self.home.opened(event_loop, self.window.insert(Arc::new(window))));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.as_ref().filter(|_| self.outcome.is_ok()) else { return };
        self.home.event(window, &event);
        let repaint =
            self.drawing.as_mut().is_some_and(|drawing| drawing.input.on_window_event(window, &event).repaint);
        match event {
            WindowEvent::RedrawRequested => self.outcome = self.redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            _ if repaint => window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(window) = self.window.clone().filter(|_| self.outcome.is_ok() && !event_loop.exiting()) else {
            return event_loop.exit();
        };
        let now = Instant::now();
        for (part, value) in self.gamepads.changes() {
            if let Some(drawing) = &mut self.drawing {
                drawing.app.pad(part, value);
                self.next_frame = Some(now);
            }
        }
        if now >= self.next_watch {
            self.next_watch = now + WATCH;
            if self
                .drawing
                .as_mut()
                .is_some_and(|drawing| self.home.watch(&mut drawing.app.state, drawing.app.graphics.last.is_some()))
            {
                self.next_frame = Some(now);
            }
        }
        match (self.next_frame.take_if(|next| *next <= now), &self.drawing) {
            (_, Some(drawing)) if drawing.app.state.quit && !platform::IN_BROWSER => event_loop.exit(),
            (Some(_), Some(_)) => window.request_redraw(),
            (Some(_), None) => self.outcome = self.resume(event_loop, &window),
            (None, _) => {}
        }
        event_loop
            .set_control_flow(ControlFlow::WaitUntil(self.next_frame.unwrap_or(self.next_watch).min(self.next_watch)));
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.drawing.iter_mut().for_each(|drawing| drawing.app.stop_recording());
        let state = self
            .drawing
            .as_mut()
            .map(|drawing| &mut drawing.app.state)
            .or(self.parked.as_mut().map(|parked| &mut parked.state));
        match state.and_then(|state| state.file.rescue()) {
            Some(Ok(path)) => platform::tell(&format!("note: your edits to the scene are in {}", path.display())),
            Some(Err(failure)) => self.outcome = Err(failure),
            None => {}
        }
        self.home.close();
        (self.drawing, self.window) = (None, None);
        self.outcome.as_ref().err().inspect(|failure| platform::show_failure(failure));
    }
}
