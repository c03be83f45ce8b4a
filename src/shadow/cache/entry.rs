//! One slice from frame to frame: when it must be fitted again, and when redrawn.

use glam::{DVec2, DVec3, UVec2};

use super::{
    allocator::{Rect, TILE},
    ground,
    redraw::Redraw,
};
use crate::shadow::{
    body::Part,
    fit::{
        cell::Cell,
        coverage::Coverage,
        lineup::Lineup,
        matrix::Fit,
        outline::Detail,
        overlook::{Overlook, Prospect},
        viewpoint::Viewpoint,
    },
    frame::Settings,
};

/// The slack of a fit. The next coverage starts one `Coverage::SLACK` on and has its own, so anything under twice that
/// would refit at each. The rest lets a fit outlast two, for 23% more texels than a tight one.
const FIT_SLACK: f64 = 0.11;
/// A fit leaves room for each shadow to go on moving for this many frames, which bounds the refits of steady
/// motion to one frame in as many.
const LEAD_FRAMES: f64 = 12.0;
/// Shadows are followed once they would wear a slice out within this many frames. Slower ones cost too little to
/// redraw, and leave their receivers' uniforms as they are.
const SLIDE_FRAMES: f64 = 32.0;
/// A camera inside its receiver can ask for any resolution. A slice gets at most this many texels per pixel:
/// what a volume asks for a full picture, (2.5 / 0.65)² = 15, with the slack of a fit on all four sides, 1.22² = 1.5.
const MOST_TEXELS: f64 = 24.0;
/// A slice sleeps until its shadows may have moved by this share of a pixel, or of what is left of their tolerance.
const LEEWAY: f64 = 0.125;
/// It falls asleep if that would take at least this many frames, which pays for the copies that sleep needs.
const SLEEP_FRAMES: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SliceKey {
    pub camera: usize,
    pub receiver: u64,
    pub part: Part,
    pub star: u64,
}

/// What a slice's texels show.
pub(crate) struct Drawn {
    pub lineup: Lineup,
    pub time: f64,
    pub reason: Redraw,
    /// How far the fit has followed the shadows since, in base coordinates.
    pub slid: DVec2,
    /// The texels that it took.
    pub texels: u64,
}

/// A shaded receiver in view. It has a fit while any of its shadows is in view too.
pub(crate) struct CachedSlice {
    pub lineup: Lineup,
    pub view: Viewpoint,
    pub coverage: Coverage,
    pub fit: Option<Fit>,
    pub rect: Option<Rect>,
    pub drawn: Option<Drawn>,
    /// Why it must be drawn in this frame.
    pub redraw: Option<Redraw>,
    /// The greatest drift of a shadow since it was drawn, over that shadow's tolerance.
    pub wear: f64,
    /// For a slice on a terrain, with how far the star has moved since all of it was painted, over its tolerance.
    pub overlook: Option<(Overlook, f64)>,
}

impl CachedSlice {
    pub fn new(lineup: Lineup, view: &Viewpoint, settings: &Settings, layer: DVec2) -> Self {
        let coverage = Coverage::new(&lineup, view, Coverage::SLACK, &[], settings.error_budget);
        let mut live = Self {
            lineup,
            view: *view,
            coverage,
            fit: None,
            rect: None,
            drawn: None,
            redraw: None,
            wear: 0.0,
            overlook: None,
        };
        if live.lineup.ground.is_some() {
            live.update_ground(settings);
        } else {
            live.refit(view, &[], settings, layer);
        }
        live
    }

    fn update_ground(&mut self, settings: &Settings) -> Option<()> {
        let (lineup, budget) = (&self.lineup, settings.error_budget);
        let (terrain, light_from_body) = lineup.ground.as_deref()?;
        let view = self.view.in_frame(DVec3::ZERO, light_from_body.transpose());
        let prospect = Prospect::new(terrain, view).unwrap_or(Prospect { view, near: view.eye.length() });
        self.coverage = Coverage::new(lineup, &self.view, Coverage::SLACK, &[], budget);
        self.coverage.details = ground::details(lineup, &prospect, budget);
        match (&mut self.overlook, &self.drawn) {
            (Some((overlook, star_wear)), Some(drawn)) if overlook.holds_for(terrain, &prospect) => {
                *star_wear = ground::starward(lineup).distance(overlook.painted_for)
                    / ground::star_tolerance(lineup, &prospect, budget);
                (self.redraw, self.wear) =
                    ground::staleness(lineup, &drawn.lineup, overlook, &self.coverage.details, *star_wear);
            }
            _ => {
                let overlook = Overlook::new(terrain, &prospect);
                self.fit = Some(overlook.fit()).filter(|fit| fit.square_from_base.is_finite());
                self.overlook = Some((overlook, f64::INFINITY));
                self.redraw = Some(if self.drawn.is_some() { Redraw::Refitted } else { Redraw::New });
            }
        }
        self.coverage.pixels = self.overlook.as_ref()?.0.pixels();
        Some(())
    }

    /// `running` says whether the clock has moved. If not, a caster has been put elsewhere, and is not followed.
    ///
    /// Returns a leeway if it may sleep.
    pub fn update(
        &mut self,
        lineup: Lineup,
        view: &Viewpoint,
        settings: &Settings,
        layer: DVec2,
        running: bool,
    ) -> Option<f64> {
        if lineup.ground.as_ref().map(|ground| &ground.0) != self.lineup.ground.as_ref().map(|ground| &ground.0) {
            *self = Self { rect: self.rect, ..Self::new(lineup, view, settings, layer) };
            return None;
        }
        let last = std::mem::replace(&mut self.lineup, lineup);
        (self.view, self.redraw, self.wear) = (*view, None, 0.0);
        if self.update_ground(settings).is_some() {
            return None;
        }
        let slid = running && self.slide(&last);
        // A fit that outlives a caster would hold the place of its shadow for nothing.
        let bereft = self.lineup.is_bereft(&last);
        let outdated = bereft || !self.coverage.holds_for(&self.lineup, view);
        if outdated {
            self.coverage = Coverage::new(&self.lineup, view, Coverage::SLACK, &[], settings.error_budget);
        }
        if (slid || outdated) && !self.still_fits() {
            let lead = |drift: f64| -> f64 { if drift.is_finite() && !slid { drift * LEAD_FRAMES } else { 0.0 } };
            let leads: Vec<f64> = self.lineup.drifts(&last).map(lead).collect();
            self.refit(view, &leads, settings, layer);
            return None;
        }
        if let Some(drawn) = &self.drawn {
            (self.redraw, self.wear) = self.staleness(drawn);
        }
        if slid || self.redraw.is_some() { None } else { self.leeway(&last) }
    }

    /// How far its shadows may move unwatched, if they have been slow enough since `last`.
    fn leeway(&self, last: &Lineup) -> Option<f64> {
        let pixel = self.lineup.surface.distance(self.view.eye) / self.view.focal;
        let tolerance = self.tolerances().fold(self.coverage.skin_tolerance, f64::min);
        let leeway = LEEWAY * pixel.min(tolerance * (1.0 - self.wear));
        let mut steps = self.lineup.drifts(last).chain([self.lineup.skin_drift(last)]);
        steps.all(|step| step * SLEEP_FRAMES < leeway).then_some(leeway)
    }

    /// Moves the fit with the shadows, if they move together and fast.
    fn slide(&mut self, last: &Lineup) -> bool {
        let tolerance = self.tolerances().fold(f64::INFINITY, f64::min);
        let step = self
            .lineup
            .common_step(last, self.tolerances().map(f64::is_finite))
            .filter(|step| step.length() * SLIDE_FRAMES > tolerance);
        let (Some(step), Some(fit), Some(drawn)) = (step, &mut self.fit, &mut self.drawn) else { return false };
        fit.focus += step;
        drawn.slid += step;
        true
    }

    /// Whether the fit holds the coverage, finely enough, and without much waste.
    ///
    /// A fresh fit may be 9 times the area that it holds, since leads reach two footprints each way. So waste starts at
    /// 12 times, and never within 16 tiles. Texels 5% too coarse err by 10% more, which the budget's rounding covers.
    /// Under a shadow that slides, the cells fall anew each time, and what they ask for wavers by a fifth.
    fn still_fits(&self) -> bool {
        let cells: Vec<&Cell> = self.coverage.cells.iter().collect();
        let Some(fit) = self.fit.as_ref().filter(|_| !cells.is_empty()) else { return false };
        fit.filled_by(&cells).is_some_and(|filled| {
            let needs = fit.needs(&cells);
            let lean = 12.0 * filled * needs.element_product() + 64.0 * 64.0 > fit.texels.element_product();
            lean && needs.cmple(fit.texels * if self.has_slid() { 1.25 } else { 1.05 }).all()
        })
    }

    fn has_slid(&self) -> bool {
        self.drawn.as_ref().is_some_and(|drawn| drawn.slid != DVec2::ZERO)
    }

    fn refit(&mut self, view: &Viewpoint, leads: &[f64], settings: &Settings, layer: DVec2) {
        self.fit = None;
        if !self.coverage.cells.is_empty() {
            let roomy = Coverage::new(&self.lineup, view, FIT_SLACK, leads, settings.error_budget);
            let cells: Vec<&Cell> = self.coverage.cells.iter().chain(&roomy.cells).collect();
            self.fit =
                Fit::new(&cells, &self.lineup.surface, view, layer).filter(|fit| fit.square_from_base.is_finite());
        }
        self.redraw = Some(if self.drawn.is_some() { Redraw::Refitted } else { Redraw::New });
    }

    /// Why it is due, and its wear.
    fn staleness(&self, drawn: &Drawn) -> (Option<Redraw>, f64) {
        let mut changed = self.lineup.is_bereft(&drawn.lineup);
        let mut wear = self.lineup.skin_drift(&drawn.lineup) / self.coverage.skin_tolerance.min(f64::MAX);
        for (drift, tolerance) in self.lineup.drifts_beyond(&drawn.lineup, drawn.slid).zip(self.tolerances()) {
            changed |= drift.is_infinite() && tolerance.is_finite();
            wear = wear.max(drift / tolerance);
        }
        (changed.then_some(Redraw::CastersChanged).or((wear > 1.0).then_some(Redraw::Drifted)), wear)
    }

    /// How closely each caster's shadow must be drawn.
    pub fn details(&self) -> impl Iterator<Item = Detail> {
        let (coverage, exact) = (&self.coverage, Detail { tolerance: 0.0, grain: 0.0 });
        self.lineup.places_in(&coverage.lineup).map(move |place| place.map_or(exact, |place| coverage.details[place]))
    }

    fn tolerances(&self) -> impl Iterator<Item = f64> {
        self.details().map(|detail| detail.tolerance)
    }

    /// The tiles that would give it all the texels it needs. The rim of texels counts half.
    pub fn wanted(&self, resolution: f64) -> Option<DVec2> {
        self.fit.map(|fit| ((fit.texels * resolution + 1.0) / f64::from(TILE)).ceil().min(DVec2::splat(1e6)))
    }

    /// Its size when it may have `limit` tiles, in layers of the size `layer`.
    pub fn size_within(&self, resolution: f64, limit: f64, layer: UVec2) -> Option<UVec2> {
        let wanted = self.wanted(resolution)?.min(layer.as_dvec2());
        let pixels = (self.view.extent * self.view.focal * 2.0 * resolution).element_product();
        let limit = limit.min(MOST_TEXELS * pixels / f64::from(TILE * TILE));
        let scale = (limit / wanted.element_product()).sqrt().min(1.0);
        Some((wanted * scale).as_uvec2().max(UVec2::ONE))
    }
}
