//! Light for gameplay, against the reference and closed forms.

use std::f64::consts::TAU;

use antumbra::{Band, Body, Error, LightMeter, Mesh, Part, Reference, Rings, Sensor, Shape, Sheet, Star};
use glam::{DQuat, DVec3};

use crate::world::*;

pub fn cube() -> Mesh {
    let corners: Vec<[f32; 3]> =
        (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit > 0 { 1.0 } else { -1.0 })).collect();
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Mesh::new(&corners, &quads.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat()).unwrap()
}

#[test]
fn any_casters_under_any_star_give_the_light_of_the_reference() {
    let mut rng = fastrand::Rng::with_seed(5);
    let sheet = Sheet::trace(3, &[true, false, true, true, true, false, false, true, true], 0.0).unwrap();
    let rings = Rings::new(&[Band::new(1.2, 1.6, 0.7), Band::new(1.7, 2.2, 2.0)]).unwrap();
    let mut partial = 0;
    for case in 0..120 {
        let angle = [0.002, 0.01, 0.1][case % 3];
        let star = if case % 2 == 0 {
            Body::new(0, [2.0, 0.0, 0.0], Shape::distant(angle))
        } else {
            ball(0, [1e7, 0.0, 0.0], 1e7 * angle)
        };
        let mut bodies = vec![star.with_star(Star::default())];
        let (depth, speed) = (3.0 * 100f64.powf(rng.f64()), (case % 5 == 0).then_some(1e4));
        for id in 1..rng.u64(2..12) {
            let shapes =
                [Shape::sphere(1.0), Shape::ellipsoid(1.0, 0.8), Shape::mesh(&cube(), 0.6), Shape::sheet(&sheet, 0.6)];
            let aside = scatter(&mut rng) * (1.0 + depth * angle) * id as f64;
            let mut body =
                Body::new(id, aside.with_x(depth * (1.0 + rng.f64())).into(), shapes[rng.usize(..4)].clone());
            body.orientation = DQuat::from_scaled_axis(scatter(&mut rng) * 2.0).into();
            (body.velocity, body.rings) = (scatter(&mut rng).into(), (rng.usize(..5) == 0).then(|| rings.clone()));
            bodies.push(body);
        }
        let points: Vec<[f64; 3]> = (0..12).map(|_| (scatter(&mut rng) * 1.5).into()).collect();
        let sensors: Vec<Sensor> = points.iter().map(|&point| Sensor::at(point)).collect();
        let lights = LightMeter::new(speed).unwrap().light(&bodies, 0, &sensors).unwrap();
        for (point, light) in points.into_iter().zip(lights) {
            let truth = Reference::new(&bodies, speed).unwrap().light(0, point, None).unwrap();
            assert!(DVec3::from(light).abs_diff_eq(truth.into(), 0.01), "case {case}: {light:?} is not {truth:?}");
            partial += usize::from((0.02..0.98).contains(&truth[1]));
        }
    }
    assert!(partial > 250, "{partial}");
}

#[test]
fn a_sensor_turns_with_its_body_and_is_shaded_by_its_other_part_and_its_own_hull() {
    let mut planet = ball(1, [0.0; 3], 6000.0).with_rings(Rings::new(&[Band::new(7000.0, 12_000.0, 1.0)]).unwrap());
    planet.orientation = DQuat::from_rotation_y(0.5).into();
    let mut ship = Body::new(2, [0.0, 1e5, 0.0], Shape::mesh(&cube(), 0.1));
    ship.orientation = DQuat::from_rotation_z(TAU / 2.0).into();
    let under_rings = DVec3::new(0.99, 0.0, -0.1).normalize() * 6000.0;
    let (sensors, greens): (Vec<Sensor>, Vec<f64>) = [
        (Sensor::of(1), 1.0),
        (Sensor::on(1, Part::Rings, [-6000.0, 4000.0, 0.0]), 0.0),
        (Sensor::on(1, Part::Rings, [9000.0, 0.0, 0.0]), 1.0),
        (Sensor::on(1, Part::Solid, under_rings.into()), (-1.0 / 0.5f64.sin()).exp()),
        (Sensor::at([-6000.0, 0.0, 0.0]), 0.0),
        (Sensor::of(2), 1.0),
        (Sensor::on(2, Part::Solid, [-0.1, 0.0, 0.0]), 1.0),
        (Sensor::on(2, Part::Solid, [0.1, 0.0, 0.0]), 0.0),
    ]
    .into_iter()
    .unzip();
    let (bodies, mut meter) = ([sun(), planet, ship], LightMeter::new(None).unwrap());
    for ((light, green), sensor) in meter.light(&bodies, 0, &sensors).unwrap().into_iter().zip(greens).zip(sensors) {
        assert!((light[1] - green).abs() < 0.005, "{sensor:?}: {light:?} is not {green}");
        assert_eq!(meter.light(&bodies, 0, &[sensor]).unwrap(), [light]);
    }
}

#[test]
fn passages_of_a_circular_orbit_come_at_their_closed_form_times() {
    let (angle, period) = (0.00465, 5580.0);
    let star = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(angle)).with_star(Star::default());
    let mut looks = 0;
    let mut world = |time: f64| {
        let (sin, cos) = (time / period * TAU).sin_cos();
        looks += 1;
        vec![
            star.clone(),
            ball(1, [0.0; 3], 6378.0),
            Body::new(2, [6800.0 * cos, 6800.0 * sin, 0.0], Shape::receiver(0.1)),
        ]
    };
    let dusk = (TAU / 2.0 - (6378.0f64 / 6800.0).asin()) / TAU * period;
    let half_penumbra = angle / TAU * period;
    let mut meter = LightMeter::new(None).unwrap();
    let year = 3e7;
    for (level, from, time, entering, within) in [
        (0.5, 0.0, dusk, true, 0.04),
        (0.5, dusk + 1.0, period - dusk, false, 0.04),
        (0.9999, 0.0, dusk - half_penumbra, true, 0.1),
        (0.0001, 0.0, dusk + half_penumbra, true, 0.1),
        (0.5, 100.0 * period, 100.0 * period + dusk, true, 0.04),
    ] {
        let found = meter.next_passage(&mut world, 0, Sensor::of(2), level, from..from + year).unwrap().unwrap();
        assert!((found.time - time).abs() < within && found.entering == entering, "{found:?} is not at {time}");
    }
    assert_eq!(meter.next_passage(&mut world, 0, Sensor::of(2), 0.5, 0.0..dusk - 1.0), Ok(None));
    assert!(looks < 1500, "{looks}");
}

#[test]
fn a_shadow_of_a_second_is_found_in_a_day_and_so_is_nightfall_under_a_turning_star() {
    let star = |toward: [f64; 3]| Body::new(0, toward, Shape::distant(0.00465)).with_star(Star::default());
    let mut meter = LightMeter::new(None).unwrap();
    let flyby = |time: f64| {
        vec![star([1.0, 0.0, 0.0]), Body::new(1, [5.0, 2.0 * (time - 50_000.0), 0.0], Shape::mesh(&cube(), 1.0))]
    };
    let found = meter.next_passage(flyby, 0, Sensor::at([0.0; 3]), 0.5, 0.0..86_400.0).unwrap().unwrap();
    assert!((found.time - 49_999.5).abs() < 0.005, "{found:?}");
    let day = |time: f64| {
        vec![star([(time * TAU / 86_400.0).cos(), (time * TAU / 86_400.0).sin(), 0.0]), ball(1, [0.0; 3], 6000.0)]
    };
    let found = meter.next_passage(day, 0, Sensor::at([6000.0, 0.0, 0.0]), 0.5, 0.0..1e6).unwrap().unwrap();
    assert!((found.time - 21_600.0).abs() < 1.0, "{found:?}");
}

#[test]
fn a_wrong_id_or_a_nan_is_an_error() {
    let (bodies, mut meter, here) = (eclipse(), LightMeter::new(None).unwrap(), Sensor::at([0.0; 3]));
    let reference = Reference::new(&bodies, None).unwrap();
    for star in [1, 77] {
        assert_eq!(
            meter.light(&bodies, star, &[]).unwrap_err().to_string(),
            format!("body {star}: no star has this id")
        );
        assert!(matches!(reference.light(star, [0.0; 3], None), Err(Error::Body { id, .. }) if id == star));
        assert!(meter.next_passage(|_| eclipse(), star, here, 0.5, 0.0..1.0).is_err());
    }
    assert!(matches!(meter.light(&bodies, 0, &[Sensor::of(9)]), Err(Error::Body { id: 9, .. })));
    assert!(matches!(reference.light(0, [0.0; 3], Some((9, Part::Solid))), Err(Error::Body { id: 9, .. })));
    let nan = [0.0, f64::NAN, 0.0];
    assert!(reference.light(0, nan, None).is_err());
    for sensor in [Sensor::at(nan), Sensor::on(1, Part::Solid, nan)] {
        assert!(meter.light(&bodies, 0, &[sensor]).is_err());
    }
    for (level, times) in [(f64::NAN, 0.0..1.0), (1.0, 0.0..1.0), (0.5, 1.0..0.0), (0.5, 0.0..f64::INFINITY)] {
        assert!(meter.next_passage(|_| eclipse(), 0, here, level, times).is_err());
    }
    for (toward, angle) in [([0.0; 3], 0.01), ([1.0; 3], 0.0), ([1.0; 3], f64::NAN), ([1.0; 3], 2.0)] {
        assert!(
            meter.light(&[Body::new(0, toward, Shape::distant(angle)).with_star(Star::default())], 0, &[]).is_err()
        );
    }
    assert!(antumbra::pairs(&[Body::new(0, [1.0; 3], Shape::distant(0.01))], None).is_err());
}

#[test]
fn a_ship_that_sets_off_is_not_missed_and_one_that_spins_about_the_star_costs_little() {
    let star = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.00465)).with_star(Star::default());
    let mut meter = LightMeter::new(None).unwrap();
    for leaves in [30_000.0, 30_400.0, 30_900.0] {
        let ship =
            |time: f64| Body::new(2, [-5000.0, 3000.0 - 8.0 * (time - leaves).max(0.0), 0.0], Shape::receiver(0.1));
        let world = |time: f64| vec![star.clone(), ball(1, [0.0; 3], 1737.0), ship(time)];
        let found = meter.next_passage(world, 0, Sensor::of(2), 0.5, 0.0..86_400.0).unwrap().unwrap();
        assert!((found.time - leaves - 1263.0 / 8.0).abs() < 0.1, "{found:?}");
    }
    let (mut station, mut looks) = (Body::new(1, [0.0; 3], Shape::mesh(&cube(), 1.0)), 0);
    let spinning = |time: f64| {
        (station.orientation, looks) = (DQuat::from_rotation_x(0.2 * time).into(), looks + 1);
        vec![star.clone(), station.clone()]
    };
    assert_eq!(
        meter.next_passage(spinning, 0, Sensor::on(1, Part::Solid, [1.0, 0.5, 0.0]), 0.5, 0.0..86_400.0),
        Ok(None)
    );
    assert!(looks < 200, "{looks}");
}

#[test]
fn refracted_light_reaches_the_face_of_a_hull_that_is_turned_to_it() {
    let mut earth = ball(1, [0.0; 3], 6378.0);
    (earth.shadow_height, earth.refraction) =
        (75.0, antumbra::Refraction::new([(0.0, 0.02, [0.1; 3]), (40.0, 0.0, [1.0; 3])]).ok());
    let bodies = [sun(), earth, Body::new(2, [-384_000.0, 4000.0, 0.0], Shape::mesh(&cube(), 0.1))];
    let sensors =
        [Sensor::of(2), Sensor::on(2, Part::Solid, [0.1, 0.0, 0.0]), Sensor::on(2, Part::Solid, [-0.1, 0.0, 0.0])];
    let [whole, front, back] = LightMeter::new(None).unwrap().light(&bodies, 0, &sensors).unwrap()[..] else {
        panic!()
    };
    assert!(
        whole[0] > 1e-5 && (front[0] / whole[0] - 1.0).abs() < 0.01 && back == [0.0; 3],
        "{whole:?}, {front:?}, {back:?}"
    );
}
