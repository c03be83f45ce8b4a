//! The caster test, the controller and slice fitting, from 100 to 100,000 bodies.

#[path = "../src/bench/brute_force.rs"]
mod brute_force;

use std::{f64::consts::TAU, hint::black_box};

use antumbra::{Body, Camera, Controller, Frame, Mesh, Settings, Shape, Star};
use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use glam::{DQuat, DVec2, DVec3};

const COUNTS: [usize; 4] = [100, 1000, 10_000, 100_000];
const AU: f64 = 1.496e8;

/// The Sun, an eclipsed planet at the origin, its moon, and a belt.
fn system(count: usize) -> Vec<Body> {
    let (mut rng, sun) = (fastrand::Rng::with_seed(1), DVec3::X * AU);
    let mut bodies = vec![
        Body::new(0, sun.into(), Shape::sphere(695_700.0)).with_star(Star::default()),
        Body::new(1, [0.0; 3], Shape::sphere(6378.0)),
        Body::new(2, [362_000.0, 0.0, 1000.0], Shape::sphere(1737.0)),
    ];
    bodies.extend((3..count as u64).map(|id| {
        let outward = DVec2::from_angle(rng.f64() * TAU);
        let position = sun + outward.extend(0.4 * rng.f64() - 0.2) * AU * (2.1 + 1.2 * rng.f64());
        let mut body = Body::new(id, position.into(), Shape::sphere(2.0 + 100.0 * rng.f64()));
        (body.velocity, body.max_acceleration) = ((outward.perp() * 18.0).extend(0.0).into(), 2e-6);
        body
    }));
    bodies
}

fn camera(eye: [f64; 3]) -> [Camera; 1] {
    [Camera::new(eye, eye.map(|part| -part), [0.0, 0.0, 1.0], 0.5, [1920, 1080])]
}

fn caster_test(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("caster test");
    for count in COUNTS {
        let bodies = system(count);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("broad phase", count), |run| run.iter(|| antumbra::pairs(&bodies, None)));
        if count <= 10_000 {
            let id = BenchmarkId::new("every pair", count);
            group.bench_function(id, |run| run.iter(|| brute_force::pairs(&bodies, None)));
        }
    }
}

fn controller(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("controller");
    for count in COUNTS {
        let bodies = system(count);
        let [near, far] = [camera([30_000.0, 8000.0, 0.0]), camera([9000.0, -3000.0, 2000.0])];
        group.throughput(Throughput::Elements(count as u64));
        // With a period of 0 a test is due in every frame in which the clock moves. A camera that jumps needs a new fit.
        for (name, period, cameras) in
            [("quiet", 1e6, [near, near]), ("test", 0.0, [near, near]), ("refit", 1e6, [near, far])]
        {
            let mut settings = Settings::default();
            settings.period = period;
            let (mut controller, mut frame) = (Controller::new(settings).expect("sound settings"), 0_usize);
            group.bench_function(BenchmarkId::new(name, count), |run| {
                run.iter(|| {
                    frame += 1;
                    let time = (frame % 2) as f64 * 1e-12;
                    black_box(controller.update(&Frame::new(time, &bodies, &cameras[frame % 2])).map(|plan| plan.stats))
                })
            });
        }
    }
}

/// Ships of 100 m that circle and turn among each other, as densely whatever their number.
fn battle(count: u64, time: f64, hull: &Mesh) -> Vec<Body> {
    let mut rng = fastrand::Rng::with_seed(1);
    let width = 4.0 * (count as f64 / 2000.0).cbrt();
    let ship = |id: u64| -> Body {
        let [x, y, z, phase, pace, spin] = [(); 6].map(|()| rng.f64());
        let rate = TAU / (40.0 + 50.0 * pace);
        let outward = DVec2::from_angle(TAU * phase + rate * time) * 0.2;
        let position = (DVec3::new(x, y, z) - 0.5) * width + outward.extend(0.0);
        let mut body = Body::new(id, position.into(), Shape::mesh(hull, 0.05));
        (body.velocity, body.max_acceleration) = ((outward.perp() * rate).extend(0.0).into(), 0.21 * rate * rate);
        body.orientation = DQuat::from_rotation_z(TAU * time / (20.0 + 40.0 * spin)).into();
        body
    };
    let sun = Body::new(0, [AU, 0.0, 0.0], Shape::sphere(695_700.0)).with_star(Star::default());
    [sun].into_iter().chain((1..=count).map(ship)).collect()
}

fn battles(criterion: &mut Criterion) {
    let corners = [[1.0_f32, 0.0, 0.0], [-0.6, 0.4, 0.0], [-0.6, -0.4, 0.0], [-0.6, 0.0, 0.3]];
    let hull = Mesh::new(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).expect("a sound mesh");
    let mut group = criterion.benchmark_group("battle");
    for count in [2000, 20_000] {
        // All of it is in view.
        let cameras = camera([7.0, 2.5, 1.5].map(|km| km * 1.5 * (count as f64 / 2000.0).cbrt()));
        let (mut controller, mut time) = (Controller::new(Settings::default()).expect("sound settings"), 0.0);
        group.throughput(Throughput::Elements(count));
        group.bench_function(BenchmarkId::from_parameter(count), |run| {
            let next = || -> (f64, Vec<Body>) {
                time += 1.0 / 60.0;
                (time, battle(count, time, &hull))
            };
            let plan = |(time, bodies): &mut (f64, Vec<Body>)| {
                black_box(controller.update(&Frame::new(*time, bodies, &cameras)).map(|plan| plan.stats))
            };
            run.iter_batched_ref(next, plan, BatchSize::PerIteration)
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = caster_test, controller, battles
}
criterion_main!(benches);
