//! The star as one point sees it, and the atlas's light there beside the reference's.

use antumbra::{Body, Reference, Shape};
use egui::{Color32, ColorImage, Ui};
use glam::{DVec2, DVec3};
use hecs::Entity;

use crate::{
    app::{colours, graphics::Graphics, widgets::name},
    failure::Result,
    render::pending::Pending,
    scene::{components::id_of, pick::Hit, world::Scene},
    sky::time,
};

const PIXELS: usize = 224;
/// The picture reaches this many of the star's radii from its centre.
const REACH: f64 = 1.7;

pub struct Probe {
    title: String,
    stars: Vec<(String, egui::TextureHandle)>,
    pub atlas: DVec3,
    pub reference: DVec3,
}

/// Each pixel asks the reference about a tiny star in its own direction.
fn trace(scene: &Scene, star: Entity, hit: &Hit) -> Result<ColorImage> {
    let (point, source) = (scene.position(hit.body) + hit.point, &scene.body(star));
    let (toward, radius) = (scene.position(star) - point, source.shape.bound());
    let in_the_way = |body: &&Body| -> bool {
        let offset = DVec3::from(body.position) - point;
        let near =
            offset.reject_from(toward).length() < body.bound() + 3.0 * radius * offset.length() / toward.length();
        body.id != source.id && near
    };
    let mut bodies: Vec<Body> =
        [source].into_iter().chain(scene.shadow_bodies().iter().filter(in_the_way)).cloned().collect();
    bodies[0].shape = Shape::sphere(1e-6 * radius);
    let right =
        toward.cross(scene.orientation(hit.body) * DVec3::Z).normalize_or(toward.normalize().any_orthonormal_vector());
    let down = toward.normalize().cross(right);
    let law = source.star.unwrap_or_default().limb_darkening;
    let mut pixels = Vec::new();
    for number in 0..PIXELS * PIXELS {
        let at = (DVec2::new((number % PIXELS) as f64, (number / PIXELS) as f64) + 0.5) * (2.0 * REACH / PIXELS as f64)
            - REACH;
        bodies[0].position = (scene.position(star) + (right * at.x + down * at.y) * radius).into();
        let reference = Reference::new(&bodies, scene.settings.light_speed)?.with_rays(1);
        let open = reference.light(source.id, point.into(), Some((id_of(hit.body), hit.part)))?[1];
        let disc = DVec3::from(law.intensity((1.0 - at.length_squared()).max(0.0).sqrt())) * DVec3::new(1.0, 0.9, 0.6);
        let (sky, cover) = if at.length() < 1.0 { (disc, 0.035) } else { (DVec3::new(0.0, 0.002, 0.008), 0.02) };
        let [r, g, b] =
            DVec3::splat(cover).lerp(sky, open).as_vec3().to_array().map(egui::ecolor::gamma_u8_from_linear_f32);
        pixels.push(Color32::from_rgb(r, g, b));
    }
    Ok(ColorImage::new([PIXELS; 2], pixels))
}

impl Probe {
    pub fn start(scene: &Scene, graphics: &mut Graphics, pixel: DVec2, hit: Hit) -> Result<Pending<Self>> {
        let mut stars = Vec::new();
        for &star in scene.stars.iter().filter(|&&star| star != hit.body) {
            let night = if scene.star_altitude(star, &hit) < 0.0 { " is below the horizon" } else { "" };
            let picture =
                graphics.context.load_texture("star", trace(scene, star, &hit)?, egui::TextureOptions::LINEAR);
            stars.push((name(scene, star) + night, picture));
        }
        let reference =
            scene.reference_light(&Reference::new(&scene.shadow_bodies(), scene.settings.light_speed)?, &hit)?;
        let title = format!("On {} at {}", name(scene, hit.body), time::readable(scene.time));
        Ok(graphics.again(true, None)?.map(move |light| {
            let atlas =
                light.into_rgb32f().get_pixel_checked(pixel.x as u32, pixel.y as u32).map_or([0.0; 3], |light| light.0);
            Self { title, stars, atlas: atlas.map(f64::from).into(), reference }
        }))
    }

    pub fn ui(&self, ui: &mut Ui) {
        ui.strong(&self.title);
        egui::Grid::new("light").striped(true).show(ui, |ui| {
            ["Light", "red", "green", "blue"].into_iter().for_each(|text| drop(ui.label(text)));
            for (text, light) in
                [("Atlas", self.atlas), ("Reference", self.reference), ("Difference", self.atlas - self.reference)]
            {
                ui.end_row();
                ui.label(text);
                light.to_array().into_iter().for_each(|share| drop(ui.label(format!("{share:.4}"))));
            }
        });
        for (text, picture) in &self.stars {
            ui.colored_label(colours::STAR, text);
            ui.image((picture.id(), egui::Vec2::splat(ui.available_width().min(224.0))));
        }
    }
}
