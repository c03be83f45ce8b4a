//! Turns a frame into a list of draws. Every subtraction of positions happens here, in f64.

use antumbra::{MAX_STARS, Part, Shines};
use bytemuck::Zeroable;
use glam::{DVec2, DVec3, Vec3, Vec4};

use super::{
    blocks::WHITE,
    draw::{Draw, DrawList, PointSprite, sample_count},
    lighting::{Lighting, Receiver},
    split::split,
    variant::{Pass, Variant},
};
use crate::frame::{eye::Eye, look::LUMA, render_frame::RenderFrame};

/// The night sky's light, as a share of the Sun's.
pub const STARLIGHT: f32 = 1.5e-8;
/// The Sun's flux at 1 au, where a star of magnitude 0 has 1.
const SUN_FLUX: f64 = 5e10;
/// Globes in full light are at least this bright, magnitude 5, so that a belt shows.
const FAINTEST: f32 = 0.01;

/// What the functions that make draws share.
pub struct DrawBuilder<'a> {
    pub frame: &'a RenderFrame,
    pub eye: &'a Eye,
    pub lighting: &'a mut Lighting,
    pub shines: &'a Shines,
    pub list: &'a mut DrawList,
    /// Turns irradiance into stored values.
    pub scale: f64,
    /// The globes with terrain that a lamp reaches.
    pub mountainous: Vec<usize>,
    /// The eye's.
    pub focal: f64,
    /// The tangents and the secants of half the picture's width and height.
    extent: DVec2,
    slant: DVec2,
}

impl DrawList {
    pub fn gather(&mut self, frame: &RenderFrame, lighting: &mut Lighting, shines: &Shines) {
        self.restart(frame.eye, frame.light_only);
        let at_eye: f64 = frame.stars.iter().map(|&star| frame.irradiance(star, frame.eye.position)).sum();
        let scale = f64::from(WHITE) / if at_eye > 0.0 { at_eye } else { 1.0 };
        let extent = frame.eye.half_size() / frame.eye.focal();
        let slant = (extent * extent + 1.0).map(f64::sqrt);
        DrawBuilder {
            frame,
            eye: &frame.eye,
            lighting,
            shines,
            list: self,
            scale,
            mountainous: Vec::new(),
            focal: frame.eye.focal(),
            extent,
            slant,
        }
        .bodies();
        // Meshes go front to back, so that the depth test spares what they hide. A globe's limb is blended over what
        // lies behind it, and air and rings over both, so those go back to front. A corona writes depth, so all that is
        // beyond a star comes before it.
        let stars: Vec<f64> = frame.stars.iter().map(|&star| frame.offset(star).length()).collect();
        let order = |draw: &Draw| -> ((usize, u8), f64) {
            let layer = stars.iter().filter(|&&star| star >= draw.distance).count();
            match draw.variant.pass {
                Pass::Ship => ((0, 0), draw.distance),
                Pass::Globe | Pass::Star => ((layer, 1), -draw.distance),
                _ => ((layer, 2), -draw.distance),
            }
        };
        self.draws.sort_by(|a, b| order(a).0.cmp(&order(b).0).then(order(a).1.total_cmp(&order(b).1)));
        // With several samples a pixel, lavapipe's scissors overlap, and what is blended would show their seams.
        if !self.light_only && sample_count(4, self.largest_mesh) > 1 {
            self.draws.iter_mut().filter(|draw| draw.variant.pass != Pass::Globe).for_each(|draw| draw.shaded = None);
        }
        self.draws = std::mem::take(&mut self.draws).into_iter().flat_map(split).collect();
    }
}

impl DrawBuilder<'_> {
    fn bodies(&mut self) {
        let (frame, eye) = (self.frame, self.eye);
        self.choose_lamps();
        let starlight: Vec<f64> = frame.stars.iter().map(|&star| frame.irradiance(star, eye.position)).collect();
        for (index, (body, look)) in frame.bodies.iter().zip(&frame.looks).enumerate() {
            let (offset, radius) = (frame.offset(index), body.bound());
            if body.star.is_some() && !frame.shine_only {
                self.star(index);
            }
            if radius == 0.0 || !self.is_in_view(offset, radius) {
                continue;
            }
            // Under a pixel, as the controller counts it.
            if (2.0 * radius * self.focal).powi(2) * offset.length_squared() < eye.axes.z_axis.dot(offset).powi(4) {
                if body.star.is_none() {
                    self.sprite(index, offset, &starlight);
                }
                continue;
            }
            match &look.model {
                Some(model) => self.ship(index, model, offset),
                None if body.star.is_none() && look.is_globe() => self.globe(index).unwrap_or_default(),
                None => {}
            }
            self.rings(index);
        }
        self.draw_ships();
    }

    /// Whether any of a sphere, whose centre counts from the eye, may be in the picture.
    pub fn is_in_view(&self, centre: DVec3, radius: f64) -> bool {
        let seen = self.eye.axes.transpose() * centre;
        (seen.truncate().abs() - self.extent * seen.z).cmple(self.slant * radius).all()
    }

    /// A body that is smaller than a pixel. `starlight` is each star's at the eye.
    fn sprite(&mut self, index: usize, offset: DVec3, starlight: &[f64]) {
        let (frame, distance) = (self.frame, offset.length());
        let (body, look) = (&frame.bodies[index], &frame.looks[index]);
        let (mut full, mut shaded) = (0.0, DVec3::ZERO);
        for (&star, at_eye) in frame.stars.iter().zip(starlight) {
            let to_star = frame.position(star) - frame.position(index);
            let phase = 0.5 - 0.5 * to_star.dot(offset) / (to_star.length() * distance);
            let light = at_eye * frame.position(star).distance_squared(self.eye.position) / to_star.length_squared();
            let seen = (light * phase * phase).max(f64::MIN_POSITIVE);
            (full, shaded) = (full + seen, shaded + self.lighting.point_light(body.id, frame.bodies[star].id) * seen);
        }
        let luma = look.reflectance.dot(LUMA).max(1e-6);
        let flux = (SUN_FLUX * full * (body.bound() / distance).powi(2)) as f32 * luma;
        let colour = look.reflectance / luma * (shaded / full).as_vec3();
        let share = colour.dot(LUMA);
        if share > 0.0 {
            let flux = (flux.max(if look.is_globe() { FAINTEST } else { 0.0 }) * share).min(1e4);
            self.list.sprites.push(PointSprite {
                direction: (offset / distance).as_vec3().extend(flux),
                colour: (colour / share).extend(0.0),
            });
        }
    }

    pub fn blank(&self, pass: Pass, distance: f64) -> Draw {
        Draw {
            variant: Variant {
                pass,
                light_only: self.list.light_only,
                shine_only: self.frame.shine_only,
                ..Variant::default()
            },
            lighting: Zeroable::zeroed(),
            shadow: 0,
            material: Zeroable::zeroed(),
            instance: Zeroable::zeroed(),
            map_request: None,
            terrain: None,
            air: None,
            mesh: None,
            submesh: None,
            distance,
            shaded: None,
            scissors: Vec::new(),
            instances: 0..1,
        }
    }

    /// A draw of one part of a body with its stars, shadows, shine and lamps. `origin` counts from the body's centre.
    pub fn lit(&mut self, pass: Pass, index: usize, part: Part, origin: DVec3) -> Draw {
        let (mut draw, receiver) =
            (self.starlit(pass, index, origin), Receiver { frame: self.frame, index, part, origin });
        if let Some(shading) = self.lighting.shade(&receiver, &mut self.list.blocks, &mut self.list.data) {
            (draw.variant.shadow, draw.shadow, draw.shaded) = (shading.module, shading.block, shading.rectangles);
        }
        self.add_shine(&mut draw, index, part);
        if part == Part::Solid {
            let centre = self.frame.offset(index);
            self.add_lamps(&mut draw, self.lamps_on(centre, self.frame.radii(index).x), centre + origin);
        }
        draw
    }

    /// The same with only its stars.
    pub fn starlit(&self, pass: Pass, index: usize, origin: DVec3) -> Draw {
        let (frame, centre) = (self.frame, self.frame.offset(index));
        let mut draw = self.blank(pass, centre.length());
        let block = &mut draw.lighting;
        block.origin = (centre + origin).extend(0.0).as_vec4();
        block.centred_origin = origin.as_vec3().extend(STARLIGHT * WHITE);
        (block.stars, block.starlight) = ([Vec4::X; MAX_STARS], [Vec4::W; MAX_STARS]);
        for (number, &star) in frame.stars.iter().enumerate() {
            let (radius, toward) = (frame.radii(star).x, frame.seen_from(index, star) - origin);
            let distance = toward.length().max(radius);
            let colour = frame.looks[star].glow.filter(|_| !frame.light_only).map_or(Vec3::ONE, |glow| glow.colour);
            let light = frame.irradiance(star, frame.position(index) + origin) * self.scale;
            // Shorter than 1 from within the star, where the positions on its own rings may count from.
            block.stars[number] = (toward / distance).extend(1.0 / distance).as_vec4();
            block.starlight[number] = (colour * light.min(1e30) as f32).extend((radius / distance) as f32);
        }
        draw.variant.stars = frame.stars.len();
        draw
    }

    /// The pixels that hold a sphere, as two corners.
    pub fn quad(&self, centre: DVec3, radius: f64) -> Option<[DVec2; 2]> {
        let (seen, half) = (self.eye.axes.transpose() * centre, self.eye.half_size());
        // Along each axis the sphere is a circle, and lies between its two tangents.
        let span = |x: f64| -> [f64; 2] {
            let tangent = (x * x + seen.z * seen.z - radius * radius).sqrt();
            [-1.0, 1.0].map(|side: f64| {
                let ahead = seen.z * tangent - side * x * radius;
                if ahead > 0.0 {
                    (x * tangent + side * seen.z * radius) / ahead * self.focal
                } else {
                    side * f64::INFINITY
                }
            })
        };
        let ([left, right], [top, bottom]) = (span(seen.x), span(-seen.y));
        let low = (half + DVec2::new(left, top) - 1.0).floor().max(DVec2::ZERO);
        let high = (half + DVec2::new(right, bottom) + 1.0).ceil().min(half * 2.0);
        (seen.z > -radius && low.cmplt(high).all()).then_some([low, high])
    }
}
