//! The game's own materials and components.

use bevy::{
    asset::uuid_handle,
    light::NotShadowCaster,
    mesh::MeshTag,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_antumbra::{Celestial, EclipsedMaterialPlugin};

use crate::game::{Game, SIDE, on_plane};

const FLAT: Handle<Shader> = uuid_handle!("3f0a5c1e-7d42-4b8a-9e63-1c2d4e5f6a7b");

/// Its brightness is its mesh's tag, in hundredths.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Flat {}

impl Material for Flat {
    fn fragment_shader() -> ShaderRef {
        FLAT.into()
    }
}

const FLAT_TEXT: &str = "
    import bevy_antumbra::eclipse::eclipse_light;
    import bevy_pbr::render::{forward_io::VertexOutput, mesh_functions::get_tag};
    @fragment fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
        return vec4(0.01 * f32(get_tag(in.instance_index)) * eclipse_light(in.instance_index, in.world_position.xyz), 1.0);
    }";

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Extension {
    #[uniform(100)]
    unused: Vec4,
}

impl MaterialExtension for Extension {}

type Extended = ExtendedMaterial<StandardMaterial, Extension>;

#[test]
fn custom_and_extended_materials_get_the_reference_light_and_keep_their_tags() {
    let mut game = Game::with(default(), |app| {
        app.add_plugins((MaterialPlugin::<Flat>::default(), EclipsedMaterialPlugin::<Flat>::default()));
        app.add_plugins((MaterialPlugin::<Extended>::default(), EclipsedMaterialPlugin::<Extended>::default()));
    });
    let world = game.app.world_mut();
    world.resource_mut::<Assets<Shader>>().insert(&FLAT, Shader::from_wesl(FLAT_TEXT, "flat.wesl")).unwrap();
    let flat = world.resource_mut::<Assets<Flat>>().add(Flat {});
    let base = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() };
    let extended =
        world.resource_mut::<Assets<Extended>>().add(Extended { base, extension: Extension { unused: Vec4::ZERO } });

    let (sun, moon, (half, _)) = (game.sun(), game.moon(Vec3::Z * 30.0, 0.9), game.look(Rectangle::new(2.0, 4.0)));
    let left =
        game.spawn((half.clone(), MeshMaterial3d(flat.clone()), MeshTag::new(60), Transform::from_xyz(-1.0, 0.0, 0.0)));
    let right = game.spawn((half, MeshMaterial3d(extended), Transform::from_xyz(1.0, 0.0, 0.0)));
    let deck = game.spawn(Celestial::receiver(4.0));
    game.edit(deck).add_children(&[left, right]);
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, ());
    assert_eq!(game.check(sun, &[moon], None, |ray| Some((deck, on_plane(ray, 1.9)?))), 0.0);
    assert_eq!(
        (game.edit(left).get::<MeshTag>().unwrap().value, &game.edit(left).get::<MeshMaterial3d<Flat>>().unwrap().0),
        (60, &flat)
    );

    // A mesh that leaves its body is drawn with the same shader, in full light.
    game.edit(left).remove::<ChildOf>();
    let middle = (SIDE * SIDE / 2 + SIDE / 2) as usize;
    let picture = game.pictures().remove(0);
    assert!(
        (picture[middle - 2] - 0.6).abs() < 0.01 && picture[middle + 2] == 0.0,
        "{:?}",
        &picture[middle - 2..][..5]
    );
}

#[test]
fn what_stands_on_a_body_keeps_its_own_shadow_and_the_bodys_parts_lose_theirs() {
    let mut game = Game::new();
    let sun = game.sun();
    game.edit(sun).insert(DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: true, ..default() });
    let [ground, house] = [game.look(Sphere::new(10.0).mesh().uv(128, 64)), game.look(Cuboid::from_length(0.4))];
    let (ground, house) = (game.spawn(ground), game.spawn((house, Transform::from_xyz(0.0, 0.0, 10.6))));
    let planet = game.spawn(Celestial::globe(10.0));
    game.edit(planet).add_children(&[ground, house]);

    let (mut whole, fin) =
        (Mesh::from(Cuboid::from_length(4.0)), Mesh::from(Cuboid::from_length(0.2)).translated_by(Vec3::X * 3.0));
    whole.merge(&fin).unwrap();
    let [fin, pilot] = [game.look(fin), game.look(Cuboid::from_length(0.2))];
    let (fin, pilot) = (game.spawn(fin), game.spawn((pilot, Transform::from_xyz(0.0, 2.5, 0.0))));
    let ship = game.spawn((
        Celestial::mesh(&whole, 1.0).unwrap(),
        Transform::from_xyz(50.0, 0.0, 0.0).looking_to(Vec3::ONE, Vec3::Y),
    ));
    game.edit(ship).add_children(&[fin, pilot]);

    game.camera(Vec3::new(2.0, 0.0, 11.0), Vec3::Z * 10.0, ());
    let (picture, middle) = (game.pictures().remove(0), (SIDE * SIDE / 2 + SIDE / 2) as usize);
    assert!(picture[middle] < 0.05 && picture[middle + 30] > 0.4, "{:?}", &picture[middle..][..31]);
    assert_eq!(
        [ground, house, fin, pilot].map(|mesh| game.edit(mesh).contains::<NotShadowCaster>()),
        [true, false, true, false]
    );
}
