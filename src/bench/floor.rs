//! The unit of cost: one bare textured pass. See `shaders/bench/floor.wesl`.

use wgpu::{BindingResource, TextureFormat};

use crate::render::{
    gpu::Gpu,
    pipeline_spec::{PipelineSpec, begin_pass, cleared},
    shaders::Linkage,
    timing::{GpuTimer, Stage},
};

pub struct Floor {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl Floor {
    pub fn new(gpu: &Gpu) -> Self {
        let targets = &[TextureFormat::Rgba16Float];
        let spec = PipelineSpec {
            label: "floor",
            vertex: "whole",
            fragment: Some("floor_pass"),
            targets,
            ..Default::default()
        };
        let pipeline = gpu.pipeline(&gpu.shader(Linkage::of("bench/floor")), spec);
        let texels: Vec<u8> = (0..512 * 512 * 4_u32).map(|byte| (byte % 251) as u8).collect();
        let (tile, sampler) = (
            gpu.upload("floor", [512, 512, 1], TextureFormat::Rgba8Unorm, &texels),
            gpu.sampler(wgpu::AddressMode::ClampToEdge),
        );
        let resources = [BindingResource::TextureView(&tile), BindingResource::Sampler(&sampler)];
        Self { group: gpu.bind("floor", &pipeline.get_bind_group_layout(0), (0..).zip(resources)), pipeline }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, timer: &GpuTimer, picture: &wgpu::TextureView) {
        let marks = timer.pass(encoder, Stage::Scene, "floor");
        let mut pass = begin_pass(encoder, marks, &[Some(cleared(picture))], None);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..4, 0..1);
    }
}
