//! What all kinds of caster have: a pose in the receiver's light frame, and the cone that holds the shadow.

use glam::{DMat3, DVec3};

use crate::shadow::{
    cull::cone::{Cone, Sphere},
    geometry::patch::Patch,
};

#[derive(Clone, Debug)]
pub(crate) struct Placement {
    /// The body's id.
    pub id: u64,
    pub light_from_body: DMat3,
    pub cone: Cone,
    /// The sine of the star's angular radius, as the caster sees it.
    pub star_sin: f64,
}

impl Placement {
    /// `sphere` holds the caster.
    pub fn new(id: u64, light_from_body: DMat3, sphere: Sphere, star: Sphere) -> Self {
        let star_sin = (star.radius / star.centre.distance(sphere.centre)).min(1.0);
        Self { id, light_from_body, cone: Cone::new(star, sphere), star_sin }
    }

    pub fn centre(&self) -> DVec3 {
        self.cone.caster.centre
    }

    /// The radius of the sphere that holds it.
    pub fn bound(&self) -> f64 {
        self.cone.caster.radius
    }

    pub fn pole(&self) -> DVec3 {
        self.light_from_body.z_axis
    }

    /// The outer radius of its penumbra, at the depth of a point.
    pub fn shadow_radius(&self, point: DVec3) -> f64 {
        self.bound() + (point - self.centre()).dot(self.cone.axis).max(0.0) * self.cone.sin
    }

    /// Whether all of a patch lies more than `distance` beyond the plane through the centre with this normal.
    pub fn is_beyond(&self, patch: &Patch, normal: DVec3, distance: f64) -> bool {
        (patch.centre - self.centre()).dot(normal) - patch.reach(normal) > distance
    }

    /// Whether its cone may touch a patch, when either may move by `pad`.
    pub fn cone_touches(&self, patch: &Patch, pad: f64) -> bool {
        let Cone { axis, sin, cos, .. } = self.cone;
        let offset = patch.centre - self.centre();
        let along = offset.dot(axis);
        let on_stars_side = along + patch.reach(axis) < -self.bound() - pad;
        // The distance from a cone is convex, so its tangent plane at the patch's centre bounds it from below.
        let outward = (offset - axis * along).normalize_or_zero() * cos - axis * sin;
        !on_stars_side && !self.is_beyond(patch, outward, self.bound() + pad)
    }

    /// How far a patch lies inside the umbra of a sphere of this radius about its centre. Negative if some is outside.
    pub fn depth_in_umbra(&self, patch: &Patch, radius: f64) -> f64 {
        let axis = self.cone.axis;
        let offset = patch.centre - self.centre();
        let across = |vector: DVec3| -> f64 { (vector - axis * vector.dot(axis)).length() };
        let widest = across(offset) + patch.edges.iter().map(|&edge| across(edge)).sum::<f64>();
        let nearest = offset.dot(axis) - patch.reach(axis);
        let farthest = offset.dot(axis) + patch.reach(axis);
        nearest.min(radius - widest - farthest * self.star_sin)
    }

    /// The most by which a unit vector has moved as it turned since it was `old`.
    pub fn turn_since(&self, old: &Self) -> f64 {
        let change = self.light_from_body - old.light_from_body;
        (change.to_cols_array().iter().map(|part| part * part).sum::<f64>() / 2.0).sqrt()
    }
}
