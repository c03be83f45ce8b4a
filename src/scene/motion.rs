//! Components that say how a body moves and turns.

use std::{
    f64::consts::TAU,
    sync::{Arc, OnceLock},
};

use glam::{DMat3, DQuat, DVec3};

use super::components::Local;
use crate::sky::{
    conic::Conic,
    ephemeris::Ephemeris,
    kepler::{Kepler, Precessing},
    satellite::{EARTH_GM, Satellite},
    track::Track,
};

/// What is taken for the rate of a body that is aimed, in radians a second: eight times that of a low orbit.
const AIMED_RATE: f64 = 0.01;

#[derive(Clone, Default)]
pub enum Course {
    #[default]
    Fixed,
    Kepler(Kepler),
    Precessing(Arc<Precessing>),
    /// With the nearest that it comes to its parent's centre.
    Conic(Conic, f64),
    Ephemeris(Arc<Ephemeris>),
    Satellite(Arc<Satellite>),
    Track(Arc<Track>),
    Landed(Arc<Mount>),
    Mounted(Arc<Mount>),
}

impl Course {
    pub fn mount(&self) -> Option<&Mount> {
        if let Self::Landed(mount) | Self::Mounted(mount) = self { Some(mount) } else { None }
    }

    pub fn ellipse(&self) -> Option<&Kepler> {
        match self {
            Self::Kepler(ellipse) => Some(ellipse),
            Self::Precessing(precessing) => Some(&precessing.ellipse),
            _ => None,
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
        let own_rate = match parent.1.turning {
            Turning::Period(period) => TAU / period.abs(),
            Turning::Aimed(_) | Turning::Track => AIMED_RATE,
            Turning::Fixed | Turning::Locked { .. } | Turning::Ephemeris => 0.0,
        };
        let spin_rate = own_rate + parent.0.course.mount().map_or(0.0, |mount| mount.spin_rate);
        let mount = Self { parent, point, axes, spin_rate, max_acceleration: 0.0 };
        let [before, after] = [-0.5, 0.5].map(|step| mount.state(epoch + step, epoch).1);
        // Twice what it has at the epoch, since a locked parent turns unevenly.
        let max_acceleration = 2.0 * before.distance(after).max(point.length() * spin_rate * spin_rate);
        Self { max_acceleration, ..mount }
    }

    /// The same place on a parent that moves otherwise.
    pub fn on(&self, parent: (Trajectory, Spin), epoch: f64) -> Self {
        Self::new(parent, self.point, self.axes, epoch)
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
    /// By the attitudes of its track.
    Track,
    Aimed(Arc<Attitude>),
}

/// A body's orientation at each time. It is set once the bodies that it points at are there.
pub type Attitude = OnceLock<Box<dyn Fn(f64) -> DQuat + Send + Sync>>;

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
            Course::Precessing(precessing) => precessing.state(time - epoch),
            Course::Conic(conic, _) => conic.state(time),
            Course::Ephemeris(ephemeris) => ephemeris.state(time),
            Course::Satellite(satellite) => satellite.state(time),
            Course::Track(track) => track.state(time),
            Course::Landed(mount) | Course::Mounted(mount) => mount.state(time, epoch),
        };
        Local { position: self.offset + position, velocity }
    }

    /// The axes that its pole and prime count in: those of its mount, or the scene's.
    pub fn axes(&self, time: f64, epoch: f64) -> DQuat {
        self.course.mount().map_or(DQuat::IDENTITY, |mount| mount.scene_from_parent(time, epoch) * mount.axes)
    }

    /// Relative to the parent.
    pub fn max_acceleration(&self) -> f64 {
        let on_ellipse = |ellipse: &Kepler| -> f64 { 1.01 * ellipse.gm() / ellipse.periapsis().powi(2) };
        match &self.course {
            Course::Fixed => 0.0,
            Course::Kepler(ellipse) => on_ellipse(ellipse),
            Course::Precessing(precessing) => 1.2 * on_ellipse(&precessing.ellipse),
            Course::Conic(conic, nearest) => 1.01 * conic.gm / nearest.powi(2),
            Course::Ephemeris(ephemeris) => ephemeris.max_acceleration(),
            Course::Satellite(satellite) => satellite.max_acceleration(),
            Course::Track(track) => track.max_acceleration(),
            Course::Landed(mount) | Course::Mounted(mount) => mount.max_acceleration,
        }
    }

    /// The free fall that it is in at a time, if it is on an orbit.
    pub fn osculating(&self, time: f64, epoch: f64) -> Option<Conic> {
        let Local { position, velocity } = self.state(time, epoch);
        let position = position - self.offset;
        let gm = match &self.course {
            Course::Conic(conic, _) => conic.gm,
            Course::Satellite(_) => EARTH_GM,
            Course::Ephemeris(ephemeris) => {
                // The energy equation gives the semi-major axis that goes with its period.
                let (rate, distance) = (TAU / ephemeris.period(), position.length());
                let pace = velocity.length() / rate;
                let size = (0..30).fold(distance.max(pace), |size, _| {
                    size - (size * size * (2.0 * size / distance - 1.0) - pace * pace)
                        / (6.0 * size * size / distance - 2.0 * size)
                });
                size.powi(3) * rate * rate
            }
            other => other.ellipse()?.gm(),
        };
        Some(Conic { position, velocity, time, gm })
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
            (Turning::Track, Course::Track(track)) => track.attitude(time),
            (Turning::Aimed(attitude), _) if let Some(attitude) = attitude.get() => return attitude(time),
            _ => None,
        };
        let own = turned.unwrap_or(self.at_epoch);
        match trajectory.course.mount() {
            Some(_) => trajectory.axes(time, epoch) * own,
            None => own,
        }
    }
}
