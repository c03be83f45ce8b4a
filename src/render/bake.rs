//! Bakes a globe's maps on the GPU. See `shaders/bake.wgsl`.

use image::{DynamicImage, imageops::FilterType};
use wgpu::{BindingResource, TextureFormat};

use super::gpu::{self, Gpu, Recipe};
use crate::scene::look::{Maps, Surface};

pub fn source(surface: Surface, cloudy: bool) -> String {
    format!("const KIND = {}u; const CLOUDY = {cloudy};\n{}", surface as u32, include_str!("../../shaders/bake.wgsl"))
}

struct Oven<'a> {
    gpu: &'a Gpu,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    group_layout: wgpu::BindGroupLayout,
    recipe: wgpu::Buffer,
    encoder: wgpu::CommandEncoder,
}

fn level(texture: &wgpu::Texture, level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

impl<'a> Oven<'a> {
    fn new(gpu: &'a Gpu, source: &str, recipe: [f32; 8]) -> Self {
        let texture = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let group_layout =
            gpu.layout(&[uniform, texture, texture, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]);
        let layout = gpu.pipeline_layout(&[Some(&group_layout)]);
        let recipe = gpu.buffer(bytemuck::cast_slice(&recipe), wgpu::BufferUsages::UNIFORM);
        Self { gpu, module: gpu.shader(source), layout, group_layout, recipe, encoder: gpu.encoder() }
    }

    fn pipeline(&self, fragment: &str, targets: &[TextureFormat]) -> wgpu::RenderPipeline {
        self.gpu.pipeline(
            &self.module,
            Recipe {
                layout: Some(&self.layout),
                vertex: "whole",
                fragment: Some(fragment),
                targets,
                ..Default::default()
            },
        )
    }

    fn run(
        &mut self,
        pipeline: &wgpu::RenderPipeline,
        [first, second]: [&wgpu::TextureView; 2],
        targets: &[wgpu::TextureView],
    ) {
        let sampler = self.gpu.sampler(wgpu::AddressMode::Repeat);
        let resources = [
            self.recipe.as_entire_binding(),
            BindingResource::TextureView(first),
            BindingResource::TextureView(second),
            BindingResource::Sampler(&sampler),
        ];
        let group = self.gpu.bind(&self.group_layout, (0..).zip(resources));
        let attachments: Vec<Option<wgpu::RenderPassColorAttachment>> =
            targets.iter().map(|view| Some(gpu::cleared(view))).collect();
        let mut pass = gpu::pass(&mut self.encoder, &attachments, None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..4, 0..1);
    }

    /// Fills the smaller levels of each texture, and submits.
    fn finish<const N: usize>(mut self, textures: [wgpu::Texture; N]) -> [wgpu::TextureView; N] {
        for texture in &textures {
            let pipeline = self.pipeline("shrink", &[texture.format()]);
            for smaller in 1..texture.mip_level_count() {
                self.run(&pipeline, [&level(texture, smaller - 1); 2], &[level(texture, smaller)]);
            }
        }
        self.gpu.queue.submit([self.encoder.finish()]);
        textures.each_ref().map(gpu::view)
    }
}

pub fn blank(gpu: &Gpu, layers: u32) -> wgpu::TextureView {
    gpu.upload([1, 1, layers], TextureFormat::Rgba8Unorm, &vec![0; 4 * layers as usize])
}

/// The colour map and the relief map, `width` texels around.
pub fn globe(gpu: &Gpu, maps: &Maps, radius: f64, width: u32) -> [wgpu::TextureView; 2] {
    let size = [width, width / 2];
    let fitted = |image: &DynamicImage| -> DynamicImage { image.resize_exact(size[0], size[1], FilterType::Triangle) };
    // Earth's map is the share of land, and not a colour.
    let format = if maps.surface == Surface::Earth { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba8UnormSrgb };
    let first = maps
        .colour
        .as_ref()
        .map_or_else(|| blank(gpu, 1), |image| gpu.upload([size[0], size[1], 1], format, &fitted(image).into_rgba8()));
    let second = maps.height.as_ref().map_or_else(
        || blank(gpu, 1),
        |image| {
            let heights: Vec<half::f16> =
                fitted(image).to_luma32f().iter().map(|&height| half::f16::from_f32(height)).collect();
            gpu.upload([size[0], size[1], 1], TextureFormat::R16Float, bytemuck::cast_slice(&heights))
        },
    );
    let [r, g, b] = maps.accent.to_array();
    let recipe = [
        r,
        g,
        b,
        0.0,
        (maps.seed % (1 << 24)) as f32,
        (maps.relief / radius) as f32,
        f32::from(maps.colour.is_some()),
        f32::from(maps.height.is_some()),
    ];
    let mut oven = Oven::new(gpu, &source(maps.surface, maps.cloud_height.is_some()), recipe);
    let [colour, relief] = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm]
        .map(|format| gpu.target(size, format, width.ilog2()));
    let height = gpu.target(size, TextureFormat::Rg16Float, 1);
    oven.run(
        &oven.pipeline("paint", &[colour.format(), height.format()]),
        [&first, &second],
        &[level(&colour, 0), gpu::view(&height)],
    );
    oven.run(&oven.pipeline("slopes", &[relief.format()]), [&gpu::view(&height); 2], &[level(&relief, 0)]);
    oven.finish([colour, relief])
}

/// The tile of small hills that all globes share.
pub fn detail(gpu: &Gpu) -> wgpu::TextureView {
    let mut oven = Oven::new(gpu, &source(Surface::Plain, false), [0.0; 8]);
    let tile = gpu.target([512; 2], TextureFormat::Rgba8Unorm, 10);
    oven.run(&oven.pipeline("detail", &[tile.format()]), [&blank(gpu, 1); 2], &[level(&tile, 0)]);
    let [view] = oven.finish([tile]);
    view
}
