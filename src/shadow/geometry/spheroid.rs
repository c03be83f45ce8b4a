//! The shape of a globe.

use glam::{DMat3, DVec3};

/// An ellipsoid of revolution about the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spheroid {
    pub radius: f64,
    pub polar: f64,
    pub pole: DVec3,
}

impl Spheroid {
    /// The symmetric map onto the unit sphere. It also takes that sphere's normals back.
    pub fn squash(&self, v: DVec3) -> DVec3 {
        let equator = self.radius.recip();
        v * equator + self.pole * (self.pole.dot(v) * (self.polar.recip() - equator))
    }

    /// The inverse of `squash`.
    pub fn stretch(&self, v: DVec3) -> DVec3 {
        v * self.radius + self.pole * (self.pole.dot(v) * (self.polar - self.radius))
    }

    /// How far along a ray it is met. A start inside counts as on the ground.
    pub fn first_hit(&self, start: DVec3, direction: DVec3) -> Option<f64> {
        let (start, direction) = (self.squash(start).clamp_length_min(1.0), self.squash(direction));
        let (ahead, power) = (-start.dot(direction), (start.length_squared() - 1.0).max(0.0));
        let square = ahead * ahead - power * direction.length_squared();
        (ahead > 0.0 && square > 0.0).then(|| power / (ahead + square.sqrt()))
    }

    /// A map onto the unit sphere that keeps the Z axis, so that offsets across the light stay small and exact.
    pub fn unit_from_light(&self) -> DMat3 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.squash(axis));
        let along = z.normalize();
        let across = along.cross(x).normalize();
        DMat3::from_cols(across.cross(along), across, along).transpose() * DMat3::from_cols(x, y, z)
    }

    /// How far its surface has moved since it was `old`.
    pub fn drift(&self, old: &Self) -> f64 {
        let sizes = (self.radius - old.radius).abs().max((self.polar - old.polar).abs());
        sizes + 2.0 * self.pole.distance(old.pole) * (self.radius - self.polar).abs()
    }

    pub fn least_radius(&self) -> f64 {
        self.radius.min(self.polar)
    }

    pub fn greatest_radius(&self) -> f64 {
        self.radius.max(self.polar)
    }
}
