//! Components that say how a body moves and turns.

use std::{f64::consts::TAU, sync::Arc};

use glam::{DMat3, DQuat, DVec3};

use super::components::Local;
use crate::sky::ephemeris::Ephemeris;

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
    fn state(&self, since_epoch: f64) -> (DVec3, DVec3) {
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
}

#[derive(Clone, Default)]
pub enum Course {
    #[default]
    Fixed,
    Kepler(Kepler),
    Ephemeris(Arc<Ephemeris>),
    Landed(Arc<Mount>),
    Mounted(Arc<Mount>),
}

impl Course {
    fn mount(&self) -> Option<&Mount> {
        match self {
            Self::Landed(mount) | Self::Mounted(mount) => Some(mount),
            Self::Fixed | Self::Kepler(_) | Self::Ephemeris(_) => None,
        }
    }
}

/// A place on the parent, which turns with it.
pub struct Mount {
    /// How the parent moves and turns.
    parent: (Trajectory, Spin),
    /// In the parent's axes: the place, and the axes that the body's own pole and prime count in.
    point: DVec3,
    axes: DQuat,
    /// The sum of the steady spins that carry it round, in radians a second.
    spin_rate: f64,
    max_acceleration: f64,
}

impl Mount {
    pub fn new(parent: (Trajectory, Spin), point: DVec3, axes: DQuat, epoch: f64) -> Self {
        let own_rate = if let Turning::Period(period) = parent.1.turning { TAU / period.abs() } else { 0.0 };
        let spin_rate = own_rate + parent.0.course.mount().map_or(0.0, |mount| mount.spin_rate);
        let mount = Self { parent, point, axes, spin_rate, max_acceleration: 0.0 };
        let [before, after] = [-0.5, 0.5].map(|step| mount.state(epoch + step, epoch).1);
        // Twice what it has at the epoch, since a locked parent turns unevenly.
        let max_acceleration = 2.0 * before.distance(after).max(point.length() * spin_rate * spin_rate);
        Self { max_acceleration, ..mount }
    }

    fn scene_from_parent(&self, time: f64, epoch: f64) -> DQuat {
        let (trajectory, spin) = &self.parent;
        // A mounted parent's turn does not depend on its place, which would cost three more turns of each ancestor.
        let local = if trajectory.course.mount().is_some() { Local::default() } else { trajectory.state(time, epoch) };
        spin.orientation(trajectory, &local, time, epoch)
    }

    fn state(&self, time: f64, epoch: f64) -> (DVec3, DVec3) {
        // Over 0.01 radians each way, the difference errs by 2e-5. A time near 1e9 s is good to 1e-7 s.
        let step = (0.01 / self.spin_rate).clamp(1e-4, 0.5);
        let [before, now, after] =
            [-step, 0.0, step].map(|step| self.scene_from_parent(time + step, epoch) * self.point);
        (now, (after - before) / (2.0 * step))
    }
}

#[derive(Clone, Default)]
pub enum Turning {
    #[default]
    Fixed,
    Period(f64),
    /// Its +X faces the parent. Without a pole of its own, it takes that of its orbit.
    Locked {
        own_pole: bool,
    },
    Ephemeris,
}

/// A body's way, from its parent.
#[derive(Clone, Default)]
pub struct Trajectory {
    pub offset: DVec3,
    pub course: Course,
}

#[derive(Clone, Default)]
pub struct Spin {
    pub turning: Turning,
    pub at_epoch: DQuat,
}

/// The axes whose Z is `pole` and whose X is as near to `prime` as can be, if they are not parallel.
pub fn pole_axes(pole: DVec3, prime: DVec3) -> Option<DQuat> {
    let y = Some(pole.cross(prime.try_normalize()?)).filter(|y| y.length() > 1e-9)?.normalize();
    Some(DQuat::from_mat3(&DMat3::from_cols(y.cross(pole), y, pole)))
}

impl Trajectory {
    pub fn state(&self, time: f64, epoch: f64) -> Local {
        let (position, velocity) = match &self.course {
            Course::Fixed => (DVec3::ZERO, DVec3::ZERO),
            Course::Kepler(kepler) => kepler.state(time - epoch),
            Course::Ephemeris(ephemeris) => ephemeris.state(time),
            Course::Landed(mount) | Course::Mounted(mount) => mount.state(time, epoch),
        };
        Local { position: self.offset + position, velocity }
    }

    pub fn period(&self) -> Option<f64> {
        match &self.course {
            Course::Fixed | Course::Landed(_) | Course::Mounted(_) => None,
            Course::Kepler(kepler) => Some(kepler.period.abs()),
            Course::Ephemeris(ephemeris) => Some(ephemeris.period()),
        }
    }

    /// Relative to the parent.
    pub fn max_acceleration(&self) -> f64 {
        match &self.course {
            Course::Fixed => 0.0,
            Course::Kepler(kepler) => {
                1.01 * kepler.axes[0].length() * (TAU / kepler.period / (1.0 - kepler.eccentricity)).powi(2)
            }
            Course::Ephemeris(ephemeris) => ephemeris.max_acceleration(),
            Course::Landed(mount) | Course::Mounted(mount) => mount.max_acceleration,
        }
    }
}

impl Trajectory {
    /// The ellipse that a body is on at a time, from its centre. The points are densest near it.
    pub fn ellipse(&self, time: f64, epoch: f64) -> Vec<DVec3> {
        let Some(period) = self.period() else { return Vec::new() };
        let Local { position, velocity } = self.state(time, epoch);
        let (position, pace) = (position - self.offset, velocity * period / TAU);
        // The energy equation gives the semi-major axis, and Lagrange's f and g the point at each eccentric anomaly.
        let distance = position.length();
        let mut size = distance.max(pace.length());
        for _ in 0..30 {
            size -= (size * size * (2.0 * size / distance - 1.0) - pace.length_squared())
                / (6.0 * size * size / distance - 2.0 * size);
        }
        let point = |step: i32| -> DVec3 {
            let share = f64::from(step) / 128.0;
            let (sin, cos) = (share * share.abs() * TAU / 2.0).sin_cos();
            let g = distance / size * sin + position.dot(pace) / (size * size) * (1.0 - cos);
            pace * g - position * (size / distance * (1.0 - cos))
        };
        (-128..=128).map(point).collect()
    }
}

impl Spin {
    pub fn orientation(&self, trajectory: &Trajectory, local: &Local, time: f64, epoch: f64) -> DQuat {
        let locked = |own_pole: bool| -> Option<DQuat> {
            let pole = local.position.cross(local.velocity).try_normalize().filter(|_| !own_pole);
            pole_axes(pole.unwrap_or(self.at_epoch * DVec3::Z), -local.position)
        };
        let turned = match (&self.turning, &trajectory.course) {
            (Turning::Period(period), _) => {
                Some(self.at_epoch * DQuat::from_rotation_z(((time - epoch) / period).fract() * TAU))
            }
            (&Turning::Locked { own_pole }, _) => locked(own_pole),
            (Turning::Ephemeris, Course::Ephemeris(ephemeris)) => ephemeris.orientation(time).or_else(|| locked(false)),
            _ => None,
        };
        let own = turned.unwrap_or(self.at_epoch);
        match trajectory.course.mount() {
            Some(mount) => mount.scene_from_parent(time, epoch) * mount.axes * own,
            None => own,
        }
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
}
