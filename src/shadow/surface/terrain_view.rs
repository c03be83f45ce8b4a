//! The projection that lays texels on a terrain: that of a second camera, a little above the real one.
//!
//! From there one sees all the ground that the real camera can, wherever that is within a cone below. So one projective
//! map gives each point in view a texel about as large as its pixel, from the camera's feet to the farthest peak.
//! Everything in this file is in the body's own axes.

use glam::{DMat3, DVec2, DVec3};

use crate::shadow::{geometry::viewpoint::Viewpoint, terrain::Terrain};

/// The share of the picture's shorter side that the camera may turn by.
const SLACK: f64 = 0.1;
/// And the share by which raising the projection may shift the nearest ground. The camera may fly in proportion to it.
const RAISE_SLACK: f64 = 0.45;

/// What a camera sees of a terrain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TerrainView {
    pub view: Viewpoint,
    /// No ground in view is less far ahead.
    pub near: f64,
}

impl TerrainView {
    /// `None` if it sees no ground.
    pub fn new(terrain: &Terrain, view: Viewpoint) -> Option<Self> {
        // The cone that holds the picture.
        let corners = view.corners();
        let axis = corners.iter().map(|ray| ray.normalize()).sum::<DVec3>().normalize();
        let cos = corners.iter().map(|ray| ray.normalize().dot(axis)).fold(1.0, f64::min);
        let along_axis = terrain.cone_hit(view.eye, axis, view.spread, (1.0 - cos * cos).sqrt() / cos)?;
        let axis_per_depth = corners.iter().map(|ray| ray.dot(axis)).fold(0.0, f64::max);
        Some(Self { view, near: (along_axis / axis_per_depth).max(1e-8 * terrain.cell()) })
    }

    /// The least and the greatest tangents at which another camera sees the ground that this one does.
    fn window_from(&self, terrain: &Terrain, centre: DVec3, axes: DMat3) -> [DVec2; 2] {
        let view = &self.view;
        let outer = terrain.outer_radius();
        let mut low = DVec2::INFINITY;
        let mut high = DVec2::NEG_INFINITY;
        for depth in [self.near, view.eye.length() + outer] {
            for ray in view.corners() {
                let seen = axes.transpose() * (view.eye - centre + ray * depth);
                let tangents = seen.truncate() / seen.z.max(1e-3 * seen.length());
                let spread = view.spread / seen.length();
                low = low.min(tangents - spread);
                high = high.max(tangents + spread);
            }
        }

        // A globe that is wholly ahead lies between its two tangents along each axis.
        let globe = axes.transpose() * -centre;
        if globe.z > outer {
            let aside = globe.truncate();
            let reach = (aside * aside + globe.z * globe.z - outer * outer).map(f64::sqrt) * outer;
            let [least, most] =
                [-reach, reach].map(|reach| (aside * globe.z + reach) / (globe.z * globe.z - outer * outer));
            low = low.clamp(least, most);
            high = high.clamp(least, most);
        }
        [low, high]
    }
}

/// The raised camera. A terrain's base coordinates are the tangents of the angles from its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    pub centre: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    /// The least and the greatest base coordinates of its picture.
    pub window: [DVec2; 2],
    /// The real camera's pixels for a unit of those, at most.
    pub pixels_per_tangent: f64,
    /// How far ahead the ground starts.
    pub near: f64,
    /// How far it stands above the camera that it was made for, and that camera's focal length.
    raise: f64,
    focal: f64,
}

impl Projection {
    pub fn new(terrain: &Terrain, seen: &TerrainView) -> Self {
        let TerrainView { view, near } = seen;
        let up = view.eye.normalize_or(DVec3::Z);
        let field = 2.0 * view.extent.min_element().min(0.5);
        // Raising it shifts the nearest ground in its picture, the more the less it looks straight down.
        let shift_per_raise = view.corners().map(|ray| ray.cross(up).length()).into_iter().fold(1e-9, f64::max);
        let raise = (RAISE_SLACK * field / shift_per_raise).min(RAISE_SLACK) * near;
        let centre = view.eye + up * raise;

        let [low, high] = seen.window_from(terrain, centre, view.axes);
        let fills_picture = terrain.outer_radius() > 0.5 * field * view.eye.length();
        let margin = if fills_picture {
            SLACK * field
        } else {
            // Turning brings no more of a globe that is wholly in the picture.
            let four_pixels = 4.0 / view.focal;
            (SLACK * field).min(0.03 * (high - low).max_element() + four_pixels).max(four_pixels)
        };
        // From farther back, the same ground looks smaller.
        let farther = 1.0 + (-raise * up.dot(view.axes.z_axis)).max(0.0) / near;
        Self {
            centre,
            axes: view.axes,
            window: [low - margin, high + margin],
            pixels_per_tangent: view.focal * farther,
            near: (-centre.dot(view.axes.z_axis) - terrain.outer_radius()).max(0.0),
            raise,
            focal: view.focal,
        }
    }

    /// Whether it still sees all that a camera does, and as finely.
    pub fn holds_for(&self, terrain: &Terrain, seen: &TerrainView) -> bool {
        let eye = seen.view.eye;
        let up = self.centre.normalize();
        let below = (self.centre - eye).dot(up);
        let aside = (self.centre - eye).reject_from_normalized(up).length();
        // A step aside lifts the line of sight over a crest less than the same step up, the more level that line is.
        let cone = (0.7 * terrain.inner_radius() / eye.length()).min(terrain.slope().max(1.0).recip());
        let [low, high] = seen.window_from(terrain, self.centre, self.axes);
        (0.0..2.0 * self.raise).contains(&below)
            && aside <= cone * below
            && self.window[0].cmple(low).all()
            && self.window[1].cmpge(high).all()
            && (seen.view.focal / self.focal - 1.0).abs() < 0.08
    }

    /// The ray of a base point. Its forward part is 1.
    pub fn ray(&self, base: DVec2) -> DVec3 {
        self.axes * base.extend(1.0)
    }
}
