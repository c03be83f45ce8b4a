//! The pipelines of the scene pass: one for each combination of features that a frame has needed.
//! What a draw does not use is compiled out, so that a receiver without a slice pays nothing.
//!
//! Prefer a constant here to a uniform that switches off most of a shader: lavapipe 22.3 compiles such a shader again
//! for each draw, and leaks it.

use std::collections::HashMap;

use wgpu::{BlendComponent, BlendFactor, BlendState};

use super::{
    draw::Draw,
    gpu::{Gpu, Recipe, finest_format, sampled},
};
use crate::scene::model::Vertex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pass {
    #[default]
    Globe,
    Star,
    Rings,
    Ship,
    AirDim,
    AirGlow,
    FromStar,
    FromLamp,
    Floor,
}

/// The constants of `shaders/loops.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shadows {
    #[default]
    None,
    Atlas,
    FlatAtlas,
    Overlap,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub pass: Pass,
    pub shadows: Shadows,
    /// How many casters a loop has written out, or 0 if it is a real loop.
    pub unrolled: usize,
    pub stars: usize,
    pub light_only: bool,
    pub textured: bool,
    pub rough: bool,
    pub cloudy: bool,
    pub airy: bool,
    pub lamps: bool,
    pub self_shaded: bool,
}

impl Variant {
    pub fn source(&self) -> String {
        let Self { pass, shadows, unrolled, stars, light_only, textured, rough, cloudy, airy, lamps, self_shaded } =
            *self;
        let constants = format!(
            "const SHADOWS = {}u; const STARS = {}u; const LIGHT_ONLY = {light_only}; const TEXTURED = {textured};
             const UNROLLED = {unrolled}u; const CLOUDY = {cloudy}; const AIRY = {airy}; const LAMPS = {lamps};
             const SELF_SHADED = {self_shaded}; const ROUGH = {rough};\n",
            shadows as u32,
            stars.max(1)
        );
        let shared = concat!(
            include_str!("../../shaders/scene.wgsl"),
            include_str!("../../shaders/loops.wgsl"),
            include_str!("../../shaders/lamps.wgsl"),
            include_str!("../../shaders/air_tables.wgsl"),
            include_str!("../../shaders/sphere.wgsl"),
        );
        let own = match pass {
            Pass::Globe => include_str!("../../shaders/globe.wgsl"),
            Pass::Star => include_str!("../../shaders/star.wgsl"),
            Pass::Rings => include_str!("../../shaders/rings.wgsl"),
            Pass::Ship | Pass::FromStar | Pass::FromLamp => include_str!("../../shaders/ship.wgsl"),
            Pass::AirDim | Pass::AirGlow => include_str!("../../shaders/air.wgsl"),
            Pass::Floor => include_str!("../../shaders/floor.wgsl"),
        };
        [&constants, antumbra::WGSL, shared, own].concat()
    }
}

pub fn picture_format(gpu: &Gpu, light_only: bool) -> wgpu::TextureFormat {
    if light_only { finest_format(&gpu.adapter) } else { wgpu::TextureFormat::Rgba16Float }
}

pub struct Pipelines {
    pub draw_layout: wgpu::BindGroupLayout,
    pub material_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    made: HashMap<(Variant, u32), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let (flat, array) = (sampled(false, true), sampled(true, true));
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let draw_layout = gpu.layout(&[
            wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: Draw::SIZE,
            },
            wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: true },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            array,
            sampler,
            sampler,
            sampled(true, false),
            array,
            flat,
        ]);
        let material_layout = gpu.layout(&[flat, flat, array]);
        let layout = gpu.pipeline_layout(&[Some(&draw_layout), Some(&material_layout)]);
        Self { draw_layout, material_layout, layout, made: HashMap::new() }
    }

    pub fn get(&mut self, gpu: &Gpu, variant: Variant, samples: u32) -> &wgpu::RenderPipeline {
        self.made.entry((variant, samples)).or_insert_with(|| {
            let colour = |src_factor: BlendFactor, dst_factor: BlendFactor| -> Option<BlendState> {
                let operation = wgpu::BlendOperation::Add;
                let alpha = BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, operation };
                Some(BlendState { color: BlendComponent { src_factor, dst_factor, operation }, alpha })
            };
            let over = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let (vertex, fragment, blend, writes_depth) = match variant.pass {
                Pass::Globe => ("quad", Some("globe"), over, Some(true)),
                Pass::Star => ("quad", Some("star"), over, Some(true)),
                Pass::Rings => ("quad", Some("rings"), over, Some(variant.light_only)),
                Pass::Ship if gpu.adapter.get_info().backend == wgpu::Backend::Gl => {
                    ("hull", Some("ship_on_gl"), None, Some(true))
                }
                Pass::Ship => ("hull", Some("ship"), None, Some(true)),
                Pass::AirDim => ("quad", Some("air_dim"), colour(BlendFactor::Zero, BlendFactor::Src), Some(false)),
                Pass::AirGlow => ("quad", Some("air_glow"), colour(BlendFactor::One, BlendFactor::One), Some(false)),
                Pass::FromStar => ("from_star", None, None, Some(true)),
                Pass::FromLamp => ("from_lamp", None, None, Some(true)),
                Pass::Floor => ("quad", Some("floor_pass"), None, None),
            };
            let triangles = vertex != "quad";
            let vertices = triangles.then_some(Vertex::LAYOUT);
            let (layout, targets, blend) =
                (Some(&self.layout), &[picture_format(gpu, variant.light_only)], blend.filter(|_| !variant.light_only));
            gpu.pipeline(
                &gpu.shader(&variant.source()),
                Recipe { layout, vertex, fragment, vertices, triangles, targets, blend, writes_depth, samples },
            )
        })
    }
}
