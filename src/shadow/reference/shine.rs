//! One bounce of starlight, by tracing rays from a point to the globes and rings in its sky.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::light::{Obstacle, Reference};
use crate::shadow::{
    body::{Body, Part, ShapeKind},
    error::Error,
    rings::slab_radiance,
};

/// Rays from each point of a globe to the star. Their errors average out.
const STAR_RAYS: u32 = 48;

impl Reference<'_> {
    /// The light of the star with the id `star` that globes and rings reflect onto a surface at `point`, whose normal
    /// is `normal`. It is a share of that star's unshaded, face-on light at the point.
    ///
    /// `on` names the body and part that the point lies on, which does not light it. Only globes and rings stand in
    /// the way of reflected light.
    pub fn shine(
        &self,
        star: u64,
        point: [f64; 3],
        normal: [f64; 3],
        on: Option<(u64, Part)>,
    ) -> Result<[f64; 3], Error> {
        let star = &self.bodies[Body::star_among(self.bodies, star)?];
        let (point, normal) = (DVec3::from(point), DVec3::from(normal).try_normalize());
        let normal = normal.filter(|_| point.is_finite()).ok_or(Error::Value("shine needs a point and a normal"))?;
        let parts = self.bodies.iter().flat_map(|body| [(body, Part::Solid), (body, Part::Rings)]);
        let parts = parts.filter(|&(body, part)| {
            let exists = if part == Part::Rings { body.rings.is_some() } else { body.spheroid().is_some() };
            exists && body.star.is_none() && on != Some((body.id, part))
        });
        let parts: Vec<Obstacle> = parts.map(|(body, part)| Obstacle::new(body, part, point - body.centre())).collect();
        let mut sum = DVec3::ZERO;
        for source in &parts {
            let radius = if source.part == Part::Rings { source.body.bound() } else { source.body.shape.bound() };
            let (axis, distance) = (source.body.centre() - point).normalize_and_length();
            let cap = if distance > radius { 1.0 - (1.0 - (radius / distance).powi(2)).sqrt() } else { 2.0 };
            let (u, v) = axis.any_orthonormal_pair();
            for ray in 0..self.rays {
                let cosine = 1.0 - cap * (f64::from(ray) + 0.5) / f64::from(self.rays);
                let aside =
                    DVec2::from_angle(f64::from(ray) * PI * (3.0 - 5.0_f64.sqrt())) * (1.0 - cosine * cosine).sqrt();
                let direction = axis * cosine + u * aside.x + v * aside.y;
                let Some(along) = first_hit(source, direction).filter(|_| direction.dot(normal) > 0.0) else {
                    continue;
                };
                let others = parts.iter().filter(|other| !std::ptr::eq(*other, source));
                let seen: f64 = others.map(|other| other.through(direction, along)).product();
                let weight = seen * direction.dot(normal) * 2.0 * cap / f64::from(self.rays);
                sum += self.radiance(star, source, point, direction * along)? * weight;
            }
        }
        Ok(sum.into())
    }

    /// Of the spot that lies `offset` from the point, where a white surface that faces the star at the point has 1.
    fn radiance(&self, star: &Body, source: &Obstacle, point: DVec3, offset: DVec3) -> Result<DVec3, Error> {
        let (body, spot) = (source.body, point + offset);
        let to_star = |from: DVec3| -> DVec3 { if star.is_distant() { star.centre() } else { star.centre() - from } };
        let toward = source.body_from_world * to_star(spot).normalize();
        let (own, view) =
            (source.origin + source.body_from_world * offset, source.body_from_world * -offset.normalize());
        let reflected = match (&body.rings, body.spheroid()) {
            (Some(rings), _) if source.part == Part::Rings => {
                let star_sin = star.shape.bound() / if star.is_distant() { 1.0 } else { to_star(spot).length() };
                DVec3::from(body.ring_albedo) * slab_radiance(rings.optical_depth(own.length()), toward, view, star_sin)
            }
            (_, shape) => {
                let radii = shape.map_or(DVec3::ONE, |shape| DVec3::new(shape.radius, shape.radius, shape.polar));
                DVec3::from(body.albedo) * (own / (radii * radii)).normalize().dot(toward).max(0.0)
            }
        };
        if reflected == DVec3::ZERO {
            return Ok(DVec3::ZERO);
        }
        let light = self.with_rays(STAR_RAYS).light(star.id, spot.into(), Some((body.id, source.part)))?;
        Ok(reflected * DVec3::from(light) * (to_star(point).length_squared() / to_star(spot).length_squared()))
    }
}

/// How far along a ray from the point a part is met.
fn first_hit(part: &Obstacle, direction: DVec3) -> Option<f64> {
    let direction = part.body_from_world * direction;
    let along = match part.body.shape.0 {
        ShapeKind::Ellipsoid { radius, polar, .. } if part.part == Part::Solid => {
            let radii = DVec3::new(radius, radius, polar);
            let (origin, direction) = (part.origin / radii, direction / radii);
            let nearest = -origin.dot(direction) / direction.length_squared();
            nearest - ((1.0 - (origin + direction * nearest).length_squared()) / direction.length_squared()).sqrt()
        }
        _ => -part.origin.z / direction.z,
    };
    (along > 0.0 && along.is_finite()).then_some(along)
}
