//! A smooth globe and its air. A texel holds the light where a ray from the star meets two shells: the top of the air
//! and the lowest ground. A lookup blends the two by altitude.

use std::f64::consts::SQRT_2;

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, DVec3, DVec4};

use super::kind::{Blend, SurfaceKind};
use crate::shadow::{
    bin::{
        binner::{Binner, BlockBounds, Candidate, PlainSlice},
        grid::{Block, Bounds, TileGrid},
    },
    caster::Caster,
    fit::{
        coverage::{Coverage, Query},
        matrix::Fit,
        region::{Piece, Regions, Square, TexelShape},
        survey::survey,
    },
    geometry::{
        extent::Extent,
        patch::{Patch, SQUARE},
        spheroid::Spheroid,
        viewpoint::Frustum,
    },
    pages::{
        ground,
        paging::{Grain, Pages},
    },
    paint::{
        list::PaintList,
        structs::{Job, SURFACE_GLOBE, rows},
    },
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Globe {
    extent: Extent,
    shape: Spheroid,
    /// To the space where the ellipsoid is the unit sphere, and back.
    unit_from_light: DMat3,
    light_from_unit: DMat3,
    /// The radii of the two shells in that space.
    low: f64,
    high: f64,
}

impl Globe {
    pub fn new(shape: Spheroid, heights: [f64; 2], star_distance: f64) -> Self {
        let unit_from_light = shape.unit_from_light();
        let [low, high] = heights.map(|height| 1.0 + height / shape.least_radius());
        let extent = Extent::new(shape.greatest_radius() * high, star_distance);
        Self { extent, shape, unit_from_light, light_from_unit: unit_from_light.inverse(), low, high }
    }

    pub fn drift(&self, old: &Self) -> f64 {
        let shells = (self.low - old.low).abs() + (self.high - old.high).abs();
        self.shape.drift(&old.shape) + shells * self.extent.bound
    }

    /// The z at which a ray meets the lower shell, or else comes nearest to it, and whether it does meet it.
    fn ground_depth(&self, base: DVec2) -> (f64, bool) {
        let start = self.unit_from_light * base.extend(0.0);
        let step = self.unit_from_light * (-base / self.extent.source).extend(1.0);
        let nearest = -start.dot(step) / step.length_squared();
        let inside = self.low * self.low - (start + step * nearest).length_squared();
        (nearest + (inside.max(0.0) / step.length_squared()).sqrt(), inside > 0.0)
    }

    /// The shells that a caster lies between.
    fn shells_of(&self, caster: &Caster) -> [f64; 2] {
        let middle = (self.unit_from_light * caster.centre()).length();
        [-1.0, 1.0].map(|side| middle + side * caster.bound() / self.shape.least_radius())
    }

    /// A shell as a lookup's depth, which is 0 on the lowest ground and 1 at the top of the air.
    fn share_of(&self, shell: f64) -> f64 {
        (shell - self.low) * (shell + self.low) / ((self.high - self.low) * (self.high + self.low))
    }
}

impl SurfaceKind for Globe {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn distance(&self, point: DVec3) -> f64 {
        ((self.unit_from_light * point).length() - 1.0).abs() * self.shape.least_radius()
    }

    fn cover(&self, query: &Query) -> Coverage {
        survey(self, query)
    }

    fn has_pages(&self) -> bool {
        true
    }

    fn pages(&self, query: &Query, coverage: &Coverage, grain: Grain) -> Option<Pages> {
        ground::cut(self, query, coverage, grain)
    }

    fn depths_within(&self, base: DVec2, radius: f64) -> Option<[f64; 2]> {
        let start = self.unit_from_light * base.extend(0.0);
        let step = self.unit_from_light * (-base / self.extent.source).extend(1.0);
        let nearest = -start.dot(step) / step.length_squared();
        let aside = (start + step * nearest).length();
        let reach = radius / self.shape.least_radius();
        // On a flattened globe, rays beside that one come nearest to the centre at other depths.
        let skew = radius * ((self.shape.greatest_radius() / self.shape.least_radius()).powi(2) - 1.0);
        let half_chord =
            |shell: f64, aside: f64| -> f64 { (shell * shell - aside * aside).max(0.0).sqrt() / step.length() };
        let highest = half_chord(self.high, (aside - reach).max(0.0));
        // Past the limb, air is lit behind the middle too.
        let lowest = if aside + reach < self.low {
            half_chord(self.low, aside + reach)
        } else {
            -half_chord(self.high, self.low)
        };
        (aside - reach < self.high).then_some([nearest + lowest - skew, nearest + highest + skew])
    }

    fn height_change(&self, from: DVec2, radius: f64, slid: DVec2, rise: f64) -> f64 {
        let change = |corner: DVec2| -> f64 {
            let start = from + corner * radius;
            match [self.ground_depth(start), self.ground_depth(start + slid)] {
                [(before, true), (after, true)] => (rise - after + before).abs(),
                // At the limb the ground falls away like a square root.
                _ => {
                    rise.abs()
                        + self.extent.bound * (2.0 * slid.length() / (self.shape.least_radius() * self.low)).sqrt()
                }
            }
        };
        SQUARE.into_iter().map(change).fold(0.0, f64::max)
    }

    /// With r the radius in the unit space, it is (high² − r²) / (high² − low²).
    fn blend(&self) -> Option<Blend> {
        let span = self.high * self.high - self.low * self.low;
        let equator = self.shape.radius.powi(-2);
        let polar = self.shape.polar.powi(-2);
        (self.high > self.low).then(|| Blend {
            linear: DVec4::W * (self.high * self.high / span),
            square: -DVec2::new(equator, polar - equator) / span,
            pole: self.shape.pole,
        })
    }

    fn origin(&self, fit: &Fit) -> DVec3 {
        self.extent.point(fit.focus, self.ground_depth(fit.focus).0)
    }

    fn job(&self, origin: DVec3, _: &mut PaintList) -> Job {
        let origin = self.unit_from_light * origin;
        Job {
            surface: SURFACE_GLOBE,
            surface_from_light: rows(self.unit_from_light, origin),
            shells: [self.high, self.low].map(|shell| (origin.length_squared() - shell * shell) as f32),
            ..Zeroable::zeroed()
        }
    }

    fn bin(&self, binner: &mut Binner, slice: PlainSlice) {
        binner.run(self, slice);
    }

    fn quads(&self, fit: &Fit) -> [Option<[DVec3; 4]>; 2] {
        [Some(fit.corners().map(|base| self.extent.point(base, self.extent.bound))), None]
    }
}

/// The disc is the stereographic projection of the day side, and of the air that is lit past it.
impl Regions for Globe {
    fn piece(&self, square: Square, ceiling: f64) -> Option<Piece> {
        if square.nearest() > 1.0 {
            return None;
        }
        let low = self.low;
        let lit_radius = (self.high + (self.high * self.high - low * low).sqrt()) / low;
        let centre = square.centre * lit_radius;
        let half = square.half * lit_radius;
        let high = self.high.min(ceiling);

        // The inverse of the projection, and its scale there.
        let scale = 2.0 / (1.0 + centre.length_squared());
        let lifted = centre.extend(1.0);
        let up = lifted * scale - DVec3::Z;
        // The map's second order is within the factor on `size` along the ground, and within `sag` below it.
        let size = scale * half * (1.0 + 3.0 * half * lit_radius);
        let bend = size * SQRT_2;
        let sag = (bend * bend / 2.0).min(2.0) * high;
        let along = |axis: DVec3| -> DVec3 { (axis - lifted * (scale * axis.dot(lifted))) * (size * high) };
        let edges = [along(DVec3::X), along(DVec3::Y), up * ((high - low + sag) / 2.0)];

        let radial = self.light_from_unit * up;
        let patch =
            Patch { centre: radial * ((high + low - sag) / 2.0), edges: edges.map(|edge| self.light_from_unit * edge) };
        let normal = (self.unit_from_light.transpose() * up).normalize();
        Some(Piece { point: radial * 1.0_f64.clamp(low, high), bend, ..Piece::flat(patch, normal) })
    }

    /// Whether it is past the horizon.
    fn hides(&self, piece: &Piece, frustum: &Frustum) -> bool {
        let eye = self.unit_from_light * frustum.eye;
        let shift = frustum.shift / self.shape.least_radius();
        let piece_size = (self.high - self.low) + piece.bend * self.high;
        let nearest = eye.distance(self.unit_from_light * piece.point) - shift - piece_size;
        // The longest sight line that clears the lowest ground is two tangents.
        let tangent = |radius: f64| -> f64 { (radius * radius - self.low * self.low).max(0.0).sqrt() };
        eye.length() - shift > self.low && nearest > tangent(eye.length() + shift) + tangent(self.high)
    }

    fn texel_shape(&self, piece: &Piece, _: f64) -> TexelShape {
        TexelShape::under_rays(piece, self.extent.source)
    }

    /// A shell just above the caster and so above all its shadow, if that is below the top of the air. It rises in
    /// steps of 2%, from a height that f32 still resolves to 1% from the centre.
    fn ceiling(&self, caster: &Caster) -> Option<f64> {
        let height = (self.shells_of(caster)[1] - self.low + 1e-6).max(1.5e-5);
        let ceiling = self.low + ((32.0 * height.log2()).ceil() / 32.0).exp2();
        (ceiling < self.high).then_some(ceiling)
    }

    fn ceiling_share(&self, caster: &Caster) -> f64 {
        self.ceiling(caster).map_or(1.0, |ceiling| self.share_of(ceiling))
    }

    fn underside_share(&self, caster: &Caster) -> f64 {
        self.ceiling(caster).map_or(1.0, |_| self.share_of(self.shells_of(caster)[0].max(self.low)))
    }
}

impl BlockBounds for Globe {
    fn bounds(&self, grid: &TileGrid, block: Block, _: &[Candidate]) -> Option<Bounds> {
        let corners = grid.corners(block);
        let depths = corners.map(|base| self.ground_depth(base).0);
        Some(Bounds::of_smooth_surface(depths, |z| corners.map(|base| self.extent.point(base, z))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_holds_all_of_its_square() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut signed = || rng.f64() * 2.0 - 1.0;
        for case in 0..3000 {
            let pole = DVec3::new(signed(), signed(), signed()).normalize();
            let globe = Globe::new(Spheroid { radius: 10.0, polar: 7.0, pole }, [0.0; 2], 1e4);
            let square =
                Square { centre: DVec2::new(signed(), signed()) * 0.7, half: 0.25 / f64::from(1 << (case % 8)) };
            let Patch { centre, edges: [a, b, c] } = globe.piece(square, 1.0).unwrap().patch;
            let on_rim = square.centre + DVec2::new(signed().signum(), signed()) * square.half;
            let Some(inside) = globe.piece(Square { centre: on_rim, half: 0.0 }, 1.0) else { continue };
            let shares = DMat3::from_cols(a, b, c).inverse() * (inside.point - centre);
            assert!(shares.abs().max_element() <= 1.0 + 1e-9, "case {case}: {shares}");
        }
    }
}
