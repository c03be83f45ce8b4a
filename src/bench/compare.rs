//! Times shadow modes against each other. They take turns frame by frame, each with its own state.

use std::{collections::VecDeque, time::Duration};

use antumbra::Reference;
use web_time::Instant;

use super::{
    floor::Floor,
    judge::{Errors, Judge, Truth},
    mode::Mode,
};
use crate::{
    failure::Result,
    frame::render_frame::RenderFrame,
    render::{
        gpu,
        lighting::Lighting,
        pending::Pending,
        post::Exposure,
        renderer::Renderer,
        timing::{Stage, Times},
    },
    scene::{
        shot::{Sequence, Shot},
        world::Scene,
    },
};

/// Frames before the timed ones, in which pipelines are made and maps are baked.
const WARM_UP: u32 = 4;
/// A browser tells only late that the GPU has finished. So there, this many frames are timed as one.
const RUN: u32 = 8;
/// The share of the progress that judging the light stands for, and how long a step of it takes.
const JUDGING: (f64, Duration) = (0.2, Duration::from_millis(30));
/// A mode whose light errs by no more than this in 99% of shadowed pixels counts as exact.
pub const EXACT: f64 = 0.01;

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
    /// The last frame's light against the reference, in 99% of shadowed pixels and at worst, if it shows any.
    pub error_p99: Option<f64>,
    pub error_max: Option<f64>,
    /// What the last frame's slices take.
    pub atlas_bytes: u64,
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
    /// In a browser: the modes that have had their run of these frames, and the run that the GPU has not finished.
    turn: usize,
    awaited: Option<Pending<Vec<Sample>>>,
    has_errors: bool,
    /// The last frame's light in each mode, on its way back from the GPU, and then here.
    coming: VecDeque<Pending<image::DynamicImage>>,
    pictures: Vec<image::Rgb32FImage>,
    judge: Option<Judge>,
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
        Ok(Self {
            sequence,
            modes,
            frame: RenderFrame::default(),
            floor: Floor::new(&renderer.gpu),
            target,
            done: 0,
            turn: 0,
            awaited: None,
            has_errors: true,
            coming: VecDeque::new(),
            pictures: Vec::new(),
            judge: None,
        })
    }

    /// The same without judging the light, which takes the CPU seconds.
    pub fn without_errors(self) -> Self {
        Self { has_errors: false, ..self }
    }

    pub fn size(&self) -> [u32; 2] {
        self.sequence.first.size
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let timed = f64::from(self.done) / f64::from(WARM_UP + self.sequence.frames);
        let judging = if self.has_errors { JUDGING.0 } else { 0.0 };
        1.0 - (1.0 - judging) * (1.0 - timed) - judging * (1.0 - self.judge.as_ref().map_or(0.0, Judge::progress))
    }

    /// One frame of each mode. After the last, a share of the work of judging their light.
    pub fn step(&mut self, renderer: &mut Renderer, scene: &mut Scene) -> Result<()> {
        if self.done < WARM_UP + self.sequence.frames {
            return if cfg!(target_family = "wasm") {
                self.time_run(renderer, scene)
            } else {
                self.time_frame(renderer, scene)
            };
        }
        let last = self.sequence.shot(f64::from(self.sequence.frames - 1));
        scene.shoot(&Shot { light_only: true, ..last }, &mut self.frame);
        // The reference leaves out what air refracts.
        self.frame.bodies.iter_mut().for_each(|body| body.refraction = None);
        let Some(judge) = &mut self.judge else {
            for (_, lighting, _) in self.modes.iter_mut().skip(self.pictures.len() + self.coming.len()) {
                self.coming.push_back(renderer.picture_later(
                    &self.frame,
                    lighting,
                    Exposure::at_once(None),
                    |_, _| (),
                )?);
            }
            while let Some(picture) = self.coming.front_mut().and_then(Pending::take) {
                self.pictures.push(picture?.into_rgb32f());
                self.coming.pop_front();
            }
            self.judge = self.coming.is_empty().then(|| Judge::new(std::mem::take(&mut self.pictures)));
            return Ok(());
        };
        let reference = Reference::new(&self.frame.bodies, self.frame.light_speed)?;
        let truth = Truth { scene, frame: &self.frame, reference };
        let start = Instant::now();
        while judge.progress() < 1.0 && start.elapsed() < JUDGING.1 {
            judge.step(&truth);
        }
        Ok(())
    }

    /// Draws the scene in the mode at a place in the list, and waits for the GPU where one can.
    fn draw(&mut self, place: usize, shot: &Shot, renderer: &mut Renderer, scene: &mut Scene) -> Result<()> {
        let (start, mut encoder, (mode, lighting, _)) =
            (Instant::now(), renderer.gpu.encoder("frame"), &mut self.modes[place]);
        if *mode == Mode::Floor {
            let picture = renderer.bare_picture(shot.rig.eye(scene, shot.size));
            self.floor.record(&mut encoder, &renderer.timer, &picture);
        } else {
            scene.shoot(shot, &mut self.frame);
            renderer.cpu[Stage::Orbits as usize] = start.elapsed().as_secs_f64() * 1e3;
            renderer.scene(&mut encoder, &self.frame, lighting)?;
        }
        renderer.gpu.finish(encoder)
    }

    /// Starts one mode's run of frames, or takes its time once the GPU has finished it.
    fn time_run(&mut self, renderer: &mut Renderer, scene: &mut Scene) -> Result<()> {
        let end = if self.done < WARM_UP { WARM_UP } else { (self.done + RUN).min(WARM_UP + self.sequence.frames) };
        if self.awaited.is_some() {
            let Some(samples) = Pending::take_from(&mut self.awaited).transpose()? else { return Ok(()) };
            self.modes[self.turn].2.extend(samples.into_iter().filter(|_| self.done >= WARM_UP));
            self.turn = (self.turn + 1) % self.modes.len();
            self.done = if self.turn == 0 { end } else { self.done };
            return Ok(());
        }
        let (start, mut frames) = (Instant::now(), Vec::new());
        for frame in self.done..end {
            self.draw(self.turn, &self.sequence.shot(f64::from(frame) - f64::from(WARM_UP)), renderer, scene)?;
            frames.push((renderer.cpu, self.modes[self.turn].1.last_plan().stats));
        }
        self.awaited = Some(renderer.gpu.when_done().map(move |done| {
            let each = (done - start).as_secs_f64() * 1e3 / frames.len() as f64;
            frames.into_iter().map(|(cpu, stats)| Sample { scene: each, frame: each, cpu, gpu: None, stats }).collect()
        }));
        Ok(())
    }

    fn time_frame(&mut self, renderer: &mut Renderer, scene: &mut Scene) -> Result<()> {
        let shot = self.sequence.shot(f64::from(self.done) - f64::from(WARM_UP));
        // The order turns, so that no mode always follows the same other.
        let count = self.modes.len();
        for turn in 0..count {
            let place = if self.done.is_multiple_of(2) { turn } else { count - 1 - turn };
            let place = (place + self.done as usize / 2) % count;
            renderer.timer.request();
            let start = Instant::now();
            self.draw(place, &shot, renderer, scene)?;
            let scene_ms = start.elapsed().as_secs_f64() * 1e3;
            let mut encoder = renderer.gpu.encoder("post");
            renderer.post(&mut encoder, Exposure::at_once(None), &self.target, [0, 0]);
            renderer.timer.submit(&renderer.gpu, encoder);
            renderer.gpu.wait()?;
            let frame = start.elapsed().as_secs_f64() * 1e3;
            let (_, lighting, samples) = &mut self.modes[place];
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
        let figures = |samples: &[Sample], errors: Option<Errors>| -> Figures {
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
                error_p99: errors.map(|errors| errors.p99),
                error_max: errors.map(|errors| errors.max),
                atlas_bytes: samples.last().map_or(0, |sample| sample.stats.bytes_used),
            }
        };
        let errors = |place: usize| -> Option<Errors> {
            self.judge.as_ref()?.errors(place).filter(|_| self.modes[place].0 != Mode::Floor)
        };
        self.modes
            .iter()
            .enumerate()
            .map(|(place, (mode, _, samples))| (*mode, figures(samples, errors(place))))
            .collect()
    }
}

/// A mode's `scene_ms` less that of `off`, if both were timed.
pub fn shadow_cost(figures: &[(Mode, Figures)], mode: Mode) -> Option<f64> {
    let scene_ms = |wanted: Mode| -> Option<f64> {
        figures.iter().find(|(mode, _)| *mode == wanted).map(|(_, figures)| figures.scene_ms)
    };
    Some(scene_ms(mode)? - scene_ms(Mode::Off)?).filter(|_| !matches!(mode, Mode::Off | Mode::Floor))
}

/// Who wins, in a sentence or two. Costs within 2% of `off` of each other are level.
pub fn winner(figures: &[(Mode, Figures)]) -> Option<String> {
    let noise = 0.02 * figures.iter().find(|(mode, _)| *mode == Mode::Off)?.1.scene_ms;
    let entry = |(mode, own): &(Mode, Figures)| -> Option<(Mode, f64, Option<f64>)> {
        Some((*mode, shadow_cost(figures, *mode)?.max(0.0), own.error_p99))
    };
    let mut entries: Vec<(Mode, f64, Option<f64>)> = figures.iter().filter_map(entry).collect();
    entries.sort_by(|a, b| a.1.total_cmp(&b.1));
    let &(cheapest, least, error) = entries.first()?;
    let Some(error) = error else { return Some("No shadow is in view, so there is nothing to win.".into()) };
    let exact: Vec<&(Mode, f64, Option<f64>)> = entries.iter().filter(|entry| entry.2 <= Some(EXACT)).collect();
    let mut text = match exact[..] {
        [] => format!("No mode is within {EXACT} of the true light here."),
        [(best, ..)] => format!("{} wins, as the only mode within {EXACT} of the true light.", best.name()),
        [(best, cost, _), (next, more, _), ..] if more - cost < noise => {
            format!("{} and {} are level, and both exact.", best.name(), next.name())
        }
        [(best, cost, _), (next, more, _), ..] => {
            format!(
                "{} wins: of the exact modes it is {:.2} ms cheaper than {}.",
                best.name(),
                more - cost,
                next.name()
            )
        }
    };
    if exact.first().is_none_or(|best| best.1 - least > noise) {
        text += &format!(" {} is cheapest, but errs by {error:.3}.", cheapest.name());
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_winner_is_the_cheapest_exact_mode() {
        let say = |rows: [(f64, f64); 3]| {
            let modes =
                [Mode::Atlas, Mode::LoopTable, Mode::LoopLinear].into_iter().zip(rows).chain([(Mode::Off, (0.0, 1.0))]);
            let figures = |(cost, error): (f64, f64)| Figures {
                scene_ms: 10.0 + cost,
                error_p99: Some(error),
                ..Default::default()
            };
            winner(&modes.map(|(mode, row)| (mode, figures(row))).collect::<Vec<_>>()).unwrap()
        };
        assert_eq!(
            say([(3.0, 0.0), (2.0, 0.0), (1.0, 0.1)]),
            "loop-table wins: of the exact modes it is 1.00 ms cheaper than atlas. loop-linear is cheapest, but errs by 0.100."
        );
        assert_eq!(say([(1.0, 0.0), (1.1, 0.0), (1.0, 0.1)]), "atlas and loop-table are level, and both exact.");
        assert!(say([(1.0, 0.0), (2.0, 0.5), (2.0, 0.5)]).starts_with("atlas wins, as the only"));
    }
}
