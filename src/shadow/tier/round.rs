//! One ellipsoid before a small star, on the CPU. It is the method of `shaders/paint/round.wgsl`.

use std::{array::from_fn, f64::consts::PI};

use glam::DVec3;

use crate::shadow::{geometry::spheroid::Spheroid, limb::Polynomial};

/// Up to this angular radius of the star, the flat-disc formula for one round caster errs by less than 0.001.
pub(crate) const SMALL_STAR: f64 = 0.025;

/// The part of an ellipsoid's limb that is nearest to the star, from the origin of a light frame.
pub(crate) struct NearLimb {
    /// The sine of the angle from it to the star's centre, negative behind it, and 1 past a right angle.
    pub gap: f64,
    /// Of the plane that touches the ellipsoid there.
    pub normal: DVec3,
    pub distance: f64,
    /// The tangent of the angular radius that it curves with.
    pub curve: f64,
    /// The ratio of the ellipsoid's longer radius to its shorter.
    pub stretch: f64,
    /// From the point to the centre and to the limb, in radii.
    span: f64,
    tangent: f64,
    least_radius: f64,
}

impl NearLimb {
    /// A point inside counts as on the ground.
    pub fn new(shape: &Spheroid, centre: DVec3) -> Self {
        let (centre, span) = shape.squash(centre).normalize_and_length();
        let (toward, scale) = shape.squash(DVec3::Z).normalize_and_length();
        let (span, ahead) = (span.max(1.0), toward.dot(centre));
        let tangent = (span * span - 1.0).sqrt();
        let outward =
            centre.cross(toward.cross(centre)).try_normalize().unwrap_or_else(|| toward.any_orthonormal_vector());
        let normal = shape.squash(outward * tangent - centre).normalize_or(DVec3::Z);
        let facing = ahead * tangent + toward.dot(outward) > 0.0 || normal.z < 0.0;
        let least_radius = shape.least_radius();
        Self {
            gap: if facing { normal.z } else { 1.0 },
            normal,
            distance: tangent / scale,
            curve: 1.0 / tangent.max(1e-6),
            stretch: shape.greatest_radius() / least_radius,
            span,
            tangent,
            least_radius,
        }
    }

    /// The most by which the gap changes within `radius` of the point.
    pub fn swing(&self, radius: f64) -> f64 {
        let step = radius / self.least_radius;
        let nearest = self.tangent * self.tangent - 2.0 * step * self.span + step * step;
        let far = if self.span > step + 1.0 { step / nearest.sqrt() } else { f64::INFINITY };
        // Near the ground the horizon dips like a square root.
        self.stretch * far.min(2.0 * step.sqrt() + step)
    }
}

/// Good to 7e-5 (Abramowitz & Stegun 4.4.45).
fn arc_cosine(x: f64) -> f64 {
    let a = x.abs().min(1.0);
    let angle = (1.0 - a).sqrt() * (1.570_728_8 + a * (-0.212_114_4 + a * (0.074_261 - 0.018_729_3 * a)));
    if x < 0.0 { PI - angle } else { angle }
}

/// The light past a disc of radius `k` whose limb is `gap` from the star's centre, both in radii of the star.
pub(crate) fn round_light(law: &Polynomial, k: f64, gap: f64) -> DVec3 {
    const NODES: [f64; 6] = [-0.994_379_2, -0.861_707_5, -0.366_107, 0.366_107, 0.861_707_5, 0.994_379_2];
    const WEIGHTS: [f64; 6] = [0.028_493_4, 0.287_538, 0.683_968_6, 0.683_968_6, 0.287_538, 0.028_493_4];
    let inner = gap.abs().min(1.0);
    let outer = (2.0 * k + gap).clamp(inner, 1.0);
    let (side, half_span) = (if gap < 0.0 { -1.0 } else { 1.0 }, 0.5 * (outer - inner));
    // Each step takes all nodes, so that their roots and divisions overlap.
    let radii = NODES.map(|node| inner + half_span * (1.0 + node));
    let cosines = radii.map(|radius| (radius * radius + gap * (2.0 * k + gap)) / (2.0 * radius * (k + gap)).max(1e-12));
    let mus = radii.map(|radius| (1.0 - radius * radius).max(0.0).sqrt());
    let mut terms: [f64; 6] =
        from_fn(|node| WEIGHTS[node] * radii[node] * arc_cosine(side * cosines[node]) * half_span * (2.0 / PI));
    // The flux of each power of μ: what is seen if the centre is hidden, else what is hidden.
    let mut moments = [0.0; 6];
    for moment in &mut moments {
        (*moment, terms) = (terms.iter().sum(), from_fn(|node| terms[node] * mus[node]));
    }
    if gap < 0.0 {
        let mu = (1.0 - outer * outer).sqrt();
        let mut term = mu * mu;
        for (moment, share) in moments.iter_mut().zip([1.0, 1.0 / 1.5, 0.5, 0.4, 1.0 / 3.0, 1.0 / 3.5]) {
            (*moment, term) = (*moment + term * share, term * mu);
        }
    }
    let sum: DVec3 = law.iter().zip(moments).map(|(&term, moment)| term * moment).sum();
    if gap < 0.0 { sum } else { 1.0 - sum }
}
