//! Draws live slices on one 8-bit sheet that the inspector can show. See `shaders/preview.wesl`.

use antumbra::{Atlas, Slice, TableEntry};
use glam::{Vec2, Vec3};
use wgpu::BindingResource;

use super::{
    gpu::{self, Gpu},
    pipeline_spec::{PipelineSpec, begin_pass, cleared},
    shaders::Linkage,
};

pub const SIZE: u32 = 1024;

pub struct Preview {
    pub sheet: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
}

/// The corner and the size of a slice's cell, as shares of the sheet.
fn cell(number: usize, count: usize) -> (Vec2, f32) {
    let across = (count.isqrt() + 1).next_power_of_two().max(4);
    (Vec2::new((number % across) as f32, (number / across) as f32) / across as f32, 1.0 / across as f32)
}

impl Preview {
    pub fn new(gpu: &Gpu) -> Self {
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let vertices = &[wgpu::VertexBufferLayout {
            array_stride: size_of::<Vec3>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3],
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
        let places = (0..slices.len()).map(|number| cell(number, slices.len()));
        let places: Vec<Vec3> = places.map(|(corner, size)| corner.extend(size)).collect();
        if !slices.is_empty() {
            self.draw(gpu, encoder, atlas, slices, &places);
        }
    }

    /// Fills the whole sheet with one slice.
    pub fn record_alone(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, atlas: &Atlas, slice: &Slice) {
        self.draw(gpu, encoder, atlas, std::slice::from_ref(slice), &[Vec3::Z]);
    }

    /// `places` has the corner and the size of each slice's cell.
    fn draw(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, atlas: &Atlas, slices: &[Slice], places: &[Vec3]) {
        let label = "slice preview";
        let pictures: Vec<TableEntry> = slices.iter().map(|slice| slice.picture).collect();
        let pictures = gpu.buffer(label, bytemuck::cast_slice(&pictures), wgpu::BufferUsages::STORAGE);
        let places = gpu.buffer(label, bytemuck::cast_slice(places), wgpu::BufferUsages::VERTEX);
        let resources = [
            BindingResource::TextureView(atlas.view()),
            BindingResource::Sampler(atlas.sampler()),
            pictures.as_entire_binding(),
        ];
        let mut pass = begin_pass(encoder, (label, None), &[Some(cleared(&self.sheet))], None);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &gpu.bind(label, &self.pipeline.get_bind_group_layout(0), (0..).zip(resources)), &[]);
        pass.set_vertex_buffer(0, places.slice(..));
        pass.draw(0..4, 0..slices.len() as u32);
    }
}
