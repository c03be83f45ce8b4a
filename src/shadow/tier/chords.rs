//! Any casters at once, on the CPU: the union of what they hide along chords of the star's disc.

use glam::{DVec2, DVec3};

use crate::{
    outline::Loop,
    shadow::{
        caster::Caster,
        caster_set::CasterSet,
        geometry::star_disc::{CHORD_DIRECTION, Crossing, StarDisc},
        limb::Polynomial,
    },
};

/// Gauss-Legendre nodes on a part of a chord, with their weights.
const NODES: [(f64, f64); 3] = [(0.112_701_7, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_3, 5.0 / 18.0)];

/// A caster, with the loops of its outline if it has one.
pub(super) type Outlined<'a> = (&'a Caster, Vec<Loop>);

/// The disc of a set's star from a point. See `StarDisc` for the rest.
pub(super) fn star_disc(set: &CasterSet, point: DVec3, spread: f64, chords: usize) -> StarDisc {
    let (toward, distance) = (set.star.centre - point).normalize_and_length();
    let sin = (set.star.radius / distance).min(0.9);
    let wanted = set.casters.iter().find_map(|caster| caster.kind().chord_direction(&caster.at, point, toward));
    let along = wanted.unwrap_or_else(|| CHORD_DIRECTION.reject_from_normalized(toward).normalize_or(DVec3::Z));
    StarDisc {
        point,
        toward,
        axes: [along, toward.cross(along)],
        tangent: sin / (1.0 - sin * sin).sqrt(),
        spread,
        chords,
    }
}

/// Every crossing with the index of its caster, chord by chord from left to right.
fn crossings(disc: &StarDisc, casters: &[Outlined]) -> Vec<(Crossing, usize)> {
    let mut all = Vec::new();
    for (index, (caster, loops)) in casters.iter().enumerate() {
        caster.kind().cross_chords(&caster.at, disc, loops, &mut |crossing| all.push((crossing, index)));
    }
    all.sort_unstable_by(|(a, _), (b, _)| a.chord.cmp(&b.chord).then(a.x.total_cmp(&b.x)));
    all
}

pub(super) fn light_past(disc: &StarDisc, law: &Polynomial, casters: &[Outlined]) -> DVec3 {
    let transmittance = |at: DVec2| -> f64 {
        casters.iter().map(|(caster, _)| caster.kind().transmittance(&caster.at, disc, at)).product()
    };
    // The edges of rings bend across the chords, so behind those a point takes 3 rays for each third of a radius.
    let any_translucent = casters.iter().any(|(caster, _)| caster.kind().is_translucent());
    let longest_part = if any_translucent && disc.spread == 0.0 { 0.34 } else { 2.0 };

    let mut crossings = crossings(disc, casters).into_iter().peekable();
    let mut windings = vec![0; casters.len()];
    let mut arrived = DVec3::ZERO;
    let mut total = DVec3::ZERO;
    for chord in 0..disc.chords {
        let (y, half) = disc.chord(chord);
        let mut start = -half;
        while start < half {
            // A part ends at the next crossing, so it is all hidden or all open.
            let limit = half.min(start + longest_part);
            let next = crossings.next_if(|(crossing, _)| crossing.chord == chord && crossing.x < limit);
            let end = next.as_ref().map_or(limit, |(crossing, _)| crossing.x.max(start));
            let is_open = windings.iter().all(|&winding| winding == 0);
            for (share, weight) in NODES.into_iter().filter(|_| end > start) {
                let at = DVec2::new(start + (end - start) * share, y);
                let mu = (1.0 - at.length_squared()).max(0.0).sqrt();
                let intensity = law.iter().rev().fold(DVec3::ZERO, |sum, &term| sum * mu + term);
                let flux = intensity * weight * (end - start);
                total += flux;
                if is_open {
                    arrived += flux * transmittance(at);
                }
            }
            if let Some((crossing, caster)) = next {
                windings[caster] += crossing.winding;
            }
            start = end;
        }
        while crossings.next_if(|(crossing, _)| crossing.chord == chord).is_some() {}
        windings.fill(0);
    }
    arrived / total
}
