//! The pipelines of the scene pass, one for each variant, and the layouts of their four groups.

use wgpu::{BlendComponent, BlendFactor, BlendState};

use super::{
    blocks::{InstanceBlock, LightingBlock, MaterialBlock, MeshInstance, SHADOW_BYTES},
    gpu::{FILTERING, Gpu, finest_format, sampled, uniform},
    once_map::OnceMap,
    pipeline_spec::PipelineSpec,
    variant::{Pass, Variant},
};
use crate::frame::model::Vertex;

pub fn picture_format(gpu: &Gpu, light_only: bool) -> wgpu::TextureFormat {
    if light_only { finest_format(&gpu.adapter) } else { wgpu::TextureFormat::Rgba16Float }
}

pub const VERTICES: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x3, 3 => Float32x3],
};

const PLACINGS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<MeshInstance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32, 8 => Uint32x4, 9 => Float32x4, 10 => Float32x4,
        11 => Float32x4, 12 => Float32x4, 13 => Float32x4, 14 => Float32x4, 15 => Uint32x4
    ],
};

pub struct Pipelines {
    /// View, lighting, material and instance.
    pub groups: [wgpu::BindGroupLayout; 4],
    layout: wgpu::PipelineLayout,
    modules: OnceMap<Variant, wgpu::ShaderModule>,
    made: OnceMap<(Variant, u32), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let (flat, array) = (sampled(false, true), sampled(true, true));
        let ty = wgpu::BufferBindingType::Storage { read_only: true };
        let data = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let groups = [
            gpu.layout(
                "view",
                &[uniform(None), data, array, FILTERING, FILTERING, sampled(true, false), array, flat, data, FILTERING],
            ),
            gpu.layout("lighting", &[uniform(Some(size_of::<LightingBlock>())), uniform(Some(SHADOW_BYTES))]),
            gpu.layout("material", &[uniform(Some(size_of::<MaterialBlock>())), flat, flat, array, flat, flat, data]),
            gpu.layout("instance", &[uniform(Some(size_of::<InstanceBlock>()))]),
        ];
        let layout = gpu.pipeline_layout("scene", &groups.each_ref().map(Some));
        Self { groups, layout, modules: OnceMap::default(), made: OnceMap::default() }
    }

    pub fn get(&self, gpu: &Gpu, variant: Variant, samples: u32) -> wgpu::RenderPipeline {
        self.made.get((variant, samples), || {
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
                    ("place_mesh", Some("ship_on_gl"), None, Some(true))
                }
                Pass::Ship => ("place_mesh", Some("ship"), None, Some(true)),
                Pass::AirDim => ("quad", Some("air_dim"), colour(BlendFactor::Zero, BlendFactor::Src), Some(false)),
                Pass::AirGlow => {
                    ("quad", Some("air_glow"), colour(BlendFactor::One, BlendFactor::OneMinusSrcAlpha), Some(false))
                }
                Pass::FromStar => ("from_star", None, None, Some(true)),
                Pass::FromLamp => ("from_lamp", None, None, Some(true)),
            };
            let (triangles, cull_mode) = (vertex != "quad", variant.culled.then_some(wgpu::Face::Back));
            let vertices: &[wgpu::VertexBufferLayout] = if triangles { &[VERTICES, PLACINGS] } else { &[] };
            let (layout, targets, blend) =
                (Some(&self.layout), &[picture_format(gpu, variant.light_only)], blend.filter(|_| !variant.light_only));
            let module = self.modules.get(variant, || gpu.shader(variant.linkage(&variant.constants())));
            let label = &format!("{}, {}", fragment.unwrap_or(vertex), variant.shadow.0);
            gpu.pipeline(
                &module,
                PipelineSpec {
                    label,
                    layout,
                    vertex,
                    fragment,
                    vertices,
                    triangles,
                    cull_mode,
                    targets,
                    blend,
                    writes_depth,
                    samples,
                },
            )
        })
    }
}
