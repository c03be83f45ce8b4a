//! A receiver's size, and the projection along the star's rays.
//!
//! Every surface has *base coordinates*: a projective map from space to a plane, of which a slice covers a part. Most
//! surfaces use this one, in which a base point is a ray from the star's centre, named by where it crosses z = 0.

use glam::{DVec2, DVec3, DVec4};

use crate::shadow::cull::cone::Sphere;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The radius of the sphere about the origin that holds the surface.
    pub bound: f64,
    /// The z of the point that rays come from: the star's centre, unless that is too near to project from.
    pub source: f64,
}

impl Extent {
    pub fn new(bound: f64, star_distance: f64) -> Self {
        Self { bound, source: star_distance.max(2.5 * bound) }
    }

    /// The rows of the map from a point (x, y, z, 1) to homogeneous base coordinates.
    pub fn base_from_light(&self) -> [DVec4; 3] {
        [DVec4::X, DVec4::Y, DVec4::new(0.0, 0.0, -1.0 / self.source, 1.0)]
    }

    pub fn base(&self, point: DVec3) -> DVec2 {
        point.truncate() / (1.0 - point.z / self.source).max(0.1)
    }

    /// The point of a ray at this z.
    pub fn point(&self, base: DVec2, z: f64) -> DVec3 {
        (base * (1.0 - z / self.source)).extend(z)
    }

    /// The ray that a caster's shadow is centred on, unless the star is too near for there to be one.
    pub fn shadow_centre(&self, caster: DVec3, star: Sphere) -> Option<DVec2> {
        let rays_come_from_star = self.source == star.centre.z;
        (rays_come_from_star && caster.z < 0.5 * self.source).then(|| self.base(caster))
    }

    /// How far points have moved since it was `old`, by a change of size or of perspective.
    pub fn drift(&self, old: &Self) -> f64 {
        let perspective = (1.0 / self.source - 1.0 / old.source).abs() * self.bound * self.bound;
        perspective + (self.bound - old.bound).abs()
    }
}
