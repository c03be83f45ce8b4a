//! The world at one moment, before one camera.

use antumbra::Body;
use glam::{DQuat, DVec3};

use super::{eye::Eye, look::Look};

/// A body is known by its place in `bodies`, which are in the order of their ids.
#[derive(Default)]
pub struct RenderFrame {
    pub time: f64,
    pub eye: Eye,
    /// `--aov light`: the share of light that arrives, in place of colour.
    pub light_only: bool,
    /// With `light_only`, for `--aov shine`: the light that other bodies reflect, in place of that.
    pub shine_only: bool,
    pub clouds: bool,
    pub light_speed: Option<f64>,
    /// What the shadow library is told.
    pub bodies: Vec<Body>,
    /// One for each of `bodies`.
    pub looks: Vec<Look>,
    pub stars: Vec<usize>,
    /// The body that the eye rides on.
    pub anchor: usize,
}

impl RenderFrame {
    /// The place of the body with an id.
    pub fn find(&self, id: u64) -> Option<usize> {
        self.bodies.binary_search_by_key(&id, |body| body.id).ok()
    }

    pub fn position(&self, index: usize) -> DVec3 {
        self.bodies[index].position.into()
    }

    pub fn orientation(&self, index: usize) -> DQuat {
        DQuat::from_array(self.bodies[index].orientation)
    }

    pub fn radii(&self, index: usize) -> DVec3 {
        self.looks[index].radii
    }

    /// A globe's terrain, unless all of its relief is within half a pixel.
    pub fn visible_terrain(&self, index: usize) -> Option<&antumbra::Terrain> {
        self.bodies[index].shape.as_terrain().filter(|terrain| {
            let [lowest, highest] = terrain.heights();
            (highest.max(0.0) - lowest.min(0.0)) * self.eye.focal()
                > 0.5 * (self.offset(index).length() - self.radii(index).x - highest)
        })
    }

    /// A star's light at a point, where the Sun's is 1 at 1 au.
    pub fn irradiance(&self, star: usize, point: DVec3) -> f64 {
        let distance = self.position(star).distance(point).max(self.radii(star).x);
        self.looks[star].glow.map_or(0.0, |glow| glow.irradiance(distance))
    }

    /// Where a body is drawn, from another's centre. Stars are moved by light time, as they are for shadows.
    pub fn seen_from(&self, observer: usize, index: usize) -> DVec3 {
        let body = &self.bodies[index];
        body.apparent_position(&self.bodies[observer], self.light_speed.filter(|_| body.star.is_some())).into()
    }

    /// From the eye to where a body is drawn.
    pub fn offset(&self, index: usize) -> DVec3 {
        self.seen_from(self.anchor, index) - self.eye.offset
    }
}
