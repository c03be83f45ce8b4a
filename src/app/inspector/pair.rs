//! One pair's caster test, laid open.

use antumbra::Plan;
use egui::{Align2, Color32, Pos2, Sense, Shape, Stroke, Ui, vec2};
use glam::{DVec2, DVec3};
use hecs::Entity;

use crate::{
    app::{
        canvas::{Canvas, outlined},
        colours,
        state::State,
        widgets::{body_choice, length, name},
    },
    scene::{
        components::{entity_of, id_of},
        world::Scene,
    },
};

#[derive(Default)]
pub struct PairView {
    pub star: Option<Entity>,
    pub caster: Option<Entity>,
    pub receiver: Option<Entity>,
}

/// The test's geometry. Positions count from the receiver's centre, and angles are those at the antumbra vertex.
pub struct Test {
    receiver: Entity,
    star_radius: f64,
    caster: DVec3,
    caster_radius: f64,
    /// From the star through the caster, and the distance between them.
    axis: DVec3,
    distance: f64,
    vertex: DVec3,
    /// The caster's radius, the receiver's radius, and the angle between their centres.
    pub angles: [f64; 3],
    /// The library's own verdict.
    pub shades: bool,
}

impl PairView {
    pub fn test(&self, scene: &Scene) -> Option<Test> {
        let (star, caster, receiver) = (self.star?, self.caster?, self.receiver?);
        let trio = [star, caster, receiver].map(|body| scene.body(body));
        if star == caster || star == receiver || caster == receiver || trio[0].star.is_none() {
            return None;
        }
        let [star_at, caster_at] =
            [0, 1].map(|body| DVec3::from(trio[body].apparent_position(&trio[2], scene.settings.light_speed)));
        let (star_radius, caster_radius, distance) =
            (trio[0].shape.bound(), trio[1].bound(), star_at.distance(caster_at));
        let axis = (caster_at - star_at).try_normalize()?;
        let vertex = caster_at - axis * distance * caster_radius / (star_radius + caster_radius);
        let [cone, disc] = [(star_radius + caster_radius) / distance, trio[2].bound() / vertex.length()]
            .map(|sin| sin.min(1.0).asin());
        let apart = axis.cross(vertex).length().atan2(-axis.dot(vertex));
        let is_this = |pair: &antumbra::Pair| -> bool {
            [pair.star, pair.caster, pair.receiver] == trio.each_ref().map(|body| body.id)
        };
        let shades = antumbra::pairs(&trio, scene.settings.light_speed).ok()?.iter().any(is_this);
        Some(Test {
            receiver,
            star_radius,
            caster: caster_at,
            caster_radius,
            axis,
            distance,
            vertex,
            angles: [cone, disc, apart],
            shades,
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State, plan: &Plan) {
        let scene = &state.scene;
        let receiver = *self.receiver.get_or_insert(state.selected);
        let found = plan.pairs.iter().find(|pair| pair.receiver == id_of(receiver)).map(|pair| entity_of(pair.caster));
        let related = scene.bodies().filter(|&body| self.caster.is_none() && scene.parent(body) == Some(receiver));
        self.caster = self.caster.or(found).or(related.chain(scene.parent(receiver)).next());
        self.star = self.star.filter(|star| scene.stars.contains(star)).or(scene.brightest_star(receiver));
        if scene.stars.len() > 1 {
            ui.horizontal_wrapped(|ui| {
                scene
                    .stars
                    .iter()
                    .for_each(|&star| drop(ui.selectable_value(&mut self.star, Some(star), name(scene, star))))
            });
        }
        body_choice(ui, "Caster", scene, &mut self.caster, None);
        body_choice(ui, "Receiver", scene, &mut self.receiver, None);
        let (Some(test), Some(caster)) = (self.test(scene), self.caster) else {
            return drop(ui.label("Choose a caster and a receiver that differ from each other and from the star."));
        };
        let [cone, disc, apart] = test.angles;
        let own = |shade: &&antumbra::Shade| -> bool {
            (shade.receiver, Some(entity_of(shade.star))) == (id_of(test.receiver), self.star)
        };
        let listed =
            plan.pairs.iter().any(|pair| (pair.receiver, pair.caster) == (id_of(test.receiver), id_of(caster)));
        let shade = plan.shades.iter().find(own).filter(|_| listed);
        let verdict = match (test.shades, shade.map(|shade| shade.slice.is_some())) {
            (true, Some(true)) => "Passes: the discs overlap, and the caster is drawn into the receiver's slice.",
            (true, Some(false)) => "Passes: the discs overlap, and the receiver's light needs no slice.",
            (true, None) => "Passes, but has no slice: none of the shadow falls on a surface in view.",
            _ if !scene.casts(caster) => "Fails: the caster is switched off.",
            _ if scene.is_star(test.receiver) => "Fails: a star receives no shadow.",
            _ if apart >= cone + disc => "Fails: the discs are apart.",
            _ => "Fails: the receiver is on the star's side of the caster.",
        };
        ui.colored_label(if test.shades { colours::SLICE } else { colours::CASTER }, verdict);
        ui.separator();
        test.side_view(ui);
        test.vertex_view(ui);
        let rows = [
            ("Caster's radius", cone, colours::CASTER),
            ("Receiver's radius", disc, colours::RECEIVER),
            ("Between centres", apart, colours::TEXT),
        ];
        for (text, angle, colour) in rows {
            ui.colored_label(colour, format!("{text}: {:.4}°", angle.to_degrees()));
        }
        ui.label(format!("The vertex is {} from the caster.", length(test.vertex.distance(test.caster))));
        if ui.button("See the cones from the side").clicked() {
            let across = test.axis.cross(DVec3::Z).normalize_or(DVec3::X);
            let (aim, reach) =
                (test.vertex / 2.0, test.vertex.length().max(test.caster.length()) + scene.bound(test.receiver));
            state.flight.go_to(scene, test.receiver, aim + across * 1.3 * reach, aim, across.cross(test.axis));
        }
    }

    pub fn overlay(&self, canvas: &Canvas, scene: &Scene) {
        let Some(test) = self.test(scene) else { return };
        let (centre, (u, v)) = (scene.offset(&canvas.eye, test.receiver), test.axis.any_orthonormal_pair());
        let point = |depth: f64, radius: f64, turns: f64| -> DVec3 {
            let bearing = DVec2::from_angle(turns * std::f64::consts::TAU) * radius;
            centre + test.caster + test.axis * depth + u * bearing.x + v * bearing.y
        };
        let depth = (-test.caster.dot(test.axis)).max(4.0 * test.caster_radius);
        // Each cone starts at the caster's rim. The penumbra's sides are the tangents, which run back to the vertex.
        let slope = |star_radius: f64| -> f64 {
            ((test.caster_radius + star_radius) / test.distance).clamp(-0.999, 0.999).asin().tan()
        };
        let cones = [(slope(test.star_radius), colours::PENUMBRA), (slope(-test.star_radius), colours::UMBRA)];
        for (slope, colour) in cones {
            let (radius, stroke) = (test.caster_radius + slope * depth, Stroke::new(1.0, colour));
            let tip = if radius < 0.0 { -test.caster_radius / slope } else { depth };
            let far = if radius < 0.0 { Stroke::new(1.0, colours::ANTUMBRA) } else { stroke };
            for turns in (0..8).map(|step| f64::from(step) / 8.0) {
                let middle = point(tip, test.caster_radius + slope * tip, turns);
                canvas.line(&[point(0.0, test.caster_radius, turns), middle], stroke);
                canvas.line(&[middle, point(depth, radius, turns)], far);
            }
            canvas
                .line(&(0..=64).map(|step| point(depth, radius, f64::from(step) / 64.0)).collect::<Vec<DVec3>>(), far);
        }
        for turns in (0..8).map(|step| f64::from(step) / 8.0) {
            canvas
                .line(&[centre + test.vertex, point(0.0, test.caster_radius, turns)], Stroke::new(0.7, colours::STAR));
        }
        if let Some(at) = canvas.at(centre + test.vertex).filter(|_| !canvas.hides(centre + test.vertex)) {
            canvas.painter.circle_filled(at, 3.0, colours::STAR);
            outlined(
                &canvas.painter,
                at - vec2(0.0, 5.0),
                Align2::CENTER_BOTTOM,
                "antumbra vertex",
                12.0,
                colours::STAR,
            );
        }
    }
}

fn sheet(ui: &mut Ui, shape: f32, title: &str) -> egui::Painter {
    let (response, painter) = ui.allocate_painter(vec2(1.0, shape) * ui.available_width(), Sense::hover());
    painter.rect_filled(response.rect, 3.0, colours::SPACE);
    outlined(&painter, response.rect.left_top() + vec2(5.0, 3.0), Align2::LEFT_TOP, title, 11.0, Color32::GRAY);
    painter
}

impl Test {
    /// A drawing in which the receiver is as far into the cone, or out of it, as it really is.
    fn side_view(&self, ui: &mut Ui) {
        let painter = sheet(ui, 0.56, "From the side, not to scale");
        let rect = painter.clip_rect();
        let at = |x: f32, y: f32| -> Pos2 { rect.left_center() + vec2(x, 0.03 - y) * rect.width() };
        let (star, caster, receiver) = ((0.1, 0.085), (0.52, 0.03), 0.04);
        let vertex = star.0 + (caster.0 - star.0) * star.1 / (star.1 + caster.1);
        let tip = caster.0 + (caster.0 - star.0) * caster.1 / (star.1 - caster.1);
        let (wide, narrow) =
            (caster.1 * (1.0 - vertex) / (caster.0 - vertex), caster.1 * (1.0 - tip) / (tip - caster.0));
        let (top, bottom) = (at(caster.0, caster.1), at(caster.0, -caster.1));
        let zones = [
            (vec![top, at(1.0, wide), at(1.0, -wide), bottom], colours::PENUMBRA),
            (vec![top, at(tip, 0.0), bottom], colours::UMBRA),
            (vec![at(tip, 0.0), at(1.0, narrow), at(1.0, -narrow)], colours::ANTUMBRA),
        ];
        painter.extend(
            zones.map(|(points, colour)| Shape::convex_polygon(points, colour.gamma_multiply(0.4), Stroke::NONE)),
        );
        for side in [-1.0, 1.0] {
            painter.line_segment([at(star.0, side * star.1), at(1.0, -side * wide)], Stroke::new(1.0, colours::STAR));
            painter.line_segment([at(star.0, side * star.1), at(tip, 0.0)], Stroke::new(0.6, colours::UMBRA));
        }
        let depth = -self.caster.dot(self.axis);
        let in_umbra = self.caster_radius * self.distance > depth * (self.star_radius - self.caster_radius);
        let x = if depth < 0.0 {
            0.27
        } else if in_umbra {
            0.67
        } else {
            0.9
        };
        let touching = caster.1 * (x - vertex).abs() / (caster.0 - vertex) + receiver;
        let y = (touching * (self.angles[2] / (self.angles[0] + self.angles[1])) as f32).min(0.22);
        let discs = [
            (at(star.0, 0.0), star.1, colours::STAR),
            (at(caster.0, 0.0), caster.1, colours::CASTER),
            (at(x, y), receiver, colours::RECEIVER),
        ];
        painter
            .extend(discs.map(|(centre, radius, colour)| Shape::circle_filled(centre, radius * rect.width(), colour)));
        painter.circle_filled(at(vertex, 0.0), 2.5, Color32::WHITE);
        let names = [
            (vertex, -0.03, "vertex", colours::TEXT),
            (0.62, -0.15, "umbra", colours::UMBRA),
            (0.86, -0.19, "penumbra", colours::PENUMBRA),
            (0.89, -0.05, "antumbra", colours::ANTUMBRA),
        ];
        for (x, y, text, colour) in names {
            outlined(&painter, at(x, y), Align2::CENTER_TOP, text, 11.0, colour);
        }
    }

    fn vertex_view(&self, ui: &mut Ui) {
        let painter = sheet(ui, 0.5, "From the vertex, to scale");
        let (rect, [cone, disc, apart]) = (painter.clip_rect(), self.angles.map(|angle| angle as f32));
        let (left, right) = ((-cone).min(apart - disc), cone.max(apart + disc));
        let scale = (0.9 * rect.width() / (right - left)).min(0.38 * rect.height() / cone.max(disc));
        let centres = [0.0, apart].map(|angle| rect.center() + vec2((angle - (left + right) / 2.0) * scale, 7.0));
        for (centre, radius, colour) in [(centres[1], disc, colours::RECEIVER), (centres[0], cone, colours::CASTER)] {
            painter.circle(centre, (radius * scale).max(1.5), colour.gamma_multiply(0.35), Stroke::new(1.2, colour));
        }
        painter.line_segment(centres, Stroke::new(1.0, colours::TEXT));
    }
}
