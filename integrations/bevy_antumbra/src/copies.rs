//! Has Bevy draw a receiver's meshes with an eclipsed copy of their material, while the game's own component stays.
//!
//! There is one copy for all meshes that share a material, so those that batched still do.

use std::{hash::Hash, marker::PhantomData};

use bevy::{
    asset::AssetEventSystems,
    pbr::{MaterialExtractionSystems, MeshExtractionSystems, RenderMaterialInstances},
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, ExtractSchedule, RenderApp},
};

use crate::{assign::assign, material::Eclipsed, plan::EclipseSystems, seats::Seats};

/// Gives eclipses to the meshes that have a material of your own. Add it beside that material's `MaterialPlugin`.
///
/// A shader that calls Bevy's `apply_pbr_lighting`, as an `ExtendedMaterial`'s does, needs no change. Any other needs one
/// import and one call:
///
/// ```wgsl
/// import bevy_antumbra::eclipse::eclipse_light;
///
/// let sunlight = eclipse_light(in.instance_index, in.world_position.xyz);
/// ```
///
/// The module also has `eclipse_light_of(star, instance, position)` for further stars, and
/// `eclipse_shine(instance, position, normal)` for reflected light. On a mesh that belongs to no body, the light is 1.
pub struct EclipsedMaterialPlugin<M>(PhantomData<fn() -> M>);

impl<M> Default for EclipsedMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material> Plugin for EclipsedMaterialPlugin<M>
where
    M::Data: PartialEq + Eq + Hash + Clone,
{
    fn build(&self, app: &mut App) {
        let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
        render.add_systems(
            ExtractSchedule,
            prefer_copies::<M>.after(MaterialExtractionSystems).before(MeshExtractionSystems),
        );
        app.add_plugins(MaterialPlugin::<Eclipsed<M>>::default());
        let system = hand_out::<M>.run_if(resource_exists::<Seats>).after(assign);
        app.add_systems(PostUpdate, system.in_set(EclipseSystems).before(AssetEventSystems));
    }
}

type Own<M> = MeshMaterial3d<M>;
type Copied<M> = MeshMaterial3d<Eclipsed<M>>;

/// A mesh with this material, or with a copy that it may have lost the original of.
type Holders<'w, 's, M> = Query<
    'w,
    's,
    (Entity, Option<&'static mut Own<M>>, Option<&'static Copied<M>>),
    Or<(With<Own<M>>, With<Copied<M>>)>,
>;
/// By the original and the rank.
type Copies<M> = HashMap<AssetId<M>, HashMap<u32, Handle<Eclipsed<M>>>>;

fn hand_out<M: Material>(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<M>>,
    (originals, mut assets): (Res<Assets<M>>, ResMut<Assets<Eclipsed<M>>>),
    seats: Res<Seats>,
    mut holders: Holders<M>,
    mut copies: Local<Copies<M>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => {
                for ((&rank, copy), base) in
                    copies.get(&id).into_iter().flatten().zip(originals.get(id).into_iter().cycle())
                {
                    assets.insert(copy, Eclipsed { base: base.clone(), rank }).ok();
                }
            }
            AssetEvent::Removed { id } => drop(copies.remove(&id)),
            _ => {}
        }
    }
    for (entity, own, copied) in &mut holders {
        let wanted = own.as_ref().zip(seats.ranks.get(&entity)).and_then(|(own, &rank)| {
            let base = originals.get(own.id())?;
            let copy = || assets.add(Eclipsed { base: base.clone(), rank });
            Some(&*copies.entry(own.id()).or_default().entry(rank).or_insert_with(copy))
        });
        match wanted {
            _ if wanted.map(Handle::id) == copied.map(|copied| copied.id()) => {}
            Some(copy) => drop(commands.entity(entity).try_insert(MeshMaterial3d(copy.clone()))),
            None => {
                commands.entity(entity).try_remove::<Copied<M>>();
                // So that Bevy takes the original up again.
                own.into_iter().for_each(|mut own| own.set_changed());
            }
        }
    }
}

/// The meshes for which Bevy has just noted one of their two materials, whichever came last.
type Noted<'w, 's, M> =
    Query<'w, 's, (Entity, &'static Copied<M>), Or<(Changed<ViewVisibility>, Changed<Own<M>>, Changed<Copied<M>>)>>;

fn prefer_copies<M: Material>(mut materials: ResMut<RenderMaterialInstances>, noted: Extract<Noted<M>>) {
    for (entity, copy) in &noted {
        materials.instances.entry(entity.into()).and_modify(|instance| instance.asset_id = copy.id().untyped());
    }
}
