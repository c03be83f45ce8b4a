//! Eclipses on an ordinary Bevy material: three moons shade a planet and each other.

mod eclipse;

use antumbra::{Body, Shape, Star};
use bevy::prelude::*;
use eclipse::{Celestial, EclipseMaterial, EclipsePlugin, Eclipses};

const SUN: Vec3 = Vec3::new(0.0, 0.0, 1000.0);

/// The radius of a circular orbit, its height, and the angle at the start.
#[derive(Component)]
struct Orbit(f32, f32, f32);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EclipsePlugin))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight::NONE)
        .add_systems(Startup, setup)
        .add_systems(Update, orbit)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<EclipseMaterial>>,
    eclipses: Res<Eclipses>,
) {
    let eye = Transform::from_xyz(3.0, 1.0, 4.0).looking_at(Vec3::Z * 0.7, Vec3::Y);
    commands.spawn((Camera3d::default(), bevy::core_pipeline::tonemapping::Tonemapping::Reinhard, eye));
    commands.spawn((
        Celestial(Body::new(0, [0.0; 3], Shape::sphere(40.0)).with_star(Star::default())),
        DirectionalLight::default(),
        Transform::from_translation(SUN).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let globes = [
        (1.0, Color::srgb(0.35, 0.6, 0.9), Orbit(0.0, 0.0, 0.0)),
        (0.2, Color::srgb(0.8, 0.8, 0.75), Orbit(1.9, 0.1, 0.0)),
        (0.12, Color::srgb(0.9, 0.7, 0.4), Orbit(2.5, 0.4, 0.1)),
        (0.07, Color::srgb(0.9, 0.5, 0.4), Orbit(3.0, -0.35, -0.05)),
    ];
    for ((radius, base_color, orbit), id) in globes.into_iter().zip(1..) {
        let (base, eclipse) =
            (StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() }, eclipses.receiver());
        commands.spawn((
            Celestial(Body::new(id, [0.0; 3], Shape::sphere(f64::from(radius)))),
            Mesh3d(meshes.add(Sphere::new(radius).mesh().uv(96, 48))),
            MeshMaterial3d(materials.add(EclipseMaterial { base, extension: eclipse.clone() })),
            eclipse,
            orbit,
        ));
    }
}

fn orbit(time: Res<Time>, mut bodies: Query<(&mut Transform, &Orbit)>) {
    for (mut transform, &Orbit(radius, height, start)) in &mut bodies {
        let (sin, cos) = (start + 0.08 * time.elapsed_secs() / radius.max(1.0).powf(1.5)).sin_cos();
        transform.translation = Vec3::new(radius * sin, height, radius * cos);
    }
}
