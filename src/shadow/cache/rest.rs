//! What lets a slice sleep: the bodies that make it, as they stood when it was last worked out.

use glam::{DVec3, DVec4};

use crate::shadow::{body::Body, tier::kinds::Cause};

/// A star, a receiver and the casters that pass the test between them.
#[derive(Clone, Copy)]
pub(crate) struct Cast<'a> {
    pub star: &'a Body,
    pub receiver: &'a Body,
    pub casters: &'a [&'a Body],
    pub light_speed: Option<f64>,
}

impl Cast<'_> {
    /// Each body as the receiver sees it, the star first.
    fn seen(&self) -> impl Iterator<Item = (&Body, DVec3)> {
        let all = [self.star, self.receiver].into_iter().chain(self.casters.iter().copied());
        all.map(|body| (body, body.seen_from(self.receiver, self.light_speed)))
    }
}

/// A body as it stood.
struct Sleeper {
    body: Body,
    place: DVec3,
    /// How far it may move.
    leeway: f64,
}

impl Sleeper {
    fn holds_for(&self, body: &Body, place: DVec3) -> bool {
        let [now, then] = [body, &self.body].map(|body| DVec4::from(body.orientation).normalize());
        place.distance(self.place) + 2.0 * now.distance(then) * body.bound() < self.leeway && body.is_alike(&self.body)
    }
}

pub(crate) struct Rest {
    sleepers: Vec<Sleeper>,
    pub cause: Cause,
}

impl Rest {
    /// `leeway` is how far a shadow may move over the receiver before the slice wakes.
    pub fn new(cast: Cast, leeway: f64, cause: Cause) -> Self {
        // The star, the receiver and a caster may each spend a third.
        let sleeper =
            |(body, place): (&Body, DVec3)| -> Sleeper { Sleeper { body: body.clone(), place, leeway: leeway / 3.0 } };
        let mut sleepers: Vec<Sleeper> = cast.seen().map(sleeper).collect();
        // The star moves shadows only as its rays turn.
        let reach =
            sleepers[1..].iter().map(|sleeper| sleeper.place.length() + sleeper.body.bound()).fold(0.0, f64::max);
        sleepers[0].leeway *= sleepers[0].place.length() / reach;
        Self { sleepers, cause }
    }

    /// Whether they are the same bodies, and have hardly moved.
    pub fn holds_for(&self, cast: Cast) -> bool {
        cast.casters.len() + 2 == self.sleepers.len()
            && cast.seen().zip(&self.sleepers).all(|((body, place), sleeper)| sleeper.holds_for(body, place))
    }
}
