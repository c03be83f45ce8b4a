//! The inspector: the slices, one pair's test, the light at one point, and the pin table.

pub mod atlas;
mod pair;
mod pins;
mod probe;
mod tint;

use std::collections::HashMap;

use antumbra::{Part, Plan, Slice};
use egui::Ui;
use glam::DVec2;

use self::{pair::PairView, pins::PinTable, probe::Probe, tint::Tint};
use super::{canvas::Canvas, graphics::Graphics, panels::name, state::State};
use crate::{
    render::{Mode, preview::Preview},
    scene::{Scene, pick::Hit},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Atlas,
    Pair,
    Point,
    Pins,
}

/// What a slice is for, which outlasts the slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    receiver: usize,
    part: Part,
    star: usize,
}

impl Key {
    fn of(slice: &Slice) -> Self {
        Self { receiver: slice.receiver as usize, part: slice.part, star: slice.star as usize }
    }

    fn title(self, scene: &Scene) -> String {
        let part = if self.part == Part::Rings { ", rings" } else { "" };
        let star = if scene.stars.len() > 1 { format!(" ({})", name(scene, self.star)) } else { String::new() };
        name(scene, self.receiver) + part + &star
    }
}

#[derive(Default)]
pub struct Inspector {
    pub chosen: Option<Key>,
    preview: Option<Preview>,
    /// How brightly each slice still flashes from being redrawn.
    flashes: HashMap<Key, f32>,
    pub pair: PairView,
    pub probe: Option<Probe>,
    pub tint: Tint,
    pub pins: PinTable,
}

impl Inspector {
    /// The chosen slice while it lives, or else one of the selection's, or else the largest.
    fn current(&self, state: &State, plan: &Plan) -> Option<Key> {
        let rank = |slice: &&Slice| -> (bool, bool, u32) {
            (
                Some(Key::of(slice)) == self.chosen,
                slice.receiver == state.selected as u64,
                slice.size[0] * slice.size[1],
            )
        };
        plan.slices.iter().max_by_key(rank).map(Key::of)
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
        ui.separator();
        if graphics.lighting.mode != Mode::Atlas {
            ui.label(format!("Shadows are drawn by {}, which has no slices.", graphics.lighting.mode.name()));
        }
        let current = self.current(state, graphics.lighting.last_plan());
        if state.inspector == Some(Tab::Pins) {
            return self.pins.ui(ui, state, graphics, current, &mut self.chosen);
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match state.inspector {
            Some(Tab::Pair) => self.pair.ui(ui, state, graphics.lighting.last_plan()),
            Some(Tab::Point) => {
                self.tint.ui(ui, state, graphics);
                ui.separator();
                match &self.probe {
                    Some(probe) => probe.ui(ui),
                    None => drop(ui.label("Click a surface to see the star from there.")),
                }
            }
            _ => self.atlas_panel(ui, state, graphics, current),
        });
    }

    pub fn click(&mut self, ui: &Ui, state: &mut State, graphics: &mut Graphics, pixel: DVec2, hit: Hit) {
        let probe = Probe::new(ui.ctx(), &mut state.scene, graphics, pixel, hit);
        (self.probe, state.inspector) = (state.report(probe), Some(Tab::Point));
    }

    /// What the open tab draws in the world. It comes after the frame's slices.
    pub fn overlay(&mut self, canvas: &Canvas, state: &State, graphics: &mut Graphics, seconds: f64) {
        match state.inspector {
            Some(Tab::Atlas) => self.squares(canvas, state, graphics, seconds),
            Some(Tab::Pair) => self.pair.overlay(canvas, &state.scene),
            Some(Tab::Point) => self.tint.overlay(canvas),
            Some(Tab::Pins) => self.pins.record(canvas, state, graphics),
            None => {}
        }
    }
}
