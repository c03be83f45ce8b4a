//! What the painters and the tracer share: a shader's pipelines, and the upload of a frame's arrays.

use std::sync::OnceLock;

use crate::shadow::error::Error;

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(super) const READ: wgpu::BindingType = buffer_binding(true);
pub(super) const READ_WRITE: wgpu::BindingType = buffer_binding(false);
pub(super) const ATLAS: wgpu::BindingType = wgpu::BindingType::StorageTexture {
    access: wgpu::StorageTextureAccess::WriteOnly,
    format: FORMAT,
    view_dimension: wgpu::TextureViewDimension::D2Array,
};

const fn buffer_binding(read_only: bool) -> wgpu::BindingType {
    let ty = wgpu::BufferBindingType::Storage { read_only };
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(super) fn storage(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// A shader with one bind group. Each pipeline is made by whichever thread first needs it.
pub(super) struct Pipelines {
    device: wgpu::Device,
    shader: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    entry_points: Vec<(&'static str, OnceLock<wgpu::ComputePipeline>)>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, source: &str, bindings: &[wgpu::BindingType], names: &[&'static str]) -> Self {
        let label = Some("antumbra slices");
        let entry = |(&ty, binding): (&wgpu::BindingType, u32)| -> wgpu::BindGroupLayoutEntry {
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = bindings.iter().zip(0..).map(entry).collect();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        Self {
            device: device.clone(),
            shader: device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries }),
            entry_points: names.iter().map(|&name| (name, OnceLock::new())).collect(),
        }
    }

    /// That of the entry point with this index among the names.
    pub fn get(&self, index: usize) -> &wgpu::ComputePipeline {
        let (name, pipeline) = &self.entry_points[index];
        pipeline.get_or_init(|| {
            let label = Some(*name);
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&self.layout)],
                immediate_size: 0,
            });
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &self.shader,
                entry_point: label,
                // None has workgroup memory, and Direct3D's older compiler takes many seconds over clearing it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })
    }

    pub fn make_all(&self) {
        for index in 0..self.entry_points.len() {
            self.get(index);
        }
    }

    /// One resource for each binding.
    pub fn bind<'a>(&self, resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>) -> wgpu::BindGroup {
        let entries = resources.into_iter().zip(0..);
        let entries: Vec<wgpu::BindGroupEntry> =
            entries.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        let label = Some("antumbra slices");
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &self.layout, entries: &entries })
    }
}

/// Some bytes of an upload.
#[derive(Clone, Copy)]
pub(super) struct Span {
    offset: u64,
    size: u64,
}

impl Span {
    /// A run of its items. That must start as a binding may.
    pub fn part<Item>(self, first: u32, count: u32) -> Self {
        let [skipped, size] = [first, count].map(|items| u64::from(items) * size_of::<Item>() as u64);
        Self { offset: self.offset + skipped, size }
    }
}

/// One buffer that holds all of a frame's arrays.
pub(super) struct Upload {
    bytes: Vec<u8>,
    buffer: wgpu::Buffer,
    alignment: usize,
}

impl Upload {
    pub fn new(device: &wgpu::Device) -> Self {
        let alignment = device.limits().min_storage_buffer_offset_alignment as usize;
        Self { bytes: Vec::new(), buffer: storage(device, "antumbra slices", 16), alignment }
    }

    /// A binding may not be empty, so an array without items gets one of zeros.
    pub fn add<Item: bytemuck::Pod>(&mut self, array: &[Item]) -> Span {
        let (start, size) = (self.bytes.len(), array.len().max(1) * size_of::<Item>());
        self.bytes.extend(bytemuck::cast_slice(array));
        self.bytes.resize((start + size).next_multiple_of(self.alignment), 0);
        Span { offset: start as u64, size: size as u64 }
    }

    /// Sends all that has been added since the last time.
    pub fn send(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Error> {
        let bytes = std::mem::take(&mut self.bytes);
        let size = bytes.len() as u64;
        if size > device.limits().max_storage_buffer_binding_size {
            return Err(Error::Value("the casters' outlines are larger than the device's buffers may be"));
        }
        if self.buffer.size() < size {
            self.buffer = storage(device, "antumbra slices", size.next_power_of_two());
        }
        queue.write_buffer(&self.buffer, 0, &bytes);
        Ok(())
    }

    pub fn binding(&self, Span { offset, size }: Span) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(size);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset, size })
    }
}
