//! Receivers that need texels claim a slice, alone or as a crowd, and get their light from what the store grants.

use std::ops::Range;

use glam::DVec3;

use super::{
    body::{Body, Part},
    cache::{
        entry::SliceKey,
        rest::{Cast, Rest},
    },
    fit::{lineup::Lineup, viewpoint::Viewpoint},
    frame::Settings,
    lookup::Lookup,
    shade::Shade,
    slice::Slice,
    store::Store,
    tier::{
        assessor::Assessor,
        kinds::{Cause, Tier},
        sharing::{Applicant, crowds},
    },
};

/// A part of a receiver that needs texels.
pub(crate) struct Needy<'a> {
    pub key: SliceKey,
    pub star: &'a Body,
    pub body: &'a Body,
    /// Its run of the frame's list of casters.
    pub casters: Range<usize>,
    pub lineup: Lineup,
    pub cause: Cause,
}

/// One of a crowd.
struct Member {
    /// The key of their slice, and the member's centre from that of the slice.
    first: SliceKey,
    offset: DVec3,
    /// The store has only that of the whole crowd.
    lineup: Lineup,
}

/// A part for which the store holds a slice.
pub(crate) struct Claim {
    key: SliceKey,
    cause: Cause,
    member: Option<Box<Member>>,
}

/// Asks the store for the slices of the needy, shared or their own.
pub(crate) fn claim_slices(
    store: &mut Store,
    needy: Vec<Needy>,
    casters: &[&Body],
    views: &[Viewpoint],
    settings: &Settings,
    running: bool,
) -> Vec<Claim> {
    let applicants = needy.iter().map(|one| Applicant {
        group: (one.key.camera, one.key.star),
        body: one.body,
        lineup: &one.lineup,
    });
    // For each, the first member of its crowd.
    let mut firsts: Vec<Option<(SliceKey, DVec3)>> = vec![None; needy.len()];
    for crowd in crowds(applicants, settings.light_speed) {
        let Needy { key, star, body, casters: ref run, lineup: ref own, .. } = needy[crowd.members[0]];
        let (space, last) = (crowd.space(body), store.get(&key).map(|stored| &stored.live.lineup));
        let shading =
            casters[run.clone()].iter().filter(|caster| own.casters.iter().any(|known| known.id == caster.id));
        if let Some(lineup) = Lineup::new(star, &space, Part::Solid, shading.copied(), last, settings) {
            let view = views[key.camera].in_frame(body.centre(), lineup.light_from_world);
            store.ask(key, Lineup { shared: true, ..lineup }, &view, settings, running, |_| None);
            crowd.members.iter().for_each(|&member| firsts[member] = Some((key, body.centre())));
        }
    }
    let claim = |(one, first): (Needy, Option<(SliceKey, DVec3)>)| -> Claim {
        let Needy { key, star, body, casters: run, mut lineup, cause } = one;
        if let Some((first, centre)) = first {
            let member = Member { first, offset: body.centre() - centre, lineup };
            return Claim { key, cause: Cause::Crowd, member: Some(Box::new(member)) };
        }
        let view = views[key.camera].in_frame(body.centre(), lineup.light_from_world);
        lineup.add_skin(body, &view);
        let cast = Cast { star, receiver: body, casters: &casters[run], light_speed: settings.light_speed };
        store.ask(key, lineup, &view, settings, running, |leeway| Some(Rest::new(cast, leeway, cause)));
        Claim::own(key, cause)
    };
    needy.into_iter().zip(firsts).map(claim).collect()
}

impl Claim {
    pub fn own(key: SliceKey, cause: Cause) -> Self {
        Self { key, cause, member: None }
    }

    /// Its light, once the store has drawn: from its slice, or without texels if there was no room.
    pub fn shade(
        &self,
        store: &Store,
        slices: &[Slice],
        assessor: &mut Assessor,
        settings: &Settings,
    ) -> Option<Shade> {
        let (key, member) = (self.key, self.member.as_deref());
        let stored = store.get(&member.map_or(key, |member| member.first))?;
        let (offset, lineup) =
            member.map_or((DVec3::ZERO, &stored.live.lineup), |member| (member.offset, &member.lineup));
        let Some((slice, map)) = &stored.listed else {
            let in_view = stored.live.fit.is_some();
            return in_view
                .then(|| Shade::even(key, lineup, &assessor.approximate(lineup, key.receiver), Cause::NoRoom));
        };
        // Half the budget is for age. The other half grows with the square of the texels' size.
        let coarseness = (slices[*slice].resolution.min(1.0) * settings.resolution).powi(-2);
        Some(Shade {
            camera: key.camera,
            receiver: key.receiver,
            part: key.part,
            star: key.star,
            tier: if member.is_some() { Tier::Shared } else { Tier::Own },
            cause: self.cause,
            light: None,
            slice: Some(*slice),
            flat: lineup.is_flat(),
            error: if lineup.lacks_skin() { 1.0 } else { (settings.error_budget / 2.0 * (1.0 + coarseness)).min(1.0) },
            lookup: Lookup::Sliced(map.clone(), offset),
        })
    }
}
