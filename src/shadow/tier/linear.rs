//! The light on a receiver without texels.

use glam::{DMat3, DVec3};

/// Light that changes across a receiver by less than this share of itself is constant.
const NO_CHANGE: f64 = 1e-3;

/// Light that is linear in the position, in a light frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinearLight {
    /// At the receiver's centre.
    pub light: DVec3,
    /// From a position to the change in light.
    pub gradient: DMat3,
    /// A bound on its error.
    pub error: f64,
}

impl LinearLight {
    pub fn constant(light: DVec3) -> Self {
        Self { light, gradient: DMat3::ZERO, error: 0.0 }
    }

    /// Adds a change of `slope` for each unit of length along `direction`.
    pub fn add_slope(&mut self, slope: DVec3, direction: DVec3) {
        self.gradient += DMat3::from_cols(slope * direction.x, slope * direction.y, slope * direction.z);
    }

    /// Without its gradient, if that changes too little within `radius`.
    pub fn simplified(self, radius: f64) -> Self {
        let change = self.gradient.row(1).length() * radius;
        if change > NO_CHANGE * self.light.y {
            self
        } else {
            Self { gradient: DMat3::ZERO, error: self.error + change, ..self }
        }
    }
}
