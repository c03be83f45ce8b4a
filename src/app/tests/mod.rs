//! The app without a window. Without an adapter these fail.

mod faults;
mod files;
mod flying;
mod keyboards;
mod links;
mod panels;
mod soak;

use std::path::PathBuf;

use super::{application::App, state::State};
use crate::{
    bench::mode::Mode,
    render::gpu::{self, Gpu},
    scene::{tests::fixture, world::Scene},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Paused, at the scene's first view.
fn state(path: Option<PathBuf>) -> State {
    let scene = Scene::load(path.as_deref()).unwrap();
    let view = scene.opening_view();
    let mut state = State::new(scene, path, &view);
    state.show(&view);
    state.clock.paused = true;
    state
}

fn app(scene: &str) -> App {
    App::new(Gpu::shared(), FORMAT, state(Some(fixture(scene))), Mode::Atlas).unwrap()
}

fn key(key: egui::Key, pressed: bool) -> egui::Event {
    egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Default::default() }
}

impl App {
    /// Draws a tenth of a second. Returns the window's picture, and whether it wants another frame.
    fn shoot(&mut self, size: [u32; 2], scale: f32, events: Vec<egui::Event>) -> (image::RgbImage, bool) {
        let gpu = self.graphics.renderer.gpu.clone();
        let (target, mut input) = (
            gpu.target("picture", size, FORMAT, 1),
            egui::RawInput { events, predicted_dt: 0.1, ..Default::default() },
        );
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        let (_, delay) = self.frame(input, size, &gpu::view(&target));
        (
            gpu.read_back(gpu.encoder("tools"), &target).unwrap().into_rgb8(),
            delay < std::time::Duration::from_secs(3600),
        )
    }
}
