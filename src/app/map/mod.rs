//! The system map: the scene from above, flattened onto its XY plane.

mod chart;
mod light;
mod visibility;

use antumbra::Plan;
use egui::{Align2, Color32, Rect, Sense, Stroke, Ui, vec2};
use glam::{DVec2, DVec3};
use hecs::Entity;

use self::{
    chart::{Chart, Figure},
    light::paint_light,
    visibility::Wall,
};
use super::{
    canvas::outlined,
    colours,
    overlay::{ORBIT, notable},
    state::State,
    widgets::{length, name, switches},
};
use crate::{
    frame::model::Model,
    scene::{
        components::{Reflectance, entity_of, id_of},
        world::Scene,
    },
};

/// No body is drawn with a smaller radius, in points.
const SMALLEST: f64 = 4.0;
/// The rest of a crowd are dots that block nothing.
const MOST_FIGURES: usize = 150;

#[derive(Default)]
pub struct Map {
    /// The body that it moves with, the middle from there, and half its height, in km.
    pub framing: Option<(Entity, DVec2, f64)>,
}

impl Chart {
    /// Largest first. A small body that would lie on a larger one's disc is left out.
    fn figures(&self, state: &State) -> (Vec<Figure>, bool) {
        let scene = &state.scene;
        let size = |body: Entity| -> f64 { scene.size(body) * self.scale };
        let counts = |&body: &Entity| -> bool {
            size(body) > 0.5 || (size(body) > 0.0 && self.shows(self.place(scene.position(body)), SMALLEST))
        };
        let mut bodies: Vec<Entity> = scene.bodies().filter(counts).collect();
        bodies.sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)));
        let (mut figures, mut dots, mut exaggerated) = (Vec::<Figure>::new(), egui::Mesh::default(), false);
        for body in bodies {
            let (centre, radius) = (self.place(scene.position(body)), size(body).max(SMALLEST));
            if figures.len() >= MOST_FIGURES || (figures.len() >= 30 && size(body) < 0.5 && body != state.selected) {
                dots.add_colored_rect(Rect::from_center_size(self.at(centre), vec2(1.2, 1.2)), Color32::from_gray(150));
            } else if size(body) >= SMALLEST
                || figures.iter().all(|other| other.centre.distance(centre) > other.radius + radius)
            {
                exaggerated |= size(body) < SMALLEST;
                figures.push(Figure { body, centre, radius, outline: outline(scene, body, centre, radius) });
            }
        }
        self.painter.add(dots);
        (figures, exaggerated)
    }

    fn draw(&self, scene: &Scene, figure: &Figure, selected: bool) {
        let (at, body) = (self.at(figure.centre), &scene.body(figure.body));
        let paint = scene
            .get::<Reflectance>(figure.body)
            .map_or(glam::Vec3::ONE, |paint| paint.0 / paint.0.max_element().max(1e-6));
        let colour = if body.star.is_some() {
            colours::STAR
        } else {
            egui::Rgba::from_rgb(0.6 * paint.x, 0.6 * paint.y, 0.6 * paint.z).into()
        };
        for band in
            body.rings.iter().flat_map(|rings| rings.bands()).filter(|band| band.outer * self.scale > figure.radius)
        {
            let stroke = Stroke::new(
                ((band.outer - band.inner) * self.scale) as f32,
                colour.gamma_multiply(0.7 - 0.7 * (-band.optical_depth as f32).exp()),
            );
            self.painter.circle_stroke(at, (band.inner * self.scale) as f32, stroke);
        }
        figure.outline.iter().for_each(|&wall| self.segment(wall, Stroke::new(1.5, colour)));
        if figure.outline.is_empty() {
            self.painter.circle_filled(at, figure.radius as f32, colour);
        }
        let corner = at + vec2(0.75, -0.75) * (figure.radius as f32 + 3.0);
        outlined(
            &self.painter,
            corner,
            Align2::LEFT_BOTTOM,
            &name(scene, figure.body),
            12.0,
            if selected { colours::STAR } else { colours::TEXT },
        );
    }
}

fn outline(scene: &Scene, body: Entity, centre: DVec2, radius: f64) -> Vec<Wall> {
    let Some((sheet, scale)) = scene.get::<Model>(body).and_then(|model| Some((model.sheet.clone()?, model.scale)))
    else {
        return Vec::new();
    };
    let turn =
        (scene.orientation(body) * DVec3::X).truncate().normalize_or(DVec2::X) * (radius * scale / scene.radii(body).x);
    let loops =
        sheet.loops().map(|corners| corners.map(|corner| centre + turn.rotate(corner.into())).collect::<Vec<DVec2>>());
    loops
        .flat_map(|corners| (0..corners.len()).map(move |side| [corners[side], corners[(side + 1) % corners.len()]]))
        .collect()
}

/// Half the height of a map that shows a body with those that shade it, or else with its moons or its parent.
fn surroundings(scene: &Scene, plan: &Plan, body: Entity) -> f64 {
    let farthest = |others: &mut dyn Iterator<Item = Entity>| -> Option<f64> {
        others.map(|other| scene.position(other).distance(scene.position(body)) + scene.bound(other)).reduce(f64::max)
    };
    let casters =
        farthest(&mut plan.pairs.iter().filter(|pair| pair.receiver == id_of(body)).map(|pair| entity_of(pair.caster)));
    let moons = || farthest(&mut scene.bodies().filter(|&other| scene.parent(other) == Some(body)));
    let reach = casters.or_else(moons).or_else(|| farthest(&mut scene.parent(body).into_iter()));
    (1.25 * reach.unwrap_or(0.0)).max(3.0 * scene.bound(body)).max(1e-3)
}

impl Map {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut State, plan: &Plan) {
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 0.0, colours::SPACE);
        if state.interactive {
            egui::Panel::top("map").show(ui, |ui| {
                crate::app::widgets::intro(ui, "The system from above, with the shadows that its bodies throw.");
                ui.horizontal_wrapped(|ui| self.controls(ui, state))
            });
        }
        let (response, painter) = ui.allocate_painter(ui.available_size().max(vec2(1.0, 1.0)), Sense::click_and_drag());
        let flipped = |vector: egui::Vec2| -> DVec2 { DVec2::new(vector.x.into(), (-vector.y).into()) };
        let half = flipped(response.rect.size()).abs() / 2.0;
        let pointer = response.hover_pos().map(|at| flipped(at - response.rect.center()));
        let (body, pan, reach) = self
            .framing
            .get_or_insert_with(|| (state.selected, DVec2::ZERO, surroundings(&state.scene, plan, state.selected)));
        *pan -= flipped(response.drag_delta()) * *reach / half.y;
        if let Some(pointer) = pointer {
            let zoomed =
                (*reach * (-0.005 * f64::from(ui.input(|input| input.smooth_scroll_delta.y))).exp()).clamp(1e-3, 1e13);
            *pan += pointer * (std::mem::replace(reach, zoomed) - zoomed) / half.y;
        }
        let chart =
            Chart { painter, middle: state.scene.position(*body).truncate() + *pan, scale: half.y / *reach, half };

        let scene = &state.scene;
        let (figures, exaggerated) = chart.figures(state);
        paint_light(&chart, scene, &figures);
        for body in notable(state) {
            let points: Vec<DVec2> =
                scene.orbit(body).into_iter().map(|point| chart.place(scene.position(body) + point)).collect();
            if points.first().is_some_and(|far| far.distance(points[points.len() / 2]) > 4.0 * SMALLEST) {
                points.windows(2).for_each(|ends| chart.segment([ends[0], ends[1]], Stroke::new(1.2, ORBIT)));
            }
        }
        for slice in &plan.slices {
            let ends = |&caster: &u64| -> Wall {
                [caster, slice.receiver].map(|body| chart.place(scene.position(entity_of(body))))
            };
            slice.casters.iter().for_each(|caster| chart.segment(ends(caster), Stroke::new(1.5, colours::SLICE)));
        }
        for figure in figures
            .iter()
            .filter(|figure| chart.shows(figure.centre, scene.bound(figure.body) * chart.scale + SMALLEST))
        {
            chart.draw(scene, figure, figure.body == state.selected);
        }
        let sizes = if exaggerated { " Small bodies are enlarged, and their shadows with them." } else { "" };
        let note = format!(
            "A flattened view from above, {} wide: a shadow here may pass over or under a body.{sizes}\nGreen lines join the pairs that have slices.",
            length(2.0 * half.x / chart.scale)
        );
        outlined(
            &chart.painter,
            response.rect.left_bottom() + vec2(10.0, -8.0),
            Align2::LEFT_BOTTOM,
            &note,
            13.0,
            colours::TEXT,
        );

        let under =
            |figure: &&Figure| -> bool { pointer.is_some_and(|at| at.distance(figure.centre) < figure.radius + 6.0) };
        if let Some(figure) = figures.iter().rfind(under).filter(|_| response.clicked()) {
            state.select(figure.body);
        }
    }

    fn controls(&mut self, ui: &mut Ui, state: &mut State) {
        ui.colored_label(colours::STAR, name(&state.scene, state.selected));
        switches(ui, &mut state.scene, state.selected);
        if ui.button("Centre on it").clicked() {
            self.framing = None;
        }
        if ui.button("Whole system").clicked() {
            let (scene, body) = (&state.scene, state.scene.stars.first().copied().unwrap_or(state.selected));
            let reach =
                scene.bodies().map(|other| scene.position(other).distance(scene.position(body)) + scene.bound(other));
            self.framing = Some((body, DVec2::ZERO, 1.1 * reach.fold(1e-3, f64::max)));
        }
    }
}
