//! Runs the controller, paints its slices, and tells each draw how to find its shadow.

use antumbra::{Atlas, Controller, Frame, MAX_STARS, Part, Plan, Settings};
use glam::DVec3;

use super::{
    blocks::Blocks,
    gpu::Gpu,
    timing::{GpuTimer, Stage, Stamps},
    variant::ShadowModule,
};
use crate::{failure::Result, frame::render_frame::RenderFrame};

/// One part of a body that is about to be drawn.
pub struct Receiving<'a> {
    pub frame: &'a RenderFrame,
    pub index: usize,
    pub part: Part,
    /// Where its shader counts positions from, from the body's centre.
    pub origin: DVec3,
}

/// How a draw finds its shadow.
pub struct Shading {
    pub module: ShadowModule,
    /// The offset of the block that the module binds.
    pub block: u32,
    /// The rectangles of the picture outside which it is fully lit.
    pub rectangles: Option<Vec<[u32; 4]>>,
}

/// How an instance of a mesh finds its shadow.
#[derive(Default)]
pub struct HullShading {
    pub module: ShadowModule,
    /// What the module takes for the first star, and as each other star's entry.
    pub first: [[u32; 4]; 7],
    pub entries: [u32; MAX_STARS],
}

/// Another way to find shadows, which the atlas is measured against.
pub trait Baseline {
    /// Starts a frame, with as much of the controller as it needs.
    fn plan(&mut self, controller: &mut Controller, frame: &Frame) -> Result<()>;

    /// `None` for full light. It may add to `data`, which every shader can read.
    fn shade(
        &mut self,
        receiver: &Receiving,
        plan: &Plan,
        blocks: &mut Blocks,
        data: &mut Vec<[f32; 4]>,
    ) -> Option<Shading>;

    /// The same for an instance of a mesh.
    fn shade_hull(&mut self, receiver: &Receiving, plan: &Plan, data: &mut Vec<[f32; 4]>) -> Option<HullShading>;

    /// What its shaders have for `shadow_texture`.
    fn texture(&self) -> Option<&wgpu::TextureView> {
        None
    }
}

/// The shadows' state from frame to frame.
pub struct Lighting {
    pub controller: Controller,
    pub atlas: Option<Atlas>,
    baseline: Option<Box<dyn Baseline>>,
    /// While set, the last plan stays, so that one can fly around its slices.
    pub frozen: bool,
}

impl Lighting {
    /// With the atlas, unless a baseline stands in for it.
    pub fn new(gpu: &Gpu, settings: Settings, baseline: Option<Box<dyn Baseline>>) -> Result<Self> {
        let atlas = baseline.is_none().then(|| Atlas::new(&gpu.device, &settings)).transpose()?;
        Ok(Self { controller: Controller::new(settings)?, atlas, baseline, frozen: false })
    }

    pub fn last_plan(&self) -> &Plan {
        self.controller.plan()
    }

    pub(super) fn texture(&self) -> Option<&wgpu::TextureView> {
        self.baseline.as_ref().map_or(self.atlas.as_ref().map(Atlas::view), |baseline| baseline.texture())
    }

    pub(super) fn plan(&mut self, frame: &RenderFrame) -> Result<()> {
        let cameras = [frame.eye.camera()];
        let frame = Frame::new(frame.time, &frame.bodies, &cameras);
        match &mut self.baseline {
            _ if self.frozen => Ok(()),
            Some(baseline) => baseline.plan(&mut self.controller, &frame),
            None => Ok(self.controller.update(&frame).map(drop)?),
        }
    }

    pub(super) fn paint(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, timer: &GpuTimer) -> Result<()> {
        let plan = self.controller.plan();
        if let Some(atlas) = self.atlas.as_mut().filter(|_| !self.frozen && plan.stats.texels_drawn > 0) {
            let (_, stamps) = timer.pass(encoder, Stage::Slices, "");
            atlas.draw_timed(&gpu.device, &gpu.queue, encoder, plan, stamps.as_ref().map(Stamps::compute))?;
        }
        Ok(())
    }

    pub(super) fn shade(
        &mut self,
        receiver: &Receiving,
        blocks: &mut Blocks,
        data: &mut Vec<[f32; 4]>,
    ) -> Option<Shading> {
        let (plan, id) = (self.controller.plan(), receiver.frame.bodies[receiver.index].id);
        if let Some(baseline) = &mut self.baseline {
            return baseline.shade(receiver, plan, blocks, data);
        }
        let uniform = plan.receiver_from(0, id, receiver.part, receiver.origin.into())?;
        Some(Shading {
            module: ShadowModule::atlas(
                plan.shades_of(0, id, receiver.part).iter().all(|shade| shade.flat && shade.slice.is_some()),
            ),
            block: blocks.push(&uniform),
            rectangles: plan.rectangles(0, id, receiver.part).filter(|_| !self.frozen),
        })
    }

    pub(super) fn shade_hull(&mut self, receiver: &Receiving, data: &mut Vec<[f32; 4]>) -> Option<HullShading> {
        let plan = self.controller.plan();
        if let Some(baseline) = &mut self.baseline {
            return baseline.shade_hull(receiver, plan, data);
        }
        let entries = plan.entries(0, receiver.frame.bodies[receiver.index].id, Part::Solid);
        let shades = entries.iter().filter_map(|entry| plan.shades.get(entry.checked_sub(1)? as usize));
        let sliced = shades.map(|shade| shade.slice.is_some()).max()?;
        let module = if sliced { ShadowModule::atlas(false) } else { ShadowModule::DIRECT };
        Some(HullShading { module, first: bytemuck::cast(plan.entry(entries[0])), entries })
    }

    /// The share of a star's light that reaches a body which is drawn as a point.
    pub(super) fn point_light(&self, body: u64, star: u64) -> DVec3 {
        let shade = self.last_plan().shades_of(0, body, Part::Solid).iter().find(|shade| shade.star == star);
        shade.and_then(|shade| shade.light).map_or(DVec3::ONE, DVec3::from)
    }
}
