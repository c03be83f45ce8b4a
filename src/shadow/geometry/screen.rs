//! The globe that hides most of a camera's picture. What lies behind it needs no texels.

use glam::{DMat3, DVec3};

use crate::shadow::body::{Body, ShapeKind};

/// A globe with a smaller angular radius, as a share of half the picture's height, hides too little to ask.
const LEAST_SHARE: f64 = 0.25;

/// A cone from the eye. All that lies in it past a distance is hidden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Screen {
    axis: DVec3,
    angle: f64,
    distance: f64,
}

impl Screen {
    /// The largest, for all eyes within `spread` of `eye`. `extent` is half the picture's height, as a tangent.
    pub fn largest(bodies: &[Body], eye: DVec3, spread: f64, extent: f64) -> Option<Self> {
        let of_globe = |body: &Body| -> Option<Self> {
            let ShapeKind::Ellipsoid { radius, polar, heights: [lowest, _], .. } = body.shape.0 else { return None };
            let (axis, distance) = (body.centre() - eye).normalize_and_length();
            let sine = (radius.min(polar) + lowest.min(0.0) - spread) / distance;
            (LEAST_SHARE * extent.min(1.0)..1.0).contains(&sine).then(|| Self { axis, angle: sine.asin(), distance })
        };
        let screens = bodies.iter().filter(|body| body.hides_view).filter_map(of_globe);
        screens.max_by(|a, b| a.angle.total_cmp(&b.angle))
    }

    pub fn turned(self, turn: DMat3) -> Self {
        Self { axis: turn * self.axis, ..self }
    }

    /// A part of it that lasts while its rim moves by up to this angle.
    pub fn narrowed(self, angle: f64) -> Self {
        Self { angle: self.angle - angle, distance: self.distance * (1.0 + angle), ..self }
    }

    /// Whether it hides all that another does.
    pub fn holds(&self, other: &Self) -> bool {
        self.axis.angle_between(other.axis) + other.angle <= self.angle && self.distance <= other.distance
    }

    /// Whether a sphere lies wholly past it, and reaches into it. `centre` counts from the eye.
    pub fn may_hide_part(&self, centre: DVec3, radius: f64) -> bool {
        let distance = centre.length();
        distance - radius > self.distance && self.axis.angle_between(centre) - (radius / distance).asin() < self.angle
    }

    /// `centre` counts from the eye.
    pub fn hides(&self, centre: DVec3, radius: f64) -> bool {
        let distance = centre.length();
        distance - radius > self.distance && self.axis.angle_between(centre) + (radius / distance).asin() < self.angle
    }
}
