//! Finds the closed shells of a mesh: the connected parts that enclose a volume.

use glam::DVec3;

use super::bvh::normal_of;

/// A triangle by the numbers of its corners, and of the edges that start at them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Linked {
    pub corners: [u32; 3],
    pub edges: [u32; 3],
}

impl Linked {
    /// Whether a side runs from the lower vertex number to the higher.
    pub fn rises(&self, side: usize) -> bool {
        self.corners[side] < self.corners[(side + 1) % 3]
    }
}

/// Numbers the edges of some triangles. It also returns each edge's ends, the lower first.
pub(super) fn link(triangles: &[[u32; 3]]) -> (Vec<Linked>, Vec<[u32; 2]>) {
    let mut sides: Vec<([u32; 2], u32)> = Vec::with_capacity(3 * triangles.len());
    for corners in triangles {
        for side in 0..3 {
            let (from, to) = (corners[side], corners[(side + 1) % 3]);
            sides.push(([from.min(to), from.max(to)], sides.len() as u32));
        }
    }
    sides.sort_unstable();

    let mut faces: Vec<Linked> = triangles.iter().map(|&corners| Linked { corners, edges: [0; 3] }).collect();
    let mut edges = Vec::new();
    for same in sides.chunk_by(|a, b| a.0 == b.0) {
        for &(_, side) in same {
            faces[side as usize / 3].edges[side as usize % 3] = edges.len() as u32;
        }
        edges.push(same[0].0);
    }
    (faces, edges)
}

/// The edge that stands for all of an edge's shell.
fn root(shells: &mut [u32], mut edge: u32) -> usize {
    while shells[edge as usize] != edge {
        shells[edge as usize] = shells[shells[edge as usize] as usize];
        edge = shells[edge as usize];
    }
    edge as usize
}

/// For each face, whether its shell is closed and faces outward: every edge is run as often one way as the other, and
/// the volume is not negative.
pub(super) fn closed_faces(vertices: &[DVec3], faces: &[Linked], edges: usize) -> Vec<bool> {
    let mut net = vec![0_i32; edges];
    let mut shells: Vec<u32> = (0..edges as u32).collect();
    for face in faces {
        for side in 0..3 {
            net[face.edges[side] as usize] += if face.rises(side) { 1 } else { -1 };
            let [own, first] = [side, 0].map(|side| root(&mut shells, face.edges[side]));
            shells[own] = first as u32;
        }
    }
    // An open shell gets no volume at all.
    let mut volumes = vec![0.0; edges];
    for face in faces {
        let corners = face.corners.map(|corner| vertices[corner as usize]);
        let is_open = face.edges.iter().any(|&edge| net[edge as usize] != 0);
        volumes[root(&mut shells, face.edges[0])] +=
            if is_open { f64::NAN } else { normal_of(corners).dot(corners[0]) };
    }
    faces.iter().map(|face| volumes[root(&mut shells, face.edges[0])] >= 0.0).collect()
}
