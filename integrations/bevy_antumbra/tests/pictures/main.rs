//! Renders without a window, and holds the star's share of each pixel against the reference. It needs an adapter.

mod game;
mod guest;
mod paths;

use bevy::{camera::ScalingMode, light::NotShadowCaster, math::DVec3, prelude::*};
use bevy_antumbra::{
    Celestial, Eclipses, Position,
    antumbra::{Part, Reference},
};
use game::{Game, SIDE, on_plane};

#[test]
fn a_planet_has_the_reference_light_in_several_cameras_of_any_projection() {
    let mut game = Game::new();
    let (sun, look) = (game.sun(), game.look(Sphere::new(1.0).mesh().uv(256, 128)));
    let planet = game.spawn((Celestial::globe(1.0), look));
    let moons = [game.moon(Vec3::new(0.1, 0.0, 9.0), 0.25), game.moon(Vec3::new(-0.2, 0.3, 12.0), 0.1)];
    game.camera(Vec3::new(1.0, 0.5, 3.0), Vec3::ZERO, ());
    game.camera(Vec3::new(0.3, -0.1, 1.4), Vec3::new(0.35, 0.0, 0.9), ());
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 0.5 };
    game.camera(
        Vec3::new(0.3, -0.1, 1.4),
        Vec3::new(-0.2, 0.1, 0.9),
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }),
    );
    let least = game.check(sun, &moons, None, |ray| {
        let along = -ray.origin.dot(*ray.direction);
        let depth = (1.0 - ray.get_point(along).length_squared()).sqrt();
        Some((planet, ray.get_point(along - depth))).filter(|(_, point)| depth > 0.3 && point.z > 0.3)
    });
    assert_eq!(least, 0.0);
}

#[test]
fn lamps_emission_ambient_light_and_shadow_maps_stay_as_they_are() {
    let mut game = Game::new();
    let (sun, deck, moon) = (game.sun(), game.deck(4.0), game.moon(Vec3::Z * 30.0, 0.9));
    game.app.insert_resource(GlobalAmbientLight { brightness: 40.0, ..default() });
    game.spawn((
        DirectionalLight { illuminance: 200.0, ..default() },
        Transform::from_xyz(1.0, 0.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    game.spawn((PointLight { intensity: 10_000.0, ..default() }, Transform::from_xyz(0.0, 0.0, 1.5)));
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, ());
    let look = game.look(Cuboid::from_length(0.3));
    let mast = game.spawn((Celestial::receiver(0.3), look, Transform::from_xyz(1.0, 0.0, 6.0)));
    let without_emission = game.pictures();
    game.app.world_mut().resource_mut::<Assets<StandardMaterial>>().get_mut(&game.white).unwrap().emissive =
        LinearRgba::gray(0.1);
    let middle = (SIDE * SIDE / 2 + SIDE / 2) as usize;
    assert!((game.pictures()[0][middle] - without_emission[0][middle] - 0.1).abs() < 0.01);

    game.edit(sun).insert(DirectionalLight { illuminance: 0.0, ..default() });
    let rest = game.pictures();
    game.edit(sun).insert(DirectionalLight { illuminance: 1500.0, shadow_maps_enabled: true, ..default() });
    assert!(rest[0][middle] > 0.2);
    assert_eq!(game.check(sun, &[moon], Some(&rest), |ray| Some((deck, on_plane(ray, 1.9)?))), 0.0);
    // The mast is Bevy's to cast, and the moon the atlas's.
    let (all, under_mast) =
        (game.pictures(), middle + (SIDE as f32 / 2.0 / (4.0 * (std::f32::consts::PI / 8.0).tan())) as usize);
    assert!(
        (all[0][under_mast] - rest[0][under_mast]).abs() < 0.01
            && all[0][under_mast + 14] - rest[0][under_mast + 14] > 0.3
    );
    assert_eq!([mast, moon].map(|body| game.edit(body).contains::<NotShadowCaster>()), [false, true]);
}

#[test]
fn a_mesh_that_asks_gets_its_own_shadow_once() {
    let mut game = Game::new();
    let mut hull: Mesh = Rectangle::new(4.0, 4.0).into();
    hull.merge(&Mesh::from(Rectangle::new(1.0, 6.0)).translated_by(Vec3::Z * 20.0)).unwrap();
    let (sun, body, look) = (game.sun(), Celestial::mesh(&hull, 1.0).unwrap(), game.look(hull));
    game.edit(sun).insert(DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: true, ..default() });
    let ship = game.spawn((body.clone(), look));
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, ());
    let row = (SIDE * SIDE / 2) as usize..(SIDE * SIDE / 2 + SIDE) as usize;
    let clear = game.pictures().remove(0)[row.clone()].to_vec();
    game.edit(ship).insert(body.shading_itself());
    let shaded = game.pictures().remove(0)[row].to_vec();

    let bodies = game.app.world().resource::<Eclipses>().bodies().to_vec();
    let (reference, mut partial) = (Reference::new(&bodies, None).unwrap(), 0);
    let centre = DVec3::from(bodies.iter().find(|body| body.id == ship.to_bits()).unwrap().position);
    for (column, (shaded, clear)) in shaded.into_iter().zip(clear).enumerate() {
        let x = ((column as f64 + 0.5) / f64::from(SIDE / 2) - 1.0) * 4.0 * (std::f64::consts::PI / 8.0).tan();
        let point = centre + DVec3::new(x, 0.0, 1e-4);
        let truth = reference.light(sun.to_bits(), point.into(), Some((ship.to_bits(), Part::Solid))).unwrap()[1];
        assert!(clear > 0.5 && (shaded - truth as f32 * clear).abs() < 0.015, "{x}: {shaded} of {clear}, not {truth}");
        partial += usize::from((0.05..0.95).contains(&truth));
    }
    assert!(partial > 30, "{partial}");
}

#[test]
fn a_fleet_that_grows_shares_one_material_and_each_ship_has_its_own_light() {
    let mut game = Game::new();
    let rock = Celestial::mesh(&Cuboid::new(1.0, 0.6, 0.4).into(), 16.0).unwrap();
    let (sun, rock) = (game.sun(), game.spawn((rock, Transform::from_xyz(0.0, 0.0, 300.0))));
    game.camera(Vec3::Z * 36.0, Vec3::ZERO, ());
    let (look, mut ships) = (game.look(Rectangle::new(1.0, 1.0)), Vec::new());
    for ship in 0..900 {
        let place = Transform::from_xyz((ship % 30) as f32 - 14.5, (ship / 30) as f32 - 14.5, 0.0);
        ships.push(game.spawn((Celestial::receiver(0.75), look.clone(), place)));
        if ship == 29 {
            game.pictures();
        }
    }
    game.edit(ships[3]).despawn();
    game.check(sun, &[rock], None, |ray| {
        let cell = (on_plane(ray, 14.0)? + 15.0).as_uvec3();
        Some((ships[(cell.y * 30 + cell.x) as usize], on_plane(ray, 14.0)?))
    });
    assert_eq!(game.app.world().entity(ships[500]).get::<MeshMaterial3d<StandardMaterial>>().unwrap().0, game.white);
    game.edit(ships[465]).remove::<Celestial>();
    let middle = (SIDE * (SIDE / 2 - 2) + SIDE / 2 + 2) as usize;
    let picture = game.pictures().remove(0);
    assert!(picture[middle] > 0.5 && picture[middle - 5] < 0.1, "{:?}", &picture[middle - 5..=middle]);
}

#[test]
fn a_point_light_is_a_star_and_positions_in_f64_outlast_a_far_origin() {
    let mut game = Game::new();
    let (far, deck) = (DVec3::new(4e11, -2e11, 1e11), game.deck(4.0));
    let light = PointLight { intensity: 2.2e8, range: 1e4, ..default() };
    let star = game.spawn((light, Celestial::star(3.0), Transform::from_xyz(0.0, 0.0, 100.0)));
    // The moon's transform is nowhere near where it truly is.
    let moon = game.spawn((
        Celestial::globe(0.8),
        Position(far + DVec3::new(0.2, 0.0, 20.0)),
        Transform::from_xyz(1e6, 0.0, 0.0),
    ));
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, Position(far + DVec3::Z * 4.0));
    assert_eq!(game.check(star, &[moon], None, |ray| Some((deck, on_plane(ray, 1.9)?))), 0.0);
    game.app.update();
    assert_eq!(
        game.app.world_mut().resource_mut::<Eclipses>().light(star, &[deck, moon]),
        Ok(vec![[0.0; 3], [1.0; 3]])
    );
}

#[test]
fn bodies_that_move_smoothly_are_seldom_tested_and_nonsense_is_an_error() {
    let mut game = Game::new();
    let (_, deck, moon) = (game.sun(), game.deck(4.0), game.moon(Vec3::Z * 30.0, 0.9));
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, ());
    let mut tests = 0;
    for frame in 0..100 {
        game.edit(moon)
            .insert(Transform::from_translation(Quat::from_rotation_y(0.002 * frame as f32) * Vec3::Z * 30.0));
        game.app.update();
        tests += u32::from(game.app.world_mut().resource_mut::<Eclipses>().controller().plan().stats.pairs_tested > 0);
    }
    let eclipses = game.app.world().resource::<Eclipses>();
    let speed = DVec3::from(eclipses.bodies().iter().find(|body| body.id == moon.to_bits()).unwrap().velocity).length();
    assert!((speed - 3.0).abs() < 0.01 && tests < 12, "{speed}, {tests}");
    game.edit(deck).insert(Celestial::receiver(f64::NAN));
    assert!(game.pictures()[0].iter().all(|&green| green > 0.5));
    assert!(game.app.world().resource::<Eclipses>().error().unwrap().to_string().contains("finite size"));
}

#[test]
fn a_planet_lights_the_shaded_side_of_a_deck_as_the_meter_says() {
    let mut game = Game::new();
    let (sun, deck) = (game.sun(), game.deck(2.0));
    game.camera(Vec3::Z * 2.0, Vec3::ZERO, ());
    let middle = |game: &mut Game| game.pictures()[0][(SIDE * SIDE / 2 + SIDE / 2) as usize];
    let face_on = middle(&mut game);
    // From behind the deck, the star lights the planet that stands behind the camera.
    game.edit(sun).insert(Transform::from_rotation(Quat::from_rotation_y(3.0)));
    game.spawn((Celestial::globe(100.0).with_albedo(LinearRgba::gray(0.8)), Transform::from_xyz(0.0, 0.0, 130.0)));
    let share = middle(&mut game) / face_on;
    let metered = game.app.world_mut().resource_mut::<Eclipses>().shine(sun, &[(deck, Dir3::Z)]).unwrap()[0][1];
    // It pays for 8 bits, and for Bevy's diffuse law, which is not quite Lambert's.
    assert!(metered > 0.4 && (f64::from(share) - metered).abs() < 0.03, "{share} is not {metered}");
}
