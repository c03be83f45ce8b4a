//! A piece of a receiver that a slice must hold, and how fine its texels must be.

use glam::{DVec2, DVec3};

/// The texel size, in pixels, that draws a sharp edge within a pixel of its place: filtering spreads it by a
/// texel along each axis, which is 0.65 √2 = 0.92 pixels on the diagonal.
pub(super) const TEXEL_PIXELS: f64 = 0.65;

pub(crate) struct Cell {
    /// In base coordinates.
    pub corners: [DVec2; 8],
    pub centre: DVec2,
    /// The least and greatest corner of a box that holds its shadows, where that cuts it down.
    pub limit: Option<[DVec2; 2]>,
    /// `None` deep in an umbra, where any texel will do.
    pub demand: Option<Demand>,
}

pub(crate) struct Demand {
    pub point: DVec3,
    pub normal: DVec3,
    /// The steps along the surface for a unit of each base coordinate.
    pub steps: [DVec3; 2],
    pub sight: DVec3,
    /// How far the sight line may turn against the surface.
    pub wobble: f64,
    pub pixels_per_length: f64,
    /// The texel size across the light that keeps the penumbra within the error budget.
    pub smooth: f64,
    /// The texels along a side of the slice that it gets in any case, if it has as many pixels.
    pub ample: f64,
    pub star_sin: f64,
}

impl Demand {
    /// The length of a step in base coordinates: in pixels, and across the light.
    pub fn measure(&self, base: DVec2) -> (f64, f64) {
        let step = self.steps[0] * base.x + self.steps[1] * base.y;
        let length = step.length();
        let on_screen = (step.cross(self.sight).length() + self.wobble * length).min(length);
        (on_screen * self.pixels_per_length, step.truncate().length() + step.z.abs() * self.star_sin)
    }
}
