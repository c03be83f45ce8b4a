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

pub(crate) struct Rest {
    bodies: Vec<(Body, DVec3)>,
    /// The radius about the receiver that holds it and its casters.
    reach: f64,
    /// How far a shadow may move over the receiver before the slice wakes.
    leeway: f64,
    pub cause: Cause,
}

impl Rest {
    pub fn new(cast: Cast, leeway: f64, cause: Cause) -> Self {
        let reach = cast.seen().skip(1).map(|(body, place)| place.length() + body.bound()).fold(0.0, f64::max);
        Self { bodies: cast.seen().map(|(body, place)| (body.clone(), place)).collect(), reach, leeway, cause }
    }

    /// Whether they are the same bodies, and have hardly moved.
    pub fn holds_for(&self, cast: Cast) -> bool {
        // The star, the receiver and a caster may each spend a third.
        let still = |(place, ((body, at), (old, was))): (usize, ((&Body, DVec3), &(Body, DVec3)))| -> bool {
            let turn = DVec4::from(body.orientation).normalize().distance(DVec4::from(old.orientation).normalize());
            let moved = match place {
                0 => at.distance(*was) * self.reach / was.length(),
                _ => at.distance(*was) + 2.0 * turn * body.bound(),
            };
            moved < self.leeway / 3.0 && body.is_alike(old)
        };
        cast.casters.len() + 2 == self.bodies.len() && cast.seen().zip(&self.bodies).enumerate().all(still)
    }
}
