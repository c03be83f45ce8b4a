//! Works light out on the CPU, for receivers without texels and for the light meter.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use super::{
    chords::{Outlined, light_past, star_disc},
    classify::{Need, classify, take_sky},
    glows::Glows,
    kinds::Cause,
    linear::LinearLight,
    round::{NearLimb, round_light},
};
use crate::shadow::{
    cache::entry::SliceKey,
    caster::{Caster, outline::Outline},
    caster_set::CasterSet,
    fit::detail::{Detail, GRAINS},
    frame::MAX_STARS,
    hull::sky::Sky,
    limb::{LimbDarkening, Polynomial},
    shade::Shade,
};

/// An edge that lies along a chord errs by 0.64 over their number. These keep a body under a pixel within 0.04, which
/// the eye does not tell.
const FEW_CHORDS: usize = 16;
/// And these keep any other within 0.004.
const MANY_CHORDS: usize = 160;

/// Outlines by their caster's id and the exponent of their tolerance.
type Outlines = HashMap<(u64, i32), Vec<Outline>>;

/// It holds the tables and outlines that receivers can share.
#[derive(Default)]
pub(crate) struct CpuLight {
    /// For small stars.
    laws: Vec<(LimbDarkening, Polynomial)>,
    /// The last law that `linear_darkening` was asked for, with its tangent and the answer.
    darkening: Option<(LimbDarkening, f64, DVec2)>,
    glows: Glows,
    outlines: Outlines,
    last_outlines: Outlines,
}

impl CpuLight {
    /// Forgets what the last frame did not use.
    pub fn next_frame(&mut self) {
        std::mem::swap(&mut self.outlines, &mut self.last_outlines);
        self.outlines.clear();
        self.laws.truncate(MAX_STARS);
    }

    fn law(&mut self, limb_darkening: LimbDarkening) -> Polynomial {
        if let Some((_, law)) = self.laws.iter().find(|known| known.0 == limb_darkening) {
            return *law;
        }
        self.laws.insert(0, (limb_darkening, limb_darkening.projected(0.0)));
        self.laws[0].1
    }

    /// The u of I = 1 - u(1 - μ) in red and in green, for a star whose radius has this tangent. That law has the same
    /// ratio of centre to mean as the star's.
    pub fn linear_darkening(&mut self, law: LimbDarkening, tangent: f64) -> DVec2 {
        self.darkening.take_if(|known| known.0 != law || (known.1 - tangent).abs() > 0.002);
        let centre = || -> DVec2 { law.projected(tangent).into_iter().sum::<DVec3>().truncate() };
        self.darkening.get_or_insert_with(|| (law, tangent, (3.0 - 3.0 / centre()).clamp(DVec2::ZERO, DVec2::ONE))).2
    }

    /// The least that a receiver needs to err by no more than `allowed`.
    pub fn classify(&mut self, set: &CasterSet, allowed: f64) -> Need {
        let law = self.law(set.limb_darkening);
        classify(set, &set.casters, allowed, &law, &mut self.glows)
    }

    /// Takes the far globes from the casters of a mesh, as far as that errs by no more than `allowed`.
    pub fn take_sky(&mut self, set: &mut CasterSet, allowed: f64) -> Sky {
        let law = self.law(set.limb_darkening);
        take_sky(set, allowed, &law, &mut self.glows)
    }

    /// About the mean over a receiver's disc. Averaging over that is much like widening the star by it.
    ///
    /// What its own other part hides is left out, as it belongs to how it looks.
    pub fn mean(&mut self, set: &CasterSet, receiver: u64) -> LinearLight {
        let others = set.casters.iter().filter(|caster| caster.at.id != receiver);
        let light: DVec3 = others.map(|caster| self.mean_past(set, caster)).product();
        LinearLight::constant(light.clamp(DVec3::ZERO, DVec3::ONE))
    }

    fn mean_past(&mut self, set: &CasterSet, caster: &Caster) -> DVec3 {
        let radius = set.bound();
        let law = self.law(set.limb_darkening);
        let Some(round) = caster.as_round() else {
            let outlined = self.outlined(caster, radius.max(caster.half_penumbra(DVec3::ZERO, 0.0)), 0.1);
            return light_past(&star_disc(set, DVec3::ZERO, radius, FEW_CHORDS), &law, &[outlined]);
        };
        let limb = NearLimb::new(&round.shape, caster.centre());
        // Near the ground the limb is close, but it is the star's height that counts.
        let distance = limb.distance.max(radius).max(1e-2 * round.shape.radius);
        let wide_star = set.star.sin_from_origin().hypot(radius / distance);
        let gap = limb.gap / wide_star;
        if gap >= 1.0 {
            return DVec3::ONE;
        }
        let [glow] = self.glows.light(set, caster, &limb, [limb.gap]);
        round_light(&law, limb.curve / wide_star, gap) + glow
    }

    /// The light on a receiver for whose slice the atlas has no room.
    pub fn without_room(&mut self, key: SliceKey, set: &CasterSet) -> Shade {
        let light = match set.surface.as_mesh() {
            Some(mesh) => {
                let mean = self.mean(set, key.receiver).light * mesh.sky.light.light;
                LinearLight { error: 1.0, ..LinearLight::constant(mean) }
            }
            None => self.approximate(set, key.receiver),
        };
        Shade::without_texels(key, set, &light, Cause::NoRoom)
    }

    /// The best that can be done without texels, for any casters.
    fn approximate(&mut self, set: &CasterSet, receiver: u64) -> LinearLight {
        let radius = set.bound();
        let half_penumbra = set.least_half_penumbra();
        if radius > half_penumbra {
            return LinearLight { error: 1.0, ..self.mean(set, receiver) };
        }
        let mut light_at = self.by_chords(set, half_penumbra);
        // The corners of a tetrahedron give a value and a gradient.
        let side = 0.5 * radius;
        let mut sum =
            LinearLight { error: 0.004 + 0.7 * (radius / half_penumbra).powi(2), ..LinearLight::constant(DVec3::ZERO) };
        for corner in [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(DVec3::from) {
            let light = light_at(corner * side);
            sum.light += light / 4.0;
            sum.add_slope(light / (4.0 * side), corner);
        }
        sum.simplified(radius)
    }

    /// The light at the centre of a receiver without a size. `None` where that needs rays.
    pub fn at_centre(&mut self, set: &CasterSet) -> Option<DVec3> {
        match self.classify(set, 0.003) {
            Need::Nothing => Some(DVec3::ONE),
            Need::Linear(linear, _) => Some(linear.light),
            Need::Texels(_) => {
                let suits_chords = set.casters.iter().all(|caster| caster.kind().suits_chords(&caster.at));
                suits_chords.then(|| self.by_chords(set, set.least_half_penumbra())(DVec3::ZERO))
            }
        }
    }

    /// Gives the light at points, where the sharpest penumbra is twice `half_penumbra` wide.
    fn by_chords(&mut self, set: &CasterSet, half_penumbra: f64) -> impl FnMut(DVec3) -> DVec3 {
        let law = set.law_on_disc();
        let casters: Vec<Outlined> =
            set.casters.iter().map(|caster| self.outlined(caster, half_penumbra, 0.002)).collect();
        move |point| light_past(&star_disc(set, point, 0.0, MANY_CHORDS), &law, &casters) + self.glow(set, point)
    }

    /// The light that the casters' air bends toward a point.
    pub fn glow(&mut self, set: &CasterSet, point: DVec3) -> DVec3 {
        let bent = |caster: &Caster| -> Option<DVec3> {
            let round = caster.as_round().filter(|round| round.refraction.is_some())?;
            let limb = NearLimb::new(&round.shape, caster.centre() - point);
            Some(self.glows.light(set, caster, &limb, [limb.gap])[0])
        };
        set.casters.iter().filter_map(bent).sum()
    }

    /// A caster with its outline, which is off by no more than a share of `half_penumbra`.
    fn outlined<'a>(&mut self, caster: &'a Caster, half_penumbra: f64, share: f64) -> Outlined<'a> {
        // Tolerances are powers of two, so that receivers at about the same distance share an outline.
        let exponent = (share * half_penumbra).clamp(1e-6 * caster.bound(), caster.bound()).log2().floor();
        let detail = Detail { tolerance: exponent.exp2(), grain: exponent.exp2() / share / GRAINS, pixel: 0.0 };
        let key = (caster.at.id, exponent as i32);
        let known = self.outlines.entry(key).or_insert_with(|| self.last_outlines.remove(&key).unwrap_or_default());
        let Some(outline) = caster.kind().outline(&caster.at, detail, known) else { return (caster, Vec::new()) };
        let loops = outline.placed(&caster.at).into_iter().flatten().collect();
        // One for each star is enough.
        known.insert(0, outline);
        known.truncate(MAX_STARS);
        (caster, loops)
    }
}
