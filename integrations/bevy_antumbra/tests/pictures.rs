//! Renders without a window, and holds the star's share of each pixel against the reference. It needs an adapter.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bevy::{
    camera::{Exposure, RenderTarget, ScalingMode},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    light::NotShadowCaster,
    math::DVec3,
    prelude::*,
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        render_resource::{TextureFormat, TextureUsages},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
};
use bevy_antumbra::{
    Celestial, EclipsePlugin, EclipsedMaterial, Eclipses, Position,
    antumbra::{Part, Reference},
};

const SIDE: u32 = 128;

struct Game {
    app: App,
    cameras: Vec<(Entity, Arc<Mutex<Vec<u8>>>)>,
    white: Handle<StandardMaterial>,
}

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
        app.add_plugins((plugins, EclipsePlugin::default()));
        app.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::BLACK));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        app.finish();
        app.cleanup();
        let white = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() };
        let white = app.world_mut().resource_mut::<Assets<StandardMaterial>>().add(white);
        Self { app, cameras: Vec::new(), white }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    fn look(&mut self, mesh: impl Into<Mesh>) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(self.app.world_mut().resource_mut::<Assets<Mesh>>().add(mesh)), MeshMaterial3d(self.white.clone()))
    }

    /// It shines along -Z, and makes white about 0.6.
    fn sun(&mut self) -> Entity {
        self.spawn((DirectionalLight { illuminance: 2000.0, ..default() }, Celestial::sun(0.02)))
    }

    /// A square in the XY plane, as a child of its body.
    fn deck(&mut self, side: f32) -> Entity {
        let look = self.look(Rectangle::new(side, side));
        self.spawn((Celestial::receiver(side.into()), children![look]))
    }

    fn moon(&mut self, at: Vec3, radius: f32) -> Entity {
        let look = self.look(Sphere::new(radius));
        self.spawn((Celestial::globe(radius.into()), look, Transform::from_translation(at)))
    }

    fn camera(&mut self, eye: Vec3, aim: Vec3, more: impl Bundle) -> Entity {
        let mut image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let image = self.app.world_mut().resource_mut::<Assets<Image>>().add(image);
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let kept = bytes.clone();
        self.app
            .world_mut()
            .spawn(Readback::texture(image.clone()))
            .observe(move |read: On<ReadbackComplete>| *kept.lock().unwrap() = read.data.clone());
        let plain = (Tonemapping::None, DebandDither::Disabled, Msaa::Off, Exposure::default());
        let place = Transform::from_translation(eye).looking_at(aim, Vec3::Y);
        let camera = self.spawn((Camera3d::default(), RenderTarget::from(image), plain, place, more));
        self.cameras.push((camera, bytes));
        camera
    }

    /// Each camera's linear green, once the pictures show something and have stopped changing.
    fn pictures(&mut self) -> Vec<Vec<f32>> {
        let (mut last, mut same) = (Vec::new(), 0);
        for _ in 0..3000 {
            self.app.update();
            self.app
                .world()
                .resource::<bevy::render::renderer::RenderDevice>()
                .poll(bevy::render::render_resource::PollType::wait_indefinitely())
                .unwrap();
            let green = |pixel: &[u8]| Srgba::gamma_function(f32::from(pixel[1]) / 255.0);
            let now: Vec<Vec<f32>> =
                self.cameras.iter().map(|(_, bytes)| bytes.lock().unwrap().chunks(4).map(green).collect()).collect();
            same = if now == last && now.iter().all(|picture| picture.iter().any(|&green| green > 0.05)) {
                same + 1
            } else {
                0
            };
            last = now;
            if same == 12 {
                return last;
            }
        }
        panic!("no picture came");
    }

    /// Renders with and without the casters. `rest` is what each pixel has without the star. `surface` gives the body
    /// and the point that a ray meets. Returns the least share of the star's light that any camera saw.
    #[track_caller]
    fn check(
        &mut self,
        star: Entity,
        casters: &[Entity],
        rest: Option<&[Vec<f32>]>,
        surface: impl Fn(Ray3d) -> Option<(Entity, Vec3)>,
    ) -> f32 {
        let shaded = self.pictures();
        let bodies = self.app.world().resource::<Eclipses>().bodies().to_vec();
        let reference = Reference::new(&bodies, None).unwrap().with_rays(1024);
        for &caster in casters {
            self.edit(caster).insert(Visibility::Hidden);
        }
        let clear = self.pictures();
        for &caster in casters {
            self.edit(caster).insert(Visibility::Inherited);
        }
        let (world, mut least) = (self.app.world(), 1.0_f32);
        for (number, (camera, _)) in self.cameras.iter().enumerate() {
            let (lens, eye, mut partial) =
                (world.get::<Camera>(*camera).unwrap(), world.get::<GlobalTransform>(*camera).unwrap(), 0);
            for pixel in (0..SIDE * SIDE).step_by(7) {
                let ray = lens.viewport_to_world(eye, UVec2::new(pixel % SIDE, pixel / SIDE).as_vec2() + 0.5).unwrap();
                let Some((body, point)) = surface(ray) else { continue };
                let centre = bodies.iter().find(|known| known.id == body.to_bits()).unwrap().position;
                let point = DVec3::from(centre)
                    + (point - world.get::<GlobalTransform>(body).unwrap().translation()).as_dvec3();
                let truth = reference.light(star.to_bits(), point.into(), Some((body.to_bits(), Part::Solid))).unwrap()
                    [1] as f32;
                let [shaded, clear, rest] = [Some(&shaded[..]), Some(&clear), rest]
                    .map(|all| all.map_or(0.0, |all| all[number][pixel as usize]));
                // A step of 8 bits is up to 0.009 here.
                assert!(
                    (shaded - rest - truth * (clear - rest)).abs() < 0.015,
                    "camera {number}, pixel {pixel}: {shaded} of {clear} over {rest}, not {truth}"
                );
                partial += usize::from((0.05..0.95).contains(&truth) && clear - rest > 0.2);
                least = least.min(truth);
            }
            assert!(partial > 30, "camera {number} sees {partial} points of penumbra");
        }
        least
    }
}

/// Where a ray meets the XY plane within `half` of the origin.
fn on_plane(ray: Ray3d, half: f32) -> Option<Vec3> {
    Some(ray.get_point(-ray.origin.z / ray.direction.z)).filter(|point| point.abs().max_element() < half)
}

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
    let kinds = |game: &mut Game, ship: Entity| {
        let ship = game.edit(ship);
        (
            ship.get::<EclipsedMaterial>().map(|material| material.id()),
            ship.get::<MeshMaterial3d<StandardMaterial>>().map(|material| material.id()),
        )
    };
    assert_eq!(kinds(&mut game, ships[500]), (Some(game.white.id()), None));
    game.edit(ships[465]).remove::<Celestial>();
    let middle = (SIDE * (SIDE / 2 - 2) + SIDE / 2 + 2) as usize;
    let picture = game.pictures().remove(0);
    assert!(picture[middle] > 0.5 && picture[middle - 5] < 0.1, "{:?}", &picture[middle - 5..=middle]);
    assert_eq!(kinds(&mut game, ships[465]), (None, Some(game.white.id())));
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
