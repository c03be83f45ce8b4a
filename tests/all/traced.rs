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
