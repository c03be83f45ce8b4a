//! What a game sees of the library at close range: masks, refits and degraded light.

use antumbra::{Body, Cause, Controller, Frame, Mesh, Part, Plan, Settings, Shape, Tier};

use crate::world::*;

fn plate(id: u64, position: [f64; 3], half: f64) -> Body {
    let corners = [[0.0, -1.0, -1.0], [0.0, 1.0, -1.0], [0.0, 1.0, 1.0], [0.0, -1.0, 1.0]];
    Body::new(id, position, Shape::mesh(&Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap(), half))
}

/// A small square over a large one.
fn awning() -> Mesh {
    let square = |x: f32, half: f32| [[x, -half, -half], [x, half, -half], [x, half, half], [x, -half, half]];
    let faces = [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]];
    Mesh::new(&[square(0.0, 1.0), square(0.5, 0.3)].concat(), &faces).unwrap()
}

fn plan<'a>(controller: &'a mut Controller, bodies: &[Body], eye: [f64; 3]) -> &'a Plan {
    controller.update(&Frame::new(0.0, bodies, &[camera(eye, bodies[1].position, 0.8)])).unwrap()
}

#[test]
fn masks_leave_casters_to_the_host_and_take_effect_at_once() {
    let mut bodies =
        vec![sun(), plate(1, [0.0; 3], 0.03), plate(2, [0.01, 0.0, 0.0], 0.005), ball(3, [3e3, 6e3, 0.0], 6e3)];
    (bodies[2].caster_mask, bodies[3].caster_mask) = (0b10, 0b01);
    let mut controller = Controller::new(Settings::default()).unwrap();
    for (mask, casters) in [(0b01, vec![3]), (0b11, vec![2, 3]), (0b10, vec![2]), (0, vec![])] {
        bodies[1].receiver_mask = mask;
        let listed = |pairs: &[antumbra::Pair]| -> Vec<u64> {
            pairs.iter().filter(|pair| pair.receiver == 1).map(|pair| pair.caster).collect()
        };
        assert_eq!(listed(&plan(&mut controller, &bodies, [0.1, 0.0, 0.0]).pairs), casters);
        assert_eq!(listed(&antumbra::pairs(&bodies, None).unwrap()), casters);
    }
}

#[test]
fn a_small_thing_on_a_globe_is_dark_at_night_without_texels() {
    let bodies = [sun(), Body::new(1, [-6378.001, 0.0, 0.0], Shape::receiver(0.001)), ball(2, [0.0; 3], 6378.0)];
    let mut controller = Controller::new(Settings::default()).unwrap();
    let shade = &plan(&mut controller, &bodies, [-6378.01, 0.0, 0.0]).shades_of(0, 1, Part::Solid)[0];
    assert_eq!((shade.tier, shade.light), (Tier::Constant, Some([0.0; 3])));
}

#[test]
fn a_receiver_is_fitted_anew_when_a_caster_goes() {
    let mut bodies = vec![sun(), ball(1, [0.0; 3], 1.0), ball(2, [2.0, 0.0, 0.0], 0.02), ball(3, [2.0, 0.5, 0.5], 0.4)];
    let area = |plan: &Plan| plan.slices_of(0, 1, Part::Solid)[0].size.iter().product::<u32>();
    let (mut controller, eye) = (Controller::new(Settings::default()).unwrap(), [3.0, -1.5, 0.0]);
    let before = area(plan(&mut controller, &bodies, eye));
    bodies.pop();
    let (after, fresh) = (
        area(plan(&mut controller, &bodies, eye)),
        area(plan(&mut Controller::new(Settings::default()).unwrap(), &bodies, eye)),
    );
    assert!(after == fresh && 10 * after < before, "{before}, {after}, {fresh}");
}

#[test]
fn a_host_is_told_when_and_by_how_much_light_is_degraded() {
    let error = |receiver: Body, mib: u64| {
        let mut settings = Settings::default();
        settings.atlas_bytes = mib << 20;
        let bodies = [sun(), receiver, plate(2, [0.01, 0.0, 0.0], 0.02)];
        let mut controller = Controller::new(settings).unwrap();
        let plan = plan(&mut controller, &bodies, [0.06, 0.03, 0.0]);
        assert_eq!(plan.stats.worst_error, plan.shades.iter().map(|shade| shade.error).fold(0.0, f64::max));
        (plan.shades_of(0, 1, Part::Solid)[0].error, plan.slices_of(0, 1, Part::Solid)[0].resolution)
    };
    assert_eq!(error(plate(1, [0.0; 3], 0.03), 64), (0.006, 1.0));
    let (coarse, resolution) = error(plate(1, [0.0; 3], 0.03), 1);
    assert!(resolution < 0.7 && (coarse - 0.003 * (1.0 + resolution.powi(-2))).abs() < 1e-9, "{coarse}, {resolution}");
    // Without a mesh, nothing says which side of the caster its faces are on.
    assert_eq!(error(Body::new(1, [0.0; 3], Shape::receiver(0.03)), 64).0, 1.0);
}

#[test]
fn a_boulder_that_is_a_speck_from_a_planets_centre_still_shades_its_ground() {
    let bodies = [sun(), ball(1, [6000.004, 0.0, 0.0], 0.003), ball(2, [0.0; 3], 6000.0)];
    let mut controller = Controller::new(Settings::default()).unwrap();
    assert_eq!(plan(&mut controller, &bodies, [6000.02, 0.02, 0.0]).tier(0, 2, Part::Solid), Tier::Own);
}

#[test]
fn the_reference_lights_a_small_mesh_far_from_the_origin() {
    let mut bodies = [sun(), plate(1, [-AU, 0.0, 0.0], 0.002)];
    bodies[1].orientation = glam::DQuat::from_rotation_y(0.7).into();
    let reference = antumbra::Reference::new(&bodies, None).unwrap().with_rays(4);
    for step in 0..20 {
        let on_face = glam::DQuat::from_rotation_y(0.7) * glam::DVec3::Z * 1e-4 * f64::from(step - 10);
        assert_eq!(reference.light(0, [on_face.x - AU, 0.0, on_face.z], Some((1, Part::Solid))).unwrap(), [1.0; 3]);
    }
}

#[test]
fn a_mesh_shades_itself_only_for_a_host_that_asks() {
    let mut bodies = [sun(), Body::new(1, [0.0; 3], Shape::mesh(&awning(), 0.01))];
    let mut controller = Controller::new(Settings::default()).unwrap();
    assert!(!bodies[1].shades_itself);
    for (asks, mask) in [(false, 1), (true, 1), (true, 0), (true, 1), (false, 1)] {
        (bodies[1].shades_itself, bodies[1].receiver_mask) = (asks, mask);
        let shades = plan(&mut controller, &bodies, [0.02, 0.02, 0.0]).shades_of(0, 1, Part::Solid);
        let causes: Vec<Cause> = shades.iter().map(|shade| shade.cause).collect();
        assert_eq!(causes, if asks && mask == 1 { vec![Cause::Hull] } else { vec![] });
    }
}

#[test]
fn a_shadow_slides_over_a_small_ship_without_a_redraw_in_every_frame() {
    let mut controller = Controller::new(Settings::default()).unwrap();
    let cameras = [camera([5.0, 2.0, 0.0], [0.0; 3], 0.8)];
    let mut caster = plate(2, [1.0, -0.04, 0.0], 0.02);
    let mut frame = |number: u32| {
        caster.position[1] += 0.0003;
        let bodies = [sun(), Body::new(1, [0.0; 3], Shape::receiver(0.03)), caster.clone()];
        controller.update(&Frame::new(0.017 * f64::from(number), &bodies, &cameras)).unwrap().stats.slices_drawn
    };
    assert!((1..20).contains(&(0..100).map(&mut frame).sum::<u32>()));
}

/// The texels that are painted after a change, in a paused scene, and by a controller that starts with it.
fn painted_after(bodies: &mut [Body], eye: [f64; 3], change: impl FnOnce(&mut [Body])) -> [u64; 2] {
    let mut controllers = [(); 2].map(|()| Controller::new(Settings::default()).unwrap());
    plan(&mut controllers[0], bodies, eye);
    change(bodies);
    controllers.map(|mut controller| plan(&mut controller, bodies, eye).stats.texels_drawn)
}

#[test]
fn no_tile_outlasts_the_shadow_that_it_shows() {
    let moons = [ball(2, [1500.0, 0.0, 0.0], 10.0), ball(3, [1500.0, 30.0, 0.0], 10.0)];
    let bodies = || [&[sun(), ball(1, [0.0; 3], 1000.0)], &moons[..]].concat();
    let eye = [1150.0, 0.0, 0.0];
    let [out_of_sight, _] = painted_after(&mut bodies(), eye, |bodies| bodies[2].position[2] += 600.0);
    assert!(out_of_sight > 0);

    let mut prolate = bodies()[..3].to_vec();
    prolate[2].shape = Shape::ellipsoid(10.0, 20.0);
    let [fatter, fresh] = painted_after(&mut prolate, eye, |bodies| bodies[2].shape = Shape::ellipsoid(15.0, 20.0));
    assert!(2 * fatter > fresh, "{fatter} of {fresh}");

    let mesh = awning();
    let mut ship = [sun(), Body::new(1, [0.0; 3], Shape::mesh(&mesh, 0.01))];
    ship[1].shades_itself = true;
    let [larger, fresh] = painted_after(&mut ship, [0.1, 0.1, 0.0], |ship| ship[1].shape = Shape::mesh(&mesh, 0.04));
    assert!(2 * larger > fresh, "{larger} of {fresh}");
}

#[test]
fn a_limit_on_painting_comes_to_rest_in_a_full_atlas() {
    let mut settings = Settings::default();
    (settings.atlas_bytes, settings.paint_limit) = (256 << 10, Some(8192));
    let bodies = [sun(), ball(1, [0.0; 3], 1000.0), ball(2, [1200.0, 0.0, 0.0], 100.0)];
    let mut controller = Controller::new(settings).unwrap();
    let cameras = vec![camera([1200.0, 200.0, 0.0], [0.0; 3], 0.8); 4];
    let frames: Vec<_> =
        (0..20).map(|_| controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap().stats).collect();
    assert_eq!((frames[19].slices_coarse, frames[19].texels_drawn), (0, 0), "{frames:?}");
    assert!(frames[0].slices_coarse > 0 && frames[19].atlas_full, "{frames:?}");
}
