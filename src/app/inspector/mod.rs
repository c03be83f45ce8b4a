//! The inspector: the slices, one pair's test, the light at one point, and the pin table.

mod atlas;
mod pair;
mod pins;
mod probe;
mod slice_id;
pub mod texels;
mod tint;

use std::collections::HashMap;

use antumbra::{Plan, Slice};
use egui::Ui;
use glam::DVec2;

use self::{pair::PairView, pins::PinTable, probe::Probe, slice_id::SliceId, tint::Tint};
use super::{
    canvas::Canvas,
    graphics::Graphics,
    state::{State, Tab},
};
use crate::{
    bench::mode::Mode,
    render::{pending::Pending, preview::Preview},
    scene::{components::id_of, pick::Hit},
};

#[derive(Default)]
pub struct Inspector {
    pub chosen: Option<SliceId>,
    preview: Option<Preview>,
    /// How brightly each slice still flashes from being redrawn.
    flashes: HashMap<SliceId, f32>,
    tip: texels::TexelTip,
    pub pair: PairView,
    /// The pixel and the surface that the next update makes a probe of.
    pub clicked: Option<(DVec2, Hit)>,
    probing: Option<Pending<Probe>>,
    pub probe: Option<Probe>,
    pub tint: Tint,
    pub pins: PinTable,
}

impl Inspector {
    /// The chosen slice while it lives, or else one of the selection's, or else the largest.
    fn current(&self, state: &State, plan: &Plan) -> Option<SliceId> {
        let rank = |slice: &&Slice| -> (bool, bool, u32) {
            (
                Some(SliceId::of(slice)) == self.chosen,
                slice.receiver == id_of(state.selected),
                slice.size[0] * slice.size[1],
            )
        };
        plan.slices.iter().max_by_key(rank).map(SliceId::of)
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State, graphics: &mut Graphics) {
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            for (tab, text) in
                [(Tab::Atlas, "Atlas"), (Tab::Pair, "Pair"), (Tab::Point, "Point"), (Tab::Pins, "Pin table")]
            {
                ui.selectable_value(&mut state.inspector, Some(tab), text);
            }
        });
        let sentence = match state.inspector {
            Some(Tab::Pair) => "The test that decides whether one body may shade another.",
            Some(Tab::Point) => "The light at a point that you click, beside the exact answer.",
            Some(Tab::Pins) => "One slice as a table of pins, each as high as its light.",
            _ => "The small pictures of shadow, one for each shaded body, that the frame is lit with.",
        };
        super::widgets::intro(ui, sentence);
        ui.separator();
        if graphics.mode != Mode::Atlas {
            ui.label(format!("Shadows are drawn by {}, which has no slices.", graphics.mode.name()));
        }
        let current = self.current(state, graphics.lighting.last_plan());
        if state.inspector == Some(Tab::Pins) {
            return self.pins.ui(ui, state, graphics, current, &mut self.chosen);
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match state.inspector {
            Some(Tab::Pair) => self.pair.ui(ui, state, graphics.lighting.last_plan()),
            Some(Tab::Point) => {
                self.tint.ui(ui, graphics);
                self.probing.as_ref().inspect(|_| ui.ctx().request_repaint());
                ui.separator();
                match &self.probe {
                    Some(probe) => probe.ui(ui),
                    None => drop(ui.label("Click a surface to see the star from there.")),
                }
            }
            _ => self.atlas_panel(ui, state, graphics, current),
        });
    }

    /// The work that needs the last picture once more.
    pub fn update(&mut self, state: &mut State, graphics: &mut Graphics) {
        if let Some((pixel, hit)) = self.clicked.take() {
            let probe = Probe::start(&state.scene, graphics, pixel, hit);
            (self.probing, state.inspector) = (state.report(probe), Some(Tab::Point));
        }
        if let Some(probe) = Pending::take_from(&mut self.probing) {
            self.probe = state.report(probe);
        }
        if state.inspector == Some(Tab::Point) {
            self.tint.update(state, graphics);
        }
    }

    /// Records the open tab's own passes, after the frame's slices.
    pub fn record(&mut self, state: &State, graphics: &mut Graphics) {
        let gpu = &graphics.renderer.gpu;
        match (state.inspector, graphics.lighting.atlas()) {
            (Some(Tab::Atlas), Some(atlas)) => {
                let preview = self.preview.get_or_insert_with(|| Preview::new(gpu));
                preview.record(gpu, &mut graphics.encoder, atlas, &graphics.lighting.last_plan().slices);
            }
            (Some(Tab::Pins), _) => self.pins.record(graphics),
            _ => {}
        }
    }

    /// What the open tab draws in the world.
    pub fn overlay(&mut self, canvas: &Canvas, state: &State, graphics: &mut Graphics, seconds: f64) {
        match state.inspector {
            Some(Tab::Atlas) => self.squares(canvas, state, graphics, seconds),
            Some(Tab::Pair) => self.pair.overlay(canvas, &state.scene),
            Some(Tab::Point) => self.tint.overlay(canvas),
            Some(Tab::Pins) | None => {}
        }
    }
}
