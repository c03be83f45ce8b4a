//! Widgets and words that several tools use.

use egui::Ui;
use hecs::Entity;

use crate::{
    failure::printable,
    scene::{components::id_of, switches::Clear, world::Scene},
    sky::AU_KM,
};

/// A length in km, to three figures in a unit that suits it.
pub fn length(km: f64) -> String {
    let units = [(0.05 * AU_KM, AU_KM, "au"), (1.0, 1.0, "km"), (1e-3, 1e-3, "m")];
    let (_, size, unit) = units.into_iter().find(|unit| km >= unit.0).unwrap_or((0.0, 1e-6, "mm"));
    let decimals = (2.0 - (km / size).log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{:.decimals$} {unit}", km / size)
}

pub fn name(scene: &Scene, body: Entity) -> String {
    printable(&scene.name(body))
}

/// The bodies with these letters in their names, each after its parent.
pub fn matching(scene: &Scene, letters: &str) -> Vec<Entity> {
    let letters = letters.trim().to_lowercase();
    let mut bodies: Vec<Entity> =
        scene.bodies().filter(|&body| scene.name(body).to_lowercase().contains(&letters)).collect();
    bodies.sort_by_cached_key(|&body| {
        let mut lineage: Vec<u64> = scene.lineage(body).map(id_of).collect();
        lineage.reverse();
        lineage
    });
    bodies
}

/// A list to choose a body from. With `nobody`, that text is a choice too.
pub fn body_choice(ui: &mut Ui, label: &str, scene: &Scene, chosen: &mut Option<Entity>, nobody: Option<&str>) {
    let shown = chosen.map_or(nobody.unwrap_or_default().into(), |body| name(scene, body));
    let list = egui::ComboBox::from_label(label).selected_text(shown).truncate().height(320.0);
    list.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
        let mut letters: String = ui.data_mut(|data| data.get_temp(ui.scope_id())).unwrap_or_default();
        ui.add(egui::TextEdit::singleline(&mut letters).hint_text("Search").desired_width(100.0));
        let bodies = matching(scene, &letters).into_iter().take(100).map(|body| (Some(body), name(scene, body)));
        for (choice, text) in nobody.map(|text| (None, text.into())).into_iter().chain(bodies) {
            if ui.selectable_value(chosen, choice, text).clicked() {
                ui.close();
            }
        }
        ui.data_mut(|data| data.insert_temp(ui.scope_id(), letters));
    });
}

/// A text field with its label after it. Returns whether Enter was pressed in it.
pub fn field(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let field = ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(146.0));
        field.labelled_by(ui.label(label).id)
    });
    let tapped = row.inner.clicked() && ui.input(egui::InputState::has_touch_screen);
    if let Some(answer) = tapped.then(|| super::platform::ask(label, text)).flatten() {
        *text = answer;
        row.inner.surrender_focus();
        return true;
    }
    row.inner.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

pub fn switches(ui: &mut Ui, scene: &mut Scene, body: Entity) {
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
    let mut casts = scene.casts(body);
    if ui.checkbox(&mut casts, "Casts shadow").on_hover_text("The soft shadows in the picture").changed() {
        scene.set_casts(body, casts);
    }
}

/// The sentence that a panel opens with.
pub fn intro(ui: &mut Ui, sentence: &str) {
    ui.add(egui::Label::new(egui::RichText::new(sentence).weak()).wrap());
}

pub fn table<const N: usize>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = [String; N]>) {
    egui::Grid::new(id).striped(true).min_col_width(40.0).spacing([12.0, 1.0]).show(ui, |ui| {
        for row in rows {
            row.into_iter().for_each(|cell| drop(ui.label(cell)));
            ui.end_row();
        }
    });
}

pub fn three_places(number: Option<f64>) -> String {
    number.map_or("–".into(), |number| format!("{number:.3}"))
}
