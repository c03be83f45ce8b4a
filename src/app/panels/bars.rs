//! The menu bar, the time bar, notices and help.

use egui::{Panel, RichText, Ui};

use super::lesson::lessons;
use crate::{
    app::{
        colours,
        controls::{FLYING, HELP, steer},
        pilot::Switch,
        platform::IN_BROWSER,
        state::{Request, Side, State, Tab, toggle},
        widgets::{field, name},
    },
    failure::printable,
    frame::extras::Extra,
    sky::time::{self, Moment, PROMISED},
};

/// The time bar reaches this many seconds each way.
const SPAN: f64 = 3.0 * 3600.0;

pub fn menu_bar(ui: &mut Ui, state: &mut State) {
    ui.horizontal_wrapped(|ui| {
        if !IN_BROWSER {
            ui.menu_button("File", |ui| file_menu(ui, state));
        }
        ui.menu_button("Tour", |ui| egui::ScrollArea::vertical().show(ui, |ui| tour(ui, state)));
        let stays_open =
            egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        egui::containers::menu::MenuButton::new("View").config(stays_open).ui(ui, |ui| view_menu(ui, state));
        ui.separator();
        for (side, text, key) in
            [(Side::Bodies, "Bodies", "B"), (Side::Finder, "Eclipses", "F"), (Side::Profiler, "Profiler", "P")]
        {
            if ui.selectable_label(state.side == Some(side), text).on_hover_text(key).clicked() {
                toggle(&mut state.side, side);
            }
        }
        if ui.selectable_label(state.inspector.is_some(), "Slices").on_hover_text("V").clicked() {
            state.inspector = state.inspector.xor(Some(Tab::Atlas));
        }
        ui.toggle_value(&mut state.map, "Map").on_hover_text("M");
        if ui.selectable_label(state.ship.is_some(), "Helm").on_hover_text("Fly a ship: H").clicked() {
            state.flip(Switch::Helm);
        }
        if ui.selectable_label(state.side == Some(Side::Editor), "Scene").on_hover_text("Edit its text: F2").clicked() {
            toggle(&mut state.side, Side::Editor);
        }
        ui.toggle_value(&mut state.help, "Help").on_hover_text("F1");
        if let Some(&first) = lessons(state).first()
            && ui.button("Learn").on_hover_text("How eclipses work, and how they are drawn").clicked()
        {
            (state.map, state.hint) = (false, false);
            state.tour(first as isize);
        }
        if state.recording && ui.button(RichText::new("Stop recording").color(colours::UMBRA)).clicked() {
            state.recording = false;
        }
        ui.separator();
        ui.label(RichText::new(name(&state.scene, state.selected)).color(colours::STAR));
        if ui.button("Go there").on_hover_text("G").clicked() {
            state.go();
        }
        if let Some(place) = state.place {
            ui.label(format!("{:.2}, {:.2}", place.0, place.1));
            if ui.button("Stand here").clicked() {
                state.stand(state.selected, place);
            }
        }
    });
}

fn file_menu(ui: &mut Ui, state: &mut State) {
    for (text, key, asked) in [("Open…", egui::Key::O, &mut state.wants_file), ("Quit", egui::Key::Q, &mut state.quit)]
    {
        let keys = ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(egui::Modifiers::COMMAND, key));
        *asked |= ui.add(egui::Button::new(text).shortcut_text(keys)).clicked();
    }
}

fn tour(ui: &mut Ui, state: &mut State) {
    for (text, key, by) in [("Next view", "Page Down", 1), ("Previous view", "Page Up", -1)] {
        if ui.add(egui::Button::new(text).shortcut_text(key)).clicked() {
            state.step_tour(by);
        }
    }
    ui.separator();
    if state.scene.views.is_empty() {
        ui.label("This scene has no views. Save one from the View menu.");
    }
    for number in 0..state.scene.views.len() {
        let view = &state.scene.views[number];
        if ui
            .selectable_label(state.view == Some(number), printable(view.caption.as_ref().unwrap_or(&view.name)))
            .clicked()
        {
            state.tour(number as isize);
        }
    }
}

fn view_menu(ui: &mut Ui, state: &mut State) {
    let switches = [
        (Extra::Labels, "Names", "N"),
        (Extra::Orbits, "Orbits", "O"),
        (Extra::Clouds, "Clouds", "I"),
        (Extra::Cones, "Shadow cones", "C"),
        (Extra::Outlines, "Shadow outlines", "U"),
        (Extra::Craft, "Fictional craft", "Show them in every view, and not only in their own"),
        (Extra::Caption, "Caption", "The view's, or the one typed below"),
        (Extra::Date, "Date", "In the clock's time zone"),
        (Extra::Scale, "Scale", "At the middle of the picture"),
    ];
    egui::Grid::new("extras").show(ui, |ui| {
        for row in switches.chunks(3) {
            for &(extra, text, hint) in row {
                if ui.checkbox(&mut state.scene.extras.has(extra), text).on_hover_text(hint).changed() {
                    state.switch(extra);
                }
            }
            ui.end_row();
        }
    });
    let mut caption = state.caption.clone().unwrap_or_default();
    field(ui, "Caption's text", &mut caption, "");
    state.caption = Some(caption).filter(|caption| !caption.is_empty());
    ui.separator();
    let mut fov = state.flight.rig.fov.to_degrees();
    let lens = egui::Slider::new(&mut fov, 0.1..=150.0).logarithmic(true).clamping(egui::SliderClamping::Edits);
    if ui.add(lens.suffix("°").text("Field of view")).changed() {
        state.flight.rig.fov = fov.to_radians();
    }
    let mut automatic = state.exposure.is_none();
    ui.checkbox(&mut automatic, "Automatic exposure");
    state.exposure = state.exposure.or(Some(0.0)).filter(|_| !automatic);
    if let Some(stops) = &mut state.exposure {
        ui.add(egui::Slider::new(stops, -8.0..=24.0).clamping(egui::SliderClamping::Edits).text("Stops"));
    }
    ui.horizontal(|ui| {
        for (_, text, motion) in FLYING {
            if ui.button(text).clicked() {
                steer(state, 0.2 * motion);
            }
        }
    });
    ui.horizontal(|ui| {
        if ui.selectable_label(state.inspector == Some(Tab::Pins), "Pin table").on_hover_text("T").clicked() {
            toggle(&mut state.inspector, Tab::Pins);
        }
        if ui.selectable_label(state.is_on(Switch::Instruments), "Instruments").on_hover_text("4").clicked() {
            state.flip(Switch::Instruments);
        }
    });
    ui.separator();
    if ui.button("Save picture").on_hover_text("F12").clicked() {
        state.requests.push(Request::Screenshot);
        ui.close();
    }
    if ui.button(if state.recording { "Stop recording" } else { "Record a film" }).on_hover_text("R").clicked() {
        state.recording ^= true;
        ui.close();
    }
    ui.checkbox(&mut state.stamped, "Save names, lines and captions too");
    if IN_BROWSER {
        ui.weak("The page's address holds this moment. Share it, or keep it as a bookmark.");
    }
    if field(ui, "View name", &mut state.view_name, "") | ui.button("Save view").clicked() {
        state.save_view();
        ui.close();
    }
    ui.horizontal(|ui| {
        if ui.button("Add a key to the shot").on_hover_text("Y").clicked() {
            state.add_key();
        }
        if ui.add_enabled(state.shot.is_some(), egui::Button::new("Finish the shot")).clicked() {
            state.shot = None;
        }
    });
}

#[derive(Default)]
pub struct TimeBar {
    typed: String,
    middle: f64,
}

impl TimeBar {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        ui.horizontal_wrapped(|ui| {
            let clock = &mut state.clock;
            let pause = egui::Button::new(if clock.paused { "Play" } else { "Pause" }).min_size(egui::vec2(46.0, 0.0));
            clock.paused ^= ui.add(pause).on_hover_text("Space").clicked();
            for (text, key, factor) in [("÷10", "K", 0.1), ("×10", "L", 10.0)] {
                if ui.button(text).on_hover_text(key).clicked() {
                    clock.scale(factor);
                }
            }
            if ui.selectable_label(clock.rate < 0.0, "Reverse").on_hover_text("J").clicked() {
                clock.rate *= -1.0;
            }
            if ui
                .add(egui::Button::new(clock.describe()).min_size(egui::vec2(84.0, 0.0)))
                .on_hover_text("Back to real time: Backspace")
                .clicked()
            {
                clock.real_time();
            }
            if ui.available_size_before_wrap().x < 190.0 {
                ui.end_row();
            }
            self.date(ui, state);
            if ui.button("Now").clicked() {
                state.jump(time::now());
            }
            if state.scene.real && !PROMISED.contains(&state.clock.time) {
                ui.colored_label(colours::ANTUMBRA, "Accuracy is promised only from 1900 to 2100");
            }
            if let Some(julian) = time::julian(state.zone.civil(state.clock.time).date()).filter(|_| state.scene.real) {
                ui.weak(format!("Gregorian; Julian {julian}"));
            }
            if (state.clock.time - self.middle).abs() >= SPAN && !ui.input(|input| input.pointer.any_down()) {
                self.middle = state.clock.time;
            }
            ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - 8.0).max(60.0);
            let mut offset = state.clock.time - self.middle;
            let slider = egui::Slider::new(&mut offset, -SPAN..=SPAN).show_value(false).smart_aim(false);
            if ui.add(slider.clamping(egui::SliderClamping::Edits)).on_hover_text("Drag through six hours").changed() {
                state.clock.time = time::clamp(self.middle + offset);
            }
        });
    }

    fn date(&mut self, ui: &mut Ui, state: &mut State) {
        let entered = field(ui, &state.zone.label(state.clock.time), &mut self.typed, "2024-04-08 18:17");
        if entered {
            match self.typed.parse::<Moment>() {
                Ok(moment) => {
                    let time = moment.resolve(state.scene.epoch);
                    state.jump(if time::names_its_zone(&self.typed) { time } else { state.zone.when_it_reads(time) });
                    (self.middle, state.error) = (state.clock.time, None);
                }
                Err(cause) => state.error = Some(cause),
            }
        }
        if entered || !ui.ctx().text_edit_focused() {
            self.typed = state.zone.readable(state.clock.time);
        }
    }
}

/// Strips under the menu bar, each until it is dismissed.
pub fn notices(ui: &mut Ui, state: &mut State) {
    let how = if ui.available_width() < 700.0 || ui.input(egui::InputState::has_touch_screen) {
        "Drag to look. With two fingers, drag to orbit and pinch to close in. Tour has more views."
    } else {
        "Drag to look, right-drag to orbit, scroll to close in. Page Down goes on with the tour, V shows the slices, F1 lists every key."
    };
    let mut hint = state.hint.then(|| how.to_owned());
    let strips = [
        ("error", &mut state.error, egui::Color32::WHITE),
        ("notice", &mut state.notice, colours::SLICE),
        ("hint", &mut hint, colours::TEXT),
    ];
    for (id, text, colour) in strips.into_iter().filter(|strip| strip.1.is_some()) {
        let frame = egui::Frame::side_top_panel(ui.style());
        Panel::top(id).frame(if id == "error" { frame.fill(colours::ERROR) } else { frame }).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                let dismissed = ui.small_button("OK").clicked();
                ui.add(egui::Label::new(RichText::new(text.as_deref().unwrap_or_default()).color(colour)).wrap());
                text.take_if(|_| dismissed);
            })
        });
    }
    state.hint = hint.is_some();
}

/// The points of the window's height that the bars and the title of the list of keys take.
const HELP_MARGIN: f32 = 150.0;

pub fn help(ui: &mut Ui, open: &mut bool) {
    let window = egui::Window::new("Keys")
        .open(open)
        .collapsible(false)
        .resizable(false)
        .default_pos([16.0, 64.0])
        .default_height(560.0)
        .max_height(ui.ctx().viewport_rect().height() - HELP_MARGIN);
    window.show(ui.ctx(), |ui| {
        ui.style_mut().spacing.scroll = egui::style::ScrollStyle::solid();
        egui::ScrollArea::vertical().show(ui, |ui| {
            egui::Grid::new("keys").striped(true).show(ui, |ui| {
                for (keys, action) in HELP {
                    ui.strong(keys);
                    ui.label(action);
                    ui.end_row();
                }
            });
            ui.label("Drop a scene with its files, or a model, on the picture to open it.");
        });
    });
}
