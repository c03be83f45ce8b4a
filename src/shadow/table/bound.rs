//! Controller, atlas and the table in one bind group.

use super::words::{Search, TABLE_WGSL};
use crate::shadow::{
    controller::Controller,
    error::Error,
    frame::{Frame, Settings},
    lookup::WGSL,
    paint::{atlas::Atlas, group::AtlasGroup},
    plan::Plan,
};

/// Eclipse shadows with one bind group for every receiver and camera: for instanced, deferred and compute renderers.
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
    controller: Controller,
    atlas: Atlas,
    group: AtlasGroup,
    search: Search,
}

impl ShadowTable {
    /// Allocates the atlas.
    pub fn new(device: &wgpu::Device, settings: Settings, search: Search) -> Result<Self, Error> {
        let (controller, atlas) = (Controller::new(settings)?, Atlas::new(device, &settings)?);
        Ok(Self { group: AtlasGroup::new(device, &atlas, None), controller, atlas, search })
    }

    /// [`WGSL`], [`TABLE_WGSL`] and the bindings of [`ShadowTable::layout`] at `group`. They give:
    ///
    /// ```wgsl
    /// fn antumbra_shadow_on(camera: u32, body: u32, part: u32, star: u32, position: vec3<f32>) -> vec3<f32>
    /// fn antumbra_shadow_at(camera: u32, star: u32, position: vec3<f32>) -> vec3<f32>
    /// fn antumbra_receiver_at(camera: u32, position: vec3<f32>) -> vec2<u32>
    /// ```
    ///
    /// `camera` and `body` are places in the frame, and `part` is `ANTUMBRA_SOLID` or `ANTUMBRA_RINGS`. `position`
    /// counts from the camera's position, in the world's axes and unit.
    ///
    /// The last two need [`Search::ByPosition`]. `antumbra_receiver_at` gives the body and the part, to search once
    /// for several stars. Outside every receiver there is full light, so make fog and particles a
    /// [`Shape::receiver`](crate::Shape::receiver).
    pub fn wgsl(group: u32) -> String {
        let bindings = [
            "var antumbra_atlas: texture_2d_array<f32>",
            "var antumbra_sampler: sampler",
            "var<storage> antumbra_table: array<vec4<u32>>",
        ];
        let declare =
            |(binding, text): (usize, &&str)| -> String { format!("@group({group}) @binding({binding}) {text};\n") };
        [WGSL, TABLE_WGSL].concat() + &bindings.iter().enumerate().map(declare).collect::<String>()
    }

    /// The layout of [`ShadowTable::group`], for every stage.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.group.layout
    }

    /// The bind group. It may be a new one after each [`ShadowTable::prepare`].
    pub fn group(&self) -> &wgpu::BindGroup {
        &self.group.group
    }

    /// Plans the frame and records its drawing. Submit the encoder before the next call.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) -> Result<&Plan, Error> {
        let plan = self.controller.update(frame)?;
        let drawn = plan.pack(frame, self.search).and_then(|words| {
            self.atlas.draw(device, queue, encoder, plan)?;
            self.group.write(device, queue, &self.atlas, bytemuck::cast_slice(&words))
        });
        drawn.inspect_err(|_| self.controller.reset())?;
        Ok(self.controller.plan())
    }

    /// The controller: for its last plan, its settings, and [`Controller::reset`] before a new level.
    pub fn controller(&mut self) -> &mut Controller {
        &mut self.controller
    }

    /// The atlas: to show it, and for [`Atlas::warm_up`].
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }
}
