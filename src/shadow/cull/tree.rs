//! The broad phase: casters in a tree over their directions and distances from a star.
//!
//! A caster at distance d shades a receiver at distance p only within their radii plus (p − d) sin β of its axis.
//! Each node bounds that for its casters, and bounds their motion relative to the receiver, so a crowd that flies
//! together is searched as closely as one at rest.

use std::ops::Range;

use glam::DVec3;

use super::track::{RelativeMotion, Track};

/// A caster's exact test costs about as much as a node's, so smaller leaves gain nothing.
const LEAF: usize = 8;

/// A caster, as the star sees it.
#[derive(Clone, Copy)]
struct Item {
    direction: DVec3,
    distance: f64,
    index: usize,
}

/// Bounds on some casters. Each pair is the least and the greatest.
#[derive(Clone, Copy)]
struct Node {
    directions: [DVec3; 2],
    distances: [f64; 2],
    velocities: [DVec3; 2],
    radius: f64,
    acceleration: f64,
    slack: f64,
}

impl Node {
    const EMPTY: Self = Self {
        directions: [DVec3::INFINITY, DVec3::NEG_INFINITY],
        distances: [f64::INFINITY, 0.0],
        velocities: [DVec3::INFINITY, DVec3::NEG_INFINITY],
        radius: 0.0,
        acceleration: 0.0,
        slack: 0.0,
    };

    fn of(item: &Item, track: &Track) -> Self {
        Self {
            directions: [item.direction; 2],
            distances: [item.distance; 2],
            velocities: [track.velocity; 2],
            radius: track.bound,
            acceleration: track.acceleration,
            slack: track.slack(),
        }
    }

    fn join(self, other: Self) -> Self {
        let both = |a: [DVec3; 2], b: [DVec3; 2]| -> [DVec3; 2] { [a[0].min(b[0]), a[1].max(b[1])] };
        Self {
            directions: both(self.directions, other.directions),
            distances: [self.distances[0].min(other.distances[0]), self.distances[1].max(other.distances[1])],
            velocities: both(self.velocities, other.velocities),
            radius: self.radius.max(other.radius),
            acceleration: self.acceleration.max(other.acceleration),
            slack: self.slack.max(other.slack),
        }
    }
}

/// One receiver's search.
struct Query<'a> {
    receiver: &'a Track,
    direction: DVec3,
    distance: f64,
    time: f64,
    /// Seconds per length for light, or 0.
    slowness: f64,
    star_radius: f64,
    star_margin: f64,
}

impl Query<'_> {
    /// How far the node's casters may be from where it has them.
    fn margin(&self, node: &Node) -> f64 {
        if self.time == 0.0 && self.slowness == 0.0 {
            return 0.0;
        }
        let farthest = |[low, high]: [DVec3; 2], from: DVec3| -> DVec3 { (from - low).max(high - from) };
        let motion = RelativeMotion {
            speed: farthest(node.velocities, self.receiver.velocity).length(),
            slack: node.slack + self.receiver.slack(),
            acceleration: node.acceleration + self.receiver.acceleration,
        };
        let gap = (self.distance - node.distances[0]).max(node.distances[1] - self.distance)
            + farthest(node.directions, self.direction).element_sum() * self.distance;
        moved(&motion, self.time, gap * self.slowness)
    }

    fn reaches(&self, node: &Node) -> bool {
        let radius = node.radius + self.margin(node);
        let sin = (self.star_radius + self.star_margin + radius) / node.distances[0];
        let (radii, depth) = (radius + self.receiver.bound, self.distance - node.distances[0]);
        // Below 30°, 1 / cos is less than 1 + sin², and a chord less than 1.04 times the sine.
        let chord = 1.05 * (1.0 + sin * sin) * (radii + depth.max(0.0) * sin) / self.distance + 1e-15;
        if !(sin < 0.5 && chord < 0.5) {
            return true;
        }
        let [low, high] = node.directions;
        let apart = (low - self.direction).max(self.direction - high).max(DVec3::ZERO);
        // Moving the star changes which is nearer to it only as far as their directions differ.
        depth + radii + self.star_margin * 2.0 * chord > 0.0 && apart.length_squared() <= chord * chord
    }
}

/// From a body's position to anywhere that light may have passed it within `time`, with a tenth to spare for the
/// turning of the shadow's axis.
fn moved(motion: &RelativeMotion, time: f64, delay: f64) -> f64 {
    1.1 * (motion.sweep(time, delay) + motion.speed * delay)
}

pub(crate) struct Tree {
    star: Track,
    star_radius: f64,
    /// Sorted so that each node holds a run, which its children halve.
    casters: Vec<Item>,
    /// The children of node n are 2n and 2n + 1.
    nodes: Vec<Node>,
}

impl Tree {
    /// For the star at this index among the tracks, which shines with this radius.
    pub fn new(tracks: &[Track], star: usize, star_radius: f64) -> Self {
        let item = |index: usize| -> Item {
            let (direction, distance) = (tracks[index].position - tracks[star].position).normalize_and_length();
            Item { direction, distance, index }
        };
        let casters: Vec<Item> =
            (0..tracks.len()).filter(|&index| tracks[index].casts && index != star).map(item).collect();
        let nodes = vec![Node::EMPTY; 2 * casters.len().div_ceil(LEAF).next_power_of_two()];
        let mut tree = Self { star: tracks[star], star_radius, casters, nodes };
        tree.build(tracks, 1, 0..tree.casters.len());
        tree
    }

    fn build(&mut self, tracks: &[Track], node: usize, run: Range<usize>) {
        let casters = &mut self.casters[run.clone()];
        if run.len() <= LEAF {
            let each = casters.iter().map(|item| Node::of(item, &tracks[item.index]));
            self.nodes[node] = each.fold(Node::EMPTY, Node::join);
            return;
        }
        // A sample shows which way they spread.
        let sample = casters.iter().step_by(run.len().div_ceil(32));
        let Node { directions: [low, high], distances: [near, far], .. } =
            sample.map(|item| Node::of(item, &self.star)).fold(Node::EMPTY, Node::join);
        // Depth widens the search by the angle through which a penumbra grows over it.
        if (far - near) * self.star_radius > (high - low).max_element() * far * far {
            casters.select_nth_unstable_by(run.len() / 2, |a, b| a.distance.total_cmp(&b.distance));
        } else {
            let axis = (high - low).max_position();
            casters.select_nth_unstable_by(run.len() / 2, |a, b| a.direction[axis].total_cmp(&b.direction[axis]));
        }
        let middle = run.start + run.len() / 2;
        self.build(tracks, 2 * node, run.start..middle);
        self.build(tracks, 2 * node + 1, middle..run.end);
        self.nodes[node] = self.nodes[2 * node].join(self.nodes[2 * node + 1]);
    }

    /// Calls `found` with every caster that may shade the receiver within `time` of the tracks' moment, and a few more.
    pub fn visit(&self, receiver: &Track, time: f64, light_speed: Option<f64>, mut found: impl FnMut(usize)) {
        let (direction, distance) = (receiver.position - self.star.position).normalize_and_length();
        let slowness = light_speed.map_or(0.0, f64::recip);
        let star_margin = moved(&self.star.against(receiver), time, distance * slowness);
        let search =
            Query { receiver, direction, distance, time, slowness, star_radius: self.star_radius, star_margin };
        if !self.casters.is_empty() {
            self.descend(1, 0..self.casters.len(), &search, &mut found);
        }
    }

    fn descend(&self, node: usize, run: Range<usize>, search: &Query, found: &mut impl FnMut(usize)) {
        if !search.reaches(&self.nodes[node]) {
            return;
        }
        if run.len() > LEAF {
            let middle = run.start + run.len() / 2;
            self.descend(2 * node, run.start..middle, search, found);
            self.descend(2 * node + 1, middle..run.end, search, found);
        } else {
            self.casters[run].iter().for_each(|item| found(item.index));
        }
    }
}
