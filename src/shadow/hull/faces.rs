//! The triangles that a slice on a mesh works with, in hull space: those that receive, and those that may shade them.

use glam::{DMat3, DVec2, DVec3};

use super::space::HullSpace;
use crate::{
    outline::{Level, Neighbour, Triangle, normal_of},
    shadow::paint::content::{Content, content_of_numbers},
};

/// A face that the star lights at a smaller cosine is edge-on: it has no slope, and asks for no texels.
const EDGE_ON: f64 = 0.02;
/// How far f32 may misplace a point of the mesh, in page coordinates: a few units in its last place.
pub(crate) const ROUNDING: f64 = 4e-7;

/// The space from which light reaches a square at the depth `bottom`. It widens by `lean` as it rises.
#[derive(Clone, Copy)]
pub(super) struct Shaft {
    pub centre: DVec2,
    pub half: f64,
    pub bottom: f64,
    pub lean: f64,
}

impl Shaft {
    pub fn is_crossed_by(&self, from: DVec3, to: DVec3) -> bool {
        // How far a point lies outside its bottom and each of its walls.
        let outside = |point: DVec3| -> [f64; 5] {
            let aside = point.truncate() - self.centre;
            let half = self.half + self.lean * (point.z - self.bottom);
            [self.bottom - point.z, aside.x - half, -aside.x - half, aside.y - half, -aside.y - half]
        };
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (start, end) in outside(from).into_iter().zip(outside(to)) {
            match (start > 0.0, end > 0.0) {
                (true, true) => return false,
                (true, false) => enters = enters.max(start / (start - end)),
                (false, true) => leaves = leaves.min(start / (start - end)),
                (false, false) => {}
            }
        }
        enters <= leaves
    }
}

/// The part of a face within a square or a shaft.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub face: u32,
    /// Its least and its greatest Z.
    pub low: f64,
    pub high: f64,
}

pub(crate) struct HullFace {
    pub corners: Triangle,
    /// The least and the greatest corner of its box.
    pub(super) low: DVec3,
    pub(super) high: DVec3,
    /// How its Z changes with X and Y, and the sum of the two. That is infinite if it is edge-on.
    pub(super) slope: DVec2,
    pub(super) tilt: f64,
    /// 1 if its corners run anticlockwise as the star sees them, and else -1.
    sign: f64,
    /// Whether it is open, and its front faces the star. A host may shade its back by the light on that.
    is_lit_from_the_front: bool,
    /// Whether a part of the star sees its other side.
    pub(super) is_steep: bool,
    /// Across each side, the face with which it goes on as the star sees it. A side without one is a *rim*.
    pub(super) neighbours: [Option<u32>; 3],
}

impl HullFace {
    fn new(corners: Triangle, normal: DVec3, is_closed: bool, lean: f64) -> Self {
        let [a, b, c] = corners;
        let is_edge_on = normal.z * normal.z <= EDGE_ON * EDGE_ON * normal.length_squared();
        let slope = if is_edge_on { DVec2::ZERO } else { -normal.truncate() / normal.z };
        Self {
            corners,
            low: a.min(b).min(c),
            high: a.max(b).max(c),
            slope,
            tilt: if is_edge_on { f64::INFINITY } else { slope.abs().element_sum() },
            sign: normal.z.signum(),
            is_lit_from_the_front: !is_closed && normal.z > 0.0,
            is_steep: is_edge_on || lean * lean * slope.length_squared() >= 1.0,
            neighbours: [None; 3],
        }
    }

    pub(super) fn content(&self) -> Content {
        content_of_numbers(self.corners.iter().flat_map(DVec3::to_array))
    }

    /// The Z of its plane.
    pub(super) fn height_at(&self, place: DVec2) -> f64 {
        self.corners[0].z + self.slope.dot(place - self.corners[0].truncate())
    }

    pub(super) fn side(&self, number: usize) -> (DVec3, DVec3) {
        (self.corners[number], self.corners[(number + 1) % 3])
    }

    /// Whether it meets a rectangle, as the star sees them.
    pub(super) fn overlaps(&self, centre: DVec2, half: DVec2) -> bool {
        let separates = |number: usize| -> bool {
            let (from, to) = self.side(number);
            let inward = (to - from).truncate().perp() * self.sign;
            inward.dot(centre - from.truncate()) + half.dot(inward.abs()) < 0.0
        };
        let boxes_meet = (self.low.truncate() - centre).max(centre - self.high.truncate()).cmple(half).all();
        let has_corner_inside = || (self.corners[0].truncate() - centre).abs().cmple(half).all();
        boxes_meet && (has_corner_inside() || !(0..3).any(separates))
    }

    /// The least and the greatest Z of its part within a square.
    pub(super) fn heights_in(&self, centre: DVec2, half: f64) -> Option<[f64; 2]> {
        self.overlaps(centre, DVec2::splat(half)).then(|| {
            let middle = self.height_at(centre);
            let reach = self.tilt * half;
            [middle - reach, middle + reach].map(|z| z.clamp(self.low.z, self.high.z))
        })
    }

    /// Bounds on how far its part within `half` of `centre` lies above the plane of another face.
    pub(super) fn heights_off(&self, other: &Self, centre: DVec2, half: f64) -> [f64; 2] {
        let [a, b, c] = self.corners.map(|corner| corner.z - other.height_at(corner.truncate()));
        let middle = self.height_at(centre) - other.height_at(centre);
        let reach =
            if self.tilt.is_finite() { (self.slope - other.slope).abs().element_sum() * half } else { self.tilt };
        [a.min(b).min(c).max(middle - reach), a.max(b).max(c).min(middle + reach)]
    }

    /// Twice the area that the star sees of it.
    pub(super) fn area(&self) -> f64 {
        let [a, b, c] = self.corners.map(DVec3::truncate);
        (b - a).perp_dot(c - a).abs()
    }

    /// `heights_in` for a shaft.
    pub(super) fn heights_over(&self, shaft: &Shaft) -> Option<[f64; 2]> {
        let mut rise = self.high.z - shaft.bottom;
        // Its plane meets the shaft's walls, unless it is about as steep as they are.
        let widening = shaft.lean * self.tilt;
        if widening < 0.9 {
            rise = rise.min((self.height_at(shaft.centre) + self.tilt * shaft.half - shaft.bottom) / (1.0 - widening));
        }
        if rise < 0.0 { None } else { self.heights_in(shaft.centre, shaft.half + shaft.lean * rise) }
    }
}

/// A level of a mesh, placed in the light frame.
pub(crate) struct PlacedLevel<'a> {
    pub level: &'a Level,
    /// It turns and scales.
    pub light_from_mesh: DMat3,
    pub centre: DVec3,
}

/// Where a camera may be, in hull space.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub place: DVec3,
    pub shift: f64,
}

#[derive(Default)]
pub(super) struct HullFaces {
    pub all: Vec<HullFace>,
    /// Indices into those.
    pub receivers: Vec<u32>,
    pub casters: Vec<u32>,
}

impl HullFaces {
    pub fn add_caster(&mut self, mesh: &PlacedLevel, space: &HullSpace) {
        self.add(mesh, space, true, false);
    }

    /// Its faces receive if `eye` may see the side that the star lights. Without an eye, any may be seen.
    pub fn add_receiver(&mut self, mesh: &PlacedLevel, space: &HullSpace, eye: Option<Eye>, casts: bool) {
        let first = self.all.len();
        let is_inside = eye.is_some_and(|eye| {
            let eye_in_mesh = mesh.light_from_mesh.inverse() * (space.in_light(eye.place) - mesh.centre);
            eye.place.length() < 1.0 && mesh.level.encloses(eye_in_mesh)
        });
        self.add(mesh, space, casts, is_inside);
        let is_seen = |face: &HullFace| -> bool {
            face.is_lit_from_the_front
                || eye.is_none_or(|eye| {
                    eye.place.z - face.height_at(eye.place.truncate()) > -eye.shift * (1.0 + face.tilt)
                })
        };
        let own = self.all.iter().zip(0..).skip(first);
        self.receivers.extend(own.filter(|(face, _)| face.tilt.is_finite() && is_seen(face)).map(|(_, index)| index));
    }

    /// A ray leaves a closed shell through a face that is turned to the star, so its other faces are left out, unless
    /// they are `seen_from_inside`.
    fn add(&mut self, mesh: &PlacedLevel, space: &HullSpace, casts: bool, seen_from_inside: bool) {
        let Level { vertices, faces, .. } = mesh.level;
        let places: Vec<DVec3> =
            vertices.iter().map(|&vertex| space.place(mesh.light_from_mesh * vertex + mesh.centre)).collect();
        let mut indices: Vec<Option<u32>> = vec![None; faces.len()];
        for (face, index) in faces.iter().zip(&mut indices) {
            let corners = face.corners.map(|corner| places[corner as usize]);
            let normal = normal_of(corners);
            let is_turned_away = face.is_closed && normal.z < -space.lean * normal.truncate().length();
            if is_turned_away && !seen_from_inside {
                continue;
            }
            if casts && !is_turned_away {
                *index = Some(self.all.len() as u32);
                self.casters.extend(*index);
            }
            self.all.push(HullFace::new(corners, normal, face.is_closed, space.lean));
        }

        for (face, index) in faces.iter().zip(&indices) {
            let Some(own) = index.map(|index| &self.all[index as usize]).filter(|own| !own.is_steep) else { continue };
            let going_on = |neighbour: Option<Neighbour>| -> Option<u32> {
                let Neighbour { face, is_flipped } = neighbour?;
                indices[face as usize].filter(|&other| {
                    let other = &self.all[other as usize];
                    !other.is_steep && (other.sign != own.sign) == is_flipped
                })
            };
            let neighbours = face.neighbours.map(going_on);
            self.all[index.unwrap_or_default() as usize].neighbours = neighbours;
        }
    }
}
