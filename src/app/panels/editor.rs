//! The scene's text, which takes effect as it is typed.

use egui::{Align2, Color32, TextEdit, TextStyle, Ui, text::LayoutJob, vec2};

use crate::{
    app::{colours, platform::IN_BROWSER, state::State, widgets::intro},
    io::dropped,
};

/// The scene is made anew once the typing has paused for so many seconds.
const PAUSE: f64 = 0.5;
/// In bytes. Laying out more in each frame would make the window crawl.
const LONGEST: usize = 200_000;
/// In points, for the lines' numbers.
const GUTTER: i8 = 34;

const EXAMPLE: &str = r#"
# For a second moon over the Atlantic,
# take the # off these lines.
#[[body]]
#name = "Second moon"
#parent = "Earth"
#radius_km = 700
#surface = "craters"
#position_km = [37800, 16100, 0]
"#;

#[derive(Default)]
pub struct Editor {
    /// When the last key was typed, if the scene has not followed yet.
    typed: Option<f64>,
}

/// The line of this text that the error is about, counted from 1.
fn faulty_line(state: &State) -> Option<usize> {
    let rest = state.error.as_ref()?.strip_prefix(&*state.file.name().to_string_lossy())?;
    rest.split(':').nth(1)?.parse().ok()
}

fn text_field(ui: &mut Ui, text: &mut String, faulty: Option<usize>) -> bool {
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
        let mut job = LayoutJob::default();
        for (number, line) in (1..).zip(text.as_str().split_inclusive('\n')) {
            let colour = if line.trim_start().starts_with('#') { Color32::from_gray(140) } else { colours::TEXT };
            let background = if faulty == Some(number) { colours::ERROR } else { Color32::TRANSPARENT };
            job.append(line, 0.0, egui::TextFormat { background, ..egui::TextFormat::simple(font.clone(), colour) });
        }
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let field = TextEdit::multiline(text).code_editor().id_salt("scene text").layouter(&mut layouter);
    let margin = egui::Margin { left: GUTTER, ..egui::Margin::same(4) };
    let shown = field.margin(margin).desired_width(f32::INFINITY).min_size(ui.available_size()).show(ui);
    for (number, row) in (1..).zip(&shown.galley.rows) {
        let at = shown.galley_pos + vec2(-8.0, row.pos.y);
        if ui.clip_rect().expand(20.0).y_range().contains(at.y) {
            let colour = if faulty == Some(number) { colours::UMBRA } else { Color32::from_gray(110) };
            ui.painter().text(at, Align2::RIGHT_TOP, number, font.clone(), colour);
        }
    }
    shown.response.changed()
}

impl Editor {
    /// Has the scene follow the text, once the typing has paused.
    pub fn update(&mut self, ui: &Ui, state: &mut State) {
        let Some(typed) = self.typed else { return };
        if ui.input(|input| input.time) < typed + PAUSE {
            return ui.ctx().request_repaint_after_secs(0.1);
        }
        self.typed = None;
        state.file.draft.iter_mut().for_each(|draft| draft.is_new = true);
        state.requests.push(crate::app::state::Request::Reload);
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        intro(
            ui,
            "The scene's text. It takes effect as you type. Drop a scene with its files, or a model, on the picture.",
        );
        ui.horizontal_wrapped(|ui| {
            state.wants_file |= ui.button("Open…").clicked();
            if ui
                .add_enabled(
                    state.file.draft.is_some(),
                    egui::Button::new(if IN_BROWSER { "Download" } else { "Save" }),
                )
                .clicked()
            {
                let saved = state.file.save();
                state.saved(saved);
            }
            let unsaved =
                if state.file.draft.as_ref().is_some_and(|draft| draft.is_edited) { ", not saved" } else { "" };
            ui.weak(format!(
                "{}{unsaved}",
                dropped::as_named(&state.file.name().file_name().unwrap_or_default().to_string_lossy())
            ));
        });
        let mut text = match state.file.text() {
            Ok(text) if text.len() > LONGEST => {
                return drop(ui.label("This scene is too long to edit here. Use a text editor."));
            }
            Ok(text) if state.file.path.is_none() && state.file.draft.is_none() => text + EXAMPLE,
            Ok(text) => text,
            Err(failure) => return drop(ui.label(failure.to_string())),
        };
        let faulty = faulty_line(state);
        let scrolled = egui::ScrollArea::both().id_salt("editor").auto_shrink(false);
        if scrolled.show(ui, |ui| text_field(ui, &mut text, faulty)).inner {
            state.file.edit(text);
            self.typed = Some(ui.input(|input| input.time));
        }
    }
}
