//! The controller's *fit* step: each receiver that needs texels gets a slice, of its own or shared with its neighbours.

use glam::DVec3;

use super::{
    entry::{Context, SliceKey},
    slices::SliceCache,
};
use crate::shadow::{
    body::Part,
    caster_set::{Bodies, CasterSet},
    frame::Settings,
    geometry::viewpoint::Viewpoint,
    lookup::Lookup,
    shade::Shade,
    slice::Slice,
    tier::{
        cpu_light::CpuLight,
        kinds::{Cause, Tier},
        linear::LinearLight,
        sharing::{Group, find_groups},
    },
};

/// One part of a receiver that needs texels.
pub(crate) struct SliceRequest<'a> {
    pub key: SliceKey,
    pub bodies: Bodies<'a>,
    pub set: CasterSet,
    pub cause: Cause,
}

/// One part of a receiver that reads a slice.
pub(crate) struct SliceReader {
    key: SliceKey,
    cause: Cause,
    shared: Option<Box<Shared>>,
}

/// How a member of a group finds their slice.
struct Shared {
    slice: SliceKey,
    /// The member's centre, from that of the slice.
    offset: DVec3,
    /// The member's own. The cache has only that of the whole group.
    set: CasterSet,
}

/// Brings the slice of each request up to date. `views` are the frame's cameras, in the world's axes.
pub(crate) fn fit_slices(
    requests: Vec<SliceRequest>,
    views: &[Viewpoint],
    cache: &mut SliceCache,
    context: &Context,
) -> Vec<SliceReader> {
    // For each request that shares a slice, that slice's key and centre.
    let mut shared: Vec<Option<(SliceKey, DVec3)>> = vec![None; requests.len()];
    let members = requests.iter().map(|request| (request.key, request.bodies.receiver, &request.set));
    for group in find_groups(members, context.settings.light_speed) {
        let first = &requests[group.members[0]];
        if let Some(set) = shared_set(&group, first, cache, context.settings) {
            let centre = first.bodies.receiver.centre();
            let view = views[first.key.camera].in_frame(centre, set.light_from_world);
            cache.update(first.key, set, view, context, None);
            for &member in &group.members {
                shared[member] = Some((first.key, centre));
            }
        }
    }

    let mut readers = Vec::with_capacity(requests.len());
    for (SliceRequest { key, bodies, set, cause }, shared) in requests.into_iter().zip(shared) {
        let centre = bodies.receiver.centre();
        if let Some((slice, slice_centre)) = shared {
            let shared = Shared { slice, offset: centre - slice_centre, set };
            readers.push(SliceReader { key, cause: Cause::Crowd, shared: Some(Box::new(shared)) });
        } else {
            let view = views[key.camera].in_frame(centre, set.light_from_world);
            cache.update(key, set, view, context, Some((bodies, cause)));
            readers.push(SliceReader::own(key, cause));
        }
    }
    readers
}

/// The set of the space around a group, which has the casters of its first member.
fn shared_set(group: &Group, first: &SliceRequest, cache: &SliceCache, settings: &Settings) -> Option<CasterSet> {
    let ids = first.set.caster_ids();
    let casters: Vec<_> = first.bodies.casters.iter().copied().filter(|caster| ids.contains(&caster.id)).collect();
    let bodies = Bodies { star: first.bodies.star, receiver: &group.space(first.bodies.receiver), casters: &casters };
    let mut set = CasterSet::new(bodies, Part::Solid, cache.last_set(&first.key), settings)?;
    set.surface.share();
    Some(set)
}

impl SliceReader {
    pub fn own(key: SliceKey, cause: Cause) -> Self {
        Self { key, cause, shared: None }
    }

    /// Its light, once the cache has published: from its slice, or without texels if there was no room. `None` if no
    /// shadow on it is in view.
    pub fn shade(
        &self,
        cache: &SliceCache,
        slices: &[Slice],
        cpu: &mut CpuLight,
        settings: &Settings,
    ) -> Option<Shade> {
        let SliceKey { camera, receiver, part, star } = self.key;
        let shared = self.shared.as_deref();
        let entry = cache.get(&shared.map_or(self.key, |shared| shared.slice))?;
        let set = shared.map_or(&entry.slice.set, |shared| &shared.set);
        let Some((index, map)) = &entry.published else {
            entry.slice.fit?;
            let light = match set.surface.as_mesh() {
                Some(mesh) => LinearLight {
                    error: 1.0,
                    ..LinearLight::constant(cpu.mean(set, receiver).light * mesh.sky.light.light)
                },
                None => cpu.approximate(set, receiver),
            };
            return Some(Shade::without_texels(self.key, set, &light, Cause::NoRoom));
        };
        // Half the budget is for drift. The other half grows with the square of the texels' size.
        let coarseness = (slices[*index].resolution.min(1.0) * settings.resolution).powi(-2);
        let error = (settings.error_budget / 2.0 * (1.0 + coarseness)).min(1.0);
        Some(Shade {
            camera,
            receiver,
            part,
            star,
            tier: if shared.is_some() { Tier::Shared } else { Tier::Own },
            cause: self.cause,
            light: None,
            slice: Some(*index),
            flat: set.is_flat(),
            error: if set.surface.loses_edges(&set.casters) || entry.slice.has_lost_triangles() { 1.0 } else { error },
            lookup: Lookup::Sliced(map.clone(), shared.map_or(DVec3::ZERO, |shared| shared.offset)),
        })
    }
}
