//! The periodic test among many bodies.

use antumbra::{Body, Controller, Frame, Settings};
use glam::DVec3;

use crate::world::*;

/// Rocks that fly together at orbital speed, and mill about.
fn swarm(count: u64, rng: &mut fastrand::Rng) -> Vec<Body> {
    let rock = |id: u64| {
        let mut body = ball(id, (scatter(rng) * 2.0).into(), 0.03 + 0.03 * rng.f64());
        (body.velocity, body.max_acceleration) = ((DVec3::Y * 7.0 + scatter(rng) * 0.05).into(), 0.008);
        body
    };
    [sun()].into_iter().chain((1..=count).map(rock)).collect()
}

#[test]
fn every_pair_is_found_in_every_frame_while_bodies_join_leave_and_jump() {
    for (seed, light_speed) in [(1, None), (2, Some(3e5))] {
        let (mut rng, mut settings) = (fastrand::Rng::with_seed(seed), Settings::default());
        settings.light_speed = light_speed;
        let (mut controller, mut bodies) = (Controller::new(settings).unwrap(), swarm(400, &mut rng));
        let mut tested = 0;
        for frame in 0..120 {
            let middle = DVec3::Y * 0.7 * f64::from(frame);
            let place = rng.usize(1..bodies.len());
            match frame % 40 {
                10 => drop(bodies.remove(place)),
                20 => bodies.insert(place, ball(1000 + frame as u64, middle.into(), 0.5)),
                25 | 30 => bodies[place].position = (middle + scatter(&mut rng)).into(),
                _ => {}
            }
            let cameras =
                [antumbra::Camera::new([200.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 1.2, [90_000; 2])];
            let plan = controller.cull(&Frame::new(f64::from(frame) * 0.1, &bodies, &cameras)).unwrap();
            assert!(plan.pairs.len() > 100 && is_every_pair(&plan.pairs, &bodies, light_speed), "frame {frame}");
            tested += plan.stats.receivers_tested;
            bodies[1..].iter_mut().for_each(|body| push(body, scatter(&mut rng) * 0.004, 0.1));
        }
        assert!(tested < 400 * 120 / 4, "{tested}");
    }
}

#[test]
fn a_body_that_joins_or_leaves_costs_only_its_own_tests() {
    let (mut controller, mut bodies) =
        (Controller::new(Settings::default()).unwrap(), swarm(500, &mut fastrand::Rng::with_seed(3)));
    let cameras = [camera([9.0, 0.0, 0.0], [0.0; 3], 0.9)];
    let mut tested =
        |bodies: &[Body]| controller.cull(&Frame::new(0.0, bodies, &cameras)).unwrap().stats.receivers_tested;
    assert_eq!(tested(&bodies), 500);
    bodies.insert(7, ball(900, [0.0; 3], 0.05));
    assert_eq!(tested(&bodies), 1);
    bodies.remove(3);
    assert_eq!(tested(&bodies), 0);
}

#[test]
fn a_longer_period_takes_effect_after_one_of_0() {
    let mut settings = Settings::default();
    settings.period = 0.0;
    let (mut controller, bodies) = (Controller::new(settings).unwrap(), eclipse());
    let cameras = [camera([2e4, 0.0, 0.0], [0.0; 3], 0.9)];
    let mut tested = |time: f64, settings: Settings| {
        controller.set_settings(settings).unwrap();
        controller.cull(&Frame::new(time, &bodies, &cameras)).unwrap().stats.receivers_tested
    };
    assert_eq!([0.0, 1.0].map(|time| tested(time, settings)), [1, 1]);
    assert_eq!([2.0, 3.0].map(|time| tested(time, Settings::default())), [1, 0]);
}

#[test]
fn ships_that_stray_a_little_from_their_stated_speed_are_soon_trusted_again() {
    let (mut controller, mut bodies) =
        (Controller::new(Settings::default()).unwrap(), swarm(100, &mut fastrand::Rng::with_seed(3)));
    bodies.iter_mut().for_each(|body| body.max_acceleration = 0.0);
    let cameras = [antumbra::Camera::new([200.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 1.2, [90_000; 2])];
    let tested = [0, 1, 2, 3].map(|frame| {
        let plan = controller.cull(&Frame::new(f64::from(frame) * 0.01, &bodies, &cameras)).unwrap();
        assert!(is_every_pair(&plan.pairs, &bodies, None));
        bodies[1..].iter_mut().for_each(|body| push(body, DVec3::ZERO, 0.010_005));
        plan.stats.receivers_tested
    });
    assert_eq!(tested, [100, 100, 0, 0]);
}
