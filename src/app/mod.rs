//! The window and its tools. `App::ui` lays out one frame; `window` and `still` give it input and somewhere to draw.

mod canvas;
mod clock;
mod controls;
mod file;
mod flight;
mod graphics;
mod inspector;
mod map;
mod overlay;
mod panels;
mod state;
mod still;
#[cfg(test)]
mod tests;
mod window;

use std::time::{Duration, Instant};

use egui::{Color32, Panel, Sense, Ui};

use self::{
    canvas::Canvas,
    graphics::Graphics,
    inspector::{Inspector, Tab},
    map::Map,
    panels::{Bodies, Finder, Profiler, TimeBar},
    state::{Side, State},
};
pub use self::{
    still::{Show, Still},
    window::run,
};
use crate::{
    failure::Result,
    render::{Exposure, Gpu, Mode, Shot, timing::Stage},
};

/// After the picture last changed, automatic exposure gets this many seconds to settle.
const SETTLING: f64 = 1.5;

/// What the panels remember. It names bodies by number, so it goes when the scene does.
#[derive(Default)]
struct Tools {
    bodies: Bodies,
    finder: Finder,
    profiler: Profiler,
    time_bar: TimeBar,
    inspector: Inspector,
    map: Map,
}

pub struct App {
    state: State,
    graphics: Graphics,
    tools: Tools,
    /// The seconds for which frames are still wanted though nothing moves.
    settling: f64,
}

impl App {
    fn new(gpu: Gpu, format: wgpu::TextureFormat, state: State, mode: Mode) -> Result<Self> {
        let graphics = Graphics::new(gpu, format, mode, state.scene.settings)?;
        Ok(Self { state, graphics, tools: Tools::default(), settling: SETTLING })
    }

    /// Moves to a new device. The scene, the camera and the clock stay.
    fn rebuild(&mut self, gpu: Gpu, format: wgpu::TextureFormat) -> Result<()> {
        self.graphics = Graphics::new(gpu, format, self.graphics.lighting.mode, self.state.scene.settings)?;
        (self.tools.inspector, self.tools.profiler) = Default::default();
        Ok(())
    }

    /// Draws a frame into `target`. Returns what egui asks of the window, and how soon it wants the next frame.
    fn frame(
        &mut self,
        mut input: egui::RawInput,
        size: [u32; 2],
        target: &wgpu::TextureView,
    ) -> (egui::PlatformOutput, Duration) {
        let (start, context) = (Instant::now(), self.graphics.context.clone());
        // The window may have changed since the target was made, and the target's size is the one that counts.
        let scale = input.viewport().native_pixels_per_point.unwrap_or(1.0) * context.zoom_factor();
        input.screen_rect =
            Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::from(size.map(|side| side as f32)) / scale));
        let mut output = context.run_ui(input, |ui| self.ui(ui));
        self.graphics.paint(&mut output, target);
        let cpu = &mut self.graphics.renderer.cpu;
        cpu[Stage::Ui as usize] = start.elapsed().as_secs_f64() * 1e3 - cpu[..Stage::Ui as usize].iter().sum::<f64>();
        if self.state.side == Some(Side::Profiler) {
            self.tools.profiler.record(start, &mut self.graphics);
        }
        let delay = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        (output.platform_output, delay.unwrap_or(Duration::MAX))
    }

    fn ui(&mut self, ui: &mut Ui) {
        self.graphics.submit();
        let seconds = if self.state.interactive { f64::from(ui.input(|input| input.stable_dt)) } else { 0.0 };
        controls::keys(ui, &mut self.state, &mut self.graphics, seconds);
        if std::mem::take(&mut self.state.replaced) {
            self.tools = Tools::default();
            let renewed = self.graphics.forget_scene(self.state.scene.settings);
            self.state.report(renewed);
        }
        self.panels(ui);
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(ui, |ui| self.centre(ui, seconds));
        if self.state.help {
            panels::help(ui, &mut self.state.help);
        }
        self.settling -= seconds;
        if self.settling > 0.0 {
            ui.ctx().request_repaint();
        }
    }

    fn panels(&mut self, ui: &mut Ui) {
        let Self { state, graphics, tools, .. } = self;
        let width = ui.available_width();
        if state.interactive {
            Panel::top("menu").show(ui, |ui| panels::menu_bar(ui, state));
            Panel::bottom("time").show(ui, |ui| tools.time_bar.ui(ui, state));
            panels::notices(ui, state);
        }
        let narrow = (0.32 * width).min(300.0);
        if let Some(side) = state.side {
            Panel::left("side").resizable(false).exact_size(narrow).show(ui, |ui| match side {
                Side::Bodies => tools.bodies.ui(ui, state),
                Side::Finder => tools.finder.ui(ui, state),
                Side::Profiler => tools.profiler.ui(ui, state, graphics),
            });
        }
        if let Some(tab) = state.inspector {
            let size = if tab == Tab::Pins { 0.6 * ui.available_width() } else { narrow };
            Panel::right("inspector")
                .resizable(false)
                .exact_size(size)
                .show(ui, |ui| tools.inspector.ui(ui, state, graphics));
        }
    }

    /// The picture has what the panels leave, so that they never cover its subject.
    fn centre(&mut self, ui: &mut Ui, seconds: f64) {
        let Self { state, graphics, tools, .. } = self;
        let rect = ui.available_rect_before_wrap();
        let Some((corner, size)) = graphics::pixels(ui, rect) else { return };
        if !state.map {
            let response = ui.allocate_rect(rect, Sense::click_and_drag());
            if let Some((pixel, hit)) = controls::pointer(ui, &response, state, graphics)
                && state.inspector.is_some_and(|tab| tab != Tab::Pins)
            {
                tools.inspector.click(ui, state, graphics, pixel, hit);
            }
        }
        let running = !state.clock.paused && !graphics.lighting.frozen;
        if running {
            state.clock.tick(seconds);
        }
        state.flight.travel(&state.scene, seconds);

        // In a picture that panels have made narrow, the field of view spans the width.
        let mut rig = state.flight.rig;
        if size[0] < size[1] {
            rig.fov = 2.0 * ((rig.fov / 2.0).tan() * f64::from(size[1]) / f64::from(size[0])).atan();
        }
        let shot = Shot { time: state.clock.time, rig, size, light_only: false };
        if running
            || graphics.last.is_none_or(|(last, _)| last != shot)
            || ui.input(|input| input.pointer.any_released())
        {
            self.settling = SETTLING + seconds;
        }
        let adaptation = if graphics.last.is_none() { 1.0 } else { 1.0 - (-3.0 * seconds).exp() as f32 };
        let exposure = Exposure { stops: state.exposure, adaptation: if state.interactive { adaptation } else { 1.0 } };
        if state.side == Some(Side::Profiler) {
            graphics.renderer.timer.request();
        }
        let recorded = graphics.record(&mut state.scene, shot, exposure, corner);
        let Some(eye) = state.report(recorded) else { return };
        if state.map {
            return tools.map.ui(ui, state, graphics.lighting.last_plan());
        }
        let canvas = Canvas::new(ui.painter_at(rect), &state.scene, eye);
        overlay::draw(&canvas, state);
        if state.inspector.is_some() {
            tools.inspector.overlay(&canvas, state, graphics, seconds);
        }
        overlay::caption(&canvas, state);
    }
}

/// The colours that mean the same in every tool.
mod colours {
    use super::Color32;

    pub const STAR: Color32 = Color32::from_rgb(255, 214, 110);
    pub const CASTER: Color32 = Color32::from_rgb(255, 140, 110);
    pub const RECEIVER: Color32 = Color32::from_rgb(110, 190, 255);
    pub const SLICE: Color32 = Color32::from_rgb(110, 235, 190);
    pub const UMBRA: Color32 = Color32::from_rgb(255, 60, 90);
    pub const ANTUMBRA: Color32 = Color32::from_rgb(255, 190, 40);
    pub const PENUMBRA: Color32 = Color32::from_rgb(130, 120, 255);
    pub const TEXT: Color32 = Color32::from_gray(225);
    pub const SPACE: Color32 = Color32::from_rgb(8, 10, 16);
}
