//! The stages of a frame, and the GPU's time for each.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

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

struct Queries {
    set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

/// Times one frame at a time, without ever waiting for the GPU. It does nothing until it is asked to.
pub struct GpuTimer {
    queries: Option<Queries>,
    nanoseconds_per_tick: f64,
    recording: bool,
    /// The last stage that was timed, while its times are on their way.
    last: Option<Stage>,
    arrived: Arc<AtomicBool>,
}

impl GpuTimer {
    pub fn new(gpu: &Gpu) -> Self {
        let (count, size) = (STAGES.len() as u32, size_of::<Times>() as u64);
        let queries = gpu.device.features().contains(TIMESTAMPS).then(|| Queries {
            set: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            }),
            resolved: gpu.empty_buffer(size, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
            readable: gpu.empty_buffer(size, wgpu::BufferUsages::MAP_READ),
        });
        Self {
            queries,
            nanoseconds_per_tick: gpu.queue.get_timestamp_period().into(),
            recording: false,
            last: None,
            arrived: Arc::default(),
        }
    }

    /// Times the next frame, unless the last one's times are still on their way.
    pub fn request(&mut self) {
        self.recording = self.queries.is_some() && self.last.is_none();
    }

    /// The GPU's work starts where the controller's ends.
    pub fn begin(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.end(encoder, Stage::Controller);
    }

    pub fn end(&mut self, encoder: &mut wgpu::CommandEncoder, stage: Stage) {
        if let Some(queries) = self.queries.as_ref().filter(|_| self.recording) {
            encoder.write_timestamp(&queries.set, stage as u32 - Stage::Controller as u32);
            self.last = Some(stage);
        }
    }

    /// Call it last in the frame.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let recorded = std::mem::take(&mut self.recording);
        if let Some((queries, last)) = self.queries.as_ref().zip(self.last).filter(|_| recorded) {
            encoder.resolve_query_set(&queries.set, 0..last as u32, &queries.resolved, 0);
            encoder.copy_buffer_to_buffer(&queries.resolved, 0, &queries.readable, 0, None);
            let arrived = self.arrived.clone();
            encoder.map_buffer_on_submit(&queries.readable, wgpu::MapMode::Read, .., move |result| {
                arrived.store(result.is_ok(), Ordering::Release)
            });
        }
    }

    /// The times of the last timed frame, once they are here. Some drivers report only zeros, which count as none.
    pub fn take(&mut self) -> Option<Times> {
        let queries = self.queries.as_ref().filter(|_| self.arrived.swap(false, Ordering::Acquire))?;
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&queries.readable.get_mapped_range(..).ok()?);
        queries.readable.unmap();
        let mut times = Times::default();
        for (stage, pair) in (Stage::Slices as usize..=self.last.take()? as usize).zip(ticks.windows(2)) {
            times[stage] = pair[1].saturating_sub(pair[0]) as f64 * self.nanoseconds_per_tick * 1e-6;
        }
        times.iter().any(|&time| time > 0.0).then_some(times)
    }
}
