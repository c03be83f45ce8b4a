//! An ellipse with a period of its own, and its slow turning about a flattened parent.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

#[derive(Clone)]
pub struct Kepler {
    /// From the centre of the ellipse to the periapsis, and to the end of the minor axis that comes next.
    pub axes: [DVec3; 2],
    pub eccentricity: f64,
    pub period: f64,
    /// The mean anomaly at the epoch, in turns.
    pub phase: f64,
}

impl Kepler {
    pub fn state(&self, since_epoch: f64) -> (DVec3, DVec3) {
        let (e, turns) = (self.eccentricity, self.phase + since_epoch / self.period);
        let mean = (turns - turns.round()) * TAU;
        // From this start Newton's method converges for every ellipse (Danby 1987).
        let mut anomaly = mean + 0.85 * e * mean.signum();
        let (mut sin, mut cos) = anomaly.sin_cos();
        for _ in 0..50 {
            let step = (anomaly - e * sin - mean) / (1.0 - e * cos);
            if step.abs() < 1e-8 {
                (sin, cos) = (sin - step * cos, cos + step * sin);
                break;
            }
            anomaly -= step;
            (sin, cos) = anomaly.sin_cos();
        }
        let [major, minor] = self.axes;
        (major * (cos - e) + minor * sin, (minor * cos - major * sin) * (TAU / self.period / (1.0 - e * cos)))
    }

    /// The mass that gives it its period, times the constant of gravity.
    pub fn gm(&self) -> f64 {
        self.axes[0].length().powi(3) * (TAU / self.period).powi(2)
    }

    pub fn periapsis(&self) -> f64 {
        self.axes[0].length() * (1.0 - self.eccentricity)
    }
}

/// The secular effect of J2, to first order (Vallado 2013, 9.6).
pub struct Precessing {
    pub ellipse: Kepler,
    /// Axes times radians a second: of the plane about the parent's pole, and of the periapsis within the plane.
    node_rate: DVec3,
    periapsis_rate: DVec3,
}

impl Precessing {
    /// The parent has this pole, equatorial radius and J2.
    pub fn new(ellipse: Kepler, pole: DVec3, radius: f64, j2: f64) -> Self {
        let [major, minor] = ellipse.axes;
        let normal = major.cross(minor).normalize() * ellipse.period.signum();
        let (cos, squash) = (normal.dot(pole), minor.length() / major.length());
        let strength = 0.75 * j2 * (radius / (minor.length() * squash)).powi(2);
        let rate = strength * TAU / ellipse.period.abs();
        let period = ellipse.period / (1.0 + strength * squash * (3.0 * cos * cos - 1.0));
        Self {
            ellipse: Kepler { period, ..ellipse },
            node_rate: pole * (-2.0 * rate * cos),
            periapsis_rate: normal * (rate * (5.0 * cos * cos - 1.0)),
        }
    }

    pub fn state(&self, since_epoch: f64) -> (DVec3, DVec3) {
        let (mut position, mut velocity) = self.ellipse.state(since_epoch);
        for rate in [self.periapsis_rate, self.node_rate] {
            let turn = DQuat::from_scaled_axis(rate * since_epoch);
            (position, velocity) = (turn * position, turn * (velocity + rate.cross(position)));
        }
        (position, velocity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orbits_sweep_equal_areas_and_solve_keplers_equation() {
        for e in [0.0_f64, 0.3, 0.9, 0.999] {
            let minor = (1.0 - e * e).sqrt();
            let orbit = Kepler { axes: [DVec3::X, DVec3::Y * minor], eccentricity: e, period: TAU, phase: 0.0 };
            for step in -30..30 {
                let anomaly = f64::from(step) / 10.0;
                let (position, velocity) = orbit.state(anomaly - e * anomaly.sin());
                assert!(position.distance(DVec3::new(anomaly.cos() - e, minor * anomaly.sin(), 0.0)) < 1e-11);
                assert!((position.cross(velocity).z - minor).abs() < 1e-9);
            }
        }
    }

    /// At 800 km, that takes an inclination of 98.6°.
    #[test]
    fn a_sun_synchronous_plane_turns_once_a_year() {
        let (size, tilt) = (7178.137_f64, DQuat::from_rotation_x(98.6_f64.to_radians()));
        let period = TAU * (size.powi(3) / 398_600.4).sqrt();
        let ellipse = Kepler { axes: [DVec3::X * size, tilt * DVec3::Y * size], eccentricity: 0.0, period, phase: 0.0 };
        let orbit = Precessing::new(ellipse, DVec3::Z, 6378.137, 1.082_63e-3);
        let (position, velocity) = orbit.state(crate::sky::time::YEAR / 4.0);
        let node = DVec3::Z.cross(position.cross(velocity));
        assert!(node.angle_between(DVec3::Y).to_degrees() < 0.2, "{node}");
    }
}
