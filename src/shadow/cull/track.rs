//! A body's position and motion, and how far they may carry it.

use glam::DVec3;

use crate::shadow::body::Body;

/// The share of its speed by which a body may differ from its stated velocity: at first, and once it has strayed.
///
/// Speeds count from the star. At a planet's 30 km/s, the wider one is far more than the ships of a fleet differ by.
const NARROW_SLACK: f64 = 1e-5;
const WIDE_SLACK: f64 = 1e-3;

/// A body relative to an anchor, so that a shift of the origin is no motion.
#[derive(Clone, Copy)]
pub(crate) struct Track {
    pub id: u64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: f64,
    pub bound: f64,
    pub casts: bool,
    has_strayed: bool,
    /// As a caster and as a receiver.
    pub masks: [u32; 2],
}

impl Track {
    pub fn new(body: &Body, anchor: &Body) -> Self {
        Self {
            id: body.id,
            position: body.centre() - anchor.centre(),
            velocity: DVec3::from(body.velocity) - DVec3::from(anchor.velocity),
            acceleration: body.max_acceleration + anchor.max_acceleration,
            bound: body.bound(),
            casts: body.casts(),
            has_strayed: false,
            masks: [body.caster_mask, body.receiver_mask],
        }
    }

    /// One that no track follows, for a body that is new.
    pub fn unknown(body: &Body) -> Self {
        Self { position: DVec3::NAN, ..Self::new(body, body) }
    }

    pub fn may_shade(&self, receiver: &Self) -> bool {
        self.casts && self.masks[0] & receiver.masks[1] != 0
    }

    fn rough_speed(&self) -> f64 {
        self.velocity.abs().max_element()
    }

    /// The speed by which it may differ from its stated velocity.
    pub fn slack(&self) -> f64 {
        self.rough_speed() * if self.has_strayed { WIDE_SLACK } else { NARROW_SLACK }
    }

    /// Becomes the same body `step` seconds later. Returns whether that moved as this said it would. Positions are good
    /// to `rounding`.
    pub fn advance(&mut self, new: Self, step: f64, rounding: f64) -> bool {
        let old = std::mem::replace(self, Self { has_strayed: self.has_strayed, ..new });
        let follows = self.follows(&old, step, rounding);
        self.has_strayed |= !follows && Self { has_strayed: true, ..new }.follows(&old, step, rounding);
        follows
    }

    fn follows(&self, old: &Self, step: f64, rounding: f64) -> bool {
        let gained = self.acceleration.min(old.acceleration) * step.abs();
        let allowed =
            (gained + self.slack()) * step.abs() + rounding + 4.0 * f64::EPSILON * self.position.abs().element_sum();
        let surprise = self.position - old.position - (self.velocity + old.velocity) * (step / 2.0);
        surprise.length_squared() <= allowed * allowed
            && self.velocity.distance_squared(old.velocity) <= (gained + 1e-7 * self.rough_speed()).powi(2)
            && self.acceleration <= old.acceleration
            && self.bound <= old.bound
            && (old.casts || !self.casts)
            && self.masks == old.masks
    }

    /// How it can move relative to another.
    pub fn against(&self, other: &Self) -> RelativeMotion {
        RelativeMotion {
            speed: self.velocity.distance(other.velocity),
            slack: self.slack() + other.slack(),
            acceleration: self.acceleration + other.acceleration,
        }
    }
}

/// The motion of one body relative to another.
pub(crate) struct RelativeMotion {
    pub speed: f64,
    /// The sum of their own.
    pub slack: f64,
    pub acceleration: f64,
}

impl RelativeMotion {
    /// How far the place where light passed it, `delay` before, can move within `time` while both follow their tracks.
    pub fn sweep(&self, time: f64, delay: f64) -> f64 {
        (self.speed + 2.0 * self.slack + 2.0 * self.acceleration * (time + delay)) * time
    }
}
