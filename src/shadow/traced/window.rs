//! Where a traced slice's texels lie.
//!
//! On a mesh's faces, they are the pixels of the picture that may show it. Else they lie across the light, as those of
//! a volume do, and do not depend on the camera.

use glam::{DMat3, DVec2, DVec3, DVec4, UVec2};

use crate::shadow::{geometry::patch::SQUARE, paint::trace_list::BLOCK};

/// A lookup's depths for a radius of the receiver, on its faces.
const DEPTH_SCALE: f64 = 1024.0;
/// A lookup goes from a texel's R to its G over this much depth. That is next to nothing on faces.
const RAMP: f64 = 1.0 / 4096.0;

/// Its positions are in the light frame, in radii of the receiver.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    /// As in `Job` in `shaders/traced/structs.wgsl`: the rows of that map, and a texel's length where w is 1.
    pub rows: [DVec4; 4],
    pub texel: f64,
    /// In texels, and not always a whole number.
    pub size: DVec2,
}

impl Window {
    /// Across the light, over a rectangle with texels of this length. A lookup blends the light at z = 1 and z = -1.
    pub fn across_light([low, high]: [DVec2; 2], texel: f64) -> Self {
        // The rim's texels have their centres on the rectangle.
        let shift = 0.5 - low / texel;
        let rows = [
            DVec4::new(texel.recip(), 0.0, 0.0, shift.x),
            DVec4::new(0.0, texel.recip(), 0.0, shift.y),
            DVec4::W,
            DVec4::new(0.0, 0.0, -0.5, 0.5) * RAMP,
        ];
        Self { rows, texel, size: (high - low) / texel + 1.0 }
    }

    /// The pixels that may show a box, whose corners count from the eye. `None` if there are none.
    ///
    /// `pixel_from_offset` and `focal` are the camera's, and `picture` its size.
    pub fn of_pixels(
        eye: DVec3,
        pixel_from_offset: DMat3,
        focal: f64,
        picture: DVec2,
        corners: [DVec3; 8],
    ) -> Option<Self> {
        let [low, high] = pixels_around(corners.map(|corner| pixel_from_offset * corner));
        let (low, high) = ((low - 1.0).floor().max(DVec2::ZERO), (high + 1.0).ceil().min(picture));
        // In f32, w should be near 1.
        let unit = eye.length().max(1.0);
        let [x, y, ahead] = [0, 1, 2].map(|row| pixel_from_offset.row(row)).map(|row| row.extend(-row.dot(eye)));
        let depth = ahead - DVec4::W * (ahead.w - 1.0).max(0.0);
        let rows = [(x - ahead * low.x) / unit, (y - ahead * low.y) / unit, ahead / unit, depth * DEPTH_SCALE];
        low.cmplt(high).all().then_some(Self { rows, texel: unit / focal, size: high - low })
    }

    /// With this many times the texels along each side.
    pub fn scaled(self, scale: f64) -> Self {
        let [x, y, w, depth] = self.rows;
        Self { rows: [x * scale, y * scale, w, depth], texel: self.texel / scale, size: self.size * scale }
    }

    pub fn blocks(&self) -> UVec2 {
        self.blocks_at(1.0)
    }

    /// Those that it would have if it were `scaled`.
    pub fn blocks_at(&self, scale: f64) -> UVec2 {
        // This rounds up, without the call that `ceil` is on x86-64.
        (self.size * scale / f64::from(BLOCK) + (1.0 - 1e-9)).as_uvec2().max(UVec2::ONE)
    }

    /// Whether it turns a face that is seen from its front the other way round.
    pub fn is_mirrored(&self) -> bool {
        let [x, y, w, _] = self.rows.map(DVec4::truncate);
        x.cross(y).dot(w) < 0.0
    }

    /// The corners of its blocks, row by row, on a plane that is halfway through the receiver.
    pub fn corners(&self) -> [DVec3; 4] {
        let [x, y, w, depth] = self.rows;
        let middle = depth - DVec4::W * (depth.w + depth.truncate().length()) / 2.0;
        let half = (self.blocks() * BLOCK).as_dvec2() / 2.0;
        // All of that plane has the same w.
        let w = w.w - middle.w * w.truncate().length() / middle.truncate().length();
        let point_from_values = DMat3::from_cols(x.truncate(), y.truncate(), middle.truncate()).transpose().inverse();
        let corner = |side: DVec2| ((half + half * side) * w - DVec2::new(x.w, y.w)).extend(-middle.w);
        SQUARE.map(|side| point_from_values * corner(side))
    }
}

/// The least and the greatest pixel of a box, from its corners in homogeneous pixels. Bit n of a corner's index tells
/// its side along axis n.
fn pixels_around(corners: [DVec3; 8]) -> [DVec2; 2] {
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for (index, corner) in corners.into_iter().enumerate().filter(|(_, corner)| corner.z > 0.0) {
        let pixel = corner.truncate() / corner.z;
        (low, high) = (low.min(pixel), high.max(pixel));
        // An edge that passes beside the eye runs out of the picture.
        for other in [1, 2, 4].map(|bit| corners[index ^ bit]).into_iter().filter(|other| other.z <= 0.0) {
            let outward = (other * corner.z - corner * other.z).truncate();
            low = DVec2::select(outward.cmple(DVec2::ZERO), DVec2::NEG_INFINITY, low);
            high = DVec2::select(outward.cmpge(DVec2::ZERO), DVec2::INFINITY, high);
        }
    }
    [low, high]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_that_reaches_behind_the_eye_holds_every_pixel_that_shows_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
        let mut bounded = 0;
        for _ in 0..300 {
            let (first, sides) =
                (random() * 4.0 - 2.0, DMat3::from_cols(random() - 0.5, random() - 0.5, random() * 4.0 - 2.0));
            let corner = |index: usize| first + sides * DVec3::from([1, 2, 4].map(|bit| f64::from(index & bit > 0)));
            let [low, high] = pixels_around(std::array::from_fn(corner));
            for point in (0..50).map(|_| first + sides * random()).filter(|point| point.z > 0.0) {
                let pixel = point.truncate() / point.z;
                assert!(low.cmple(pixel).all() && pixel.cmple(high).all());
            }
            bounded += u32::from(low.is_finite() != high.is_finite());
        }
        assert!(bounded > 20, "{bounded}");
    }
}
