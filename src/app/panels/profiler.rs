//! The profiler: what each stage of a frame costs, and what shadows would cost by other methods.

use std::{collections::VecDeque, path::PathBuf, time::Duration};

use egui::{RichText, Ui};
use serde_json::{Value, json};
use web_time::Instant;

use super::measuring::{MODES, Measuring};
use crate::{
    app::{
        colours,
        graphics::Graphics,
        platform,
        state::{Side, State},
        tiers::census,
        widgets::{table, three_places},
    },
    bench::{compare::mean, mode::Mode},
    failure::Result,
    render::timing::{STAGES, Stage, Times},
    scene::camera::Rig,
};

const KEPT_FRAMES: usize = 300;
/// The table shows means over this many.
const RECENT: usize = 30;

struct Measured {
    start: Instant,
    cpu: Times,
    /// Of a frame or two before, when they have arrived.
    gpu: Option<Times>,
    stats: antumbra::Stats,
}

struct Headline {
    frame_ms: f64,
    shadow_share: f64,
}

#[derive(Default)]
pub struct Profiler {
    frames: VecDeque<Measured>,
    /// The camera that the last view gave, and the shadows, which those frames were drawn with.
    subject: Option<(Rig, Mode)>,
    pub measuring: Measuring,
}

impl Profiler {
    pub fn record(&mut self, start: Instant, state: &State, graphics: &mut Graphics) {
        let subject = Some((state.shown.1, graphics.mode));
        if std::mem::replace(&mut self.subject, subject) != subject {
            self.frames.clear();
        }
        let (renderer, stats) = (&mut graphics.renderer, graphics.lighting.last_plan().stats);
        let gpu = renderer.timer.take(&renderer.gpu);
        if !self.measuring.is_running() {
            self.frames.push_back(Measured { start, cpu: renderer.cpu, gpu, stats });
            self.frames.drain(..self.frames.len().saturating_sub(KEPT_FRAMES));
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State, graphics: &mut Graphics) {
        egui::ScrollArea::both().id_salt("profiler").auto_shrink(false).show(ui, |ui| {
            ui.heading("Profiler");
            if let Some(Headline { frame_ms, shadow_share }) = self.headline() {
                ui.label(
                    RichText::new(format!("{frame_ms:.1} ms, {:.0} frames/s", 1e3 / frame_ms)).size(20.0).strong(),
                );
                ui.label(
                    RichText::new(format!("Shadows take {:.1}%", 100.0 * shadow_share))
                        .size(16.0)
                        .color(colours::SLICE),
                )
                .on_hover_text("Caster tests and slices. Reading them is part of the scene; Compare tells its cost.");
            }
            ui.weak(graphics.renderer.gpu.name());
            self.plot(ui);
            self.stages(ui);
            ui.separator();
            let mut mode = graphics.mode;
            egui::ComboBox::from_label("Shadows").selected_text(mode.name()).show_ui(ui, |ui| {
                MODES.into_iter().for_each(|choice| drop(ui.selectable_value(&mut mode, choice, choice.name())));
            });
            if mode != graphics.mode {
                let changed = graphics.set_mode(mode, state.scene.settings);
                state.report(changed);
            }
            self.measuring.ui(ui, state, graphics);
            if ui.button("Save trace").on_hover_text("The plotted frames, as JSON that Perfetto opens").clicked() {
                state.saved(self.save_trace());
            }
            ui.separator();
            self.counts(ui, graphics.lighting.last_plan());
            if graphics.mode == Mode::Atlas {
                census(ui, graphics.lighting.last_plan());
            }
        });
    }

    fn plot(&self, ui: &mut Ui) {
        let line = |name: &str, total: fn(&Measured) -> Option<f64>| -> egui_plot::Line {
            let points =
                self.frames.iter().enumerate().filter_map(|(number, frame)| Some([number as f64, total(frame)?]));
            egui_plot::Line::new(name, points.collect::<Vec<[f64; 2]>>())
        };
        let plot =
            egui_plot::Plot::new("frames").height(110.0).include_y(0.0).show_axes([false, true]).allow_scroll(false);
        ui.horizontal(|ui| {
            ui.colored_label(colours::RECEIVER, "CPU ms");
            ui.colored_label(colours::CASTER, "GPU ms");
        });
        plot.allow_drag(false).allow_zoom(false).show(ui, |plot| {
            plot.line(line("CPU ms", |frame| Some(frame.cpu.iter().sum())).color(colours::RECEIVER));
            plot.line(line("GPU ms", |frame| Some(frame.gpu?.iter().sum())).color(colours::CASTER));
        });
    }

    fn recent(&self, value: impl Fn(&Measured) -> Option<f64>) -> Option<f64> {
        mean(self.frames.iter().rev().take(RECENT).filter_map(value))
    }

    /// From the median time between frames, which the pauses of a still picture do not move.
    fn headline(&self) -> Option<Headline> {
        let starts = self.frames.iter().rev().take(RECENT).map(|frame| frame.start);
        let mut gaps: Vec<Duration> = starts.clone().zip(starts.skip(1)).map(|(later, start)| later - start).collect();
        gaps.sort();
        let frame_ms = gaps.get(gaps.len() / 2)?.as_secs_f64() * 1e3;
        let of_shadows = |times: &Times| -> f64 { times[Stage::Controller as usize] + times[Stage::Slices as usize] };
        let cpu = self.recent(|frame| Some(of_shadows(&frame.cpu)))?;
        let gpu = self.recent(|frame| frame.gpu.as_ref().map(of_shadows)).unwrap_or(0.0);
        Some(Headline { frame_ms, shadow_share: ((cpu + gpu) / frame_ms).min(1.0) })
    }

    fn stages(&self, ui: &mut Ui) {
        let row = |(stage, name): (usize, &str)| -> [String; 3] {
            let gpu = self.recent(|frame| Some(frame.gpu?[stage])).filter(|_| stage >= Stage::Slices as usize);
            [name.into(), three_places(self.recent(|frame| Some(frame.cpu[stage]))), three_places(gpu)]
        };
        table(
            ui,
            "stages",
            [["Stage", "CPU ms", "GPU ms"].map(String::from)]
                .into_iter()
                .chain(STAGES.into_iter().enumerate().map(row)),
        );
    }

    fn counts(&self, ui: &mut Ui, plan: &antumbra::Plan) {
        let per_frame = |count: fn(&antumbra::Stats) -> u64| -> String {
            format!("{:.1} a frame", self.recent(|frame| Some(count(&frame.stats) as f64)).unwrap_or(0.0))
        };
        let [used, total] = [plan.stats.bytes_used, plan.stats.bytes_total].map(|bytes| bytes as f64 / 1_048_576.0);
        let rows = [
            ("Pairs tested", per_frame(|stats| stats.pairs_tested)),
            ("Pairs found", plan.pairs.len().to_string()),
            ("Slices live", plan.slices.len().to_string()),
            ("Slices redrawn", per_frame(|stats| stats.slices_drawn.into())),
            ("Slices waiting", per_frame(|stats| stats.slices_waiting.into())),
            ("Slices to sharpen", plan.stats.slices_coarse.to_string()),
            ("Texels drawn", per_frame(|stats| stats.texels_drawn)),
            ("Atlas memory", format!("{used:.2} of {total:.1} MiB")),
        ];
        table(ui, "counts", rows.map(|(name, value)| [name.into(), value]));
        if plan.stats.atlas_full {
            ui.colored_label(colours::ANTUMBRA, "The atlas is full: the least visible slices have lost resolution.");
        } else if plan.stats.worst_error > 0.01 && plan.stats.slices_coarse == 0 {
            let error = plan.stats.worst_error;
            ui.colored_label(
                colours::ANTUMBRA,
                format!("A slice has fewer texels than it needs: its light may err by {error:.2} at edges."),
            );
        }
    }

    /// Takes a comparison one frame on.
    pub fn update(&mut self, state: &mut State, graphics: &mut Graphics) {
        match state.side {
            Some(Side::Profiler) if self.measuring.is_running() => self.measuring.update(state, graphics),
            _ => self.measuring.stop(state, graphics),
        }
    }

    /// In the Trace Event Format. A frame's stages stand end to end, and the GPU's beside the frame that fetched them.
    pub fn trace(&self) -> Value {
        let track = |(id, name): (u8, &str)| json!({"ph": "M", "pid": 1, "tid": id, "name": "thread_name", "args": {"name": name}});
        let mut events: Vec<Value> = [(1, "CPU"), (2, "GPU")].map(track).into();
        let mut ends = [0.0_f64; 2];
        for frame in &self.frames {
            let start = (frame.start - self.frames[0].start).as_secs_f64() * 1e6;
            for (track, times) in [Some(frame.cpu), frame.gpu].into_iter().enumerate() {
                ends[track] = ends[track].max(start);
                for (name, time) in STAGES.into_iter().zip(times.unwrap_or_default()).filter(|stage| stage.1 > 0.0) {
                    events.push(json!({"ph": "X", "pid": 1, "tid": track + 1, "name": name, "ts": ends[track], "dur": time * 1e3}));
                    ends[track] += time * 1e3;
                }
            }
            events.push(json!({"ph": "C", "pid": 1, "name": "texels drawn", "ts": start, "args": {"texels": frame.stats.texels_drawn}}));
        }
        json!({"traceEvents": events})
    }

    fn save_trace(&self) -> Result<PathBuf> {
        platform::save("antumbra-trace", "json", self.trace().to_string().as_bytes())
    }
}
