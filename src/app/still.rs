//! The window's tools without a window, for `render --show`.

use super::{
    application::App,
    state::{State, Tab},
};
use crate::{
    bench::mode::Mode,
    failure::Result,
    render::{
        gpu::{self, Gpu},
        pins::PinSource,
        post::Exposure,
    },
    scene::{shot::Shot, world::Scene},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Show {
    /// The slices in the world, and the atlas panel
    Slices,
    /// The first slice as a table of pins
    Pins,
    /// The pin table, holding the deepest shadow of a sequence
    Peak,
    /// The system map
    Map,
}

pub struct Still {
    pub(super) app: App,
}

impl Still {
    pub fn new(gpu: Gpu, state: State, mode: Mode, show: Show) -> Result<Self> {
        let mut app = App::new(gpu, FORMAT, State { interactive: false, side: None, inspector: None, ..state }, mode)?;
        match show {
            Show::Slices => app.state.inspector = Some(Tab::Atlas),
            Show::Pins | Show::Peak => app.state.inspector = Some(Tab::Pins),
            Show::Map => app.state.map = true,
        }
        if show == Show::Peak {
            app.tools.inspector.pins.source = PinSource::Peak;
        }
        app.graphics.context.all_styles_mut(|style| style.animation_time = 0.0);
        Ok(Self { app })
    }

    pub fn scene(&mut self) -> &mut Scene {
        &mut self.app.state.scene
    }

    pub fn picture(&mut self, shot: &Shot, exposure: Exposure) -> Result<image::DynamicImage> {
        let Self { app } = self;
        let gpu = app.graphics.renderer.gpu.clone();
        gpu.check_size(shot.size)?;
        (app.state.clock.time, app.state.flight.rig, app.state.exposure) = (shot.time, shot.rig, exposure.stops);
        let target = gpu.target("picture", shot.size, FORMAT, 1);
        let mut input = egui::RawInput::default();
        let scale = (shot.size[0] as f32 / 1280.0).min(shot.size[1] as f32 / 720.0).clamp(0.5, 4.0);
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        // The picture has what the panels left in the frame before, and egui lays those out by the frame before that.
        for _ in 0..if app.graphics.last.is_none() { 5 } else { 2 } {
            app.frame(input.clone(), shot.size, &gpu::view(&target));
        }
        match app.state.error.take() {
            Some(error) => Err(crate::failure::Failure::Other(error)),
            None => gpu.read_back(gpu.encoder("tools"), &target),
        }
    }
}
