//! Redrawing the slice under a mesh, on the CPU and the GPU together, and tracing grids.

use std::f32::consts::TAU;

use antumbra::{Body, Camera, Frame, Mesh, Settings, Shadows, Shape, Sheet, Star};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use glam::Vec2;

/// A tilted torus of about this many triangles.
fn torus(triangles: u32) -> Mesh {
    let across = (triangles / 4).isqrt();
    let around = triangles / 2 / across;
    let position = |index: u32| -> [f32; 3] {
        let tube = Vec2::from_angle((index % across) as f32 * TAU / across as f32) * 0.3;
        let ring = Vec2::from_angle((index / across) as f32 * TAU / around as f32) * (1.0 + tube.x);
        [0.8 * tube.y + 0.6 * ring.x, ring.y, 0.8 * ring.x - 0.6 * tube.y]
    };
    let quad = |index: u32| -> [[u32; 3]; 2] {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(ring, tube)| (index / across + ring) % around * across + (index + tube) % across);
        [[a, b, c], [a, c, d]]
    };
    let positions: Vec<[f32; 3]> = (0..around * across).map(position).collect();
    Mesh::new(&positions, &(0..around * across).flat_map(quad).collect::<Vec<[u32; 3]>>()).expect("a sound mesh")
}

fn redraw(criterion: &mut Criterion) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).expect("a device");
    let cameras = [Camera::new([6478.0, 30.0, 0.0], [-100.0, -30.0, 0.0], [0.0, 0.0, 1.0], 0.5, [1280, 720])];
    let mut group = criterion.benchmark_group("mesh redraw");
    for triangles in [1000, 100_000] {
        let mut bodies = [
            Body::new(0, [1.496e8, 0.0, 0.0], Shape::sphere(695_700.0)).with_star(Star::default()),
            Body::new(1, [0.0; 3], Shape::sphere(6378.0)),
            Body::new(2, [6778.0, 0.1, 0.0], Shape::mesh(&torus(triangles), 10.0)),
        ];
        let mut shadows = Shadows::new(&device, Settings::default()).expect("sound settings");
        group.bench_function(BenchmarkId::from_parameter(triangles), |run| {
            run.iter(|| {
                bodies[2].position[1] *= -1.0;
                let mut encoder = device.create_command_encoder(&Default::default());
                let plan = shadows.prepare(&device, &queue, &mut encoder, &Frame::new(0.0, &bodies, &cameras));
                assert_eq!(plan.expect("a sound frame").stats.slices_drawn, 1);
                queue.submit([encoder.finish()]);
                device.poll(wgpu::PollType::wait_indefinitely())
            })
        });
    }
}

fn trace(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("grid trace");
    for side in [100, 316, 1000] {
        let mut rng = fastrand::Rng::with_seed(1);
        let solid: Vec<bool> = (0..side * side).map(|_| rng.bool()).collect();
        group.throughput(Throughput::Elements(solid.len() as u64));
        group.bench_function(BenchmarkId::from_parameter(side), |run| run.iter(|| Sheet::trace(side, &solid, 0.0)));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = redraw, trace
}
criterion_main!(benches);
