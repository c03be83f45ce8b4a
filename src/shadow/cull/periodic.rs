//! The periodic caster test: who may shade each visible receiver before its next test.
//!
//! A test is swept over the time until the next, from velocities and bounds on acceleration. Each frame then only
//! checks that every body moved as it said it would. Receivers fall due at different times, which spreads the work.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::{pairs::Sightline, track::Track, tree::Tree};
use crate::shadow::{
    body::{Body, Shape},
    error::Error,
    frame::Settings,
    valid_frame::ValidFrame,
};

/// A tree costs about as much to build as this many scans of every body.
const SCANS_PER_TREE: usize = 48;
/// A test costs about as much as scanning this many bodies.
const SCANS_PER_TEST: usize = 8;
/// A search of a fresh tree tests about two leaves.
const USUAL_TESTS: usize = 16;
/// A body that did not move as it said is *unpredicted*. Each is tested against every receiver. Past this many,
/// searching a new tree is cheaper.
const MOST_UNPREDICTED: usize = 32;
/// Every frame looks at every candidate, so a receiver with more than this is tested more often and swept less far.
const FEW_CANDIDATES: usize = 8;
/// At most this many times as often, which at 60 frames a second and the default period is one frame in 15.
const MOST_SHORTENING: f64 = 16.0;

/// A caster's index among the bodies, after the number of the star that it may hide.
type Candidate = (u32, u32);

/// A receiver in view, and the result of its last test.
struct Receiver {
    /// Its index among the bodies.
    body: usize,
    /// The time that its test was swept over, if it had one, and the `PeriodicTest::travelled` at which that runs out.
    horizon: Option<f64>,
    until: f64,
    /// In order. Every frame reads them, so the usual number lies right here.
    candidates: SmallVec<[Candidate; 2 * FEW_CANDIDATES]>,
}

/// The trees of an earlier frame. They serve until the tests that their age causes would have paid for new ones.
struct Snapshot {
    /// One for each star.
    trees: Vec<Tree>,
    tracks: Vec<Track>,
    travelled: f64,
    /// The bodies that have been unpredicted since, in order.
    unpredicted_since: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct PeriodicTest {
    time: f64,
    /// Seconds that the clock has moved, forwards or backwards.
    travelled: f64,
    stars: Vec<u64>,
    /// For each body, relative to the frame's anchor.
    tracks: Vec<Track>,
    /// In the order of their indices.
    receivers: Vec<Receiver>,
    snapshot: Option<Snapshot>,
    /// The work that a fresh snapshot would have saved, in bodies scanned.
    wasted: usize,
    /// That of the last receiver that had its first test. The next is mostly in the same crowd, and starts from it.
    first_horizon: Option<f64>,
    /// Scratch space.
    due: Vec<usize>,
    near: Vec<usize>,
    found: Vec<Candidate>,
    fewer: Vec<Candidate>,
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

impl<'a> Tester<'a> {
    /// How far a body may stray from where a receiver sees it now, within `time`.
    #[inline]
    fn margin(&self, body: usize, receiver: usize, time: f64) -> f64 {
        let (track, own) = (&self.tracks[body], &self.tracks[receiver]);
        let delay = self.light_speed.map_or(0.0, |speed| (track.position - own.position).abs().element_sum() / speed);
        track.against(own).sweep(time, delay)
    }

    /// The test of one receiver's candidates over `time`.
    fn for_receiver(&mut self, receiver: usize, time: f64) -> impl FnMut(&Candidate) -> bool {
        // Candidates come star by star.
        let mut last: Option<(usize, Sightline<'a>)> = None;
        move |&(star, caster)| {
            let (star, caster) = (self.stars[star as usize], caster as usize);
            if caster == receiver || caster == star || !self.tracks[caster].may_shade(&self.tracks[receiver]) {
                return false;
            }
            self.count += 1;
            last.take_if(|(other, _)| *other != star);
            let (_, sightline) = last.get_or_insert_with(|| {
                let margin = self.margin(star, receiver, time);
                (star, Sightline::new(&self.bodies[star], &self.bodies[receiver], self.light_speed, margin))
            });
            let margin = self.margin(caster, receiver, time);
            sightline.may_be_crossed_by(&self.tracks[caster], &self.tracks[receiver], margin) != Some(false)
                && sightline.is_crossed_by(&self.bodies[caster], margin)
        }
    }

    /// The indices of the bodies that may come near the line from a receiver to a star within `time`. It is generous,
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

impl Receiver {
    /// Adds one caster for each star that it may hide before the next test.
    fn test_one(&mut self, caster: usize, now: f64, tester: &mut Tester) {
        for star in 0..tester.stars.len() as u32 {
            let candidate = (star, caster as u32);
            if let Err(index) = self.candidates.binary_search(&candidate)
                && tester.for_receiver(self.body, self.until - now)(&candidate)
            {
                self.candidates.insert(index, candidate);
            }
        }
    }
}

impl PeriodicTest {
    /// Forgets every test, so that the next frame runs them all.
    pub fn clear(&mut self) {
        self.receivers.clear();
        (self.snapshot, self.first_horizon) = (None, None);
    }

    /// For each body of the last `update`.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The indices of the bodies that may hide the star with this number from the n-th receiver of the last `update`.
    pub fn candidates(&self, nth: usize, star: usize) -> impl ExactSizeIterator<Item = usize> {
        let mut own = &self.receivers[nth].candidates[..];
        if self.stars.len() > 1 {
            let first_of = |star: usize| -> usize { own.partition_point(|candidate| (candidate.0 as usize) < star) };
            own = &own[first_of(star)..first_of(star + 1)];
        }
        own.iter().map(|candidate| candidate.1 as usize)
    }

    /// Brings the candidates of `receivers` up to date. Those are indices among the bodies, in order.
    pub fn update(&mut self, frame: &ValidFrame, receivers: &[usize], settings: &Settings) -> Result<(), Error> {
        let unpredicted = self.follow(frame)?;
        if unpredicted.len() > MOST_UNPREDICTED || frame.stars.iter().any(|star| unpredicted.contains(star)) {
            self.clear();
        }
        if let Some(Snapshot { unpredicted_since, .. }) = &mut self.snapshot {
            unpredicted_since.extend(&unpredicted);
            unpredicted_since.sort_unstable();
            unpredicted_since.dedup();
        }

        let tracks = std::mem::take(&mut self.tracks);
        let mut tester = Tester {
            bodies: &frame.bodies,
            tracks: &tracks,
            stars: &frame.stars,
            light_speed: settings.light_speed,
            count: 0,
        };
        self.carry_over(receivers, &unpredicted, &mut tester);
        let due = std::mem::take(&mut self.due);
        for (done, &nth) in due.iter().enumerate() {
            self.renew_snapshot(due.len() - done, &tester);
            self.test(nth, &mut tester, settings.period);
        }
        self.receivers_tested = due.len() as u32;
        self.pairs_tested = tester.count as u64;
        (self.tracks, self.due) = (tracks, due);
        Ok(())
    }

    /// Keeps the last tests of the receivers that are still in view, and tests the unpredicted bodies against them.
    /// Lists in `due` the positions in `receivers` of those that are due for a whole test.
    fn carry_over(&mut self, receivers: &[usize], unpredicted: &[usize], tester: &mut Tester) {
        if !self.receivers.iter().map(|receiver| &receiver.body).eq(receivers) {
            let mut last = std::mem::take(&mut self.receivers).into_iter().peekable();
            self.receivers.extend(receivers.iter().map(|&body| {
                while last.next_if(|receiver| receiver.body < body).is_some() {}
                let untested = Receiver { body, horizon: None, until: -1.0, candidates: SmallVec::new() };
                last.next_if(|receiver| receiver.body == body).unwrap_or(untested)
            }));
        }
        self.due.clear();
        for (nth, receiver) in self.receivers.iter_mut().enumerate() {
            if receiver.until < self.travelled || unpredicted.contains(&receiver.body) {
                self.due.push(nth);
            } else {
                for &caster in unpredicted {
                    receiver.test_one(caster, self.travelled, tester);
                }
            }
        }
    }

    /// Builds new trees, if they would cost less than going on without. `due` receivers are still to be tested.
    fn renew_snapshot(&mut self, due: usize, tester: &Tester) {
        let Tester { bodies, tracks, stars, .. } = *tester;
        let scans_to_come = if self.snapshot.is_none() { due * bodies.len() } else { 0 };
        if self.wasted + scans_to_come > SCANS_PER_TREE * bodies.len() {
            let trees = stars.iter().map(|&star| Tree::new(tracks, star, bodies[star].shape.bound())).collect();
            self.snapshot = Some(Snapshot {
                trees,
                tracks: tracks.to_vec(),
                travelled: self.travelled,
                unpredicted_since: Vec::new(),
            });
            self.wasted = 0;
        }
    }

    /// Finds all the candidates of the n-th receiver anew.
    fn test(&mut self, nth: usize, tester: &mut Tester, period: f64) {
        let (now, near, found) = (self.travelled, &mut self.near, &mut self.found);
        let receiver = &mut self.receivers[nth];
        let body = receiver.body;
        // A longer sweep is tried only where it may leave few candidates.
        let growth = if 2 * receiver.candidates.len() > FEW_CANDIDATES { 1.0 } else { 2.0 };
        let mut horizon = receiver.horizon.or(self.first_horizon).map_or(period, |last| period.min(growth * last));
        found.clear();
        let snapshot =
            self.snapshot.as_ref().filter(|snapshot| snapshot.unpredicted_since.binary_search(&body).is_err());
        for (number, &star) in tester.stars.iter().enumerate() {
            near.clear();
            if let Some(Snapshot { trees, tracks, travelled, unpredicted_since }) = snapshot {
                let time = now - travelled + horizon;
                trees[number].visit(&tracks[body], time, tester.light_speed, |caster| near.push(caster));
                // What a search finds grows with the square of the time that it sweeps.
                let for_age = near.len().saturating_sub(USUAL_TESTS) as f64 * (1.0 - (horizon / time).powi(2));
                self.wasted += SCANS_PER_TEST * (for_age as usize + unpredicted_since.len());
                near.extend(unpredicted_since);
            } else {
                near.extend(tester.near_line(star, body, horizon));
                self.wasted += tester.bodies.len() + SCANS_PER_TEST * near.len();
            }
            let candidates = near.iter().map(|&caster| (number as u32, caster as u32));
            found.extend(candidates.filter(tester.for_receiver(body, horizon)));
        }
        found.sort_unstable();
        found.dedup();
        // The horizon is halved for as long as that drops a quarter of too many candidates.
        while found.len() > FEW_CANDIDATES && horizon * MOST_SHORTENING > period {
            self.fewer.clear();
            self.fewer.extend(found.iter().copied().filter(tester.for_receiver(body, horizon / 2.0)));
            if 4 * self.fewer.len() > 3 * found.len() {
                break;
            }
            std::mem::swap(found, &mut self.fewer);
            horizon /= 2.0;
        }
        receiver.candidates.clear();
        receiver.candidates.extend_from_slice(found);
        if receiver.horizon.replace(horizon).is_none() {
            self.first_horizon = Some(horizon);
        }
        // Steps of the golden ratio spread any set of receivers evenly over the last quarter of the horizon.
        receiver.until = now + horizon * (1.0 - 0.25 * (body as f64 * 0.618_033_988_75).fract());
    }

    /// Records where every body is, and returns the indices of those that are new or did not move as they said.
    fn follow(&mut self, frame: &ValidFrame) -> Result<Vec<usize>, Error> {
        let bodies = &*frame.bodies;
        let nothing = Body::new(0, [0.0; 3], Shape::point());
        let anchor = frame.anchor.map_or(&nothing, |star| &bodies[star]);
        if !self.tracks.iter().map(|track| track.id).eq(bodies.iter().map(|body| body.id)) {
            self.renumber(bodies)?;
        }
        let step = frame.time - std::mem::replace(&mut self.time, frame.time);
        self.travelled += step.abs();
        let star_ids = frame.stars.iter().map(|&star| bodies[star].id);
        // The count starts again before it loses the precision of a frame.
        if self.travelled > 1e9 || !star_ids.clone().eq(self.stars.iter().copied()) {
            (self.travelled, self.stars) = (0.0, star_ids.collect());
            self.clear();
        }
        let rounding = 4.0 * f64::EPSILON * anchor.centre().abs().element_sum();
        let mut unpredicted = Vec::new();
        for (index, (body, track)) in bodies.iter().zip(&mut self.tracks).enumerate() {
            if !track.advance(Track::new(body, anchor), step, rounding) || body.teleported {
                unpredicted.push(index);
            }
        }
        Ok(unpredicted)
    }

    /// Carries every track and test over to the bodies' new indices. A new body gets a track that it cannot follow.
    fn renumber(&mut self, bodies: &[Body]) -> Result<(), Error> {
        let mut indices: HashMap<u64, usize> = HashMap::with_capacity(bodies.len());
        for (index, body) in bodies.iter().enumerate() {
            if indices.insert(body.id, index).is_some() {
                return Err(Error::Body { id: body.id, problem: "another body has the same id" });
            }
        }
        let moved: Vec<Option<usize>> = self.tracks.iter().map(|track| indices.get(&track.id).copied()).collect();
        let old = std::mem::replace(&mut self.tracks, bodies.iter().map(Track::unknown).collect());
        for (track, index) in old.into_iter().zip(&moved).filter_map(|(track, index)| Some((track, (*index)?))) {
            self.tracks[index] = track;
        }
        self.receivers.retain_mut(|receiver| {
            receiver
                .candidates
                .retain_mut(|(_, caster)| moved[*caster as usize].map(|index| *caster = index as u32).is_some());
            receiver.candidates.sort_unstable();
            moved[receiver.body].map(|index| receiver.body = index).is_some()
        });
        self.receivers.sort_by_key(|receiver| receiver.body);
        self.snapshot = None;
        Ok(())
    }
}
