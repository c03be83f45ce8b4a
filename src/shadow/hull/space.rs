//! *Hull space*: the light frame after the projection from the star's centre, in page coordinates.
//!
//! Rays from that centre run along Z, and planes stay planes. The star's disc lies at infinity, so it looks the same
//! from every point.

use glam::{DMat3, DVec2, DVec3};

use crate::shadow::{cull::cone::Sphere, fit::matrix::Fit, geometry::extent::Extent};

/// A lookup's depths for a unit of Z. The mesh then spans 4,096, well within the range of a 16-bit float.
pub(crate) const DEPTH_SCALE: f64 = 2048.0;
/// From a mesh that reaches farther than this share of the way to the star, the star's disc differs from point to
/// point by more than 0.005.
const NEAR_STAR: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct HullSpace {
    pub extent: Extent,
    /// The length of one of its units.
    pub unit: f64,
    /// A point near the eye. Depths and the painters' positions count from it, to be finest there.
    pub origin: DVec3,
    /// The tangent of the most by which a ray to the star leans from the Z axis.
    pub lean: f64,
    /// Whether the star is so near that only the general painters can draw it.
    pub is_near_star: bool,
}

impl HullSpace {
    /// `eye` is in the light frame, and `nearest` is its distance from the mesh.
    pub fn new(extent: Extent, star: Sphere, eye: DVec3, nearest: f64) -> Self {
        let is_near_star = extent.bound > NEAR_STAR * star.centre.z;
        let reach = if is_near_star { extent.bound } else { 0.0 };
        let sin = ((star.radius + reach) / (star.centre.z - reach).max(star.radius)).min(0.999_999);
        let lean = sin / (1.0 - sin * sin).sqrt();
        let space = Self { extent, unit: Self::unit_of(extent), origin: DVec3::ZERO, lean, is_near_star };
        // It moves in steps, so that tiles outlast the camera's moves.
        let step = (nearest / space.unit).min(1.0).log2().floor().exp2();
        Self { origin: (space.place(eye.clamp_length_max(extent.bound)) / step).trunc() * step, ..space }
    }

    /// It leaves a thousandth to spare between the mesh and the pages' rim.
    pub fn unit_of(extent: Extent) -> f64 {
        1.001 * extent.bound / (1.0 - extent.bound / extent.source)
    }

    /// Whether a point of the light frame lies well before the star, where the projection is tame.
    pub fn holds(extent: Extent, z: f64) -> bool {
        z < 0.5 * extent.source
    }

    /// From the light frame.
    pub fn place(&self, point: DVec3) -> DVec3 {
        point / (self.unit * (1.0 - point.z / self.extent.source))
    }

    pub fn in_light(&self, place: DVec3) -> DVec3 {
        place * (self.unit / (1.0 + place.z * self.unit / self.extent.source))
    }

    /// What a lookup compares with the directory, for a point at this Z.
    pub fn depth(&self, z: f64) -> f64 {
        (z - self.origin.z) * DEPTH_SCALE
    }

    /// To page coordinates.
    pub fn fit(&self) -> Fit {
        let origin = self.origin.truncate();
        Fit {
            square_from_base: DMat3::from_translation(origin) * DMat3::from_scale(DVec2::splat(self.unit.recip())),
            focus: origin * self.unit,
            depth: self.in_light(self.origin).z,
            texels: DVec2::ZERO,
        }
    }
}
