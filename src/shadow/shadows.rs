//! Controller, atlas and a ready bind group in one.

use std::collections::HashMap;

use super::{
    body::Part,
    controller::Controller,
    error::Error,
    frame::{Frame, Settings},
    lookup::{ReceiverUniform, WGSL},
    paint::atlas::Atlas,
    plan::Plan,
};

/// Eclipse shadows for a wgpu renderer: `new` once, `prepare` in each frame, `bind` before each draw.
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
    controller: Controller,
    atlas: Atlas,
    layout: wgpu::BindGroupLayout,
    uniforms: wgpu::Buffer,
    group: wgpu::BindGroup,
    /// Where each shaded receiver's uniform starts. The first uniform is `LIT`, for all others.
    offsets: HashMap<(usize, u64, Part), u32>,
}

const LABEL: Option<&str> = Some("antumbra receivers");
const UNIFORM_SIZE: Option<wgpu::BufferSize> = wgpu::BufferSize::new(size_of::<ReceiverUniform>() as u64);

impl Shadows {
    /// Allocates the atlas.
    pub fn new(device: &wgpu::Device, settings: Settings) -> Result<Self, Error> {
        let (controller, atlas) = (Controller::new(settings)?, Atlas::new(device, &settings)?);
        let types = [
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2Array,
                multisampled: false,
            },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: UNIFORM_SIZE,
            },
        ];
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: types[binding as usize],
            count: None,
        });
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &entries });
        let (uniforms, group) = bindings(device, &layout, &atlas, 4096);
        Ok(Self { controller, atlas, layout, uniforms, group, offsets: HashMap::new() })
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
        &self.layout
    }

    /// Plans the frame and records its drawing. Submit the encoder before the next call.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) -> Result<&Plan, Error> {
        self.controller.update(frame)?;
        self.offsets.clear();
        if let Err(error) = self.atlas.draw(device, queue, encoder, self.controller.plan()) {
            self.controller.reset();
            return Err(error);
        }
        let plan = self.controller.plan();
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
        if self.uniforms.size() < bytes.len() as u64 {
            (self.uniforms, self.group) =
                bindings(device, &self.layout, &self.atlas, bytes.len().next_power_of_two() as u64);
        }
        queue.write_buffer(&self.uniforms, 0, &bytes);
        Ok(plan)
    }

    /// Sets the bind group at `group` for drawing one part of a receiver, as the camera with this place sees it.
    ///
    /// Returns whether anything shades it. If not, it is fully lit, and a shader without the lookup would do.
    pub fn bind(&self, pass: &mut wgpu::RenderPass, group: u32, camera: usize, receiver: u64, part: Part) -> bool {
        let offset = self.offsets.get(&(camera, receiver, part));
        pass.set_bind_group(group, &self.group, &[offset.copied().unwrap_or(0)]);
        offset.is_some()
    }

    /// The controller, for its last plan.
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// See [`Controller::set_settings`].
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        self.controller.set_settings(settings)
    }

    /// The atlas, to show it.
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }
}

fn bindings(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    atlas: &Atlas,
    size: u64,
) -> (wgpu::Buffer, wgpu::BindGroup) {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor { label: LABEL, size, usage, mapped_at_creation: false });
    let uniform = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: UNIFORM_SIZE };
    let entries = [
        wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(atlas.view()) },
        wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(atlas.sampler()) },
        wgpu::BindGroupEntry { binding: 2, resource: wgpu::BindingResource::Buffer(uniform) },
    ];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout, entries: &entries });
    (buffer, group)
}
