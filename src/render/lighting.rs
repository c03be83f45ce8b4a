//! Runs the controller, paints its slices, and tells each draw how to find its shadow.

use antumbra::{Atlas, Controller, Frame, MAX_STARS, Part, Plan, Search, Settings, ShadowTable, Slice};
use glam::DVec3;

use super::{
    blocks::Blocks,
    gpu::Gpu,
    timing::{GpuTimer, Stage, Stamps},
    variant::ShadowModule,
};
use crate::{failure::Result, frame::render_frame::RenderFrame};

/// One part of a body that is about to be drawn.
pub struct Receiver<'a> {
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
pub struct MeshShading {
    pub module: ShadowModule,
    /// What the module takes for the first star, and as each other star's entry.
    pub lookup: [[u32; 4]; 7],
    pub entries: [u32; MAX_STARS],
}

/// Another way to find shadows, which the atlas is measured against.
pub trait Baseline {
    /// Starts a frame, with as much of the controller as it needs.
    fn plan(&mut self, controller: &mut Controller, frame: &Frame) -> Result<()>;

    /// `None` for full light. It may add to `data`, which every shader can read.
    fn shade(
        &mut self,
        receiver: &Receiver,
        plan: &Plan,
        blocks: &mut Blocks,
        data: &mut Vec<[f32; 4]>,
    ) -> Option<Shading>;

    /// The same for an instance of a mesh.
    fn shade_mesh(&mut self, receiver: &Receiver, plan: &Plan, data: &mut Vec<[f32; 4]>) -> Option<MeshShading>;

    /// What its shaders have for `shadow_texture`.
    fn texture(&self) -> Option<&wgpu::TextureView> {
        None
    }
}

/// Where the shadows come from.
enum Method {
    Atlas(Box<ShadowTable>),
    Baseline(Box<Controller>, Box<dyn Baseline>),
}

/// The shadows' state from frame to frame.
pub struct Lighting {
    method: Method,
    /// While set, the last plan stays, so that one can fly around its slices.
    pub frozen: bool,
}

impl Lighting {
    /// With the atlas, unless a baseline stands in for it.
    pub fn new(gpu: &Gpu, settings: Settings, baseline: Option<Box<dyn Baseline>>) -> Result<Self> {
        let method = match baseline {
            // Each draw gets its lookup in a uniform or in attributes, so no shader searches the table.
            None => Method::Atlas(Box::new(ShadowTable::new(&gpu.device, settings, Search::Off)?)),
            Some(baseline) => Method::Baseline(Box::new(Controller::new(settings)?), baseline),
        };
        Ok(Self { method, frozen: false })
    }

    pub fn last_plan(&self) -> &Plan {
        match &self.method {
            Method::Atlas(table) => table.last_plan(),
            Method::Baseline(controller, _) => controller.plan(),
        }
    }

    pub fn controller(&mut self) -> &mut Controller {
        match &mut self.method {
            Method::Atlas(table) => table.controller(),
            Method::Baseline(controller, _) => controller,
        }
    }

    pub fn atlas(&self) -> Option<&Atlas> {
        match &self.method {
            Method::Atlas(table) => Some(table.atlas()),
            Method::Baseline(..) => None,
        }
    }

    pub(super) fn texture(&self) -> Option<&wgpu::TextureView> {
        match &self.method {
            Method::Atlas(table) => Some(table.atlas().view()),
            Method::Baseline(_, baseline) => baseline.texture(),
        }
    }

    pub(super) fn plan(&mut self, gpu: &Gpu, frame: &RenderFrame) -> Result<()> {
        let cameras = [frame.eye.camera()];
        let frame = Frame::new(frame.time, &frame.bodies, &cameras);
        match &mut self.method {
            _ if self.frozen => Ok(()),
            Method::Atlas(table) => Ok(table.plan(&gpu.device, &frame).map(drop)?),
            Method::Baseline(controller, baseline) => baseline.plan(controller, &frame),
        }
    }

    pub(super) fn paint(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, timer: &GpuTimer) -> Result<()> {
        if let Method::Atlas(table) = &mut self.method
            && !self.frozen
        {
            let has_pass = table.last_plan().stats.texels_drawn > 0;
            let stamps = has_pass.then(|| timer.pass(encoder, Stage::Slices, "").1).flatten();
            table.draw(&gpu.device, &gpu.queue, encoder, stamps.as_ref().map(Stamps::compute))?;
        }
        Ok(())
    }

    pub(super) fn shade(
        &mut self,
        receiver: &Receiver,
        blocks: &mut Blocks,
        data: &mut Vec<[f32; 4]>,
    ) -> Option<Shading> {
        if let Method::Baseline(controller, baseline) = &mut self.method {
            return baseline.shade(receiver, controller.plan(), blocks, data);
        }
        let (plan, id) = (self.last_plan(), receiver.frame.bodies[receiver.index].id);
        let uniform = plan.receiver_from(0, id, receiver.part, receiver.origin.into())?;
        let shades = plan.shades_of(0, id, receiver.part);
        let is_flat = shades.iter().all(|shade| shade.flat && shade.slice.is_some());
        let mut slices = shades.iter().filter_map(|shade| Some(&plan.slices[shade.slice?]));
        let module = if slices.clone().any(|slice| slice.radial) {
            if plan.stars.len() == 1 { ShadowModule::RADIAL } else { ShadowModule::ANY }
        } else if slices.any(|slice| slice.pages.is_some()) {
            ShadowModule::PAGED
        } else {
            ShadowModule::atlas(is_flat)
        };
        Some(Shading {
            module,
            block: blocks.push(&uniform),
            rectangles: plan.rectangles(0, id, receiver.part).filter(|_| !self.frozen),
        })
    }

    pub(super) fn shade_mesh(&mut self, receiver: &Receiver, data: &mut Vec<[f32; 4]>) -> Option<MeshShading> {
        if let Method::Baseline(controller, baseline) = &mut self.method {
            return baseline.shade_mesh(receiver, controller.plan(), data);
        }
        let plan = self.last_plan();
        let entries = plan.entries(0, receiver.frame.bodies[receiver.index].id, Part::Solid);
        if entries == [0; MAX_STARS] {
            return None;
        }
        let slice =
            |entry: &u32| -> Option<&Slice> { Some(&plan.slices[plan.shades[entry.checked_sub(1)? as usize].slice?]) };
        let slices = entries.iter().filter_map(slice);
        let all_are = |test: fn(&&Slice) -> bool| -> bool { slices.clone().filter(test).count() == plan.stars.len() };
        let module = if all_are(|slice| slice.unfiltered) {
            ShadowModule::UNFILTERED
        } else if all_are(|slice| slice.traced && !slice.unfiltered) {
            ShadowModule::TRACED
        } else if slices.clone().any(|slice| slice.traced) {
            ShadowModule::ANY
        } else if all_are(|slice| slice.on_mesh) {
            ShadowModule::ON_MESH
        } else {
            match slices.map(|slice| slice.pages.is_some()).max() {
                Some(true) => ShadowModule::PAGED,
                Some(false) => ShadowModule::atlas(false),
                None => ShadowModule::DIRECT,
            }
        };
        Some(MeshShading { module, lookup: bytemuck::cast(plan.entry(entries[0])), entries })
    }

    /// The share of a star's light that reaches a body which is drawn as a point.
    pub(super) fn point_light(&self, body: u64, star: u64) -> DVec3 {
        let shade = self.last_plan().shades_of(0, body, Part::Solid).iter().find(|shade| shade.star == star);
        shade.and_then(|shade| shade.light).map_or(DVec3::ONE, DVec3::from)
    }
}
