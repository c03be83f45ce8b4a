//! Covers the shadows of a crowd at the cost of a few. Tiny casters that lie close together have nearly the same
//! penumbra, so one of them stands for the rest, with a wider margin.

use std::collections::HashMap;

use glam::{DVec3, I64Vec3};

use super::{
    coverage::{Coverage, Query},
    detail::GRAINS,
    region::Regions,
};
use crate::shadow::caster::Caster;

/// Fewer casters are each covered by themselves.
pub(crate) const CROWD: usize = 64;
/// Across the light, a group is at most this share of half its penumbra wide.
const WIDTH: f64 = 0.25;
/// The groups for each doubling of that penumbra. Their members' texels then differ by 4%.
const GROUPS_PER_OCTAVE: f64 = 16.0;

/// The group of a caster, if it is tiny. A margin is never much wider than the surface, so its penumbra may not be.
fn group_of(caster: &Caster, surface: &impl Regions) -> Option<I64Vec3> {
    let half_penumbra = surface.dust_penumbra(caster);
    let step = (half_penumbra.log2() * GROUPS_PER_OCTAVE).floor();
    let place = caster.centre().truncate() / (WIDTH * (step / GROUPS_PER_OCTAVE).exp2());
    let is_plain = caster.as_mesh().is_some() || caster.as_round().is_some_and(|round| round.is_plain_sphere());
    let is_tiny = (caster.bound() * GRAINS..surface.extent().bound).contains(&half_penumbra);
    (is_plain && is_tiny && surface.ceiling(caster).is_none()).then(|| place.floor().extend(step).as_i64vec3())
}

/// What `cover` finds for a query, but with only one caster of each group.
pub(super) fn by_groups(surface: &impl Regions, query: &Query, cover: impl Fn(&Query) -> Coverage) -> Coverage {
    if query.casters.len() < CROWD {
        return cover(query);
    }
    // Those that stand for a group, each with how far its members' shadows reach past its own.
    let (mut leaders, mut reaches): (Vec<Caster>, Vec<f64>) = Default::default();
    let (mut groups, mut room): (HashMap<I64Vec3, usize>, Vec<f64>) = Default::default();
    let mut join = |(index, caster): (usize, &Caster)| -> usize {
        let next = leaders.len();
        let leader = group_of(caster, surface).map_or(next, |group| *groups.entry(group).or_insert(next));
        if leader == next {
            leaders.push(caster.clone());
            reaches.push(0.0);
            room.push(0.0);
        }
        let (offset, lean) = (caster.centre() - leaders[leader].centre(), caster.at.cone.axis.truncate().length());
        let reach = offset.truncate().length() + offset.z.abs() * (caster.at.cone.sin + lean) + caster.bound();
        reaches[leader] = reaches[leader].max(reach - leaders[leader].bound());
        room[leader] = room[leader].max(query.expected_motion.get(index).copied().unwrap_or(0.0));
        leader
    };
    let leader_of: Vec<usize> = query.casters.iter().enumerate().map(&mut join).collect();
    room.iter_mut().zip(&reaches).for_each(|(room, reach)| *room += reach);

    let mut coverage = cover(&Query { casters: &leaders, expected_motion: &room, ..*query });
    coverage.details = leader_of.iter().map(|&leader| coverage.details[leader]).collect();
    if let Some(margins) = &mut coverage.margins {
        let margin = |&leader: &usize| -> f64 { (margins.shadow_margins[leader] - reaches[leader]).max(0.0) };
        margins.shadow_margins = leader_of.iter().map(margin).collect();
        if !margins.boxes.is_empty() {
            // The first of a group has its box, and the rest an empty one.
            let mut boxes = std::mem::take(&mut margins.boxes);
            let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
            margins.boxes = leader_of.iter().map(|&leader| std::mem::replace(&mut boxes[leader], empty)).collect();
        }
    }
    coverage
}
