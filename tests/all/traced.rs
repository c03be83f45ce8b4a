//! Meshes under meshes, which the GPU traces: from every kind of camera, and beside the pages that stand in for that.

use antumbra::{Body, Camera, Controller, Frame, Mesh, Part, Reference, Settings, Shape, Star};
use glam::{DMat4, DQuat, DVec3, DVec4};

use crate::{meter::cube, reader::*, world::*};

/// A deck of 20×20 under an awning and a mast, as closed boxes in one mesh.
fn carrier() -> Mesh {
    let boxes = [
        ([0.0, 0.0, 0.0], [0.2, 10.0, 10.0]),
        ([6.0, 3.0, 1.0], [0.1, 2.0, 4.0]),
        ([4.0, -4.0, -3.0], [4.0, 0.4, 0.4]),
    ];
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let (mut corners, mut faces) = (Vec::new(), Vec::new());
    for (centre, half) in boxes {
        let first = corners.len() as u32;
        let side = |bits: u32, axis: usize| if bits >> axis & 1 > 0 { 1.0 } else { -1.0 };
        corners.extend((0..8).map(|bits| [0, 1, 2].map(|axis| centre[axis] + half[axis] * side(bits, axis))));
        faces
            .extend(quads.iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|face| face.map(|at| at + first)));
    }
    Mesh::new(&corners, &faces).unwrap()
}

/// The star is wide enough for every penumbra to span pixels.
fn docking() -> [Body; 3] {
    let star = Body::new(0, [1.0, 0.3, 0.2], Shape::distant(0.06)).with_star(Star::default());
    let mut ship = Body::new(1, [0.0; 3], Shape::mesh(&carrier(), 1.0));
    ship.shades_itself = true;
    let mut capsule = Body::new(2, [14.0, 0.0, 7.0], Shape::mesh(&cube(), 1.2));
    (capsule.orientation, capsule.receives_shadow) = (DQuat::from_rotation_x(0.5).into(), false);
    [star, ship, capsule]
}

/// The points of the deck at the centres of some pixels. They keep clear of the mast's foot.
fn on_deck(ship: &Body, world_from_view: DMat4, clip_from_view: DMat4) -> Vec<(DVec3, usize, Part)> {
    let point = |cell: i32| {
        let [x, y] = [f64::from(cell % 20 * 32 - 305) + 0.5, f64::from(cell / 20 * 24 - 229) + 0.5];
        let clip = |z: f64| DVec3::new(x / 320.0, y / 240.0, z);
        let [near, far] = [0.9, 0.5].map(|z| (world_from_view * clip_from_view.inverse()).project_point3(clip(z)));
        let point = near + (far - near) * ship.shape.first_face(near.into(), (far - near).into())?.0;
        let is_clear = (point.x - 0.2).abs() < 1e-6 && point.distance(DVec3::new(0.0, -4.0, -3.0)) > 3.5;
        is_clear.then_some((point, 1, Part::Solid))
    };
    (0..400).filter_map(point).collect()
}

#[test]
fn a_hull_is_exact_at_the_pixels_of_any_camera() {
    let (mut reader, bodies) = (Reader::new(), docking());
    let aside = looking(DVec3::new(16.0, -14.0, 3.0), DVec3::ZERO, DVec3::X);
    let parallel = DMat4::from_cols(DVec4::X / 11.0, DVec4::Y / 8.0, DVec4::Z * 0.001, DVec4::new(0.1, 0.0, 0.9, 1.0));
    let views = [
        (aside, perspective([1.8, 2.4], [0.0; 2])),
        (aside, perspective([-2.0, 3.0], [0.3, -0.1])),
        (aside, DMat4::from_rotation_z(0.7) * perspective([2.5, 2.5], [0.0; 2])),
        (aside, parallel),
        // Under the awning, with most of the ship beside or behind the eye.
        (looking(DVec3::new(3.0, 3.0, 2.0), DVec3::new(0.0, 1.0, -1.0), DVec3::X), perspective([0.9, 1.2], [0.0; 2])),
    ];
    for (number, (view, lens)) in views.into_iter().enumerate() {
        let cameras = [from_matrices(view, lens)];
        let partial = reader.check(&Frame::new(0.0, &bodies, &cameras), 0, &on_deck(&bodies[1], view, lens));
        assert!(partial > 3 && reader.shadows.last_plan().slices[0].unfiltered, "camera {number}: {partial}");
    }
}

#[test]
fn a_pair_of_eyes_shares_a_hulls_pages() {
    let (mut reader, bodies) = (Reader::new(), docking());
    let lens = perspective([1.8, 2.4], [0.0; 2]);
    let eyes = [2.0, 4.0].map(|z| looking(DVec3::new(16.0, -14.0, z), DVec3::ZERO, DVec3::X));
    let both = [Camera::covering(&eyes.map(|view| from_matrices(view, lens))).unwrap()];
    for view in eyes {
        let points = on_deck(&bodies[1], view, lens);
        let reference = Reference::new(&bodies, None).unwrap().with_rays(1024);
        let found = reader.read(&Frame::new(0.0, &bodies, &both), 0, &points);
        // A page's texels lie between the pixels, so a steep penumbra is held against its neighbourhood.
        for (&(point, ..), found) in points.iter().zip(found) {
            let truth =
                |step: DVec3| reference.light(0, (point + step * 0.04).into(), Some((1, Part::Solid))).unwrap()[1];
            let near = [DVec3::Y, -DVec3::Y, DVec3::Z, -DVec3::Z].map(truth);
            let [low, high] = [near.into_iter().fold(1.0, f64::min), near.into_iter().fold(0.0, f64::max)];
            assert!((low - 0.012..high + 0.012).contains(&found.y.into()), "{point}: {found} for {near:?}");
        }
    }
    assert!(reader.shadows.last_plan().slices[0].pages.is_some());
}

#[test]
fn pages_outlast_a_spin_about_the_stars_direction() {
    let (mut controller, mut bodies) = (Controller::new(Settings::default()).unwrap(), docking());
    let eyes = [Camera::covering(&[0.0, 0.1].map(|z| camera([300.0, 0.0, z], [0.0; 3], 0.8))).unwrap()];
    let mut redraws = |axis: DVec3| {
        let mut frame = |number: u32| {
            bodies[1].orientation = DQuat::from_axis_angle(axis.normalize(), 0.1 * f64::from(number)).into();
            controller.update(&Frame::new(0.0, &bodies[..2], &eyes)).unwrap().stats.slices_drawn
        };
        (0..9).map(&mut frame).sum::<u32>()
    };
    assert_eq!([DVec3::new(1.0, 0.3, 0.2), DVec3::Z].map(&mut redraws), [1, 8]);
}

#[test]
fn a_small_ship_under_a_far_one_is_exact_throughout_its_sphere() {
    let (mut reader, mut rng) = (Reader::new(), fastrand::Rng::with_seed(1));
    let star = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.005)).with_star(Star::default());
    // The penumbra spans 24 pixels. A narrower one is exact only within a pixel, which `check` does not grant.
    let mut caster = Body::new(2, [300.0, 0.9, 0.4], Shape::mesh(&cube(), 0.6));
    (caster.orientation, caster.receives_shadow) = (DQuat::from_rotation_x(0.5).into(), false);
    let mut ship = Body::new(1, [0.0; 3], Shape::mesh(&cube(), 1.0));
    ship.casts_shadow = false;
    let bodies = [star, ship, caster];
    let points: Vec<_> = (0..100).map(|_| (scatter(&mut rng), 1, Part::Solid)).collect();
    let cameras = [camera([40.0, 60.0, 0.0], [0.0; 3], 0.8)];
    assert!(reader.check(&Frame::new(0.0, &bodies, &cameras), 0, &points) > 30);
    let slice = &reader.shadows.last_plan().slices[0];
    assert!(slice.traced && !slice.on_mesh);
}

#[test]
fn a_picture_that_is_larger_than_a_layer_has_exact_pages_until_it_moves() {
    let mut settings = Settings::default();
    settings.atlas_bytes = 4 << 20;
    let (mut controller, mut bodies) = (Controller::new(settings).unwrap(), docking());
    let cameras = [camera([16.0, -14.0, 3.0], [0.0; 3], 0.8)];
    let mut next = |frame: u32| {
        bodies[1].orientation = DQuat::from_rotation_z(0.01 * f64::from(frame)).into();
        let plan = controller.update(&Frame::new(frame.into(), &bodies, &cameras)).unwrap();
        (plan.slices[0].traced, plan.stats.worst_error > 0.0061)
    };
    assert_eq!([0, 1, 2, 3].map(&mut next), [(false, false), (false, false), (true, true), (true, true)]);
}

#[test]
fn a_bundle_that_would_overfill_a_block_from_its_end_says_so_and_is_traced_from_aside() {
    // They stand in one place on a deck that is otherwise bare, so few lie over its mean texel.
    let (mut corners, mut faces) = (vec![[0.2, -10.0, -10.0], [0.2, 30.0, -10.0], [0.2, -10.0, 30.0]], vec![[0, 1, 2]]);
    let mut rng = fastrand::Rng::with_seed(2);
    for blade in 1..=9000 {
        let (foot, height) = (scatter(&mut rng).as_vec3() * 0.1, 3.0 + 3.0 * blade as f32 / 9000.0);
        let tip = foot + (scatter(&mut rng).with_x(0.0).normalize() * 0.03).as_vec3();
        corners.extend([foot, foot + 0.02, tip].map(|corner| corner.with_x(height).to_array()));
        faces.push([0, 1, 2].map(|corner| 3 * blade + corner));
    }
    let mut ship = Body::new(1, [0.0; 3], Shape::mesh(&Mesh::new(&corners, &faces).unwrap(), 1.0));
    ship.shades_itself = true;
    let under = |toward_star: [f64; 3]| {
        let bodies = [Body::new(0, toward_star, Shape::distant(0.01)).with_star(Star::default()), ship.clone()];
        let mut controller = Controller::new(Settings::default()).unwrap();
        let plan = controller.update(&Frame::new(0.0, &bodies, &[camera([9.0, -12.0, 1.0], [0.0; 3], 0.8)])).unwrap();
        (plan.slices[0].traced, plan.stats.worst_error == 1.0)
    };
    assert_eq!([[1.0, 0.0, 0.0], [1.0, 0.0, 1.0]].map(under), [(false, true), (true, false)]);
}

/// Ships of 8 pixels that fly together, a few of them in each other's shadows.
fn squadron(count: u64, rng: &mut fastrand::Rng) -> (Vec<Body>, Camera) {
    let hull = Mesh::new(
        &[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.2], [0.0, 1.0, -0.2], [0.0, 0.0, 0.5]],
        &[[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
    )
    .unwrap();
    let ship = |id: u64| {
        let mut body = Body::new(id, (scatter(rng) * DVec3::new(60.0, 12.0, 12.0)).into(), Shape::mesh(&hull, 1.0));
        body.orientation = DQuat::from_scaled_axis(scatter(rng) * 3.0).into();
        body
    };
    let star = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.005)).with_star(Star::default());
    ([star].into_iter().chain((1..=count).map(ship)).collect(), camera([40.0, 200.0, 0.0], [0.0; 3], 0.8))
}

#[test]
fn a_squadron_that_sleeps_and_weaves_has_the_slices_and_the_pairs_of_a_fresh_start() {
    let mut rng = fastrand::Rng::with_seed(5);
    let ((mut bodies, eye), mut reader) = (squadron(80, &mut rng), Reader::new());
    let (mut kept, mut drawn) = (0, 0);
    for frame in 0..36 {
        // Between rests, a few ships dart or turn, so that slices come and go among those that sleep.
        for _ in 0..if frame % 6 < 3 { 0 } else { 4 } {
            let ship = &mut bodies[rng.usize(1..=80)];
            if rng.bool() {
                ship.position = (DVec3::from(ship.position) + scatter(&mut rng) * 2.0).into();
            } else {
                ship.orientation = DQuat::from_scaled_axis(scatter(&mut rng) * 3.0).into();
            }
        }
        let cameras = [eye];
        let frame = Frame::new(frame.into(), &bodies, &cameras);
        let at = |ship: usize, step: DVec3| (DVec3::from(bodies[ship].position) + step, ship, Part::Solid);
        let points: Vec<_> = (1..=80).map(|ship| at(ship, DVec3::ZERO)).collect();
        // Their texels may lie otherwise, so it is held against the light within half a pixel.
        let steps = [DVec3::ZERO, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z].map(|step| step * 0.17);
        let around: Vec<_> = (1..=80).flat_map(|ship| steps.map(|step| at(ship, step))).collect();
        let (found, mut fresh) = (reader.read(&frame, 0, &points), Reader::new());
        for (found, near) in found.into_iter().zip(fresh.read(&frame, 0, &around).chunks(steps.len())) {
            let is_between =
                near.iter().any(|near| near.y <= found.y + 0.01) && near.iter().any(|near| near.y >= found.y - 0.01);
            assert!(is_between, "{}: {found} for {near:?}", frame.time);
        }
        let [plan, wanted] = [&reader, &fresh].map(|reader| reader.shadows.last_plan());
        let described = |plan: &antumbra::Plan| -> Vec<_> {
            plan.slices.iter().map(|slice| (slice.receiver, slice.casters.clone(), slice.rectangles.clone())).collect()
        };
        assert_eq!(plan.pairs, wanted.pairs);
        assert_eq!(described(plan), described(wanted));
        let redrawn = plan.slices.iter().filter(|slice| slice.redrawn).count();
        assert_eq!(redrawn, plan.stats.slices_drawn as usize);
        (kept, drawn) = (kept + plan.slices.len() - redrawn, drawn + redrawn);
    }
    assert!(drawn > 80 && kept > 5 * drawn, "{kept} kept, {drawn} drawn");
}

#[test]
fn a_ship_whose_box_misses_its_neighbour_shades_none_of_its_sphere() {
    let (bodies, eye) = squadron(150, &mut fastrand::Rng::with_seed(6));
    let mut controller = Controller::new(Settings::default()).unwrap();
    let plan = controller.update(&Frame::new(0.0, &bodies, &[eye])).unwrap();
    let is_drawn = |pair: &&antumbra::Pair| {
        plan.slices_of(0, pair.receiver, Part::Solid).iter().any(|slice| slice.casters.contains(&pair.caster))
    };
    let missed: Vec<&antumbra::Pair> = plan.pairs.iter().filter(|pair| !is_drawn(pair)).collect();
    assert!(missed.len() > 20, "{}", missed.len());
    for pair in missed {
        let [star, receiver, caster] = [0, pair.receiver, pair.caster].map(|id| &bodies[id as usize]);
        let alone = [star.clone(), caster.clone()];
        let reference = Reference::new(&alone, None).unwrap();
        for step in 0..24 {
            let rim =
                DQuat::from_rotation_x(f64::from(step) * std::f64::consts::TAU / 24.0) * DVec3::Y * receiver.bound();
            assert_eq!(reference.light(0, (DVec3::from(receiver.position) + rim).into(), None).unwrap(), [1.0; 3]);
        }
    }
}

#[test]
fn many_tiny_ships_still_dim_one_that_a_near_ship_shades() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (star, hull) = (Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.005)).with_star(Star::default()), cube());
    let ship = |id: u64, position: DVec3, scale: f64| {
        let mut body = Body::new(id, position.into(), Shape::mesh(&hull, scale));
        body.receives_shadow = id == 1;
        body
    };
    let mut bodies = vec![star, ship(1, DVec3::ZERO, 1.0), ship(2, DVec3::new(50.0, 2.5, 0.0), 1.0)];
    // Each hides two millionths of the star.
    bodies.extend((3..2003).map(|id| ship(id, (scatter(&mut rng) * 300.0).with_x(1e5), 0.6)));
    let mut controller = Controller::new(Settings::default()).unwrap();
    let plan = controller.update(&Frame::new(0.0, &bodies, &[camera([40.0, 60.0, 0.0], [0.0; 3], 0.8)])).unwrap();
    assert_eq!(plan.slices[0].casters.len(), 2001);
}
