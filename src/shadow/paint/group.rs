//! A bind group of the atlas, its sampler and a buffer that grows.

use super::atlas::Atlas;
use crate::shadow::error::Error;

const LABEL: Option<&str> = Some("antumbra receivers");

pub(crate) struct AtlasGroup {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
    pub buffer: wgpu::Buffer,
    block: Option<wgpu::BufferSize>,
}

impl AtlasGroup {
    /// With a `block`, the buffer holds uniforms of that size at dynamic offsets. Without, it is one storage buffer.
    pub fn new(device: &wgpu::Device, atlas: &Atlas, block: Option<wgpu::BufferSize>) -> Self {
        let ty =
            block.map_or(wgpu::BufferBindingType::Storage { read_only: true }, |_| wgpu::BufferBindingType::Uniform);
        let types = [
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2Array,
                multisampled: false,
            },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            wgpu::BindingType::Buffer { ty, has_dynamic_offset: block.is_some(), min_binding_size: block },
        ];
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE,
            ty: types[binding as usize],
            count: None,
        });
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &entries });
        Self::with_size(device, atlas, layout, block, 4096)
    }

    fn with_size(
        device: &wgpu::Device,
        atlas: &Atlas,
        layout: wgpu::BindGroupLayout,
        block: Option<wgpu::BufferSize>,
        size: u64,
    ) -> Self {
        let usage =
            block.map_or(wgpu::BufferUsages::STORAGE, |_| wgpu::BufferUsages::UNIFORM) | wgpu::BufferUsages::COPY_DST;
        let buffer =
            device.create_buffer(&wgpu::BufferDescriptor { label: LABEL, size, usage, mapped_at_creation: false });
        let part = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: block };
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(atlas.view()) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(atlas.sampler()) },
            wgpu::BindGroupEntry { binding: 2, resource: wgpu::BindingResource::Buffer(part) },
        ];
        let group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout: &layout, entries: &entries });
        Self { layout, group, buffer, block }
    }

    /// Replaces the buffer and the group if the buffer is smaller than this.
    pub fn reserve(&mut self, device: &wgpu::Device, atlas: &Atlas, bytes: usize) -> Result<(), Error> {
        let size = bytes as u64;
        let limits = device.limits();
        let most = self.block.map_or(limits.max_storage_buffer_binding_size, |_| limits.max_buffer_size);
        if size > most {
            return Err(Error::Value("the receivers' table is larger than the device's buffers may be"));
        }
        if self.buffer.size() < size {
            *self = Self::with_size(device, atlas, self.layout.clone(), self.block, size.next_power_of_two().min(most));
        }
        Ok(())
    }
}
