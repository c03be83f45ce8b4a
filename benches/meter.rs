//! The light on 1,000 solar panels in shadow: the meter against the reference.

use antumbra::{Body, LightMeter, Mesh, Part, Reference, Sensor, Shape, Star};
use criterion::{Criterion, criterion_group, criterion_main};
use glam::DVec3;

const PANELS: u64 = 1000;

/// The Sun, a caster at the origin, and a ship with a panel at each of many places in a box behind it.
fn world(caster: Shape, middle: DVec3, half: DVec3) -> Vec<Body> {
    let mut rng = fastrand::Rng::with_seed(1);
    let sun = Body::new(0, [1.496e8, 0.0, 0.0], Shape::sphere(695_700.0)).with_star(Star::default());
    let ship = |id: u64| -> Body {
        let place = middle + half * (DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0);
        Body::new(id, place.into(), Shape::receiver(0.01))
    };
    [sun, Body::new(1, [0.0; 3], caster)].into_iter().chain((2..PANELS + 2).map(ship)).collect()
}

fn panels(criterion: &mut Criterion) {
    let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    let rock = Mesh::new(&corners, &[[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]).expect("a tetrahedron");
    let earth = Shape::ellipsoid(6378.1, 6356.8);
    let worlds = [
        ("night", world(earth.clone(), DVec3::new(-7000.0, 0.0, 0.0), DVec3::splat(300.0))),
        ("dusk", world(earth, DVec3::new(-4000.0, 6378.0, 0.0), DVec3::new(300.0, 15.0, 100.0))),
        ("behind a mesh", world(Shape::mesh(&rock, 1.0), DVec3::new(-100.0, 0.0, 0.0), DVec3::splat(1.2))),
    ];
    for (name, bodies) in worlds {
        let (ships, mut group) = (&bodies[2..], criterion.benchmark_group(format!("panels, {name}")));
        let sensors: Vec<Sensor> = ships.iter().map(|ship| Sensor::on(ship.id, Part::Solid, [0.0; 3])).collect();
        let mut meter = LightMeter::new(None).expect("no speed of light");
        let reference = Reference::new(&bodies, None).expect("sound bodies");
        let traced = || -> Vec<[f64; 3]> {
            ships
                .iter()
                .map(|ship| reference.light(0, ship.position, Some((ship.id, Part::Solid))).expect("a known ship"))
                .collect()
        };
        let metered = meter.light(&bodies, 0, &sensors).expect("sound sensors");
        let errors = traced().into_iter().flatten().zip(metered.into_iter().flatten()).map(|(a, b)| (a - b).abs());
        println!("{name}: they differ by at most {:.4}", errors.fold(0.0, f64::max));
        group.bench_function("meter", |run| run.iter(|| meter.light(&bodies, 0, &sensors)));
        group.bench_function("reference", |run| run.iter(traced));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = panels
}
criterion_main!(benches);
