//! Other layouts, lessons, names and the recorder.

use egui::Key;

use super::*;
use crate::{app::state::Tab, frame::extras::Extra};

fn press(key: Key, place: Key) -> Vec<egui::Event> {
    vec![egui::Event::Key {
        key,
        physical_key: Some(place),
        pressed: true,
        repeat: false,
        modifiers: Default::default(),
    }]
}

#[test]
fn keys_fly_by_their_places_and_the_tour_needs_no_altgr() {
    let mut app = app("basic/total.toml");
    let mut after = |events| {
        app.shoot([320, 240], 1.0, events);
        (app.state.flight.rig.eye, app.state.view, app.state.scene.extras)
    };
    let start = after(Vec::new());
    // French has its W at the bottom left, and Z in the place of ours. German has + in the place of ].
    assert_eq!(after(press(Key::W, Key::Z)), start);
    assert!(after(press(Key::Z, Key::W)).0.length() < start.0.length());
    assert_eq!(after(press(Key::Plus, Key::CloseBracket)).1, Some(1));
    // Dvorak's O flies back, and leaves the orbits alone.
    assert_eq!(after(press(Key::O, Key::S)).2, start.2);
}

#[test]
fn a_lesson_borrows_its_lines_and_its_panel_and_gives_them_back() {
    let mut state = state(None);
    state.switch(Extra::Orbits);
    let mut show = |name: &str| {
        state.show(&state.scene.view(name).unwrap().clone());
        (state.scene.extras.has(Extra::Cones), state.scene.extras.has(Extra::Orbits), state.inspector)
    };
    assert_eq!(show("learn-umbra"), (true, true, None));
    assert_eq!(show("learn-vertex"), (true, true, Some(Tab::Pair)));
    assert_eq!(show("total-2024"), (false, true, None));
}

#[test]
fn a_recording_moves_the_clock_by_one_frame_of_the_film() {
    let mut app = app("basic/total.toml");
    (app.state.recording, app.state.clock.paused) = (true, false);
    app.shoot([320, 240], 1.0, Vec::new());
    let start = app.state.clock.time;
    (0..5).for_each(|_| drop(app.shoot([320, 240], 1.0, Vec::new())));
    assert!((app.state.clock.time - start - 0.2).abs() < 1e-6 && app.state.error.is_none());
}

#[test]
fn ground_below_the_mean_radius_hides_names_too() {
    let mut state = state(None);
    state.show(&state.scene.view("selene-lander").unwrap().clone());
    let (scene, moon) = (&state.scene, state.scene.find("Moon").unwrap());
    let eye = state.flight.rig.eye(scene, [320, 240]);
    let painter = egui::Context::default().layer_painter(egui::LayerId::background());
    let (canvas, down) = (crate::app::canvas::Canvas::new(painter, scene, eye), scene.offset(&eye, moon));
    assert!(down.length() < scene.radii(moon).x && canvas.hides(down * 9.0) && !canvas.hides(-down));
}
