//! The device, and the plumbing that every pass needs.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use wgpu::{TextureFormat, TextureUsages};

use crate::failure::{Failure, Result};

const ADVICE: &str = "Install a Vulkan driver for your GPU. Without a GPU, install the software one: on Debian or Ubuntu, \
                      `sudo apt-get install mesa-vulkan-drivers libvulkan1`. WGPU_BACKEND, if set, limits the search";

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    fault: Arc<Mutex<Option<String>>>,
    lost: Arc<AtomicBool>,
}

/// Without these, the profiler and `bench` have no GPU times.
pub const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

pub fn no_adapter(_: impl std::error::Error) -> Failure {
    Failure::other("no graphics adapter was found", ADVICE)
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

impl Gpu {
    pub fn headless() -> Result<Self> {
        Self::new(&instance(), None, TIMESTAMPS)
    }

    /// Takes those of the `wanted` features that the adapter has.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>, wanted: wgpu::Features) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Failure::other("the graphics adapter gave no device", cause))?;
        let gpu = Self { adapter, device, queue, fault: Arc::default(), lost: Arc::default() };
        let (fault, lost) = (gpu.fault.clone(), gpu.lost.clone());
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            if let Ok(mut first) = fault.lock() {
                first.get_or_insert(error.to_string());
            }
        }));
        gpu.device.set_device_lost_callback(move |_, _| lost.store(true, Ordering::Relaxed));
        Ok(gpu)
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    /// Fails if the device has reported an error.
    pub fn check(&self) -> Result<()> {
        let fault = self.fault.lock().ok().and_then(|fault| fault.clone());
        fault
            .or(self.is_lost().then(|| "it was lost".into()))
            .map_or(Ok(()), |fault| Err(Failure::other("the graphics device failed", fault)))
    }

    pub fn check_size(&self, [width, height]: [u32; 2]) -> Result<()> {
        let most = self.device.limits().max_texture_dimension_2d;
        let fits = width.max(height) <= most;
        fits.then_some(()).ok_or_else(|| {
            Failure::Input(format!("{width}x{height} is too large: this adapter draws at most {most} pixels a side"))
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits, and waits until the GPU has finished.
    pub fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.queue.submit([encoder.finish()]);
        self.wait()
    }

    pub fn wait(&self) -> Result<()> {
        self.check()?;
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|cause| Failure::other("the graphics device failed", cause))?;
        self.check()
    }

    pub fn texture(
        &self,
        [width, height, layers]: [u32; 3],
        format: TextureFormat,
        levels: u32,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: levels,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// A texture to draw into and then read.
    pub fn target(&self, [width, height]: [u32; 2], format: TextureFormat, levels: u32) -> wgpu::Texture {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        self.texture([width, height, 1], format, levels, 1, usage)
    }

    /// A texture from its texels, layer by layer.
    pub fn upload(&self, size: [u32; 3], format: TextureFormat, texels: &[u8]) -> wgpu::TextureView {
        let texture = self.texture(size, format, 1, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        let row = texels.len() as u32 / (size[1] * size[2]);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: Some(size[1]) };
        self.queue.write_texture(texture.as_image_copy(), texels, layout, texture.size());
        view(&texture)
    }

    /// It is not mapped at creation, which would panic on a lost device.
    pub fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.empty_buffer(contents.len() as u64, usage);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub fn empty_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Writes to the start of a buffer, which is replaced if it is too small.
    pub fn fill(&self, buffer: &mut wgpu::Buffer, contents: &[u8]) {
        if buffer.size() < contents.len() as u64 {
            *buffer = self.empty_buffer(contents.len().next_power_of_two() as u64, buffer.usage());
        }
        self.queue.write_buffer(buffer, 0, contents);
    }

    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    pub fn sampler(&self, address: wgpu::AddressMode) -> wgpu::Sampler {
        let (linear, wraps) = (wgpu::FilterMode::Linear, address == wgpu::AddressMode::Repeat);
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address,
            address_mode_v: address,
            mag_filter: linear,
            min_filter: linear,
            mipmap_filter: if wraps { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
            anisotropy_clamp: if wraps && !self.is_software() { 8 } else { 1 },
            ..Default::default()
        })
    }

    /// Bindings in order.
    pub fn layout(&self, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |(&ty, binding): (&wgpu::BindingType, u32)| -> wgpu::BindGroupLayoutEntry {
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = types.iter().zip(0..).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn pipeline_layout(&self, bind_group_layouts: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts,
            immediate_size: 0,
        })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<wgpu::BindGroupEntry> =
            resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn pipeline(&self, module: &wgpu::ShaderModule, recipe: Recipe) -> wgpu::RenderPipeline {
        let target = |&format: &TextureFormat| {
            Some(wgpu::ColorTargetState { format, blend: recipe.blend, write_mask: wgpu::ColorWrites::ALL })
        };
        let targets: Vec<Option<wgpu::ColorTargetState>> = recipe.targets.iter().map(target).collect();
        let topology = if recipe.triangles {
            wgpu::PrimitiveTopology::TriangleList
        } else {
            wgpu::PrimitiveTopology::TriangleStrip
        };
        let buffers: Vec<Option<wgpu::VertexBufferLayout>> = recipe.vertices.into_iter().map(Some).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(recipe.fragment.unwrap_or(recipe.vertex)),
            layout: recipe.layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(recipe.vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: recipe.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: recipe.writes_depth.map(|writes| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: recipe.samples.max(1), ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }

    /// Submits the encoder, and returns a texture.
    pub fn read_back(&self, encoder: wgpu::CommandEncoder, texture: &wgpu::Texture) -> Result<image::DynamicImage> {
        self.read_part(encoder, texture, [0; 3], [texture.width(), texture.height()])
    }

    /// The same for a rectangle of one layer.
    pub fn read_part(
        &self,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        [x, y, z]: [u32; 3],
        [width, height]: [u32; 2],
    ) -> Result<image::DynamicImage> {
        let row = width * texture.format().block_copy_size(None).unwrap_or(4);
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.empty_buffer(u64::from(padded) * u64::from(height), wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let source = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() };
        encoder.copy_texture_to_buffer(
            source,
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| ());
        self.finish(encoder)?;
        let mapped =
            buffer.get_mapped_range(..).map_err(|cause| Failure::other("the picture could not be read back", cause))?;
        let bytes: Vec<u8> = mapped.chunks(padded as usize).flat_map(|line| &line[..row as usize]).copied().collect();
        let floats =
            |values: Vec<f32>| image::Rgba32FImage::from_raw(width, height, values).map(image::DynamicImage::from);
        let picture = match texture.format() {
            TextureFormat::Rgba32Float => {
                floats(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect())
            }
            TextureFormat::Rgba16Float => {
                floats(bytes.as_chunks().0.iter().map(|&value| half::f16::from_le_bytes(value).to_f32()).collect())
            }
            _ => image::RgbaImage::from_raw(width, height, bytes).map(image::DynamicImage::from),
        };
        picture.ok_or_else(|| Failure::Other("the picture came back with the wrong size".into()))
    }
}

/// Reversed: 1 is near, and 0 is infinitely far.
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// What differs between our render pipelines.
#[derive(Default)]
pub struct Recipe<'a> {
    pub layout: Option<&'a wgpu::PipelineLayout>,
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub vertices: Option<wgpu::VertexBufferLayout<'a>>,
    /// A list of triangles, and not a strip.
    pub triangles: bool,
    pub targets: &'a [TextureFormat],
    pub blend: Option<wgpu::BlendState>,
    /// `None` without a depth test.
    pub writes_depth: Option<bool>,
    pub samples: u32,
}

/// The finest format that an adapter can draw into. Some GL drivers stop at 16 bits.
pub fn finest_format(adapter: &wgpu::Adapter) -> TextureFormat {
    let usages = adapter.get_texture_format_features(TextureFormat::Rgba32Float).allowed_usages;
    if usages.contains(TextureUsages::RENDER_ATTACHMENT) {
        TextureFormat::Rgba32Float
    } else {
        TextureFormat::Rgba16Float
    }
}

pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!(
        "{} ({}{})",
        info.name,
        info.backend,
        if info.device_type == wgpu::DeviceType::Cpu { ", software" } else { "" }
    )
}

/// The binding of a texture of floats.
pub fn sampled(layered: bool, filterable: bool) -> wgpu::BindingType {
    let view_dimension = if layered { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 };
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

/// An attachment that starts black and clear.
pub fn cleared(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// Begins a pass. The depth attachment starts infinitely far.
pub fn pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    // Only a depth map is read afterwards.
    let store = if color_attachments.is_empty() { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    let depth_stencil_attachment =
        depth.map(|view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}
