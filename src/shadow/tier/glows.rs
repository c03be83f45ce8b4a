//! Refracted light for single points, from tables that receivers at about the same distance share.

use std::collections::HashMap;

use glam::DVec3;

use super::round::NearLimb;
use crate::shadow::{
    caster::{Caster, round::RoundCaster},
    caster_set::CasterSet,
    limb::LimbDarkening,
    refraction::{GlowTable, Refraction},
};

/// Tables lie this far apart in the logarithm of the distance to the limb. Blending two errs by its square.
const DISTANCE_STEP: f64 = 0.04;
/// The same for the star's angular radius, where the nearest is taken. Light changes by 0.3 of it at most.
const STAR_STEP: f64 = 0.005;
/// Past this many tables, 2.3 KB each, all are dropped. Low orbits out to the Moon take 150.
const MOST_TABLES: usize = 1024;

/// A table, with all that it depends on beside its key.
struct Entry {
    table: GlowTable,
    refraction: Refraction,
    radius: f64,
    air_height: f64,
    law: LimbDarkening,
}

/// Tables by their caster's id, and their steps in distance and in the star's size.
#[derive(Default)]
pub(super) struct Glows(HashMap<(u64, i32, i32), Entry>);

impl Glows {
    /// What a caster's air bends toward a point that sees `limb`, when the sine of the gap is each of `gaps`.
    pub fn light<const N: usize>(
        &mut self,
        set: &CasterSet,
        caster: &Caster,
        limb: &NearLimb,
        gaps: [f64; N],
    ) -> [DVec3; N] {
        let mut sums = [DVec3::ZERO; N];
        let Some(&RoundCaster { shape, air_height, refraction: Some(ref refraction) }) = caster.as_round() else {
            return sums;
        };
        if self.0.len() > MOST_TABLES {
            self.0.clear();
        }
        let radius = shape.radius;
        let law = set.limb_darkening;
        let star_step = (set.star.sin_from_origin().ln() / STAR_STEP).round();
        let steps = limb.curve.recip().max(1e-3).ln() / DISTANCE_STEP;
        let below = steps.floor();
        let angles = gaps.map(|gap| gap.clamp(-1.0, 1.0).asin());
        for (step, weight) in [(below, 1.0 + below - steps), (below + 1.0, steps - below)] {
            let make = || -> Entry {
                let distance = (step * DISTANCE_STEP).exp().hypot(1.0) * radius;
                let star_sin = (star_step * STAR_STEP).exp().min(1.0);
                let table = refraction.glow(radius, air_height, distance, star_sin, law);
                Entry { table, refraction: refraction.clone(), radius, air_height, law }
            };
            let entry = self.0.entry((caster.at.id, step as i32, star_step as i32)).or_insert_with(make);
            if !entry.refraction.is(refraction)
                || (entry.radius, entry.air_height, entry.law) != (radius, air_height, law)
            {
                *entry = make();
            }
            for (sum, angle) in sums.iter_mut().zip(angles) {
                *sum += entry.table.at(angle) * weight;
            }
        }
        sums
    }
}
