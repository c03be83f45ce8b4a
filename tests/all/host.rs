//! The library on a host's own device, with wgpu's default limits and no optional feature.

use antumbra::{Band, Body, Camera, Frame, Mesh, Part, Reference, Rings, Settings, Shadows, Shape, Sheet, Star};
use glam::{DQuat, DVec3};
use wgpu::util::DeviceExt;

use crate::world::*;

const GROUP: u32 = 2;
const POINTS: usize = 64;
/// One point per pixel.
const SHADER: &str = "
struct Point { @builtin(position) clip: vec4<f32>, @location(0) @interpolate(flat, either) position: vec3<f32> }
@vertex fn place(@builtin(vertex_index) index: u32, @location(0) position: vec3<f32>) -> Point {
    return Point(vec4((f32(index) + 0.5) / 32.0 - 1.0, 0.0, 0.0, 1.0), position);
}
@fragment fn read(point: Point) -> @location(0) vec4<f32> { return vec4(antumbra_shadow(0u, point.position), 1.0); }";

/// Reads the light at points through `Shadows`. Any validation error panics.
struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    shadows: Shadows,
    pipeline: wgpu::RenderPipeline,
}

impl Host {
    fn new() -> Self {
        let (device, queue) = device();
        let shadows = Shadows::new(&device, Settings::default()).unwrap();
        let source = wgpu::ShaderSource::Wgsl((Shadows::wgsl(GROUP) + SHADER).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let bind_group_layouts = &[None, None, Some(shadows.layout())];
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let attributes = &wgpu::vertex_attr_array![0 => Float32x3];
        let buffers = &[Some(wgpu::VertexBufferLayout { array_stride: 12, step_mode: Default::default(), attributes })];
        let targets = &[Some(wgpu::TextureFormat::Rgba32Float.into())];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { device, queue, shadows, pipeline }
    }

    /// For the frame's last camera. Points count from the receiver's centre.
    fn light(&mut self, frame: &Frame, (receiver, part): (u64, Part), points: &[DVec3; POINTS]) -> Vec<[f32; 4]> {
        let Self { device, queue, shadows, pipeline } = self;
        let mut encoder = device.create_command_encoder(&Default::default());
        shadows.prepare(device, queue, &mut encoder, frame).unwrap();
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: POINTS as u32, ..Default::default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let vertices = buffer(bytemuck::cast_slice(&points.map(|point| point.as_vec3())), wgpu::BufferUsages::VERTEX);
        let buffer = &buffer(&[0; 16 * POINTS], wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let view = &target.create_view(&Default::default());
        let colour =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, vertices.slice(..));
        shadows.bind(&mut pass, GROUP, frame.cameras.len() - 1, receiver, part);
        pass.draw(0..POINTS as u32, 0..1);
        drop(pass);
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() },
            target.size(),
        );
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., Result::unwrap);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap())
    }

    /// Holds all three bands within 1% of the reference, and returns the mean of green.
    #[track_caller]
    fn check(&mut self, frame: &Frame, receiver: &Body, points: &[DVec3; POINTS]) -> f64 {
        let on = (receiver.id, Part::Solid);
        let (reference, mut sum) = (Reference::new(frame.bodies, None).unwrap().with_rays(4096), 0.0);
        for (&point, found) in points.iter().zip(self.light(frame, on, points)) {
            let truth = reference.light(0, (DVec3::from(receiver.position) + point).into(), Some(on)).unwrap();
            let close = (0..3).all(|band| (f64::from(found[band]) - truth[band]).abs() < 0.01);
            assert!(close && found[3] == 1.0, "at {} s, {point}: {found:?} is not {truth:?}", frame.time);
            sum += truth[1];
        }
        sum / POINTS as f64
    }
}

#[test]
fn a_ship_under_thrust_is_lit_exactly_in_metres_and_about_a_moving_origin() {
    let (mut host, mut rng) = (Host::new(), fastrand::Rng::with_seed(1));
    let mut bodies = vec![
        ball(0, [AU * 1e3, 0.0, 0.0], SUN_RADIUS * 1e3).with_star(Star::default()),
        ball(1, [0.0; 3], 6378e3),
        Body::new(2, [-2300e3, 6400e3, 0.0], Shape::receiver(800.0)),
    ];
    (bodies[2].velocity, bodies[2].max_acceleration) = ([-7000.0, -500.0, 0.0], 40.0);
    let mut lights = Vec::new();
    for frame in 0..60 {
        let ship = DVec3::from(bodies[2].position);
        bodies.iter_mut().for_each(|body| body.position = (DVec3::from(body.position) - ship).into());
        let points = [(); POINTS].map(|()| scatter(&mut rng) * 450.0);
        let cameras = [camera([2000.0, 2000.0, 500.0], [0.0; 3], 0.7)];
        lights.push(host.check(&Frame::new(f64::from(frame) * 0.7, &bodies, &cameras), &bodies[2], &points));
        push(&mut bodies[2], DVec3::new(10.0, -35.0, 0.0), 0.7);
    }
    assert_eq!((lights[0], lights[59]), (1.0, 0.0));
    assert!(lights.iter().filter(|light| (0.05..0.95).contains(*light)).count() > 8);
}

#[test]
fn each_camera_reads_a_slice_of_its_own_and_all_heights_share_it() {
    let (mut host, mut rng, mut bodies) = (Host::new(), fastrand::Rng::with_seed(2), eclipse());
    bodies[1].shape = Shape::globe(6378.0, 6378.0, [-10.0, 80.0]);
    let (far, near) =
        (camera([30_000.0, 0.0, 0.0], [0.0; 3], 0.5), camera([7400.0, 300.0, 0.0], [6378.0, 0.0, 0.0], 0.5));
    for (cameras, spread, mean) in [([near, far], 0.7, 0.5..0.95), ([far, near], 0.02, 0.0..0.05)] {
        let points =
            [(); POINTS].map(|()| (scatter(&mut rng) * spread).with_x(1.0).normalize() * (6368.0 + 90.0 * rng.f64()));
        assert!(mean.contains(&host.check(&Frame::new(0.0, &bodies, &cameras), &bodies[1], &points)));
    }
}

#[test]
fn tiles_that_change_at_run_time_change_the_shadow() {
    let (mut host, mut rng, mut bodies) = (Host::new(), fastrand::Rng::with_seed(3), eclipse());
    let points = [(); POINTS].map(|()| (scatter(&mut rng) * 2.0).with_x(6378.0).normalize() * 6378.0);
    let cameras = [camera([6478.0, 10.0, 0.0], [6378.0, 0.0, 0.0], 0.6)];
    for (middle, light) in [(true, 0.0), (false, 1.0)] {
        let sheet = Sheet::trace(3, &[true, true, true, true, middle, true, true, true, true], 0.0).unwrap();
        bodies[2] = Body::new(2, [6700.0, 0.0, 0.0], Shape::sheet(&sheet, 10.0));
        bodies[2].orientation = DQuat::from_rotation_y(1.5).to_array();
        assert_eq!(host.check(&Frame::new(0.0, &bodies, &cameras), &bodies[1], &points), light);
    }
}

#[test]
fn light_is_finite_and_from_0_to_1_in_degenerate_geometry() {
    let (mut host, mut rng) = (Host::new(), fastrand::Rng::with_seed(4));
    let mesh =
        Mesh::new(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]], &[[0, 1, 2], [0, 1, 3]]).unwrap();
    let (sheet, rings) = (Sheet::trace(1, &[true], 0.0).unwrap(), Rings::new(&[Band::new(0.0, 2.0, 1.0)]).unwrap());
    let shapes = [
        Shape::sphere(1.0),
        Shape::ellipsoid(1.0, 0.5),
        Shape::globe(1.0, 1.0, [0.0, 1.0]),
        Shape::mesh(&mesh, 1.0),
        Shape::sheet(&sheet, 2.0),
        Shape::receiver(1.0),
    ];
    let mut shaded = 0;
    for case in 0..100 {
        // On a lattice, bodies touch, share their centres and line up exactly, and the camera is often inside one.
        let place = |rng: &mut fastrand::Rng| [f64::from(rng.i8(-2..=2)), f64::from(rng.i8(0..=2) / 2), 0.0];
        let star = ball(0, [[2.0, 3.0, 20.0, 1e4][case % 4], 0.0, 0.0], 1.0).with_star(Star::default());
        let mut bodies = vec![star];
        for id in 1..4 {
            let mut body = Body::new(id, place(&mut rng), shapes[rng.usize(..shapes.len())].clone());
            body.rings = (rng.u8(..3) == 0).then(|| rings.clone());
            body.orientation = [[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]][rng.usize(..2)];
            bodies.push(body);
        }
        let eye = if rng.bool() { place(&mut rng) } else { [8.0, 0.0, 0.0] };
        let cameras = [Camera::new(eye, [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 2.0, [16, 12])];
        let points = [(); POINTS].map(|()| (scatter(&mut rng) * 2.0).round() / 2.0);
        for part in [Part::Solid, Part::Rings] {
            let light = host.light(&Frame::new(0.0, &bodies, &cameras), (1, part), &points);
            assert!(light.as_flattened().iter().all(|share| (0.0..=1.0).contains(share)), "case {case}: {light:?}");
            shaded += u32::from(light.iter().any(|light| light[1] < 0.9));
        }
    }
    assert!(shaded > 20, "{shaded}");
}
