//! Finds the meshes of each body, and gives them its place in the table and a material that reads it.

use bevy::{ecs::entity::EntityHashMap, light::NotShadowCaster, mesh::MeshTag, prelude::*};

use crate::{
    components::{Celestial, EclipsedMaterial, RingMesh},
    material::{Extended, Materials},
    plan::Eclipses,
};

/// On a mesh whose `NotShadowCaster` is the plugin's.
#[derive(Component)]
pub(crate) struct CastByAtlas;

#[derive(bevy::ecs::query::QueryData)]
pub(crate) struct MeshState {
    entity: Entity,
    plain: Option<&'static MeshMaterial3d<StandardMaterial>>,
    eclipsed: Option<&'static EclipsedMaterial>,
    tag: Option<&'static MeshTag>,
    casts_none: Has<NotShadowCaster>,
    cast_by_atlas: Has<CastByAtlas>,
}

/// What a body asks of one of its meshes.
#[derive(Clone, Copy)]
struct Wanted {
    /// Twice its place among the bodies, plus 1 for rings, if it receives.
    tag: Option<u32>,
    cast_by_atlas: bool,
}

pub(crate) fn assign(
    mut commands: Commands,
    mut eclipses: ResMut<Eclipses>,
    mut materials: Materials,
    bodies: Query<(Entity, &Celestial)>,
    family: Query<(Option<&Children>, Has<RingMesh>)>,
    meshes: Query<MeshState, With<Mesh3d>>,
) {
    let mut sorted: Vec<(Entity, &Celestial)> = bodies.iter().collect();
    sorted.sort_unstable_by_key(|(entity, _)| entity.to_bits());
    eclipses.entities = sorted.iter().map(|(entity, _)| *entity).collect();

    let (mut wanted_by_mesh, mut left) = (EntityHashMap::<Wanted>::default(), Vec::new());
    for ((root, Celestial { body, in_shadow_maps, .. }), place) in sorted.into_iter().zip(0..) {
        left.push((root, false));
        while let Some((entity, in_rings)) = left.pop() {
            let (children, rings) =
                family.get(entity).map_or((None, in_rings), |(children, rings)| (children, rings || in_rings));
            let tag = (body.receives_shadow && body.star.is_none()).then_some(2 * place + u32::from(rings));
            wanted_by_mesh.insert(entity, Wanted { tag, cast_by_atlas: body.casts_shadow && !in_shadow_maps });
            left.extend(
                children.into_iter().flatten().filter(|&&child| !bodies.contains(child)).map(|&child| (child, rings)),
            );
        }
    }

    for mesh in &meshes {
        let wanted = wanted_by_mesh.get(&mesh.entity).copied().unwrap_or(Wanted { tag: None, cast_by_atlas: false });
        if wanted.cast_by_atlas && !mesh.casts_none {
            commands.entity(mesh.entity).try_insert((NotShadowCaster, CastByAtlas));
        } else if !wanted.cast_by_atlas && mesh.cast_by_atlas {
            commands.entity(mesh.entity).try_remove::<(NotShadowCaster, CastByAtlas)>();
        }
        let Some(tag) = wanted.tag else {
            if let Some(EclipsedMaterial(plain)) = mesh.eclipsed {
                let mut entity = commands.entity(mesh.entity);
                entity
                    .try_remove::<(EclipsedMaterial, MeshMaterial3d<Extended>, MeshTag)>()
                    .try_insert_if_new(MeshMaterial3d(plain.clone()));
            }
            continue;
        };
        if let Some((plain, extended)) =
            mesh.plain.and_then(|plain| Some((plain.0.clone(), materials.extended(plain.id())?)))
        {
            let components = (EclipsedMaterial(plain), MeshMaterial3d(extended), MeshTag::new(tag));
            commands.entity(mesh.entity).try_remove::<MeshMaterial3d<StandardMaterial>>().try_insert(components);
        } else if mesh.eclipsed.is_some() && mesh.tag.is_none_or(|old| old.value != tag) {
            commands.entity(mesh.entity).try_insert(MeshTag::new(tag));
        }
    }
}
