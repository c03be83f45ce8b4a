//! The light over a horizon of mountains. What shows of the star is all that lies above one line, so few rays find it.

use glam::DVec3;

use crate::shadow::{
    body::{Body, Part},
    reference::Obstacle,
};

/// Upright strips of the star's disc, and the halvings that find the horizon in each. They are good to 0.004.
const STRIPS: u32 = 12;
const HALVINGS: u32 = 7;
/// A strip's light is summed from so many pieces.
const PIECES: u32 = 16;

/// The light of `star` at `probe`, over the terrain of `ground`.
pub(super) fn over_horizon(star: &Body, ground: &Body, probe: &Body, light_speed: Option<f64>) -> DVec3 {
    let (seen, centre) = (star.seen_from(probe, light_speed), ground.seen_from(probe, light_speed));
    let distance = if star.is_distant() { f64::INFINITY } else { seen.length() };
    let sin = star.shape.bound() / if star.is_distant() { 1.0 } else { distance };
    let (toward, law) = (seen.normalize(), star.star.unwrap_or_default().limb_darkening);
    let up = (-centre).reject_from_normalized(toward).normalize_or(toward.any_orthonormal_vector());
    let (side, mountains) = (toward.cross(up), Obstacle::new(ground, Part::Solid, -centre));
    let (mut arrived, mut total) = (DVec3::ZERO, DVec3::ZERO);
    for strip in 0..STRIPS {
        // They are narrower toward the rim, where their height changes fast.
        let (half, x) = (std::f64::consts::PI * f64::from(strip + 1) / f64::from(STRIPS + 1)).sin_cos();
        let shows = |y: f64| -> bool {
            let direction = (side * x + up * y) * sin + toward * (1.0 - (x * x + y * y) * sin * sin).sqrt();
            mountains.through(direction, distance) > 0.0
        };
        let halve = |[low, high]: [f64; 2], _: u32| -> [f64; 2] {
            if shows(low.midpoint(high)) { [low, low.midpoint(high)] } else { [low.midpoint(high), high] }
        };
        let horizon = match () {
            () if shows(-half) => -half,
            () if !shows(half) => half,
            () => (0..HALVINGS).fold([-half, half], halve).iter().sum::<f64>() / 2.0,
        };
        let tall = 2.0 * half / f64::from(PIECES);
        for y in (0..PIECES).map(|piece| (f64::from(piece) + 0.5) * tall - half) {
            let light = DVec3::from(law.intensity((1.0 - x * x - y * y).max(0.0).sqrt())) * half * tall;
            (arrived, total) = (arrived + light * ((y - horizon) / tall + 0.5).clamp(0.0, 1.0), total + light);
        }
    }
    if arrived.abs_diff_eq(total, 1e-12) {
        DVec3::ONE
    } else {
        (arrived / total).map(|share| share * f64::from(share > 1e-12))
    }
}
