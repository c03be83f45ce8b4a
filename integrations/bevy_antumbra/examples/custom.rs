//! A moon's shadow on a planet and its atmosphere, both drawn by a material of the game's own.

use bevy::{
    asset::embedded_asset, core_pipeline::tonemapping::Tonemapping, prelude::*, render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_antumbra::{Celestial, EclipsePlugin, EclipsedMaterialPlugin, antumbra::Shape};

/// The height of the air, in radii of the planet.
const AIR: f32 = 0.06;

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct World {
    /// Toward the Sun, and then the height of the air, or 0 for the ground.
    #[uniform(0)]
    sun_and_air: Vec4,
}

impl Material for World {
    fn fragment_shader() -> ShaderRef {
        "embedded://custom/custom.wesl".into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        if self.sun_and_air.w > 0.0 { AlphaMode::Premultiplied } else { AlphaMode::Opaque }
    }
}

#[derive(Component)]
struct Moon;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, EclipsePlugin::default()));
    app.add_plugins((MaterialPlugin::<World>::default(), EclipsedMaterialPlugin::<World>::default()));
    embedded_asset!(app, "examples", "custom.wesl");
    app.insert_resource(ClearColor(Color::BLACK)).add_systems(Startup, setup).add_systems(Update, orbit).run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut worlds: ResMut<Assets<World>>,
    mut standard: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(2.6, 0.9, 3.2).looking_at(Vec3::Z * 0.6, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, eye));
    commands.spawn((DirectionalLight::default(), Celestial::sun(0.04)));

    let mut ball = |radius: f32| Mesh3d(meshes.add(Sphere::new(radius).mesh().uv(128, 64)));
    let mut world = |air: f32| MeshMaterial3d(worlds.add(World { sun_and_air: Vec3::Z.extend(air) }));
    // The heights say how far above its ground the planet's shadows are read.
    let planet = Celestial::new(Shape::globe(1.0, 1.0, [0.0, AIR.into()]));
    commands.spawn((planet, ball(1.0), world(0.0), children![(ball(1.0 + AIR), world(AIR))]));
    commands.spawn((
        Celestial::globe(0.17),
        ball(0.17),
        MeshMaterial3d(standard.add(Color::srgb(0.6, 0.6, 0.58))),
        Moon,
    ));
}

fn orbit(time: Res<Time>, mut moon: Single<&mut Transform, With<Moon>>) {
    let (sin, cos) = (0.1 + 0.03 * time.elapsed_secs()).sin_cos();
    moon.translation = Vec3::new(2.2 * sin, 0.3, 2.2 * cos);
}
