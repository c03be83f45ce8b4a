//! A shape's triangles in a tree of boxes, for work that looks at only a part of it.

use std::ops::Range;

use glam::DVec3;

pub(crate) type Triangle = [DVec3; 3];

/// The most triangles in a leaf.
const LEAF: usize = 4;

#[derive(Debug)]
pub(crate) struct TriangleBvh {
    pub triangles: Vec<Triangle>,
    /// Depth first: a node's first child follows it.
    pub nodes: Vec<BvhNode>,
    /// Whether they are closed shells that face outward.
    pub solid: bool,
}

/// A box around a run of triangles.
#[derive(Debug)]
pub(crate) struct BvhNode {
    pub centre: DVec3,
    pub half: DVec3,
    pub run: Range<usize>,
    /// The index of the first node that is not within it.
    pub next: usize,
}

/// As long as twice its area.
pub(crate) fn normal_of([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

pub(super) fn extent(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
}

impl TriangleBvh {
    pub fn new(triangles: impl Iterator<Item = Triangle>, solid: bool) -> Self {
        let triangles: Vec<Triangle> = triangles.filter(|&triangle| normal_of(triangle) != DVec3::ZERO).collect();
        let mut bvh = Self { triangles, nodes: Vec::new(), solid };
        bvh.grow(0..bvh.triangles.len());
        bvh
    }

    fn grow(&mut self, run: Range<usize>) {
        let (own, index) = (&mut self.triangles[run.clone()], self.nodes.len());
        let (low, high) = extent(own.iter().flatten().copied());
        let (centre, half) = ((low + high) / 2.0, (high - low) / 2.0);
        self.nodes.push(BvhNode { centre, half, run: run.clone(), next: 0 });
        if own.len() > LEAF {
            let middle = |[a, b, c]: &Triangle| -> DVec3 { a + b + c };
            let (low, high) = extent(own.iter().map(middle));
            let (axis, cut) = ((high - low).max_position(), own.len() / 2);
            own.select_nth_unstable_by(cut, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
            self.grow(run.start..run.start + cut);
            self.grow(run.start + cut..run.end);
        }
        self.nodes[index].next = self.nodes.len();
    }

    /// The indices of the triangles in each leaf for which `enter` is true, as it was for all nodes above it.
    pub fn search(&self, mut enter: impl FnMut(&BvhNode) -> bool) -> impl Iterator<Item = usize> {
        let mut index = 0;
        let leaves = std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(index)?;
                let entered = enter(node);
                index = if entered { index + 1 } else { node.next };
                if entered && node.run.len() <= LEAF {
                    return Some(node.run.clone());
                }
            }
        });
        leaves.flatten()
    }

    /// Whether a ray meets a triangle at a parameter within `range`.
    pub fn blocks(&self, origin: DVec3, direction: DVec3, range: Range<f64>) -> bool {
        self.hits(origin, direction, range).next().is_some()
    }

    /// Each such parameter, with the triangle's normal, in no order.
    pub fn hits(&self, origin: DVec3, direction: DVec3, range: Range<f64>) -> impl Iterator<Item = (f64, DVec3)> {
        let inverse = direction.recip();
        let Range { start, end } = range;
        let enter = move |node: &BvhNode| -> bool {
            let half = node.half + 1e-9 * node.half.max_element();
            let [a, b] = [-half, half].map(|side| (node.centre + side - origin) * inverse);
            a.min(b).max_element().max(start) <= a.max(b).min_element().min(end)
        };
        self.search(enter).filter_map(move |index| {
            let normal = normal_of(self.triangles[index]);
            let [a, b, c] = self.triangles[index].map(|corner| corner - origin);
            let turns = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(direction));
            let inside = turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0);
            let along = a.dot(normal) / direction.dot(normal);
            (inside && range.contains(&along)).then_some((along, normal))
        })
    }
}
