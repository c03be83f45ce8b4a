//! Draws lines, text and textures over the picture, at places in the world. Positions count from the eye.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke};
use glam::{DQuat, DVec3};
use hecs::Entity;

use crate::{
    frame::eye::Eye,
    scene::{pick::enter, world::Scene},
};

/// Lines are hidden behind globes in pieces of this many pixels.
const PIECE: f64 = 5.0;

pub struct Canvas {
    pub painter: Painter,
    pub eye: Eye,
    /// The globes that are large enough to hide something: radii, the turn into their axes, and the eye in those.
    globes: Vec<(DVec3, DQuat, DVec3)>,
}

/// Text with a dark rim, which reads on any ground.
pub fn outlined(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, colour: Color32) -> Rect {
    let width = (painter.clip_rect().width() - 24.0).max(60.0);
    let galley = painter.layout(text.into(), FontId::proportional(size), Color32::PLACEHOLDER, width);
    let rect = anchor.anchor_size(at, galley.size());
    for (x, y) in [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)] {
        painter.galley(rect.min + egui::vec2(x, y), galley.clone(), Color32::from_black_alpha(170));
    }
    painter.galley(rect.min, galley, colour);
    rect
}

impl Canvas {
    pub fn new(painter: Painter, scene: &Scene, eye: Eye) -> Self {
        let large = |&body: &Entity| -> bool {
            scene.size(body) * eye.focal() > 3.0 * scene.offset(&eye, body).length() && scene.is_globe(body)
        };
        let globe = |body: Entity| -> (DVec3, DQuat, DVec3) {
            let turn = scene.orientation(body).inverse();
            let (radii, eye) = (scene.radii(body), turn * -scene.offset(&eye, body));
            // A terrain counts as level: with the ground below the eye from near by, and from afar with its lowest.
            let level = scene.terrain(body).map_or(0.0, |terrain| {
                let ([lowest, highest], altitude) = (terrain.heights(), terrain.altitude(eye.into()));
                let below = eye.length() * (1.0 - 1.0 / (eye / radii).length()) - altitude;
                if altitude < highest - lowest { below } else { lowest }
            });
            (radii + level, turn, eye)
        };
        Self { painter, eye, globes: scene.bodies().filter(large).map(globe).collect() }
    }

    pub fn rect(&self) -> Rect {
        self.painter.clip_rect()
    }

    pub fn at(&self, point: DVec3) -> Option<Pos2> {
        let pixel = self.eye.project(point)?.as_vec2() / self.painter.pixels_per_point();
        Some(self.rect().min + egui::vec2(pixel.x, pixel.y))
    }

    pub fn hides(&self, point: DVec3) -> bool {
        self.globes.iter().any(|&(radii, turn, eye)| enter(radii, eye, turn * point).is_some_and(|along| along < 0.999))
    }

    /// The normals of the picture's four sides, inward.
    fn sides(&self) -> [DVec3; 4] {
        let (axes, extent) = (self.eye.axes, self.eye.half_size() / self.eye.focal());
        [(axes.x_axis, extent.x), (-axes.x_axis, extent.x), (axes.y_axis, extent.y), (-axes.y_axis, extent.y)]
            .map(|(side, reach)| axes.z_axis * reach - side)
    }

    /// Tints a flat, convex polygon, whatever stands before it.
    pub fn polygon(&self, corners: &[DVec3], colour: Color32) {
        let cut = |corners: Vec<DVec3>, side: DVec3| -> Vec<DVec3> {
            let edge = |(&from, &to): (&DVec3, &DVec3)| -> [Option<DVec3>; 2] {
                let [start, end] = [from, to].map(|point| point.dot(side));
                [
                    (start > 0.0).then_some(from),
                    ((start > 0.0) != (end > 0.0)).then(|| from.lerp(to, start / (start - end))),
                ]
            };
            corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(edge).flatten().collect()
        };
        let mut mesh = egui::Mesh::default();
        for at in self.sides().into_iter().fold(corners.to_vec(), cut).into_iter().filter_map(|point| self.at(point)) {
            mesh.colored_vertex(at, colour);
        }
        (2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(0, last - 1, last));
        self.painter.add(mesh);
    }

    /// The part of a segment that is in the picture.
    pub fn clip(&self, mut from: DVec3, mut to: DVec3) -> Option<[DVec3; 2]> {
        for side in self.sides() {
            let [start, end] = [from, to].map(|point| point.dot(side));
            match (start > 0.0, end > 0.0) {
                (false, false) => return None,
                (false, true) => from = to.lerp(from, end / (end - start)),
                (true, false) => to = from.lerp(to, start / (start - end)),
                (true, true) => {}
            }
        }
        Some([from, to])
    }

    pub fn line(&self, points: &[DVec3], stroke: Stroke) {
        let mut runs: Vec<Vec<Pos2>> = Vec::new();
        for [from, to] in points.windows(2).filter_map(|ends| self.clip(ends[0], ends[1])) {
            let Some((start, end)) = self.eye.project(from).zip(self.eye.project(to)) else { continue };
            let pieces = (start.distance(end) / PIECE).clamp(1.0, 2000.0).ceil();
            // Even steps on the screen are even steps in one over the depth.
            let [near, far] = [from, to].map(|point| point.dot(self.eye.axes.z_axis));
            let point = |piece: f64| -> DVec3 { from.lerp(to, piece * near / (piece * near + (pieces - piece) * far)) };
            for piece in (0..pieces as u32).map(f64::from).filter(|piece| !self.hides(point(piece + 0.5))) {
                let Some((a, b)) = self.at(point(piece)).zip(self.at(point(piece + 1.0))) else { continue };
                match runs.last_mut().filter(|run| run.last().is_some_and(|last| last.distance(a) < 0.6)) {
                    Some(run) if run.last().is_some_and(|last| last.distance(b) < 0.5) => {}
                    Some(run) => run.push(b),
                    None => runs.push(vec![a, b]),
                }
            }
        }
        self.painter.extend(runs.into_iter().map(|run| egui::Shape::line(run, stroke)));
    }

    /// Lays a part of a texture on a quadrilateral whose corners go row by row.
    pub fn quad(&self, corners: [DVec3; 4], texture: egui::TextureId, part: Rect, tint: Color32) {
        const CELLS: u32 = 16;
        let mut mesh = egui::Mesh::with_texture(texture);
        let vertex = |x: u32, y: u32| -> Option<egui::epaint::Vertex> {
            let [u, v] = [x, y].map(|step| f64::from(step) / f64::from(CELLS));
            let point = corners[0].lerp(corners[1], u).lerp(corners[2].lerp(corners[3], u), v);
            let pos = self.at(point).filter(|&pos| self.rect().expand(1e4).contains(pos) && !self.hides(point))?;
            Some(egui::epaint::Vertex { pos, uv: part.lerp_inside(egui::vec2(u as f32, v as f32)), color: tint })
        };
        for (x, y) in (0..CELLS * CELLS).map(|cell| (cell % CELLS, cell / CELLS)) {
            if let [Some(a), Some(b), Some(c), Some(d)] =
                [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| vertex(x, y))
            {
                mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| mesh.vertices.len() as u32 + corner));
                mesh.vertices.extend([a, b, c, d]);
            }
        }
        self.painter.add(mesh);
    }
}
