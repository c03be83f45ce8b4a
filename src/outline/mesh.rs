//! Triangle meshes and their silhouettes.

use std::{
    collections::HashMap,
    iter::once_with,
    sync::{Arc, OnceLock},
};

use glam::{DVec3, Vec3};

use super::{
    bvh::{TriangleBvh, extent, normal_of},
    decimate::coarser_levels,
    error::OutlineError,
    level::Level,
    loops::{Loop, chain},
    shells::{Linked, closed_faces, link},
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
    faces: Vec<Linked>,
    /// For each face.
    normals: Vec<DVec3>,
    /// Each edge once, from its lower vertex number to its higher.
    edges: Vec<[u32; 2]>,
    bound: f64,
    /// The least and the greatest of its box.
    corners: [DVec3; 2],
    solid: bool,
    convex: bool,
    bvh: OnceLock<TriangleBvh>,
    /// The mesh itself as a level, and ever coarser ones.
    exact: OnceLock<Level>,
    coarser: OnceLock<Vec<Level>>,
}

/// Up to this many faces, a mesh is tested for being convex.
const FEW_FACES: usize = 256;

/// Whether no vertex lies before the plane of any face.
fn is_convex(vertices: &[DVec3], faces: &[Linked], normals: &[DVec3], bound: f64) -> bool {
    faces.iter().zip(normals).all(|(face, normal)| {
        let corner = vertices[face.corners[0] as usize];
        vertices.iter().all(|&vertex| normal.dot(vertex - corner) <= 1e-6 * bound * normal.length())
    })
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

        let (mut kept, mut normals, mut bound) = (Vec::new(), Vec::new(), 0.0_f64);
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
            kept.push(corners);
            normals.push(normal_of([a, b, c]));
        }
        if normals.iter().all(|&normal| normal == DVec3::ZERO) {
            return Err(OutlineError::Empty);
        }
        let (faces, edges) = link(&kept);
        let solid = !closed_faces(&vertices, &faces, edges.len()).contains(&false);
        let convex =
            solid && faces.len().max(vertices.len()) <= FEW_FACES && is_convex(&vertices, &faces, &normals, bound);
        let (bvh, exact, coarser) = Default::default();
        let corners = extent(kept.iter().flatten().map(|&corner| vertices[corner as usize])).into();
        Ok(Self(Arc::new(Welded {
            vertices,
            faces,
            normals,
            edges,
            bound,
            corners,
            solid,
            convex,
            bvh,
            exact,
            coarser,
        })))
    }

    /// Whether it is made of closed shells whose faces run anticlockwise from outside, so that no back face shows.
    pub fn is_solid(&self) -> bool {
        self.0.solid
    }

    pub(crate) fn bound(&self) -> f64 {
        self.0.bound
    }

    /// How far its box reaches along a direction, times that one's length.
    pub(crate) fn reach(&self, direction: DVec3) -> f64 {
        let [low, high] = self.0.corners;
        (low * direction).max(high * direction).element_sum()
    }

    pub(crate) fn face_count(&self) -> usize {
        self.0.faces.len()
    }

    /// Whether it is known to be convex.
    pub(crate) fn is_convex(&self) -> bool {
        self.0.convex
    }

    /// Makes the levels of detail and the trees that shadows at close range need. Call it behind a loading screen or on
    /// another thread. Without it, they are made in the frame that first needs them.
    pub fn warm_up(&self) {
        for level in self.coarser().iter().chain([self.exact()]).filter(|level| level.may_be_traced()) {
            level.crowding();
        }
        self.bvh();
    }

    fn triangles(&self) -> Vec<[u32; 3]> {
        self.0.faces.iter().map(|face| face.corners).collect()
    }

    /// The mesh itself as a level. Like the coarser ones, it is made when first asked for.
    fn exact(&self) -> &Level {
        self.0.exact.get_or_init(|| Level::new(&self.0.vertices, &self.triangles(), 0.0))
    }

    fn coarser(&self) -> &[Level] {
        self.0.coarser.get_or_init(|| coarser_levels(&self.0.vertices, self.triangles(), self.0.bound))
    }

    /// The coarsest level that is off by no more than a tolerance.
    pub(crate) fn level_within(&self, tolerance: f64) -> &Level {
        self.coarser().iter().rfind(|level| level.error <= tolerance).unwrap_or_else(|| self.exact())
    }

    /// About how far an eye is from its nearest face, and never farther.
    pub(crate) fn distance_from(&self, eye: DVec3) -> f64 {
        let to_sphere = eye.length() - self.bound();
        if to_sphere > 4.0 * self.bound() {
            return to_sphere;
        }
        let levels = self.coarser().iter().rev().chain(once_with(|| self.exact()));
        let mut measures = levels.map(|level| (level.distance(eye), level.error));
        measures.find(|(distance, error)| *error <= 0.1 * distance).map_or(0.0, |(distance, error)| distance - error)
    }

    /// Whether a point may lie inside one of its closed shells.
    pub(crate) fn may_enclose(&self, point: DVec3) -> bool {
        // More faces lead out of the shells than into them, along any ray. This one is askew to miss their edges.
        let ray = DVec3::new(0.376, 0.593, 0.712);
        let crossings = || self.bvh().hits(point, ray, 0.0..f64::INFINITY).map(|(_, normal)| normal.dot(ray).signum());
        point.length() < self.bound() && (!self.is_solid() || crossings().sum::<f64>() != 0.0)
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
        self.enclose(0..self.0.faces.len(), toward)
    }

    /// The silhouettes of slabs, one behind the other, that are thin enough for `shallow` to accept each.
    pub(crate) fn slabs(&self, toward: DVec3, shallow: impl Fn(&[Loop]) -> bool) -> Vec<Vec<Loop>> {
        let depth = |&face: &usize| -> f64 {
            self.0.faces[face].corners.iter().map(|&corner| self.0.vertices[corner as usize].dot(toward)).sum()
        };
        let mut faces: Vec<usize> = (0..self.0.faces.len()).collect();
        faces.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let (mut waiting, mut slabs) = (vec![&faces[..]], Vec::new());
        while let Some(slab) = waiting.pop() {
            let loops = self.enclose(slab.iter().copied(), toward);
            if slab.len() < 2 || shallow(&loops) {
                slabs.push(loops);
            } else {
                waiting.extend(<[&[usize]; 2]>::from(slab.split_at(slab.len() / 2)));
            }
        }
        slabs
    }

    fn enclose(&self, indices: impl Iterator<Item = usize>, toward: DVec3) -> Vec<Loop> {
        let Welded { vertices, faces, normals, edges, .. } = &*self.0;
        let mut net = vec![0_i32; edges.len()];
        for index in indices {
            let face = &faces[index];
            let facing = normals[index].dot(toward) > 0.0;
            for side in 0..3 {
                net[face.edges[side] as usize] += if face.rises(side) == facing { 1 } else { -1 };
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
