//! Where a globe's ground is, with its mountains. Points are in the body's own axes.

use antumbra::{Body, Shape, Terrain};
use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{
    motion::{Course, Trajectory},
    world::Scene,
};
use crate::sky::shadow::{geodetic, place};

/// A place on the ground is this far above it, in km, to be clear of its rounding.
const CLEARANCE: f64 = 1e-4;

/// Readies a caster for a reading of the light at a position, and returns that, lifted out of its mountains.
///
/// From within a globe's air, the star sets behind the ground, and the air does not count.
pub fn stand_clear(caster: &mut Body, position: DVec3) -> DVec3 {
    let offset = position - DVec3::from(caster.position);
    if offset.length() < caster.shape.bound() + caster.shadow_height {
        (caster.shadow_height, caster.refraction) = (0.0, None);
    }
    let Some(terrain) = caster.shape.as_terrain() else { return position };
    let altitude = terrain.altitude((DQuat::from_array(caster.orientation).inverse() * offset).into());
    position + offset.normalize_or_zero() * (CLEARANCE - altitude).max(0.0)
}

impl Scene {
    /// The height of a point over the ground, along the line from the centre.
    pub fn altitude(&self, globe: Entity, point: DVec3) -> f64 {
        let over_ellipsoid =
            || -> f64 { point.length() * (1.0 - 1.0 / (point / self.radii(globe)).length().max(1e-12)) };
        self.terrain(globe).map_or_else(over_ellipsoid, |terrain| terrain.altitude(point.into()))
    }

    pub fn terrain(&self, body: Entity) -> Option<Terrain> {
        self.get::<Shape>(body)?.as_terrain().cloned()
    }

    /// The globe that a body has landed on, itself or through what it is mounted on.
    pub fn ground_of(&self, body: Entity) -> Option<Entity> {
        match self.get::<Trajectory>(body)?.course {
            Course::Landed(_) => self.parent(body),
            Course::Mounted(_) => self.ground_of(self.parent(body)?),
            _ => None,
        }
    }

    /// The height of the ground over the ellipsoid.
    fn elevation(&self, body: Entity, latitude: f64, longitude: f64) -> f64 {
        let datum = place(self.radii(body), latitude, longitude, 0.0).0;
        self.terrain(body).map_or(0.0, |terrain| -terrain.altitude(datum.into()))
    }

    /// The point at a height over the ground, and its zenith.
    pub fn above_ground(&self, body: Entity, latitude: f64, longitude: f64, height: f64) -> (DVec3, DVec3) {
        place(self.radii(body), latitude, longitude, height + self.elevation(body, latitude, longitude))
    }

    /// The latitude, longitude and height that `above_ground` turns into a point.
    pub fn over_ground(&self, body: Entity, point: DVec3) -> (f64, f64, f64) {
        let (latitude, longitude, height) = geodetic(self.radii(body), point);
        (latitude, longitude, height - self.elevation(body, latitude, longitude))
    }

    /// The normal of a terrain at a point, if the body has one.
    pub fn slope_normal(&self, body: Entity, point: DVec3) -> Option<DVec3> {
        let (terrain, step) = (self.terrain(body)?, 1e-6 * self.radii(body).x);
        let rise = |axis: DVec3| -> f64 {
            terrain.altitude((point + axis * step).into()) - terrain.altitude((point - axis * step).into())
        };
        DVec3::from(DVec3::AXES.map(rise)).try_normalize()
    }
}
