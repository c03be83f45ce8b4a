//! The built-in benchmark: one scene of each kind, and a Markdown table of what shadows cost in them.

use std::path::Path;

use super::{
    compare::{Figures, shadow_cost},
    mode::Mode,
};
use crate::{
    failure::Result,
    scene::{
        shot::{Sequence, Shot},
        world::Scene,
    },
};

pub const SIZES: [[u32; 2]; 2] = [[1920, 1080], [3840, 2160]];
/// Every scene is run in these modes, and in its own baselines.
const COMMON: [Mode; 3] = [Mode::Floor, Mode::Off, Mode::Atlas];
/// `loop-all` is left out: over 10,000 bodies it takes minutes a frame.
const LOOPS: &[Mode] = &[Mode::LoopTable, Mode::LoopCulled, Mode::LoopLinear];
const MAPS: &[Mode] = &[Mode::ShadowMap];
const MARCH: &[Mode] = &[Mode::March];

fn columns() -> Vec<Mode> {
    [&COMMON, LOOPS, MAPS, MARCH].concat()
}

/// A scene of `tests/scenes/bench/`, and how it is run.
pub struct Benchmark {
    pub title: &'static str,
    file: (&'static str, &'static str),
    view: &'static str,
    /// Seconds and degrees a frame.
    step: f64,
    fly: f64,
    baselines: &'static [Mode],
}

macro_rules! benchmark {
    ($title:literal, $file:literal, $view:literal, $step:expr, $fly:literal, $baselines:expr) => {
        Benchmark {
            title: $title,
            file: ($file, include_str!(concat!("../../tests/scenes/bench/", $file))),
            view: $view,
            step: $step,
            fly: $fly,
            baselines: $baselines,
        }
    };
}

const LIVE: f64 = 1.0 / 60.0;

pub const BENCHMARKS: [Benchmark; 13] = [
    benchmark!("1 shadow, filling the picture", "umbra.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("4 shadows", "jupiter-moving.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("4 shadows, flying", "jupiter-moving.toml", "fill", LIVE, 0.25, LOOPS),
    benchmark!("4 shadows, time warped", "jupiter-moving.toml", "fill", 15.0, 0.0, LOOPS),
    benchmark!("64 shadows", "swarm-fill.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("A station's moving shadow", "station.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("10,000 ships at dusk", "fleet.toml", "dusk", LIVE, 0.0, LOOPS),
    benchmark!("10,000 ships at night", "fleet.toml", "night", LIVE, 0.0, LOOPS),
    benchmark!("2,000 ships shading each other", "fleet-casting.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("A station that shades itself, coasting", "hull-coasting.toml", "fill", LIVE, 0.0, MAPS),
    benchmark!("The same, tumbling", "hull-tumbling.toml", "fill", LIVE, 0.0, MAPS),
    benchmark!("A capsule that turns beside it", "docking.toml", "fill", LIVE, 0.0, MAPS),
    benchmark!("Flying over terrain", "terrain.toml", "fill", LIVE, 0.02, MARCH),
];

impl Benchmark {
    pub fn modes(&self) -> Vec<Mode> {
        [&COMMON, self.baselines].concat()
    }

    pub fn load(&self, size: [u32; 2], frames: u32) -> Result<(Scene, Sequence)> {
        let mut scene = Scene::parse(Path::new(self.file.0), self.file.1)?;
        let view = scene.view(self.view)?.clone();
        scene.advance(view.time.map_or(scene.epoch, |time| time.resolve(scene.epoch)));
        let first = Shot { time: scene.time, rig: view.rig(&scene), size, light_only: false };
        Ok((scene, Sequence { first, frames, step: self.step, fly: self.fly }))
    }
}

/// The lines above the table's rows.
pub fn heading(adapter: &str, frames: u32) -> String {
    let modes: String = columns().iter().map(|mode| format!(" `{}` |", mode.name())).collect();
    format!(
        "{adapter}, {frames} frames. Times are ms a frame. `floor` and `off` are whole; the other modes count from `off`, \
         with their error in brackets.\n\n| Scene | Size |{modes} Of `atlas`: controller | painters | MiB |\n|---|---|{}\n",
        "--:|".repeat(columns().len() + 3)
    )
}

pub fn row(benchmark: &Benchmark, [width, height]: [u32; 2], figures: &[(Mode, Figures)]) -> String {
    let mut cells = vec![benchmark.title.into(), format!("{width}×{height}")];
    let cell = |mode: Mode| -> String {
        let Some((_, own)) = figures.iter().find(|(timed, _)| *timed == mode) else { return "-".into() };
        match (shadow_cost(figures, mode), own.error_p99) {
            (None, _) => format!("{:.2}", own.scene_ms),
            (Some(cost), None) => format!("{cost:.2}"),
            (Some(cost), Some(error)) => format!("{cost:.2} ({error:.3})"),
        }
    };
    cells.extend(columns().into_iter().map(cell));
    for (_, atlas) in figures.iter().filter(|(mode, _)| *mode == Mode::Atlas) {
        let numbers = [Some(atlas.controller_ms), atlas.gpu_slices_ms, Some(atlas.atlas_bytes as f64 / 1_048_576.0)];
        cells.extend(numbers.map(|number| number.map_or("-".into(), |number| format!("{number:.2}"))));
    }
    format!("| {} |\n", cells.join(" | "))
}
