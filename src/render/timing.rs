//! The stages of a frame, and the GPU's time in the passes of each.

use web_time::Instant;
use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::gpu::{Gpu, TIMESTAMPS};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Orbits,
    Controller,
    Slices,
    Scene,
    Post,
    Ui,
}

pub const STAGES: [&str; 6] = ["orbits", "caster tests", "slices", "scene", "post", "UI"];

/// Milliseconds for each stage.
pub type Times = [f64; STAGES.len()];

/// The milliseconds since `clock`, which starts again.
pub fn lap(clock: &mut Instant) -> f64 {
    std::mem::replace(clock, Instant::now()).elapsed().as_secs_f64() * 1e3
}

/// Where one pass writes its two timestamps.
pub struct Stamps(wgpu::QuerySet, [Option<u32>; 2]);

impl Stamps {
    pub fn render(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        let Self(query_set, [start, end]) = self;
        wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: *start,
            end_of_pass_write_index: *end,
        }
    }

    pub fn compute(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        let Self(query_set, [start, end]) = self;
        wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: *start,
            end_of_pass_write_index: *end,
        }
    }
}

/// Times the passes of the frames that it is asked to, without waiting for the GPU.
pub struct GpuTimer {
    profiler: Option<GpuProfiler>,
    recording: bool,
}

impl GpuTimer {
    pub fn new(gpu: &Gpu) -> Self {
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        let profiler =
            GpuProfiler::new(&gpu.device, settings).ok().filter(|_| gpu.device.features().contains(TIMESTAMPS));
        Self { profiler, recording: false }
    }

    /// Times the passes from now until `submit`.
    pub fn request(&mut self) {
        self.recording = true;
    }

    /// The label and the timestamps for a pass that is about to begin.
    pub fn pass<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stage: Stage,
        label: &'a str,
    ) -> (&'a str, Option<Stamps>) {
        let stamps = self.profiler.as_ref().filter(|_| self.recording).and_then(|profiler| {
            let query = profiler.begin_pass_query(STAGES[stage as usize], encoder);
            let stamps = query.render_pass_timestamp_writes().map(|writes| {
                Stamps(writes.query_set.clone(), [writes.beginning_of_pass_write_index, writes.end_of_pass_write_index])
            });
            // The pass itself writes both, so this only hands the query back.
            profiler.end_query(encoder, query);
            stamps
        });
        (label, stamps)
    }

    /// Submits a frame's last encoder.
    pub fn submit(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
        let mut profiler = self.profiler.as_mut().filter(|_| std::mem::take(&mut self.recording));
        profiler.iter_mut().for_each(|profiler| profiler.resolve_queries(&mut encoder));
        gpu.queue.submit([encoder.finish()]);
        if let Some(Err(error)) = profiler.map(GpuProfiler::end_frame) {
            gpu.report(error.to_string());
        }
    }

    /// The times of the latest frame that has arrived. Some drivers report only zeros, which count as none.
    pub fn take(&mut self, gpu: &Gpu) -> Option<Times> {
        // The profiler panics when it reads a lost device's buffers.
        let profiler = self.profiler.as_mut().filter(|_| !gpu.is_lost())?;
        let passes = std::iter::from_fn(|| profiler.process_finished_frame(gpu.queue.get_timestamp_period())).last()?;
        let times = STAGES.map(|stage| {
            let spans = passes.iter().filter(|pass| pass.label == stage).filter_map(|pass| pass.time.as_ref());
            spans.fold(0.0, |sum, span| sum + (span.end - span.start).max(0.0) * 1e3)
        });
        times.iter().any(|&time| time > 0.0).then_some(times)
    }
}
