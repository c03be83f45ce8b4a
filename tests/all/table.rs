//! The receivers' table from a compute shader, for every kind of camera.

use antumbra::{Band, Body, Camera, Controller, Frame, Part, Plan, Reference, Rings, Search, Settings, Shape, Star};
use glam::{DMat4, DQuat, DVec3, DVec4};

use crate::{meter::cube, reader::*, world::*};

/// The points of Earth's day side at a grid of pixels, by the matrices alone, with their pixels.
fn on_earth(world_from_view: DMat4, clip_from_view: DMat4) -> Vec<(DVec3, [f64; 2])> {
    let point = |cell: i32| {
        let [x, y] = [cell % 17, cell / 17].map(|step| f64::from(step - 8) / 8.01);
        let [near, far] = [0.9, 0.5]
            .map(|z| world_from_view.transform_point3(clip_from_view.inverse().project_point3(DVec3::new(x, y, z))));
        let ray = (far - near).normalize();
        let point = near - ray * (near.dot(ray) + (6378f64.powi(2) - near.cross(ray).length_squared()).sqrt());
        (point.x > 1500.0 && (point - near).dot(ray) > 0.0).then_some((point, [320.0 + 320.0 * x, 240.0 - 240.0 * y]))
    };
    (0..17 * 17).filter_map(point).collect()
}

fn solid(points: &[(DVec3, [f64; 2])]) -> Vec<(DVec3, usize, Part)> {
    points.iter().map(|point| (point.0, 1, Part::Solid)).collect()
}

#[test]
fn cameras_from_any_matrix_get_all_that_they_see() {
    let (mut reader, mut bodies) = (Reader::new(), eclipse());
    bodies[2] = ball(2, [90_000.0, 0.0, 0.0], 700.0);
    let above = looking(DVec3::new(16_000.0, 900.0, 300.0), DVec3::ZERO, DVec3::Z);
    let parallel = |half: f64, shift: f64| {
        DMat4::from_translation(DVec3::new(shift, 0.0, 1.0))
            * DMat4::from_scale(DVec3::new(1.0 / half, 1.5 / half, 1e-4))
    };
    let oblique = DMat4 { z_axis: DVec4::new(0.0, 0.1, 1.0, 0.0), ..DMat4::IDENTITY };
    let mut views = vec![
        (above, perspective([6.0, 8.0], [0.0; 2])),
        (above, perspective([20.0, 9.0], [2.0, -0.7])),
        (above, perspective([-9.0, -20.0], [1.0, 0.5])),
        (above, DMat4::from_rotation_z(0.7) * perspective([12.0, 12.0], [1.0, 0.0])),
        (above * DMat4::from_scale(DVec3::new(-2.0, 2.0, 2.0)), perspective([12.0, 12.0], [1.0, 0.0])),
        (above, parallel(2000.0, 0.0)),
        (above, parallel(300.0, 1.5)),
        (above * DMat4::from_translation(DVec3::X * 1e6), parallel(200.0, 5000.0)),
        (above, parallel(1500.0, 0.0) * oblique),
    ];
    let probe = DVec3::new(6700.0, 0.0, 0.0);
    let faces = [-DVec3::X, DVec3::Y, -DVec3::Y, DVec3::Z, -DVec3::Z];
    views.extend(
        faces.map(|face| {
            (looking(probe, probe + face, face.any_orthonormal_vector()), perspective([-1.0, 1.0], [0.0; 2]))
        }),
    );
    let cameras: Vec<Camera> = views.iter().map(|&(view, lens)| from_matrices(view, lens)).collect();
    for (number, (view, lens)) in views.into_iter().enumerate() {
        assert!(DVec3::from(cameras[number].position).abs_diff_eq(view.w_axis.truncate(), 1e-9));
        let points = on_earth(view, lens);
        assert!(reader.check(&Frame::new(0.0, &bodies, &cameras), number, &solid(&points)) > 10, "camera {number}");
        let rectangles = reader.shadows.controller().plan().rectangles(number, 1, Part::Solid).unwrap();
        for (point, [x, y]) in points {
            let lit = Reference::new(&bodies, None)
                .unwrap()
                .with_rays(64)
                .light(0, point.into(), Some((1, Part::Solid)))
                .unwrap()
                == [1.0; 3];
            let holds = |&[left, top, right, bottom]: &[u32; 4]| {
                (left..right).contains(&(x as u32)) && (top..bottom).contains(&(y as u32))
            };
            assert!(lit || rectangles.iter().any(holds), "camera {number} at {x}, {y}");
        }
    }
}

#[test]
fn a_pair_of_eyes_shares_one_slice() {
    let (mut reader, mut bodies) = (Reader::new(), eclipse());
    bodies[2] = ball(2, [90_000.0, 0.0, 0.0], 700.0);
    let eyes = [-1.0, 1.0].map(|side| {
        let eye = DVec3::new(9000.0, side * 500.0, 0.0);
        (looking(eye, DVec3::Y * side * 700.0, DVec3::Z), perspective([9.0, 12.0], [0.2 * side, 0.0]))
    });
    let both = [Camera::covering(&eyes.map(|(view, lens)| from_matrices(view, lens))).unwrap()];
    for (view, lens) in eyes {
        assert!(reader.check(&Frame::new(0.0, &bodies, &both), 0, &solid(&on_earth(view, lens))) > 100);
    }
    let plan = reader.shadows.controller().plan();
    assert_eq!((plan.slices.len(), plan.stats.slices_drawn), (1, 0));
    assert_eq!(plan.rectangles(0, 1, Part::Solid), Some(vec![[0, 0, 640, 480]]));
}

#[test]
fn a_position_finds_its_ground_hull_rings_or_fog_far_from_the_origin() {
    let (mut reader, mut rng, far) = (Reader::new(), fastrand::Rng::with_seed(2), DVec3::new(3e11, -1e11, 2e10));
    let at = |offset: DVec3| -> [f64; 3] { (far + offset).into() };
    let star = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.01)).with_star(Star::default());
    // Metres. A crate stands on the ground, in fog, in the penumbra of a balloon.
    let ground = DVec3::X * 6e6;
    let bodies = [
        star.clone(),
        Body::new(7, at(DVec3::ZERO), Shape::globe(6e6, 6e6, [0.0, 8e4])),
        Body::new(3, at(ground + DVec3::new(0.5, 0.0, 30.0)), Shape::mesh(&cube(), 0.5)),
        Body::new(5, at(ground + DVec3::new(9.0, 20.0, 0.0)), Shape::receiver(8.0)),
        ball(4, at(ground + DVec3::X * 2000.0), 25.0),
    ];
    let mut points = Vec::new();
    for _ in 0..40 {
        points.push((far + ground + (scatter(&mut rng) * 20.0).with_x(0.0), 1, Part::Solid));
        points.push((DVec3::from(bodies[2].position) + (scatter(&mut rng) * 0.45).with_x(0.5), 2, Part::Solid));
        points.push((DVec3::from(bodies[3].position) + scatter(&mut rng) * 4.0, 3, Part::Solid));
    }
    let cameras = [camera(at(ground + DVec3::new(80.0, 5.0, 5.0)), at(ground), 1.0)];
    assert!(reader.check(&Frame::new(0.0, &bodies, &cameras), 0, &points) > 80);

    let mut planet = ball(1, at(DVec3::ZERO), 6e7).with_rings(Rings::new(&[Band::new(7e7, 14e7, 1.0)]).unwrap());
    let turn = DQuat::from_rotation_y(0.4);
    planet.orientation = turn.into();
    let bodies = [star, planet, ball(2, at(DVec3::new(3e9, 1e8, 0.0)), 2e7)];
    let on_rings =
        |step: i32| (far + turn * DQuat::from_rotation_z(f64::from(step) * 0.06) * DVec3::X * 1e8, 1, Part::Rings);
    let cameras = [camera(at(DVec3::Z * 5e8), at(DVec3::Y), 1.0)];
    assert!(reader.check(&Frame::new(0.0, &bodies, &cameras), 0, &(0..100).map(on_rings).collect::<Vec<_>>()) > 8);
}

#[test]
fn a_low_casters_shadow_is_whole_on_ground_of_any_height() {
    let mut reader = Reader::new();
    // Metres. A ball lies on a host's own hills, whose lowest ground is at 0. Texels are sized for pixels at that height.
    for height in [0.0, 40.0, 900.0, 7000.0, 30_000.0] {
        let ground = DVec3::new(0.8, 0.6, 0.0) * (1.7e6 + height);
        let star = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.005)).with_star(Star::default());
        let radius = 4.0 + height / 100.0;
        let centre = ground + ground.normalize() * radius;
        let mut rock = ball(2, centre.into(), radius);
        rock.receives_shadow = false;
        let bodies = [star, Body::new(1, [0.0; 3], Shape::globe(1.7e6, 1.7e6, [0.0, 4e4])), rock];
        let middle = centre - DVec3::X * 1.25 * radius;
        let cameras = [camera((middle + ground.normalize() * 15.0 * radius).into(), middle.into(), 0.6)];
        let points = [0.0, 0.75, 1.25].map(|aside| (middle + DVec3::Z * aside * radius, 1, Part::Solid));
        let found = reader.read(&Frame::new(0.0, &bodies, &cameras), 0, &points);
        assert!(found[0].y.max(found[1].y) < 0.03 && found[2].y > 0.97, "{height} m: {found:?}");
    }
}

#[test]
fn matrices_that_make_no_picture_and_eyes_that_look_apart_are_errors() {
    let [view, lens] = [DMat4::IDENTITY, perspective([1.0; 2], [0.0; 2])];
    let flat = perspective([0.0, 1.0], [0.0; 2]);
    for (view, lens, size) in
        [(DMat4::ZERO, lens, 9), (view, DMat4::ZERO, 9), (view, flat, 9), (view, DMat4::NAN, 9), (view, lens, 0)]
    {
        assert!(Camera::from_matrices(view.to_cols_array_2d(), lens.to_cols_array_2d(), [size; 2]).is_err());
    }
    assert!(Camera::covering(&[]).is_err());
    assert!(Camera::covering(&[1.0, -1.0].map(|side| camera([0.0; 3], [0.0, side, 0.0], 1.0))).is_err());
}

#[test]
fn the_controller_runs_on_another_thread_and_a_plan_packs_only_its_own_frame() {
    let (mut controller, cameras) =
        (Controller::new(Settings::default()).unwrap(), [camera([30_000.0, 0.0, 0.0], [0.0; 3], 0.6)]);
    let work = move || controller.update(&Frame::new(0.0, &eclipse(), &cameras)).cloned();
    let plan: Plan = std::thread::spawn(work).join().unwrap().unwrap();
    assert_eq!(plan.slices.len(), 1);
    assert!(plan.pack(&Frame::new(0.0, &eclipse(), &cameras), Search::ByBody).is_ok());
    assert!(plan.pack(&Frame::new(0.0, &eclipse(), &[]), Search::ByBody).is_err());
    assert!(plan.pack(&Frame::new(0.0, &[sun()], &cameras), Search::ByBody).is_err());
}

#[test]
fn under_a_distant_star_a_caster_that_creeps_unannounced_is_noticed() {
    let mut bodies = vec![
        Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.00465)).with_star(Star::default()),
        ball(1, [0.0, 0.0, 3.8e8], 1.7e6),
        ball(2, [0.0; 3], 0.5),
        ball(3, [5.0, 2.0, 0.0], 0.5),
    ];
    let (mut controller, cameras) =
        (Controller::new(Settings::default()).unwrap(), [camera([3.0, 3.0, 0.0], [0.0; 3], 1.0)]);
    for _ in 0..100 {
        bodies[3].position[1] -= 0.02;
        let pairs = controller.update(&Frame::new(0.0, &bodies, &cameras)).unwrap().pairs.len();
        assert!(pairs == 1 || bodies[3].position[1] > 0.99);
    }
}

/// The Sun, a globe of Earth's size with mountains and air, and a moon that eclipses it.
fn mountain_world() -> [Body; 3] {
    let mut rng = fastrand::Rng::with_seed(2);
    let terrain = antumbra::Terrain::new([6378.0; 2], 64, (0..64 * 32).map(|_| rng.u16(..)).collect(), [0.0, 60.0]);
    [
        ball(0, [AU, 0.0, 0.0], SUN_RADIUS).with_star(Star::default()),
        Body::new(1, [0.0; 3], Shape::terrain(&terrain.unwrap(), 200.0)),
        ball(2, [380_000.0, 0.0, 0.0], 1737.0),
    ]
}

#[test]
fn the_table_has_the_air_over_a_terrain() {
    let mut reader = Reader::with_shader(
        "@group(1) @binding(0) var<storage, read_write> points: array<vec4f>;
         @compute @workgroup_size(1) fn read(@builtin(global_invocation_id) id: vec3u) {
             points[id.x] = vec4(antumbra_shadow_on(0u, 1u, ANTUMBRA_AIR, 0u, points[id.x].xyz), 2.0);
         }",
    );
    let (bodies, cameras) = (mountain_world(), [camera([30_000.0, 8000.0, 0.0], [0.0; 3], 0.5)]);
    let in_air = |step: i32| (glam::DVec2::from_angle(f64::from(step) * 0.02).extend(0.0) * 6500.0, 1, Part::Air);
    assert!(reader.check(&Frame::new(0.0, &bodies, &cameras), 0, &(0..40).map(in_air).collect::<Vec<_>>()) > 10);
}

#[test]
fn a_globe_with_mountains_shades_its_own_rings() {
    let mut bodies = mountain_world();
    bodies[1].rings = Some(Rings::new(&[Band::new(8000.0, 14_000.0, 1.0)]).unwrap());
    bodies[1].orientation = DQuat::from_rotation_y(0.2).into();
    let turn = DQuat::from_array(bodies[1].orientation);
    let edge = turn * DVec3::new(-10_000.0, 6090.0, 0.0);
    let cameras = [camera((edge + DVec3::Z * 1500.0 + DVec3::X * 100.0).into(), edge.into(), 0.8)];
    let across = |step: i32| (edge + DVec3::Y * f64::from(step) * 10.0, 1, Part::Rings);
    let points: Vec<_> = (-25..25).map(across).collect();
    assert!(Reader::new().check(&Frame::new(0.0, &bodies[..2], &cameras), 0, &points) > 3);
}

#[test]
fn a_plan_that_was_never_drawn_is_made_up_for() {
    let (mut reader, mut bodies) = (Reader::new(), mountain_world());
    bodies[1].shape = Shape::sphere(6378.0);
    let cameras = [camera([30_000.0, 8000.0, 0.0], [0.0; 3], 0.5)];
    let frame = Frame::new(0.0, &bodies, &cameras);
    assert!(reader.shadows.plan(&reader.device, &frame).unwrap().stats.texels_drawn > 0);
    let on_ground = |step: i32| (glam::DVec2::from_angle(f64::from(step) * 0.02).extend(0.0) * 6378.0, 1, Part::Solid);
    assert!(reader.check(&frame, 0, &(0..40).map(on_ground).collect::<Vec<_>>()) > 10);
}

#[test]
fn the_table_has_the_meters_shine_on_a_ship_a_globe_and_its_rings() {
    let mut reader = Reader::with_shader(
        "@group(1) @binding(0) var<storage, read_write> points: array<vec4f>;
         @compute @workgroup_size(1) fn read(@builtin(global_invocation_id) id: vec3u) {
             let on = array(vec2(2u, ANTUMBRA_SOLID), vec2(1u, ANTUMBRA_SOLID), vec2(1u, ANTUMBRA_RINGS))[id.x];
             let normal = array(vec3(0.0, -1.0, 0.0), vec3(0.0, 0.8, 0.6), vec3(0.0, 0.0, 1.0))[id.x];
             points[id.x] = vec4(antumbra_shine_on(1u, on.x, on.y, 0u, points[id.x].xyz, normal), 0.0);
         }",
    );
    let mut star = sun();
    star.position[2] = 0.4 * AU;
    let bodies = [star, crate::shine::saturn(0.0), Body::new(2, [0.0, 150_000.0, 30_000.0], Shape::receiver(900.0))];
    let cameras = [camera([0.0, 0.0, 9e5], [0.0, 1.0, 1e6], 0.5), camera([1e4, 3e5, 9e4], [0.0; 3], 1.0)];
    let places = [
        (DVec3::ZERO, 2, Part::Solid, [0.0, -1.0, 0.0]),
        (DVec3::new(0.0, 49_914.0, 30_460.0), 1, Part::Solid, [0.0, 0.8, 0.6]),
        (DVec3::new(-30_000.0, 100_000.0, 0.0), 1, Part::Rings, [0.0, 0.0, 1.0]),
    ];
    let points = places.map(|(own, body, part, _)| (own + DVec3::from(bodies[body].position), body, part));
    let sensors = places.map(|(own, body, part, normal)| (antumbra::Sensor::on(body as u64, part, own.into()), normal));
    let metered = antumbra::LightMeter::new(None).unwrap().shine(&bodies, 0, &sensors).unwrap();
    for (found, metered) in reader.read(&Frame::new(0.0, &bodies, &cameras), 1, &points).into_iter().zip(metered) {
        assert!(
            metered[1] > 1e-4 && (f64::from(found.y) / metered[1] - 1.0).abs() < 0.002,
            "{found} is not {metered:?}"
        );
    }
}
