//! A `ShadowTable` for hosts that draw one body at a time.

use std::collections::HashMap;

use super::{
    body::Part,
    controller::Controller,
    error::Error,
    frame::{Frame, Settings},
    lookup::{ReceiverUniform, WGSL},
    paint::{atlas::Atlas, group::AtlasGroup},
    plan::Plan,
    shadow_table::ShadowTable,
    table::Search,
};

/// Eclipse shadows for a wgpu renderer: `new` once, `prepare` in each frame, `bind` before each draw.
///
/// It is a [`ShadowTable`] that hands each draw its receiver in a uniform, so that shaders need not
/// know which body they draw.
///
/// ```no_run
/// # use antumbra::*;
/// # fn host(device: &wgpu::Device, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder,
/// #         pass: &mut wgpu::RenderPass, bodies: &[Body], camera: Camera) -> Result<(), Error> {
/// let mut shadows = Shadows::new(device, Settings::default())?;
/// // Put `shadows.layout()` at group 1 of the pipeline, and this in front of its shader:
/// let wgsl = Shadows::wgsl(1);
///
/// shadows.prepare(device, queue, encoder, &Frame::new(0.0, bodies, &[camera]))?;
/// shadows.bind(pass, 1, 0, bodies[1].id, Part::Solid);
/// # Ok(()) }
/// ```
pub struct Shadows {
    table: ShadowTable,
    group: AtlasGroup,
    /// Where each shaded receiver's uniform starts. The first uniform is `LIT`, for all others.
    offsets: HashMap<(usize, u64, Part), u32>,
}

const UNIFORM_SIZE: Option<wgpu::BufferSize> = wgpu::BufferSize::new(size_of::<ReceiverUniform>() as u64);

impl Shadows {
    /// Allocates the atlas.
    pub fn new(device: &wgpu::Device, settings: Settings) -> Result<Self, Error> {
        let table = ShadowTable::new(device, settings, Search::Off)?;
        Ok(Self { group: AtlasGroup::new(device, table.atlas(), UNIFORM_SIZE), table, offsets: HashMap::new() })
    }

    /// [`WGSL`], the bindings of [`Shadows::layout`] at `group`, and one function that reads them:
    ///
    /// ```wgsl
    /// fn antumbra_shadow(star: u32, position: vec3<f32>) -> vec3<f32>
    /// ```
    ///
    /// It returns the light of the star with that number. `position` counts from the receiver's centre, in the
    /// world's axes and unit.
    pub fn wgsl(group: u32) -> String {
        WGSL.to_owned() + &include_str!("../../shaders/bindings.wgsl").replace("@group(0)", &format!("@group({group})"))
    }

    /// The layout of the bind group that [`Shadows::bind`] sets.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.group.layout
    }

    /// Plans the frame and records its drawing. Submit the encoder before the next call.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) -> Result<&Plan, Error> {
        self.table.plan(device, frame)?;
        self.offsets.clear();
        self.table.draw(device, queue, encoder, None)?;
        let plan = self.table.last_plan();
        let stride =
            size_of::<ReceiverUniform>().next_multiple_of(device.limits().min_uniform_buffer_offset_alignment as usize);
        let mut bytes = bytemuck::bytes_of(&ReceiverUniform::LIT).to_vec();
        for shade in &plan.shades {
            self.offsets.entry((shade.camera, shade.receiver, shade.part)).or_insert_with(|| {
                let offset = bytes.len().next_multiple_of(stride);
                bytes.resize(offset, 0);
                let uniform = plan.receiver(shade.camera, shade.receiver, shade.part).unwrap_or(ReceiverUniform::LIT);
                bytes.extend(bytemuck::bytes_of(&uniform));
                offset as u32
            });
        }
        self.group.reserve(device, self.table.atlas(), bytes.len()).inspect_err(|_| self.offsets.clear())?;
        queue.write_buffer(&self.group.buffer, 0, &bytes);
        Ok(plan)
    }

    /// Sets the bind group at `group` for drawing one part of a receiver, as the camera with this index sees it.
    ///
    /// Returns whether anything shades it. If not, it is fully lit, and a shader without the lookup would do.
    pub fn bind(&self, pass: &mut wgpu::RenderPass, group: u32, camera: usize, receiver: u64, part: Part) -> bool {
        let offset = self.offsets.get(&(camera, receiver, part));
        pass.set_bind_group(group, &self.group.group, &[offset.copied().unwrap_or(0)]);
        offset.is_some()
    }

    /// The controller, for its last plan.
    pub fn controller(&self) -> &Controller {
        &self.table.controller
    }

    /// See [`Controller::set_settings`].
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        self.table.controller().set_settings(settings)
    }

    /// Forgets every test and slice, for a new level whose bodies take the old ids.
    pub fn reset(&mut self) {
        self.table.controller().reset();
        self.offsets.clear();
    }

    /// The atlas: to show it, and for [`Atlas::warm_up`].
    pub fn atlas(&self) -> &Atlas {
        self.table.atlas()
    }
}
