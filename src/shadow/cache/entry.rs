//! One slice from frame to frame: when it must be fitted again, and when redrawn. `drawing` has how it is drawn.

use glam::{DVec2, UVec2};

use super::{
    allocator::{Rect, TILE},
    paged::Paged,
    redraw::Redraw,
    sleep::{Carriage, Rest, SLEEP_FRAMES},
};
use crate::shadow::{
    bin::slice::BinCache,
    body::Part,
    caster_set::CasterSet,
    fit::{
        cell::Cell,
        coverage::{Coverage, Query},
        crowd::CROWD,
        detail::Detail,
        matrix::Fit,
    },
    frame::Settings,
    geometry::viewpoint::Viewpoint,
    pages::ground,
    surface::Surface,
};

/// The slack of a coverage, as a share of the picture and of each shadow. It widens a shadow's area by 8%, and lasts a
/// camera that turns through its field in 5 s for 12 frames.
pub(super) const COVERAGE_SLACK: f64 = 0.04;
/// The slack of a fit. A coverage is replaced when the view has used up its slack, and the new one
/// again has slack around the view. So a fit needs twice `COVERAGE_SLACK` to hold even the next
/// coverage. This holds two, for 23% more texels.
pub(super) const FIT_SLACK: f64 = 0.11;
/// A fit leaves room for each shadow to go on moving for this many frames, which bounds the refits of steady
/// motion to one frame in as many.
const LOOK_AHEAD_FRAMES: f64 = 12.0;
/// A slice follows its shadows once they would force a redraw within this many frames. Slower ones cost too little to
/// redraw, and leave their receivers' uniforms as they are.
const SLIDE_FRAMES: f64 = 32.0;
/// A shadow is among the sharpest while its tolerance is at most this many times the least.
const SHARPEST: f64 = 16.0;
/// A camera inside its receiver can ask for any resolution. A slice gets at most this many texels per pixel:
/// what a volume asks for a full picture, (2.5 / 0.65)² = 15, with the slack of a fit on all four sides, 1.22² = 1.5.
const MOST_TEXELS: f64 = 24.0;
/// A fit that needs this many times the texels along a side that it can get gives way to pages.
const STARVED: f64 = 1.25;
/// So does one that would paint more than this many texels, and this many times as many as pages would.
const MANY_TEXELS: f64 = 512.0 * 512.0;
const WASTE: f64 = 3.0;
/// A slice sleeps until its shadows may have moved by this share of a pixel, or of what is left of their tolerance.
const LEEWAY: f64 = 0.125;
/// A crowd's may take this share of what is left, since it costs a millisecond to wake.
const CROWD_LEEWAY: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SliceKey {
    pub camera: usize,
    pub receiver: u64,
    pub part: Part,
    pub star: u64,
}

/// What a slice's texels show.
pub(crate) struct Drawn {
    pub set: CasterSet,
    /// For each of its casters.
    pub(super) tolerances: Vec<f64>,
    pub time: f64,
    pub reason: Redraw,
    /// The texels that it took.
    pub texels: u64,
    /// How far the fit has followed the shadows since, in base coordinates.
    pub(super) slid: DVec2,
    /// The surface that its oldest texels were painted for. Only the receiver's own shadows can be older than `set`.
    pub(super) oldest: Surface,
}

/// What stays the same for all slices of a frame.
pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    /// The tiles of one layer of the atlas.
    pub layer: UVec2,
    /// Whether the clock has moved. If not, a caster that moves has been put elsewhere, and is not followed.
    pub clock_runs: bool,
    pub time: f64,
}

/// A shaded receiver in view. It has a fit while any of its shadows is in view too.
pub(crate) struct CachedSlice {
    pub set: CasterSet,
    /// In the set's light frame.
    pub view: Viewpoint,
    pub coverage: Coverage,
    /// The set that `coverage` was found for.
    covered: CasterSet,
    pub fit: Option<Fit>,
    /// Whether its texels are pages. They are cut anew for each drawing, and come with their own fit.
    pub(super) is_paged: bool,
    pub paged: Option<Paged>,
    /// It outlasts a refit, so that new pages may be the old ones.
    pub(super) last_pages_fit: Option<Fit>,
    /// Its texels along a side as a share of those that it needs, as far as the limit on painting decides.
    pub share: f64,
    pub rect: Option<Rect>,
    pub drawn: Option<Drawn>,
    /// Why it must be drawn in this frame.
    pub redraw: Option<Redraw>,
    /// The greatest drift of a shadow since it was drawn, over that shadow's tolerance. Past 1 it is due.
    pub drift_error: f64,
    /// How far its shadows have slid since `set` while it sleeps, in base coordinates. Its lookup follows them.
    pub(super) carried: DVec2,
    pub(super) bin_cache: BinCache,
}

pub(super) fn query<'a>(set: &'a CasterSet, view: &'a Viewpoint, slack: f64, settings: &Settings) -> Query<'a> {
    Query {
        star: set.star,
        casters: &set.casters,
        view,
        slack,
        expected_motion: &[],
        error_budget: settings.error_budget,
    }
}

fn cover(set: &CasterSet, view: &Viewpoint, slack: f64, expected_motion: &[f64], settings: &Settings) -> Coverage {
    set.surface.cover(&Query { expected_motion, ..query(set, view, slack, settings) })
}

impl CachedSlice {
    pub fn new(set: CasterSet, view: Viewpoint, context: &Context) -> Self {
        let mut slice = Self {
            coverage: cover(&set, &view, COVERAGE_SLACK, &[], context.settings),
            covered: set.clone(),
            set,
            view,
            fit: None,
            is_paged: false,
            paged: None,
            last_pages_fit: None,
            share: 1.0,
            rect: None,
            drawn: None,
            redraw: None,
            drift_error: 0.0,
            carried: DVec2::ZERO,
            bin_cache: BinCache::default(),
        };
        slice.refit(&[], DVec2::ZERO, context);
        slice
    }

    /// Follows its set, which was `last`, and sets `redraw` if it must be drawn. It does the least that keeps the light
    /// right:
    ///
    /// 1. If its shadows move together, the matrix slides with them.
    /// 2. If they or the view have left the coverage's margins, it finds a new coverage.
    /// 3. If the fit no longer suits that coverage, it is fitted again and redrawn.
    /// 4. Else it is redrawn if a caster has changed, or a shadow has drifted by its tolerance.
    ///
    /// Afterwards, `packing` may add a redraw to move it, and `budget` may put off one for drift. While
    /// it sleeps, this is not called.
    ///
    /// If it may sleep from now on, it returns how far its shadows may move unwatched.
    pub fn update(&mut self, last: &CasterSet, view: Viewpoint, context: &Context) -> Option<Rest> {
        self.view = view;
        self.carried = DVec2::ZERO;
        self.redraw = None;
        self.drift_error = 0.0;

        let is_same_surface = self.set.surface.drift(&last.surface).is_some();
        let step = (is_same_surface && context.clock_runs).then(|| self.slide(last)).flatten();
        let slid = step.is_some();
        // A fit that outlives a caster would hold the place of its shadow for nothing.
        let is_uncovered = self.set.has_lost_caster(last) || !self.coverage_holds();
        if is_uncovered {
            self.cover_anew(COVERAGE_SLACK, context.settings);
        }
        if is_same_surface && is_uncovered && self.set.surface.as_mesh().is_some() {
            // A mesh's pages hold no more than their coverage did, so they cannot wait.
            self.measure_drift();
            self.redraw.get_or_insert(Redraw::Refitted);
            self.drift_error = f64::INFINITY;
            return None;
        }
        if !is_same_surface || ((slid || is_uncovered) && !self.fit_holds(context.settings)) {
            let expected =
                |drift: f64| -> f64 { if drift.is_finite() && !slid { drift * LOOK_AHEAD_FRAMES } else { 0.0 } };
            let expected_motion: Vec<f64> = self.set.drifts(last, DVec2::ZERO).map(expected).collect();
            self.refit(&expected_motion, step.unwrap_or_default() * LOOK_AHEAD_FRAMES, context);
            return None;
        }
        self.measure_drift();
        if self.redraw.is_some() { None } else { self.rest(last, step) }
    }

    pub(super) fn cover_anew(&mut self, slack: f64, settings: &Settings) {
        self.coverage = cover(&self.set, &self.view, slack, &[], settings);
        self.covered.clone_from(&self.set);
    }

    /// Moves the fit with the shadows, if they move together and fast. Pages follow their sharpest shadows, whatever
    /// the others do. Returns its step, if it moved.
    fn slide(&mut self, last: &CasterSet) -> Option<DVec2> {
        if !self.set.surface.can_slide() {
            return None;
        }
        let tolerance = self.tolerances().fold(f64::INFINITY, f64::min);
        let loosest = if self.is_paged { SHARPEST * tolerance } else { f64::MAX };
        let step = self.set.common_step(last, self.tolerances().map(|own| own <= loosest.min(f64::MAX)));
        let step = step.filter(|step| step.length() * SLIDE_FRAMES > tolerance);
        let (step, fit, drawn) = (step?, self.fit.as_mut()?, self.drawn.as_mut()?);
        fit.focus += step;
        drawn.slid += step;
        Some(step)
    }

    /// Whether the view, the surface and every shadow are within the coverage's margins.
    fn coverage_holds(&self) -> bool {
        let Some(margins) = &self.coverage.margins else { return false };
        let Some(surface_drift) = self.set.surface.drift(&self.covered.surface) else { return false };
        let mut shadows = self.set.indices_in(&self.covered).zip(self.set.drifts(&self.covered, DVec2::ZERO));
        // Pages on a mesh turn with it, so its turn moves the eye against them.
        let turn = if self.set.surface.as_mesh().is_some() { surface_drift.turn } else { 0.0 };
        margins.hold_view(&self.view, surface_drift.shape + turn)
            && shadows.all(|(index, drift)| index.is_some_and(|index| drift <= margins.shadow_margins[index]))
    }

    /// The same for another view of shadows that have not moved.
    pub fn covers(&self, view: &Viewpoint) -> bool {
        let Some(margins) = &self.coverage.margins else { return false };
        self.set.surface.drift(&self.covered.surface).is_some_and(|drift| margins.hold_view(view, drift.shape))
    }

    /// Whether the fit holds the coverage, finely enough, and without much waste.
    fn fit_holds(&self, settings: &Settings) -> bool {
        let cells: Vec<&Cell> = self.coverage.cells.iter().collect();
        let Some(fit) = self.fit.as_ref().filter(|_| !cells.is_empty()) else { return false };
        if self.is_paged {
            let holds = |paged: &Paged| ground::hold(&paged.pages, fit, &cells, paged.coarseness / settings.resolution);
            return self.paged.as_ref().is_some_and(holds);
        }
        let Some(filled) = fit.filled_by(&cells) else { return false };
        let needs = fit.needs(&cells);
        // A fresh fit leaves up to two radii of room on each side of a moving shadow, which is 9 times
        // the shadow's area.
        // So it is wasteful only from 12 times the texels that are needed, and never for under 16 tiles.
        let is_wasteful = fit.texels.element_product() >= 12.0 * filled * needs.element_product() + 64.0 * 64.0;
        // Texels 5% too coarse err by 10% more, which the budget's rounding covers. Under a shadow that slides, the
        // cells fall anew each time, and what they ask for wavers by a fifth.
        let has_slid = self.drawn.as_ref().is_some_and(|drawn| drawn.slid != DVec2::ZERO);
        let is_fine_enough = needs.cmple(fit.texels * if has_slid { 1.25 } else { 1.05 }).all();
        is_fine_enough && !is_wasteful
    }

    /// `expected_motion` is how far each shadow is expected to move, and `expected_slide` how far the fit is.
    fn refit(&mut self, expected_motion: &[f64], expected_slide: DVec2, context: &Context) {
        self.fit = None;
        if !self.coverage.cells.is_empty() {
            let roomy = cover(&self.set, &self.view, FIT_SLACK, expected_motion, context.settings);
            // As the fit slides on, parts of a shadow come onto a small receiver that now lie beside it.
            let ahead = match &roomy.cells[..] {
                [cell] => Some(cell.shifted(-expected_slide.clamp_length_max(self.set.bound()))),
                _ => None,
            };
            let cells: Vec<&Cell> = self.coverage.cells.iter().chain(&roomy.cells).chain(&ahead).collect();
            self.fit = Fit::new(&cells, &self.view, (context.layer * TILE).as_dvec2());
        }
        self.paged = None;
        self.is_paged =
            self.set.surface.as_mesh().is_some() || (self.set.surface.has_pages() && self.needs_pages(context));
        self.redraw = Some(if self.drawn.is_some() { Redraw::Refitted } else { Redraw::New });
    }

    /// Whether one matrix cannot hold its shadows: some end low in the air, they need more texels than it can get, or
    /// most of its texels would be far finer than they need be.
    fn needs_pages(&self, context: &Context) -> bool {
        let resolution = context.settings.resolution;
        let sizes = self.wanted_tiles(resolution).zip(self.plain_size(resolution, f64::INFINITY, context.layer));
        let is_starved =
            sizes.is_some_and(|(wanted, size)| (wanted * self.share).cmpgt((size + 1).as_dvec2() * STARVED).any());
        let texels = self.fit.map(|fit| fit.texels_in(&self.coverage.cells));
        let is_wasteful = texels.is_some_and(|[even, fitted]| even > MANY_TEXELS.max(WASTE * fitted));
        is_starved || is_wasteful || self.coverage.cells.iter().any(|cell| cell.ceiling < 1.0)
    }

    /// How its texels lie, where they are, and what they show, if it has any.
    pub fn texels(&self) -> Option<(&Fit, Rect, &Drawn)> {
        Some((self.fit.as_ref()?, self.rect?, self.drawn.as_ref()?))
    }

    pub fn has_lost_triangles(&self) -> bool {
        self.paged.as_ref().is_some_and(|paged| paged.pages.has_lost_triangles)
    }

    /// Compares the set with what the texels show, and sets `drift_error` and `redraw`.
    fn measure_drift(&mut self) {
        let Some(drawn) = &self.drawn else { return };
        let mut casters_changed = self.set.has_lost_caster(&drawn.set);
        let mut error = self.turn_error(drawn);
        // A shadow that has jumped out of sight is still in the texels.
        let tolerances = self.tolerances().zip(self.set.indices_in(&drawn.set)).map(|(now, index)| match index {
            Some(index) if now.is_infinite() => drawn.tolerances[index],
            _ => now,
        });
        for (drift, tolerance) in self.set.drifts(&drawn.set, drawn.slid).zip(tolerances) {
            casters_changed |= drift.is_infinite() && tolerance.is_finite();
            error = error.max(drift / tolerance);
        }
        self.drift_error = error;
        if casters_changed {
            self.redraw = Some(Redraw::CastersChanged);
        } else if error > 1.0 {
            self.redraw = Some(Redraw::Drifted);
        }
    }

    /// How far the receiver has turned under its oldest texels, over the tolerance for that.
    pub(super) fn turn_error(&self, drawn: &Drawn) -> f64 {
        self.set.surface.drift(&drawn.oldest).map_or(f64::INFINITY, |drift| drift.turn / self.coverage.turn_tolerance)
    }

    /// How far its shadows may move unwatched, if they have been slow enough since `last`. Those of a crowd may also go
    /// on together as they did by `step`.
    fn rest(&self, last: &CasterSet, step: Option<DVec2>) -> Option<Rest> {
        let is_crowd = self.set.casters.len() >= CROWD;
        let margins = self.coverage.margins.as_ref().filter(|_| step.is_none() || is_crowd)?;
        let pixel = self.set.surface.pixel_length(&self.view);
        let tolerance = self.tolerances().fold(self.coverage.turn_tolerance, f64::min);
        let share = if is_crowd { CROWD_LEEWAY } else { LEEWAY };
        let leeway = (LEEWAY * pixel).min(share * tolerance * (1.0 - self.drift_error));
        let turn = self.set.surface.drift(&last.surface)?.turn;
        let mut steps = self.set.drifts(last, step.unwrap_or_default()).chain([turn]);
        let Some(step) = step else {
            return steps.all(|step| step * SLEEP_FRAMES < leeway).then_some(Rest {
                leeway,
                carriage: None,
                pictures: None,
            });
        };

        // Each such step changes their shapes as much again, and takes them nearer to the coverage's margins.
        let used = self.set.indices_in(&self.covered).zip(self.set.drifts(&self.covered, DVec2::ZERO));
        let margin = used.map(|(index, drift)| index.map_or(0.0, |index| margins.shadow_margins[index] - drift));
        let (now, then) = (self.set.casters.first()?, last.casters.first()?);
        let moved =
            self.set.light_from_world.transpose() * now.centre() - last.light_from_world.transpose() * then.centre();
        let most_steps =
            (leeway / steps.fold(0.0, f64::max)).min(margin.fold(f64::INFINITY, f64::min) / moved.length());
        let carriage = Carriage { leader: now.at.id, moved, step, most_steps };
        (most_steps > 0.5).then_some(Rest { leeway, carriage: Some(carriage), pictures: None })
    }

    /// How closely each caster's shadow must be drawn.
    pub(super) fn details(&self) -> impl Iterator<Item = Detail> {
        self.set
            .indices_in(&self.covered)
            .map(|index| index.map_or(Detail::EXACT, |index| self.coverage.details[index]))
    }

    pub(super) fn tolerances(&self) -> impl Iterator<Item = f64> {
        self.details().map(|detail| detail.tolerance)
    }

    /// The surface that the texels lie on now.
    pub fn surface_of_texels<'a>(&'a self, drawn: &'a Drawn) -> &'a Surface {
        if self.set.surface.body_axes().is_some() { &self.set.surface } else { &drawn.set.surface }
    }

    /// The tiles that would give it all the texels it needs. The rim of texels counts half.
    fn wanted_tiles(&self, resolution: f64) -> Option<DVec2> {
        self.fit.map(|fit| ((fit.texels * resolution + 1.0) / f64::from(TILE)).ceil().min(DVec2::splat(1e6)))
    }

    /// Its texels along a side as a share of those that it needs, in a rectangle of this size.
    pub fn share_of_texels(&self, resolution: f64, size: UVec2) -> f64 {
        match &self.paged {
            Some(paged) => paged.coarseness.recip(),
            None => self.wanted_tiles(resolution).map_or(1.0, |wanted| (size.as_dvec2() / wanted).min_element()),
        }
    }

    pub(super) fn most_tiles(&self, resolution: f64) -> f64 {
        let pixels = (self.view.extent * self.view.focal * 2.0 * resolution).element_product();
        MOST_TEXELS * pixels / f64::from(TILE * TILE)
    }

    /// Its size when it may have `limit` tiles, in layers of the size `layer`.
    pub fn size_within(&self, resolution: f64, limit: f64, layer: UVec2) -> Option<UVec2> {
        if self.is_paged {
            self.paged.as_ref().map(|paged| paged.size_within(limit, layer))
        } else {
            self.plain_size(resolution, limit, layer)
        }
    }

    fn plain_size(&self, resolution: f64, limit: f64, layer: UVec2) -> Option<UVec2> {
        let wanted = self.wanted_tiles(resolution)?.min(layer.as_dvec2());
        let limit = limit.min(self.most_tiles(resolution)).min(wanted.element_product() * self.share.powi(2));
        let scale = (limit / wanted.element_product()).sqrt().min(1.0);
        Some((wanted * scale).as_uvec2().max(UVec2::ONE))
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::{Band, Body, Camera, Rings, Shape, Star, shadow::caster_set::Bodies};

    #[test]
    fn a_telescope_on_the_ground_needs_few_cells_under_any_shadow() {
        let sun = Body::new(0, [1.5e8, 0.0, 0.0], Shape::sphere(7e5)).with_star(Star::default());
        let mut planet = Body::new(1, [0.0; 3], Shape::globe(6000.0, 6000.0, [0.0, 80.0]));
        planet.orientation = glam::DQuat::from_rotation_y(0.4).into();
        let ringed = planet.clone().with_rings(Rings::new(&[Band::new(6100.0, 12_000.0, 1.0)]).unwrap());
        let moon = Body::new(2, [4e5, 0.0, 0.0], Shape::sphere(1700.0));
        let mut rng = fastrand::Rng::with_seed(3);
        for case in 0..90 {
            let up = DVec3::new(1.0, rng.f64() * 0.2, -0.5 * rng.f64()).normalize();
            let balloon = Body::new(2, (up * 6000.0 + DVec3::X * 0.2).into(), Shape::sphere(0.1));
            let (receiver, caster) = [(&planet, &moon), (&ringed, &moon), (&planet, &balloon)][case % 3];
            let bodies = Bodies { star: &sun, receiver, casters: &[caster] };
            let set = CasterSet::new(bodies, Part::Solid, &mut Default::default(), &Settings::default()).unwrap();
            let forward = up.any_orthonormal_vector() + up * (rng.f64() * 1.2 - 0.2).powi(3) * 3.0;
            let camera =
                Camera::new((up * 6000.002).into(), forward.into(), up.into(), 1e-5_f64.powf(rng.f64()), [1920, 1080]);
            let view = Viewpoint::new(&camera).in_frame(DVec3::ZERO, set.light_from_world);
            let cells = cover(&set, &view, COVERAGE_SLACK, &[], &Settings::default()).cells.len();
            assert!(cells < 10_000, "case {case}: {cells}");
        }
    }
}
