//! The body list, and the selection's facts and switches.

use egui::Ui;

use super::{field, length, matching, name};
use crate::{
    app::state::State,
    scene::{Scene, look::Note, switches::Clear},
};

#[derive(Default)]
pub struct Bodies {
    search: String,
    /// The matches, and the search that they are for.
    matches: Option<(String, Vec<usize>)>,
}

pub fn switches(ui: &mut Ui, scene: &mut Scene, body: usize) {
    let (mut emits, mut blocks) = (scene.emits(body), scene.get::<Clear>(body).is_none());
    if ui
        .checkbox(&mut emits, "Emits light")
        .on_hover_text("Its star or its lamp. Any other body gets a floodlight")
        .changed()
    {
        scene.set_emits(body, emits);
    }
    if ui.checkbox(&mut blocks, "Blocks light").on_hover_text("The hard shadows on the map").changed() {
        scene.set_blocks(body, blocks);
    }
    ui.checkbox(&mut scene.bodies[body].casts_shadow, "Casts shadow").on_hover_text("The soft shadows in the picture");
}

impl Bodies {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        let (scene, body) = (&mut state.scene, state.selected);
        ui.heading(name(scene, body));
        let distance = state.flight.rig.eye(scene, [1, 1]).to(scene, body).length();
        ui.label(format!("Radius {}, {} away", length(scene.radii(body).x), length(distance)));
        if let Some(note) = scene.get::<Note>(body) {
            ui.label(egui::RichText::new(&note.0).italics());
        }
        ui.horizontal_wrapped(|ui| switches(ui, scene, body));
        ui.separator();

        let entered = field(ui, "Search", &mut self.search, "");
        self.matches.take_if(|(search, _)| *search != self.search);
        let (_, matches) = self.matches.get_or_insert_with(|| (self.search.clone(), matching(scene, &self.search)));
        if let Some(&first) = matches.first().filter(|_| entered) {
            state.select(first);
            state.go();
        }
        ui.weak(if matches.is_empty() { "No body has such a name." } else { "Double-click to go there." });
        let height = ui.spacing().interact_size.y;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, matches.len(), |ui, rows| {
            for &body in &matches[rows] {
                let depth =
                    std::iter::successors(state.scene.parent(body), |&above| state.scene.parent(above)).take(4).count();
                let row = ui.horizontal(|ui| {
                    ui.add_space(12.0 * depth as f32);
                    ui.add(egui::Button::selectable(body == state.selected, name(&state.scene, body)).truncate())
                });
                if row.inner.clicked() {
                    state.select(body);
                }
                if row.inner.double_clicked() {
                    state.go();
                }
            }
        });
    }
}
