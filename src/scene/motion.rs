//! How bodies move, and the system that moves them.

use std::f64::consts::TAU;

use antumbra::Body;
use glam::{DMat3, DQuat, DVec3};

use super::{Index, Scene};
use crate::sky::ephemeris::Ephemeris;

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

pub enum Path {
    Fixed,
    Kepler(Kepler),
    Ephemeris(Box<Ephemeris>),
}

pub enum Spin {
    Fixed,
    Period(f64),
    /// Its +X faces the parent. Without a pole of its own, it takes that of its orbit.
    Locked {
        own_pole: bool,
    },
    Ephemeris,
}

pub struct Motion {
    pub parent: Option<usize>,
    pub offset: DVec3,
    pub path: Path,
    pub spin: Spin,
    /// At the epoch.
    pub orientation: DQuat,
}

/// The axes whose Z is `pole` and whose X is as near to `prime` as can be, if they are not parallel.
pub fn axes(pole: DVec3, prime: DVec3) -> Option<DQuat> {
    let y = Some(pole.cross(prime.try_normalize()?)).filter(|y| y.length() > 1e-9)?.normalize();
    Some(DQuat::from_mat3(&DMat3::from_cols(y.cross(pole), y, pole)))
}

impl Motion {
    /// Position and velocity, from the parent.
    pub fn state(&self, time: f64, epoch: f64) -> (DVec3, DVec3) {
        let (position, velocity) = match &self.path {
            Path::Fixed => (DVec3::ZERO, DVec3::ZERO),
            Path::Kepler(kepler) => kepler.state(time - epoch),
            Path::Ephemeris(ephemeris) => ephemeris.state(time),
        };
        (self.offset + position, velocity)
    }

    pub fn period(&self) -> Option<f64> {
        match &self.path {
            Path::Fixed => None,
            Path::Kepler(kepler) => Some(kepler.period.abs()),
            Path::Ephemeris(ephemeris) => Some(ephemeris.period()),
        }
    }

    /// Relative to the parent.
    pub fn max_acceleration(&self) -> f64 {
        match &self.path {
            Path::Fixed => 0.0,
            Path::Kepler(kepler) => {
                1.01 * kepler.axes[0].length() * (TAU / kepler.period / (1.0 - kepler.eccentricity)).powi(2)
            }
            Path::Ephemeris(ephemeris) => ephemeris.max_acceleration(),
        }
    }

    /// Sets a body's orientation, and its position and velocity from its parent.
    pub fn apply(&self, body: &mut Body, time: f64, epoch: f64) {
        let (position, velocity) = self.state(time, epoch);
        let locked = |own_pole: bool| -> Option<DQuat> {
            let pole = position.cross(velocity).try_normalize().filter(|_| !own_pole);
            axes(pole.unwrap_or(self.orientation * DVec3::Z), -position)
        };
        let turned = match (&self.spin, &self.path) {
            (Spin::Period(period), _) => {
                Some(self.orientation * DQuat::from_rotation_z(((time - epoch) / period).fract() * TAU))
            }
            (&Spin::Locked { own_pole }, _) => locked(own_pole),
            (Spin::Ephemeris, Path::Ephemeris(ephemeris)) => ephemeris.orientation(time).or_else(|| locked(false)),
            _ => None,
        };
        (body.position, body.velocity) = (position.into(), velocity.into());
        body.orientation = turned.unwrap_or(self.orientation).to_array();
    }
}

impl Scene {
    /// The orbit system: moves every body to `time`.
    pub fn advance(&mut self, time: f64) {
        self.time = time;
        for (index, motion) in self.world.query_mut::<(&Index, &Motion)>() {
            motion.apply(&mut self.bodies[index.0], time, self.epoch);
        }
        for &(child, parent) in &self.lineage {
            let (position, velocity) = (self.bodies[parent].position, self.bodies[parent].velocity);
            carry(&mut self.bodies[child], position.into(), velocity.into());
        }
    }

    /// The ellipse that a body is on now, from its centre. The points are densest near it.
    pub fn orbit(&self, index: usize) -> Vec<DVec3> {
        let Some((period, motion)) = self.get::<Motion>(index).and_then(|motion| Some((motion.period()?, motion)))
        else {
            return Vec::new();
        };
        let (position, velocity) = motion.state(self.time, self.epoch);
        let (position, pace) = (position - motion.offset, velocity * period / TAU);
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

    /// One body at another time, which moves only its ancestors.
    pub fn body_at(&self, index: usize, time: f64) -> Body {
        let mut body = self.bodies[index].clone();
        let mut motion = self.get::<Motion>(index);
        motion.iter().for_each(|own| own.apply(&mut body, time, self.epoch));
        while let Some(parent) = motion.and_then(|motion| self.get::<Motion>(motion.parent?)) {
            let (position, velocity) = parent.state(time, self.epoch);
            carry(&mut body, position, velocity);
            motion = Some(parent);
        }
        body
    }
}

fn carry(body: &mut Body, position: DVec3, velocity: DVec3) {
    body.position = (DVec3::from(body.position) + position).into();
    body.velocity = (DVec3::from(body.velocity) + velocity).into();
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
