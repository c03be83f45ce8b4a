//! The strip that teaches, for a view that has a lesson.

use egui::{Button, Panel, RichText, Ui};

use crate::app::{colours, state::State};

/// The numbers of the views that have one.
pub fn lessons(state: &State) -> Vec<usize> {
    (0..state.scene.views.len()).filter(|&number| state.scene.views[number].lesson.is_some()).collect()
}

pub fn lesson_strip(ui: &mut Ui, state: &mut State) {
    let (all, view) = (lessons(state), state.shown.0.clone());
    let (Some(text), Some(step)) = (&view.lesson, all.iter().position(|&number| Some(number) == state.view)) else {
        return;
    };
    Panel::bottom("lesson").show(ui, |ui| {
        ui.add_space(6.0);
        ui.horizontal_wrapped(|ui| {
            for (word, to) in [("Back", step.checked_sub(1)), ("Next", Some(step + 1))] {
                let to = to.and_then(|to| all.get(to));
                if let (true, Some(&to)) = (ui.add_enabled(to.is_some(), Button::new(word)).clicked(), to) {
                    state.tour(to as isize);
                }
            }
            if ui.button("Close").clicked() {
                state.shown.0.lesson = None;
            }
            ui.weak(format!("{} of {}", step + 1, all.len()));
            ui.label(RichText::new(view.caption.as_ref().unwrap_or(&view.name)).size(16.0).color(colours::STAR));
        });
        ui.label(RichText::new(text).size(15.0).color(colours::TEXT));
        ui.add_space(6.0);
    });
}
