//! Copies live slices to one 8-bit sheet that the inspector can show. See `shaders/preview.wesl`.

use antumbra::{Atlas, Slice};
use glam::{UVec2, Vec2};
use wgpu::BindingResource;

use super::{
    gpu::{self, Gpu},
    pipeline_spec::{PipelineSpec, begin_pass, cleared},
    shaders::Linkage,
};

const SIZE: u32 = 1024;

pub struct Preview {
    pub sheet: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
}

/// One slice's attributes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Cell {
    first_texel: Vec2,
    last_texel: Vec2,
    corner: Vec2,
    size: f32,
    layer: u32,
    on_mesh: u32,
}

/// The corner and the size of a slice's cell, as shares of the sheet.
fn cell(number: usize, count: usize) -> (Vec2, f32) {
    let across = (count.isqrt() + 1).next_power_of_two().max(4);
    (Vec2::new((number % across) as f32, (number / across) as f32) / across as f32, 1.0 / across as f32)
}

impl Preview {
    pub fn new(gpu: &Gpu) -> Self {
        let (format, attributes) = (
            wgpu::TextureFormat::Rgba8Unorm,
            &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Uint32, 3 => Uint32],
        );
        let vertices = &[wgpu::VertexBufferLayout {
            array_stride: size_of::<Cell>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        }];
        let spec = PipelineSpec {
            label: "slice preview",
            vertex: "cell",
            fragment: Some("copy"),
            vertices,
            targets: &[format],
            ..Default::default()
        };
        Self {
            sheet: gpu::view(&gpu.target("slice preview", [SIZE; 2], format, 1)),
            pipeline: gpu.pipeline(&gpu.shader(Linkage::of("preview")), spec),
        }
    }

    /// The corners on the sheet of one of `count` slices.
    pub fn corners(number: usize, count: usize) -> [Vec2; 2] {
        let ((corner, size), half) = (cell(number, count), 0.5 / SIZE as f32);
        [corner + half, corner + size - half]
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, atlas: &Atlas, slices: &[Slice]) {
        let instance = |(number, slice): (usize, &Slice)| -> Cell {
            let (corner, size) = cell(number, slices.len());
            let first_texel = UVec2::from(slice.origin).as_vec2() + 0.5;
            let last_texel = first_texel + UVec2::from(slice.size).as_vec2() - 1.0;
            Cell { first_texel, last_texel, corner, size, layer: slice.layer, on_mesh: slice.on_mesh.into() }
        };
        let instances: Vec<Cell> = slices.iter().enumerate().map(instance).collect();
        if instances.is_empty() {
            return;
        }
        let resources = [BindingResource::TextureView(atlas.view()), BindingResource::Sampler(atlas.sampler())];
        let mut pass = begin_pass(encoder, ("slice preview", None), &[Some(cleared(&self.sheet))], None);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(
            0,
            &gpu.bind("slice preview", &self.pipeline.get_bind_group_layout(0), (0..).zip(resources)),
            &[],
        );
        pass.set_vertex_buffer(
            0,
            gpu.buffer("slice preview", bytemuck::cast_slice(&instances), wgpu::BufferUsages::VERTEX).slice(..),
        );
        pass.draw(0..4, 0..instances.len() as u32);
    }
}
