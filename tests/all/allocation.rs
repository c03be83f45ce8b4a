//! A frame allocates nothing unless a slice comes, goes or is fitted anew.

use antumbra::{Body, Controller, Frame, Settings, Shape, Sheet, Star, Tier};

use crate::{meter::cube, world::*};

/// The allocations of 30 frames after 10 others, and the tiers of the last.
fn steady(bodies: impl Fn(f64) -> Vec<Body>, eye: [f64; 3]) -> (u64, Vec<Tier>) {
    let mut controller = Controller::new(Settings::default()).unwrap();
    let cameras = [camera(eye, [0.0; 3], 0.8)];
    let mut count = 0;
    for frame in 0..40 {
        let time = f64::from(frame) / 60.0;
        let bodies = bodies(time);
        let update = || assert!(controller.update(&Frame::new(time, &bodies, &cameras)).is_ok());
        count += allocation_counter::measure(update).count_total * u64::from(frame >= 10);
    }
    let mut tiers: Vec<Tier> = controller.plan().shades.iter().map(|shade| shade.tier).collect();
    tiers.dedup();
    (count, tiers)
}

fn formation(shape: &Shape) -> impl Iterator<Item = Body> {
    let place = |id: u64| [id / 25, id / 5 % 5, id % 5].map(|step| (step as f64 - 2.0) * 0.3 + id as f64 * 1e-4);
    (0..125).map(move |id| Body::new(10 + id, place(id), shape.clone()))
}

#[test]
fn a_fleet_that_shades_itself_allocates_nothing_under_either_kind_of_star() {
    let sheet = Shape::sheet(&Sheet::trace(2, &[true, false, true, true], 0.0).unwrap(), 0.03);
    let distant = Body::new(0, [0.02, 0.0, 1.0], Shape::distant(0.005)).with_star(Star::default());
    for (star, shape) in [(sun(), Shape::sphere(0.05)), (distant, sheet)] {
        let bodies = |_| [star.clone()].into_iter().chain(formation(&shape)).collect();
        assert_eq!(steady(bodies, [3.0, 2.0, 1.0]), (0, vec![Tier::Own]));
    }
}

#[test]
fn ships_that_turn_and_are_redrawn_in_every_frame_allocate_nothing() {
    let shape = Shape::mesh(&cube(), 0.02);
    let bodies = |time: f64| {
        let turned = |mut ship: Body| {
            ship.orientation = glam::DQuat::from_rotation_x(20.0 * time).into();
            ship
        };
        [sun()].into_iter().chain(formation(&shape).map(turned)).collect()
    };
    assert_eq!(steady(bodies, [3.0, 2.0, 1.0]), (0, vec![Tier::Own]));
}

#[test]
fn a_fleet_in_a_moving_penumbra_allocates_nothing() {
    let bodies = |time: f64| {
        let mut planet = ball(1, [20_000.0, 6000.0 + 5.0 * time, 0.0], 6000.0);
        planet.velocity = [0.0, 5.0, 0.0];
        [sun(), planet].into_iter().chain(formation(&Shape::receiver(0.5))).collect()
    };
    assert_eq!(steady(bodies, [3.0, 2.0, 1.0]), (0, vec![Tier::Gradient]));
}

#[test]
fn round_shadows_that_move_over_a_globe_allocate_nothing() {
    let bodies = |time: f64| {
        let moon = |id: u64, z: f64, speed: f64| {
            let mut moon = ball(id, [1e5, speed * time, z], 400.0);
            moon.velocity = [0.0, speed, 0.0];
            moon
        };
        vec![sun(), ball(1, [0.0; 3], 6000.0), moon(2, -2000.0, 900.0), moon(3, 2000.0, -2000.0)]
    };
    assert_eq!(steady(bodies, [2e4, 0.0, 5e3]), (0, vec![Tier::Own]));
}
