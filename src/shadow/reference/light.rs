//! The light at a point in f64, by tracing rays to the star's disc. It shares no formula with the slice pass.

use glam::{DVec2, DVec3};

use crate::outline::winding;
use crate::shadow::{
    body::{Body, Part, Shape, ShapeKind},
    error::Error,
    frame::Settings,
};

/// Answers how much starlight reaches a point, without a GPU: as the truth for tests. For gameplay,
/// [`LightMeter`](crate::LightMeter) is far quicker.
///
/// It leaves out light that air refracts, and takes no notice of bodies' masks.
///
/// ```
/// use antumbra::{Body, Reference, Shape, Star};
///
/// let bodies = [
///     Body::new(0, [1.496e8, 0.0, 0.0], Shape::sphere(695_700.0)).with_star(Star::default()),
///     Body::new(1, [0.0; 3], Shape::sphere(6378.0)),
/// ];
/// let reference = Reference::new(&bodies, None)?;
/// assert_eq!(reference.light(0, [-7000.0, 0.0, 0.0], None)?, [0.0; 3]);
/// assert_eq!(reference.light(0, [0.0, 7000.0, 0.0], None)?, [1.0; 3]);
/// # Ok::<(), antumbra::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub(super) bodies: &'a [Body],
    light_speed: Option<f64>,
    pub(super) rays: u32,
}

/// A part of a caster, with the point in the caster's own axes.
pub(crate) struct Obstacle<'a> {
    pub body: &'a Body,
    pub part: Part,
    pub body_from_world: glam::DMat3,
    pub origin: DVec3,
    /// How far the point may lie under the face that it is on, by the rounding of its position.
    rounding: f64,
}

impl<'a> Reference<'a> {
    /// Traces 16,384 rays, which is good to about 0.001.
    pub fn new(bodies: &'a [Body], light_speed: Option<f64>) -> Result<Self, Error> {
        Settings { light_speed, ..Settings::default() }.validate()?;
        bodies.iter().try_for_each(Body::validate)?;
        Ok(Self::of_valid(bodies, light_speed))
    }

    pub(crate) fn of_valid(bodies: &'a [Body], light_speed: Option<f64>) -> Self {
        Self { bodies, light_speed, rays: 16_384 }
    }

    /// The same with another number of rays. The error falls with its power ¾.
    #[must_use]
    pub fn with_rays(self, rays: u32) -> Self {
        Self { rays: rays.max(1), ..self }
    }

    /// The light from the star with the id `star` at `point`. An unknown id or a point that is not finite is an error.
    ///
    /// `on` names the body and part that the point lies on, which does not shade it unless it is a mesh or a terrain.
    /// Light time counts from that body; a point on nothing is at rest.
    pub fn light(&self, star: u64, point: [f64; 3], on: Option<(u64, Part)>) -> Result<[f64; 3], Error> {
        let star = &self.bodies[Body::star_among(self.bodies, star)?];
        let law = star.star.unwrap_or_default().limb_darkening;
        let at_rest = Body::new(0, point, Shape::point());
        let observer = match on {
            Some((id, _)) => (self.bodies.iter().find(|body| body.id == id))
                .ok_or(Error::Body { id, problem: "the point is on it, but it is not among the bodies" })?,
            None => &at_rest,
        };
        if !DVec3::from(point).is_finite() {
            return Err(Error::Value("the point must be finite"));
        }
        let seen = |body: &Body| -> DVec3 {
            body.seen_from(observer, self.light_speed) - (DVec3::from(point) - observer.centre())
        };
        let (toward, distance, sin) = if star.is_distant() {
            (star.seen_from(observer, self.light_speed).normalize(), f64::INFINITY, star.shape.bound())
        } else {
            let distance = seen(star).length();
            (seen(star) / distance, distance, star.shape.bound() / distance)
        };

        let mut obstacles = Vec::new();
        for body in self.bodies.iter().filter(|body| body.casts() && body.id != star.id) {
            let offset = seen(body);
            // Most bodies are far to the side, which needs no angles to tell.
            let reach = body.bound() + offset.length() * sin;
            if offset.cross(toward).length_squared() > reach * reach {
                continue;
            }
            let apart = 2.0 * (offset.normalize_or_zero().distance(toward) / 2.0).min(1.0).asin();
            if offset.length() < body.bound() || apart < (body.bound() / offset.length()).asin() + sin.asin() {
                let shades_itself = |part: Part| -> bool { part == Part::Solid && body.shape.can_shade_itself() };
                let parts = [Part::Solid, Part::Rings]
                    .into_iter()
                    .filter(|&part| on != Some((body.id, part)) || shades_itself(part))
                    .filter(|&part| part == Part::Rings || on != Some((body.id, Part::Air)));
                let rounding = 16.0 * f64::EPSILON * DVec3::from(point).length();
                obstacles.extend(parts.map(|part| Obstacle { rounding, ..Obstacle::new(body, part, -offset) }));
            }
        }
        if obstacles.is_empty() || sin >= 1.0 {
            return Ok([1.0; 3]);
        }

        let (u, v) = toward.any_orthonormal_pair();
        let turn = DVec2::from_angle(std::f64::consts::PI * (3.0 - 5.0_f64.sqrt()));
        let (mut arrived, mut total, mut bearing) = (DVec3::ZERO, DVec3::ZERO, DVec2::X);
        for ray in 0..self.rays {
            let area = (f64::from(ray) + 0.5) / f64::from(self.rays);
            bearing = bearing.rotate(turn);
            let direction =
                (u * bearing.x + v * bearing.y) * (area.sqrt() * sin) + toward * (1.0 - area * sin * sin).sqrt();
            let intensity = DVec3::from(law.intensity((1.0 - area).sqrt()));
            arrived +=
                intensity * obstacles.iter().map(|obstacle| obstacle.through(direction, distance)).product::<f64>();
            total += intensity;
        }
        Ok((arrived / total).into())
    }
}

impl<'a> Obstacle<'a> {
    /// The point counts from the body's centre.
    pub fn new(body: &'a Body, part: Part, point: DVec3) -> Self {
        let body_from_world = body.world_from_body().transpose();
        Self { body, part, body_from_world, origin: body_from_world * point, rounding: 0.0 }
    }

    /// The share of a ray that gets past it, within `limit` of the point.
    pub fn through(&self, direction: DVec3, limit: f64) -> f64 {
        let (origin, direction) = (self.origin, self.body_from_world * direction);
        let to_plane = -origin.z / direction.z;
        let in_plane = (to_plane > 0.0 && to_plane < limit).then(|| (origin + direction * to_plane).truncate());
        if self.part == Part::Rings {
            let depth =
                self.body.rings.as_ref().zip(in_plane).map_or(0.0, |(rings, hit)| rings.optical_depth(hit.length()));
            return if depth > 0.0 { (-depth / direction.z.abs()).exp() } else { 1.0 };
        }
        let blocked = match &self.body.shape.0 {
            ShapeKind::Point | ShapeKind::Receiver(_) | ShapeKind::Distant(_) => false,
            ShapeKind::Sheet(sheet, cell) => in_plane.is_some_and(|hit| winding(sheet.outline(), hit / *cell) != 0),
            ShapeKind::Mesh(mesh, scale) => mesh.bvh().blocks(
                origin / *scale,
                direction,
                1e-6 * mesh.bound() + self.rounding / scale..limit / scale,
            ),
            ShapeKind::Ellipsoid { .. } if let Some(terrain) = self.body.casting_terrain(origin.length()) => {
                // A point just under the ground is on it.
                let lift = (-terrain.height_above(origin)).clamp(0.0, 0.01 * terrain.cell());
                let start = origin + origin.normalize_or_zero() * lift;
                terrain.cross(start, direction, 1e-4 * terrain.cell()).is_some_and(|[_, below]| below < limit)
            }
            &ShapeKind::Ellipsoid { radius, polar, .. } => {
                let radii = DVec3::new(radius, radius, polar) + self.body.shadow_height;
                let (origin, direction) = (origin / radii, direction / radii);
                let nearest = -origin.dot(direction) / direction.length_squared();
                nearest > 0.0 && nearest < limit && (origin + direction * nearest).length_squared() < 1.0
            }
        };
        if blocked { 0.0 } else { 1.0 }
    }
}
