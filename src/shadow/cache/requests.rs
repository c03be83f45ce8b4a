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
    shade::Shade,
    tier::{
        cpu_light::CpuLight,
        kinds::Cause,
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

/// One part of a receiver that reads the slice of a group.
pub(crate) struct Member {
    key: SliceKey,
    slice: SliceKey,
    /// Its centre, from that of the slice.
    offset: DVec3,
    /// Its own. The cache has only that of the whole group.
    set: CasterSet,
}

/// Brings the slice of each request up to date, and returns those that share one. `views` are the frame's cameras, in
/// the world's axes.
pub(crate) fn fit_slices(
    requests: &mut Vec<SliceRequest>,
    views: &[Viewpoint],
    cache: &mut SliceCache,
    context: &Context,
) -> Vec<Member> {
    // For each request that shares a slice, that slice's key and centre.
    let mut shared: Vec<Option<(SliceKey, DVec3)>> = Vec::new();
    let members = requests.iter().map(|request| (request.key, request.bodies.receiver, &request.set));
    for group in find_groups(members, context.settings.light_speed) {
        let first = &requests[group.members[0]];
        if let Some(set) = shared_set(&group, first, cache, context.settings) {
            let centre = first.bodies.receiver.centre();
            let view = views[first.key.camera].in_frame(centre, set.light_from_world);
            cache.update(first.key, set, view, context, None);
            shared.resize(requests.len(), None);
            for &member in &group.members {
                shared[member] = Some((first.key, centre));
            }
        }
    }

    let mut members = Vec::new();
    for (index, SliceRequest { key, bodies, set, cause }) in requests.drain(..).enumerate() {
        let centre = bodies.receiver.centre();
        if let Some(&Some((slice, slice_centre))) = shared.get(index) {
            members.push(Member { key, slice, offset: centre - slice_centre, set });
        } else {
            let view = views[key.camera].in_frame(centre, set.light_from_world);
            cache.update(key, set, view, context, Some((bodies, cause)));
        }
    }
    members
}

/// The set of the space around a group, which has the casters of its first member.
fn shared_set(group: &Group, first: &SliceRequest, cache: &mut SliceCache, settings: &Settings) -> Option<CasterSet> {
    let ids = first.set.caster_ids();
    let casters: Vec<_> = first.bodies.casters.iter().copied().filter(|caster| ids.contains(&caster.id)).collect();
    let bodies = Bodies { star: first.bodies.star, receiver: &group.space(first.bodies.receiver), casters: &casters };
    let mut set = CasterSet::new(bodies, Part::Solid, &mut cache.earlier(&first.key), settings)?;
    set.surface.share();
    Some(set)
}

impl Member {
    /// Its light, once the cache has published. `None` if no shadow on it is in view.
    pub fn shade(&self, cache: &SliceCache, cpu: &mut CpuLight) -> Option<Shade> {
        match cache.published(&self.slice)? {
            (Some(published), _) => Some(published.shade(self.key, Cause::Crowd, Some(self.offset))),
            (None, is_needed) => is_needed.then(|| cpu.without_room(self.key, &self.set)),
        }
    }
}
