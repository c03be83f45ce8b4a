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
pub const TIMESTAMPS: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY;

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

    /// One device for all tests that do not destroy it.
    #[cfg(test)]
    pub fn shared() -> Self {
        static GPU: std::sync::LazyLock<Gpu> = std::sync::LazyLock::new(|| Gpu::headless().unwrap());
        GPU.clone()
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>, wanted: wgpu::Features) -> Result<Self> {
        pollster::block_on(Self::request(instance, surface, wanted))
    }

    /// Takes those of the `wanted` features that the adapter has.
    pub async fn request(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        wanted: wgpu::Features,
    ) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = instance.request_adapter(&options).await.map_err(no_adapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("antumbra"),
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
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

    /// Records a fault for `check` to report. The first one counts.
    pub fn report(&self, fault: String) {
        if let Ok(mut first) = self.fault.lock() {
            first.get_or_insert(fault);
        }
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

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// Submits, and waits until the GPU has finished. A browser does not wait.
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
        label: &str,
        [width, height, layers]: [u32; 3],
        format: TextureFormat,
        levels: u32,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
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
    pub fn target(&self, label: &str, [width, height]: [u32; 2], format: TextureFormat, levels: u32) -> wgpu::Texture {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        self.texture(label, [width, height, 1], format, levels, 1, usage)
    }

    /// A texture from its texels, layer by layer.
    pub fn upload(&self, label: &str, size: [u32; 3], format: TextureFormat, texels: &[u8]) -> wgpu::TextureView {
        let texture = self.texture(label, size, format, 1, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        let row = texels.len() as u32 / (size[1] * size[2]);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: Some(size[1]) };
        self.queue.write_texture(texture.as_image_copy(), texels, layout, texture.size());
        view(&texture)
    }

    /// A black texture for a binding that a draw does not read.
    pub fn blank(&self, layers: u32) -> wgpu::TextureView {
        self.upload("blank", [1, 1, layers], TextureFormat::Rgba8Unorm, &vec![0; 4 * layers as usize])
    }

    /// It is not mapped at creation, which would panic on a lost device.
    pub fn buffer(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.empty_buffer(label, contents.len() as u64, usage);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub fn empty_buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Writes to the start of a buffer, which is replaced if it is too small.
    pub fn fill(&self, label: &str, buffer: &mut wgpu::Buffer, contents: &[u8]) {
        if buffer.size() < contents.len() as u64 {
            *buffer = self.empty_buffer(label, contents.len().next_power_of_two() as u64, buffer.usage());
        }
        self.queue.write_buffer(buffer, 0, contents);
    }

    pub fn sampler(&self, address: wgpu::AddressMode) -> wgpu::Sampler {
        let (linear, wraps) = (wgpu::FilterMode::Linear, address == wgpu::AddressMode::Repeat);
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(if wraps { "wrapped" } else { "clamped" }),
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
    pub fn layout(&self, label: &str, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |(&ty, binding): (&wgpu::BindingType, u32)| -> wgpu::BindGroupLayoutEntry {
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = types.iter().zip(0..).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    pub fn pipeline_layout(
        &self,
        label: &str,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts,
            immediate_size: 0,
        })
    }

    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<wgpu::BindGroupEntry> =
            resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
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
        if info.name.is_empty() { "The browser's adapter" } else { &info.name },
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

/// The layers for an array of `count` images: a power of two, at least 2. GL takes one layer for a plain texture, and
/// six for a cube.
pub fn array_layers(count: usize) -> u32 {
    (count as u32).next_power_of_two().max(2)
}

pub fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

/// The binding of a uniform, or of one of many blocks of `size` bytes in a buffer.
pub fn uniform(size: Option<usize>) -> wgpu::BindingType {
    let min_binding_size = size.and_then(|size| wgpu::BufferSize::new(size as u64));
    wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: size.is_some(),
        min_binding_size,
    }
}

pub const FILTERING: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
