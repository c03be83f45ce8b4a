//! The part of a receiver that is both shaded and in view.

use glam::DVec3;

use super::{cell::Cell, detail::Detail};
use crate::shadow::{
    caster::Caster,
    cull::cone::Sphere,
    geometry::viewpoint::{Frustum, Viewpoint},
};

/// What a coverage is found for, in the light frame.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub star: Sphere,
    pub casters: &'a [Caster],
    pub view: &'a Viewpoint,
    /// Room for motion, as a share of the picture and of each shadow.
    pub slack: f64,
    /// Further room for each caster's shadow, as a length. It may be empty.
    pub expected_motion: &'a [f64],
    pub error_budget: f64,
}

pub(crate) struct Coverage {
    pub cells: Vec<Cell>,
    /// About how many pixels the cells cover.
    pub pixels: f64,
    /// For each caster.
    pub details: Vec<Detail>,
    /// How large `SurfaceDrift::turn` may grow before it shows.
    pub turn_tolerance: f64,
    /// `None` if it holds for one frame only.
    pub margins: Option<Margins>,
}

/// How far things may move while a coverage still holds.
pub(crate) struct Margins {
    /// The view that it was found for, and all that a camera near that one can see.
    pub view: Viewpoint,
    pub frustum: Frustum,
    /// For a mesh that is small on screen: the length of a pixel that it holds for, seen from any side.
    pub all_round_pixel: Option<f64>,
    /// For each caster's shadow.
    pub shadow_margins: Vec<f64>,
    /// For each caster, the least and the greatest corner of a box around its cells. A mesh has none, nor has a
    /// receiver that is too small to be worth drawing in parts.
    pub boxes: Vec<[DVec3; 2]>,
}

impl Margins {
    /// Whether a camera sees no more than they allow for, when the surface has moved by `surface_drift`.
    pub fn hold_view(&self, view: &Viewpoint, surface_drift: f64) -> bool {
        if let Some(finest) = self.all_round_pixel {
            return (finest..2.0 * finest).contains(&view.pixel_at_origin());
        }
        view.eye.distance(self.view.eye) + view.spread + surface_drift <= self.frustum.shift
            && self.frustum.screen.is_none_or(|then| view.screen.is_some_and(|now| now.holds(&then)))
            && view.turned(&self.view) <= self.frustum.turn
            && (view.focal / self.view.focal - 1.0).abs() < 0.02
    }
}

impl Coverage {
    /// Whether its rectangles are less than the whole picture, and so change with the view.
    pub fn has_rectangles(&self) -> bool {
        self.margins.as_ref().is_some_and(|margins| !margins.boxes.is_empty())
    }

    /// Adds rectangles of the picture that hold every shadow, for a view that the coverage holds for.
    pub fn add_rectangles(&self, view: &Viewpoint, rectangles: &mut Vec<[u32; 4]>) {
        let Some(margins) = self.margins.as_ref().filter(|_| self.has_rectangles()) else {
            return rectangles.push(view.whole());
        };
        let rectangle = |(&[low, high], &pad): (&[DVec3; 2], &f64)| -> Option<[u32; 4]> {
            // The surface itself may have moved by the slack.
            let pad = pad.min(margins.frustum.shift);
            if low.x <= high.x { view.rectangle(low - pad, high + pad) } else { None }
        };
        rectangles.extend(margins.boxes.iter().zip(&margins.shadow_margins).filter_map(rectangle));
    }
}
