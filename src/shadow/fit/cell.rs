//! A piece of a receiver that a slice must hold, and how fine its texels must be.

use glam::{DVec2, DVec3};

use super::detail::TEXEL_PIXELS;

pub(crate) struct Cell {
    /// In base coordinates.
    pub corners: [DVec2; 8],
    pub centre: DVec2,
    /// The least and greatest corner of a box that holds its shadows, where that cuts it down.
    pub limit: Option<[DVec2; 2]>,
    /// The share of a globe's air that its shadows reach up through, as a lookup's depth. It is 1 for other surfaces.
    pub ceiling: f64,
    /// `None` deep in an umbra, where any texel will do.
    pub demand: Option<Demand>,
}

impl Cell {
    /// Moved under its shadows by a step in base coordinates. It asks for no texels of its own.
    pub fn shifted(&self, step: DVec2) -> Self {
        Self { corners: self.corners.map(|corner| corner + step), centre: self.centre + step, demand: None, ..*self }
    }
}

/// What decides a cell's texel size. Vectors are in the light frame.
pub(crate) struct Demand {
    pub point: DVec3,
    /// The surface's normal, unless it may have any.
    pub normal: Option<DVec3>,
    /// The steps along the surface for a unit of each base coordinate.
    pub steps: [DVec3; 2],
    /// The direction from the eye.
    pub sight: DVec3,
    /// How far that direction may turn against the surface, in radians.
    pub sight_spread: f64,
    pub pixels_per_length: f64,
    /// The texel size across the light that keeps the penumbra within the error budget.
    pub penumbra_texel: f64,
    /// The texels along a side of the slice that it gets in any case, if it has as many pixels.
    pub least_texels: f64,
    pub star_sin: f64,
}

impl Demand {
    /// The length of a step in base coordinates: in pixels, and across the light.
    pub fn measure(&self, base: DVec2) -> (f64, f64) {
        let step = self.steps[0] * base.x + self.steps[1] * base.y;
        let length = step.length();
        let across_sight = (step.cross(self.sight).length() + self.sight_spread * length).min(length);
        let across_light = step.truncate().length() + step.z.abs() * self.star_sin;
        (across_sight * self.pixels_per_length, across_light)
    }

    /// The longest texel along a step in base coordinates, as a share of that step. It may span its share of a pixel
    /// and, on top of that, its share of the penumbra.
    pub fn texel_along(&self, base: DVec2) -> f64 {
        let (pixels, across_light) = self.measure(base);
        TEXEL_PIXELS / pixels + self.penumbra_texel / across_light
    }
}
