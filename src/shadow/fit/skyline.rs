//! A far terrain's limb for one slice, kept while the star hardly moves.

use glam::DVec3;

use super::{caster::Caster, lineup::Lineup};
use crate::shadow::terrain::Terrain;

/// A limb is found anew when other mountains may stand out on it by this share of the relief.
const STALE: f64 = 0.02;

/// In the caster's own axes.
pub(crate) struct Skyline {
    terrain: Terrain,
    toward: DVec3,
    points: Vec<DVec3>,
}

impl Skyline {
    /// `None` for a caster that has no limb, or whose mountains show neither in the light nor in the umbra's shape.
    pub fn reuse(last: &mut Vec<Self>, lineup: &Lineup, caster: &Caster, tolerance: f64, pixel: f64) -> Option<Self> {
        let terrain = caster.terrain.as_ref().filter(|_| lineup.horizon(caster).is_none())?;
        let reach = terrain.heights().map(f64::abs).into_iter().fold(0.0, f64::max);
        (0.5 * reach > tolerance || terrain.relief() > 4.0 * pixel).then_some(())?;
        let star = caster.light_from_body.transpose() * (lineup.star.centre - caster.centre());
        let good = |old: &Self| -> bool {
            old.terrain == *terrain
                && old.toward.distance(star.normalize()) * terrain.belt() < tolerance.min(STALE * terrain.relief())
        };
        let new = || -> Self {
            let points = terrain.skyline(star.into(), terrain.bearings()).into_iter().map(DVec3::from).collect();
            Self { terrain: terrain.clone(), toward: star.normalize(), points }
        };
        Some(last.iter().position(good).map_or_else(new, |index| last.swap_remove(index)))
            .filter(|found| !found.points.is_empty())
    }

    /// In the light frame.
    pub fn placed(&self, caster: &Caster) -> Vec<DVec3> {
        self.points.iter().map(|&point| caster.light_from_body * point + caster.centre()).collect()
    }
}
