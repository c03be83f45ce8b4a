//! Paints each emitter's visibility polygon. Lengths are points from the map's middle, with +Y up.

use std::sync::Arc;

use egui::Color32;
use glam::{DVec2, Vec3};
use hecs::Entity;
use image::GenericImageView;

use super::{
    chart::{Chart, Figure},
    visibility::{Wall, chord, clip, fan},
};
use crate::{
    frame::look::{Glow, Lamp},
    scene::{switches::Clear, world::Scene},
};

/// The fan costs the square of this.
const MOST_WALLS: usize = 1500;
const BEAM_STEPS: u32 = 48;

/// What stands in the way of an emitter at `origin`, counted from it.
fn walls(scene: &Scene, figures: &[Figure], emitter: Entity, origin: DVec2) -> Vec<Wall> {
    let mut walls: Vec<Wall> = Vec::new();
    for figure in figures.iter().filter(|figure| figure.body != emitter && scene.get::<Clear>(figure.body).is_none()) {
        if figure.outline.is_empty() || walls.len() + figure.outline.len() > MOST_WALLS {
            walls.extend(chord(figure.centre - origin, figure.radius));
        } else {
            walls.extend(figure.outline.iter().map(|wall| wall.map(|end| end - origin)));
        }
    }
    walls
}

/// Adds light to what is below.
fn added(light: Vec3) -> Color32 {
    let [r, g, b] = light.to_array().map(|value| (value * 255.0) as u8);
    Color32::from_rgb_additive(r, g, b)
}

fn fill(chart: &Chart, mesh: &mut egui::Mesh, triangle: [DVec2; 3], light: impl Fn(DVec2) -> Vec3) {
    let (corners, first) = (clip(triangle.into(), chart.half), mesh.vertices.len() as u32);
    corners.iter().for_each(|&corner| mesh.colored_vertex(chart.at(corner), added(light(corner))));
    (2..corners.len() as u32).for_each(|last| mesh.add_triangle(first, first + last - 1, first + last));
}

pub fn paint_light(chart: &Chart, scene: &Scene, figures: &[Figure]) {
    let mut mesh = egui::Mesh::default();
    for &star in &scene.stars {
        let origin = chart.place(scene.position(star));
        let colour = scene.get::<Glow>(star).map_or(Vec3::ONE, |glow| glow.colour / glow.colour.max_element());
        let light = colour * Vec3::new(0.22, 0.19, 0.11) / (scene.stars.len() as f32).sqrt();
        for [from, to] in fan(&walls(scene, figures, star, origin), origin.length() + chart.half.length(), []) {
            fill(chart, &mut mesh, [origin, origin + from, origin + to], |_| light);
        }
    }
    let lamps: Vec<(&Figure, Arc<[Lamp]>)> =
        figures.iter().filter_map(|figure| Some((figure, Arc::clone(&*scene.get(figure.body)?)))).collect();
    for (figure, lamp) in lamps.iter().flat_map(|(figure, lamps)| lamps.iter().map(move |lamp| (figure, lamp))) {
        let turn = scene.orientation(figure.body);
        let (origin, range) =
            (chart.place(scene.position(figure.body) + turn * lamp.position), lamp.range * chart.scale);
        let (ahead, half) = ((turn * lamp.direction).truncate().normalize_or(DVec2::X), (lamp.angle / 2.0).tan());
        let ray = |step: u32| -> DVec2 {
            ahead + ahead.perp() * half * (2.0 * f64::from(step) / f64::from(BEAM_STEPS) - 1.0)
        };
        let bearings = (0..=BEAM_STEPS).map(|step| ray(step).to_angle());
        for ends in fan(&walls(scene, figures, figure.body, origin), range, bearings) {
            // The beam's strength is that of the shape's middle row.
            let middle = ends[0].normalize() + ends[1].normalize();
            let across = 0.5 - 0.5 * ahead.perp_dot(middle) / (ahead.dot(middle) * half);
            if ahead.dot(middle) > 0.0 && (0.0..1.0).contains(&across) {
                let [r, g, b, a] =
                    lamp.shape.get_pixel((across * f64::from(lamp.shape.width())) as u32, lamp.shape.height() / 2).0;
                let strength = f32::from(r.max(g).max(b)) * f32::from(a) / (255.0 * 255.0);
                let light = lamp.light / lamp.light.max_element().max(1e-9) * 0.7 * strength;
                let [from, to] = ends.map(|end| origin + end.clamp_length_max(range));
                fill(chart, &mut mesh, [origin, from, to], |corner| {
                    light * (1.0 - corner.distance(origin) / range) as f32
                });
            }
        }
    }
    chart.painter.add(mesh);
}
