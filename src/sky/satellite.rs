//! An Earth satellite from its mean elements, by SGP4.

use glam::DVec3;

use super::{
    conic::Conic,
    ephemeris::scene_from_teme,
    solve::crossing,
    time::{DAY, YEAR},
};

/// WGS 72, which the elements are fitted with.
pub const EARTH_GM: f64 = 398_600.8;
const EARTH_RADIUS: f64 = 6378.135;
/// No elements mean anything for longer than this from their epoch.
pub const LONGEST: f64 = 10.0 * YEAR;

/// As they are published: in degrees, and turns a day.
#[derive(Clone, Copy, Debug)]
pub struct Elements {
    pub epoch: f64,
    pub mean_motion: f64,
    pub eccentricity: f64,
    pub inclination: f64,
    pub node: f64,
    pub perigee: f64,
    pub mean_anomaly: f64,
    /// B*, per Earth radius.
    pub drag: f64,
}

pub struct Propagator {
    epoch: f64,
    constants: sgp4::Constants,
}

impl Propagator {
    /// Fails for elements that describe no orbit over the ground.
    pub fn new(elements: &Elements) -> Option<Self> {
        let Elements { epoch, eccentricity, drag, .. } = *elements;
        let [tilt, node, perigee, anomaly] =
            [elements.inclination, elements.node, elements.perigee, elements.mean_anomaly].map(f64::to_radians);
        let per_minute = elements.mean_motion * std::f64::consts::TAU * 60.0 / DAY;
        let orbit =
            sgp4::Orbit::from_kozai_elements(&sgp4::WGS72, tilt, node, eccentricity, perigee, anomaly, per_minute);
        let constants =
            sgp4::Constants::new(sgp4::WGS72, sgp4::iau_epoch_to_sidereal_time, epoch / YEAR, drag, orbit.ok()?);
        Some(Self { epoch, constants: constants.ok()? }).filter(|own| own.is_aloft(epoch))
    }

    /// In the axes of TEME.
    fn orbit(&self, time: f64) -> Option<Conic> {
        let state = self.constants.propagate(sgp4::MinutesSinceEpoch((time - self.epoch) / 60.0)).ok()?;
        Some(Conic { position: state.position.into(), velocity: state.velocity.into(), time, gm: EARTH_GM })
    }

    fn is_aloft(&self, time: f64) -> bool {
        self.orbit(time).is_some_and(|orbit| orbit.periapsis() > EARTH_RADIUS && orbit.energy() < 0.0)
    }

    /// How far its elements hold, later for a `way` of 1 and earlier for -1. Past a decay SGP4 gives orbits again, so
    /// the search starts at the epoch.
    fn end(&self, way: f64) -> f64 {
        let mut good = 0.0;
        while good < LONGEST {
            let next = f64::min(600.0 + 1.1 * good, LONGEST);
            if !self.is_aloft(self.epoch + way * next) {
                let aloft = |after: f64| -> f64 { if self.is_aloft(self.epoch + way * after) { -1.0 } else { 1.0 } };
                return self.epoch + way * (crossing(aloft, good, next) - 1.0).max(0.0);
            }
            good = next;
        }
        self.epoch + way * LONGEST
    }
}

/// One satellite's sets of elements. Each moment takes the set whose epoch is nearest.
pub struct Satellite {
    sets: Vec<Propagator>,
    /// The first and last time for which they give an orbit.
    pub times: [f64; 2],
}

impl Satellite {
    /// The sets are in order of time. There must be one.
    pub fn new(sets: Vec<Propagator>) -> Self {
        Self { times: [sets[0].end(-1.0), sets[sets.len() - 1].end(1.0)], sets }
    }

    fn nearest(&self, time: f64) -> &Propagator {
        let later = self.sets.partition_point(|set| set.epoch < time).min(self.sets.len() - 1);
        let [before, after] = [&self.sets[later.saturating_sub(1)], &self.sets[later]];
        if time - before.epoch < after.epoch - time { before } else { after }
    }

    /// The epoch of the set that a time takes.
    pub fn epoch_for(&self, time: f64) -> f64 {
        self.nearest(time).epoch
    }

    /// From Earth, in scene axes. Outside its times it stays where they end.
    pub fn state(&self, time: f64) -> (DVec3, DVec3) {
        let held = time.clamp(self.times[0], self.times[1]);
        let (set, turn) = (self.nearest(held), scene_from_teme(held));
        let Some(orbit) = set.orbit(held).or_else(|| set.orbit(set.epoch)) else { return Default::default() };
        (turn * orbit.position, if held == time { turn * orbit.velocity } else { DVec3::ZERO })
    }

    /// Gravity at the ground.
    pub fn max_acceleration(&self) -> f64 {
        1.01 * EARTH_GM / (EARTH_RADIUS * EARTH_RADIUS)
    }
}
