//! The periodic caster test: who may shade each visible receiver before its next test.
//!
//! A test is swept over the time until the next, from velocities and bounds on acceleration. Each frame then only
//! checks that every body moved as it said it would. Receivers fall due at different times, which spreads the work.

use std::collections::HashMap;

use glam::DVec3;

use super::{pairs::shades_within, track::Track, tree::Tree};
use crate::shadow::{
    body::{Body, Shape},
    error::Error,
    frame::{Frame, Settings},
};

/// A tree costs about as much to build as this many scans of every body.
const SCANS_PER_TREE: usize = 48;
/// An exact test costs about as much as scanning this many bodies.
const SCANS_PER_TEST: usize = 12;
/// A search of a fresh tree tests about two leaves.
const USUAL_TESTS: usize = 16;
/// Each stray is tested against every receiver. Past this many, searching a new tree is cheaper.
const MOST_STRAYS: usize = 32;
/// Every frame looks at every candidate, so a receiver with more than this is tested more often and swept less far.
const FEW_CANDIDATES: usize = 8;
/// At most this many times as often, which at 60 frames a second and the default period is one frame in 15.
const MOST_HURRY: f64 = 16.0;

/// A caster's place among the bodies, after the number of the star that it may hide.
type Candidate = (u32, u32);

struct Watched {
    /// Its place among the bodies.
    receiver: usize,
    /// The time that its test was swept over, and the reading of `PeriodicTest::travelled` at which that runs out.
    horizon: f64,
    until: f64,
    /// In order.
    candidates: Vec<Candidate>,
}

/// The trees of an earlier frame. They serve until the tests that their age causes would have paid for new ones.
struct Snapshot {
    /// One for each star.
    trees: Vec<Tree>,
    tracks: Vec<Track>,
    travelled: f64,
    /// The bodies that have strayed since, in order.
    late: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct PeriodicTest {
    time: f64,
    /// Seconds that the clock has moved, forwards or backwards.
    travelled: f64,
    stars: Vec<u64>,
    /// Relative to the anchor.
    tracks: Vec<Track>,
    /// In the order of their places.
    watched: Vec<Watched>,
    snapshot: Option<Snapshot>,
    /// The work that a fresh snapshot would have saved, in bodies scanned.
    wasted: usize,
    pub receivers_tested: u32,
    pub pairs_tested: u64,
}

/// One frame's exact, swept test.
struct Tester<'a> {
    bodies: &'a [Body],
    tracks: &'a [Track],
    stars: &'a [usize],
    light_speed: Option<f64>,
    count: usize,
}

impl Tester<'_> {
    fn passes(&mut self, (star, caster): Candidate, receiver: usize, time: f64) -> bool {
        let (star, caster) = (self.stars[star as usize], caster as usize);
        if caster == receiver || caster == star || !self.tracks[caster].may_shade(&self.tracks[receiver]) {
            return false;
        }
        self.count += 1;
        let own = &self.tracks[receiver];
        let margins = [star, caster].map(|index| {
            let track = &self.tracks[index];
            let delay = self.light_speed.map_or(0.0, |speed| track.position.distance(own.position) / speed);
            track.against(own).sweep(time, delay)
        });
        shades_within(&self.bodies[star], &self.bodies[caster], &self.bodies[receiver], self.light_speed, margins)
    }

    /// The places of the bodies that may come near the line from a receiver to a star within `time`. It is generous,
    /// and takes no square root for each.
    fn near_line(&self, star: usize, receiver: usize, time: f64) -> impl Iterator<Item = usize> {
        let speed = move |track: &Track| -> f64 { track.velocity.abs().element_sum() + track.acceleration * time };
        let (star, receiver) = (&self.tracks[star], &self.tracks[receiver]);
        let axis = (star.position - receiver.position).normalize_or_zero();
        let slowness = self.light_speed.map_or(0.0, f64::recip);
        let (ends, ends_speed) = (star.bound + receiver.bound, speed(star) + speed(receiver));
        self.tracks.iter().enumerate().filter_map(move |(index, track)| {
            let offset = track.position - receiver.position;
            let delay = offset.abs().element_sum() * slowness;
            let reach = 2.0 * (ends + track.bound) + 4.0 * (ends_speed + speed(track)) * (time + delay);
            (offset.cross(axis).length_squared() <= reach * reach).then_some(index)
        })
    }
}

impl PeriodicTest {
    /// Forgets every test, so that the next frame runs them all.
    pub fn clear(&mut self) {
        self.watched.clear();
        self.snapshot = None;
    }

    /// The places of the bodies that may hide the star with this number from the n-th receiver of the last `update`.
    pub fn candidates(&self, nth: usize, star: usize) -> impl Iterator<Item = usize> + Clone {
        let own = self.watched[nth].candidates.iter().filter(move |candidate| candidate.0 as usize == star);
        own.map(|candidate| candidate.1 as usize)
    }

    /// Brings the candidates of `receivers`, which are places among the bodies in order, up to date. Motion counts
    /// from the star `anchor`, or else from the origin.
    pub fn update(
        &mut self,
        frame: &Frame,
        stars: &[usize],
        anchor: Option<usize>,
        receivers: &[usize],
        settings: &Settings,
    ) -> Result<(), Error> {
        let strays = self.follow(frame, stars, anchor)?;
        if strays.len() > MOST_STRAYS || stars.iter().any(|star| strays.contains(star)) {
            self.clear();
        }
        if let Some(Snapshot { late, .. }) = &mut self.snapshot {
            late.extend(&strays);
            late.sort_unstable();
            late.dedup();
        }
        let (bodies, tracks, now) = (frame.bodies, &self.tracks, self.travelled);
        let mut tester = Tester { bodies, tracks, stars, light_speed: settings.light_speed, count: 0 };

        let mut last = std::mem::take(&mut self.watched).into_iter().peekable();
        let mut due = Vec::new();
        self.watched.reserve(receivers.len());
        for (nth, &receiver) in receivers.iter().enumerate() {
            while last.next_if(|watched| watched.receiver < receiver).is_some() {}
            let fresh = Watched { receiver, horizon: settings.period, until: -1.0, candidates: Vec::new() };
            let mut watched = last.next_if(|watched| watched.receiver == receiver).unwrap_or(fresh);
            if watched.until < now || strays.contains(&receiver) {
                due.push(nth);
            } else {
                for candidate in
                    strays.iter().flat_map(|&stray| (0..stars.len() as u32).map(move |star| (star, stray as u32)))
                {
                    if let Err(place) = watched.candidates.binary_search(&candidate)
                        && tester.passes(candidate, receiver, watched.until - now)
                    {
                        watched.candidates.insert(place, candidate);
                    }
                }
            }
            self.watched.push(watched);
        }

        let mut near = Vec::new();
        for (done, &nth) in due.iter().enumerate() {
            let scans = if self.snapshot.is_none() { (due.len() - done) * bodies.len() } else { 0 };
            if self.wasted + scans > SCANS_PER_TREE * bodies.len() {
                let trees = stars.iter().map(|&star| Tree::new(tracks, star, bodies[star].shape.bound())).collect();
                self.snapshot = Some(Snapshot { trees, tracks: tracks.clone(), travelled: now, late: Vec::new() });
                self.wasted = 0;
            }
            let Watched { receiver, horizon, until, candidates } = &mut self.watched[nth];
            let receiver = *receiver;
            *horizon = settings.period.min(2.0 * *horizon);
            candidates.clear();
            for (&star, number) in stars.iter().zip(0..) {
                near.clear();
                match self.snapshot.as_ref().filter(|snapshot| snapshot.late.binary_search(&receiver).is_err()) {
                    Some(Snapshot { trees, tracks, travelled, late }) => {
                        let time = now - travelled + *horizon;
                        trees[number as usize]
                            .visit(&tracks[receiver], time, settings.light_speed, |caster| near.push(caster));
                        near.extend(late);
                        self.wasted += SCANS_PER_TEST
                            * near.len().saturating_sub(USUAL_TESTS)
                            * usize::from(now > *travelled || !late.is_empty());
                    }
                    None => {
                        near.extend(tester.near_line(star, receiver, *horizon));
                        self.wasted += bodies.len() + SCANS_PER_TEST * near.len();
                    }
                }
                let each = near.iter().map(|&caster| (number, caster as u32));
                candidates.extend(each.filter(|&candidate| tester.passes(candidate, receiver, *horizon)));
            }
            candidates.sort_unstable();
            candidates.dedup();
            while candidates.len() > FEW_CANDIDATES && *horizon * MOST_HURRY > settings.period {
                let passing = |candidate: &&Candidate| -> bool { tester.passes(**candidate, receiver, *horizon / 2.0) };
                let fewer: Vec<Candidate> = candidates.iter().filter(passing).copied().collect();
                if 4 * fewer.len() > 3 * candidates.len() {
                    break;
                }
                (*candidates, *horizon) = (fewer, *horizon / 2.0);
            }
            // Steps of the golden ratio spread any set of receivers evenly over the last quarter of the horizon.
            *until = now + *horizon * (1.0 - 0.25 * (receiver as f64 * 0.618_033_988_75).fract());
        }
        (self.receivers_tested, self.pairs_tested) = (due.len() as u32, tester.count as u64);
        Ok(())
    }

    /// Records where every body is, and returns the places of those that are new or did not move as they said.
    fn follow(&mut self, frame: &Frame, stars: &[usize], anchor: Option<usize>) -> Result<Vec<usize>, Error> {
        let bodies = frame.bodies;
        let nothing = Body::new(0, [0.0; 3], Shape::point());
        let anchor = anchor.map_or(&nothing, |star| &bodies[star]);
        if !self.tracks.iter().map(|track| track.id).eq(bodies.iter().map(|body| body.id)) {
            self.renumber(bodies, anchor)?;
        }
        let step = frame.time - std::mem::replace(&mut self.time, frame.time);
        self.travelled += step.abs();
        let star_ids = stars.iter().map(|&star| bodies[star].id);
        // The count starts again before it loses the precision of a frame.
        if self.travelled > 1e9 || !star_ids.clone().eq(self.stars.iter().copied()) {
            (self.travelled, self.stars) = (0.0, star_ids.collect());
            self.clear();
        }
        let rounding = 4.0 * f64::EPSILON * anchor.centre().abs().element_sum();
        let mut strays = Vec::new();
        for (index, (body, old)) in bodies.iter().zip(&mut self.tracks).enumerate() {
            let new = Track::new(body, anchor);
            if body.teleported || !new.follows(old, step, rounding) {
                strays.push(index);
            }
            *old = new;
        }
        Ok(strays)
    }

    /// Carries every track and test over to the bodies' new places. A new body gets a track that it cannot follow.
    fn renumber(&mut self, bodies: &[Body], anchor: &Body) -> Result<(), Error> {
        let mut places: HashMap<u64, usize> = HashMap::with_capacity(bodies.len());
        for (index, body) in bodies.iter().enumerate() {
            if places.insert(body.id, index).is_some() {
                return Err(Error::Body { id: body.id, problem: "another body has the same id" });
            }
        }
        let moved: Vec<Option<usize>> = self.tracks.iter().map(|track| places.get(&track.id).copied()).collect();
        let unknown = |body: &Body| -> Track { Track { position: DVec3::NAN, ..Track::new(body, anchor) } };
        let old = std::mem::replace(&mut self.tracks, bodies.iter().map(unknown).collect());
        for (track, place) in old.into_iter().zip(&moved).filter_map(|(track, place)| Some((track, (*place)?))) {
            self.tracks[place] = track;
        }
        self.watched.retain_mut(|watched| {
            watched
                .candidates
                .retain_mut(|(_, caster)| moved[*caster as usize].map(|place| *caster = place as u32).is_some());
            watched.candidates.sort_unstable();
            moved[watched.receiver].map(|place| watched.receiver = place).is_some()
        });
        self.watched.sort_by_key(|watched| watched.receiver);
        self.snapshot = None;
        Ok(())
    }
}
