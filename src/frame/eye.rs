//! The camera in one frame.

use antumbra::Camera;
use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq, Default)]
pub struct Eye {
    /// The id of the body that it rides on.
    pub anchor: u64,
    /// From the anchor, with all its digits.
    pub offset: DVec3,
    pub position: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    pub fov: f64,
    pub size: [u32; 2],
}

impl Eye {
    pub fn camera(&self) -> Camera {
        let anchor = self.position - self.offset;
        Camera::new(self.position.into(), self.axes.z_axis.into(), self.axes.y_axis.into(), self.fov, self.size)
            .with_remainder((self.offset - (self.position - anchor)).into())
    }

    /// Pixels per unit of tangent.
    pub fn focal(&self) -> f64 {
        f64::from(self.size[1]) / 2.0 / (self.fov / 2.0).tan()
    }

    pub fn half_size(&self) -> glam::DVec2 {
        glam::UVec2::from(self.size).as_dvec2() / 2.0
    }

    /// The map from (pixel x, pixel y, 1) to a ray whose forward part is 1.
    pub fn ray_from_pixel(&self) -> DMat3 {
        let (right, down) = (self.axes.x_axis / self.focal(), -self.axes.y_axis / self.focal());
        DMat3::from_cols(right, down, self.axes.z_axis - right * self.half_size().x - down * self.half_size().y)
    }

    /// The pixel at which something at this offset from the eye appears, if it is ahead.
    pub fn project(&self, offset: DVec3) -> Option<glam::DVec2> {
        let seen = self.axes.transpose() * offset;
        (seen.z > 0.0).then(|| self.half_size() + glam::DVec2::new(seen.x, -seen.y) * (self.focal() / seen.z))
    }
}
