//! Times shadow modes against each other. They take turns frame by frame, each with its own state.

use std::time::Instant;

use super::{floor::Floor, mode::Mode};
use crate::{
    failure::Result,
    frame::render_frame::RenderFrame,
    render::{
        gpu,
        lighting::Lighting,
        post::Exposure,
        renderer::Renderer,
        timing::{Stage, Times},
    },
    scene::{shot::Sequence, world::Scene},
};

/// Frames before the timed ones, in which pipelines are made and maps are baked.
const WARM_UP: u32 = 4;

/// Means per frame, but for the percentile.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Figures {
    pub scene_ms: f64,
    pub frame_ms: f64,
    pub frame_p99_ms: f64,
    pub controller_ms: f64,
    pub slices_drawn: f64,
    pub texels_drawn: f64,
    /// The share of frames in which a caster test ran, and the CPU's time in those over that in the others.
    pub frames_with_test: f64,
    pub test_frame_ratio: Option<f64>,
    /// From timestamps, where the adapter has them.
    pub gpu_slices_ms: Option<f64>,
    pub gpu_scene_ms: Option<f64>,
    pub gpu_post_ms: Option<f64>,
}

struct Sample {
    scene: f64,
    frame: f64,
    cpu: Times,
    gpu: Option<Times>,
    stats: antumbra::Stats,
}

pub struct Comparison {
    sequence: Sequence,
    modes: Vec<(Mode, Lighting, Vec<Sample>)>,
    frame: RenderFrame,
    floor: Floor,
    target: wgpu::TextureView,
    done: u32,
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Comparison {
    pub fn new(renderer: &Renderer, scene: &Scene, modes: &[Mode], sequence: Sequence) -> Result<Self> {
        renderer.gpu.check_size(sequence.first.size)?;
        let modes = modes
            .iter()
            .map(|&mode| Ok((mode, mode.lighting(&renderer.gpu, scene.settings)?, Vec::new())))
            .collect::<Result<_>>()?;
        let target =
            gpu::view(&renderer.gpu.target("picture", sequence.first.size, wgpu::TextureFormat::Rgba8Unorm, 1));
        Ok(Self { sequence, modes, frame: RenderFrame::default(), floor: Floor::new(&renderer.gpu), target, done: 0 })
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        f64::from(self.done) / f64::from(WARM_UP + self.sequence.frames)
    }

    /// One frame of each mode.
    pub fn step(&mut self, renderer: &mut Renderer, scene: &mut Scene) -> Result<()> {
        let shot = self.sequence.shot(f64::from(self.done) - f64::from(WARM_UP));
        // The order turns, so that no mode always follows the same other.
        let count = self.modes.len();
        for turn in 0..count {
            let place = if self.done.is_multiple_of(2) { turn } else { count - 1 - turn };
            let (mode, lighting, samples) = &mut self.modes[(place + self.done as usize / 2) % count];
            renderer.timer.request();
            let start = Instant::now();
            let mut encoder = renderer.gpu.encoder("frame");
            if *mode == Mode::Floor {
                let picture = renderer.bare_picture(shot.rig.eye(scene, shot.size));
                self.floor.record(&mut encoder, &renderer.timer, &picture);
            } else {
                scene.shoot(&shot, &mut self.frame);
                renderer.cpu[Stage::Orbits as usize] = start.elapsed().as_secs_f64() * 1e3;
                renderer.scene(&mut encoder, &self.frame, lighting)?;
            }
            renderer.gpu.finish(encoder)?;
            let scene_ms = start.elapsed().as_secs_f64() * 1e3;
            let mut encoder = renderer.gpu.encoder("post");
            renderer.post(&mut encoder, Exposure::at_once(None), &self.target, [0, 0]);
            renderer.timer.submit(&renderer.gpu, encoder);
            renderer.gpu.wait()?;
            let frame = start.elapsed().as_secs_f64() * 1e3;
            let sample = Sample {
                scene: scene_ms,
                frame,
                cpu: renderer.cpu,
                gpu: renderer.timer.take(&renderer.gpu),
                stats: lighting.last_plan().stats,
            };
            samples.extend((self.done >= WARM_UP).then_some(sample));
        }
        self.done += 1;
        Ok(())
    }

    pub fn figures(&self) -> Vec<(Mode, Figures)> {
        let figures = |samples: &[Sample]| -> Figures {
            let average = |value: fn(&Sample) -> f64| -> f64 { mean(samples.iter().map(value)).unwrap_or(0.0) };
            let on_gpu = |stage: Stage| -> Option<f64> {
                mean(samples.iter().filter_map(|sample| Some(sample.gpu?[stage as usize])))
            };
            let on_cpu = |tested: bool| -> Option<f64> {
                let alike = samples.iter().filter(|sample| (sample.stats.receivers_tested > 0) == tested);
                mean(alike.map(|sample| sample.cpu[..=Stage::Scene as usize].iter().sum()))
            };
            let mut frames: Vec<f64> = samples.iter().map(|sample| sample.frame).collect();
            frames.sort_by(f64::total_cmp);
            Figures {
                scene_ms: average(|sample| sample.scene),
                frame_ms: average(|sample| sample.frame),
                frame_p99_ms: frames.get(frames.len() * 99 / 100).copied().unwrap_or(0.0),
                controller_ms: average(|sample| sample.cpu[Stage::Controller as usize]),
                slices_drawn: average(|sample| sample.stats.slices_drawn.into()),
                texels_drawn: average(|sample| sample.stats.texels_drawn as f64),
                frames_with_test: average(|sample| f64::from(sample.stats.receivers_tested > 0)),
                test_frame_ratio: on_cpu(true).zip(on_cpu(false)).map(|(with, without)| with / without),
                gpu_slices_ms: on_gpu(Stage::Slices),
                gpu_scene_ms: on_gpu(Stage::Scene),
                gpu_post_ms: on_gpu(Stage::Post),
            }
        };
        self.modes.iter().map(|(mode, _, samples)| (*mode, figures(samples))).collect()
    }
}

/// A mode's `scene_ms` less that of `off`, if both were timed.
pub fn shadow_cost(figures: &[(Mode, Figures)], mode: Mode) -> Option<f64> {
    let scene_ms = |wanted: Mode| -> Option<f64> {
        figures.iter().find(|(mode, _)| *mode == wanted).map(|(_, figures)| figures.scene_ms)
    };
    Some(scene_ms(mode)? - scene_ms(Mode::Off)?).filter(|_| !matches!(mode, Mode::Off | Mode::Floor))
}
