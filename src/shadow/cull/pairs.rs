//! Every shaded pair at one instant, through a broad phase over directions from the star.

use glam::DVec3;

use super::cone::{Cone, Sphere};
use crate::shadow::{body::Body, error::Error, frame::Settings};

/// A caster that may shade a receiver from a star, by their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Pair {
    /// The star.
    pub star: u64,
    /// The receiver.
    pub receiver: u64,
    /// The caster.
    pub caster: u64,
}

/// The caster test at one instant, with no margin for motion, in sorted order.
///
/// A body counts as the sphere that holds it and its rings. A globe and its own rings are not listed.
///
/// ```
/// use antumbra::{Body, Shape, Star};
///
/// let ball = |id, x, radius| Body::new(id, [x, 0.0, 0.0], Shape::sphere(radius));
/// let bodies = [ball(0, 0.0, 9.0).with_star(Star::default()), ball(1, 500.0, 1.0), ball(2, 520.0, 3.0)];
/// let pairs = antumbra::pairs(&bodies, None)?;
/// assert_eq!((pairs.len(), pairs[0].caster, pairs[0].receiver), (1, 1, 2));
/// # Ok::<(), antumbra::Error>(())
/// ```
pub fn pairs(bodies: &[Body], light_speed: Option<f64>) -> Result<Vec<Pair>, Error> {
    search(bodies, light_speed, true)
}

/// The same as [`pairs`], by testing every pair: a baseline.
pub fn pairs_brute_force(bodies: &[Body], light_speed: Option<f64>) -> Result<Vec<Pair>, Error> {
    search(bodies, light_speed, false)
}

fn search(bodies: &[Body], light_speed: Option<f64>, broad: bool) -> Result<Vec<Pair>, Error> {
    Settings { light_speed, ..Default::default() }.validate()?;
    bodies.iter().try_for_each(Body::validate)?;
    let mut found = Vec::new();
    for star in bodies.iter().filter(|body| body.star.is_some()) {
        let casters = || (0..bodies.len()).filter(|&index| bodies[index].casts() && bodies[index].id != star.id);
        let cones: Vec<Cone> =
            bodies.iter().map(|body| Cone::new(Sphere::of_star(star), Sphere::around(body))).collect();
        let tree = broad.then(|| Directions::new(star, bodies, casters(), light_speed, |_| 0.0));
        let everyone: Vec<usize> = if broad { Vec::new() } else { casters().collect() };
        for (index, receiver) in bodies.iter().enumerate().filter(|(_, body)| body.receives()) {
            let sphere = Sphere::around(receiver);
            let test = |other: usize| {
                let shades = match light_speed {
                    None => cones[other].shades(sphere),
                    Some(_) => shades_within(star, &bodies[other], receiver, light_speed, [0.0; 2]),
                };
                if shades && other != index {
                    found.push(Pair { star: star.id, receiver: receiver.id, caster: bodies[other].id });
                }
            };
            match &tree {
                Some(tree) => tree.visit(receiver, 0.0, test),
                None => everyone.iter().copied().for_each(test),
            }
        }
    }
    found.sort_unstable();
    Ok(found)
}

/// The caster test in the receiver's frame, when star and caster may each be off by their margin.
pub(crate) fn shades_within(
    star: &Body,
    caster: &Body,
    receiver: &Body,
    speed: Option<f64>,
    margins: [f64; 2],
) -> bool {
    let star = Sphere { centre: star.seen_from(receiver, speed), radius: star.shape.bound() + margins[0] };
    let caster = Sphere { centre: caster.seen_from(receiver, speed), radius: caster.bound() + margins[1] };
    Cone::new(star, caster).shades(Sphere { centre: DVec3::ZERO, radius: receiver.bound() })
}

/// A box around a part of the star's sky, in the space of unit vectors.
#[derive(Clone, Copy)]
struct Bearings {
    min: DVec3,
    max: DVec3,
}

impl Bearings {
    /// Holds every direction within the angle asin(`radius` / distance) of `offset`.
    fn around(offset: DVec3, radius: f64) -> Self {
        let distance = offset.length();
        let sin = radius / distance;
        if sin < 0.5 {
            // Below 30°, the chord is less than 1.04 times the sine.
            let (direction, chord) = (offset / distance, sin * 1.05 + 1e-12);
            Self { min: direction - chord, max: direction + chord }
        } else {
            Self { min: DVec3::splat(-1.0), max: DVec3::ONE }
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// Casters in a bounding-box tree over their shadows' directions.
///
/// A cone that opens at β from a vertex on its axis stays within β of that axis as seen from the star.
pub(crate) struct Directions<'a> {
    star: &'a Body,
    light_speed: Option<f64>,
    /// Sorted so that each node holds a run, which its children halve.
    casters: Vec<(Bearings, usize)>,
    /// The children of node n are 2n and 2n + 1.
    nodes: Vec<Bearings>,
}

const LEAF: usize = 8;

impl<'a> Directions<'a> {
    /// `margin` says how far a body may move relative to the star.
    pub fn new(
        star: &'a Body,
        bodies: &[Body],
        casters: impl Iterator<Item = usize>,
        light_speed: Option<f64>,
        margin: impl Fn(&Body) -> f64,
    ) -> Self {
        let distance = |body: &Body| -> f64 { body.centre().distance(star.centre()) + body.bound() };
        let farthest = light_speed.map_or(0.0, |_| bodies.iter().map(distance).fold(0.0, f64::max));
        let bearings = |index: usize| -> (Bearings, usize) {
            let body = &bodies[index];
            let reach = star.shape.bound() + body.bound() + margin(body) + lag(body, star, farthest, light_speed);
            (Bearings::around(body.centre() - star.centre(), reach), index)
        };
        let casters: Vec<(Bearings, usize)> = casters.map(bearings).collect();
        let nothing = Bearings { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        let nodes = vec![nothing; 2 * casters.len().div_ceil(LEAF).next_power_of_two()];
        let mut tree = Self { star, light_speed, casters, nodes };
        tree.build(1, 0..tree.casters.len());
        tree
    }

    fn build(&mut self, node: usize, run: std::ops::Range<usize>) {
        let (casters, bounds) = (&mut self.casters[run.clone()], &mut self.nodes[node]);
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for (bearings, _) in casters.iter() {
            *bounds = Bearings { min: bounds.min.min(bearings.min), max: bounds.max.max(bearings.max) };
            (low, high) = (low.min(bearings.min + bearings.max), high.max(bearings.min + bearings.max));
        }
        if run.len() > LEAF {
            let axis = (high - low).max_position();
            let key = |bearings: &Bearings| -> f64 { bearings.min[axis] + bearings.max[axis] };
            casters.select_nth_unstable_by(run.len() / 2, |a, b| key(&a.0).total_cmp(&key(&b.0)));
            let middle = run.start + run.len() / 2;
            self.build(2 * node, run.start..middle);
            self.build(2 * node + 1, middle..run.end);
        }
    }

    /// Calls `found` with every caster that may shade the receiver, and a few more.
    pub fn visit(&self, receiver: &Body, margin: f64, mut found: impl FnMut(usize)) {
        let offset = receiver.centre() - self.star.centre();
        let reach = receiver.bound() + margin + lag(receiver, self.star, offset.length(), self.light_speed);
        self.descend(1, 0..self.casters.len(), &Bearings::around(offset, reach), &mut found);
    }

    fn descend(&self, node: usize, run: std::ops::Range<usize>, bearings: &Bearings, found: &mut impl FnMut(usize)) {
        if !self.nodes[node].overlaps(bearings) {
            return;
        }
        if run.len() > LEAF {
            let middle = run.start + run.len() / 2;
            self.descend(2 * node, run.start..middle, bearings, found);
            self.descend(2 * node + 1, middle..run.end, bearings, found);
        } else {
            self.casters[run].iter().filter(|(own, _)| own.overlaps(bearings)).for_each(|&(_, index)| found(index));
        }
    }
}

/// A bound on how far a body moves relative to the star while light crosses a system of this radius.
fn lag(body: &Body, star: &Body, radius: f64, light_speed: Option<f64>) -> f64 {
    light_speed.map_or(0.0, |speed| DVec3::from(body.velocity).distance(star.velocity.into()) * 2.0 * radius / speed)
}
