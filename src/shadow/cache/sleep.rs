//! Lets a slice *sleep* while its bodies hardly move against each other. A frame then only compares their poses, which
//! costs far less than building a caster set and measuring its drift.
//!
//! The shadow of a fleet never rests on a planet, but it keeps its shape. So a crowd may also move on as one, and
//! *carries* the sleeping slice along.

use glam::{DVec2, DVec3, DVec4};

use crate::shadow::{
    body::Body,
    caster_set::{Bodies, CasterSet},
};

/// Each body with its position as the receiver sees it, the star first.
fn seen_positions<'a>(bodies: Bodies<'a>, light_speed: Option<f64>) -> impl Iterator<Item = (&'a Body, DVec3)> {
    let all = [bodies.star, bodies.receiver].into_iter().chain(bodies.casters.iter().copied());
    all.map(move |body| (body, body.seen_from(bodies.receiver, light_speed)))
}

/// A body as it was when the slice fell asleep.
struct Snapshot {
    body: Body,
    position: DVec3,
    /// How far any of its points may move.
    leeway: f64,
}

impl Snapshot {
    fn matches(&self, body: &Body, position: DVec3) -> bool {
        let unit = |body: &Body| -> DVec4 { DVec4::from(body.orientation).normalize() };
        let has_turned = body.orientation != self.body.orientation;
        let swing = if has_turned { 2.0 * unit(body).distance(unit(&self.body)) * body.bound() } else { 0.0 };
        let left = self.leeway - swing;
        left > 0.0 && position.distance_squared(self.position) < left * left && body.is_alike(&self.body)
    }
}

/// How a slice's casters have moved together, and may go on.
#[derive(Clone, Copy)]
pub(crate) struct Carriage {
    /// The id of one of them, and its last step in the world's axes.
    pub leader: u64,
    pub moved: DVec3,
    /// That of their shadows, in base coordinates.
    pub step: DVec2,
    /// How many more such steps they may take.
    pub most_steps: f64,
}

/// What a slice may sleep through.
pub(crate) struct Rest {
    /// How far a shadow may move over the texels.
    pub leeway: f64,
    pub carriage: Option<Carriage>,
}

pub(crate) struct Sleep {
    /// With the index of its leader among the casters.
    carriage: Option<(usize, Carriage)>,
    snapshots: Vec<Snapshot>,
    /// The ids of those that cast.
    pub casters: Vec<u64>,
}

impl Sleep {
    /// `None` if it would be carried away from a shadow of the receiver's own.
    pub fn new(bodies: Bodies, set: &CasterSet, light_speed: Option<f64>, rest: Rest) -> Option<Self> {
        let Rest { leeway, carriage } = rest;
        let casts_on_itself = || set.casters.iter().any(|caster| caster.at.id == bodies.receiver.id);
        let carriage = match carriage {
            Some(_) if casts_on_itself() => return None,
            Some(carriage) => Some((bodies.casters.iter().position(|body| body.id == carriage.leader)?, carriage)),
            None => None,
        };
        // The star, the receiver and a caster may each spend a third.
        let snapshot = |(body, position): (&Body, DVec3)| -> Snapshot {
            Snapshot { body: body.clone(), position, leeway: leeway / 3.0 }
        };
        let mut snapshots: Vec<Snapshot> = seen_positions(bodies, light_speed).map(snapshot).collect();
        // The star moves shadows only as its rays turn.
        let lever = snapshots[1..].iter().map(|one| one.position.length() + one.body.bound()).fold(0.0, f64::max);
        snapshots[0].leeway *= snapshots[0].position.length() / lever;
        Some(Self { carriage, snapshots, casters: set.caster_ids() })
    }

    /// How far the shadows have slid, in base coordinates. `None` unless they are the same bodies, and have hardly moved
    /// but for that.
    pub fn slid_for(&self, bodies: Bodies, light_speed: Option<f64>) -> Option<DVec2> {
        if bodies.casters.len() + 2 != self.snapshots.len() {
            return None;
        }
        let (mut shift, mut slid) = (DVec3::ZERO, DVec2::ZERO);
        if let Some((leader, Carriage { moved, step, most_steps, .. })) = self.carriage {
            let since =
                bodies.casters[leader].seen_from(bodies.receiver, light_speed) - self.snapshots[leader + 2].position;
            let steps = (since.dot(moved) / moved.length_squared()).clamp(0.0, most_steps);
            (shift, slid) = (moved * steps, step * steps);
        }
        let shifts = [DVec3::ZERO; 2].into_iter().chain(std::iter::repeat(shift));
        let mut all = self.snapshots.iter().zip(seen_positions(bodies, light_speed)).zip(shifts);
        all.all(|((snapshot, (body, position)), shift)| snapshot.matches(body, position - shift)).then_some(slid)
    }
}
