//! The tiers without texels against the reference, and what keeps slices from being redrawn.

use antumbra::{
    Band, Body, Cause, Controller, Frame, Part, Plan, Redraw, Reference, Rings, Settings, Shape, Sheet, Tier,
};
use glam::{DQuat, DVec3, Mat4};

use crate::world::*;

/// What a shader finds for a receiver without texels: the matrix alone.
fn direct(plan: &Plan, receiver: u64, position: DVec3) -> DVec3 {
    let entry = plan.table()[plan.entries(0, receiver, Part::Solid)[0] as usize];
    let matrix: Mat4 = bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&entry)[..64]);
    (matrix * position.as_vec3().extend(1.0)).truncate().as_dvec3().clamp(DVec3::ZERO, DVec3::ONE)
}

fn error(plan: &Plan, bodies: &[Body], receiver: &Body, rng: &mut fastrand::Rng) -> f64 {
    let point = scatter(rng).normalize() * receiver.bound();
    let on = Some((receiver.id, Part::Solid));
    let truth =
        Reference::new(bodies, None).unwrap().light(0, (DVec3::from(receiver.position) + point).into(), on).unwrap();
    (direct(plan, receiver.id, point) - DVec3::from(truth)).abs().max_element()
}

#[test]
fn values_and_gradients_stay_within_the_error_budget_under_any_ellipsoids() {
    let (mut rng, mut tiers) = (fastrand::Rng::with_seed(1), Vec::new());
    for case in 0..600 {
        let (distance, size) = (1e3 * 300_f64.powf(rng.f64()), 1e-3 * 300_f64.powf(rng.f64()));
        let blur = distance * SUN_RADIUS / AU;
        let mut bodies = vec![sun(), Body::new(1, [0.0; 3], Shape::receiver(size * blur))];
        for id in 2..3 + case % 2 {
            let radius = blur * if case % 5 == 0 { 0.9 + 0.2 * rng.f64() } else { 0.05 * 1000_f64.powf(rng.f64()) };
            let aside = scatter(&mut rng).with_x(0.0).normalize() * (radius + blur * (2.6 * rng.f64() - 1.4));
            let shape = Shape::ellipsoid(radius, radius * (1.0 - 0.2 * rng.f64().powi(4)));
            bodies.push(Body::new(id, aside.with_x(distance).into(), shape));
            bodies.last_mut().unwrap().orientation = DQuat::from_scaled_axis(scatter(&mut rng) * 2.0).into();
        }
        let mut controller = Controller::new(Settings::default()).unwrap();
        let plan = controller
            .update(&Frame::new(0.0, &bodies, &[camera([9.0 * size * blur, 0.0, 0.0], [0.0; 3], 0.5)]))
            .unwrap();
        tiers.push(plan.tier(0, 1, Part::Solid));
        if tiers[case as usize] < Tier::Shared {
            let error = error(plan, &bodies, &bodies[1], &mut rng);
            assert!(error < 0.006, "case {case}: {error}, {:?}", plan.shades);
            assert!(plan.slices_of(0, 1, Part::Solid).is_empty() && plan.slices.is_empty());
        }
    }
    for tier in [Tier::Lit, Tier::Constant, Tier::Gradient, Tier::Own] {
        assert!(tiers.iter().filter(|&&found| found == tier).count() > 10, "{tier:?}");
    }
}

#[test]
fn receivers_that_find_no_room_still_get_their_light_under_rings_sheets_and_overlaps() {
    let mut rng = fastrand::Rng::with_seed(2);
    let sheet = Sheet::trace(3, &[true, false, true, true, true, false, false, true, true], 0.0).unwrap();
    let rings = Rings::new(&[Band::new(30.0, 60.0, 1.0), Band::new(75.0, 120.0, 0.3)]).unwrap();
    let mut settings = Settings::default();
    settings.atlas_bytes = 256 << 10;
    // Each ship has casters of its own, so none can share.
    let mut bodies = vec![sun()];
    let mut ships = Vec::new();
    for id in (10..2000).step_by(10) {
        let ship = DVec3::new(0.0, (id / 10 % 15) as f64, (id / 150) as f64) * 600.0;
        ships.push(Body::new(id, ship.into(), Shape::receiver(4.0)));
        for (number, shape) in [(1, Shape::ellipsoid(50.0, 30.0)), (2, Shape::sheet(&sheet, 30.0))] {
            let place = ship + (scatter(&mut rng) * 60.0).with_x(1e4 * (1.0 + number as f64));
            let mut caster = Body::new(id + number, place.into(), shape);
            caster.orientation = DQuat::from_scaled_axis(DVec3::Y * 1.5 + scatter(&mut rng) * 0.5).into();
            (caster.rings, caster.receives_shadow) = ((id % 20 == 0 && number == 1).then(|| rings.clone()), false);
            bodies.push(caster);
        }
    }
    bodies.extend(ships.clone());
    let cameras = [antumbra::Camera::new([9e3, 4e3, 4e3], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 1.0, [4000, 4000])];
    let mut controller = Controller::new(settings).unwrap();
    let plan = controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap();
    let homeless =
        |ship: &&Body| plan.shades_of(0, ship.id, Part::Solid).iter().any(|shade| shade.cause == Cause::NoRoom);
    let errors: Vec<f64> = ships.iter().filter(homeless).map(|ship| error(plan, &bodies, ship, &mut rng)).collect();
    assert!(errors.len() > 40 && errors.iter().all(|&error| error < 0.01), "{errors:?}");
}

/// The redraws in 200 frames of a camera that flies with a sheet, 10 km over a moon.
fn redraws(velocity: [f64; 3]) -> u32 {
    let sheet = Sheet::trace(1, &[true], 0.0).unwrap();
    let mut bodies =
        vec![sun(), ball(1, [0.0; 3], 1737.0), Body::new(2, [1747.0, 0.0, 0.0], Shape::sheet(&sheet, 3.0))];
    (bodies[2].velocity, bodies[2].orientation) = (velocity, DQuat::from_rotation_y(1.4).into());
    let mut controller = Controller::new(Settings::default()).unwrap();
    let step = |frame: u32| {
        push(&mut bodies[2], DVec3::ZERO, 0.02);
        let y = bodies[2].position[1];
        let cameras = [camera([1750.0, y - 9.0, 3.0], [1737.0, y, 0.0], 0.5)];
        controller.update(&Frame::new(f64::from(frame) * 0.02, &bodies, &cameras)).unwrap().stats.slices_drawn
    };
    (0..200).map(step).sum()
}

#[test]
fn a_shadow_that_only_moves_is_not_redrawn_and_one_that_also_widens_is() {
    assert!(redraws([0.0, 1.7, 0.0]) <= 2);
    assert!((4..40).contains(&redraws([1.5, 1.7, 0.0])));
}

#[test]
fn a_black_slice_is_not_redrawn_until_the_umbras_rim_could_reach_it() {
    let (mut controller, mut bodies) = (Controller::new(Settings::default()).unwrap(), eclipse());
    let cameras = [camera([6379.0, 0.0, 0.0], [0.0; 3], 0.5)];
    let mut drawn_with_moon_at = |y: f64| {
        bodies[2].position = [2e5, y, 0.0];
        controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap().stats.slices_drawn
    };
    // The umbra's radius is 837 km, and a shadow that is not black may drift by 4.
    assert_eq!([0.0, 10.0, -10.0, 1000.0, 0.0].map(&mut drawn_with_moon_at), [1, 0, 0, 1, 1]);
}

#[test]
fn slices_that_fall_due_together_are_spread_over_frames() {
    let most_drawn = |texel_budget: u64| {
        let mut settings = Settings::default();
        settings.texel_budget = texel_budget;
        let mut bodies = vec![sun()];
        for id in 1..=12 {
            let y = (id as f64 - 6.5) * 2500.0;
            let mut moon = ball(100 + id, [1e5, y, 0.0], 300.0);
            moon.velocity = [100.0, 0.0, 0.0];
            bodies.extend([ball(id, [0.0, y, 0.0], 1000.0), moon]);
        }
        let (mut controller, cameras) = (Controller::new(settings).unwrap(), [camera([5e4, 0.0, 0.0], [0.0; 3], 0.6)]);
        let step = |frame: u32| {
            bodies.iter_mut().for_each(|body| push(body, DVec3::ZERO, 1.0));
            let plan = controller.update(&Frame::new(frame.into(), &bodies, &cameras)).unwrap();
            plan.slices.iter().filter(|slice| slice.redrawn && slice.reason == Redraw::Drifted).count()
        };
        (0..100).map(step).max().unwrap()
    };
    assert!(most_drawn(u64::MAX) > 1 && most_drawn(1) == 1);
}

#[test]
fn a_fleet_behind_any_globe_takes_its_light_from_a_few_slabs_within_their_error() {
    let (mut rng, mut causes) = (fastrand::Rng::with_seed(4), Vec::new());
    for case in 0..40 {
        let distance = 1e3 * 300_f64.powf(rng.f64());
        let blur = distance * SUN_RADIUS / AU;
        let radius = blur * 0.3 * 2000_f64.powf(rng.f64());
        let aside = scatter(&mut rng).with_x(0.0).normalize() * (radius + blur * (3.5 * rng.f64() - 2.5));
        let shape = Shape::ellipsoid(radius, radius * (1.0 - 0.004 * rng.f64()));
        let mut bodies = vec![sun(), Body::new(1, aside.with_x(distance).into(), shape)];
        // It is drawn out along the light, across the limb, or every way.
        let spread = [DVec3::new(2.0, 0.05, 0.05), DVec3::splat(0.02), DVec3::splat(0.4)][case % 3] * blur;
        let ship = |id| Body::new(id, (scatter(&mut rng) * spread).into(), Shape::receiver(0.003 * blur));
        bodies.extend((2..102).map(ship));
        let eye = antumbra::Camera::new([9.0 * blur, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 0.5, [4000; 2]);
        let mut controller = Controller::new(Settings::default()).unwrap();
        let plan = controller.update(&Frame::new(0.0, &bodies, &[eye])).unwrap();
        for ship in bodies[2..].iter().step_by(7) {
            let shade = plan.shades_of(0, ship.id, Part::Solid).first();
            if shade.is_none_or(|shade| shade.slice.is_none()) {
                let error = error(plan, &[bodies[0].clone(), bodies[1].clone(), ship.clone()], ship, &mut rng);
                let told = shade.map_or(0.0, |shade| shade.error);
                assert!(error < told + 0.001 && told <= 0.004, "case {case}: {error}, {shade:?}");
                causes.extend(shade.map(|shade| shade.cause));
            }
        }
    }
    for cause in [Cause::Soft, Cause::Umbra] {
        assert!(causes.iter().filter(|&&found| found == cause).count() > 50, "{cause:?}");
    }
}
