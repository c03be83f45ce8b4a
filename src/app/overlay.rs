//! Names, orbits, shadows' cones and outlines, and an eclipse's path.

use egui::{Align2, Color32, Rect, Stroke, vec2};
use glam::DVec3;
use hecs::Entity;

use super::{
    canvas::{Canvas, outlined},
    colours,
    cones::{draw_cones, draw_outlines},
    state::State,
};
use crate::{
    failure::printable,
    frame::extras::Extra,
    scene::{eclipses::Found, world::Scene},
};

pub const ORBIT: Color32 = Color32::from_rgba_premultiplied(58, 88, 132, 150);

/// The bodies that get a name and an orbit: the selection, and the first of a crowd.
pub fn notable(state: &State) -> impl Iterator<Item = Entity> {
    [state.selected].into_iter().chain(state.scene.bodies().take(100).filter(|&body| body != state.selected))
}

pub fn draw_overlay(canvas: &Canvas, state: &State) {
    let (scene, eye) = (&state.scene, &canvas.eye);
    if scene.extras.has(Extra::Cones) {
        draw_cones(canvas, scene, state.selected);
    }
    if scene.extras.has(Extra::Outlines) {
        draw_outlines(canvas, scene, state.selected);
    }
    // From near a planet, the other planets' orbits are only lines across the sky.
    let home = scene.lineage(state.selected).filter(|&body| !scene.is_star(body)).last();
    let home = home.filter(|&home| scene.size(home) * eye.focal() > 3.0 * scene.offset(eye, home).length());
    let at_home = |body: Entity| -> bool { home.is_none_or(|home| scene.moves_with(body, home)) };
    for body in notable(state).filter(|&body| scene.extras.has(Extra::Orbits) && scene.is_shown(body) && at_home(body))
    {
        let points: Vec<DVec3> = scene.orbit(body).into_iter().map(|point| scene.offset(eye, body) + point).collect();
        canvas.line(&points, Stroke::new(if body == state.selected { 1.8 } else { 1.0 }, ORBIT));
    }
    if let Some((Found { receiver, .. }, swath)) = &state.path {
        let (centre, turn) = (scene.offset(eye, *receiver), scene.orientation(*receiver));
        let timed = swath.durations.iter().map(|(_, lines)| (lines, colours::ANTUMBRA.gamma_multiply(0.25)));
        let limits = swath.limits.iter().map(|lines| (lines, colours::ANTUMBRA));
        for (lines, colour) in timed.chain(limits).chain([(&swath.centre, colours::UMBRA)]) {
            for line in lines {
                let points: Vec<DVec3> = line.iter().map(|&point| centre + turn * point).collect();
                canvas.line(&points, Stroke::new(1.0, colour));
            }
        }
    }
    if let Some((latitude, longitude)) = state.place {
        let point = scene.above_ground(state.selected, latitude, longitude, 0.0).0;
        let point = scene.offset(eye, state.selected) + scene.orientation(state.selected) * point;
        if let Some(at) = canvas.at(point).filter(|_| !canvas.hides(point)) {
            canvas.painter.circle_stroke(at, 5.0, Stroke::new(1.5, colours::STAR));
        }
    }
    let mut taken: Vec<Rect> = Vec::new();
    // A fleet's ships would hide behind their names.
    let is_ship = |body: &Entity| -> bool { !scene.is_globe(*body) };
    let leaders: Vec<Option<Entity>> = notable(state).filter(is_ship).map(|ship| scene.parent(ship)).collect();
    let in_fleet = |body: &Entity| -> bool {
        is_ship(body) && leaders.iter().filter(|&&leader| leader == scene.parent(*body)).count() > 12
    };
    let named = notable(state).filter(|&body| scene.extras.has(Extra::Labels) && scene.is_shown(body));
    for body in named.filter(|body| *body == state.selected || !in_fleet(body)) {
        taken.extend(label(canvas, scene, body, body == state.selected, &taken));
    }
}

fn label(canvas: &Canvas, scene: &Scene, body: Entity, selected: bool, taken: &[Rect]) -> Option<Rect> {
    let (centre, radius) = (scene.offset(&canvas.eye, body), scene.size(body));
    let at = canvas.at(centre).filter(|&at| radius > 0.0 && canvas.rect().contains(at))?;
    let size = (radius / centre.length() * canvas.eye.focal()) as f32 / canvas.painter.pixels_per_point();
    // A large body needs no name, and a far moon would only crowd its planet.
    let apart = |parent: Entity| -> bool {
        scene.offset(&canvas.eye, parent).distance(centre) * canvas.eye.focal() > 16.0 * centre.length()
    };
    let clear = size < 60.0 && (selected || scene.parent(body).is_none_or(apart));
    let corner = at + vec2(0.75 * size + 4.0, -0.75 * size - 2.0);
    let room = Rect::from_min_size(corner - vec2(0.0, 14.0), vec2(44.0, 14.0));
    let shown =
        clear && !canvas.hides(centre - centre.normalize() * radius) && !taken.iter().any(|rect| rect.intersects(room));
    let colour = if selected { colours::STAR } else { Color32::from_rgb(160, 180, 205) };
    shown.then(|| outlined(&canvas.painter, corner, Align2::LEFT_BOTTOM, &printable(&scene.name(body)), 12.0, colour))
}
