//! Decides whether a receiver needs texels, and works out its light if it does not.

use std::collections::HashMap;

use glam::{DMat3, DVec3};

use super::{
    chords::Disc,
    glows::Glows,
    kinds::Cause,
    round::{NearLimb, SMALL_STAR, round_light},
};
use crate::{
    outline::Loop,
    shadow::{
        fit::{
            caster::{Blocker, Caster},
            coverage::GRAINS,
            lineup::Lineup,
            outline::{Detail, Outline},
            surface::Patch,
        },
        limb::{LimbDarkening, Polynomial},
    },
};

/// An edge that lies along a chord errs by 0.64 over their number. These keep a point within 0.04, which the eye
/// does not tell, and a value with a gradient within 0.004.
const CHORDS: [usize; 2] = [16, 160];
/// Within this many of its radii, the silhouette that a point sees of a mesh is not the one that the star sees.
const NEAR: f64 = 12.0;
/// Light that changes across a receiver by less than this share of itself is constant.
const NO_CHANGE: f64 = 1e-3;

/// Light that is linear in the position, in a light frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Even {
    /// At the receiver's centre.
    pub light: DVec3,
    /// From a position to the change in light.
    pub gradient: DMat3,
    /// A bound on its error.
    pub error: f64,
}

impl Even {
    fn constant(light: DVec3) -> Self {
        Self { light, gradient: DMat3::ZERO, error: 0.0 }
    }

    /// Without its gradient, if that changes too little within `radius`.
    fn levelled(self, radius: f64) -> Self {
        let change = self.gradient.row(1).length() * radius;
        if change > NO_CHANGE * self.light.y {
            self
        } else {
            Self { gradient: DMat3::ZERO, error: self.error + change, ..self }
        }
    }
}

pub(crate) enum Verdict {
    Lit,
    Even(Even, Cause),
    Texels(Cause),
}

/// Outlines by their caster's id and the exponent of their tolerance.
type Outlines = HashMap<(u64, i32), Vec<Outline>>;

/// Holds what receivers can share.
#[derive(Default)]
pub(crate) struct Assessor {
    /// For small stars.
    laws: Vec<(LimbDarkening, Polynomial)>,
    glows: Glows,
    /// Those of this frame, and of the one before.
    outlines: [Outlines; 2],
}

impl Assessor {
    pub fn next_frame(&mut self) {
        self.outlines.swap(0, 1);
        self.outlines[0].clear();
        self.laws.truncate(crate::shadow::frame::MAX_STARS);
    }

    fn law(&mut self, limb_darkening: LimbDarkening) -> Polynomial {
        self.laws.iter().find(|known| known.0 == limb_darkening).map(|known| known.1).unwrap_or_else(|| {
            self.laws.insert(0, (limb_darkening, limb_darkening.projected(0.0)));
            self.laws[0].1
        })
    }

    /// The cheapest verdict that errs by no more than `allowed`.
    pub fn assess(&mut self, lineup: &Lineup, allowed: f64) -> Verdict {
        let (radius, star, far) = (lineup.surface.bound, lineup.star_sin(), lineup.star.centre.z);
        let mut even = Even::constant(DVec3::ONE);
        let mut touching: Vec<&Caster> = Vec::new();
        let (mut tangled, mut sharp) = (star > SMALL_STAR, false);
        for caster in &lineup.casters {
            let Blocker::Ellipsoid(shape, air, _) = &caster.blocker else {
                let cube = Patch { centre: DVec3::ZERO, edges: DVec3::AXES.map(|axis| axis * radius) };
                if caster.touches(&cube, 0.0) {
                    (tangled, sharp) = (true, sharp || radius > 0.07 * caster.blur(DVec3::ZERO, radius));
                    touching.push(caster);
                }
                continue;
            };
            let limb = NearLimb::new(shape, caster.centre());
            let mut swing = limb.swing(radius) + 2.0 * radius / far;
            let mut rough = 0.0;
            if let Some(terrain) = &caster.terrain {
                // The ground under a point may be at any of its heights, and so may its horizon.
                let reach = terrain.heights().map(f64::abs).into_iter().fold(0.0, f64::max);
                swing += limb.swing(reach)
                    + 2.0 * (2.0 * reach / shape.radius).sqrt() * f64::from(lineup.horizon(caster).is_some());
                swing += terrain.slope() * f64::from(caster.centre().length() < caster.bound() + radius);
                // A limb is seldom half as far out as its highest peak.
                rough = 0.35 * reach / caster.blur(DVec3::ZERO, radius);
            }
            if limb.gap - swing > star {
                continue;
            }
            if limb.gap + swing < -star * limb.stretch * limb.stretch {
                let [glow] = self.glows.light(lineup, caster, &limb, [limb.gap + swing]);
                if air.is_none() || glow.max_element() < 1e-12 {
                    return Verdict::Even(Even::constant(DVec3::ZERO), Cause::Umbra);
                }
            }
            even.error += rough;
            swing = if caster.terrain.is_some() { limb.swing(radius) + 2.0 * radius / far } else { swing };
            // In radii of the star: the caster's size, and how far the receiver reaches across the penumbra.
            let (k, reach) = (limb.curve / star, swing / star);
            // Light curves by up to 1.3 across the penumbra and as much around it, and a line through two points
            // errs by a quarter of that. A caster as large as the star has a kink in the middle of its shadow.
            let kinked = (k - 1.0).abs() < 0.3 && k + limb.gap / star < 0.3 + reach;
            // Nor can it take more than it covers from the receiver's nearest point.
            let largest = caster.bound() / caster.blur(DVec3::ZERO, radius);
            even.error += (0.7 * reach * reach + if kinked { 0.25 * reach } else { 0.0 }).min(2.6 * largest * largest);
            // A flattened limb curves otherwise than a circle, which matters less the straighter it is.
            tangled |= (limb.stretch - 1.0) * k.min(k.recip()) > 0.005;
            tangled |= !touching.iter().all(|other| apart(caster, other, radius));
            touching.push(caster);
            sharp |= even.error > allowed;
            if tangled || sharp {
                continue;
            }
            if radius == 0.0 {
                let (law, [glow]) =
                    (self.law(lineup.limb_darkening), self.glows.light(lineup, caster, &limb, [limb.gap]));
                even.light += round_light(&law, k, (limb.gap / star).max(-2.0 * k)) + glow - 1.0;
                continue;
            }
            let step = (std::f64::consts::FRAC_1_SQRT_2 * reach).clamp(1e-4, 1.0);
            let gaps = [limb.gap - step * star, limb.gap + step * star];
            let (law, glows) = (self.law(lineup.limb_darkening), self.glows.light(lineup, caster, &limb, gaps));
            let [low, high] = [0, 1].map(|end| round_light(&law, k, (gaps[end] / star).max(-2.0 * k)) + glows[end]);
            let slope = (high - low) / (2.0 * step * star) * (limb.distance.max(radius).recip() - far.recip());
            even.light += (low + high) / 2.0 - 1.0;
            even.gradient += DMat3::from_cols(slope * limb.normal.x, slope * limb.normal.y, slope * limb.normal.z);
        }
        match (touching.is_empty(), sharp, tangled) {
            (true, ..) => Verdict::Lit,
            (_, true, _) => Verdict::Texels(Cause::Edge),
            (_, _, true) => Verdict::Texels(Cause::Tangled),
            _ => Verdict::Even(even.levelled(radius), Cause::Soft),
        }
    }

    /// About the mean over a receiver's disc. Averaging over that is much like widening the star by it.
    ///
    /// What its own other part hides is left out, as it belongs to how it looks.
    pub fn mean(&mut self, lineup: &Lineup, receiver: u64) -> Even {
        let (radius, star, law) = (lineup.surface.bound, lineup.star_sin(), self.law(lineup.limb_darkening));
        let one = |caster: &Caster| -> DVec3 {
            let Blocker::Ellipsoid(shape, ..) = &caster.blocker else {
                let loops = self.outline(caster, radius.max(caster.blur(DVec3::ZERO, 0.0)), 0.1);
                return Disc::new(lineup, DVec3::ZERO, radius, CHORDS[0]).light(&law, &[(caster, loops)]);
            };
            let limb = NearLimb::new(shape, caster.centre());
            // Near the ground the limb is close, but it is the star's height that counts.
            let widened = star.hypot(radius / limb.distance.max(radius).max(1e-2 * shape.radius));
            let gap = limb.gap / widened;
            let [glow] = self.glows.light(lineup, caster, &limb, [limb.gap]);
            if gap < 1.0 { round_light(&law, limb.curve / widened, gap) + glow } else { DVec3::ONE }
        };
        let light: DVec3 = lineup.casters.iter().filter(|caster| caster.id != receiver).map(one).product();
        Even::constant(light.clamp(DVec3::ZERO, DVec3::ONE))
    }

    /// The best that can be done without texels, for any casters.
    pub fn approximate(&mut self, lineup: &Lineup, receiver: u64) -> Even {
        let (radius, blur) = (lineup.surface.bound, lineup.sharpest());
        if radius > blur {
            return Even { error: 1.0, ..self.mean(lineup, receiver) };
        }
        let mut light_at = self.tracer(lineup, blur);
        // The corners of a tetrahedron give a value and a gradient.
        let side = 0.5 * radius;
        let mut even = Even { error: 0.004 + 0.7 * (radius / blur).powi(2), ..Even::constant(DVec3::ZERO) };
        for corner in [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(DVec3::from) {
            let light = light_at(corner * side);
            even.light += light / 4.0;
            even.gradient += DMat3::from_cols(light * corner.x, light * corner.y, light * corner.z) / (4.0 * side);
        }
        even.levelled(radius)
    }

    /// The light at the centre of a receiver without a size. `None` where chords would err by over 0.01: behind rings
    /// or mountains, or close behind a mesh or sheet.
    pub fn at_centre(&mut self, lineup: &Lineup) -> Option<DVec3> {
        let needs_rays = |caster: &Caster| -> bool {
            match caster.blocker {
                Blocker::Ellipsoid(..) => caster.terrain.is_some(),
                Blocker::Rings(_) => true,
                Blocker::Outline(..) => caster.centre().z < NEAR * caster.bound(),
            }
        };
        match self.assess(lineup, 0.003) {
            Verdict::Lit => Some(DVec3::ONE),
            Verdict::Even(even, _) => Some(even.light),
            _ if lineup.casters.iter().any(needs_rays) => None,
            _ => Some(self.tracer(lineup, lineup.sharpest())(DVec3::ZERO)),
        }
    }

    /// Finds the light at points along chords, where the sharpest penumbra is twice `blur` wide.
    fn tracer(&mut self, lineup: &Lineup, blur: f64) -> impl FnMut(DVec3) -> DVec3 {
        let sin = lineup.star_sin().min(0.9);
        let law = lineup.limb_darkening.projected(sin / (1.0 - sin * sin).sqrt());
        let casters: Vec<(&Caster, Vec<Loop>)> =
            lineup.casters.iter().map(|caster| (caster, self.outline(caster, blur, 0.002))).collect();
        move |point| Disc::new(lineup, point, 0.0, CHORDS[1]).light(&law, &casters) + self.glow(lineup, point)
    }

    /// The light that the casters' air bends toward a point.
    pub fn glow(&mut self, lineup: &Lineup, point: DVec3) -> DVec3 {
        let bent = |caster: &Caster| -> Option<DVec3> {
            let Blocker::Ellipsoid(shape, Some(_), _) = &caster.blocker else { return None };
            let limb = NearLimb::new(shape, caster.centre() - point);
            Some(self.glows.light(lineup, caster, &limb, [limb.gap])[0])
        };
        lineup.casters.iter().filter_map(bent).sum()
    }

    /// A caster's loops in the light frame, off by no more than a share of `blur`.
    fn outline(&mut self, caster: &Caster, blur: f64, share: f64) -> Vec<Loop> {
        let Blocker::Outline(source, scale) = &caster.blocker else { return Vec::new() };
        let exponent = (share * blur).clamp(1e-6 * caster.bound(), caster.bound()).log2().floor();
        let (key, [now, before]) = ((caster.id, exponent as i32), &mut self.outlines);
        let known = now.entry(key).or_insert_with(|| before.remove(&key).unwrap_or_default());
        let detail = Detail { tolerance: exponent.exp2(), grain: exponent.exp2() / share / GRAINS };
        let outline = Outline::reuse(known, caster, source, *scale, detail);
        // One for each star is enough.
        known.insert(0, outline);
        known.truncate(crate::shadow::frame::MAX_STARS);
        known[0].placed(caster, *scale).into_iter().flatten().collect()
    }
}

/// Whether two casters' discs stay apart on the sky within `radius` of the origin.
fn apart(a: &Caster, b: &Caster, radius: f64) -> bool {
    let [(one, first), (two, second)] = [a, b].map(|caster| {
        let (direction, distance) = caster.centre().normalize_and_length();
        (direction, (caster.bound() + radius) / distance)
    });
    first < 0.5 && second < 0.5 && one.distance(two) > 1.05 * (first + second)
}
