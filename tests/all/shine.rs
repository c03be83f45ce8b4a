//! Reflected light against closed forms and the reference.

use std::f64::consts::PI;

use antumbra::{Band, Body, Frame, LightMeter, Part, Reference, Rings, Sensor, Shape, Shines, Star};
use glam::{DQuat, DVec3};

use crate::world::*;

fn bright(mut body: Body, albedo: f64) -> Body {
    body.albedo = [albedo; 3];
    body
}

fn metered(bodies: &[Body], sensor: Sensor, normal: DVec3) -> f64 {
    LightMeter::new(None).unwrap().shine(bodies, 0, &[(sensor, normal.into())]).unwrap()[0][1]
}

fn traced(bodies: &[Body], point: DVec3, normal: DVec3, on: Option<(u64, Part)>, rays: u32) -> f64 {
    Reference::new(bodies, None).unwrap().with_rays(rays).shine(0, point.into(), normal.into(), on).unwrap()[1]
}

/// Holds the meter against the reference for normals all round, and returns the brightest.
#[track_caller]
fn check(bodies: &[Body], point: DVec3, rng: &mut fastrand::Rng) -> f64 {
    let normals: Vec<DVec3> = (0..14).map(|_| scatter(rng).normalize()).collect();
    let truths: Vec<f64> = normals.iter().map(|&normal| traced(bodies, point, normal, None, 3000)).collect();
    let brightest = truths.iter().copied().fold(0.0, f64::max);
    for (normal, truth) in normals.into_iter().zip(truths) {
        let found = metered(bodies, Sensor::at(point.into()), normal);
        // It pays for one lobe in place of a lopsided source.
        assert!(
            (found - truth).abs() <= 0.05 * truth + 0.03 * brightest + 1e-7,
            "{point}, {normal}: {found} is not {truth}"
        );
    }
    brightest
}

pub fn saturn(tilt: f64) -> Body {
    let rings = Rings::new(&[Band::new(75_000.0, 92_000.0, 0.1), Band::new(92_000.0, 136_000.0, 1.5)]).unwrap();
    let mut saturn = bright(Body::new(1, [0.0; 3], Shape::ellipsoid(60_268.0, 54_364.0)).with_rings(rings), 0.5);
    (saturn.ring_albedo, saturn.orientation) = ([0.6; 3], DQuat::from_rotation_y(tilt).to_array());
    saturn
}

#[test]
fn a_far_globe_shines_by_lamberts_phase_law() {
    let bodies = [sun(), bright(ball(1, [0.0; 3], 6378.0), 0.3)];
    for phase in [0.0, 0.5, 1.5, 2.5, 2.9] {
        let outward = DVec3::new(f64::cos(phase), f64::sin(phase), 0.0);
        let point = outward * 6378.0 * 900.0;
        let nearer = (point - DVec3::X * AU).length_squared() / (AU * AU);
        let expected = 0.2 / 900.0 / 900.0 * (phase.sin() + (PI - phase) * phase.cos()) / PI * nearer;
        for found in
            [metered(&bodies, Sensor::at(point.into()), -outward), traced(&bodies, point, -outward, None, 9000)]
        {
            assert!((found / expected - 1.0).abs() < 0.04, "{phase}: {found} is not {expected}");
        }
    }
}

#[test]
fn level_ground_gives_a_wall_half_of_what_it_gives_a_ceiling() {
    let distant = Body::new(0, [1.0, 0.0, 1.0], Shape::distant(0.005)).with_star(Star::default());
    let bodies = [distant, bright(ball(1, [0.0; 3], 1737.0), 0.12)];
    let on = |normal: DVec3| metered(&bodies, Sensor::at([0.0, 0.0, 1737.002]), normal) / (0.12 * 0.5_f64.sqrt());
    for (normal, share) in [(DVec3::NEG_Z, 1.0), (DVec3::X, 0.5), (DVec3::Y, 0.5), (DVec3::Z, 0.0)] {
        assert!((on(normal) - share).abs() < 0.01, "{normal}: {}", on(normal));
    }
}

#[test]
fn shine_matches_the_reference_at_any_height_and_phase() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut planet = bright(Body::new(1, [0.0; 3], Shape::ellipsoid(7000.0, 6300.0)), 0.4);
    planet.orientation = DQuat::from_rotation_x(0.5).to_array();
    let bodies = [sun(), planet];
    for distance in [7010.0, 7400.0, 10_000.0, 30_000.0] {
        for phase in [0.3, 1.2, 1.55, 1.75] {
            let outward = DQuat::from_rotation_x(rng.f64() * 6.0) * DVec3::new(f64::cos(phase), f64::sin(phase), 0.0);
            check(&bodies, outward * distance, &mut rng);
        }
    }
    assert_eq!(metered(&bodies, Sensor::at([-7400.0, 0.0, 0.0]), DVec3::X), 0.0);
}

#[test]
fn shine_dims_over_the_shadow_of_a_moon_or_a_mesh_and_behind_a_globe() {
    let mut rng = fastrand::Rng::with_seed(4);
    let (mut bodies, point) = (vec![sun(), bright(ball(1, [0.0; 3], 6378.0), 0.3)], DVec3::new(6778.0, 0.0, 0.0));
    let clear = check(&bodies, point, &mut rng);
    for shape in [Shape::sphere(1737.0), Shape::mesh(&crate::meter::cube(), 1500.0)] {
        bodies.truncate(2);
        bodies.push(Body::new(2, [362_000.0, 0.0, 300.0], shape));
        assert!(check(&bodies, point, &mut rng) < 0.3 * clear);
    }
    bodies[2] = ball(2, [0.0, 380_000.0, 0.0], 1737.0);
    let beside_the_moon = |y: f64| metered(&bodies, Sensor::at([0.0, y, 0.0]), DVec3::NEG_Y);
    assert!(beside_the_moon(378_000.0) > 1e-5 && beside_the_moon(382_000.0) == 0.0);
}

#[test]
fn rings_and_their_globe_light_each_other_as_the_reference_says() {
    let mut rng = fastrand::Rng::with_seed(5);
    let (bodies, meter) = ([sun(), saturn(0.4)], LightMeter::new(None).unwrap());
    let turn = DQuat::from_array(bodies[1].orientation);
    let radii = DVec3::new(60_268.0, 60_268.0, 54_364.0);
    for part in [Part::Solid, Part::Rings] {
        let place = |_| {
            let unit = scatter(&mut rng).normalize();
            match part {
                Part::Solid => (unit * radii, turn * (unit / radii).normalize()),
                _ => (
                    unit.with_z(0.0).normalize() * (76_000.0 + 59_000.0 * rng.f64()),
                    turn * DVec3::Z * unit.z.signum(),
                ),
            }
        };
        let places: Vec<(DVec3, DVec3)> = (0..24).map(place).collect();
        let sensors: Vec<_> =
            places.iter().map(|&(own, normal)| (Sensor::on(1, part, own.into()), normal.into())).collect();
        let truths: Vec<f64> =
            places.iter().map(|&(own, normal)| traced(&bodies, turn * own, normal, Some((1, part)), 8000)).collect();
        let brightest = truths.iter().copied().fold(0.0, f64::max);
        assert!(brightest > 0.01, "{brightest}");
        for (found, truth) in meter.shine(&bodies, 0, &sensors).unwrap().into_iter().zip(truths) {
            assert!((found[1] - truth).abs() < 0.06 * truth + 0.03 * brightest, "{part:?}: {found:?} is not {truth}");
        }
    }
    for point in [[0.0, 110_000.0, 50.0], [30_000.0, 100_000.0, 40_000.0], [-200_000.0, 300_000.0, 150_000.0]] {
        assert!(check(&bodies, turn * DVec3::from(point), &mut rng) > 1e-3);
    }
}

#[test]
fn a_fleet_shares_its_shine_which_is_kept_for_many_frames_and_stays_right() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut bodies = vec![sun(), bright(ball(1, [0.0; 3], 6378.0), 0.3)];
    let offsets: Vec<DVec3> = (0..200).map(|_| scatter(&mut rng) * 2.0).collect();
    let (mut shines, mut worked_out) = (Shines::default(), 0);
    for frame in 0..300 {
        // Toward the terminator, at 30 frames a second. Then the ground turns dark.
        let outward = DQuat::from_rotation_z(1.5 + f64::from(frame) * 3.8e-5) * DVec3::X;
        bodies[1].albedo = [if frame < 290 { 0.3 } else { 0.1 }; 3];
        bodies.truncate(2);
        bodies.extend(
            offsets
                .iter()
                .zip(2..)
                .map(|(offset, id)| Body::new(id, (outward * 6778.0 + offset).into(), Shape::receiver(0.05))),
        );
        let camera = camera((outward * 6790.0).into(), [0.0; 3], 0.8);
        shines.update(&Frame::new(f64::from(frame) / 30.0, &bodies, &[camera]), None).unwrap();
        worked_out += shines.worked_out();
        assert!((2..202).all(|ship| shines.group(ship).is_some() && shines.group(ship) == shines.group(2)));
        let kept = shines.on(2, 0).irradiance([0.0; 3], (-outward).into())[1];
        assert!((kept / metered(&bodies, Sensor::of(2), -outward) - 1.0).abs() < 0.012, "{frame}");
    }
    assert!((10..25).contains(&worked_out), "{worked_out}");
}

#[test]
fn shine_is_finite_wherever_a_sensor_is_and_nonsense_is_refused() {
    let mut bodies = vec![sun(), saturn(0.0), bright(ball(2, [90_000.0, 0.0, 0.0], 50.0), 1.0)];
    for point in
        [[0.0; 3], [60_268.0, 0.0, 0.0], [0.0, 0.0, 54_364.0], [90_000.0, 0.0, 0.0], [0.0, 0.0, 9e4], [AU, 0.0, 0.0]]
    {
        for normal in DVec3::AXES {
            assert!((0.0..1.5).contains(&metered(&bodies, Sensor::at(point), -normal)), "{point:?}");
        }
    }
    let meter = LightMeter::new(None).unwrap();
    assert!(meter.shine(&bodies, 0, &[(Sensor::of(2), [0.0; 3])]).is_err());
    bodies[2].albedo[0] = f64::NAN;
    assert!(meter.shine(&bodies, 0, &[]).unwrap_err().to_string().contains("albedos"));
}
