//! Starlight that a caster's air bends into its shadow.

use std::sync::Arc;

use glam::DVec3;

use super::{error::Error, limb::LimbDarkening};

/// What the air of a globe does to rays that graze it. Clones share their data.
///
/// The air adds only the light that passes below [`Body::shadow_height`](crate::Body::shadow_height), so it
/// never widens the shadow.
///
/// ```
/// // Rays that pass 0, 10, 20 … km above the ground, bent by up to 0.02 radians.
/// let rays = (0..9).map(|step| {
///     let density = (-f64::from(step) * 10.0 / 8.0).exp();
///     (f64::from(step) * 10.0, 0.02 * density, [4.0, 7.0, 14.0].map(|depth: f64| (-depth * density).exp()))
/// });
/// antumbra::Refraction::new(rays)?;
/// # Ok::<(), antumbra::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Refraction {
    rays: Arc<[(f64, f64, [f64; 3])]>,
}

/// Refracted light against the angle from the caster's limb to the star's centre, negative behind the caster.
pub(crate) struct GlowTable {
    pub from: f64,
    pub to: f64,
    pub light: Vec<DVec3>,
}

const GLOW_STEPS: usize = 96;

impl GlowTable {
    pub fn at(&self, angle: f64) -> DVec3 {
        let along = ((angle - self.from) / (self.to - self.from)).clamp(0.0, 1.0) * (GLOW_STEPS - 1) as f64;
        let below = (along as usize).min(GLOW_STEPS - 2);
        self.light[below].lerp(self.light[below + 1], along - below as f64)
    }
}

impl Refraction {
    /// Takes two or more rays in order of height. Each has the height at which it would pass if it went straight,
    /// the angle by which it is bent, and the share of red, green and blue that gets through.
    pub fn new(rays: impl IntoIterator<Item = (f64, f64, [f64; 3])>) -> Result<Self, Error> {
        let rays: Arc<[(f64, f64, [f64; 3])]> = rays.into_iter().collect();
        let sound = |&(height, bend, through): &(f64, f64, [f64; 3])| -> bool {
            height.is_finite() && (0.0..=1.0).contains(&bend) && through.iter().all(|share| (0.0..=1.0).contains(share))
        };
        if rays.len() < 2 || !rays.iter().all(sound) || !rays.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(Error::Value("refraction needs rays in order of height, with bends and shares from 0 to 1"));
        }
        Ok(Self { rays })
    }

    /// Equality, which is quick for clones.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rays, &other.rays) || self == other
    }

    /// The light at `distance` from a caster whose ground lies `depth` below its casting `radius`.
    ///
    /// Air keeps a ray's radiance, less what it absorbs. So each thin ring of air around the limb shines with the
    /// circle of the star's disc that its rays come from, in proportion to the ring's own solid angle.
    pub(crate) fn glow(&self, radius: f64, depth: f64, distance: f64, star_sin: f64, law: LimbDarkening) -> GlowTable {
        let (ground, star) = (radius - depth, star_sin.asin());
        let distance = distance.max(radius);
        let angle = |height: f64| -> f64 { ((ground + height.min(depth)) / distance).asin() };
        let limb = angle(depth);
        // Split each layer until its rays come from a small share of the star's width.
        let mut rings = Vec::new();
        for pair in self.rays.windows(2).filter(|pair| pair[0].0 < depth) {
            let [(low, low_bend, low_through), (high, high_bend, high_through)] = [pair[0], pair[1]];
            let (inner, outer) = (angle(low), angle(high));
            let parts = (((outer - inner) + (low_bend - high_bend).abs()) / (0.1 * star)).ceil().clamp(1.0, 64.0);
            for part in 0..parts as u32 {
                let share = (f64::from(part) + 0.5) / parts;
                let seen = inner + (outer - inner) * share;
                let through = DVec3::from(low_through).lerp(high_through.into(), share);
                let source = seen - (low_bend + (high_bend - low_bend) * share);
                rings.push((source, through * (seen.sin() * (outer - inner) / parts)));
            }
        }
        let deepest = rings.iter().map(|ring| ring.0).fold(limb, f64::min);
        let (from, to) = ((deepest - star).max(0.0) - limb, star);
        let mean: DVec3 =
            (0..32).map(|i| DVec3::from(law.intensity(((f64::from(i) + 0.5) / 32.0).sqrt())) / 32.0).sum();
        let flux = mean * std::f64::consts::PI * star * star;
        let light = |step: usize| -> DVec3 {
            let apart = (limb + from + (to - from) * step as f64 / (GLOW_STEPS - 1) as f64).max(1e-3 * star);
            let shine =
                |&(source, weight): &(f64, DVec3)| -> DVec3 { weight * along_circle(source.abs(), apart, star, law) };
            (rings.iter().map(shine).sum::<DVec3>() / flux).min(DVec3::ONE)
        };
        GlowTable { from, to, light: (0..GLOW_STEPS).map(light).collect() }
    }
}

/// The star's intensity integrated over the azimuth of a circle whose centre is `apart` from the star's.
fn along_circle(radius: f64, apart: f64, star: f64, law: LimbDarkening) -> DVec3 {
    let spare = star * star - (radius - apart).powi(2);
    if spare <= 0.0 {
        return DVec3::ZERO;
    }
    // By the haversine rule, distance² = (radius − apart)² + spread · sin²(azimuth / 2).
    let spread = 4.0 * radius.sin() * apart.sin();
    let half_arc = 2.0 * (spare / spread).min(1.0).sqrt().asin();
    let intensity = |share: f64| -> DVec3 {
        law.intensity((spare - spread * (share * half_arc / 2.0).sin().powi(2)).max(0.0).sqrt() / star).into()
    };
    (intensity(0.34) * 0.652 + intensity(0.861) * 0.348) * 2.0 * half_arc
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clear_air_that_bends_nothing_lets_through_the_ring_that_it_covers() {
        let clear = Refraction::new([(0.0, 0.0, [1.0; 3]), (100.0, 0.0, [1.0; 3])]).unwrap();
        // The caster is half as wide as the star, and its air is the outer tenth of its radius.
        let glow = clear.glow(1000.0, 100.0, 1e6, 0.002, LimbDarkening::Linear(0.0));
        assert!((glow.from + 0.001).abs() < 1e-9);
        assert!((glow.light[0].y - (0.5_f64.powi(2) - 0.45_f64.powi(2))).abs() < 1e-5);
        assert_eq!(glow.light[GLOW_STEPS - 1], DVec3::ZERO);
    }
}
