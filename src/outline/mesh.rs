//! Triangle meshes and their silhouettes.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use glam::{DVec3, Vec3};

use super::{
    bvh::TriangleBvh,
    error::OutlineError,
    loops::{Loop, chain},
};

/// Triangles that cast a shadow. They may be concave, open, unwelded or overlapping, and wound either way.
///
/// Clones share their data, so make it once and use it for any number of bodies.
///
/// ```
/// let corners = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
/// let sail = antumbra::Mesh::new(&corners, &[[0, 1, 2]])?;
/// assert_eq!(antumbra::Shape::mesh(&sail, 10.0).bound(), 40.0);
/// # Ok::<(), antumbra::OutlineError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Welded>);

#[derive(Debug)]
struct Welded {
    vertices: Vec<DVec3>,
    faces: Vec<Face>,
    /// Each edge once, from its lower vertex number to its higher.
    edges: Vec<[u32; 2]>,
    bound: f64,
    solid: bool,
    bvh: OnceLock<TriangleBvh>,
}

#[derive(Debug)]
struct Face {
    corners: [u32; 3],
    edges: [u32; 3],
    normal: DVec3,
}

/// Whether every edge is run as often one way as the other, and every shell has a volume above 0.
fn encloses(vertices: &[DVec3], faces: &[Face], edges: usize) -> bool {
    fn root(shells: &mut [u32], mut edge: u32) -> usize {
        while shells[edge as usize] != edge {
            shells[edge as usize] = shells[shells[edge as usize] as usize];
            edge = shells[edge as usize];
        }
        edge as usize
    }
    let (mut net, mut shells) = (vec![0_i32; edges], (0..edges as u32).collect::<Vec<u32>>());
    for face in faces {
        for side in 0..3 {
            net[face.edges[side] as usize] += if face.corners[side] < face.corners[(side + 1) % 3] { 1 } else { -1 };
            let [own, first] = [side, 0].map(|side| root(&mut shells, face.edges[side]));
            shells[own] = first as u32;
        }
    }
    let mut volumes = vec![0.0; edges];
    for face in faces {
        volumes[root(&mut shells, face.edges[0])] += face.normal.dot(vertices[face.corners[0] as usize]);
    }
    net.iter().all(|&count| count == 0) && volumes.iter().all(|&volume| volume >= 0.0)
}

/// Two meshes are equal when one is a clone of the other.
impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Mesh {
    /// Takes vertex positions in the body's own axes, and three vertex numbers per triangle.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, OutlineError> {
        let mut vertices = Vec::new();
        let mut by_position: HashMap<[u32; 3], u32> = HashMap::new();
        let mut welded = Vec::with_capacity(positions.len());
        for (index, &position) in positions.iter().enumerate() {
            if !Vec3::from(position).is_finite() {
                return Err(OutlineError::Vertex(index));
            }
            // Adding zero turns -0 into +0, so that they weld.
            welded.push(*by_position.entry(position.map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                vertices.push(Vec3::from(position).as_dvec3());
                vertices.len() as u32 - 1
            }));
        }

        let (mut faces, mut edges, mut bound) = (Vec::new(), Vec::new(), 0.0_f64);
        let mut by_ends: HashMap<[u32; 2], u32> = HashMap::new();
        for (index, triangle) in triangles.iter().enumerate() {
            if triangle.iter().any(|&corner| corner as usize >= welded.len()) {
                return Err(OutlineError::Index(index));
            }
            let corners = triangle.map(|corner| welded[corner as usize]);
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            if a == b || b == c || c == a {
                continue;
            }
            bound = bound.max(a.length()).max(b.length()).max(c.length());
            let edges = [0, 1, 2].map(|side| {
                let (from, to) = (corners[side], corners[(side + 1) % 3]);
                let ends = [from.min(to), from.max(to)];
                *by_ends.entry(ends).or_insert_with(|| {
                    edges.push(ends);
                    edges.len() as u32 - 1
                })
            });
            faces.push(Face { corners, edges, normal: (b - a).cross(c - a) });
        }
        if faces.iter().all(|face| face.normal == DVec3::ZERO) {
            return Err(OutlineError::Empty);
        }
        let solid = encloses(&vertices, &faces, edges.len());
        Ok(Self(Arc::new(Welded { vertices, faces, edges, bound, solid, bvh: OnceLock::new() })))
    }

    /// Whether it is made of closed shells whose faces run anticlockwise from outside, so that no back face shows.
    pub fn is_solid(&self) -> bool {
        self.0.solid
    }

    pub(crate) fn bound(&self) -> f64 {
        self.0.bound
    }

    /// Made when first asked for.
    pub(crate) fn bvh(&self) -> &TriangleBvh {
        let Welded { vertices, faces, solid, bvh, .. } = &*self.0;
        bvh.get_or_init(|| {
            TriangleBvh::new(faces.iter().map(|face| face.corners.map(|corner| vertices[corner as usize])), *solid)
        })
    }

    /// The loops that enclose the mesh as seen from the direction `toward`.
    ///
    /// Every face is turned to the viewer and its sides are summed. An edge between two faces that are turned the
    /// same way cancels, which leaves the edges between front and back faces, and those of open borders.
    pub(crate) fn silhouette(&self, toward: DVec3) -> Vec<Loop> {
        self.enclose(self.0.faces.iter(), toward)
    }

    /// The silhouettes of slabs, one behind the other, that are thin enough for `shallow` to accept each.
    pub(crate) fn slabs(&self, toward: DVec3, shallow: impl Fn(&[Loop]) -> bool) -> Vec<Vec<Loop>> {
        let depth = |face: &Face| -> f64 {
            face.corners.iter().map(|&corner| self.0.vertices[corner as usize].dot(toward)).sum()
        };
        let mut faces: Vec<&Face> = self.0.faces.iter().collect();
        faces.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let (mut waiting, mut slabs) = (vec![&faces[..]], Vec::new());
        while let Some(slab) = waiting.pop() {
            let loops = self.enclose(slab.iter().copied(), toward);
            if slab.len() < 2 || shallow(&loops) {
                slabs.push(loops);
            } else {
                waiting.extend(<[&[&Face]; 2]>::from(slab.split_at(slab.len() / 2)));
            }
        }
        slabs
    }

    fn enclose<'a>(&self, faces: impl Iterator<Item = &'a Face>, toward: DVec3) -> Vec<Loop> {
        let Welded { vertices, edges, .. } = &*self.0;
        let mut net = vec![0_i32; edges.len()];
        for face in faces {
            let facing = face.normal.dot(toward) > 0.0;
            for side in 0..3 {
                let rising = face.corners[side] < face.corners[(side + 1) % 3];
                net[face.edges[side] as usize] += if rising == facing { 1 } else { -1 };
            }
        }
        // A closed surface has a front and a back over each point, so every edge comes twice.
        let layers = if net.iter().all(|count| count % 2 == 0) { 2 } else { 1 };
        let mut directed = Vec::new();
        for (&[low, high], &count) in edges.iter().zip(&net) {
            let edge = if count > 0 { [low, high] } else { [high, low] };
            directed.extend(std::iter::repeat_n(edge, count.unsigned_abs() as usize / layers));
        }
        let place = |path: Vec<u32>| -> Loop { path.into_iter().map(|vertex| vertices[vertex as usize]).collect() };
        chain(vertices.len(), &directed).into_iter().map(place).collect()
    }
}

#[cfg(test)]
mod tests {
    use glam::{DMat3, DVec2};

    use super::*;
    use crate::outline::winding;

    #[test]
    fn silhouettes_agree_with_ray_casting() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut hits, mut misses) = (0, 0);
        for case in 0..60 {
            // Overlapping unwelded tetrahedra; in odd cases with faces missing or flipped.
            let mut positions = Vec::new();
            for _ in 0..4 {
                let points: [[f32; 3]; 4] = [(); 4].map(|()| [(); 3].map(|()| rng.f32() * 2.0 - 1.0));
                for mut face in [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] {
                    if case % 2 == 1 && rng.bool() {
                        face.reverse();
                    }
                    if case % 2 == 0 || rng.u8(..4) > 0 {
                        positions.extend(face.map(|corner: usize| points[corner]));
                    }
                }
            }
            let triangles: Vec<_> = (0..positions.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
            let mesh = Mesh::new(&positions, &triangles).unwrap();
            let toward = DVec3::new(rng.f64() - 0.5, rng.f64() - 0.5, rng.f64() - 0.5).normalize();
            let (x, y) = toward.any_orthonormal_pair();
            let flatten = DMat3::from_cols(x, y, toward).transpose();
            let loops: Vec<Loop> =
                mesh.silhouette(toward).iter().map(|path| path.iter().map(|&p| flatten * p).collect()).collect();
            for _ in 0..100 {
                let point = DVec2::new(rng.f64(), rng.f64()) * 2.0 - 1.0;
                let hit = mesh.bvh().blocks(x * point.x + y * point.y, toward, -9.0..9.0);
                assert_eq!(winding(&loops, point) != 0, hit, "case {case} at {point}");
                *(if hit { &mut hits } else { &mut misses }) += 1;
            }
        }
        assert!(hits > 1000 && misses > 1000);
    }

    #[test]
    fn only_closed_shells_that_face_outward_are_solid() {
        let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let positions = [corners, corners.map(|[x, y, z]| [3.0 + x * 0.5, y * 0.5, z * 0.5])].concat();
        let shell = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
        let solid = |second: &[[u32; 3]]| Mesh::new(&positions, &[&shell, second].concat()).unwrap().is_solid();
        let beside = shell.map(|face| face.map(|corner| corner + 4));
        assert!(solid(&beside) && !solid(&beside[1..]) && !solid(&beside.map(|[a, b, c]| [a, c, b])));
    }

    #[test]
    fn bad_arrays_are_refused() {
        let flat = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
        assert_eq!(Mesh::new(&flat, &[[0, 1, 2]]).unwrap_err(), OutlineError::Empty);
        assert_eq!(Mesh::new(&flat, &[[0, 1, 3]]).unwrap_err(), OutlineError::Index(0));
        assert_eq!(Mesh::new(&[[f32::NAN; 3]], &[]).unwrap_err(), OutlineError::Vertex(0));
    }
}
