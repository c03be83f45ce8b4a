//! Makes a mesh's coarser levels of detail by half-edge collapse: a vertex is moved onto one of its neighbours.
//!
//! Each face carries an estimate of how far it lies off the true mesh. Successive collapses move it most in different
//! places, so their errors add like noise.

use glam::DVec3;

use super::{
    bvh::{Triangle, normal_of},
    level::{Level, distance_to_segment, distance_to_triangle},
};

/// The tolerances that are tried, as powers of two of the mesh's radius. The first is a tenth of a pixel at a radius of
/// 13,000 pixels, and the last at one of 3.
const TOLERANCES: std::ops::RangeInclusive<i32> = -17..=-5;
/// A level is kept if it has at most this share of the faces of the one before. All together then take no more memory
/// than one and a half times the mesh.
const WORTH_KEEPING: f64 = 0.6;
/// So few faces need no coarser level.
const FEW_FACES: usize = 128;
/// A collapse may change the area about its vertex by this share. That keeps wires and small parts, which shade by
/// their area however thin they are.
const MOST_AREA_CHANGE: f64 = 0.15;
/// A vertex with more faces stays, since trying each neighbour would take their square.
const MOST_FACES: usize = 24;

/// Ever coarser levels of a mesh of this radius.
pub(super) fn coarser_levels(vertices: &[DVec3], triangles: Vec<[u32; 3]>, bound: f64) -> Vec<Level> {
    let mut kept = triangles.len();
    let mut mesh = Collapsing { vertices, faces: triangles.into_iter().map(|corners| (corners, 0.0)).collect() };
    let mut levels = Vec::new();
    for exponent in TOLERANCES {
        if kept <= FEW_FACES {
            break;
        }
        while mesh.pass(bound * f64::from(exponent).exp2()) > 0.1 {}
        if mesh.faces.len() as f64 <= WORTH_KEEPING * kept as f64 {
            let triangles: Vec<[u32; 3]> = mesh.faces.iter().map(|face| face.0).collect();
            let error = mesh.faces.iter().map(|face| face.1).fold(0.0, f64::max);
            levels.push(Level::new(vertices, &triangles, error));
            kept = triangles.len();
        }
    }
    levels
}

struct Collapsing<'a> {
    vertices: &'a [DVec3],
    /// Each with its error. One that has collapsed has two equal corners, until the pass ends.
    faces: Vec<([u32; 3], f64)>,
}

fn has_collapsed([a, b, c]: [u32; 3]) -> bool {
    a == b || b == c || c == a
}

/// A face about a vertex.
#[derive(Clone, Copy)]
struct Blade {
    /// Its other two corners, in order.
    ends: [u32; 2],
    unit_normal: DVec3,
    area: f64,
}

impl Collapsing<'_> {
    /// Collapses what it can while no face changes twice. Returns the share of the faces that have gone.
    fn pass(&mut self, tolerance: f64) -> f64 {
        let (starts, around) = self.faces_around_vertices();
        let mut is_locked = vec![false; self.vertices.len()];
        let mut fan = Vec::new();
        for (vertex, run) in (0..).zip(starts.windows(2)) {
            let faces = &around[run[0]..run[1]];
            if is_locked[vertex as usize] || faces.is_empty() || faces.len() > MOST_FACES {
                continue;
            }
            let error = faces.iter().map(|&face| self.faces[face as usize].1).fold(0.0, f64::max);
            fan.clear();
            fan.extend(faces.iter().map(|&face| self.blade(face, vertex)));
            let allowed = (tolerance * tolerance - error * error).max(0.0).sqrt();
            let Some((target, cost)) = self.best_collapse(vertex, &fan, allowed) else { continue };
            for &face in faces {
                let corners = self.faces[face as usize].0;
                corners.iter().for_each(|&corner| is_locked[corner as usize] = true);
                let moved = corners.map(|corner| if corner == vertex { target } else { corner });
                self.faces[face as usize] = (moved, error.hypot(cost));
            }
        }
        let before = self.faces.len();
        self.faces.retain(|face| !has_collapsed(face.0));
        1.0 - self.faces.len() as f64 / before as f64
    }

    /// Where each vertex's run starts, and the runs of the numbers of their faces.
    fn faces_around_vertices(&self) -> (Vec<usize>, Vec<u32>) {
        let mut starts = vec![0; self.vertices.len() + 1];
        for &corner in self.faces.iter().flat_map(|face| &face.0) {
            starts[corner as usize] += 1;
        }
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut around = vec![0; 3 * self.faces.len()];
        for (face, number) in self.faces.iter().zip(0..) {
            for corner in face.0 {
                starts[corner as usize] -= 1;
                around[starts[corner as usize]] = number;
            }
        }
        (starts, around)
    }

    fn triangle(&self, corners: [u32; 3]) -> Triangle {
        corners.map(|corner| self.vertices[corner as usize])
    }

    fn blade(&self, face: u32, vertex: u32) -> Blade {
        let corners = self.faces[face as usize].0;
        let own = corners.iter().position(|&corner| corner == vertex).unwrap_or(0);
        let normal = normal_of(self.triangle(corners));
        Blade {
            ends: [corners[(own + 1) % 3], corners[(own + 2) % 3]],
            unit_normal: normal.normalize_or_zero(),
            area: normal.length(),
        }
    }

    /// The neighbour that a vertex is best moved to, and the error that this adds, if that is at most `allowed`.
    fn best_collapse(&self, vertex: u32, fan: &[Blade], allowed: f64) -> Option<(u32, f64)> {
        let point = self.vertices[vertex as usize];
        // On a sphere, a neighbour lies twice as far off a vertex's planes as the new faces lie off the vertex.
        let off_planes = |target: u32| -> f64 {
            let step = self.vertices[target as usize] - point;
            fan.iter().map(|blade| 0.5 * step.dot(blade.unit_normal).abs()).fold(0.0, f64::max)
        };
        let mut targets: Vec<(u32, f64)> = Vec::new();
        for &target in fan.iter().flat_map(|blade| &blade.ends) {
            let cost = off_planes(target);
            if cost <= allowed && !targets.contains(&(target, cost)) {
                targets.push((target, cost));
            }
        }
        targets.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        targets.into_iter().find_map(|(target, cost)| {
            let cost = cost.max(self.off_new_faces(point, fan, target)?).max(self.off_border(point, fan, target));
            (cost <= allowed).then_some((target, cost))
        })
    }

    /// How far a vertex lies off the faces that are left when it moves to `target`. `None` if one of them folds over,
    /// or their area changes.
    fn off_new_faces(&self, point: DVec3, fan: &[Blade], target: u32) -> Option<f64> {
        let mut nearest = f64::INFINITY;
        let mut area = 0.0;
        for blade in fan.iter().filter(|blade| !blade.ends.contains(&target)) {
            let triangle = self.triangle([target, blade.ends[0], blade.ends[1]]);
            let normal = normal_of(triangle);
            if blade.area > 0.0 && normal.dot(blade.unit_normal) <= 0.5 * normal.length() {
                return None;
            }
            area += normal.length();
            nearest = nearest.min(distance_to_triangle(point, triangle));
        }
        let old_area: f64 = fan.iter().map(|blade| blade.area).sum();
        ((area - old_area).abs() <= MOST_AREA_CHANGE * old_area).then_some(nearest)
    }

    /// How far that move shifts an open border or a knife's edge that runs through the vertex.
    fn off_border(&self, point: DVec3, fan: &[Blade], target: u32) -> f64 {
        let is_border = |end: &u32| -> bool {
            let mut sharing = fan.iter().filter(|blade| blade.ends.contains(end));
            match [sharing.next(), sharing.next(), sharing.next()] {
                [Some(one), Some(other), None] => one.unit_normal.dot(other.unit_normal) < -0.5,
                _ => true,
            }
        };
        let ends = fan.iter().flat_map(|blade| blade.ends).filter(|&end| end != target).filter(is_border);
        let shift = |end: u32| -> f64 {
            distance_to_segment(point, self.vertices[target as usize], self.vertices[end as usize])
        };
        ends.map(shift).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sheet of 80 × 80 squares, each corner placed by its column and row from 0 to 1.
    fn grid(place: impl Fn(f64, f64) -> DVec3) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let vertices = (0..81 * 81).map(|at| place(f64::from(at % 81) / 80.0, f64::from(at / 81) / 80.0)).collect();
        let square = |at: u32| [[at, at + 1, at + 82], [at, at + 82, at + 81]];
        (vertices, (0..80 * 81).filter(|at| at % 81 < 80).flat_map(square).collect())
    }

    #[test]
    fn every_level_lies_within_its_error_of_the_mesh_and_the_mesh_of_it() {
        let (vertices, triangles) = grid(|u, v| {
            let radius = 0.5 + 0.3 * v + 0.05 * (20.0 * u).sin();
            DVec3::new(radius * (5.0 * u).cos(), radius * (5.0 * u).sin(), 0.1 * (6.0 * v).cos())
        });
        let exact = Level::new(&vertices, &triangles, 0.0);
        let levels = coarser_levels(&vertices, triangles, 1.0);
        assert!(levels.last().unwrap().faces.len() < 400 && levels.len() > 3);
        for level in &levels {
            let lost = vertices.iter().step_by(41).map(|&vertex| level.distance(vertex)).fold(0.0, f64::max);
            let middles = level.faces.iter().map(|face| level.triangle(face).iter().sum::<DVec3>() / 3.0);
            let added = middles.take(100).map(|middle| exact.distance(middle)).fold(0.0, f64::max);
            assert!(lost.max(added) <= 2.0 * level.error, "{lost} and {added} against {}", level.error);
        }
    }

    #[test]
    fn a_flat_panel_keeps_its_area_in_few_faces() {
        let (vertices, triangles) = grid(|u, v| DVec3::new(u, v, 0.0));
        let level = coarser_levels(&vertices, triangles, 1.0).remove(0);
        let area: f64 = level.faces.iter().map(|face| normal_of(level.triangle(face)).z / 2.0).sum();
        assert!(level.faces.len() < 200 && level.error < 1e-12 && (area - 1.0).abs() < 1e-12, "{}", level.faces.len());
    }
}
