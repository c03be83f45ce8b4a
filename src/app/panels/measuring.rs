//! The profiler's benchmarks: the shadow modes on this view, and the built-in suite.

use egui::Ui;

use crate::{
    app::{
        graphics::Graphics,
        platform::IN_BROWSER,
        state::State,
        widgets::{table, three_places},
    },
    bench::{
        compare::{Comparison, Figures, shadow_cost, winner},
        mode::Mode,
        suite::{self, BENCHMARKS},
    },
    failure::Result,
    render::renderer::Renderer,
    scene::{shot::Sequence, world::Scene},
};

pub const MODES: [Mode; 7] =
    [Mode::Atlas, Mode::Off, Mode::LoopLinear, Mode::LoopCulled, Mode::LoopTable, Mode::LoopAll, Mode::ShadowMap];

/// The suite's size and frames. On a GPU they take about a minute.
fn suite_run(renderer: &Renderer) -> ([u32; 2], u32) {
    if renderer.gpu.is_software() { ([320, 180], 4) } else { (suite::SIZES[0], 32) }
}

struct Running {
    comparison: Comparison,
    /// For the suite: the number of a benchmark, and its scene.
    benchmark: Option<(usize, Scene)>,
}

#[derive(Default)]
pub struct Measuring {
    running: Option<Running>,
    /// Of the last comparison on a view.
    pub figures: Vec<(Mode, Figures)>,
    /// Of the suite so far: each title, with the costs of the atlas and of the cheapest other mode.
    rows: Vec<[String; 3]>,
    /// Either, as Markdown.
    pub report: String,
}

fn start_benchmark(renderer: &mut Renderer, number: usize) -> Result<Running> {
    let ((size, frames), benchmark) = (suite_run(renderer), &BENCHMARKS[number]);
    let (scene, sequence) = benchmark.load(size, frames)?;
    renderer.forget_scene();
    let comparison = Comparison::new(renderer, &scene, &benchmark.modes(), sequence)?.without_errors();
    Ok(Running { comparison, benchmark: Some((number, scene)) })
}

impl Measuring {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn stop(&mut self, state: &mut State, graphics: &mut Graphics) {
        if self.running.take().is_some_and(|running| running.benchmark.is_some()) {
            state.report(graphics.forget_scene(state.scene.settings));
        }
    }

    fn view_rows(&self) -> impl Iterator<Item = [String; 4]> {
        let row = |(mode, figures): &(Mode, Figures)| -> [String; 4] {
            let numbers = [Some(figures.scene_ms), shadow_cost(&self.figures, *mode), figures.error_p99];
            let [scene, shadow, error] = numbers.map(three_places);
            [mode.name(), scene, shadow, error]
        };
        [["Mode", "Scene ms", "Shadow ms", "Error"].map(String::from)].into_iter().chain(self.figures.iter().map(row))
    }

    /// Returns whether there is more to do.
    fn step(&mut self, state: &mut State, renderer: &mut Renderer) -> Result<bool> {
        let Some(Running { comparison, benchmark }) = &mut self.running else { return Ok(false) };
        comparison.step(renderer, benchmark.as_mut().map_or(&mut state.scene, |own| &mut own.1))?;
        state.scene.advance(state.clock.time);
        if comparison.progress() < 1.0 {
            return Ok(true);
        }
        let (figures, size) = (comparison.figures(), comparison.size());
        let Some(number) = benchmark.as_ref().map(|own| own.0) else {
            self.figures = figures;
            let mut lines: Vec<String> = self.view_rows().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
            lines.insert(1, "|---|--:|--:|--:|\n".into());
            self.report = format!("{}, {}×{}\n\n{}", renderer.gpu.name(), size[0], size[1], lines.concat());
            return Ok(false);
        };
        let others = figures.iter().filter(|own| own.0 != Mode::Atlas).filter_map(|own| shadow_cost(&figures, own.0));
        let costs = [shadow_cost(&figures, Mode::Atlas), others.reduce(f64::min)];
        let [atlas, other] = costs.map(|cost| format!("{:.2}", cost.unwrap_or(0.0)));
        self.rows.push([atlas, other, BENCHMARKS[number].title.into()]);
        self.report += &suite::row(&BENCHMARKS[number], size, &figures);
        if number + 1 < BENCHMARKS.len() {
            self.running = Some(start_benchmark(renderer, number + 1)?);
        }
        Ok(number + 1 < BENCHMARKS.len())
    }

    /// Takes what is running one frame on.
    pub fn update(&mut self, state: &mut State, graphics: &mut Graphics) {
        let stepped = self.step(state, &mut graphics.renderer);
        if state.report(stepped) != Some(true) {
            self.stop(state, graphics);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State, graphics: &mut Graphics) {
        ui.horizontal_wrapped(|ui| {
            let mut button = |text: &str| ui.add_enabled(self.running.is_none(), egui::Button::new(text));
            let (compare, suite) = (button("Compare on this view"), button("Run the suite"));
            if let Some(first) = graphics.last.filter(|_| compare.clicked()) {
                let step = if state.clock.paused { 0.0 } else { state.clock.rate / 60.0 };
                let frames = if graphics.renderer.gpu.is_software() { 10 } else { 120 };
                let comparison = Comparison::new(
                    &graphics.renderer,
                    &state.scene,
                    &MODES,
                    Sequence { first, frames, step, fly: 0.0 },
                );
                let running = state.report(comparison).map(|comparison| Running { comparison, benchmark: None });
                *self = Self { running, ..Self::default() };
            }
            if suite.on_hover_text("Built-in scenes of every kind. It takes about a minute on a GPU").clicked() {
                let adapter = graphics.renderer.gpu.name() + if IN_BROWSER { ", in a browser" } else { "" };
                let report = suite::heading(&adapter, suite_run(&graphics.renderer).1);
                *self = Self {
                    running: state.report(start_benchmark(&mut graphics.renderer, 0)),
                    report,
                    ..Self::default()
                };
            }
        });
        if let Some(Running { comparison, benchmark }) = &self.running {
            let own = comparison.progress();
            let progress =
                benchmark.as_ref().map_or(own, |(number, _)| (*number as f64 + own) / BENCHMARKS.len() as f64);
            ui.horizontal(|ui| {
                if ui.button("Cancel").clicked() {
                    self.stop(state, graphics);
                }
                ui.add(egui::ProgressBar::new(progress as f32).show_percentage());
            });
            ui.ctx().request_repaint();
        }
        if !(self.figures.is_empty() && self.rows.is_empty()) && ui.button("Copy the table").clicked() {
            ui.ctx().copy_text(self.report.clone());
            state.notice = Some("The table is on the clipboard, as Markdown.".into());
        }
        if !self.figures.is_empty() {
            table(ui, "comparison", self.view_rows());
            ui.label(winner(&self.figures).unwrap_or_default());
        }
        if !self.rows.is_empty() {
            let heading = ["Atlas", "Best other", "Shadow ms in"].map(String::from);
            table(ui, "suite", [heading].into_iter().chain(self.rows.iter().cloned()));
        }
    }
}
