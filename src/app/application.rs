//! One frame of the window: update, extract, render, and then the UI.

use std::time::Duration;

use egui::{Panel, Sense, Ui};
use web_time::Instant;

use super::{
    canvas::Canvas,
    colours,
    controls::{keys, pointer},
    file::save_png,
    gamepad::pad::{Pad, Part},
    graphics::{Graphics, pixels},
    helm_keys::{LEVERS, pulled},
    inspector::Inspector,
    instruments::Instruments,
    legend::draw_legend,
    map::Map,
    overlay::draw_overlay,
    panels::{
        bars::{TimeBar, help, menu_bar, notices},
        bodies::Bodies,
        editor::Editor,
        finder::FinderPanel,
        helm::HelmPanel,
        lesson::lesson_strip,
        profiler::Profiler,
        spot::SpotPanel,
    },
    pilot::Switch,
    recorder::{FPS, Recorder},
    state::{Request, Side, State, Tab},
};
use crate::{
    bench::mode::Mode,
    failure::Result,
    render::{gpu::Gpu, post::Exposure, timing::Stage},
    scene::shot::Shot,
};

/// After the picture last changed, automatic exposure gets this many seconds to settle.
const SETTLING: f64 = 1.5;

/// What the panels remember. It names bodies, so it goes when the scene does.
#[derive(Default)]
pub struct Tools {
    bodies: Bodies,
    editor: Editor,
    finder: FinderPanel,
    pub profiler: Profiler,
    time_bar: TimeBar,
    spot: SpotPanel,
    pub inspector: Inspector,
    map: Map,
    helm: HelmPanel,
    instruments: Instruments,
}

pub struct App {
    pub state: State,
    pub graphics: Graphics,
    pub tools: Tools,
    recorder: Recorder,
    pad: Pad,
    /// The pixels that the panels took in the last frame: left, top, right and bottom.
    margins: Option<[u32; 4]>,
    /// How long the last frame lasted.
    seconds: f64,
    /// The seconds for which frames are still wanted though nothing moves.
    settling: f64,
}

/// An app without a device.
pub struct Suspended {
    pub state: State,
    tools: Tools,
    mode: Mode,
}

impl Suspended {
    pub fn new(state: State) -> Self {
        Self { state, tools: Tools::default(), mode: Mode::Atlas }
    }

    pub fn resume(self, gpu: Gpu, format: wgpu::TextureFormat) -> Result<App> {
        Ok(App { tools: self.tools, ..App::new(gpu, format, self.state, self.mode)? })
    }
}

impl App {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat, state: State, mode: Mode) -> Result<Self> {
        let graphics = Graphics::new(gpu, format, mode, state.scene.settings)?;
        Ok(Self {
            state,
            graphics,
            tools: Tools::default(),
            recorder: Recorder::default(),
            pad: Pad::default(),
            margins: None,
            seconds: 0.0,
            settling: SETTLING,
        })
    }

    /// Lets go of the device. The scene, the camera and the clock stay.
    pub fn suspend(mut self) -> Suspended {
        self.stop_recording();
        (self.tools.inspector, self.tools.profiler) = Default::default();
        self.state.requests.retain(|request| !matches!(request, Request::Save(..)));
        Suspended { state: self.state, tools: self.tools, mode: self.graphics.mode }
    }

    /// Draws a frame into `target`. Returns what egui asks of the window, and how soon it wants the next frame.
    pub fn frame(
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
        self.update();
        self.render(size);
        let mut output = context.run_ui(input, |ui| self.ui(ui));
        self.graphics.paint(&mut output, target);
        let cpu = &mut self.graphics.renderer.cpu;
        cpu[Stage::Ui as usize] = start.elapsed().as_secs_f64() * 1e3 - cpu[..Stage::Ui as usize].iter().sum::<f64>();
        if self.state.side == Some(Side::Profiler) {
            self.tools.profiler.record(start, &self.state, &mut self.graphics);
        }
        let delay = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        (output.platform_output, delay.unwrap_or(Duration::MAX))
    }

    /// Takes the new value of a gamepad's part.
    pub fn pad(&mut self, part: Part, value: f64) {
        self.pad.set(part, value).into_iter().for_each(|switch| self.state.flip(switch));
    }

    /// Saves the film, if one is being recorded.
    pub fn stop_recording(&mut self) {
        self.state.recording = false;
        if let Some(saved) = self.recorder.finish() {
            self.state.saved(saved);
        }
    }

    fn record(&mut self) {
        let Self { state, graphics, recorder, .. } = self;
        if state.recording && graphics.last.is_some() && !graphics.is_sharpening() {
            let added = graphics.snapshot(state).and_then(|frame| recorder.add(frame));
            state.recording = state.report(added).is_some() && !recorder.is_full();
            self.settling = SETTLING;
        }
        if !self.state.recording {
            self.stop_recording();
        }
    }

    /// Does what the last frame's UI asked for, and moves the clock and the camera.
    pub fn update(&mut self) {
        self.record();
        let Self { state, graphics, tools, .. } = self;
        for request in std::mem::take(&mut state.requests) {
            let picture = match request {
                Request::Open(paths) => {
                    state.open(&paths);
                    continue;
                }
                Request::Reload => {
                    state.reload();
                    continue;
                }
                Request::Remove(body) => {
                    state.remove(body);
                    continue;
                }
                Request::Screenshot if graphics.is_sharpening() => {
                    state.requests.push(request);
                    continue;
                }
                Request::Screenshot => {
                    graphics.snapshot(state).map(|later| ("antumbra", later.map(|picture| picture.into_rgb8().into())))
                }
                Request::Save(stem, later) => Ok((stem, later)),
            };
            let Some((stem, mut later)) = state.report(picture) else { continue };
            match later.take() {
                Some(picture) => state.saved(picture.and_then(|picture| save_png(stem, &picture))),
                None => state.requests.push(Request::Save(stem, later)),
            }
        }
        if std::mem::take(&mut state.replaced) {
            *tools = Tools { editor: std::mem::take(&mut tools.editor), ..Tools::default() };
            state.report(graphics.forget_scene(state.scene.settings));
        }
        if graphics.last.is_none() {
            let most = graphics.renderer.gpu.device.limits().max_texture_dimension_2d;
            state.notice = state.notice.take().or(state.scene.wide_maps(most).next());
        }
        tools.inspector.update(state, graphics);
        tools.profiler.update(state, graphics);
        if !state.clock.paused && !graphics.lighting.frozen && !tools.profiler.measuring.is_running() {
            state.play(self.seconds);
            if state.playing.is_none() {
                state.clock.tick(self.seconds);
            }
            self.settling = SETTLING;
        }
        state.clock.time = state.scene.fly_ships(state.clock.time);
        state.flight.travel(&state.scene, self.seconds);
    }

    fn shot(&self, size: [u32; 2]) -> Shot {
        // In a picture that panels have made narrow, the field of view spans the width.
        let mut rig = self.state.flight.rig;
        if size[0] < size[1] {
            rig.fov = 2.0 * ((rig.fov / 2.0).tan() * f64::from(size[1]) / f64::from(size[0])).atan();
        }
        Shot { time: self.state.clock.time, rig, size, light_only: false }
    }

    /// The picture has what the panels leave of the window, so that they never cover its subject.
    pub fn render(&mut self, [width, height]: [u32; 2]) {
        let fits = |&[left, top, right, bottom]: &[u32; 4]| -> bool { left + right < width && top + bottom < height };
        let Some([left, top, right, bottom]) = self.margins.filter(fits) else { return };
        if self.tools.profiler.measuring.is_running() {
            return;
        }
        let shot = self.shot([width - left - right, height - top - bottom]);
        let Self { state, graphics, tools, .. } = self;
        if graphics.last != Some(shot) || graphics.is_sharpening() {
            self.settling = SETTLING;
        }
        let is_saved = state.recording || state.requests.iter().any(|request| matches!(request, Request::Screenshot));
        state.report(graphics.limit_painting(state.interactive && !is_saved));
        let adapts = state.interactive && graphics.last.is_some();
        let exposure = Exposure {
            stops: state.exposure,
            adaptation: if adapts { 1.0 - (-3.0 * self.seconds).exp() as f32 } else { 1.0 },
        };
        if state.side == Some(Side::Profiler) {
            graphics.renderer.timer.request();
        }
        let rendered = graphics.render(&mut state.scene, shot, exposure, [left, top]);
        if state.report(rendered).is_some() {
            tools.inspector.record(state, graphics);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        self.seconds = if self.state.interactive { f64::from(ui.input(|input| input.stable_dt)) } else { 0.0 };
        self.settling -= self.seconds;
        if self.state.recording {
            self.seconds = 1.0 / f64::from(FPS);
        }
        keys(ui, &mut self.state, self.seconds);
        self.panels(ui);
        self.steer_ship(ui);
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(ui, |ui| self.centre(ui));
        if self.state.help {
            help(ui, &mut self.state.help);
        }
        // Whatever the user has just done shows in the next frame.
        let acts = |event: &egui::Event| -> bool {
            matches!(event, egui::Event::Key { .. } | egui::Event::PointerButton { .. })
        };
        let moved = self.graphics.last.is_some_and(|last| last != self.shot(last.size));
        if moved || !self.state.requests.is_empty() || ui.input(|input| input.events.iter().any(acts)) {
            self.settling = SETTLING;
        }
        if self.settling > 0.0 || self.graphics.renderer.is_baking() {
            ui.ctx().request_repaint();
        }
    }

    /// Adds up the keys, the buttons and the gamepad.
    fn steer_ship(&mut self, ui: &Ui) {
        let Self { state, tools: Tools { helm: buttons, .. }, pad, .. } = self;
        let keys = LEVERS.iter().filter(|lever| state.held.contains(&lever.key));
        let mut controls = pulled(keys.chain(buttons.held.iter().copied()), pad.controls());
        controls.boost |= buttons.boost || ui.input(|input| input.modifiers.shift);
        state.steer_ship(controls);
    }

    fn centre(&mut self, ui: &mut Ui) {
        let Self { state, graphics, tools, .. } = self;
        let rect = ui.available_rect_before_wrap();
        let margins = pixels(ui, rect)
            .zip(pixels(ui, ui.ctx().viewport_rect()))
            .map(|(([left, top], size), (_, whole))| [left, top, whole[0] - size[0] - left, whole[1] - size[1] - top]);
        if std::mem::replace(&mut self.margins, margins) != margins {
            self.settling = SETTLING;
        }
        if state.map {
            return tools.map.ui(ui, state, graphics.lighting.last_plan());
        }
        let is_measuring = tools.profiler.measuring.is_running();
        if is_measuring || (graphics.last.is_none() && state.interactive && state.error.is_none()) {
            // This frame stays on screen while the next one, the first with a picture, is made.
            let words = if is_measuring { "Measuring…" } else { "Compiling shaders. The first start takes longest." };
            let font = egui::FontId::proportional(18.0);
            ui.painter().text(rect.center(), egui::Align2::CENTER_CENTER, words, font, colours::TEXT);
        }
        // After a jump in time, the picture is of another moment than the scene.
        let picture = graphics.picture().filter(|_| graphics.frame.time == state.scene.time);
        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        let clicked = pointer(ui, &response, state, picture.map(|(eye, _)| eye));
        tools.inspector.clicked = clicked.filter(|_| state.inspector.is_some_and(|tab| tab != Tab::Pins));
        let Some((eye, corner)) = picture else { return };
        let [corner, size] =
            [corner, eye.size].map(|pixels| egui::Vec2::from(pixels.map(|side| side as f32)) / ui.pixels_per_point());
        let canvas = Canvas::new(ui.painter_at(egui::Rect::from_min_size(corner.to_pos2(), size)), &state.scene, eye);
        draw_overlay(&canvas, state);
        tools.inspector.overlay(&canvas, state, graphics, self.seconds);
        if state.interactive && state.is_on(Switch::Instruments) {
            tools.instruments.draw(&canvas, state, self.seconds);
        }
        draw_legend(&canvas, state);
    }

    fn panels(&mut self, ui: &mut Ui) {
        let Self { state, graphics, tools, .. } = self;
        let width = ui.available_width();
        if state.interactive {
            Panel::top("menu").show(ui, |ui| menu_bar(ui, state));
            Panel::bottom("time").show(ui, |ui| tools.time_bar.ui(ui, state));
            notices(ui, state);
            lesson_strip(ui, state);
            tools.helm.ui(ui, state);
            if state.inspector.is_none() {
                tools.spot.ui(ui, state);
            }
        }
        // On a phone there is room for one panel, and it needs most of the width.
        let alone = state.side.is_some() != state.inspector.is_some() && state.interactive;
        let narrow = (width * if alone { 0.6 } else { 0.32 }).min(300.0);
        tools.editor.update(ui, state);
        if let Some(side) = state.side {
            let size = if side == Side::Editor { narrow.max((0.45 * width).min(560.0)) } else { narrow };
            Panel::left("side").resizable(false).exact_size(size).show(ui, |ui| match side {
                Side::Editor => tools.editor.ui(ui, state),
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
}
