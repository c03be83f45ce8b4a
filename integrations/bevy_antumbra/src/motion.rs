//! Velocities, and bounds on acceleration, from how bodies have moved. With them the caster test runs seldom.

use bevy::math::DVec3;

/// The bound is set to this many times what was seen, and kept above half of that, since raising it costs a test.
const ROOM: f64 = 4.0;
/// The bound falls by this share a second, which forgets a jump or a burn.
const FADE: f64 = 0.5;

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    position: DVec3,
    pub velocity: DVec3,
    pub acceleration: f64,
    /// Whether `velocity` has been measured.
    known: bool,
}

impl Motion {
    pub fn new(position: DVec3) -> Self {
        Self { position, velocity: DVec3::ZERO, acceleration: 0.0, known: false }
    }

    pub fn moved(self, position: DVec3, seconds: f64) -> Self {
        let velocity = (position - self.position) / seconds;
        if !velocity.is_finite() {
            return Self { position, ..self };
        }
        let seen = if !self.known { 0.0 } else { velocity.distance(self.velocity) / seconds.abs() };
        let faded = (self.acceleration * FADE.powf(seconds.abs())).max(ROOM * seen);
        let acceleration =
            if 0.5 * ROOM * seen > self.acceleration { ROOM * seen } else { faded.min(self.acceleration) };
        Self { position, velocity, acceleration, known: true }
    }
}
