//! The periodic caster test: who may shade each visible receiver before its next test.
//!
//! A test is swept over the time until the next, from velocities and bounds on acceleration. Each frame then only
//! checks that every body moved as it said it would. Receivers fall due at different times, which spreads the work.

use std::collections::HashMap;

use glam::DVec3;

use super::pairs::{Directions, shades_within};
use crate::shadow::{
    body::Body,
    error::Error,
    frame::{Frame, Settings},
};

/// The share of its speed by which a body may stray from its stated velocity.
const SPEED_SLACK: f64 = 1e-3;
/// With more receivers due than this, sorting the casters by direction pays.
const TREE_PAYS: usize = 48;

/// A body in the last frame, relative to the first star, so that a shift of the origin is no motion.
struct Track {
    id: u64,
    position: DVec3,
    velocity: DVec3,
    acceleration: f64,
    bound: f64,
    casts: bool,
}

struct Watched {
    /// The reading of `PeriodicTest::travelled` at which the sweep runs out.
    until: f64,
    /// Places among the bodies, for each star.
    candidates: Vec<Vec<usize>>,
}

#[derive(Default)]
pub(crate) struct PeriodicTest {
    time: f64,
    /// Seconds that the clock has moved, forwards or backwards.
    travelled: f64,
    stars: Vec<usize>,
    tracks: Vec<Track>,
    receivers: HashMap<usize, Watched>,
    pub receivers_tested: u32,
    pub pairs_tested: u64,
}

/// How far `body` can move relative to `other` within `time`, and still pass the check of each frame.
fn sweep(body: &Body, other: &Body, time: f64) -> f64 {
    let (own, others) = (DVec3::from(body.velocity), DVec3::from(other.velocity));
    let speed = own.distance(others) + 2.0 * SPEED_SLACK * (own.length() + others.length());
    (speed + 2.0 * (body.max_acceleration + other.max_acceleration) * time) * time
}

/// The places of the bodies that may come near the line from a receiver to a star within `time`. It is generous, and
/// takes no square root for each.
fn near_line(
    tracks: &[Track],
    star: usize,
    receiver: usize,
    time: f64,
    light_speed: Option<f64>,
) -> impl Iterator<Item = usize> {
    let speed = move |track: &Track| -> f64 { track.velocity.abs().element_sum() + track.acceleration * time };
    let (star, receiver) = (&tracks[star], &tracks[receiver]);
    let (axis, slowness) =
        ((star.position - receiver.position).normalize_or_zero(), light_speed.map_or(0.0, f64::recip));
    let (ends, ends_speed) = (star.bound + receiver.bound, speed(star) + speed(receiver));
    tracks.iter().enumerate().filter_map(move |(index, track)| {
        let offset = track.position - receiver.position;
        let delay = offset.abs().element_sum() * slowness;
        let reach = 2.0 * (ends + track.bound) + 4.0 * (ends_speed + speed(track)) * (time + delay);
        (offset.cross(axis).length_squared() <= reach * reach).then_some(index)
    })
}

impl PeriodicTest {
    /// Forgets every test, so that the next frame runs them all.
    pub fn clear(&mut self) {
        self.receivers.clear();
    }

    /// The places of the bodies that may shade a receiver of the last `update` from the star with this number.
    pub fn candidates(&self, receiver: usize, star: usize) -> &[usize] {
        &self.receivers[&receiver].candidates[star]
    }

    /// Brings the candidates of `receivers`, which are places among the bodies in order, up to date.
    pub fn update(
        &mut self,
        frame: &Frame,
        stars: &[usize],
        receivers: &[usize],
        settings: &Settings,
    ) -> Result<(), Error> {
        let bodies = frame.bodies;
        let strays = self.follow(frame, stars)?;
        let star_strayed = stars.iter().any(|star| strays.binary_search(star).is_ok());
        let start_over = star_strayed || strays.len() * 4 > bodies.len();
        self.receivers.retain(|index, watched| {
            let trusted = !start_over && strays.binary_search(index).is_err() && watched.until >= self.travelled;
            trusted && receivers.binary_search(index).is_ok()
        });
        (self.receivers_tested, self.pairs_tested) = (0, 0);

        let speed = settings.light_speed;
        let mut test = |star: usize, caster: usize, receiver: usize, time: f64| -> bool {
            if caster == receiver || caster == star || !bodies[caster].casts() {
                return false;
            }
            self.pairs_tested += 1;
            let [star, caster, receiver] = [star, caster, receiver].map(|index| &bodies[index]);
            let margins = [star, caster].map(|body| {
                // A change of velocity also moves the place where the light passed.
                let delay = speed.map_or(0.0, |speed| body.centre().distance(receiver.centre()) / speed);
                sweep(body, receiver, time) + 2.0 * (body.max_acceleration + receiver.max_acceleration) * time * delay
            });
            shades_within(star, caster, receiver, speed, margins)
        };

        for (&receiver, watched) in &mut self.receivers {
            for (&star, candidates) in stars.iter().zip(&mut watched.candidates) {
                for &stray in &strays {
                    if let Err(place) = candidates.binary_search(&stray)
                        && test(star, stray, receiver, watched.until - self.travelled)
                    {
                        candidates.insert(place, stray);
                    }
                }
            }
        }

        let due: Vec<usize> = receivers.iter().copied().filter(|index| !self.receivers.contains_key(index)).collect();
        let tree = |&star: &usize| -> Option<Directions> {
            let margin = |body: &Body| -> f64 { sweep(body, &bodies[star], settings.period) };
            (due.len() > TREE_PAYS).then(|| Directions::new(&bodies[star], bodies, 0..bodies.len(), speed, margin))
        };
        let trees: Vec<Option<Directions>> = stars.iter().map(tree).collect();
        for &receiver in &due {
            // Steps of the golden ratio spread any set of receivers evenly over the last quarter of the period.
            let time = settings.period * (1.0 - 0.25 * (receiver as f64 * 0.618_033_988_75).fract());
            let mut candidates = vec![Vec::new(); stars.len()];
            for ((&star, tree), found) in stars.iter().zip(&trees).zip(&mut candidates) {
                let consider = |caster: usize| found.extend(test(star, caster, receiver, time).then_some(caster));
                match tree {
                    Some(tree) => {
                        tree.visit(&bodies[receiver], sweep(&bodies[receiver], &bodies[star], time), consider)
                    }
                    None => near_line(&self.tracks, star, receiver, time, speed).for_each(consider),
                }
                found.sort_unstable();
            }
            self.receivers.insert(receiver, Watched { until: self.travelled + time, candidates });
        }
        self.receivers_tested = due.len() as u32;
        Ok(())
    }

    /// Records where every body is, and returns the places of those that did not move as they said.
    fn follow(&mut self, frame: &Frame, stars: &[usize]) -> Result<Vec<usize>, Error> {
        let bodies = frame.bodies;
        let anchor = stars.first().map(|&star| &bodies[star]);
        let (origin, drift, pull) = anchor.map_or((DVec3::ZERO, DVec3::ZERO, 0.0), |star| {
            (star.centre(), star.velocity.into(), star.max_acceleration)
        });
        let track = |body: &Body| -> Track {
            let (position, velocity) = (body.centre() - origin, DVec3::from(body.velocity) - drift);
            let (acceleration, bound) = (body.max_acceleration + pull, body.bound());
            Track { id: body.id, position, velocity, acceleration, bound, casts: body.casts() }
        };
        let same_bodies = self.tracks.iter().map(|track| track.id).eq(bodies.iter().map(|body| body.id));
        if !same_bodies || self.stars != stars {
            let mut ids: Vec<u64> = bodies.iter().map(|body| body.id).collect();
            ids.sort_unstable();
            if let Some(twins) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Error::Body { id: twins[0], problem: "another body has the same id" });
            }
            self.tracks = bodies.iter().map(track).collect();
            (self.time, self.stars) = (frame.time, stars.to_vec());
            self.clear();
            return Ok(Vec::new());
        }

        let step = frame.time - std::mem::replace(&mut self.time, frame.time);
        self.travelled += step.abs();
        if self.travelled > 1e9 {
            // Start the count again before it loses the precision of a frame.
            self.travelled = 0.0;
            self.clear();
        }
        let rounding = 4.0 * f64::EPSILON * origin.abs().element_sum();
        let mut strays = Vec::new();
        for (index, (body, old)) in bodies.iter().zip(&mut self.tracks).enumerate() {
            let new = track(body);
            let gained = new.acceleration.min(old.acceleration) * step.abs();
            let speed = new.velocity.abs().max_element();
            let allowed = (gained + SPEED_SLACK * speed) * step.abs()
                + rounding
                + 4.0 * f64::EPSILON * new.position.abs().element_sum();
            let surprise = new.position - old.position - (new.velocity + old.velocity) * (step / 2.0);
            let kept = surprise.length_squared() <= allowed * allowed
                && new.velocity.distance_squared(old.velocity) <= (gained + 1e-7 * speed).powi(2)
                && new.acceleration <= old.acceleration
                && new.bound <= old.bound
                && (old.casts || !new.casts);
            if !kept || body.teleported {
                strays.push(index);
            }
            *old = new;
        }
        Ok(strays)
    }
}
