//! A shape's triangles in a tree of boxes, for work that looks at only a part of it.

use std::ops::Range;

use glam::DVec3;

pub(crate) type Triangle = [DVec3; 3];

/// The most triangles in a leaf.
pub(crate) const LEAF: usize = 4;

#[derive(Debug)]
pub(crate) struct Facets {
    pub triangles: Vec<Triangle>,
    /// Depth first: a branch's first child follows it.
    pub branches: Vec<Branch>,
    /// Whether they are closed shells that face outward.
    pub solid: bool,
}

/// A box around a run of triangles.
#[derive(Debug)]
pub(crate) struct Branch {
    pub centre: DVec3,
    pub half: DVec3,
    /// Their mean normal, and the farthest that any lies from it.
    pub normal: DVec3,
    pub spread: f64,
    pub run: Range<usize>,
    /// The place of the first branch that is not within it.
    pub next: usize,
}

/// As long as twice its area.
pub(crate) fn normal_of([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

pub(super) fn extent(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
}

impl Facets {
    pub fn new(triangles: impl Iterator<Item = Triangle>, solid: bool) -> Self {
        let triangles: Vec<Triangle> = triangles.filter(|&triangle| normal_of(triangle) != DVec3::ZERO).collect();
        let mut facets = Self { triangles, branches: Vec::new(), solid };
        facets.grow(0..facets.triangles.len());
        facets
    }

    fn grow(&mut self, run: Range<usize>) {
        let (own, place) = (&mut self.triangles[run.clone()], self.branches.len());
        let (low, high) = extent(own.iter().flatten().copied());
        let normals = own.iter().map(|&triangle| normal_of(triangle).normalize());
        let normal = normals.clone().sum::<DVec3>().normalize_or(DVec3::Z);
        let spread = normals.map(|other| other.distance_squared(normal)).fold(0.0, f64::max).sqrt();
        let (centre, half) = ((low + high) / 2.0, (high - low) / 2.0);
        self.branches.push(Branch { centre, half, normal, spread, run: run.clone(), next: 0 });
        if own.len() > LEAF {
            let middle = |[a, b, c]: &Triangle| -> DVec3 { a + b + c };
            let (low, high) = extent(own.iter().map(middle));
            let (axis, cut) = ((high - low).max_position(), own.len() / 2);
            own.select_nth_unstable_by(cut, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
            self.grow(run.start..run.start + cut);
            self.grow(run.start + cut..run.end);
        }
        self.branches[place].next = self.branches.len();
    }

    /// The places of the triangles in the leaves that `enter` lets through, as it did all branches above them.
    pub fn search(&self, mut enter: impl FnMut(&Branch) -> bool) -> impl Iterator<Item = usize> {
        let mut place = 0;
        let leaves = std::iter::from_fn(move || {
            loop {
                let branch = self.branches.get(place)?;
                let entered = enter(branch);
                place = if entered { place + 1 } else { branch.next };
                if entered && branch.run.len() <= LEAF {
                    return Some(branch.run.clone());
                }
            }
        });
        leaves.flatten()
    }

    /// Whether a ray meets a triangle at a parameter within `range`.
    pub fn blocks(&self, origin: DVec3, direction: DVec3, range: Range<f64>) -> bool {
        let pace = direction.recip();
        let enter = |branch: &Branch| -> bool {
            let half = branch.half + 1e-9 * branch.half.max_element();
            let [a, b] = [-half, half].map(|side| (branch.centre + side - origin) * pace);
            a.min(b).max_element().max(range.start) <= a.max(b).min_element().min(range.end)
        };
        self.search(enter).any(|place| {
            let normal = normal_of(self.triangles[place]);
            let [a, b, c] = self.triangles[place].map(|corner| corner - origin);
            let turns = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(direction));
            let inside = turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0);
            inside && range.contains(&(a.dot(normal) / direction.dot(normal)))
        })
    }
}
