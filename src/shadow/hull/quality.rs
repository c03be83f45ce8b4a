//! How fine a tile on a mesh must be, and along which chords of the star's disc it is painted.

use glam::{DVec2, DVec3};

use super::faces::{HullFace, Piece};
use crate::shadow::{
    fit::{coverage::Margins, detail::LOWEST_STAR},
    geometry::patch::Patch,
    paint::chords::{Chords, Crossings},
};

/// An edge along the chords moves in steps of one chord. With this many, a step is 0.01 of the light.
const MOST_CHORDS: f64 = 64.0;
/// With more triangles, their rims run every way and their errors cancel.
const FEW_TRIANGLES: usize = 48;
/// However narrow a long face is, it gets texels for a lean of 60°.
const NARROW_STRETCH: f64 = 2.0;

/// How a camera sees one layer of a page, in hull space.
pub(super) struct Sight {
    /// From the eye, and by how much that may differ in radians.
    direction: DVec3,
    spread: f64,
    /// The length of its smallest pixel.
    pub pixel: f64,
}

impl Sight {
    /// `patch` is in the light frame, and `unit` the length of a unit of hull space.
    pub fn of(patch: &Patch, margins: &Margins, unit: f64) -> Self {
        let Margins { view, frustum, all_round_pixel, .. } = margins;
        if let Some(pixel) = all_round_pixel {
            return Self { direction: DVec3::Z, spread: 1.0, pixel: pixel / unit };
        }
        let (direction, distance) = (patch.centre - view.eye).normalize_and_length();
        let spread = (patch.radius() + patch.half_thickness() + frustum.shift) / distance;
        let reach = DVec3::from(DVec3::AXES.map(|axis| patch.reach(axis)));
        let to_box = ((patch.centre - view.eye).abs() - reach).max(DVec3::ZERO).length();
        let nearest = (to_box - view.spread).max(frustum.nearest) - (frustum.shift - view.spread);
        Self { direction, spread, pixel: nearest / (view.sharpness(direction, spread + frustum.turn) * unit) }
    }

    /// The least length across the light that a pixel covers on a face.
    pub fn pixel_on(&self, face: &HullFace) -> f64 {
        let steps = [DVec2::X.extend(face.slope.x), DVec2::Y.extend(face.slope.y)];
        let [a, b] = steps.map(|step| step.reject_from_normalized(self.direction));
        // The greater singular value of the map from the light's plane to the picture.
        let mean = (a.length_squared() + b.length_squared()) / 2.0;
        let seen = (mean + DVec2::new(mean - b.length_squared(), a.dot(b)).length()).sqrt();
        let secant = face.slope.extend(1.0).length();
        let stretch = (seen + self.spread * secant).min(secant).min(LOWEST_STAR.recip());
        // An edge on a small or narrow face cannot stray by more than the face is wide.
        let [a, b, c] = face.corners;
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
        let width = face.area() * secant / longest;
        let most = (width / self.pixel).max((0.25 * longest / self.pixel).clamp(1.0, NARROW_STRETCH));
        self.pixel / stretch.min(most)
    }
}

/// The chords for casters whose widest penumbra spans this many pixels.
pub(super) fn chords_across(faces: &[HullFace], casters: &[Piece], penumbra_pixels: f64) -> Chords {
    let mut crossings = Crossings::NONE;
    for face in casters.iter().filter(|_| casters.len() <= FEW_TRIANGLES).map(|piece| &faces[piece.face as usize]) {
        for (from, to) in (0..3).filter(|&side| face.neighbours[side].is_none()).map(|side| face.side(side)) {
            crossings.add((to - from).truncate());
        }
    }
    crossings.chords(penumbra_pixels, 1.0, MOST_CHORDS)
}
