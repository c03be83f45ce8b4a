//! Lets a slice *sleep* while its bodies hardly move against each other. A frame then only compares their poses, which
//! costs far less than building a caster set and measuring its drift.

use glam::{DVec3, DVec4};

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

pub(crate) struct Sleep {
    snapshots: Vec<Snapshot>,
    /// The ids of those that cast.
    pub casters: Vec<u64>,
}

impl Sleep {
    /// `leeway` is how far a shadow may move over the receiver before the slice wakes.
    pub fn new(bodies: Bodies, set: &CasterSet, light_speed: Option<f64>, leeway: f64) -> Self {
        // The star, the receiver and a caster may each spend a third.
        let snapshot = |(body, position): (&Body, DVec3)| -> Snapshot {
            Snapshot { body: body.clone(), position, leeway: leeway / 3.0 }
        };
        let mut snapshots: Vec<Snapshot> = seen_positions(bodies, light_speed).map(snapshot).collect();
        // The star moves shadows only as its rays turn.
        let lever = snapshots[1..].iter().map(|one| one.position.length() + one.body.bound()).fold(0.0, f64::max);
        snapshots[0].leeway *= snapshots[0].position.length() / lever;
        Self { snapshots, casters: set.caster_ids() }
    }

    /// Whether they are the same bodies, and have hardly moved.
    pub fn holds_for(&self, bodies: Bodies, light_speed: Option<f64>) -> bool {
        let mut pairs = self.snapshots.iter().zip(seen_positions(bodies, light_speed));
        bodies.casters.len() + 2 == self.snapshots.len()
            && pairs.all(|(snapshot, (body, position))| snapshot.matches(body, position))
    }
}
