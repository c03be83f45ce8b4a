//! A way through given states.

use glam::{DQuat, DVec3};

/// A rate comes from a polynomial through this many states at most.
const MOST_NEIGHBOURS: usize = 10;
/// It is taken as exact if the last of them changed it by less than this share.
const SETTLED: f64 = 0.02;

#[derive(Clone, Copy, Debug)]
pub struct State {
    pub time: f64,
    pub position: DVec3,
    pub velocity: Option<DVec3>,
    pub attitude: Option<DQuat>,
}

struct Node {
    time: f64,
    position: DVec3,
    velocity: DVec3,
    /// Known only where the states lie close enough to tell it.
    acceleration: Option<DVec3>,
    attitude: Option<DQuat>,
}

/// The rate of `value` at one of the states, and whether it is exact.
///
/// Neighbours join Newton's polynomial for as long as each changes the rate by less than the last. So an orbit's close
/// states give all their digits, and an artist's few, which stop and turn, do not swing.
fn rate(states: &[State], value: impl Fn(usize) -> DVec3, at: usize) -> (DVec3, bool) {
    let apart = |other: usize| -> f64 { states[other].time - states[at].time };
    let slope = |other: usize| -> DVec3 { (value(other) - value(at)) / apart(other) };
    let sides = (1..=MOST_NEIGHBOURS).flat_map(|step| [at.checked_sub(step), Some(at + step)]);
    let mut others: Vec<usize> = sides.flatten().filter(|&other| other < states.len()).take(MOST_NEIGHBOURS).collect();
    if at > 0 && at + 1 < states.len() && slope(at + 1).length() < slope(at - 1).length() {
        others.swap(0, 1);
    }
    let (mut sum, mut product, mut last) = (DVec3::ZERO, 1.0, f64::INFINITY);
    let mut differences: Vec<DVec3> = Vec::new();
    for (count, &other) in others.iter().enumerate() {
        let divide = |above: DVec3, (&known, &earlier): (&DVec3, &usize)| -> DVec3 {
            (above - known) / (apart(other) - apart(earlier))
        };
        let difference = differences.iter().zip(&others).fold(slope(other), divide);
        let change = difference * product;
        if change.length() >= last {
            return (sum, count > 2 && last < SETTLED * sum.length());
        }
        (sum, product, last) = (sum + change, -product * apart(other), change.length());
        differences.push(difference);
    }
    (sum, others.len() > 2 && last < SETTLED * sum.length())
}

/// The polynomial between two nodes, by the powers of the share of the way: a quintic, or else a cubic.
fn polynomial(from: &Node, to: &Node) -> [DVec3; 6] {
    let span = to.time - from.time;
    let (way, leaving, arriving) = (to.position - from.position, from.velocity * span, to.velocity * span);
    let [a, b] = match from.acceleration.zip(to.acceleration) {
        Some((start, end)) => [start, end].map(|acceleration| acceleration * span * span / 2.0),
        None => [3.0 * way - 2.0 * leaving - arriving, -3.0 * way + leaving + 2.0 * arriving],
    };
    [
        from.position,
        leaving,
        a,
        10.0 * way - 6.0 * leaving - 4.0 * arriving - 3.0 * a + b,
        -15.0 * way + 8.0 * leaving + 7.0 * arriving + 3.0 * a - 2.0 * b,
        6.0 * way - 3.0 * leaving - 3.0 * arriving - a + b,
    ]
}

/// States between which the motion is smooth. A burn parts one leg from the next.
pub struct Leg {
    nodes: Vec<Node>,
    /// The first and last time for which it may be used.
    pub times: [f64; 2],
}

impl Leg {
    /// It needs two states or more, at rising times.
    pub fn new(states: &[State]) -> Self {
        let velocity = |at: usize| -> DVec3 {
            states[at].velocity.unwrap_or_else(|| rate(states, |other| states[other].position, at).0)
        };
        let velocities: Vec<DVec3> = (0..states.len()).map(velocity).collect();
        let node = |(at, &State { time, position, attitude, .. }): (usize, &State)| -> Node {
            let (acceleration, is_exact) = rate(states, |other| velocities[other], at);
            Node { time, position, velocity: velocities[at], acceleration: is_exact.then_some(acceleration), attitude }
        };
        Self {
            nodes: states.iter().enumerate().map(node).collect(),
            times: [states[0].time, states[states.len() - 1].time],
        }
    }

    /// The nodes on each side of a time, and the share of the way between them.
    fn around(&self, time: f64) -> (&Node, &Node, f64) {
        let later = self.nodes.partition_point(|node| node.time <= time).clamp(1, self.nodes.len() - 1);
        let (from, to) = (&self.nodes[later - 1], &self.nodes[later]);
        (from, to, ((time - from.time) / (to.time - from.time)).clamp(0.0, 1.0))
    }
}

/// One leg or more, in order of time. Outside them the body rests at the nearest end.
pub struct Track(pub Vec<Leg>);

impl Track {
    fn around(&self, time: f64) -> (&Node, &Node, f64) {
        self.0[self.0.partition_point(|leg| leg.times[0] <= time).saturating_sub(1)].around(time)
    }

    pub fn state(&self, time: f64) -> (DVec3, DVec3) {
        let (from, to, share) = self.around(time);
        let horner = |(value, rate): (DVec3, DVec3), term: DVec3| (value * share + term, rate * share + value);
        let (position, rate) = polynomial(from, to).into_iter().rev().fold(Default::default(), horner);
        (position, if (from.time..=to.time).contains(&time) { rate / (to.time - from.time) } else { DVec3::ZERO })
    }

    pub fn attitude(&self, time: f64) -> Option<DQuat> {
        let (from, to, share) = self.around(time);
        Some(from.attitude?.slerp(to.attitude?, share).normalize())
    }

    pub fn max_acceleration(&self) -> f64 {
        let most = |pair: &[Node]| -> f64 {
            let [.., a, b, c, d] = polynomial(&pair[0], &pair[1]);
            let at =
                |share: f64| -> f64 { (2.0 * a + (6.0 * b + (12.0 * c + 20.0 * d * share) * share) * share).length() };
            at(0.0).max(at(0.5)).max(at(1.0)) / (pair[1].time - pair[0].time).powi(2)
        };
        1.5 * self.0.iter().flat_map(|leg| leg.nodes.windows(2)).map(most).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sky::conic::Conic;

    fn track(places: impl Iterator<Item = (f64, DVec3, Option<DVec3>)>) -> Track {
        let states: Vec<_> =
            places.map(|(time, position, velocity)| State { time, position, velocity, attitude: None }).collect();
        Track(vec![Leg::new(&states)])
    }

    #[test]
    fn an_orbit_is_followed_between_states_minutes_apart() {
        let orbit = Conic { position: DVec3::X * 7000.0, velocity: DVec3::Y * 7.8, time: 0.0, gm: 398_600.0 };
        for (step, has_velocity, limit) in [(60.0, false, 1e-5), (240.0, false, 0.05), (240.0, true, 0.005)] {
            let given = (0..50).map(|number| f64::from(number) * step).map(|time| (time, orbit.state(time)));
            let track = track(given.map(|(time, (place, velocity))| (time, place, has_velocity.then_some(velocity))));
            for time in (0..=490).map(|tenth| f64::from(tenth) * step / 10.0) {
                let error = track.state(time).0.distance(orbit.state(time).0);
                assert!(error < limit, "{step} {has_velocity} {time}: {error}");
            }
            assert!((0.008..0.02).contains(&track.max_acceleration()));
        }
    }

    #[test]
    fn a_straight_approach_slows_and_stops_without_running_past() {
        let places = [(0.0, 100.0), (10.0, 10.0), (20.0, 1.0), (30.0, 0.0), (60.0, 0.0)];
        let track = track(places.into_iter().map(|(time, x)| (time, DVec3::new(x, 2.0 * x, 0.0), None)));
        for time in (0..600).map(|tenth| f64::from(tenth) / 10.0) {
            let (position, velocity) = track.state(time);
            assert!(position.x >= 0.0 && velocity.x <= 0.0 && (position.y - 2.0 * position.x).abs() < 1e-9, "{time}");
        }
    }
}
