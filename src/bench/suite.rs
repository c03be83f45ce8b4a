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
    /// How many weaving ships are added about its body `Lead`.
    ships: u32,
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
            ships: 0,
            view: $view,
            step: $step,
            fly: $fly,
            baselines: $baselines,
        }
    };
}

const LIVE: f64 = 1.0 / 60.0;

pub const BENCHMARKS: [Benchmark; 16] = [
    benchmark!("1 shadow, filling the picture", "umbra.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("4 shadows", "jupiter-moving.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("4 shadows, flying", "jupiter-moving.toml", "fill", LIVE, 0.25, LOOPS),
    benchmark!("4 shadows, time warped", "jupiter-moving.toml", "fill", 15.0, 0.0, LOOPS),
    benchmark!("64 shadows", "swarm-fill.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("A station's moving shadow", "station.toml", "fill", LIVE, 0.0, LOOPS),
    benchmark!("10,000 ships at dusk", "fleet.toml", "dusk", LIVE, 0.0, LOOPS),
    benchmark!("10,000 ships at night", "fleet.toml", "night", LIVE, 0.0, LOOPS),
    benchmark!("2,000 ships shading each other", "fleet-casting.toml", "fill", LIVE, 0.0, LOOPS),
    Benchmark { ships: 2000, ..benchmark!("The same, weaving", "battle.toml", "fill", LIVE, 0.0, LOOPS) },
    benchmark!("A station that shades itself, coasting", "hull-coasting.toml", "fill", LIVE, 0.0, MAPS),
    benchmark!("The same, tumbling", "hull-tumbling.toml", "fill", LIVE, 0.0, MAPS),
    benchmark!("A capsule that turns beside it", "docking.toml", "fill", LIVE, 0.0, MAPS),
    benchmark!("Flying over terrain", "terrain.toml", "fill", LIVE, 0.02, MARCH),
    benchmark!("A game's scene, flying", "trailer.toml", "fill", LIVE, 0.1, MAPS),
    benchmark!("The same in time lapse", "trailer.toml", "fill", 2.0, 0.6, MAPS),
];

impl Benchmark {
    pub fn modes(&self) -> Vec<Mode> {
        [&COMMON, self.baselines].concat()
    }

    pub fn text(&self) -> String {
        self.file.1.to_owned() + &weaving_ships(self.ships)
    }

    pub fn load(&self, size: [u32; 2], frames: u32) -> Result<(Scene, Sequence)> {
        self.set_up(Scene::parse(Path::new(self.file.0), &self.text())?, size, frames)
    }

    /// Takes a scene to this benchmark's first frame.
    pub fn set_up(&self, mut scene: Scene, size: [u32; 2], frames: u32) -> Result<(Scene, Sequence)> {
        let view = scene.view(self.view)?.clone();
        scene.advance(view.time.map_or(scene.epoch, |time| time.resolve(scene.epoch)));
        let first = Shot { time: scene.time, rig: view.rig(&scene), size, light_only: false };
        Ok((scene, Sequence { first, frames, step: self.step, fly: self.fly }))
    }
}

/// Ships that circle and turn, each at its own pace, in a cube with 32 million cubic metres for each.
fn weaving_ships(count: u32) -> String {
    let width = 4.0 * (f64::from(count) / 2000.0).cbrt();
    let ship = |number: u32| -> String {
        // Multiples of the roots of primes spread evenly, and apart from each other.
        let [x, y, z, spin, radius, period, tilt, phase] =
            [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0].map(|prime: f64| (f64::from(number) * prime.sqrt()).fract());
        format!(
            "[[body]]\nname = 'Ship {number}'\nparent = 'Lead'\nmesh = 'builtin:dart.obj'\nscale_km = '3 m'\n\
             position_km = {:?}\nrotation_period_s = {}\norbit = {{ semi_major_axis_km = {}, period_s = {}, \
             inclination_deg = {}, mean_anomaly_deg = {} }}\n",
            [x, y, z].map(|share| (share - 0.5) * width),
            20.0 + 40.0 * spin,
            0.1 + 0.2 * radius,
            40.0 + 50.0 * period,
            180.0 * tilt,
            360.0 * phase
        )
    };
    (1..=count).map(ship).collect()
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
