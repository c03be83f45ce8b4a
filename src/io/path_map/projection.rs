//! The map's projection. It is azimuthal and equidistant, so no pole or meridian is special.

use glam::{DMat3, DVec2, DVec3};

pub struct Projection {
    /// East, north and up at its middle.
    axes: DMat3,
    /// The pixel of that middle, and pixels per radian.
    middle: DVec2,
    pub scale: f64,
    pub size: DVec2,
}

impl Projection {
    /// The one that shows all these zeniths, and at least `least` radians from top to bottom.
    pub fn around(zeniths: &[DVec3], least: f64, size: [u32; 2]) -> Self {
        let up = zeniths.iter().sum::<DVec3>().normalize_or(DVec3::X);
        let east = DVec3::Z.cross(up).normalize_or(DVec3::Y);
        let size = glam::UVec2::from(size).as_dvec2();
        let unit = Self { axes: DMat3::from_cols(east, up.cross(east), up), middle: DVec2::ZERO, scale: 1.0, size };
        let corners = zeniths.iter().map(|&zenith| unit.pixel(zenith));
        let (low, high) = corners.fold((DVec2::ZERO, DVec2::ZERO), |(low, high), at| (low.min(at), high.max(at)));
        let scale = (0.86 * size / (high - low)).min_element().min(size.y / least);
        // No corner may reach round to the far side of the globe.
        let scale = scale.max(size.length() / 5.0);
        Self { middle: (size - (low + high) * scale) / 2.0, scale, ..unit }
    }

    pub fn pixel(&self, zenith: DVec3) -> DVec2 {
        let seen = self.axes.transpose() * zenith;
        self.middle
            + DVec2::new(seen.x, -seen.y).normalize_or_zero() * seen.truncate().length().atan2(seen.z) * self.scale
    }

    pub fn zenith(&self, pixel: DVec2) -> DVec3 {
        let offset = (pixel - self.middle) / self.scale;
        let (sin, cos) = offset.length().sin_cos();
        self.axes * (DVec2::new(offset.x, -offset.y).normalize_or_zero() * sin).extend(cos)
    }
}
