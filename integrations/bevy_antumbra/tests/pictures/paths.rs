//! Bevy's other ways to draw.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass},
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
    render::{
        render_resource::{Extent3d, TextureDimension, TextureFormat},
        settings::{WgpuLimits, WgpuSettings, WgpuSettingsPriority},
    },
};
use bevy_antumbra::{
    Celestial, Eclipses, RingMesh,
    antumbra::{Band, Rings},
};

use crate::game::{Game, SIDE, on_plane};

const MIDDLE: usize = (SIDE * SIDE / 2 + SIDE / 2) as usize;

#[test]
fn deferred_rendering_msaa_and_taa_have_the_reference_light() {
    let mut game = Game::new();
    let (sun, deck, moon) = (game.sun(), game.deck(4.0), game.moon(Vec3::Z * 30.0, 0.9));
    let smoothed = game.camera(Vec3::Z * 4.0, Vec3::ZERO, ());
    game.edit(smoothed).insert(Msaa::Sample4);
    game.camera(Vec3::new(0.5, 0.0, 3.5), Vec3::ZERO, TemporalAntiAliasing::default());
    // TAA never quite comes to rest.
    game.flicker = 0.06;
    assert_eq!(game.check(sun, &[moon], None, |ray| Some((deck, on_plane(ray, 1.8)?))), 0.0);

    let mut game = Game::new();
    game.app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    let (sun, deck, moon) = (game.sun(), game.deck(4.0), game.moon(Vec3::Z * 30.0, 0.9));
    // It belongs to no body, so the deferred pass lights it.
    let look = game.look(Rectangle::new(0.4, 0.4));
    game.spawn((look, Transform::from_xyz(0.0, 0.0, 0.01)));
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, (DepthPrepass, DeferredPrepass));
    game.check(sun, &[moon], None, |ray| Some((deck, on_plane(ray, 1.9).filter(|point| point.length() > 0.32)?)));
    assert!(game.pictures()[0][MIDDLE] > 0.5);
}

#[test]
fn with_msaa_the_rims_of_eclipsed_rings_have_no_lit_specks() {
    let mut game = Game::new();
    game.app.world_mut().resource_mut::<Assets<StandardMaterial>>().get_mut(&game.white).unwrap().emissive =
        LinearRgba::gray(0.1);
    let (_, look) = (game.sun(), game.look(Annulus::new(1.3, 1.7).mesh().resolution(256)));
    let rings = Rings::new(&[Band::new(1.3, 1.7, 1.0)]).unwrap();
    game.spawn((Celestial::globe(0.2).with_rings(rings), children![(RingMesh, look)]));
    // Its umbra takes the near half of the rings.
    game.spawn((Celestial::globe(30.0), Transform::from_xyz(0.0, -29.0, 40.0)));
    let camera = game.camera(Vec3::new(0.0, -3.2, 0.35), Vec3::NEG_Y * 1.2, ());
    game.edit(camera).insert(Msaa::Sample4);
    let picture = game.pictures().remove(0);
    let (far, near) = picture.split_at((SIDE * (SIDE / 2 - 4)) as usize);
    assert!(far.iter().any(|&green| green > 0.3) && near.iter().filter(|&&green| green > 0.05).count() > 300);
    assert!(near.iter().all(|&green| green < 0.11), "{}", near.iter().copied().fold(0.0, f32::max));
}

#[test]
fn a_skinned_and_masked_mesh_under_a_scaled_and_turned_parent_is_eclipsed_until_its_caster_is_despawned() {
    let mut game = Game::new();
    let (sun, moon) = (game.sun(), game.moon(Vec3::Z * 30.0, 0.9));
    let sheet = Mesh::from(Rectangle::new(2.0, 2.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4]);
    let (mesh, _) = game.look(sheet);
    let world = game.app.world_mut();
    let size = Extent3d { width: 8, height: 1, depth_or_array_layers: 1 };
    let texels = (0..8).flat_map(|column| [255, 255, 255, if column < 2 { 0 } else { 255 }]).collect();
    let mask = Image::new(size, TextureDimension::D2, texels, TextureFormat::Rgba8Unorm, RenderAssetUsages::all());
    let base_color_texture = Some(world.resource_mut::<Assets<Image>>().add(mask));
    let masked = StandardMaterial {
        base_color_texture,
        alpha_mode: AlphaMode::Mask(0.5),
        perceptual_roughness: 1.0,
        ..default()
    };
    let masked = MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(masked));
    let inverse_bindposes = world.resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(vec![Mat4::IDENTITY]);

    // The joint undoes the parent's turn and the mesh's own offset, and the parent doubles it.
    let turn = Quat::from_euler(EulerRot::XYZ, 0.7, 0.4, 1.0);
    let joint = game.spawn(Transform::from_rotation(turn.inverse()));
    let skin = SkinnedMesh { inverse_bindposes, joints: vec![joint] };
    let skinned = game.spawn((mesh, masked, skin, NoFrustumCulling, Transform::from_xyz(0.3, 0.1, 0.2)));
    let deck = game.spawn(Celestial::receiver(3.0));
    game.edit(deck).add_children(&[joint, skinned]);
    let parent = game.spawn((Transform::from_rotation(turn).with_scale(Vec3::splat(2.0)), Visibility::default()));
    game.edit(parent).add_child(deck);
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, DepthPrepass);
    assert_eq!(game.check(sun, &[moon], None, |ray| Some((deck, on_plane(ray, 1.9)?))), 0.0);

    assert_eq!(game.pictures()[0][MIDDLE], 0.0);
    game.edit(moon).despawn();
    let picture = game.pictures().remove(0);
    assert!(picture[MIDDLE] > 0.5 && picture[MIDDLE - 55] == 0.0 && picture[MIDDLE + 55] > 0.5);
}

#[test]
fn without_compute_shaders_meshes_are_drawn_with_the_shadows_that_need_no_painter() {
    let limits = WgpuLimits::downlevel_webgl2_defaults();
    let mut game = Game::with(WgpuSettings { priority: WgpuSettingsPriority::WebGL2, limits, ..default() }, |_| ());
    let (sun, deck) = (game.sun(), game.deck(4.0));
    let planet = game.spawn((Celestial::globe(3000.0), Transform::from_xyz(3000.0, 0.0, 4000.0)));
    game.camera(Vec3::Z * 4.0, Vec3::ZERO, ());
    let least = game.check(sun, &[planet], None, |ray| Some((deck, on_plane(ray, 1.9)?)));
    assert!((0.45..0.5).contains(&least), "{least}");

    // A small shadow needs texels, and its receiver is still there.
    game.edit(planet).despawn();
    game.moon(Vec3::new(1.0, 1.0, 30.0), 0.3);
    assert!(game.pictures()[0].iter().all(|&green| green > 0.3));
    let mut eclipses = game.app.world_mut().resource_mut::<Eclipses>();
    assert!(eclipses.error().is_none() && eclipses.controller().settings().atlas_bytes == 0);
}
