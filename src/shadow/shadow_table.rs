//! The way in: controller, atlas and the receivers' table in one.

use super::{
    controller::Controller,
    error::Error,
    frame::{Frame, Settings},
    lookup::WGSL,
    paint::{atlas::Atlas, group::AtlasGroup},
    plan::Plan,
    shine::Shines,
    table::{Search, TABLE_WGSL},
};

/// Eclipse shadows for a wgpu renderer, with one bind group for every receiver and camera.
///
/// It owns the [`Controller`] and the [`Atlas`], and keeps the two in step. [`Shadows`](crate::Shadows), the Bevy
/// plugin and the `antumbra` program are all built on it.
///
/// ```no_run
/// # use antumbra::*;
/// # fn host(device: &wgpu::Device, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder,
/// #         pass: &mut wgpu::RenderPass, bodies: &[Body], camera: Camera) -> Result<(), Error> {
/// let mut shadows = ShadowTable::new(device, Settings::default(), Search::ByBody)?;
/// // Put `shadows.layout()` at group 1 of the pipeline, and this in front of its shader:
/// let wgsl = ShadowTable::wgsl(1);
///
/// shadows.prepare(device, queue, encoder, &Frame::new(0.0, bodies, &[camera]))?;
/// pass.set_bind_group(1, shadows.group(), &[]);
/// # Ok(()) }
/// ```
pub struct ShadowTable {
    pub(super) controller: Controller,
    atlas: Atlas,
    group: AtlasGroup,
    search: Search,
    shines: Shines,
    /// The table of a plan that has not been drawn yet.
    pending: Option<Vec<[u32; 4]>>,
}

impl ShadowTable {
    /// Allocates the atlas.
    pub fn new(device: &wgpu::Device, settings: Settings, search: Search) -> Result<Self, Error> {
        let controller = Controller::new(settings)?;
        let atlas = Atlas::new(device, &settings)?;
        let group = AtlasGroup::new(device, &atlas, None);
        Ok(Self { group, controller, atlas, search, shines: Shines::default(), pending: None })
    }

    /// [`WGSL`], [`TABLE_WGSL`] and the bindings of [`ShadowTable::layout`] at `group`. They give:
    ///
    /// ```wgsl
    /// fn antumbra_shadow_on(camera: u32, body: u32, part: u32, star: u32, position: vec3<f32>) -> vec3<f32>
    /// fn antumbra_shine_on(camera: u32, body: u32, part: u32, star: u32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32>
    /// fn antumbra_shadow_at(camera: u32, star: u32, position: vec3<f32>) -> vec3<f32>
    /// fn antumbra_receiver_at(camera: u32, position: vec3<f32>) -> vec2<u32>
    /// ```
    ///
    /// `camera` and `body` are indices in the frame, and `part` is `ANTUMBRA_SOLID`, `ANTUMBRA_RINGS` or
    /// `ANTUMBRA_AIR`. `position` counts from the camera's position, in the world's axes and unit.
    /// `antumbra_shine_on` gives the star's light that bodies with an [`albedo`](crate::Body::albedo) reflect onto a surface.
    ///
    /// The last two need [`Search::ByPosition`]. `antumbra_receiver_at` gives the body and the part, to search once
    /// for several stars. Outside every receiver there is full light, so make fog and particles a
    /// [`Shape::receiver`](crate::Shape::receiver).
    pub fn wgsl(group: u32) -> String {
        format!(
            "{WGSL}{TABLE_WGSL}\
             @group({group}) @binding(0) var antumbra_atlas: texture_2d_array<f32>;\n\
             @group({group}) @binding(1) var antumbra_sampler: sampler;\n\
             @group({group}) @binding(2) var<storage> antumbra_table: array<vec4<u32>>;\n"
        )
    }

    /// The layout of [`ShadowTable::group`], for every stage.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.group.layout
    }

    /// The bind group. It may be a new one after each plan.
    pub fn group(&self) -> &wgpu::BindGroup {
        &self.group.group
    }

    /// The storage buffer that [`TABLE_WGSL`] reads, for a bind group of your own. It may be a new one after each plan.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.group.buffer
    }

    /// [`ShadowTable::plan`], and then [`ShadowTable::draw`]. Submit the encoder before the next call.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) -> Result<&Plan, Error> {
        self.plan(device, frame)?;
        self.draw(device, queue, encoder, None)?;
        Ok(self.last_plan())
    }

    /// The CPU's half of a frame. It records and writes nothing, so it may run while the last frame is still being
    /// drawn. If the last plan was never drawn, this one makes up for it.
    pub fn plan(&mut self, device: &wgpu::Device, frame: &Frame) -> Result<&Plan, Error> {
        if self.pending.take().is_some() && self.last_plan().stats.texels_drawn > 0 {
            self.controller.reset();
        }
        let table = self.controller.update(frame)?.pack(frame, self.search);
        let table = table.and_then(|mut table| {
            if self.search != Search::Off {
                self.shines.update(frame, self.controller.settings().light_speed)?;
                self.shines.pack(&mut table, frame);
            }
            self.group.reserve(device, &self.atlas, size_of_val(&table[..]))?;
            Ok(table)
        });
        self.pending = Some(table.inspect_err(|_| self.controller.reset())?);
        Ok(self.last_plan())
    }

    /// The GPU's half: uploads the last plan's table, and records its painting. A plan is drawn only once.
    ///
    /// There is a compute pass, which takes `timestamp_writes`, only if [`Stats::texels_drawn`](crate::Stats) is not 0.
    pub fn draw(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<(), Error> {
        let Some(table) = self.pending.take() else { return Ok(()) };
        let painted = self.atlas.draw_timed(device, queue, encoder, self.controller.plan(), timestamp_writes);
        painted.inspect_err(|_| self.controller.reset())?;
        if self.search != Search::Off {
            queue.write_buffer(&self.group.buffer, 0, bytemuck::cast_slice(&table));
        }
        Ok(())
    }

    /// What the last frame holds, and what it cost.
    pub fn last_plan(&self) -> &Plan {
        self.controller.plan()
    }

    /// The controller: for its settings, and [`Controller::reset`] before a new level.
    pub fn controller(&mut self) -> &mut Controller {
        &mut self.controller
    }

    /// The atlas: to bind it or show it, and for [`Atlas::warm_up`].
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }
}
