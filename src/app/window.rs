//! The window: winit's events in, frames out.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use wgpu::CurrentSurfaceTexture;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use super::{application::App, state::State};
use crate::{
    bench::mode::Mode,
    failure::{Failure, Result},
    render::gpu::{Gpu, TIMESTAMPS},
    scene::{view::View, world::Scene},
};

/// How often the scene file is looked at.
const WATCH: Duration = Duration::from_millis(300);

/// What to do about a surface that gave no texture.
#[derive(Debug, PartialEq)]
pub enum Remedy {
    Wait,
    Configure,
    Recreate,
}

/// The texture to draw into, and what to do before the next frame.
pub fn sort_out(current: CurrentSurfaceTexture) -> (Option<wgpu::SurfaceTexture>, Option<Remedy>) {
    match current {
        CurrentSurfaceTexture::Success(texture) => (Some(texture), None),
        CurrentSurfaceTexture::Suboptimal(texture) => (Some(texture), Some(Remedy::Configure)),
        CurrentSurfaceTexture::Outdated => (None, Some(Remedy::Configure)),
        CurrentSurfaceTexture::Lost => (None, Some(Remedy::Recreate)),
        // The device reports a validation error by itself.
        CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Validation => {
            (None, Some(Remedy::Wait))
        }
    }
}

/// The size to draw a window at. A minimised one has none.
pub fn drawable(size: [u32; 2], largest: u32) -> Option<[u32; 2]> {
    (!size.contains(&0)).then(|| size.map(|side| side.min(largest)))
}

struct Screen {
    surface: wgpu::Surface<'static>,
    format: wgpu::TextureFormat,
    /// The size that the surface is configured for.
    size: Option<[u32; 2]>,
}

impl Screen {
    fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<(Self, Gpu)> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone()).map_err(crate::render::gpu::no_adapter)?;
        let gpu = Gpu::new(&instance, Some(&surface), TIMESTAMPS)?;
        // Both the picture and egui write sRGB values themselves, so the format must not convert them.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = plain.into_iter().find(|format| formats.contains(format)).or(formats.first().copied());
        let format = format.ok_or(Failure::Other("the graphics adapter cannot draw to this window".into()))?;
        Ok((Self { surface, format, size: None }, gpu))
    }

    fn configure(&mut self, gpu: &Gpu, [width, height]: [u32; 2]) {
        if let Some(usual) = self.surface.get_default_config(&gpu.adapter, width, height) {
            let view_formats = self.format.is_srgb().then(|| self.format.remove_srgb_suffix()).into_iter().collect();
            let present_mode = wgpu::PresentMode::AutoVsync;
            let config = wgpu::SurfaceConfiguration { format: self.format, view_formats, present_mode, ..usual };
            self.surface.configure(&gpu.device, &config);
            self.size = Some([width, height]);
        }
    }
}

struct Open {
    app: App,
    /// None after the surface or the device was lost.
    screen: Option<Screen>,
    input: egui_winit::State,
    window: Arc<Window>,
    next_frame: Option<Instant>,
    next_watch: Instant,
}

fn input(app: &App, window: &Window) -> egui_winit::State {
    let largest = app.graphics.renderer.gpu.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(app.graphics.context.clone(), egui::ViewportId::ROOT, window, None, None, Some(largest))
}

impl Open {
    fn new(event_loop: &ActiveEventLoop, state: State) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(1280, 720);
        let window =
            event_loop.create_window(Window::default_attributes().with_title("antumbra").with_inner_size(size));
        let window = Arc::new(window.map_err(|cause| Failure::other("no window could be opened", cause))?);
        let (screen, gpu) = Screen::new(event_loop, &window)?;
        let (mut app, now) = (App::new(gpu, screen.format.remove_srgb_suffix(), state, Mode::Atlas)?, Instant::now());
        app.graphics.ahead = true;
        Ok(Self {
            input: input(&app, &window),
            app,
            screen: Some(screen),
            window,
            next_frame: Some(now),
            next_watch: now,
        })
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.screen.take_if(|_| self.app.graphics.renderer.gpu.is_lost());
        let screen = match &mut self.screen {
            Some(screen) => screen,
            None => {
                let (screen, gpu) = Screen::new(event_loop, &self.window)?;
                self.app.rebuild(gpu, screen.format.remove_srgb_suffix())?;
                self.input = input(&self.app, &self.window);
                self.screen.insert(screen)
            }
        };
        let gpu = self.app.graphics.renderer.gpu.clone();
        self.next_frame = None;
        let Some(size) = drawable(self.window.inner_size().into(), gpu.device.limits().max_texture_dimension_2d) else {
            return Ok(());
        };
        if screen.size != Some(size) {
            screen.configure(&gpu, size);
        }
        let (texture, remedy) = sort_out(screen.surface.get_current_texture());
        let mut delay = Duration::from_millis(50);
        if let Some(texture) = texture {
            let format = Some(screen.format.remove_srgb_suffix());
            let target = texture.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            let requests;
            (requests, delay) = self.app.frame(self.input.take_egui_input(&self.window), size, &target);
            self.input.handle_platform_output(&self.window, requests);
            self.window.pre_present_notify();
            gpu.queue.present(texture);
        }
        match remedy {
            Some(Remedy::Configure) => screen.size = None,
            Some(Remedy::Recreate) => self.screen = None,
            Some(Remedy::Wait) | None => {}
        }
        self.next_frame = Instant::now().checked_add(if gpu.is_lost() { Duration::ZERO } else { delay });
        if gpu.is_lost() { Ok(()) } else { gpu.check() }
    }
}

struct Handler {
    /// Until the window is open.
    state: Option<State>,
    open: Option<Open>,
    outcome: Result<()>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(state) = self.state.take() {
            self.outcome = Open::new(event_loop, state).map(|open| self.open = Some(open));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| self.outcome.is_ok()) else { return };
        let response = open.input.on_window_event(&open.window, &event);
        match event {
            WindowEvent::RedrawRequested => self.outcome = open.redraw(event_loop),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => open.app.state.quit = true,
            _ if response.repaint => open.window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|open| self.outcome.is_ok() && !open.app.state.quit) else {
            return event_loop.exit();
        };
        let now = Instant::now();
        if now >= open.next_watch {
            open.next_watch = now + WATCH;
            open.next_frame = if open.app.state.reload() { Some(now) } else { open.next_frame };
        }
        if open.next_frame.take_if(|next| *next <= now).is_some() {
            open.window.request_redraw();
        }
        event_loop
            .set_control_flow(ControlFlow::WaitUntil(open.next_frame.unwrap_or(open.next_watch).min(open.next_watch)));
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

/// Opens the window on a view, and returns when it is closed.
pub fn open_window(scene: Scene, path: Option<PathBuf>, view: &View) -> Result<()> {
    let advice = "no window could be opened. Without a display, use `antumbra render -o picture.png`";
    let event_loop = EventLoop::new().map_err(|_| Failure::Other(advice.into()))?;
    let mut handler = Handler { state: Some(State::new(scene, path, view)), open: None, outcome: Ok(()) };
    event_loop.run_app(&mut handler).map_err(|cause| Failure::other("the window failed", cause))?;
    handler.outcome
}
