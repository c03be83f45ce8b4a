//! Holds pictures of light against the reference, a pixel at a time.
//!
//! A pixel's error is how far it lies outside the range that the reference takes within one pixel of it.

use antumbra::Reference;
use glam::{DVec2, DVec3};
use image::Rgb32FImage;

use crate::{
    frame::render_frame::RenderFrame,
    scene::{components::entity_of, pick::Hit, world::Scene},
};

/// It stops at this many pixels, or at this many shadowed ones.
const MOST: [usize; 2] = [6000, 200];
/// Enough rays to tell a lit point, and to be good to 0.002.
const RAYS: [u32; 2] = [16, 2048];
/// Full light, but for rounding.
const FULL: f64 = 0.999_99;
/// The sine of 6°. Under a lower star a surface is too dim to judge.
const LOWEST_STAR: f64 = 0.11;

pub struct Judge {
    pictures: Vec<Rgb32FImage>,
    /// For each picture, the errors of the pixels that any of them or the reference has in shadow.
    pub errors: Vec<Vec<f64>>,
    tried: usize,
    /// The pixels that all have in full light.
    pub lit: usize,
}

/// The surface behind a pixel, unless it is a star's, or has a star low over its horizon.
pub fn judged_surface(scene: &Scene, frame: &RenderFrame, [x, y]: [u32; 2]) -> Option<Hit> {
    let pixel = DVec2::new(x.into(), y.into()) + 0.5;
    let ray = (frame.eye.ray_from_pixel() * pixel.extend(1.0)).normalize();
    let near = |body: &&antumbra::Body| -> bool {
        let aside = (DVec3::from(body.position) - frame.eye.position).cross(ray);
        body.star.is_some() || aside.length_squared() <= (1.1 * body.bound()).powi(2)
    };
    let hit = scene.pick(&frame.eye, pixel, frame.bodies.iter().filter(near).map(|body| entity_of(body.id)))?;
    (!scene.is_star(hit.body) && scene.stars.iter().all(|&star| scene.star_altitude(star, &hit) > LOWEST_STAR))
        .then_some(hit)
}

impl Judge {
    /// For pictures of one frame.
    pub fn new(pictures: Vec<Rgb32FImage>) -> Self {
        Self { errors: vec![Vec::new(); pictures.len()], pictures, tried: 0, lit: 0 }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let found = self.errors.first().map_or(MOST[1], Vec::len);
        (self.tried as f64 / MOST[0] as f64).max(found as f64 / MOST[1] as f64)
    }

    /// Judges one more pixel. The scene and the reference must be at the frame's moment.
    pub fn step(&mut self, scene: &Scene, frame: &RenderFrame, reference: &Reference) -> Option<()> {
        self.tried += 1;
        // Steps by the plastic number and its square cover a square evenly.
        let share = (DVec2::new(0.754_877_666_2, 0.569_840_291) * self.tried as f64).fract();
        let [x, y] = [0, 1].map(|axis| 1 + (share[axis] * f64::from(frame.eye.size[axis].saturating_sub(2))) as u32);
        let values: Vec<f64> = self
            .pictures
            .iter()
            .map(|picture| Some(picture.get_pixel_checked(x, y)?[1].into()))
            .collect::<Option<_>>()?;
        let hit = judged_surface(scene, frame, [x, y])?;
        let truth = |hit: &Hit, rays: u32| -> f64 { scene.reference_light(&reference.with_rays(rays), hit).y };
        if values.iter().all(|&value| value > FULL) && truth(&hit, RAYS[0]) > FULL {
            self.lit += 1;
            return None;
        }
        let mut range = [truth(&hit, RAYS[1]); 2];
        if values.iter().any(|value| (value - range[0]).abs() > 0.004) {
            for [right, down] in [[0, 0], [2, 0], [0, 2], [2, 2], [1, 0], [0, 1], [2, 1], [1, 2]] {
                let beside = judged_surface(scene, frame, [x + right - 1, y + down - 1]);
                let light = truth(&beside.filter(|other| (other.body, other.part) == (hit.body, hit.part))?, RAYS[1]);
                range = [range[0].min(light), range[1].max(light)];
            }
        }
        for (errors, value) in self.errors.iter_mut().zip(values) {
            errors.push((value - value.clamp(range[0], range[1])).abs());
        }
        Some(())
    }

    /// A picture's error in all but the worst hundredth of the shadowed pixels, and in the worst.
    pub fn verdict(&self, picture: usize) -> Option<[f64; 2]> {
        let mut errors = self.errors.get(picture)?.clone();
        errors.sort_by(|a, b| b.total_cmp(a));
        Some([*errors.get(errors.len() / 100)?, errors[0]])
    }
}
