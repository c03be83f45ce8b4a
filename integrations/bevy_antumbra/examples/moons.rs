//! Three moons shade a ringed planet and each other.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_antumbra::{
    Celestial, EclipsePlugin, RingMesh,
    antumbra::{Band, Rings},
};

/// The radius of a circular orbit, its height, and the angle at the start.
#[derive(Component)]
struct Orbit(f32, f32, f32);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EclipsePlugin::default()))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 8.0, ..default() })
        .add_systems(Startup, setup)
        .add_systems(Update, orbit)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let eye = Transform::from_xyz(4.2, 1.8, 4.2).looking_at(Vec3::Z * 0.7, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, eye));
    commands.spawn((DirectionalLight::default(), Celestial::sun(0.03)));

    let mut look = |mesh: Mesh, base_color: Color| -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let material = StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() };
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(material)))
    };
    let ball = |radius: f32| -> Mesh { Sphere::new(radius).mesh().uv(96, 48) };
    commands.spawn((
        Celestial::globe(1.0).with_rings(Rings::new(&[Band::new(1.3, 1.7, 0.6)])?),
        look(ball(1.0), Color::srgb(0.35, 0.6, 0.9)),
        Transform::from_rotation(Quat::from_rotation_x(-1.25)),
        children![(RingMesh, look(Annulus::new(1.3, 1.7).mesh().resolution(128).build(), Color::srgb(0.9, 0.85, 0.7)))],
    ));
    for (radius, colour, orbit) in [
        (0.2, Color::srgb(0.8, 0.8, 0.75), Orbit(2.1, 0.3, 0.0)),
        (0.12, Color::srgb(0.9, 0.7, 0.4), Orbit(2.7, 0.5, 0.05)),
        (0.07, Color::srgb(0.9, 0.5, 0.4), Orbit(3.2, 0.7, -0.05)),
    ] {
        commands.spawn((Celestial::globe(radius.into()), look(ball(radius), colour), orbit));
    }
    Ok(())
}

fn orbit(time: Res<Time>, mut moons: Query<(&mut Transform, &Orbit)>) {
    for (mut transform, &Orbit(radius, height, start)) in &mut moons {
        let (sin, cos) = (start + 0.08 * time.elapsed_secs() / radius.powf(1.5)).sin_cos();
        transform.translation = Vec3::new(radius * sin, height, radius * cos);
    }
}
