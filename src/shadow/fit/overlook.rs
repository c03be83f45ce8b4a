//! Where the texels of a terrain's own slice lie: on the ground, as it is seen from a point a little above the camera.
//!
//! From there one sees all the ground that the camera can, wherever it is within a cone below. So one projective map
//! gives each point in view a texel of its own, about as large as its pixel, from the camera's feet to the farthest
//! peak. The point is fixed in the body's axes, as is everything in this file.

use glam::{DMat3, DVec2, DVec3};

use super::{cell::TEXEL_PIXELS, matrix::Fit, viewpoint::Viewpoint};
use crate::shadow::{body::Body, terrain::Terrain};

/// The share of the picture's shorter side that the camera may turn by, and that raising the point may cost.
const SLACK: f64 = 0.1;
/// A relief of fewer pixels than this is drawn as a smooth globe.
const SMALLEST_RELIEF: f64 = 0.3;
/// Under a star 6° high, a shadow is about this many times as long as the whole relief is high, at most.
const LONGEST_SHADOW: f64 = 7.0;
/// Within this many reliefs, a caster's shadow is not linear between the lowest ground and the highest.
const NEAR_CASTER: f64 = 120.0;

/// What a camera sees of a terrain.
pub(crate) struct Prospect {
    pub view: Viewpoint,
    /// No ground in view is less far ahead.
    pub near: f64,
}

impl Prospect {
    /// `None` if it sees no ground.
    pub fn new(terrain: &Terrain, view: Viewpoint) -> Option<Self> {
        let corners = view.corners();
        let axis = corners.iter().map(|ray| ray.normalize()).sum::<DVec3>().normalize();
        let cos = corners.iter().map(|ray| ray.normalize().dot(axis)).fold(1.0, f64::min);
        let along = terrain.approach(view.eye, axis, view.spread, (1.0 - cos * cos).sqrt() / cos)?;
        let slant = corners.iter().map(|ray| ray.dot(axis)).fold(0.0, f64::max);
        Some(Self { view, near: (along / slant).max(1e-8 * terrain.cell()) })
    }

    /// Whether a body's slice must lie on its terrain, and if so whether its own shadows show. The rest is in the
    /// world's axes, and `star` counts from the body.
    pub fn needed(body: &Body, view: &Viewpoint, star: (DVec3, f64), casters: &[&Body]) -> Option<bool> {
        let (terrain, back) = (body.shape.as_terrain()?, body.world_from_body().transpose());
        let (view, [inner, outer]) = (view.in_frame(body.centre(), back), terrain.spheres());
        let pixels = terrain.relief() * view.focal / terrain.distance(view.eye).max(1e-30);
        (pixels > SMALLEST_RELIEF).then_some(())?;
        let (zenith, dip) = (view.eye.angle_between(back * star.0), (inner / outer).acos());
        let cap = (inner / view.eye.length()).min(1.0).acos() + dip;
        let steep = terrain.slope().atan() + (star.1 + outer) / star.0.length();
        // From the star's side, each shadow hides behind what casts it.
        let shows = (zenith - std::f64::consts::FRAC_PI_2).abs() < cap + steep + dip
            && LONGEST_SHADOW * pixels * zenith.min(1.0) > 1.0
            && body.casts_shadow
            && body.may_shade(body);
        let near = |caster: &&Body| -> bool {
            caster.centre().distance(body.centre()) - caster.bound() - outer < NEAR_CASTER * terrain.relief()
        };
        (shows || casters.iter().any(near)).then_some(())?;
        Self::new(terrain, view).map(|_| shows)
    }

    /// The least and the greatest tangents at which a point sees the ground that the camera does.
    fn window(&self, terrain: &Terrain, centre: DVec3, axes: DMat3) -> [DVec2; 2] {
        let (view, outer) = (&self.view, terrain.spheres()[1]);
        let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for depth in [self.near, view.eye.length() + outer] {
            for seen in view.corners().map(|ray| axes.transpose() * (view.eye - centre + ray * depth)) {
                let (at, spread) = (seen.truncate() / seen.z.max(1e-3 * seen.length()), view.spread / seen.length());
                (low, high) = (low.min(at - spread), high.max(at + spread));
            }
        }
        let globe = axes.transpose() * -centre;
        if globe.z > outer {
            let reach =
                (globe.truncate() * globe.truncate() + globe.z * globe.z - outer * outer).map(f64::sqrt) * outer;
            let [least, most] =
                [-reach, reach].map(|reach| (globe.truncate() * globe.z + reach) / (globe.z * globe.z - outer * outer));
            (low, high) = (low.clamp(least, most), high.clamp(least, most));
        }
        [low, high]
    }
}

#[derive(Clone)]
pub(crate) struct Overlook {
    pub centre: DVec3,
    /// Its base coordinates are tangents in these.
    pub axes: DMat3,
    window: [DVec2; 2],
    /// How far it stands above the camera that it was made for, and that camera's focal length.
    raise: f64,
    focal: f64,
    /// How far ahead the ground starts.
    pub near: f64,
    texels: DVec2,
    /// Toward the star, when its ground was last painted whole.
    pub painted_for: DVec3,
}

impl Overlook {
    pub fn new(terrain: &Terrain, prospect: &Prospect) -> Self {
        let Prospect { view, near } = prospect;
        let (up, field) = (view.eye.normalize_or(DVec3::Z), 2.0 * view.extent.min_element().min(0.5));
        let askew = view.corners().map(|ray| ray.cross(up).length()).into_iter().fold(1e-9, f64::max);
        let raise = (SLACK * field / askew).min(0.2) * near;
        let centre = view.eye + up * raise;
        let [low, high] = prospect.window(terrain, centre, view.axes);
        // Where the whole globe is in the picture, turning brings no more of it.
        let margin = (SLACK * field).min(0.03 * (high - low).max_element() + 4.0 / view.focal).max(4.0 / view.focal);
        let margin = if terrain.spheres()[1] > 0.5 * field * view.eye.length() { SLACK * field } else { margin };
        let [mut low, mut high] = [low - margin, high + margin];
        let mut axes = view.axes;
        // The longer side comes first, as in the atlas.
        if high.y - low.y > high.x - low.x {
            (axes.x_axis, axes.y_axis) = (axes.y_axis, axes.x_axis);
            [low, high] = [low, high].map(|corner| DVec2::new(corner.y, corner.x));
        }
        let farther = 1.0 + (-raise * up.dot(axes.z_axis)).max(0.0) / near;
        let texels = (high - low) * (view.focal * farther / TEXEL_PIXELS);
        let near = (-centre.dot(axes.z_axis) - terrain.spheres()[1]).max(0.0);
        Self { centre, axes, window: [low, high], raise, focal: view.focal, near, texels, painted_for: DVec3::ZERO }
    }

    pub fn holds_for(&self, terrain: &Terrain, prospect: &Prospect) -> bool {
        let (eye, up) = (prospect.view.eye, self.centre.normalize());
        let (below, aside) = ((self.centre - eye).dot(up), (self.centre - eye).reject_from_normalized(up).length());
        // A step aside lifts the line of sight over a crest less than the same step up, the more level that line is.
        let cone = (0.7 * terrain.spheres()[0] / eye.length()).min(terrain.slope().max(1.0).recip());
        let [low, high] = prospect.window(terrain, self.centre, self.axes);
        (0.0..2.0 * self.raise).contains(&below)
            && aside <= cone * below
            && self.window[0].cmple(low).all()
            && self.window[1].cmpge(high).all()
            && (prospect.view.focal / self.focal - 1.0).abs() < 0.08
    }

    pub fn fit(&self) -> Fit {
        let [low, high] = self.window;
        let square_from_base = DMat3::from_scale(1.0 / (high - low)) * DMat3::from_translation(-low);
        Fit { square_from_base, focus: DVec2::ZERO, depth: 0.0, texels: self.texels }
    }

    /// About how many pixels it serves.
    pub fn pixels(&self) -> f64 {
        self.texels.element_product() * TEXEL_PIXELS * TEXEL_PIXELS
    }

    /// The ray of a base point, whose forward part is 1.
    pub fn ray(&self, base: DVec2) -> DVec3 {
        self.axes * base.extend(1.0)
    }
}
