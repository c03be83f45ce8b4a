//! The map's plane, and the bodies on it.

use egui::{Pos2, Stroke, vec2};
use glam::{DVec2, DVec3};
use hecs::Entity;

use super::visibility::{Wall, clip};

/// The map in one frame. Its lengths are points from the middle, with +Y up.
pub struct Chart {
    pub painter: egui::Painter,
    pub middle: DVec2,
    /// Points per km.
    pub scale: f64,
    pub half: DVec2,
}

/// A body as the map shows it.
pub struct Figure {
    pub body: Entity,
    pub centre: DVec2,
    pub radius: f64,
    /// Of a tile grid or a cut-out, laid flat.
    pub outline: Vec<Wall>,
}

impl Chart {
    pub fn place(&self, position: DVec3) -> DVec2 {
        (position.truncate() - self.middle) * self.scale
    }

    pub fn at(&self, point: DVec2) -> Pos2 {
        self.painter.clip_rect().center() + vec2(point.x as f32, -point.y as f32)
    }

    pub fn shows(&self, point: DVec2, radius: f64) -> bool {
        point.abs().cmplt(self.half + radius).all()
    }

    pub fn segment(&self, ends: Wall, stroke: Stroke) {
        let inside = clip(ends.into(), self.half);
        let far = inside.iter().max_by(|a, b| a.distance(inside[0]).total_cmp(&b.distance(inside[0])));
        far.map(|&far| self.painter.line_segment([self.at(inside[0]), self.at(far)], stroke));
    }
}
