//! A far terrain's limb for one slice, kept while the star hardly moves.

use glam::DVec3;

use super::placement::Placement;
use crate::shadow::{cull::cone::Sphere, terrain::Terrain};

/// A limb is found anew when other mountains may stand out on it by this share of the relief.
const STALE: f64 = 0.02;

/// In the caster's own axes.
pub(crate) struct Skyline {
    terrain: Terrain,
    toward_star: DVec3,
    points: Vec<DVec3>,
}

impl Skyline {
    /// Takes one of `known` that is still within `tolerance`, or else makes one. `None` for a star among the peaks.
    pub fn reuse(
        known: &mut Vec<Self>,
        terrain: &Terrain,
        at: &Placement,
        star: Sphere,
        tolerance: f64,
    ) -> Option<Self> {
        let star = at.light_from_body.transpose() * (star.centre - at.centre());
        let toward_star = star.normalize();
        let tolerance = tolerance.min(STALE * terrain.relief());
        let still_fits = |old: &Self| -> bool {
            old.terrain == *terrain && old.toward_star.distance(toward_star) * terrain.horizon_range() < tolerance
        };
        if let Some(index) = known.iter().position(still_fits) {
            return Some(known.swap_remove(index));
        }
        let points: Vec<DVec3> =
            terrain.skyline(star.into(), terrain.bearings()).into_iter().map(DVec3::from).collect();
        (!points.is_empty()).then(|| Self { terrain: terrain.clone(), toward_star, points })
    }

    /// In the light frame.
    pub fn placed(&self, at: &Placement) -> Vec<DVec3> {
        self.points.iter().map(|&point| at.light_from_body * point + at.centre()).collect()
    }
}
