//! Decides whether a receiver needs texels, and works out its light if it does not.
//!
//! Angles here are sines, and are small. Only round casters that stay apart on the sky have a closed form, so any other
//! caster that touches the receiver calls for texels.

use std::{f64::consts::FRAC_1_SQRT_2, slice::from_ref};

use glam::{DVec2, DVec3};

use super::{
    glows::Glows,
    kinds::Cause,
    linear::LinearLight,
    round::{NearLimb, SMALL_STAR, round_light},
};
use crate::shadow::{
    caster::Caster,
    caster_set::CasterSet,
    geometry::patch::Patch,
    hull::sky::{Sky, SkyDisc},
    limb::Polynomial,
    surface::mesh::MeshSurface,
};

/// More globes than this before one star are painted, which costs less than testing each against all others.
const MOST_GLOBES: usize = 32;

/// What a receiver needs.
pub(crate) enum Need {
    /// It is fully lit.
    Nothing,
    Linear(LinearLight, Cause),
    Texels(Cause),
}

/// A globe, as the whole of a receiver sees it.
struct Occluder<'a> {
    caster: &'a Caster,
    /// From the receiver's centre.
    limb: NearLimb,
    /// The most by which the angle from the limb to the star's centre changes across the receiver.
    swing: f64,
    /// The same if the limb may also be at any height of its terrain.
    widest_swing: f64,
    /// The error in light from taking that terrain as smooth.
    terrain_error: f64,
}

impl<'a> Occluder<'a> {
    fn new(caster: &'a Caster, set: &CasterSet, radius: f64) -> Option<Self> {
        let shape = &caster.as_round()?.shape;
        let limb = NearLimb::new(shape, caster.centre());
        let swing = limb.swing(radius) + 2.0 * radius / set.star.centre.z;
        let mut occluder = Self { caster, limb, swing, widest_swing: swing, terrain_error: 0.0 };
        if let Some(mountains) = caster.as_terrain() {
            // The ground under a point may be at any of its heights, and so may its horizon.
            let offset = mountains.terrain.greatest_offset();
            occluder.widest_swing += occluder.limb.swing(offset);
            if mountains.is_horizon(&caster.at, radius) {
                occluder.widest_swing += 2.0 * (2.0 * offset / shape.radius).sqrt();
            }
            if caster.centre().length() < caster.bound() + radius {
                occluder.widest_swing += mountains.terrain.slope();
            }
            // A limb is seldom half as far out as its highest peak.
            occluder.terrain_error = 0.35 * offset / caster.half_penumbra(DVec3::ZERO, radius);
        }
        Some(occluder)
    }

    fn misses_star(&self, star: f64) -> bool {
        self.limb.gap - self.widest_swing > star
    }

    /// Whether no light at all reaches the receiver, refracted light included.
    fn blacks_out(&self, set: &CasterSet, glows: &mut Glows) -> bool {
        let widest_gap = self.limb.gap + self.widest_swing;
        widest_gap < -set.star.sin_from_origin() * self.limb.stretch * self.limb.stretch
            && glows.light(set, self.caster, &self.limb, [widest_gap])[0].max_element() < 1e-12
    }

    /// The error of taking its shadow as linear across a receiver of this radius.
    fn curvature_error(&self, star: f64, radius: f64) -> f64 {
        // In radii of the star: the caster's size, and how far the receiver reaches across the penumbra.
        let size = self.limb.curve / star;
        let reach = self.swing / star;
        // Light curves by up to 1.3 across the penumbra, and as much around it. A line through two points errs by a
        // quarter of their sum.
        let from_curve = 0.7 * reach * reach;
        // A caster as large as the star also has a kink in the middle of its shadow.
        let is_as_large_as_star = (size - 1.0).abs() < 0.3;
        let centres_apart = size + self.limb.gap / star;
        let spans_kink = is_as_large_as_star && centres_apart < 0.3 + reach;
        let error = from_curve + if spans_kink { 0.25 * reach } else { 0.0 };
        // The error cannot exceed what the caster covers of the star, as the receiver's nearest point sees it.
        let largest = self.caster.bound() / self.caster.half_penumbra(DVec3::ZERO, radius);
        error.min(2.6 * largest * largest)
    }

    /// A flattened limb curves otherwise than a circle, which matters less the straighter it is.
    fn is_round_enough(&self, star: f64) -> bool {
        let size = self.limb.curve / star;
        (self.limb.stretch - 1.0) * size.min(size.recip()) <= 0.005
    }

    /// Takes its shadow off `sum`.
    fn dim(&self, sum: &mut LinearLight, set: &CasterSet, law: &Polynomial, glows: &mut Glows) {
        let Self { caster, limb, .. } = self;
        let star = set.star.sin_from_origin();
        let radius = set.bound();
        let size = limb.curve / star;
        let direct = |gap: f64| -> DVec3 { round_light(law, size, (gap / star).max(-2.0 * size)) };
        if radius == 0.0 {
            let [glow] = glows.light(set, caster, limb, [limb.gap]);
            sum.light += direct(limb.gap) + glow - 1.0;
            return;
        }
        // The line through the two points at which it errs least over the whole receiver.
        let step = (FRAC_1_SQRT_2 * (self.swing / star)).clamp(1e-4, 1.0);
        let gaps = [limb.gap - step * star, limb.gap + step * star];
        let glow = glows.light(set, caster, limb, gaps);
        let low = direct(gaps[0]) + glow[0];
        let high = direct(gaps[1]) + glow[1];
        let gap_per_length = limb.distance.max(radius).recip() - set.star.centre.z.recip();
        sum.light += (low + high) / 2.0 - 1.0;
        sum.add_slope((high - low) / (2.0 * step * star) * gap_per_length, limb.normal);
    }
}

/// Takes the globes from a set's casters whose light on its mesh needs no texels. The arguments are those of
/// `classify`.
pub(super) fn take_sky(set: &mut CasterSet, allowed: f64, law: &Polynomial, glows: &mut Glows) -> Sky {
    let mut globes: Vec<Caster> = set.casters.extract_if(.., |caster| caster.as_round().is_some()).collect();
    let misses_star = |globe: &mut Caster| matches!(classify(set, from_ref(globe), allowed, law, glows), Need::Nothing);
    let mut aside: Vec<Caster> = globes.extract_if(.., misses_star).collect();
    let mut sky = Sky::CLEAR;
    // Only the hull painter leaves their discs out of the star's, and it takes nothing but triangles.
    let is_triangles =
        |caster: &Caster| MeshSurface::takes_triangles_of(caster, set.casters.len(), set.surface.extent());
    if set.casters.iter().all(is_triangles)
        && let Need::Linear(light, _) = classify(set, &globes, allowed, law, glows)
    {
        sky.light = light;
        aside.append(&mut globes);
    }
    set.casters.append(&mut globes);
    set.casters.sort_by_key(Caster::key);

    let star = set.star.sin_from_origin();
    let disc = |globe: &Caster| -> Option<SkyDisc> {
        let limb = NearLimb::new(&globe.as_round()?.shape, globe.centre());
        let outward = limb.normal.truncate().normalize_or(DVec2::X);
        Some(SkyDisc { id: globe.at.id, outward, gap: limb.gap / star, radius: limb.curve / star })
    };
    Sky { discs: aside.iter().filter_map(disc).collect(), ..sky }
}

/// The least that errs by no more than `allowed` past these casters. `law` is the star's, as a small disc.
pub(super) fn classify(set: &CasterSet, casters: &[Caster], allowed: f64, law: &Polynomial, glows: &mut Glows) -> Need {
    let radius = set.bound();
    let star = set.star.sin_from_origin();
    let mut sum = LinearLight::constant(DVec3::ONE);
    let mut is_touched = false;
    // The globes that touch it, for as long as they have a closed form.
    let mut globes = [0; MOST_GLOBES];
    let mut globe_count = 0;
    let mut has_edge = false;
    let mut is_complex = star > SMALL_STAR;
    for (index, caster) in casters.iter().enumerate() {
        let Some(occluder) = Occluder::new(caster, set, radius) else {
            if caster.touches(&Patch::cube(radius), 0.0) {
                is_complex = true;
                has_edge |= radius > 0.07 * caster.half_penumbra(DVec3::ZERO, radius);
                is_touched = true;
            }
            continue;
        };
        if occluder.misses_star(star) {
            continue;
        }
        if occluder.blacks_out(set, glows) {
            return Need::Linear(LinearLight::constant(DVec3::ZERO), Cause::Umbra);
        }
        sum.error += occluder.terrain_error;
        sum.error += occluder.curvature_error(star, radius);
        has_edge |= sum.error > allowed;
        is_touched = true;
        is_complex = is_complex
            || globe_count == MOST_GLOBES
            || !occluder.is_round_enough(star)
            || !globes[..globe_count].iter().all(|&other| stay_apart(caster, &casters[other], radius));
        if !is_complex {
            globes[globe_count] = index;
            globe_count += 1;
        }
        // Once it needs texels, the loop goes on only to look for an umbra.
        if !is_complex && !has_edge {
            occluder.dim(&mut sum, set, law, glows);
        }
    }
    if !is_touched {
        Need::Nothing
    } else if has_edge {
        Need::Texels(Cause::Edge)
    } else if is_complex {
        Need::Texels(Cause::Complex)
    } else {
        Need::Linear(sum.simplified(radius), Cause::Soft)
    }
}

/// Whether two casters' discs stay apart on the sky within `radius` of the origin.
fn stay_apart(one: &Caster, other: &Caster, radius: f64) -> bool {
    let [(a, a_size), (b, b_size)] = [one, other].map(|caster| {
        let (direction, distance) = caster.centre().normalize_and_length();
        (direction, (caster.bound() + radius) / distance)
    });
    a_size < 0.5 && b_size < 0.5 && a.distance(b) > 1.05 * (a_size + b_size)
}
