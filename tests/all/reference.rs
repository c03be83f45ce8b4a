//! The f64 reference against closed forms.

use std::f64::consts::PI;

use antumbra::{Band, Body, LimbDarkening, Mesh, Part, Reference, Rings, Shape, Sheet, Star};
use glam::DQuat;

use crate::world::ball;

/// The light at the origin from a star of radius 0.001 radians at +X. A unit at x = 1000 looks as large as it.
fn light(u: f64, casters: &[Body]) -> f64 {
    let star = ball(0, [1e9, 0.0, 0.0], 1e6).with_star(Star::new(LimbDarkening::Linear(u)));
    Reference::new(&[&[star], casters].concat(), None).unwrap().light(0, [0.0; 3], None).unwrap()[1]
}

/// What is left of an even unit disc behind one of radius k at the distance s.
pub fn lens(k: f64, s: f64) -> f64 {
    let segment = |own: f64, other: f64| {
        let angle = ((s * s + own * own - other * other) / (2.0 * s * own)).clamp(-1.0, 1.0).acos();
        own * own * (angle - angle.sin() * angle.cos())
    };
    1.0 - (segment(1.0, k) + segment(k, 1.0)) / PI
}

fn turned(mut body: Body, about_y: f64) -> Body {
    body.orientation = DQuat::from_rotation_y(about_y).to_array();
    body
}

#[track_caller]
fn near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-3, "{found} is not {expected}");
}

#[test]
fn an_even_disc_loses_the_area_of_the_lens() {
    for k in [0.1, 0.5, 0.999, 1.0, 1.5, 20.0] {
        for share in [0.01, 0.3, 0.6, 0.9, 0.97, 1.1] {
            let s = share * (1.0 + k);
            near(light(0.0, &[ball(1, [1000.0, s, 0.0], k)]), lens(k, s));
        }
    }
}

#[test]
fn a_centred_caster_takes_the_bright_middle_of_a_darkened_disc() {
    for (u, k) in [(0.6, 0.3_f64), (0.6, 0.9), (1.0, 0.5)] {
        let taken = (1.0 - u) * k * k + 2.0 * u / 3.0 * (1.0 - (1.0 - k * k).powf(1.5));
        near(light(u, &[ball(1, [1000.0, 0.0, 0.0], k)]), 1.0 - taken / (1.0 - u / 3.0));
    }
}

#[test]
fn casters_over_the_same_part_of_the_star_count_once() {
    near(light(0.0, &[ball(1, [1000.0, 0.2, 0.0], 0.5), ball(2, [3000.0, 0.6, 0.0], 1.5)]), 0.75);
    near(light(0.0, &[ball(1, [1000.0, 0.5, 0.0], 0.4), ball(2, [3000.0, -1.5, 0.0], 1.2)]), 0.68);
}

#[test]
fn a_flattened_caster_takes_the_area_of_its_ellipse() {
    let flat = Body::new(1, [1000.0, 0.0, 0.0], Shape::ellipsoid(0.8, 0.4));
    near(light(0.0, std::slice::from_ref(&flat)), 1.0 - 0.8 * 0.4);
    near(light(0.0, &[turned(flat, PI / 2.0)]), 1.0 - 0.8 * 0.8);
}

#[test]
fn rings_dim_by_their_slant_depth() {
    let rings = Rings::new(&[Band::new(100.0, 300.0, 0.3)]).unwrap();
    for elevation in [0.1, 0.5, PI / 2.0] {
        let body = Body::new(1, [1000.0, 200.0, 0.0], Shape::point()).with_rings(rings.clone());
        near(light(0.6, &[turned(body, elevation)]), (-0.3 / elevation.sin()).exp());
    }
}

#[test]
fn sheets_and_meshes_take_their_own_area() {
    let frame = Sheet::trace(3, &[true, true, true, true, false, true, true, true, true], 0.0).unwrap();
    let sheet = turned(Body::new(1, [1000.0, 0.0, 0.0], Shape::sheet(&frame, 0.4)), PI / 2.0);
    near(light(0.0, &[sheet]), 1.0 - 8.0 * 0.16 / PI);
    let triangle = Mesh::new(&[[0.0; 3], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], &[[0, 1, 2]]).unwrap();
    near(light(0.0, &[Body::new(1, [1000.0, 0.0, 0.0], Shape::mesh(&triangle, 0.9))]), 1.0 - 0.405 / PI);
}

#[test]
fn a_caster_counts_where_it_was_when_the_light_passed() {
    let star = ball(0, [1e9, 0.0, 0.0], 1e6).with_star(Star::new(LimbDarkening::Linear(0.0)));
    let mut caster = ball(1, [1000.0, 10.0, 0.0], 0.5);
    caster.velocity = [0.0, 1.0, 0.0];
    let bodies = [star, caster];
    let light = |speed| Reference::new(&bodies, speed).unwrap().light(0, [0.0; 3], None).unwrap()[1];
    near(light(None), 1.0);
    near(light(Some(100.0)), 0.75);
}

#[test]
fn a_globe_does_not_shade_its_own_surface() {
    let bodies = crate::world::eclipse();
    let light = |on| Reference::new(&bodies[..2], None).unwrap().light(0, [-6378.0, 0.0, 0.0], on).unwrap();
    assert_eq!((light(Some((1, Part::Solid))), light(None)), ([1.0; 3], [0.0; 3]));
}
