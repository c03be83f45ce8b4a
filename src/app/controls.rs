//! Keys, the mouse and touch.

use egui::{Event, Key, PointerButton, Response, Ui};
use glam::{DVec2, DVec3};
use hecs::Entity;

use super::state::{Request, Side, State, Tab, toggle};
use crate::{
    frame::{extras::Extra, eye::Eye},
    scene::pick::Hit,
    sky::shadow::coordinates,
};

pub const HELP: [(&str, &str); 22] = [
    ("Left drag", "Look around"),
    ("Right drag", "Orbit the selection"),
    ("Wheel", "Close in; with Ctrl, zoom the lens"),
    ("Two fingers", "Orbit the selection; pinch to close in"),
    ("Click", "Select a body, and a place on it"),
    ("W A S D", "Fly; faster with Shift"),
    ("Q E", "Roll"),
    ("G", "Go to the selection"),
    ("[ ]", "Previous and next view of the tour"),
    ("Space", "Pause"),
    ("L K", "Time ten times faster, or slower"),
    ("J", "Reverse time"),
    ("\\", "Real time"),
    ("V T", "Slice inspector, and its pin table"),
    ("M", "System map"),
    ("B F P", "Bodies, eclipse finder, profiler"),
    ("N O I", "Names, orbits and clouds"),
    ("C U", "Shadows' cones, and their outlines"),
    ("F1", "This help"),
    ("F12", "Save the picture"),
    ("R", "Record a film, or stop"),
    ("Ctrl+Q", "Quit"),
];

/// A click this near to a body that is too small to hit selects it, in points.
const REACH: f64 = 12.0;

pub fn keys(ui: &Ui, state: &mut State, seconds: f64) {
    let (input, typing) = (ui.input(Clone::clone), ui.ctx().text_edit_focused());
    if let Some(file) = input.raw.dropped_files.last() {
        state.requests.push(Request::Open(file.path().into()));
    }
    for event in &input.events {
        let &Event::Key { key, pressed: true, repeat: false, modifiers, .. } = event else { continue };
        let view = state.view.map(|number| number as isize);
        match key {
            Key::Q if modifiers.command => state.quit = true,
            Key::F1 => state.help ^= true,
            Key::F12 => state.requests.push(Request::Screenshot),
            _ if typing || modifiers.command || modifiers.alt => {}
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
            Key::Backslash => state.clock.real_time(),
            Key::OpenBracket => state.tour(view.unwrap_or(0) - 1),
            Key::CloseBracket => state.tour(view.map_or(0, |number| number + 1)),
            _ => {}
        }
    }
    if typing || input.modifiers.command {
        return;
    }
    let axis = |more: Key, less: Key| -> f64 { f64::from(input.key_down(more)) - f64::from(input.key_down(less)) };
    let (thrust, roll) = (DVec3::new(axis(Key::D, Key::A), 0.0, axis(Key::S, Key::W)), axis(Key::Q, Key::E));
    let seconds = seconds.min(0.25);
    if thrust != DVec3::ZERO {
        state.flight.fly(&state.scene, thrust * seconds * if input.modifiers.shift { 5.0 } else { 1.0 });
        state.caption = None;
    }
    if roll != 0.0 {
        state.flight.roll(&state.scene, roll * seconds);
    }
}

/// Follows the mouse over the picture. Returns the pixel of a click on a surface, and what it hit.
pub fn pointer(ui: &Ui, response: &Response, state: &mut State, eye: Option<Eye>) -> Option<(DVec2, Hit)> {
    let State { scene, flight, selected, .. } = state;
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
