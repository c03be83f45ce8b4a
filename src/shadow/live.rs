//! One slice from frame to frame: when it must be fitted again, and when redrawn.

use glam::{DVec2, UVec2};

use super::{
    Part, Redraw, Settings,
    allocator::{Rect, TILE},
    fit::Fit,
    stage::Stage,
    survey::{Cell, Survey},
    view::View,
    work::Canvas,
};

/// The slack of a survey, as a share of the picture and of each shadow.
const SURVEY_SLACK: f64 = 0.04;
/// The slack of a fit, which outlasts several surveys.
const FIT_SLACK: f64 = 0.11;
/// A fit leaves room for each shadow to go on moving for this many frames.
const LEAD_FRAMES: f64 = 12.0;
/// A camera inside its receiver can ask for any resolution. A slice gets at most this many texels per pixel.
const MOST_TEXELS: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub camera: usize,
    pub receiver: u64,
    pub part: Part,
    pub star: u64,
}

/// What a slice's texels show.
pub(crate) struct Drawn {
    pub stage: Stage,
    pub time: f64,
    pub reason: Redraw,
}

/// A shaded receiver in view. It has a fit while any of its shadows is in view too.
pub(crate) struct Live {
    pub stage: Stage,
    pub view: View,
    pub survey: Survey,
    pub fit: Option<Fit>,
    pub rect: Option<Rect>,
    pub drawn: Option<Drawn>,
    pub canvas: Canvas,
    /// Why it must be drawn in this frame.
    pub redraw: Option<Redraw>,
}

impl Live {
    pub fn new(stage: Stage, view: &View, settings: &Settings) -> Self {
        let survey = Survey::new(&stage, view, SURVEY_SLACK, &[], settings.error_budget);
        let mut live = Self {
            stage,
            view: *view,
            survey,
            fit: None,
            rect: None,
            drawn: None,
            canvas: Canvas::default(),
            redraw: None,
        };
        live.refit(view, &[], settings);
        live
    }

    pub fn update(&mut self, stage: Stage, view: &View, settings: &Settings) {
        let last = std::mem::replace(&mut self.stage, stage);
        (self.view, self.redraw) = (*view, None);
        if !self.survey.holds_for(&self.stage, view) {
            self.survey = Survey::new(&self.stage, view, SURVEY_SLACK, &[], settings.error_budget);
            if !self.still_fits() {
                let lead = |drift: f64| -> f64 { if drift.is_finite() { drift * LEAD_FRAMES } else { 0.0 } };
                let leads: Vec<f64> = self.stage.drifts(&last).map(lead).collect();
                return self.refit(view, &leads, settings);
            }
        }
        self.redraw = self.drawn.as_ref().and_then(|drawn| self.staleness(&drawn.stage));
    }

    /// Whether the fit holds the survey, finely enough, and without much waste.
    fn still_fits(&self) -> bool {
        let cells: Vec<&Cell> = self.survey.cells.iter().collect();
        let Some(fit) = self.fit.as_ref().filter(|_| !cells.is_empty()) else { return false };
        fit.filled_by(&cells).is_some_and(|filled| {
            let needs = fit.needs(&cells);
            let lean = 12.0 * filled * needs.element_product() + 64.0 * 64.0 > fit.texels.element_product();
            lean && needs.cmple(fit.texels * 1.05).all()
        })
    }

    fn refit(&mut self, view: &View, leads: &[f64], settings: &Settings) {
        self.fit = None;
        if !self.survey.cells.is_empty() {
            let roomy = Survey::new(&self.stage, view, FIT_SLACK, leads, settings.error_budget);
            let cells: Vec<&Cell> = self.survey.cells.iter().chain(&roomy.cells).collect();
            self.fit = Fit::new(&cells, &self.stage.surface, view).filter(|fit| fit.square_from_base.is_finite());
        }
        self.redraw = Some(if self.drawn.is_some() { Redraw::Refitted } else { Redraw::New });
    }

    fn staleness(&self, drawn: &Stage) -> Option<Redraw> {
        if drawn.casters.iter().any(|caster| self.stage.find(caster).is_none()) {
            return Some(Redraw::CastersChanged);
        }
        let (mut arrived, mut drifted) = (false, false);
        for (drift, tolerance) in self.stage.drifts(drawn).zip(self.tolerances()) {
            arrived |= drift.is_infinite() && tolerance.is_finite();
            drifted |= drift > tolerance;
        }
        arrived.then_some(Redraw::CastersChanged).or(drifted.then_some(Redraw::Drifted))
    }

    /// How far each caster's shadow may be off.
    pub fn tolerances(&self) -> impl Iterator<Item = f64> {
        let survey = &self.survey;
        self.stage.casters.iter().map(|caster| survey.stage.find(caster).map_or(0.0, |index| survey.tolerances[index]))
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
