//! Groups receivers that lie close together in the same soft shadows, so that one slice serves them all.

use std::collections::HashMap;

use glam::DVec3;

use crate::shadow::{
    body::{Body, Shape},
    cache::entry::SliceKey,
    caster_set::CasterSet,
};

/// A group reaches this many half penumbras from its first member. Its slice is then at most 3 tiles a side.
const REACH: f64 = 2.0;
/// And at most this share of the way to its casters, over which light is linear along a ray to 0.0001.
const DEEPEST: f64 = 0.01;
/// Fewer receivers take no more tiles with a slice each.
const FEWEST: usize = 4;
/// A receiver looks for a place in this many of the latest groups, which keeps the search linear.
const OPEN_GROUPS: usize = 64;

/// What members must have in common: the camera, the star's id and the casters' ids.
type SharingKey = (usize, u64, Vec<u64>);

pub(crate) struct Group {
    /// Indices among the receivers, in order.
    pub members: Vec<usize>,
    /// How far from its first member it may reach, and how far it does.
    reach: f64,
    radius: f64,
}

impl Group {
    /// The space that holds them all, about the first. It grows in steps, so that it lasts while they move about.
    pub fn space(&self, first: &Body) -> Body {
        let radius = ((2.0 * self.radius.log2()).ceil() / 2.0).exp2();
        Body { velocity: first.velocity, ..Body::new(first.id, first.position, Shape::receiver(radius)) }
    }
}

pub(crate) fn find_groups<'a>(
    receivers: impl Iterator<Item = (SliceKey, &'a Body, &'a CasterSet)>,
    light_speed: Option<f64>,
) -> Vec<Group> {
    // Each group with its first member.
    let mut groups: HashMap<SharingKey, Vec<(&Body, Group)>> = HashMap::new();
    for (index, (key, body, set)) in receivers.enumerate() {
        let star_sin = set.star.sin_from_origin();
        let reach = set.least_half_penumbra() * REACH.min(DEEPEST / star_sin);
        let size = body.bound();
        if 2.0 * size > reach || body.rings.is_some() || set.surface.as_mesh().is_some() {
            continue;
        }
        // Another velocity sees each caster elsewhere, by light time. This keeps that to 0.002 of half a penumbra.
        let fastest = light_speed.map_or(f64::INFINITY, |speed| 0.002 * speed * star_sin);
        let radius_about = |first: &Body| -> f64 { first.centre().distance(body.centre()) + size };
        let may_join = |(first, group): &&mut (&Body, Group)| -> bool {
            radius_about(first) <= group.reach && DVec3::from(first.velocity).distance(body.velocity.into()) <= fastest
        };
        let alike = groups.entry((key.camera, key.star, set.caster_ids())).or_default();
        match alike.iter_mut().rev().take(OPEN_GROUPS).find(may_join) {
            Some((first, group)) => {
                group.members.push(index);
                group.radius = group.radius.max(radius_about(first));
            }
            None => alike.push((body, Group { members: vec![index], reach, radius: size })),
        }
    }
    groups.into_values().flatten().map(|(_, group)| group).filter(|group| group.members.len() >= FEWEST).collect()
}
