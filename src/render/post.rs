//! From linear light to the screen. See `shaders/post.wesl`.

use std::collections::HashMap;

use antumbra::MAX_STARS;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec4};
use wgpu::{BindingResource, BufferUsages};

use super::{
    blocks::{WHITE, columns},
    draw::{DrawList, PointSprite},
    gpu::Gpu,
    pipeline_spec::{PipelineSpec, begin_pass, cleared},
    shaders::Linkage,
    star::MOST_BEADS,
    timing::{GpuTimer, Stage, Stamps},
};
use crate::sky::ephemeris::scene_from_icrs;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    /// Stops over that for a white surface in the camera's starlight, or `None` to meter the picture.
    pub stops: Option<f64>,
    /// How far metering moves toward its goal in this frame, from 0 to 1.
    pub adaptation: f32,
}

impl Exposure {
    /// For a single picture.
    pub fn at_once(stops: Option<f64>) -> Self {
        Self { stops, adaptation: 1.0 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PostUniform {
    pub view_from_world: [Vec4; 3],
    pub screen: Vec4,
    pub exposure: Vec4,
    pub discs: [Vec4; MAX_STARS],
    pub beads: [Vec4; MOST_BEADS],
}

pub struct Post {
    module: wgpu::ShaderModule,
    measure: Option<wgpu::ComputePipeline>,
    /// Developing and points, for each format of target.
    pipelines: HashMap<wgpu::TextureFormat, [wgpu::RenderPipeline; 2]>,
    uniform: wgpu::Buffer,
    meter: wgpu::Buffer,
    stars: wgpu::Buffer,
    points: wgpu::Buffer,
    point_count: usize,
}

/// The Yale Bright Star Catalogue.
fn stars() -> Vec<PointSprite> {
    let figures: Vec<f32> =
        include_bytes!("../../assets/stars.bin").as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let star = |&[right_ascension, declination, magnitude]: &[f32; 3]| -> PointSprite {
        let [around, up] =
            [right_ascension, declination].map(|degrees| DVec2::from_angle(f64::from(degrees).to_radians()));
        let direction = (scene_from_icrs() * (around * up.x).extend(up.y)).as_vec3();
        PointSprite {
            direction: direction.extend(10.0_f32.powf(-0.4 * magnitude)),
            colour: Vec4::new(0.93, 0.97, 1.1, 0.0),
        }
    };
    figures.as_chunks().0.iter().map(star).collect()
}

impl Post {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            module: gpu.shader(Linkage::of("post")),
            measure: None,
            pipelines: HashMap::new(),
            uniform: gpu.empty_buffer("post", size_of::<PostUniform>() as u64, BufferUsages::UNIFORM),
            meter: gpu.empty_buffer(
                "meter",
                size_of::<[Vec4; MAX_STARS + MOST_BEADS + 1]>() as u64,
                BufferUsages::STORAGE,
            ),
            stars: gpu.buffer("catalogue stars", bytemuck::cast_slice(&stars()), BufferUsages::VERTEX),
            points: gpu.empty_buffer("points", 4096, BufferUsages::VERTEX),
            point_count: 0,
        }
    }

    /// Takes what `record` needs to the GPU.
    pub fn prepare(&mut self, gpu: &Gpu, list: &DrawList, exposure: Exposure) {
        let eye = &list.eye;
        self.point_count = list.sprites.len();
        let uniform = PostUniform {
            view_from_world: columns(eye.axes.transpose()),
            screen: (eye.half_size() * 2.0).extend(eye.focal()).extend(list.discs.len() as f64).as_vec4(),
            exposure: Vec4::new(
                exposure.stops.unwrap_or(0.0).exp2() as f32,
                exposure.adaptation,
                f32::from(exposure.stops.is_none()),
                WHITE,
            ),
            discs: std::array::from_fn(|star| list.discs.get(star).copied().unwrap_or_default()),
            beads: std::array::from_fn(|bead| list.beads.get(bead).copied().unwrap_or_default()),
        };
        gpu.fill("post", &mut self.uniform, bytemuck::bytes_of(&uniform));
        gpu.fill("points", &mut self.points, bytemuck::cast_slice(&list.sprites));
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        timer: &GpuTimer,
        picture: &wgpu::TextureView,
        target: &wgpu::TextureView,
        corner: [u32; 2],
    ) {
        let (width, height) = (picture.texture().width() as f32, picture.texture().height() as f32);
        let module = &self.module;
        let shared = || [(0, self.uniform.as_entire_binding()), (1, BindingResource::TextureView(picture))].into_iter();
        let measure = self.measure.get_or_insert_with(|| {
            // It writes its sums before it reads them, and Direct3D's older compiler takes seconds over clearing them.
            let compilation_options =
                wgpu::PipelineCompilationOptions { zero_initialize_workgroup_memory: false, ..Default::default() };
            let label = Some("measure");
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module,
                entry_point: label,
                compilation_options,
                cache: None,
            })
        });
        let (label, stamps) = timer.pass(encoder, Stage::Post, "metering");
        let timestamp_writes = stamps.as_ref().map(Stamps::compute);
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes });
        pass.set_pipeline(measure);
        pass.set_bind_group(
            0,
            &gpu.bind("post", &measure.get_bind_group_layout(0), shared().chain([(3, self.meter.as_entire_binding())])),
            &[],
        );
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);

        let [develop, sprites] =
            self.pipelines.entry(target.texture().format().remove_srgb_suffix()).or_insert_with_key(|&format| {
                let brightest = wgpu::BlendComponent {
                    src_factor: wgpu::BlendFactor::One,
                    dst_factor: wgpu::BlendFactor::One,
                    operation: wgpu::BlendOperation::Max,
                };
                let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4];
                let vertices = &[wgpu::VertexBufferLayout {
                    array_stride: size_of::<PointSprite>() as u64,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes,
                }];
                let (targets, blend) = (&[format], Some(wgpu::BlendState { color: brightest, alpha: brightest }));
                [
                    gpu.pipeline(
                        module,
                        PipelineSpec {
                            label: "develop",
                            vertex: "whole",
                            fragment: Some("develop"),
                            targets,
                            ..Default::default()
                        },
                    ),
                    gpu.pipeline(
                        module,
                        PipelineSpec {
                            label: "points",
                            vertex: "place_point",
                            fragment: Some("point"),
                            vertices,
                            targets,
                            blend,
                            ..Default::default()
                        },
                    ),
                ]
            });
        let marks = timer.pass(encoder, Stage::Post, "post");
        let mut pass = begin_pass(encoder, marks, &[Some(cleared(target))], None);
        pass.set_viewport(corner[0] as f32, corner[1] as f32, width, height, 0.0, 1.0);
        pass.set_pipeline(develop);
        pass.set_bind_group(
            0,
            &gpu.bind("post", &develop.get_bind_group_layout(0), shared().chain([(2, self.meter.as_entire_binding())])),
            &[],
        );
        pass.draw(0..4, 0..1);
        pass.set_pipeline(sprites);
        pass.set_bind_group(0, &gpu.bind("post", &sprites.get_bind_group_layout(0), shared()), &[]);
        for (buffer, count) in
            [(&self.stars, self.stars.size() as usize / size_of::<PointSprite>()), (&self.points, self.point_count)]
        {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, 0..count as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_coronae_borealis_and_mira_shine_as_they_usually_do() {
        for (right_ascension, declination, magnitude) in [(239.876_f64, 25.92_f64, 10.0), (34.837, -2.978, 6.5)] {
            let [around, up] = [right_ascension, declination].map(|degrees| DVec2::from_angle(degrees.to_radians()));
            let toward = (scene_from_icrs() * (around * up.x).extend(up.y)).as_vec3();
            let star = stars().into_iter().find(|star| star.direction.truncate().distance(toward) < 1e-4).unwrap();
            assert!((-2.5 * star.direction.w.log10() - magnitude).abs() < 0.01);
        }
    }
}
