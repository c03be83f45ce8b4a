//! Keys, the mouse and touch.

use egui::{Event, Key, PointerButton, Response, Ui};
use glam::{DVec2, DVec3};
use hecs::Entity;

use super::{
    helm_keys::{LEVERS, SWITCHES},
    pilot::Switch,
    state::{Request, Side, State, Tab, toggle},
};
use crate::{
    frame::{extras::Extra, eye::Eye},
    scene::pick::Hit,
    sky::shadow::coordinates,
};

pub const HELP: [(&str, &str); 26] = [
    ("Left drag", "Look around"),
    ("Right drag", "Orbit the selection"),
    ("Wheel", "Close in; with Ctrl, zoom the lens"),
    ("Two fingers", "Orbit the selection; pinch to close in"),
    ("Click", "Select a body, and a place on it"),
    ("W A S D", "Fly, by their places on a US keyboard; faster with Shift"),
    ("Q E", "Roll"),
    ("H", "Take the helm of a ship, or leave it. Its keys then show below"),
    ("4", "Instruments: speed, height, orbit and light"),
    ("G", "Go to the selection"),
    ("[ ], Page Up, Page Down", "Previous and next view of the tour"),
    ("Space", "Pause"),
    ("L K", "Time ten times faster, or slower"),
    ("J", "Reverse time"),
    ("\\, Backspace", "Real time"),
    ("V T", "Slice inspector, and its pin table"),
    ("M", "System map"),
    ("B F P", "Bodies, eclipse finder, profiler"),
    ("N O I", "Names, orbits and clouds"),
    ("C U", "Shadows' cones, and their outlines"),
    ("F1", "This help"),
    ("F2", "Edit the scene's text"),
    ("F12", "Save the picture"),
    ("R", "Record a film, or stop"),
    ("Y", "Add this view to a shot, as a key"),
    ("Ctrl+O, Ctrl+Q", "Open a scene, quit. On a Mac, with Cmd"),
];

/// The keys that fly, by their places on a US keyboard, with what `steer` takes.
pub const FLYING: [(Key, &str, DVec3); 6] = [
    (Key::W, "Forward", DVec3::NEG_Z),
    (Key::S, "Back", DVec3::Z),
    (Key::A, "Left", DVec3::NEG_X),
    (Key::D, "Right", DVec3::X),
    (Key::Q, "Roll left", DVec3::Y),
    (Key::E, "Roll right", DVec3::NEG_Y),
];

/// A click this near to a body that is too small to hit selects it, in points.
const REACH: f64 = 12.0;

pub fn keys(ui: &Ui, state: &mut State, seconds: f64) {
    let (input, typing) = (ui.input(Clone::clone), ui.ctx().text_edit_focused());
    if !input.raw.dropped_files.is_empty() {
        state.requests.push(Request::Open(input.raw.dropped_files.iter().map(|file| file.path().into()).collect()));
    }
    for event in &input.events {
        let &Event::Key { key, physical_key, pressed, repeat: false, modifiers } = event else { continue };
        let place = physical_key.unwrap_or(key);
        let flies = match state.ship {
            Some(_) => LEVERS.iter().any(|lever| lever.key == place),
            None => FLYING.iter().any(|&(own, ..)| own == place),
        };
        state.held.retain(|&held| held != place);
        state.held.extend((pressed && flies && !typing).then_some(place));
        // Many layouts have these only behind AltGr, so the keys in their places count too.
        let lettered = key.name().len() == 1;
        let key = if !lettered && matches!(place, Key::OpenBracket | Key::CloseBracket | Key::Backslash) {
            place
        } else {
            key
        };
        match key {
            _ if !pressed => {}
            Key::Q if modifiers.command => state.quit = true,
            Key::O if modifiers.command => state.wants_file = true,
            Key::F1 => state.help ^= true,
            Key::F2 => toggle(&mut state.side, Side::Editor),
            Key::F12 => state.requests.push(Request::Screenshot),
            _ if typing || flies || modifiers.command || modifiers.alt => {}
            _ if let Some(&(.., switch)) = SWITCHES.iter().find(|own| own.0 == place) => state.flip(switch),
            Key::H => state.flip(Switch::Helm),
            Key::Y => state.add_key(),
            Key::Escape => (state.help, state.hint) = (false, false),
            Key::V => state.inspector = state.inspector.xor(Some(Tab::Atlas)),
            Key::T => toggle(&mut state.inspector, Tab::Pins),
            Key::P => toggle(&mut state.side, Side::Profiler),
            Key::B => toggle(&mut state.side, Side::Bodies),
            Key::F => toggle(&mut state.side, Side::Finder),
            Key::M => state.map ^= true,
            Key::N => state.switch(Extra::Labels),
            Key::O => state.switch(Extra::Orbits),
            Key::C => state.switch(Extra::Cones),
            Key::U => state.switch(Extra::Outlines),
            Key::I => state.switch(Extra::Clouds),
            Key::R => state.recording ^= true,
            Key::G => state.go(),
            // Space presses a button that has the focus.
            Key::Space if !ui.ctx().egui_wants_keyboard_input() => state.clock.paused ^= true,
            Key::L => state.clock.scale(10.0),
            Key::K => state.clock.scale(0.1),
            Key::J => state.clock.rate *= -1.0,
            Key::Backslash | Key::Backspace => state.clock.real_time(),
            Key::OpenBracket | Key::PageUp => state.step_tour(-1),
            Key::CloseBracket | Key::PageDown => state.step_tour(1),
            _ => {}
        }
    }
    if !input.focused || input.modifiers.command {
        state.held.clear();
    }
    if state.ship.is_some() && !typing {
        // The arrows would move the focus from one button to the next.
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    let held = FLYING.iter().filter(|(key, ..)| state.held.contains(key) && state.ship.is_none());
    let motion: DVec3 = held.map(|(.., motion)| motion).sum();
    let boost = if input.modifiers.shift { 5.0 } else { 1.0 };
    steer(state, motion * DVec3::new(boost, 1.0, boost) * seconds.min(0.25));
}

/// Flies right by x and back by z, and rolls by y.
pub fn steer(state: &mut State, motion: DVec3) {
    if motion.with_y(0.0) != DVec3::ZERO {
        state.flight.fly(&state.scene, motion.with_y(0.0));
        (state.caption, state.has_flown) = (None, true);
    }
    if motion.y != 0.0 {
        state.flight.roll(&state.scene, motion.y);
    }
}

/// Follows the mouse over the picture. Returns the pixel of a click on a surface, and what it hit.
pub fn pointer(ui: &Ui, response: &Response, state: &mut State, eye: Option<Eye>) -> Option<(DVec2, Hit)> {
    let selected = &state.ship.unwrap_or(state.selected);
    let State { scene, flight, .. } = state;
    let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into())
        / f64::from(response.rect.height().max(1.0));
    let fingers = ui.input(egui::InputState::multi_touch);
    if let Some(fingers) = fingers.filter(|fingers| response.rect.contains(fingers.start_pos)) {
        let slide = fingers.translation_delta / response.rect.height().max(1.0);
        flight.orbit(scene, *selected, DVec2::new(slide.x.into(), slide.y.into()) * 3.0);
        flight.close_in(scene, *selected, f64::from(fingers.zoom_delta).recip());
    } else if drag != DVec2::ZERO && response.dragged_by(PointerButton::Primary) {
        flight.look(scene, -drag * 2.0 * (flight.rig.fov / 2.0).tan().min(1.5));
    } else if drag != DVec2::ZERO {
        flight.orbit(scene, *selected, drag * 3.0);
    }
    let (scroll, zoom) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
    if response.hovered() && fingers.is_none() {
        if scroll != 0.0 {
            flight.close_in(scene, *selected, (-0.005 * f64::from(scroll)).exp());
        }
        flight.zoom(1.0 / f64::from(zoom));
    }

    let eye = eye.filter(|_| response.clicked())?;
    let (at, scale) = (response.interact_pointer_pos()? - response.rect.min, f64::from(ui.pixels_per_point()));
    let pixel = (DVec2::new(at.x.into(), at.y.into()) * scale).floor() + 0.5;
    let hit = scene.pick(&eye, pixel, scene.bodies());
    let body = hit.map(|hit| hit.body).or_else(|| nearest_point(state, &eye, pixel, REACH * scale))?;
    state.select(body);
    let on_ground = hit.filter(|hit| hit.part == antumbra::Part::Solid && state.scene.is_globe(body));
    state.place =
        on_ground.map(|hit| coordinates(state.scene.radii(body), state.scene.orientation(body).inverse() * hit.point));
    Some((pixel, hit?))
}

/// Of the bodies within reach, the largest: a planet and not one of the moons in the same pixel.
fn nearest_point(State { scene, .. }: &State, eye: &Eye, pixel: DVec2, reach: f64) -> Option<Entity> {
    let near =
        |&body: &Entity| -> bool { eye.project(scene.offset(eye, body)).is_some_and(|at| at.distance(pixel) < reach) };
    let size = |body: Entity| -> f64 { scene.bound(body) / scene.offset(eye, body).length() };
    scene.bodies().filter(|&body| scene.is_shown(body)).filter(near).max_by(|&a, &b| size(a).total_cmp(&size(b)))
}
