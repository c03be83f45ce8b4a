//! The body list, and the selection's facts and switches.

use egui::Ui;
use hecs::Entity;

use crate::{
    app::{
        state::{Request, State},
        widgets::{field, length, matching, name, switches},
    },
    scene::components::Note,
};

#[derive(Default)]
pub struct Bodies {
    search: String,
    /// The matches, and the search that they are for.
    matches: Option<(String, Vec<Entity>)>,
}

impl Bodies {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        let (scene, body) = (&mut state.scene, state.selected);
        crate::app::widgets::intro(ui, "Every body of the scene, and what the selected one does to light.");
        ui.heading(name(scene, body));
        let distance = scene.offset(&state.flight.rig.eye(scene, [1, 1]), body).length();
        ui.label(format!("Radius {}, {} away", length(scene.radii(body).x), length(distance)));
        if let Some(note) = scene.get::<Note>(body) {
            ui.label(egui::RichText::new(&note.0).italics());
        }
        ui.horizontal_wrapped(|ui| {
            switches(ui, scene, body);
            if ui.button("Remove").on_hover_text("Takes it and its moons out until the file is opened again").clicked()
            {
                state.requests.push(Request::Remove(body));
            }
        });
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
        egui::ScrollArea::vertical().id_salt("bodies").auto_shrink(false).show_rows(
            ui,
            height,
            matches.len(),
            |ui, rows| {
                for &body in &matches[rows] {
                    let depth = state.scene.lineage(body).skip(1).take(4).count();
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
            },
        );
    }
}
