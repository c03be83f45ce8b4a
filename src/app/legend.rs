//! What a picture says of itself: its caption, its date and its scale.

use egui::{Align2, Stroke, vec2};

use super::{
    canvas::{Canvas, outlined},
    colours,
    state::State,
};
use crate::{failure::printable, frame::extras::Extra, scene::view::Aim};

/// The largest of 1, 2 or 5 times a power of ten that fits.
fn round_down(most: f64) -> f64 {
    let power = 10.0_f64.powi(most.log10().floor() as i32);
    [5.0, 2.0].into_iter().find(|step| step * power <= most).unwrap_or(1.0) * power
}

/// A bar of at most `most` pixels, and its words. From the ground it is an angle in the sky. Otherwise it is a length
/// at the middle of the picture.
fn scale(canvas: &Canvas, State { scene, flight, .. }: &State, most: f64) -> (f64, String) {
    let (eye, rig) = (&canvas.eye, &flight.rig);
    let subject = if let Aim::Body(body) = rig.aim { body } else { rig.target };
    let hit = scene.pick(eye, eye.half_size(), [rig.target, subject]).filter(|hit| !scene.is_star(hit.body));
    let in_sky = rig.turning && hit.is_none_or(|hit| hit.body != rig.target && scene.is_globe(hit.body));
    let (per_pixel, units): (f64, &[(f64, &str)]) = if in_sky {
        (eye.focal().recip().to_degrees(), &[(1.0, "°"), (1.0 / 60.0, " arcmin"), (1.0 / 3600.0, " arcsec")])
    } else {
        let distance = hit.map_or(scene.offset(eye, subject).length(), |hit| hit.along);
        (distance / eye.focal(), &[(crate::sky::AU_KM, " au"), (1.0, " km"), (1e-3, " m"), (1e-6, " mm")])
    };
    let (size, unit) = *units.iter().find(|unit| unit.0 <= most * per_pixel).unwrap_or(&units[units.len() - 1]);
    let count = round_down(most * per_pixel / size);
    (count * size / per_pixel, format!("{}{unit}", count as f32))
}

pub fn draw_legend(canvas: &Canvas, state: &State) {
    let (painter, extras, rect) = (&canvas.painter, state.scene.extras, canvas.rect().shrink2(vec2(14.0, 10.0)));
    if let Some(caption) = state.caption.as_ref().filter(|_| extras.has(Extra::Caption)) {
        let lines: Vec<String> = caption.lines().map(printable).collect();
        outlined(painter, rect.center_bottom(), Align2::CENTER_BOTTOM, &lines.join("\n"), 16.0, colours::TEXT);
    }
    if extras.has(Extra::Date) {
        let date = format!("{} {}", state.zone.readable(state.scene.time), state.zone.label(state.scene.time));
        outlined(painter, rect.left_top(), Align2::LEFT_TOP, &date, 15.0, colours::TEXT);
    }
    if extras.has(Extra::Scale) {
        let (pixels, words) = scale(canvas, state, f64::from(canvas.eye.size[0]) / 6.0);
        let right = outlined(painter, rect.right_top(), Align2::RIGHT_TOP, &words, 15.0, colours::TEXT).right_bottom();
        let (left, tick) = (right - vec2(pixels as f32 / painter.pixels_per_point(), 0.0), vec2(0.0, 6.0));
        for stroke in [Stroke::new(3.5, egui::Color32::from_black_alpha(150)), Stroke::new(1.5, colours::TEXT)] {
            painter.line(vec![left, left + tick, right + tick, right], stroke);
        }
    }
}
