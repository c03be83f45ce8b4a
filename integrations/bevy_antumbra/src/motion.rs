//! Velocities, and bounds on acceleration, from how bodies have moved. With them the caster test runs seldom.

use bevy::math::DVec3;

/// The bound is set to this many times what was seen, and kept above half of that, since raising it costs a test.
const ROOM: f64 = 4.0;
/// The bound falls by this share a second, which forgets a jump or a burn.
const FADE: f64 = 0.5;
/// A body that has stood for this many seconds is at rest. Before that, it may be waiting for a fixed time step.
const REST: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    position: DVec3,
    /// The seconds since it came there.
    waited: f64,
    pub velocity: DVec3,
    pub acceleration: f64,
    /// Whether `velocity` has been measured.
    known: bool,
}

impl Motion {
    pub fn new(position: DVec3) -> Self {
        Self { position, waited: 0.0, velocity: DVec3::ZERO, acceleration: 0.0, known: false }
    }

    /// A step at more than `fastest`, or in no time, is a jump, which leaves its velocity as it was.
    pub fn moved(self, position: DVec3, seconds: f64, fastest: f64) -> Self {
        let seconds = seconds + self.waited;
        if position == self.position && seconds < REST {
            return Self { waited: seconds, ..self };
        }
        let velocity = (position - self.position) / seconds;
        if !velocity.is_finite() || velocity.length() > fastest {
            return Self { position, waited: 0.0, ..self };
        }
        let seen = if self.known { velocity.distance(self.velocity) / seconds } else { 0.0 };
        let faded = (self.acceleration * FADE.powf(seconds)).max(ROOM * seen);
        let acceleration =
            if 0.5 * ROOM * seen > self.acceleration { ROOM * seen } else { faded.min(self.acceleration) };
        Self { position, waited: 0.0, velocity, acceleration, known: true }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_time_steps_and_jumps_leave_the_velocity_true() {
        let mut motion = Motion::new(DVec3::ZERO);
        for frame in 1..30 {
            let jump = if frame >= 15 { 1e6 } else { 0.0 };
            motion = motion.moved(DVec3::X * (f64::from(frame / 3) * 0.06 + jump), 0.01, 1e3);
            assert!(frame < 3 || (motion.velocity.x - 2.0).abs() < 1e-6, "{frame}: {}", motion.velocity);
        }
        assert_eq!(motion.moved(motion.position, REST, 1e3).velocity, DVec3::ZERO);
    }
}
