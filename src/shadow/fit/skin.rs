//! A mesh's own faces as the place where its texels lie, for casters too near for two planes to do.

use glam::{DMat3, DVec3};

use super::surface::{Patch, Piece};
use crate::outline::{Branch, Facets, LEAF, Mesh, Triangle, normal_of};

/// Smooth shading lights a face that is turned from the star by up to this sine.
const TURNED_AWAY: f64 = 0.3;

/// Triangles placed in a light frame.
#[derive(Clone, Copy)]
pub(crate) struct Posed<'a> {
    pub facets: &'a Facets,
    /// It turns and scales.
    pub light_from_mesh: DMat3,
    pub centre: DVec3,
}

impl Posed<'_> {
    pub fn triangle(&self, place: usize) -> Triangle {
        let ([a, b, c], map) = (self.facets.triangles[place], &self.light_from_mesh);
        [*map * a + self.centre, *map * b + self.centre, *map * c + self.centre]
    }

    pub fn patch(&self, branch: &Branch) -> Patch {
        let (map, half) = (&self.light_from_mesh, branch.half);
        let edges = [map.x_axis * half.x, map.y_axis * half.y, map.z_axis * half.z];
        Patch { centre: self.light_from_mesh * branch.centre + self.centre, edges }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    pub mesh: Mesh,
    /// It turns and scales.
    pub light_from_mesh: DMat3,
}

/// A part of a skin.
#[derive(Clone, Copy)]
pub(crate) enum Scrap {
    Branch(usize),
    /// A rectangle in the plane of the triangle at a place, with its longer edge first.
    Strip(usize, Patch),
}

impl Skin {
    pub fn posed(&self) -> Posed<'_> {
        Posed { facets: self.mesh.facets(), light_from_mesh: self.light_from_mesh, centre: DVec3::ZERO }
    }

    /// How far its points have moved since it was `old`.
    pub fn drift(&self, old: &Self) -> f64 {
        let moved = (self.light_from_mesh - old.light_from_mesh).to_cols_array();
        // A turn moves a point by at most this norm over √2.
        let turn = (moved.iter().map(|part| part * part).sum::<f64>() / 2.0).sqrt();
        if self.mesh == old.mesh { turn * self.mesh.bound() } else { f64::INFINITY }
    }

    /// The rectangle that holds a triangle.
    fn strip(&self, place: usize) -> Patch {
        let corners = self.posed().triangle(place);
        let longest =
            DVec3::from([0, 1, 2].map(|side| corners[side].distance_squared(corners[(side + 1) % 3]))).max_position();
        let [a, b, c] = [0, 1, 2].map(|step| corners[(longest + step) % 3]);
        let up = (c - a).reject_from(b - a) / 2.0;
        Patch { centre: (a + b) / 2.0 + up, edges: [(b - a) / 2.0, up, DVec3::ZERO] }
    }

    /// About how far a point is from it, and never farther than it is.
    pub fn distance(&self, point: DVec3) -> f64 {
        let from = |patch: Patch| -> f64 {
            let take = |offset: DVec3, edge: &DVec3| -> DVec3 {
                offset - *edge * (offset.dot(*edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0)
            };
            patch.edges.iter().fold(point - patch.centre, take).length()
        };
        let (posed, nearest) = (self.posed(), std::cell::Cell::new(f64::INFINITY));
        for place in posed.facets.search(|branch| from(posed.patch(branch)) < 0.8 * nearest.get()) {
            nearest.set(nearest.get().min(from(self.strip(place))));
        }
        0.8 * nearest.get()
    }

    pub fn split(&self, scrap: Scrap) -> [Option<Scrap>; LEAF] {
        let pair = |[a, b]: [Scrap; 2]| -> [Option<Scrap>; LEAF] { [Some(a), Some(b), None, None] };
        let branches = &self.mesh.facets().branches;
        match scrap {
            Scrap::Branch(place) if branches[place].run.len() > LEAF => {
                pair([place + 1, branches[place + 1].next].map(Scrap::Branch))
            }
            Scrap::Branch(place) => {
                let mut run = branches[place].run.clone();
                std::array::from_fn(|_| run.next().map(|place| Scrap::Strip(place, self.strip(place))))
            }
            Scrap::Strip(place, Patch { centre, edges: [long, short, through] }) => {
                let half = long / 2.0;
                let edges = if half.length_squared() > short.length_squared() {
                    [half, short, through]
                } else {
                    [short, half, through]
                };
                pair([-half, half].map(|step| Scrap::Strip(place, Patch { centre: centre + step, edges })))
            }
        }
    }

    /// `None` when it holds no face that the star lights and an eye within `shift` of `eye` sees.
    pub fn piece(&self, scrap: Scrap, eye: DVec3, shift: f64) -> Option<Piece> {
        let posed = self.posed();
        let (patch, normal, spread) = match scrap {
            Scrap::Branch(place) => {
                let branch = &posed.facets.branches[place];
                let mut patch = posed.patch(branch);
                patch.edges.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
                (patch, (self.light_from_mesh * branch.normal).normalize(), branch.spread)
            }
            Scrap::Strip(place, patch) => {
                let [a, b, c] = posed.triangle(place);
                let normal = normal_of([a, b, c]).try_normalize()?;
                let outside = |(from, to): (DVec3, DVec3)| -> bool {
                    let outward = (to - from).cross(normal);
                    outward.dot(patch.centre - from) > patch.reach(outward)
                };
                (![(a, b), (b, c), (c, a)].into_iter().any(outside)).then_some((patch, normal, 0.0))?
            }
        };
        if posed.facets.solid {
            let (sight, size) = (eye - patch.centre, patch.radius() + patch.edges[2].length());
            // The slack allows for a turn of the mesh too.
            let facing = normal.dot(sight) + patch.reach(normal) + (spread + 0.1) * (sight.length() + size) + shift;
            (normal.z + spread > -TURNED_AWAY && facing > 0.0).then_some(())?;
        }
        let normal = if posed.facets.solid || normal.z > 0.0 { normal } else { -normal };
        let face = if let Scrap::Strip(place, _) = scrap { self.strip(place) } else { patch };
        Some(Piece { patch, point: patch.centre, normal, bend: 2.0 * spread, width: 2.0 * face.edges[1].length() })
    }
}
