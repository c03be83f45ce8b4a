//! Times shadow modes against each other. They take turns frame by frame, each with its own state.

use std::time::Instant;

use super::{Exposure, Lighting, Mode, Renderer, Shot, gpu, timing::Stage};
use crate::{failure::Result, scene::Scene};

/// Frames before the timed ones, in which pipelines are made and maps are baked.
const WARM_UP: u32 = 4;

/// A run of frames from a first shot.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub first: Shot,
    pub frames: u32,
    /// Seconds and degrees per frame.
    pub step: f64,
    pub fly: f64,
}

impl Sequence {
    pub fn shot(&self, frame: f64) -> Shot {
        Shot {
            time: crate::sky::time::clamp(self.first.time + frame * self.step),
            rig: self.first.rig.flown(frame * self.fly),
            ..self.first
        }
    }
}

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
    cpu: super::timing::Times,
    gpu: Option<super::timing::Times>,
    stats: antumbra::Stats,
}

pub struct Comparison {
    sequence: Sequence,
    modes: Vec<(Lighting, Vec<Sample>)>,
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
            .map(|&mode| Ok((Lighting::new(&renderer.gpu, mode, scene.settings)?, Vec::new())))
            .collect::<Result<_>>()?;
        let target = gpu::view(&renderer.gpu.target(sequence.first.size, wgpu::TextureFormat::Rgba8Unorm, 1));
        Ok(Self { sequence, modes, target, done: 0 })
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
            let (lighting, samples) = &mut self.modes[(place + self.done as usize / 2) % count];
            renderer.timer.request();
            let start = Instant::now();
            let mut encoder = renderer.gpu.encoder();
            let eye = renderer.scene(&mut encoder, scene, lighting, &shot)?;
            renderer.gpu.finish(encoder)?;
            let scene_ms = start.elapsed().as_secs_f64() * 1e3;
            let mut encoder = renderer.gpu.encoder();
            renderer.post(&mut encoder, &eye, Exposure::at_once(None), &self.target, [0, 0]);
            renderer.timer.resolve(&mut encoder);
            renderer.gpu.finish(encoder)?;
            let frame = start.elapsed().as_secs_f64() * 1e3;
            let sample = Sample {
                scene: scene_ms,
                frame,
                cpu: renderer.cpu,
                gpu: renderer.timer.take(),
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
        self.modes.iter().map(|(lighting, samples)| (lighting.mode, figures(samples))).collect()
    }
}

/// A mode's `scene_ms` less that of `off`, if both were timed.
pub fn shadow_cost(figures: &[(Mode, Figures)], mode: Mode) -> Option<f64> {
    let scene_ms = |wanted: Mode| -> Option<f64> {
        figures.iter().find(|(mode, _)| *mode == wanted).map(|(_, figures)| figures.scene_ms)
    };
    Some(scene_ms(mode)? - scene_ms(Mode::Off)?).filter(|_| !matches!(mode, Mode::Off | Mode::Floor))
}
