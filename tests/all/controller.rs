//! The controller, without a GPU.

use antumbra::{Body, Camera, Controller, Error, Frame, Part, Redraw, Reference, Settings, Shape, Slice, Star};
use glam::DVec3;

use crate::world::*;

fn controller() -> Controller {
    Controller::new(Settings::default()).unwrap()
}

fn earth_view() -> [Camera; 1] {
    [camera([30_000.0, 8000.0, 0.0], [0.0; 3], 0.5)]
}

#[test]
fn the_broad_phase_finds_exactly_the_pairs_of_brute_force() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut found = 0;
    for case in 0..40 {
        let body = |id| {
            let mut body =
                ball(id, (scatter(&mut rng) * DVec3::new(900.0, 900.0, 60.0)).into(), 30.0 * rng.f64().powi(4) + 0.01);
            (body.velocity, body.star) = (scatter(&mut rng).into(), (id <= case % 3).then(Star::default));
            body
        };
        let (bodies, speed) = ((0..200).map(body).collect::<Vec<_>>(), (case % 2 == 1).then_some(200.0));
        let pairs = antumbra::pairs(&bodies, speed).unwrap();
        assert!(is_every_pair(&pairs, &bodies, speed), "case {case}");
        found += pairs.len();
    }
    assert!(found > 1000);
}

#[test]
fn no_shaded_pair_is_missed_at_any_moment_between_tests() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut shaded, mut frames_with_test) = (0, 0);
    for case in 0..30 {
        let mut settings = Settings::default();
        settings.light_speed = (case % 2 == 1).then_some(2000.0);
        let mut controller = Controller::new(settings).unwrap();
        let mut bodies = vec![ball(0, [5000.0, 0.0, 0.0], 100.0).with_star(Star::default())];
        for id in 1..10 {
            let mut body = ball(id, (scatter(&mut rng) * DVec3::new(100.0, 25.0, 8.0)).into(), 1.0 + 3.0 * rng.f64());
            (body.velocity, body.max_acceleration) = ((scatter(&mut rng) * 3.0).into(), 1.0);
            bodies.push(body);
        }
        let cameras = [camera([300.0, 600.0, 0.0], [0.0; 3], 1.2)];
        let step = if case % 3 == 0 { -0.2 } else { 0.2 };
        for frame in 0..60 {
            let plan = controller.cull(&Frame::new(f64::from(frame) * step, &bodies, &cameras)).unwrap();
            frames_with_test += u32::from(plan.stats.receivers_tested > 0);
            for (caster, receiver) in (1..10).flat_map(|a| (1..10).map(move |b| (a, b))).filter(|(a, b)| a != b) {
                let trio = [0, caster, receiver].map(|index| bodies[index].clone());
                // The point of the receiver that is nearest to the shadow's axis.
                let [from, at] = [caster, receiver].map(|index| DVec3::from(bodies[index].position));
                let aside = (from - at).reject_from(from - DVec3::X * 5000.0).clamp_length_max(trio[2].bound());
                let reference = Reference::new(&trio, settings.light_speed).unwrap().with_rays(64);
                if reference.light(0, (at + aside).into(), Some((trio[2].id, Part::Solid))).unwrap()[1] < 1.0 {
                    let listed = plan.pairs.iter().any(|pair| (pair.caster, pair.receiver) == (trio[1].id, trio[2].id));
                    assert!(listed, "case {case}, frame {frame}: {caster} shades {receiver}");
                    shaded += 1;
                }
            }
            // One body breaks its bound on acceleration now and then.
            for body in &mut bodies[1..] {
                let pull = if body.id == 1 && frame % 10 == 5 { 60.0 } else { 0.55 };
                push(body, scatter(&mut rng) * pull, step);
            }
        }
    }
    assert!(shaded > 2000 && frames_with_test < 30 * 40, "{shaded} shaded, {frames_with_test} frames with a test");
}

/// Rows of planets that each have their own eclipse, with the sharp shadow that a close moon gives.
fn crowd(rng: &mut fastrand::Rng) -> Vec<Body> {
    let mut bodies = vec![sun()];
    for id in 1..=40 {
        let centre = DVec3::new(0.0, (id % 8) as f64 - 3.5, (id / 8) as f64 - 2.5) * 2500.0;
        let radius = if id == 20 { 1200.0 } else { 200.0 + 500.0 * rng.f64() };
        let mut moon = ball(100 + id, (centre + DVec3::X * 2.0 * radius).into(), 0.5 * radius);
        moon.velocity = (scatter(rng) * 0.03 * radius).into();
        bodies.extend([ball(id, centre.into(), radius), moon]);
    }
    bodies
}

#[test]
fn live_slices_never_overlap_however_full_the_atlas_is() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut full = 0;
    for bytes in [256 << 10, 1 << 20, 64 << 20] {
        let mut settings = Settings::default();
        settings.atlas_bytes = bytes;
        let (mut controller, mut bodies) = (Controller::new(settings).unwrap(), crowd(&mut rng));
        for frame in 0..25 {
            let mut eye = || (DVec3::X * 20_000.0 + scatter(&mut rng) * 12_000.0).into();
            let cameras = [camera(eye(), [0.0; 3], 0.8), camera([30_000.0, 0.0, 0.0], [0.0; 3], 0.6)];
            let plan = controller.update(&Frame::new(frame.into(), &bodies, &cameras)).unwrap();
            let apart = |a: &Slice, b: &Slice| {
                a.layer != b.layer
                    || (0..2).any(|i| a.origin[i] + a.size[i] <= b.origin[i] || b.origin[i] + b.size[i] <= a.origin[i])
            };
            for (number, slice) in plan.slices.iter().enumerate() {
                assert!(plan.slices[..number].iter().all(|other| apart(slice, other)));
            }
            assert!(plan.slices.len() > 20 && plan.stats.bytes_used <= bytes);
            full += u32::from(plan.stats.atlas_full);
            bodies.iter_mut().for_each(|body| push(body, DVec3::ZERO, 1.0));
        }
    }
    assert!(full >= 25, "{full}");
}

#[test]
fn in_a_full_atlas_the_least_visible_get_the_fewest_texels() {
    let mut settings = Settings::default();
    settings.atlas_bytes = 1 << 20;
    let (mut controller, bodies) = (Controller::new(settings).unwrap(), crowd(&mut fastrand::Rng::with_seed(4)));
    let cameras = [Camera::new([30_000.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 0.6, [1920, 1080])];
    let plan = controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap();
    assert!(plan.stats.atlas_full && plan.slices.iter().any(|slice| slice.resolution < 1.0));
    assert_eq!(plan.slices.iter().max_by_key(|slice| slice.size[0] * slice.size[1]).unwrap().receiver, 20);
}

#[test]
fn at_real_time_tests_run_every_few_seconds_and_few_frames_redraw() {
    let (mut controller, mut bodies) = (controller(), eclipse());
    (bodies[2].velocity, bodies[2].max_acceleration) = ([0.0, 1.0, 0.0], 3e-6);
    let (mut tests, mut redraws) = (0, 0);
    for frame in 0..1800 {
        let stats = controller.update(&Frame::new(f64::from(frame) / 30.0, &bodies, &earth_view())).unwrap().stats;
        (tests, redraws) = (tests + stats.receivers_tested, redraws + stats.slices_drawn);
        push(&mut bodies[2], DVec3::ZERO, 1.0 / 30.0);
    }
    assert!((15..=21).contains(&tests) && (2..18).contains(&redraws), "{tests} tests, {redraws} redraws");
}

#[test]
fn shifting_the_origin_tests_and_redraws_nothing() {
    let (mut controller, mut bodies, mut cameras) = (controller(), eclipse(), earth_view());
    let before = controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap().receiver(0, 1, Part::Solid);
    for position in bodies.iter_mut().map(|body| &mut body.position).chain([&mut cameras[0].position]) {
        *position = (DVec3::from(*position) + DVec3::new(-4e9, 1e9, 77.0)).into();
    }
    let plan = controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap();
    assert_eq!((plan.stats.slices_drawn, plan.stats.receivers_tested), (0, 0));
    assert!(before.is_some() && plan.receiver(0, 1, Part::Solid) == before);
}

#[test]
fn slices_come_and_go_with_casters_that_are_added_removed_teleported_or_switched_off() {
    let (mut controller, mut bodies) = (controller(), eclipse());
    let mut look = |bodies: &[Body]| {
        let plan = controller.update(&Frame::new(0.0, bodies, &earth_view())).unwrap();
        assert_eq!(plan.slices.is_empty(), plan.stats.bytes_used == 0);
        plan.slices.first().map(|slice| (slice.casters.clone(), slice.reason))
    };
    assert_eq!(look(&bodies[..2]), None);
    assert_eq!(look(&bodies), Some((vec![2], Redraw::New)));
    bodies[2].casts_shadow = false;
    assert_eq!(look(&bodies), None);
    bodies[2].casts_shadow = true;
    assert_eq!(look(&bodies), Some((vec![2], Redraw::New)));
    bodies[2].position[1] = 1e5;
    assert_eq!(look(&bodies), None);
    (bodies[2].position[1], bodies[2].teleported) = (0.0, true);
    bodies.push(ball(7, [100_000.0, 0.0, 500.0], 300.0));
    assert_eq!(look(&bodies).unwrap().0, [2, 7]);
    bodies.remove(2);
    assert_eq!(look(&bodies).unwrap().0, [7]);
}

#[test]
fn a_receiver_under_a_pixel_or_out_of_view_gets_no_slice() {
    let cameras =
        [camera([1e8, 0.0, 0.0], [0.0; 3], 0.5), camera([3e4, 0.0, 0.0], [1e5, 0.0, 0.0], 0.5), earth_view()[0]];
    let mut controller = controller();
    let plan = controller.update(&Frame::new(0.0, &eclipse(), &cameras)).unwrap();
    assert_eq!(plan.slices.iter().map(|slice| slice.camera).collect::<Vec<_>>(), [2]);
}

#[test]
fn nonsense_gets_a_typed_error_and_changes_nothing() {
    let mut controller = controller();
    controller.update(&Frame::new(0.0, &eclipse(), &earth_view())).unwrap();
    let spoil: [fn(&mut Body); 8] = [
        |body| body.position[0] = f64::NAN,
        |body| body.velocity[2] = f64::INFINITY,
        |body| body.max_acceleration = -1.0,
        |body| body.orientation = [0.0; 4],
        |body| body.shape = Shape::sphere(-1.0),
        |body| body.shape = Shape::globe(1.0, 1.0, [2.0, 1.0]),
        |body| body.shadow_height = f64::NAN,
        |body| body.id = 1,
    ];
    for spoil in spoil {
        let mut bodies = eclipse();
        spoil(&mut bodies[2]);
        let error = controller.update(&Frame::new(0.0, &bodies, &earth_view())).err();
        assert!(matches!(error, Some(Error::Body { id, .. }) if id == bodies[2].id), "{error:?}");
    }
    let blind = [camera([1.0; 3], [1.0; 3], 0.5)];
    assert!(matches!(controller.update(&Frame::new(0.0, &eclipse(), &blind)), Err(Error::Camera { index: 0, .. })));
    assert!(matches!(controller.update(&Frame::new(f64::NAN, &eclipse(), &earth_view())), Err(Error::Value(_))));
    let stars: Vec<_> = (0..5).map(|id| ball(id, [0.0; 3], 1.0).with_star(Star::default())).collect();
    assert!(matches!(controller.update(&Frame::new(0.0, &stars, &[])), Err(Error::Body { id: 4, .. })));
    let plan = controller.update(&Frame::new(0.0, &eclipse(), &earth_view())).unwrap();
    assert_eq!((plan.slices.len(), plan.stats.slices_drawn), (1, 0));
}
