//! Finds the meshes of each body, and takes those that the atlas draws out of Bevy's shadow maps.

use antumbra::Body;
use bevy::{ecs::entity::EntityHashMap, light::NotShadowCaster, prelude::*};

use crate::{
    components::{Celestial, RingMesh},
    plan::Eclipses,
    seats::{Seat, Seats},
};

/// A mesh that spans this share of its body's radius is the body itself. A building or a player is far smaller.
const LEAST_SPAN: f32 = 0.5;
/// So many of a smaller mesh's triangles are looked for among the faces of its body, within this share of its radius.
const SAMPLES: usize = 8;
const ON_FACE: f32 = 1e-4;

/// On a mesh whose `NotShadowCaster` is the plugin's.
#[derive(Component)]
pub(crate) struct CastByAtlas;

#[derive(bevy::ecs::query::QueryData)]
pub(crate) struct Member {
    children: Option<&'static Children>,
    is_rings: Has<RingMesh>,
    mesh: Option<&'static Mesh3d>,
    transform: &'static GlobalTransform,
    casts_none: Has<NotShadowCaster>,
    cast_by_atlas: Has<CastByAtlas>,
}

/// Whether a mesh is part of the shape that its body casts with. `place` takes its vertices to the body's own axes.
fn is_of_shape(mesh: &Mesh, place: impl Fn(Vec3) -> Vec3, body: &Body) -> Option<bool> {
    let corners = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let (bound, placed) = (body.shape.bound() as f32, corners.iter().map(|&corner| place(corner.into())));
    let span = placed.clone().fold(Vec3::MIN, Vec3::max) - placed.fold(Vec3::MAX, Vec3::min);
    let is_on_face = |triangle: Triangle3d| -> bool {
        let triangle = Triangle3d { vertices: triangle.vertices.map(&place) };
        let Ok(lift) = triangle.normal().map(|normal| normal * ON_FACE * bound) else { return true };
        let hit = body.shape.first_face((triangle.centroid() + lift).as_dvec3().into(), (-lift).as_dvec3().into());
        hit.is_some_and(|(along, _)| along < 2.0)
    };
    let mut samples = mesh.triangles().into_iter().flatten().step_by(corners.len() / SAMPLES + 1).peekable();
    Some(span.max_element() > LEAST_SPAN * bound || (samples.peek().is_some() && samples.all(is_on_face)))
}

/// What was found of each mesh, with the body and the asset that it was found for.
type Verdicts = EntityHashMap<((Entity, AssetId<Mesh>), bool)>;

pub(crate) fn assign(
    mut commands: Commands,
    (mut eclipses, mut seats): (ResMut<Eclipses>, ResMut<Seats>),
    bodies: Query<(Entity, &Celestial, &GlobalTransform)>,
    members: Query<Member>,
    taken: Query<Entity, With<CastByAtlas>>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut verdicts: Local<Verdicts>,
) {
    let mut sorted: Vec<(Entity, &Celestial, &GlobalTransform)> = bodies.iter().collect();
    sorted.sort_unstable_by_key(|(entity, ..)| entity.to_bits());
    eclipses.entities = sorted.iter().map(|(entity, ..)| *entity).collect();
    seats.clear();

    let (last, mut left) = (std::mem::take(&mut *verdicts), Vec::new());
    for ((root, celestial, frame), place) in sorted.into_iter().zip(0..) {
        let (body, centre) = (&celestial.body, frame.translation());
        left.push((root, false));
        while let Some((entity, in_rings)) = left.pop() {
            let Ok(member) = members.get(entity) else { continue };
            let is_rings = in_rings || member.is_rings;
            let children = member.children.into_iter().flatten().filter(|&&child| !bodies.contains(child));
            left.extend(children.map(|&child| (child, is_rings)));
            let Some(mesh) = member.mesh else { continue };
            if body.receives_shadow && body.star.is_none() {
                let rings =
                    body.rings.as_ref().filter(|_| is_rings).map(|rings| (centre, rings.inner(), rings.outer()));
                seats.add(entity, member.transform.translation(), Seat { body: place, is_rings, rings });
            }
            if !body.casts_shadow || celestial.in_shadow_maps {
                continue;
            }
            let to_own = |corner: Vec3| {
                celestial.rotation(frame).inverse() * (member.transform.transform_point(corner) - centre)
            };
            let known = last.get(&entity).filter(|own| own.0 == (root, mesh.id())).map(|own| own.1);
            let verdict = (entity == root || is_rings).then_some(true).or(known);
            let verdict = verdict.or_else(|| is_of_shape(meshes.as_ref()?.get(mesh)?, to_own, body));
            verdicts.extend(verdict.map(|verdict| (entity, ((root, mesh.id()), verdict))));
            if verdict == Some(true) && !member.casts_none && !member.cast_by_atlas {
                commands.entity(entity).try_insert((NotShadowCaster, CastByAtlas));
            }
        }
    }
    for entity in taken.iter().filter(|entity| verdicts.get(entity).is_none_or(|own| !own.1)) {
        commands.entity(entity).try_remove::<(NotShadowCaster, CastByAtlas)>();
    }
}
