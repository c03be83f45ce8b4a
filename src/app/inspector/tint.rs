//! Tints the picture by zone of shadow or by error. Both are found on the CPU, on a coarse grid, a few times a second.

use std::collections::HashSet;

use antumbra::{Body, Reference};
use egui::{Color32, ColorImage, Ui};
use glam::{DVec2, DVec3, UVec2};
use hecs::Entity;
use web_time::Instant;

use crate::{
    app::{canvas::Canvas, colours, graphics::Graphics, state::State},
    failure::Result,
    render::pending::Pending,
    scene::{
        components::{entity_of, id_of},
        pick::Hit,
        shot::Shot,
        world::Scene,
    },
};

/// The error that gets the full tint.
const LARGE_ERROR: f64 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TintKind {
    #[default]
    Nothing,
    Zones,
    Error,
}

#[derive(Default)]
pub struct Tint {
    kind: TintKind,
    texture: Option<egui::TextureHandle>,
    /// The picture that it was made for, and when the next one is due.
    made: Option<(Shot, Instant)>,
    /// The next picture, with its largest error.
    coming: Option<Pending<(ColorImage, f64)>>,
    /// The largest error, and the cells of umbra, antumbra and penumbra.
    pub worst: f64,
    pub cells: [usize; 3],
}

const ZONES: [(&str, Color32); 3] =
    [("umbra", colours::UMBRA), ("antumbra", colours::ANTUMBRA), ("penumbra", colours::PENUMBRA)];

/// The place in `ZONES` of a point. Globes count as spheres, and all else by a few rays.
fn zone(scene: &Scene, casters: &[Body], rays: &Reference, star: Entity, hit: &Hit) -> Option<usize> {
    let receiver = &scene.body(hit.body);
    let seen = |body: &Body| -> DVec3 {
        DVec3::from(body.apparent_position(receiver, scene.settings.light_speed)) - hit.point
    };
    let toward = seen(&scene.body(star));
    let disc = (scene.radii(star).x / toward.length()).asin();
    let by_globe = |caster: &Body| -> Option<usize> {
        let offset = seen(caster);
        let radius = ((caster.shape.bound() + caster.shadow_height) / offset.length()).min(1.0).asin();
        let apart = offset.cross(toward).length().atan2(offset.dot(toward));
        [radius - disc, disc - radius, disc + radius]
            .iter()
            .position(|&limit| apart < limit && offset.length() < toward.length())
    };
    let is_round = |caster: &&Body| -> bool {
        caster.casts_shadow
            && ![hit.body, star].contains(&(entity_of(caster.id)))
            && scene.is_globe(entity_of(caster.id))
    };
    let by_rays = || -> Option<usize> {
        let point = scene.position(hit.body) + hit.point;
        let [_, light, _] = rays.light(id_of(star), point.into(), Some((id_of(hit.body), hit.part))).ok()?;
        (light < 1.0).then_some(if light > 0.0 { 2 } else { 0 })
    };
    casters.iter().filter(is_round).filter_map(by_globe).min().or_else(by_rays)
}

impl Tint {
    pub fn ui(&mut self, ui: &mut Ui, graphics: &Graphics) {
        ui.horizontal_wrapped(|ui| {
            for (kind, text) in [(TintKind::Nothing, "No tint"), (TintKind::Zones, "Zones"), (TintKind::Error, "Error")]
            {
                if ui.radio_value(&mut self.kind, kind, text).changed() {
                    (self.texture, self.made, self.coming) = (None, None, None);
                }
            }
        });
        match self.kind {
            TintKind::Nothing => return,
            TintKind::Zones => {
                drop(ui.horizontal_wrapped(|ui| ZONES.map(|(text, colour)| ui.colored_label(colour, text))))
            }
            TintKind::Error => {
                ui.label(format!("Red where the atlas is too light, blue where it is too dark, in full at {LARGE_ERROR}. The largest is {:.4}.", self.worst));
            }
        }
        if self.made.map(|(shot, _)| shot) != graphics.last || self.coming.is_some() {
            ui.ctx().request_repaint();
        }
    }

    pub fn update(&mut self, state: &mut State, graphics: &mut Graphics) {
        let start = Instant::now();
        let due = |shot: &Shot| -> bool {
            shot.time == state.scene.time && self.made.is_none_or(|(made, due)| made != *shot && start >= due)
        };
        if let Some(shot) =
            graphics.last.filter(due).filter(|_| self.kind != TintKind::Nothing && self.coming.is_none())
        {
            let picture = self.picture(&state.scene, graphics);
            self.coming = state.report(picture);
            self.made = Some((shot, start + 3 * start.elapsed()));
        }
        if let Some((picture, worst)) = Pending::take_from(&mut self.coming).and_then(|tinted| state.report(tinted)) {
            self.texture = Some(graphics.context.load_texture("tint", picture, egui::TextureOptions::LINEAR));
            self.worst = worst;
        }
    }

    fn picture(&mut self, scene: &Scene, graphics: &mut Graphics) -> Result<Pending<(ColorImage, f64)>> {
        let light = (self.kind == TintKind::Error).then(|| graphics.again(true, None)).transpose()?;
        let eye = graphics.frame.eye;
        let large = |&body: &Entity| -> bool { scene.bound(body) * eye.focal() > scene.offset(&eye, body).length() };
        let visible: Vec<Entity> = scene.bodies().filter(large).collect();
        // The casters come from a test of their own, so that one that the controller missed shows as an error.
        let pairs = antumbra::pairs(&graphics.frame.bodies, scene.settings.light_speed)?;
        let seen: HashSet<u64> = visible.iter().chain(&scene.stars).copied().map(id_of).collect();
        let shading: HashSet<u64> =
            pairs.iter().filter(|pair| seen.contains(&pair.receiver)).map(|pair| pair.caster).collect();
        let bodies: Vec<Body> = graphics
            .frame
            .bodies
            .iter()
            .filter(|body| seen.contains(&body.id) || shading.contains(&body.id))
            .cloned()
            .collect();
        let meshes = bodies.iter().any(|body| body.shape.bound() > 0.0 && !scene.is_globe(entity_of(body.id)));
        let rays = if light.is_none() {
            16
        } else if meshes {
            512
        } else {
            2048
        };
        let reference = Reference::new(&bodies, scene.settings.light_speed)?.with_rays(rays);

        let size = UVec2::from(eye.size).as_dvec2();
        let grid = (size * if light.is_some() { 72.0 } else { 320.0 } / size.max_element()).ceil();
        let [columns, rows] = grid.to_array().map(|count| count as usize);
        let hits = (0..columns * rows).map(|cell| {
            let pixel = ((DVec2::new((cell % columns) as f64, (cell / columns) as f64) + 0.5) / grid * size).floor();
            let hit = scene.pick(&eye, pixel + 0.5, visible.iter().copied()).filter(|hit| !scene.is_star(hit.body))?;
            Some((pixel.as_uvec2(), hit))
        });
        self.cells = [0; 3];
        let Some(light) = light else {
            let mut tint = |(_, hit): (UVec2, Hit)| -> Option<Color32> {
                let star = scene.brightest_star(hit.body).filter(|&star| scene.star_altitude(star, &hit) > 0.0)?;
                let zone = zone(scene, &bodies, &reference, star, &hit)?;
                self.cells[zone] += 1;
                Some(ZONES[zone].1.gamma_multiply([0.8, 0.6, 0.3][zone]))
            };
            let colours = hits.map(|hit| hit.and_then(&mut tint).unwrap_or_default()).collect();
            return Ok(Pending::ready((ColorImage::new([columns, rows], colours), 0.0)));
        };
        let truth = |(pixel, hit): (UVec2, Hit)| -> Option<(UVec2, f64)> {
            let by_day = scene.stars.iter().all(|&star| scene.star_altitude(star, &hit) > 0.1);
            Some((pixel, by_day.then(|| scene.reference_light(&reference, &hit))?.ok()?.y))
        };
        let truths: Vec<Option<(UVec2, f64)>> = hits.map(|hit| hit.and_then(truth)).collect();
        Ok(light.map(move |light| {
            let light = light.into_rgb32f();
            let errors = truths
                .iter()
                .map(|truth| truth.map_or(0.0, |(pixel, truth)| f64::from(light[pixel.into()][1]) - truth));
            let tint = |error: f64| -> Color32 {
                let colour = if error > 0.0 { Color32::RED } else { Color32::from_rgb(0, 110, 255) };
                colour.gamma_multiply((error.abs() / LARGE_ERROR).min(1.0) as f32)
            };
            (
                ColorImage::new([columns, rows], errors.clone().map(tint).collect()),
                errors.map(f64::abs).fold(0.0, f64::max),
            )
        }))
    }

    pub fn overlay(&self, canvas: &Canvas) {
        if let Some((texture, _)) =
            self.texture.as_ref().zip(self.made).filter(|(_, (shot, _))| shot.size == canvas.eye.size)
        {
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            canvas.painter.image(texture.id(), canvas.rect(), whole, Color32::WHITE);
        }
    }
}
