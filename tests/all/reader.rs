//! Reads the receivers' table from a compute shader, and makes cameras from matrices.

use antumbra::{Camera, Frame, Part, Reference, Search, Settings, ShadowTable};
use glam::{DMat4, DVec3, DVec4, Vec4};
use wgpu::util::DeviceExt;

use crate::world::device;

/// In: a position and a camera. Out: the light, and twice the body's place plus its part.
const SHADER: &str = "
@group(1) @binding(0) var<storage, read_write> points: array<vec4f>;
@compute @workgroup_size(1) fn read(@builtin(global_invocation_id) id: vec3u) {
    let point = points[id.x];
    let found = antumbra_receiver_at(u32(point.w), point.xyz);
    points[id.x] = vec4(antumbra_shadow_at(u32(point.w), 0u, point.xyz), f32(2u * min(found.x, 999u) + found.y % 2u));
}";

pub struct Reader {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    pub shadows: ShadowTable,
    pipeline: wgpu::ComputePipeline,
}

impl Reader {
    pub fn new() -> Self {
        Self::with_shader(SHADER)
    }

    pub fn with_shader(shader: &str) -> Self {
        let (device, queue) = device();
        let shadows = ShadowTable::new(&device, Settings::default(), Search::ByPosition).unwrap();
        let source = wgpu::ShaderSource::Wgsl((ShadowTable::wgsl(0) + shader).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
        let own = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let bind_group_layouts = &[Some(shadows.layout()), Some(&own)];
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { device, queue, shadows, pipeline }
    }

    /// What the shader makes of each point.
    pub fn read(&mut self, frame: &Frame, camera: usize, points: &[(DVec3, usize, Part)]) -> Vec<Vec4> {
        let Self { device, queue, shadows, pipeline } = self;
        let mut encoder = device.create_command_encoder(&Default::default());
        shadows.prepare(device, queue, &mut encoder, frame).unwrap();
        let eye = DVec3::from(frame.cameras[camera].position);
        let asked: Vec<Vec4> = points.iter().map(|point| (point.0 - eye).as_vec3().extend(camera as f32)).collect();
        let [work, back] = [
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        ]
        .map(|usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(&asked),
                usage,
            })
        });
        let (layout, entries) = (
            &pipeline.get_bind_group_layout(1),
            &[wgpu::BindGroupEntry { binding: 0, resource: work.as_entire_binding() }],
        );
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, shadows.group(), &[]);
        pass.set_bind_group(
            1,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.dispatch_workgroups(points.len() as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&work, 0, &back, 0, None);
        encoder.map_buffer_on_submit(&back, wgpu::MapMode::Read, .., Result::unwrap);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&back.get_mapped_range(..).unwrap())
    }

    /// Holds points on their parts against the reference, and returns how many are partly lit.
    #[track_caller]
    pub fn check(&mut self, frame: &Frame, camera: usize, points: &[(DVec3, usize, Part)]) -> usize {
        let found = self.read(frame, camera, points);
        let reference = Reference::new(frame.bodies, None).unwrap().with_rays(4096);
        let partial = |(&(point, body, part), found): (&(DVec3, usize, Part), Vec4)| {
            let truth = DVec3::from(reference.light(0, point.into(), Some((frame.bodies[body].id, part))).unwrap());
            let owner = (2 * body + usize::from(part == Part::Rings)) as f32;
            assert!(found.w == owner || (found.w > 1000.0 && truth == DVec3::ONE), "{point} is not on {}", found.w);
            assert!(found.truncate().as_dvec3().abs_diff_eq(truth, 0.012), "{point}: {found} is not {truth}");
            usize::from((0.02..0.98).contains(&truth.y))
        };
        points.iter().zip(found).map(partial).sum()
    }
}

pub fn looking(eye: DVec3, aim: DVec3, up: DVec3) -> DMat4 {
    let back = (eye - aim).normalize();
    let right = up.cross(back).normalize();
    DMat4::from_cols(right.extend(0.0), back.cross(right).extend(0.0), back.extend(0.0), eye.extend(1.0))
}

/// With reversed depth, and the middle of the picture at `shift`.
pub fn perspective(zoom: [f64; 2], shift: [f64; 2]) -> DMat4 {
    DMat4::from_cols(DVec4::X * zoom[0], DVec4::Y * zoom[1], DVec4::new(shift[0], shift[1], 0.0, -1.0), DVec4::Z * 0.1)
}

pub fn from_matrices(world_from_view: DMat4, clip_from_view: DMat4) -> Camera {
    Camera::from_matrices(world_from_view.to_cols_array_2d(), clip_from_view.to_cols_array_2d(), [640, 480]).unwrap()
}
