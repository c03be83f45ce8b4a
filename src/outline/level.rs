//! One level of detail of a mesh: its faces, each with its neighbours.

use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::{
    bvh::{Triangle, normal_of},
    crowding::Crowding,
    flat_tree::FlatTree,
    shells::{closed_faces, link},
};

const MOST_TRACED_FACES: usize = 500_000;

#[derive(Debug)]
pub(crate) struct Level {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Face>,
    /// About the most by which it lies off the true mesh.
    pub error: f64,
    tree: OnceLock<Arc<FlatTree>>,
    crowding: OnceLock<Crowding>,
}

#[derive(Debug)]
pub(crate) struct Face {
    pub corners: [u32; 3],
    /// Across the side that starts at each corner, if exactly one other face has that edge.
    pub neighbours: [Option<Neighbour>; 3],
    /// Whether it belongs to a closed shell that faces outward.
    pub is_closed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub face: u32,
    /// Whether it is wound the other way.
    pub is_flipped: bool,
}

impl Level {
    /// It keeps only the vertices that the triangles use.
    pub(super) fn new(all_vertices: &[DVec3], triangles: &[[u32; 3]], error: f64) -> Self {
        let mut vertices = Vec::new();
        let mut numbers: Vec<Option<u32>> = vec![None; all_vertices.len()];
        let mut renumber = |corner: u32| -> u32 {
            *numbers[corner as usize].get_or_insert_with(|| {
                vertices.push(all_vertices[corner as usize]);
                vertices.len() as u32 - 1
            })
        };
        let triangles: Vec<[u32; 3]> = triangles.iter().map(|corners| corners.map(&mut renumber)).collect();
        let (linked, edges) = link(&triangles);

        // For each edge: how many faces have it, the sum of their numbers, and how many run it upward.
        let mut users = vec![(0_u32, 0_u32, 0_u32); edges.len()];
        for (face, number) in linked.iter().zip(0..) {
            for side in 0..3 {
                let (count, sum, rising) = &mut users[face.edges[side] as usize];
                *count += 1;
                *sum = sum.wrapping_add(number);
                *rising += u32::from(face.rises(side));
            }
        }
        let closed = closed_faces(&vertices, &linked, edges.len());
        let face = |number: usize| -> Face {
            let neighbour = |edge: u32| -> Option<Neighbour> {
                let (count, sum, rising) = users[edge as usize];
                (count == 2).then(|| Neighbour { face: sum - number as u32, is_flipped: rising != 1 })
            };
            Face {
                corners: triangles[number],
                neighbours: linked[number].edges.map(neighbour),
                is_closed: closed[number],
            }
        };
        Self {
            faces: (0..linked.len()).map(face).collect(),
            vertices,
            error,
            tree: OnceLock::new(),
            crowding: OnceLock::new(),
        }
    }

    /// Made when first asked for.
    pub fn tree(&self) -> &Arc<FlatTree> {
        let triangles = self.faces.iter().map(|face| (self.triangle(face), face.is_closed));
        self.tree.get_or_init(|| Arc::new(FlatTree::new(triangles)))
    }

    /// The same.
    pub fn crowding(&self) -> &Crowding {
        self.crowding
            .get_or_init(|| Crowding::new(self.faces.iter().map(|face| self.triangle(face)), self.tree().corners))
    }

    /// Whether it is small enough for the GPU's buffer of trees.
    pub fn may_be_traced(&self) -> bool {
        self.faces.len() <= MOST_TRACED_FACES
    }

    pub fn triangle(&self, face: &Face) -> Triangle {
        face.corners.map(|corner| self.vertices[corner as usize])
    }

    /// Whether a point lies inside one of its closed shells.
    pub fn encloses(&self, point: DVec3) -> bool {
        // More faces lead out of the shells than into them, along any ray. This one is askew to miss their edges.
        let ray = DVec3::new(0.376, 0.593, 0.712);
        let crossing = |face: &Face| -> i32 {
            let [a, b, c] = self.triangle(face).map(|corner| corner - point);
            let volume = a.dot(b.cross(c));
            let is_hit = [a.cross(b), b.cross(c), c.cross(a)].iter().all(|side| side.dot(ray) * volume > 0.0);
            if is_hit { volume.signum() as i32 } else { 0 }
        };
        self.faces.iter().filter(|face| face.is_closed).map(crossing).sum::<i32>() > 0
    }

    /// From a point to its nearest face.
    pub fn distance(&self, point: DVec3) -> f64 {
        let mut nearest = f64::INFINITY;
        for face in &self.faces {
            let [a, b, c] = self.triangle(face);
            let to_box = point.distance_squared(point.clamp(a.min(b).min(c), a.max(b).max(c)));
            if to_box < nearest * nearest {
                nearest = nearest.min(distance_to_triangle(point, [a, b, c]));
            }
        }
        nearest
    }
}

pub(super) fn distance_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let side = to - from;
    let along = (point - from).dot(side) / side.length_squared().max(f64::MIN_POSITIVE);
    point.distance(from + side * along.clamp(0.0, 1.0))
}

pub(super) fn distance_to_triangle(point: DVec3, [a, b, c]: Triangle) -> f64 {
    let normal = normal_of([a, b, c]);
    let sides = [(a, b), (b, c), (c, a)];
    if sides.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs() / normal.length();
    }
    sides.iter().map(|&(from, to)| distance_to_segment(point, from, to)).fold(f64::INFINITY, f64::min)
}
