//! Records the baking of a globe's maps. See `shaders/bake.wesl`. Any thread may record; the frame submits.

use std::collections::VecDeque;

use glam::Vec4;
use image::imageops::FilterType;
use wgpu::{BindingResource, BufferUsages, TextureFormat};

use super::{
    draw::MapRequest,
    gpu::{self, FILTERING, Gpu, sampled, uniform},
    once_map::OnceMap,
    pipeline_spec::{PipelineSpec, begin_pass, loaded},
    shaders::Linkage,
};
use crate::frame::{look::Surface, mosaic::MapImage};

/// The texels that one strip paints. At some hundred noise lookups each, that is a millisecond or two on a laptop.
const STRIP_TEXELS: u32 = 1 << 17;

/// Textures, and the work that fills them.
pub struct Bake<const N: usize> {
    pub maps: [wgpu::TextureView; N],
    pub strips: VecDeque<wgpu::CommandBuffer>,
}

impl<const N: usize> Bake<N> {
    pub fn at_once(self, gpu: &Gpu) -> [wgpu::TextureView; N] {
        gpu.queue.submit(self.strips);
        self.maps
    }
}

/// The width of made-up maps, and of relief. Baking those is slow on a software adapter.
pub fn finest_made_up(gpu: &Gpu) -> u32 {
    if gpu.is_software() { 2048 } else { 4096 }
}

pub fn bake_constants(surface: Surface, cloudy: bool) -> String {
    format!("const KIND = {}u; const CLOUDY = {cloudy};", surface as u32)
}

/// An entry point, with the surface and whether it has clouds, and the first target's format.
type PipelineKey = (&'static str, Surface, bool, TextureFormat);

pub struct Baker {
    gpu: Gpu,
    group_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    sampler: wgpu::Sampler,
    modules: OnceMap<(Surface, bool), wgpu::ShaderModule>,
    pipelines: OnceMap<PipelineKey, wgpu::RenderPipeline>,
}

/// One entry point's run from two textures into others.
struct BakePass<'a> {
    entry: &'static str,
    kind: (Surface, bool),
    recipe: &'a wgpu::Buffer,
    sources: [&'a wgpu::TextureView; 2],
    targets: &'a [wgpu::TextureView],
}

const PLAIN: (Surface, bool) = (Surface::Plain, false);

fn level(texture: &wgpu::Texture, level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

impl Baker {
    pub fn new(gpu: &Gpu) -> Self {
        let group_layout = gpu.layout("bake", &[uniform(None), sampled(false, true), sampled(false, true), FILTERING]);
        let (layout, sampler) =
            (gpu.pipeline_layout("bake", &[Some(&group_layout)]), gpu.sampler(wgpu::AddressMode::Repeat));
        Self {
            gpu: gpu.clone(),
            group_layout,
            layout,
            sampler,
            modules: OnceMap::default(),
            pipelines: OnceMap::default(),
        }
    }

    /// Records all of it, or one strip: its first row and its height.
    fn fire(&self, encoder: &mut wgpu::CommandEncoder, bake_pass: &BakePass, strip: Option<[u32; 2]>) {
        let (gpu, &BakePass { entry, kind, recipe, sources, targets }) = (&self.gpu, bake_pass);
        let formats: Vec<TextureFormat> = targets.iter().map(|view| view.texture().format()).collect();
        let pipeline = self.pipelines.get((entry, kind.0, kind.1, formats[0]), || {
            let link = || gpu.shader(Linkage { constants: &bake_constants(kind.0, kind.1), ..Linkage::of("bake") });
            let (layout, targets) = (Some(&self.layout), &formats);
            let recipe = PipelineSpec {
                label: entry,
                layout,
                vertex: "whole",
                fragment: Some(entry),
                targets,
                ..Default::default()
            };
            gpu.pipeline(&self.modules.get(kind, link), recipe)
        });
        let [first, second] = sources.map(BindingResource::TextureView);
        let resources = [recipe.as_entire_binding(), first, second, BindingResource::Sampler(&self.sampler)];
        let attachments: Vec<Option<wgpu::RenderPassColorAttachment>> =
            targets.iter().map(|view| Some(loaded(view))).collect();
        let mut pass = begin_pass(encoder, (&format!("bake: {entry}"), None), &attachments, None);
        strip.inspect(|&[row, rows]| pass.set_scissor_rect(0, row, targets[0].texture().width(), rows));
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &gpu.bind("bake", &self.group_layout, (0..).zip(resources)), &[]);
        pass.draw(0..4, 0..1);
    }

    /// Fills the smaller levels of a texture, each from the one before through `entry`.
    fn shrink(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        entry: &'static str,
        recipe: &wgpu::Buffer,
        texture: &wgpu::Texture,
    ) {
        for smaller in 1..texture.mip_level_count() {
            let larger = level(texture, smaller - 1);
            let (sources, targets) = ([&larger; 2], &[level(texture, smaller)]);
            self.fire(encoder, &BakePass { entry, kind: PLAIN, recipe, sources, targets }, None);
        }
    }

    /// The colour map and the relief map.
    pub fn globe(&self, &MapRequest { ref maps, radius, width }: &MapRequest) -> Bake<2> {
        let (gpu, wide, width) = (&self.gpu, width, width.min(finest_made_up(&self.gpu)));
        let size = [width, width / 2];
        let upload = |image: &MapImage, width: u32| -> wgpu::TextureView {
            let texels = image.texels(width);
            gpu.upload("map image", [texels.width(), texels.height(), 1], TextureFormat::Rgba8UnormSrgb, &texels)
        };
        let lights = maps.night.as_ref().map_or_else(|| gpu.blank(1), |image| upload(image, width));
        let second = maps.height.as_ref().map_or_else(
            || gpu.blank(1),
            |image| {
                let fitted = image::imageops::resize(&image.to_luma32f(), size[0], size[1], FilterType::CatmullRom);
                let heights: Vec<half::f16> = fitted.iter().map(|&height| half::f16::from_f32(height)).collect();
                gpu.upload(
                    "height image",
                    [size[0], size[1], 1],
                    TextureFormat::R16Float,
                    bytemuck::cast_slice(&heights),
                )
            },
        );
        let given = [maps.surface.has_seas(), maps.height.is_some()].map(f32::from);
        let numbers = Vec4::new((maps.seed % (1 << 24)) as f32, (maps.relief / radius) as f32, given[0], given[1]);
        let recipe = &gpu.buffer(
            "bake recipe",
            bytemuck::cast_slice(&[maps.accent.extend(0.0), numbers]),
            BufferUsages::UNIFORM,
        );
        let painted = gpu::view(&gpu.target("made-up colours", size, TextureFormat::Rgba8UnormSrgb, 1));
        let relief = gpu.target("relief map", size, TextureFormat::Rgba8Unorm, width.ilog2());
        let height = gpu::view(&gpu.target("heights and clouds", size, TextureFormat::Rg16Float, 1));

        let made_up = if maps.colour.is_some() { Surface::Plain } else { maps.surface };
        let (kind, targets) = ((made_up, maps.cloud_height.is_some()), &[painted.clone(), height.clone()]);
        let (paint, rows) = (
            BakePass { entry: "paint", kind, recipe, sources: [&second; 2], targets },
            (STRIP_TEXELS / width).min(size[1]),
        );
        let strip = |number: u32| -> wgpu::CommandBuffer {
            let mut encoder = gpu.encoder("bake");
            self.fire(&mut encoder, &paint, Some([number * rows, rows]));
            encoder.finish()
        };
        let mut strips: VecDeque<wgpu::CommandBuffer> = (0..size[1] / rows).map(strip).collect();
        let (mut encoder, targets) = (gpu.encoder("bake"), &[level(&relief, 0)]);
        self.fire(
            &mut encoder,
            &BakePass { entry: "slopes", kind: PLAIN, recipe, sources: [&height, &lights], targets },
            None,
        );
        let (entry, source, wide) = match &maps.colour {
            Some(image) => ("wrap", upload(image, wide), wide),
            None => ("even", painted, width),
        };
        let colour = gpu.target("colour map", [wide, wide / 2], TextureFormat::Rgba8UnormSrgb, wide.ilog2());
        let targets = &[level(&colour, 0)];
        self.fire(&mut encoder, &BakePass { entry, kind: PLAIN, recipe, sources: [&source; 2], targets }, None);
        let maps = [&colour, &relief].map(|texture| {
            self.shrink(&mut encoder, "even", recipe, texture);
            gpu::view(texture)
        });
        strips.push_back(encoder.finish());
        Bake { maps, strips }
    }

    /// The tile of small hills that all globes share.
    pub fn detail(&self) -> Bake<1> {
        let gpu = &self.gpu;
        let (tile, mut encoder) =
            (gpu.target("detail map", [512; 2], TextureFormat::Rgba8Unorm, 10), gpu.encoder("bake"));
        let recipe = &gpu.buffer("bake recipe", &[0; 32], BufferUsages::UNIFORM);
        let blank = gpu.blank(1);
        let (sources, targets) = ([&blank; 2], &[level(&tile, 0)]);
        self.fire(&mut encoder, &BakePass { entry: "detail", kind: PLAIN, recipe, sources, targets }, None);
        self.shrink(&mut encoder, "shrink", recipe, &tile);
        Bake { maps: [gpu::view(&tile)], strips: [encoder.finish()].into() }
    }
}
