//! The helm's buttons, which also tell its keys.

use egui::{Button, Panel, Sense, Ui, vec2};

use crate::app::{
    colours,
    helm_keys::{LEVERS, Lever, SWITCHES},
    pilot::{FASTEST_FLOWN, Switch},
    state::State,
};

/// In points: a button's least height for a finger.
const FINGER: f32 = 34.0;

#[derive(Default)]
pub struct HelmPanel {
    pub boost: bool,
    /// The levers whose buttons are down.
    pub held: Vec<&'static Lever>,
}

impl HelmPanel {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        self.held.clear();
        if state.ship.is_none() {
            return;
        }
        let by_touch = ui.input(egui::InputState::has_touch_screen);
        let button = |label: &'static str, key: &'static str| -> Button {
            if by_touch {
                Button::new(label).min_size(vec2(FINGER, FINGER))
            } else {
                Button::new(label).shortcut_text(key)
            }
        };
        Panel::bottom("helm").show(ui, |ui| {
            ui.add_space(3.0);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.horizontal_wrapped(|ui| {
                for lever in &LEVERS {
                    let pressed = ui.add(button(lever.label, lever.key.name()).sense(Sense::click_and_drag()));
                    self.held.extend((pressed.is_pointer_button_down_on() || pressed.clicked()).then_some(lever));
                }
            });
            ui.horizontal_wrapped(|ui| {
                self.boost ^= ui.add(button("Boost", "Shift").selected(self.boost)).clicked();
                for (key, label, switch) in SWITCHES {
                    if ui.add(button(label, key.name()).selected(state.is_on(switch))).clicked() {
                        state.flip(switch);
                    }
                }
                if ui.add(button("Leave the helm", "H")).clicked() {
                    state.flip(Switch::Helm);
                }
                if state.clock.paused || !(0.0..=FASTEST_FLOWN).contains(&state.clock.rate) {
                    ui.colored_label(
                        colours::ANTUMBRA,
                        format!("Thrust needs time to run forward, at up to {FASTEST_FLOWN}×"),
                    );
                } else if state.ship == Some(state.selected) {
                    ui.weak("Click a body to make it the target.");
                }
            });
            ui.add_space(1.0);
        });
    }
}
