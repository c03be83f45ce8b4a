//! A *radial* slice, for a few spheres whose shadows lie apart.
//!
//! Such a shadow depends only on the distance from its axis and the depth along it. So each gets a *strip* of texels
//! over those two, and the lookup takes the strip whose axis is nearest. The shadows may then move as they like, each
//! at its own speed, without a redraw.

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::{
    allocator::{Allocator, Rect, TILE},
    entry::Context,
    redraw::Redraw,
};
use crate::shadow::{
    bin::slice::{BinCache, Drawing, bin_slice},
    caster::{Caster, round::RoundCaster},
    caster_set::CasterSet,
    fit::{
        detail::{Detail, STEEPEST},
        matrix::Fit,
        penumbra::penumbra_texel,
    },
    geometry::{extent::Extent, viewpoint::Viewpoint},
    lookup::MOST_STRIPS,
    paint::list::PaintList,
    surface::Surface,
    tier::round::SMALL_STAR,
};

/// Base coordinates then distort a circle about any axis by less than 1 in 20,000.
const MOST_PERSPECTIVE: f64 = 0.01;
/// From one row of a strip to the next, a penumbra may widen by this share. Filtering then errs by 0.001.
const MOST_WIDENING: f64 = 0.055;
/// The same where the caster just covers the star, since the middle of its shadow then has a kink along the axis.
const MOST_WIDENING_AT_KINK: f64 = 0.002;
/// Half a penumbra is at least this share of the receiver's radius, so that f32 places it to a thousandth.
const SHARPEST: f64 = 2e-4;
/// A strip reaches this far past the widest shadow, which may then grow a little.
const ROOM: f64 = 1.02;

/// One shadow in view.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shadow {
    /// Among the set's casters.
    pub caster: usize,
    /// Its axis and its greatest radius, in base coordinates.
    pub axis: DVec2,
    pub radius: f64,
    /// The part of the picture that it may darken.
    pub rectangle: [u32; 4],
    /// Half the width of its penumbra where that is sharpest, and the longest texel that shows it.
    half_penumbra: f64,
    texel: f64,
}

/// The shadows of a set that a radial slice can hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shadows {
    all: [Shadow; MOST_STRIPS],
    count: usize,
}

impl Shadows {
    /// `None` unless two to four of a set's shadows are in view, and a radial slice is exact for them. A fitted slice
    /// follows one shadow alone just as well.
    pub fn of(set: &CasterSet, view: &Viewpoint, context: &Context) -> Option<Self> {
        let extent = set.surface.extent();
        let is_star_far = set.star.sin_from_origin() < SMALL_STAR && extent.bound < MOST_PERSPECTIVE * extent.source;
        if set.casters.len() < 2 || !is_star_far || !matches!(set.surface, Surface::Globe(_) | Surface::Plane(_)) {
            return None;
        }
        let mut found = Self::default();
        for (index, caster) in set.casters.iter().enumerate() {
            let axis = extent.shadow_centre(caster.centre(), set.star)?;
            let radius = caster.at.shadow_radius(extent.point(axis, -extent.bound)) * (1.0 + MOST_PERSPECTIVE);
            let Some([low, high]) = set.surface.depths_within(axis, radius) else { continue };
            let [far, near] = [low, high].map(|z| extent.point(axis, z));
            let half = DVec2::splat(radius).extend(0.0);
            let Some(rectangle) = view.rectangle(far.min(near) - half, far.max(near) + half) else { continue };

            let half_penumbra = caster.half_penumbra(DVec3::ZERO, extent.bound);
            let texel = penumbra_texel(caster, half_penumbra, context.settings.error_budget / 2.0);
            let slot = found.all.get_mut(found.count).filter(|_| suits_a_strip(caster, half_penumbra, extent))?;
            *slot = Shadow { caster: index, axis, radius, rectangle, half_penumbra, texel };
            found.count += 1;
        }
        let tiles = found.size(context).x;
        let texels = u64::from(tiles) * u64::from(TILE * TILE);
        let fits = tiles <= context.layer.x && context.settings.paint_limit.is_none_or(|limit| 2 * texels <= limit);
        (found.count > 1 && fits && found.lie_apart()).then_some(found)
    }

    pub fn as_slice(&self) -> &[Shadow] {
        &self.all[..self.count]
    }

    /// Whether every point of each is nearer to its own axis than to any other.
    fn lie_apart(&self) -> bool {
        let all = self.as_slice();
        let are_apart = |a: &Shadow, b: &Shadow| -> bool { a.axis.distance(b.axis) > 2.0 * a.radius.max(b.radius) };
        (1..all.len()).all(|last| all[..last].iter().all(|other| are_apart(other, &all[last])))
    }

    fn widest(&self) -> f64 {
        self.as_slice().iter().map(|shadow| shadow.radius).fold(0.0, f64::max)
    }

    /// The tiles of all their strips.
    pub fn size(&self, context: &Context) -> UVec2 {
        let texel = self.as_slice().iter().map(|shadow| shadow.texel).fold(f64::INFINITY, f64::min);
        let texels = ROOM * self.widest() / texel * context.settings.resolution + 1.0;
        UVec2::new((texels / f64::from(TILE)).ceil().min(1e6) as u32 * self.count as u32, 1)
    }
}

/// Whether a caster is a plain sphere, and so far away that one tile's rows hold its shadow at every depth.
fn suits_a_strip(caster: &Caster, half_penumbra: f64, extent: Extent) -> bool {
    let is_sphere = caster.as_terrain().is_none() && caster.as_round().is_some_and(RoundCaster::is_true_sphere);
    let total_widening = 2.0 * extent.bound * caster.at.star_sin / half_penumbra;
    let size_ratio = caster.bound() / half_penumbra;
    let has_kink = (0.95..1.05 * (1.0 + total_widening)).contains(&size_ratio);
    let most = if has_kink { MOST_WIDENING_AT_KINK } else { MOST_WIDENING };
    is_sphere && half_penumbra > SHARPEST * extent.bound && total_widening <= most * f64::from(TILE - 1)
}

pub(crate) struct RadialSlice {
    pub set: CasterSet,
    pub shadows: Shadows,
    /// The strips lie side by side in it.
    pub rect: Rect,
    /// The distance from its axis that the last texel of each strip stands for.
    pub reach: f64,
    /// What the texels show: a set with one caster for each strip.
    pub drawn: CasterSet,
    pub drawn_at: f64,
    pub reason: Redraw,
    pub is_due: bool,
}

impl RadialSlice {
    /// `None` if the atlas has no room for it.
    pub fn new(
        set: &CasterSet,
        shadows: Shadows,
        reason: Redraw,
        allocator: &mut Allocator,
        context: &Context,
    ) -> Option<Self> {
        let rect = allocator.take(shadows.size(context))?;
        let casters = shadows.as_slice().iter().map(|shadow| set.casters[shadow.caster].clone()).collect();
        Some(Self {
            set: set.clone(),
            shadows,
            rect,
            reach: ROOM * shadows.widest(),
            drawn: CasterSet { casters, surface: set.surface.clone(), ..*set },
            drawn_at: context.time,
            reason,
            is_due: true,
        })
    }

    /// Why its texels do not show these shadows, if they do not.
    pub fn outdated_by(&self, set: &CasterSet, shadows: &Shadows, context: &Context) -> Option<Redraw> {
        let now = shadows.as_slice().iter().map(|shadow| (shadow, &set.casters[shadow.caster]));
        let has_same_casters =
            now.clone().map(|(_, caster)| caster.key()).eq(self.drawn.casters.iter().map(Caster::key));
        if !has_same_casters || set.limb_darkening != self.drawn.limb_darkening {
            return Some(Redraw::CastersChanged);
        }
        let extent = set.surface.extent();
        let lean = (set.star.radius + extent.bound) / extent.source;
        let star_growth = (set.star.sin_from_origin() - self.drawn.star.sin_from_origin()).abs();
        let of_surface = extent.drift(&self.drawn.surface.extent());
        let has_drifted = |((shadow, now), then): ((&Shadow, &Caster), &Caster)| -> bool {
            let of_star = star_growth * (now.centre().z + extent.bound);
            let drift = now.reshaped(then) + (now.centre().z - then.centre().z).abs() * lean + of_star + of_surface;
            drift > shadow.detail(context).tolerance || shadow.radius > self.reach
        };
        now.zip(&self.drawn.casters).any(has_drifted).then_some(Redraw::Drifted)
    }

    /// The texels along each strip.
    pub fn strip_texels(&self) -> u32 {
        self.rect.size.x * TILE / self.shadows.count as u32
    }

    /// z over the base coordinates' w, at the first row of texels and at the last.
    pub fn depth_range(&self) -> [f64; 2] {
        let Extent { bound, source } = self.drawn.surface.extent();
        [-bound, bound].map(|z| z / (1.0 - z / source))
    }

    /// Writes its tiles into the paint list. Each strip is a slice on the plane through the star and its own axis.
    pub fn bin(&self, list: &mut PaintList, context: &Context) {
        let extent = self.drawn.surface.extent();
        let [first, last] = self.depth_range();
        let size = UVec2::new(self.strip_texels() / TILE, 1);
        for ((shadow, caster), number) in self.shadows.as_slice().iter().zip(&self.drawn.casters).zip(0..) {
            let aside = shadow.axis.length();
            let radial = DVec3::new(1.0, aside / extent.source, 0.0) / self.reach;
            let depth = DVec3::new(0.0, 1.0 + first / extent.source, -first) / (last - first);
            let perspective = DVec3::new(0.0, -1.0 / extent.source, 1.0);
            let fit = Fit {
                square_from_base: DMat3::from_cols(radial, depth, perspective).transpose(),
                focus: DVec2::X * aside,
                depth: 0.0,
                texels: (size * TILE).as_dvec2(),
            };
            let surface = Surface::along_light(shadow.axis.normalize_or(DVec2::X), extent);
            let drawing = Drawing {
                set: &CasterSet { surface, casters: vec![caster.clone()], ..self.drawn },
                details: &[shadow.detail(context)],
                fit: &fit,
                pages: None,
                rect: Rect { origin: self.rect.origin + UVec2::X * size * number, size, ..self.rect },
                pixel: shadow.texel,
                keeps_unreached_tiles: false,
            };
            bin_slice(&drawing, &mut BinCache::default(), list);
        }
    }
}

impl Shadow {
    /// It holds for any camera, so it allows nothing for the size of a pixel.
    fn detail(&self, context: &Context) -> Detail {
        Detail {
            pixel: self.texel,
            ..Detail::new(self.half_penumbra, STEEPEST, 0.0, context.settings.error_budget / 2.0)
        }
    }
}
