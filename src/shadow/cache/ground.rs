//! A slice on a terrain from frame to frame. Its texels turn with the body, so all drift counts in the body's axes.

use glam::DVec3;

use super::redraw::Redraw;
use crate::shadow::fit::{
    caster::{Blocker, Caster},
    coverage::{GRAINS, LAG_PIXELS, LOWEST_STAR},
    lineup::Lineup,
    outline::Detail,
    overlook::{Overlook, Prospect},
};

/// Light changes by at most this for each radius that a star moves past an edge. See `Coverage::keep`.
const STEEPEST: f64 = 0.75;

/// How closely each caster's shadow must be drawn.
pub(crate) fn details(lineup: &Lineup, prospect: &Prospect, error_budget: f64) -> Vec<Detail> {
    let Some((terrain, light_from_body)) = lineup.ground.as_deref() else { return Vec::new() };
    let eye = *light_from_body * prospect.view.eye;
    let detail = |caster: &Caster| -> Detail {
        let height = terrain.distance(light_from_body.transpose() * caster.centre());
        let blur = match caster.blocker {
            Blocker::Rings(_) => caster.blur(DVec3::ZERO, lineup.surface.bound),
            _ => (height - caster.bound()).max(0.0) * caster.star_sin,
        };
        let beside = (eye - caster.centre()).truncate().length() - caster.footprint(eye);
        let pixel = beside.max(prospect.near) / prospect.view.focal;
        let slant = caster.centre().normalize_or_zero().z.max(LOWEST_STAR);
        Detail {
            tolerance: error_budget / 2.0 * blur / STEEPEST + LAG_PIXELS * slant * pixel,
            grain: (blur / GRAINS).max(0.65 * slant * pixel),
        }
    };
    lineup.casters.iter().map(detail).collect()
}

/// The angle by which the star may move over the ground before its shadows show it.
pub(crate) fn star_tolerance(lineup: &Lineup, prospect: &Prospect, error_budget: f64) -> f64 {
    let longest = lineup.ground.as_ref().map_or(f64::INFINITY, |ground| ground.0.relief() / LOWEST_STAR);
    error_budget / 2.0 * lineup.star_sin() / STEEPEST
        + LAG_PIXELS * LOWEST_STAR * prospect.near / prospect.view.focal / longest
}

/// Toward the star, in the body's axes.
pub(crate) fn starward(lineup: &Lineup) -> DVec3 {
    lineup.ground.as_ref().map_or(DVec3::Z, |ground| ground.1.row(2))
}

/// Why it is due since it was drawn as `old`, and its wear. `star_wear` is that of the terrain's own shadows.
pub(crate) fn staleness(
    lineup: &Lineup,
    old: &Lineup,
    overlook: &Overlook,
    details: &[Detail],
    star_wear: f64,
) -> (Option<Redraw>, f64) {
    // Where a caster's ray passes the overlook, and how far it has come.
    let foot = |lineup: &Lineup, caster: &Caster| -> (DVec3, f64) {
        let offset = lineup.ground.as_ref().map_or(DVec3::ZERO, |ground| ground.1.transpose() * caster.centre())
            - overlook.centre;
        (offset.reject_from_normalized(starward(lineup)), offset.dot(starward(lineup)))
    };
    let turned = starward(lineup).distance(starward(old));
    let (mut wear, mut changed) = (star_wear, lineup.is_bereft(old) || lineup.limb_darkening != old.limb_darkening);
    for ((caster, was), detail) in lineup.casters.iter().zip(lineup.places_in(old)).zip(details) {
        let Some(was) = was.map(|was| &old.casters[was]) else { return (Some(Redraw::CastersChanged), f64::INFINITY) };
        if caster.is_own_terrain() {
            continue;
        }
        let ((at, depth), (from, before)) = (foot(lineup, caster), foot(old, was));
        // Its shadow lands up to about as far from the overlook as it is, or as the globe is.
        let lever = depth.abs().min(overlook.centre.length() + lineup.surface.bound);
        let drift =
            at.distance(from) + (depth - before).abs() * caster.star_sin + turned * lever + caster.reshaped(was);
        changed |= drift.is_infinite();
        wear = wear.max(drift / detail.tolerance);
    }
    (changed.then_some(Redraw::CastersChanged).or((wear > 1.0).then_some(Redraw::Drifted)), wear)
}
