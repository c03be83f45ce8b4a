//! Refracted light for single points, from tables that receivers at about the same distance share.

use std::collections::HashMap;

use glam::DVec3;

use super::round::NearLimb;
use crate::shadow::{
    fit::{
        caster::{Blocker, Caster},
        lineup::Lineup,
    },
    limb::LimbDarkening,
    refraction::{GlowTable, Refraction},
};

/// Tables lie this far apart in the logarithm of the distance to the limb. Blending two errs by its square.
const DISTANCE_STEP: f64 = 0.04;
/// The same for the star's angular radius, where the nearest is taken. Light changes by 0.3 of it at most.
const STAR_STEP: f64 = 0.005;
/// Past this many tables, 2.3 KB each, all are dropped. Low orbits out to the Moon take 150.
const MOST_TABLES: usize = 1024;

/// All that a table depends on, beside its steps.
type Recipe = (Refraction, f64, f64, LimbDarkening);

#[derive(Default)]
pub(super) struct Glows(HashMap<(u64, i32, i32), (Recipe, GlowTable)>);

impl Glows {
    /// What a caster's air bends toward a point that sees `limb`, when the sine of the gap is each of `gaps`.
    pub fn light<const N: usize>(
        &mut self,
        lineup: &Lineup,
        caster: &Caster,
        limb: &NearLimb,
        gaps: [f64; N],
    ) -> [DVec3; N] {
        let mut sums = [DVec3::ZERO; N];
        let Blocker::Ellipsoid(shape, Some(air), depth) = &caster.blocker else { return sums };
        if self.0.len() > MOST_TABLES {
            self.0.clear();
        }
        let place = limb.curve.recip().max(1e-3).ln() / DISTANCE_STEP;
        let (star, below) = ((lineup.star_sin().ln() / STAR_STEP).round(), place.floor());
        let angles = gaps.map(|gap| gap.clamp(-1.0, 1.0).asin());
        for (step, weight) in [(below, 1.0 + below - place), (below + 1.0, place - below)] {
            let make = || -> (Recipe, GlowTable) {
                let distance = (step * DISTANCE_STEP).exp().hypot(1.0) * shape.radius;
                let sin = (star * STAR_STEP).exp().min(1.0);
                let table = air.glow(shape.radius, *depth, distance, sin, lineup.limb_darkening);
                ((air.clone(), shape.radius, *depth, lineup.limb_darkening), table)
            };
            let entry = self.0.entry((caster.id, step as i32, star as i32)).or_insert_with(make);
            let (known, radius, height, law) = &entry.0;
            if !known.is(air) || (*radius, *height, *law) != (shape.radius, *depth, lineup.limb_darkening) {
                *entry = make();
            }
            for (sum, angle) in sums.iter_mut().zip(angles) {
                *sum += entry.1.at(angle) * weight;
            }
        }
        sums
    }
}
