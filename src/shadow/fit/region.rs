//! What a survey asks of a surface: to cut itself into ever smaller regions, and how texels would lie on each.

use glam::{DVec2, DVec3};

use super::detail::LOWEST_STAR;
use crate::shadow::{
    caster::Caster,
    geometry::{
        patch::{Patch, SQUARE},
        viewpoint::{Frustum, Viewpoint},
    },
    surface::kind::SurfaceKind,
};

/// Faces whose lean is unknown stretch texels by 1 / cos. This pays for a lean of up to 66°.
pub(crate) const FACE_STRETCH: f64 = 2.5;
/// However soft the shadow, a receiver that is large on screen gets this many texels a side. Zoomed in on a small
/// part of a penumbra, they show its finer structure, such as the edge of the umbra.
pub(crate) const LEAST_TEXELS: f64 = 160.0;

/// The most that such faces stretch texels in the picture. From the star's side, each looks as much shorter as its
/// texels are longer. `sight` is in the light frame, and may turn by `spread`.
pub(crate) fn face_stretch(sight: DVec3, spread: f64) -> f64 {
    let steepest = (FACE_STRETCH * FACE_STRETCH - 1.0).sqrt();
    (1.0 + steepest * (sight.truncate().length() + spread)).min(FACE_STRETCH)
}

/// The shape of one region.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    /// Holds it at all heights.
    pub patch: Patch,
    /// Its middle, on the ground.
    pub point: DVec3,
    pub normal: DVec3,
    /// The angle through which its normal turns.
    pub bend: f64,
    /// How far from `point` along the rays the receiver's faces may lie.
    pub depth: f64,
}

impl Piece {
    /// A piece without bend or depth.
    pub fn flat(patch: Patch, normal: DVec3) -> Self {
        Self { patch, point: patch.centre, normal, bend: 0.0, depth: 0.0 }
    }
}

/// How texels lie on a piece.
#[derive(Clone, Copy)]
pub(crate) struct TexelShape {
    /// The steps along the surface for a unit of each base coordinate.
    pub steps: [DVec3; 2],
    /// The least length across the light that a unit length along the surface can have.
    pub slant: f64,
    /// Whether the piece may hold faces of any lean.
    pub any_lean: bool,
}

impl TexelShape {
    pub const ANY_LEAN: Self = Self { steps: [DVec3::X, DVec3::Y], slant: 1.0, any_lean: true };

    /// Where rays from z = `source` land on a piece that leans.
    pub fn under_rays(piece: &Piece, source: f64) -> Self {
        let ray = (DVec3::Z * source - piece.point).normalize();
        let sin = (piece.normal.dot(ray) - piece.bend / 2.0).max(LOWEST_STAR);
        let scale = 1.0 - piece.point.z / source;
        let steps = [DVec3::X, DVec3::Y].map(|axis| (axis - ray * (piece.normal.dot(axis) / sin)) * scale);
        Self { steps, slant: sin, any_lean: false }
    }
}

/// A region of a surface that is laid out over the unit disc.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    pub centre: DVec2,
    pub half: f64,
}

impl Square {
    pub const WHOLE: Self = Self { centre: DVec2::ZERO, half: 1.0 };

    /// Sixteen that cover the disc.
    pub fn roots() -> impl Iterator<Item = Self> {
        Self::WHOLE.quarters().flat_map(Self::quarters)
    }

    pub fn quarters(self) -> impl Iterator<Item = Self> {
        let half = self.half / 2.0;
        SQUARE.into_iter().map(move |corner| Self { centre: self.centre + corner * half, half })
    }

    /// The distance from the disc's centre to its nearest point. Above 1, it is outside the disc.
    pub fn nearest(self) -> f64 {
        (self.centre.abs() - self.half).max(DVec2::ZERO).length()
    }

    pub fn farthest(self) -> f64 {
        (self.centre.abs() + self.half).length()
    }
}

pub(crate) trait Regions: SurfaceKind {
    /// `None` if a region holds nothing that the star lights. `ceiling` is from `Self::ceiling`, or infinite.
    fn piece(&self, region: Square, ceiling: f64) -> Option<Piece>;

    /// Whether it is so small in a picture that one cell, cut down to the box of its shadows, is as good as many.
    fn is_one_cell(&self, _view: &Viewpoint) -> bool {
        false
    }

    /// Whether the surface itself hides a piece from every eye of a frustum.
    fn hides(&self, _piece: &Piece, _frustum: &Frustum) -> bool {
        false
    }

    fn texel_shape(&self, piece: &Piece, star_sin: f64) -> TexelShape;

    /// A point's base coordinates.
    fn base(&self, point: DVec3) -> DVec2 {
        self.extent().base(point)
    }

    /// For a surface with heights: one above which a low caster shades nothing.
    fn ceiling(&self, _caster: &Caster) -> Option<f64> {
        None
    }

    /// The same as `Cell::ceiling`.
    fn ceiling_share(&self, _caster: &Caster) -> f64 {
        1.0
    }

    /// The same for a height just below such a caster.
    fn underside_share(&self, _caster: &Caster) -> f64 {
        1.0
    }

    /// From an eye to where a piece's pixels are measured.
    fn distance_to_piece(&self, eye: DVec3, piece: &Piece) -> f64 {
        eye.distance(piece.point).max(1e-9 * self.extent().bound)
    }

    fn least_texels(&self) -> f64 {
        LEAST_TEXELS
    }
}
