//! What lies along a ray.

use antumbra::{Part, Reference, Shape};
use glam::{DVec2, DVec3};
use hecs::Entity;

use super::{components::id_of, world::Scene};
use crate::frame::{eye::Eye, model::Model};

/// A point on a body.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub body: Entity,
    pub part: Part,
    /// From the body's centre, in scene axes.
    pub point: DVec3,
    /// The normal of a globe, or of a mesh's face on the eye's side. Rings and sheets are lit from either side.
    pub zenith: Option<DVec3>,
    /// In lengths of the ray.
    pub along: f64,
}

/// How far along a ray it enters an ellipsoid about the origin.
pub fn enter(radii: DVec3, start: DVec3, ray: DVec3) -> Option<f64> {
    let (start, ray) = (start / radii, ray / radii);
    let nearest = -start.dot(ray) / ray.length_squared();
    let square = 1.0 - (start + ray * nearest).length_squared();
    Some(nearest - (square / ray.length_squared()).sqrt()).filter(|&along| along > 0.0)
}

impl Scene {
    /// The nearest surface of the `candidates` behind a place in the picture.
    pub fn pick(&self, eye: &Eye, pixel: DVec2, candidates: impl IntoIterator<Item = Entity>) -> Option<Hit> {
        let ray = eye.ray_from_pixel() * pixel.extend(1.0);
        let hits = |body: Entity| -> [Option<Hit>; 2] {
            let centre = self.offset(eye, body);
            if centre.reject_from(ray).length() > self.bound(body) {
                return [None; 2];
            }
            let turn = self.orientation(body).inverse();
            let (start, step) = (turn * -centre, turn * ray);
            let solid = match self.get::<Model>(body) {
                None if let Some(terrain) = self.terrain(body) => (terrain.hit(start.into(), step.into()))
                    .map(|along| (along, self.slope_normal(body, start + step * along))),
                None => enter(self.radii(body), start, step)
                    .map(|along| (along, Some((start + step * along) / self.radii(body).powf(2.0)))),
                Some(model) => (self.get::<Shape>(body))
                    .and_then(|shape| shape.first_face(start.into(), step.into()))
                    .map(|(along, face)| (along, model.sheet.is_none().then_some(face.into()))),
            };
            let in_rings = |&along: &f64| -> bool {
                let radius = (start + step * along).length();
                along > 0.0 && self.get::<antumbra::Rings>(body).is_some_and(|rings| rings.optical_depth(radius) > 0.0)
            };
            let rings = Some(-start.z / step.z).filter(in_rings).map(|along| (along, None));
            [(Part::Solid, solid), (Part::Rings, rings)].map(|(part, found)| {
                let (along, normal) = found?;
                let zenith = normal.map(|normal| turn.inverse() * normal.normalize());
                Some(Hit { body, part, point: ray * along - centre, zenith, along })
            })
        };
        candidates
            .into_iter()
            .filter(|&body| self.is_shown(body))
            .flat_map(hits)
            .flatten()
            .min_by(|a, b| a.along.total_cmp(&b.along))
    }

    /// The reference's light at a point, with the stars weighted as in `--aov light`.
    pub fn reference_light(&self, reference: &Reference, hit: &Hit) -> Result<DVec3, antumbra::Error> {
        let point = self.position(hit.body) + hit.point;
        let (mut sum, mut weights) = (DVec3::ZERO, 0.0);
        for &star in &self.stars {
            let weight = self.irradiance(star, point);
            sum += DVec3::from(reference.light(id_of(star), point.into(), Some((id_of(hit.body), hit.part)))?) * weight;
            weights += weight;
        }
        Ok(sum / f64::max(weights, f64::MIN_POSITIVE))
    }

    /// The sine of a star's altitude over a surface's horizon, or 1 where it has none.
    pub fn star_altitude(&self, star: Entity, hit: &Hit) -> f64 {
        let toward = (self.position(star) - self.position(hit.body) - hit.point).normalize();
        hit.zenith.map_or(1.0, |zenith| zenith.dot(toward))
    }
}
