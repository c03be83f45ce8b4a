//! Where a receiver's texels lie, in its light frame.
//!
//! Every surface has *base coordinates*, a projective map from space to a plane. For globes and volumes that is the
//! projection from the star's centre, so one base point is one ray. For rings and sheets it is their own plane.

use glam::{DMat3, DVec2, DVec3, DVec4};

/// A box with sheared sides: its centre, plus or minus each of three edges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub centre: DVec3,
    /// Two along the surface, one through it.
    pub edges: [DVec3; 3],
}

impl Patch {
    /// Holds a quadrilateral, given row by row.
    pub fn around([a, b, c, d]: [DVec3; 4]) -> Self {
        Self {
            centre: (a + b + c + d) / 4.0,
            edges: [b - a + d - c, c - a + d - b, a - b - c + d].map(|sum| sum / 4.0),
        }
    }

    /// How far it reaches from its centre along a direction.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.edges.iter().map(|edge| edge.dot(direction).abs()).sum()
    }

    /// Its radius along the surface.
    pub fn radius(&self) -> f64 {
        let [a, b, _] = self.edges;
        (a.length_squared() + b.length_squared() + 2.0 * a.dot(b).abs()).sqrt()
    }

    pub fn corners(&self) -> [DVec3; 8] {
        let sign = |corner: usize, edge: usize| -> f64 { if corner >> edge & 1 == 0 { -1.0 } else { 1.0 } };
        std::array::from_fn(|corner| {
            self.centre + (0..3).map(|edge| self.edges[edge] * sign(corner, edge)).sum::<DVec3>()
        })
    }
}

/// An ellipsoid of revolution about the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spheroid {
    pub radius: f64,
    pub polar: f64,
    pub pole: DVec3,
}

impl Spheroid {
    /// The symmetric map onto the unit sphere. It also takes that sphere's normals back.
    pub fn squash(&self, v: DVec3) -> DVec3 {
        let equator = self.radius.recip();
        v * equator + self.pole * (self.pole.dot(v) * (self.polar.recip() - equator))
    }

    /// A map onto the unit sphere that keeps the Z axis, so that offsets across the light stay small and exact.
    pub fn unit_from_light(&self) -> DMat3 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.squash(axis));
        let along = z.normalize();
        let across = along.cross(x).normalize();
        DMat3::from_cols(across.cross(along), across, along).transpose() * DMat3::from_cols(x, y, z)
    }

    /// How far its surface has moved since it was `old`.
    pub fn drift(&self, old: &Self) -> f64 {
        let sizes = (self.radius - old.radius).abs().max((self.polar - old.polar).abs());
        sizes + 2.0 * self.pole.distance(old.pole) * (self.radius - self.polar).abs()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Geometry {
    /// A texel holds the light where its ray meets two shells, given as multiples of the ellipsoid, low then high.
    Globe { shape: Spheroid, unit_from_light: DMat3, light_from_unit: DMat3, shells: [f64; 2] },
    /// A texel holds the light at one point of an annulus. The third axis is the plane's normal.
    Plane { axes: DMat3, inner: f64 },
    /// A texel holds the light where its ray meets two planes across a sphere.
    Volume,
}

/// The planes of a volume lie at this share of its radius. Inside the sphere, a blend between them errs less than
/// one between its ends.
pub(crate) const VOLUME_PLANES: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TexelSurface {
    pub kind: Geometry,
    /// The radius that holds it.
    pub bound: f64,
    /// The distance to the point that rays come from: the star's centre, unless that is inside the bound.
    pub source: f64,
}

/// A piece of a surface.
pub(crate) struct Piece {
    /// Holds it at all heights.
    pub patch: Patch,
    /// Its middle, on the ground.
    pub point: DVec3,
    pub normal: DVec3,
    /// The angle through which its normal turns.
    pub bend: f64,
    /// Of the face of a mesh that it is a part of.
    pub width: f64,
}

impl TexelSurface {
    pub fn new(kind: Geometry, bound: f64, star_distance: f64) -> Self {
        Self { kind, bound, source: star_distance.max(2.5 * bound) }
    }

    pub fn globe(shape: Spheroid, heights: [f64; 2], star_distance: f64) -> Self {
        let unit_from_light = shape.unit_from_light();
        let shells = heights.map(|height| 1.0 + height / shape.radius.min(shape.polar));
        let kind = Geometry::Globe { shape, unit_from_light, light_from_unit: unit_from_light.inverse(), shells };
        Self::new(kind, shape.radius.max(shape.polar) * shells[1], star_distance)
    }

    /// The rows of the map from a point (x, y, z, 1) to homogeneous base coordinates.
    pub fn base_from_light(&self) -> [DVec4; 3] {
        match self.kind {
            Geometry::Plane { axes, .. } => [axes.x_axis.extend(0.0), axes.y_axis.extend(0.0), DVec4::W],
            _ => [DVec4::X, DVec4::Y, DVec4::new(0.0, 0.0, -1.0 / self.source, 1.0)],
        }
    }

    pub fn base(&self, point: DVec3) -> DVec2 {
        match self.kind {
            Geometry::Plane { axes, .. } => DVec2::new(axes.x_axis.dot(point), axes.y_axis.dot(point)),
            _ => point.truncate() / (1.0 - point.z / self.source).max(0.1),
        }
    }

    /// The point with these base coordinates: in the plane, or at this depth along the ray.
    pub fn point(&self, base: DVec2, z: f64) -> DVec3 {
        match self.kind {
            Geometry::Plane { axes, .. } => axes * base.extend(0.0),
            _ => (base * (1.0 - z / self.source)).extend(z),
        }
    }

    /// The depth of the texel point that is farther from the star. A ray that misses a globe stops where it is nearest.
    pub fn far_depth(&self, base: DVec2) -> f64 {
        self.landing(base).0
    }

    /// The same, and whether the ray meets the surface.
    fn landing(&self, base: DVec2) -> (f64, bool) {
        match self.kind {
            Geometry::Plane { .. } => (self.point(base, 0.0).z, true),
            Geometry::Volume => (-VOLUME_PLANES * self.bound, true),
            Geometry::Globe { unit_from_light, shells, .. } => {
                let origin = unit_from_light * base.extend(0.0);
                let step = unit_from_light * (-base / self.source).extend(1.0);
                let nearest = -origin.dot(step) / step.length_squared();
                let inside = shells[0] * shells[0] - (origin + step * nearest).length_squared();
                (nearest + (inside.max(0.0) / step.length_squared()).sqrt(), inside > 0.0)
            }
        }
    }

    /// A globe's shell that lies well above a sphere and so above all its shadow, if that is below its top.
    ///
    /// It rises in steps, from a height that f32 still resolves to 1% from the centre.
    pub fn ceiling(&self, centre: DVec3, radius: f64) -> Option<f64> {
        let Geometry::Globe { shape, unit_from_light, shells: [low, high], .. } = self.kind else { return None };
        let top = (unit_from_light * centre).length() + radius / shape.radius.min(shape.polar);
        Some(low + (4.0 * (top - low)).max(1.5e-5).log2().ceil().exp2()).filter(|&ceiling| ceiling < high)
    }

    /// A globe without what lies above a shell.
    pub fn below(mut self, ceiling: f64) -> Self {
        if let Geometry::Globe { shells: [_, high], .. } = &mut self.kind {
            (self.bound, *high) = (self.bound * ceiling / *high, ceiling);
        }
        self
    }

    /// The most by which a caster's height over the surface changes, within `radius` of `base`, when that slides by
    /// `slid` and the caster rises by `rise`.
    pub fn deepening(&self, base: DVec2, radius: f64, slid: DVec2, rise: f64) -> f64 {
        let Geometry::Globe { shape, shells: [low, _], .. } = self.kind else { return rise.abs() };
        let change = |corner: [f64; 2]| -> f64 {
            let at = base + DVec2::from(corner) * radius;
            match [at, at + slid].map(|at| self.landing(at)) {
                [(from, true), (to, true)] => (rise - to + from).abs(),
                // At the limb the ground falls away like a square root.
                _ => rise.abs() + self.bound * (2.0 * slid.length() / (shape.radius.min(shape.polar) * low)).sqrt(),
            }
        };
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(change).into_iter().fold(0.0, f64::max)
    }

    /// Whether a texel's two depths are one.
    pub fn is_flat(&self) -> bool {
        match self.kind {
            Geometry::Globe { shells: [low, high], .. } => high <= low,
            Geometry::Plane { .. } => true,
            Geometry::Volume => false,
        }
    }

    /// The piece over a square of the domain from -1 to 1, or `None` when the square holds none of the lit side.
    /// That of a globe reaches up to the shell `ceiling` at most.
    pub fn piece(&self, at: DVec2, half: f64, ceiling: f64) -> Option<Piece> {
        let (nearest, farthest) = ((at.abs() - half).max(DVec2::ZERO).length(), (at.abs() + half).length());
        if nearest > 1.0 {
            return None;
        }
        let flat = |axes: DMat3, depth: f64| -> Piece {
            let (centre, size) = (axes * (at * self.bound).extend(0.0), half * self.bound);
            let edges = [axes.x_axis * size, axes.y_axis * size, axes.z_axis * depth];
            Piece {
                patch: Patch { centre, edges },
                point: centre,
                normal: axes.z_axis,
                bend: 0.0,
                width: f64::INFINITY,
            }
        };
        match self.kind {
            Geometry::Plane { axes, inner } => (farthest * self.bound >= inner).then(|| flat(axes, 0.0)),
            Geometry::Volume => Some(flat(DMat3::IDENTITY, self.bound * (1.0 - nearest * nearest).sqrt())),
            Geometry::Globe { unit_from_light, light_from_unit, shells: [low, high], .. } => {
                // The domain is the stereographic projection of the day side, and of the air that is lit past it.
                let span = (high + (high * high - low * low).sqrt()) / low;
                let (at, half, high) = (at * span, half * span, high.min(ceiling));
                let scale = 2.0 / (1.0 + at.length_squared());
                let lifted = at.extend(1.0);
                let up = lifted * scale - DVec3::Z;
                // The map's second order is within the factor on `size` along the ground, and within `sag` below it.
                let size = scale * half * (1.0 + 3.0 * half * span);
                let bend = size * std::f64::consts::SQRT_2;
                let sag = (bend * bend / 2.0).min(2.0) * high;
                let along = |axis: DVec3| -> DVec3 { (axis - lifted * (scale * axis.dot(lifted))) * (size * high) };
                let edges = [along(DVec3::X), along(DVec3::Y), up * ((high - low + sag) / 2.0)];
                Some(Piece {
                    patch: Patch {
                        centre: light_from_unit * up * ((high + low - sag) / 2.0),
                        edges: edges.map(|edge| light_from_unit * edge),
                    },
                    point: light_from_unit * up * 1.0_f64.clamp(low, high),
                    normal: (unit_from_light.transpose() * up).normalize(),
                    bend,
                    width: f64::INFINITY,
                })
            }
        }
    }

    /// About how far a point is from it, and never farther than it is.
    pub fn distance(&self, point: DVec3) -> f64 {
        match self.kind {
            Geometry::Globe { shape, unit_from_light, .. } => {
                ((unit_from_light * point).length() - 1.0).abs() * shape.radius.min(shape.polar)
            }
            Geometry::Plane { axes, inner } => annulus_distance(point, axes.z_axis, inner, self.bound),
            Geometry::Volume => (point.length() - self.bound).max(0.25 * self.bound),
        }
    }

    /// How far its points have moved since it was `old`.
    pub fn drift(&self, old: &Self) -> f64 {
        let perspective = (1.0 / self.source - 1.0 / old.source).abs() * self.bound * self.bound;
        let shape = match (self.kind, old.kind) {
            (Geometry::Globe { shape, shells, .. }, Geometry::Globe { shape: was, shells: were, .. }) => {
                shape.drift(&was) + ((shells[0] - were[0]).abs() + (shells[1] - were[1]).abs()) * self.bound
            }
            (Geometry::Plane { axes, inner }, Geometry::Plane { axes: were, inner: was }) => {
                axes.z_axis.distance(were.z_axis) * self.bound + (inner - was).abs()
            }
            (Geometry::Volume, Geometry::Volume) => 0.0,
            _ => f64::INFINITY,
        };
        shape + perspective + (self.bound - old.bound).abs()
    }
}

/// The distance from a point to a flat ring about the origin.
pub(crate) fn annulus_distance(point: DVec3, normal: DVec3, inner: f64, outer: f64) -> f64 {
    let height = point.dot(normal);
    let radius = (point - normal * height).length();
    DVec2::new(height, (inner - radius).max(radius - outer).max(0.0)).length()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_globes_patch_holds_all_of_its_square() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut signed = || rng.f64() * 2.0 - 1.0;
        for case in 0..3000 {
            let shape =
                Spheroid { radius: 10.0, polar: 7.0, pole: DVec3::new(signed(), signed(), signed()).normalize() };
            let surface = TexelSurface::globe(shape, [0.0; 2], 1e4);
            let (at, half) = (DVec2::new(signed(), signed()) * 0.7, 0.25 / f64::from(1 << (case % 8)));
            let Patch { centre, edges: [a, b, c] } = surface.piece(at, half, 1.0).unwrap().patch;
            let Some(inside) = surface.piece(at + DVec2::new(signed().signum(), signed()) * half, 0.0, 1.0) else {
                continue;
            };
            let shares = DMat3::from_cols(a, b, c).inverse() * (inside.point - centre);
            assert!(shares.abs().max_element() <= 1.0 + 1e-9, "{shares} at {at}, {half}");
        }
    }
}
