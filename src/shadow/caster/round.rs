//! A smooth globe as a caster. Its painters are `shaders/paint/round.wgsl` and `ellipsoids.wgsl`.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::{kind::CasterKind, placement::Placement};
use crate::{
    outline::Loop,
    shadow::{
        bin::{
            tile::TileBuilder,
            writer::{CasterHandle, CasterWriter},
        },
        body::Body,
        fit::detail::Detail,
        geometry::{
            patch::Patch,
            spheroid::Spheroid,
            star_disc::{Crossing, StarDisc},
        },
        paint::structs::{GpuCaster, KIND_ELLIPSOID, rows},
        refraction::Refraction,
    },
};

/// Those painters place a flattened limb exactly, but take the star as round against it. That errs by a quarter of the
/// flattening, which here is 0.001.
const NEARLY_ROUND: f64 = 1.004;
/// The corners of the polygon that stands for an ellipsoid in dust.
const DUST_CORNERS: u32 = 12;

#[derive(Clone, Debug)]
pub(crate) struct RoundCaster {
    /// The surface that blocks light: the ground, raised by `air_height`.
    pub shape: Spheroid,
    pub air_height: f64,
    pub refraction: Option<Refraction>,
}

impl RoundCaster {
    /// A globe with these radii, and the air of `body`.
    pub fn with_air(radius: f64, polar: f64, pole: DVec3, body: &Body) -> Self {
        let air_height = body.shadow_height;
        let shape = Spheroid { radius: radius + air_height, polar: polar + air_height, pole };
        Self { shape, air_height, refraction: body.refraction.clone() }
    }

    /// Whether it is so nearly a sphere, and bends no light, that the cheapest painters can draw it.
    pub fn is_plain_sphere(&self) -> bool {
        self.refraction.is_none() && self.shape.greatest_radius() < NEARLY_ROUND * self.shape.least_radius()
    }

    /// Whether its shadow is the same all round its axis.
    pub fn is_true_sphere(&self) -> bool {
        self.refraction.is_none() && self.shape.radius == self.shape.polar
    }

    pub fn reshaped(&self, old: &Self) -> f64 {
        if self.refraction == old.refraction { self.shape.drift(&old.shape) } else { f64::INFINITY }
    }
}

impl CasterKind for RoundCaster {
    /// The length of a tangent.
    fn edge_distance(&self, at: &Placement, centre: DVec3, radius: f64) -> f64 {
        let distance = (centre.distance(at.centre()) - radius).max(0.0);
        (distance.powi(2) - at.bound().powi(2)).max(0.0).sqrt()
    }

    fn depth_in_umbra(&self, at: &Placement, patch: &Patch) -> f64 {
        if self.refraction.is_some() { f64::NEG_INFINITY } else { at.depth_in_umbra(patch, self.shape.least_radius()) }
    }

    fn cross_chords(&self, at: &Placement, disc: &StarDisc, _: &[Loop], found: &mut dyn FnMut(Crossing)) {
        disc.cross_ellipsoid(&self.shape, at.centre(), found);
    }

    fn is_translucent(&self) -> bool {
        false
    }

    fn suits_chords(&self, _: &Placement) -> bool {
        true
    }

    fn list(&self, at: &Placement, _: Detail, writer: &mut CasterWriter) -> CasterHandle {
        let unit_from_light = self.shape.unit_from_light();
        let origin = unit_from_light * (writer.origin - at.centre());
        let mut gpu = GpuCaster {
            local_from_light: rows(unit_from_light, origin),
            tangent_squared: (origin.length_squared() - 1.0) as f32,
            stretch: (self.shape.greatest_radius() / self.shape.least_radius()) as f32,
            ..writer.blank(KIND_ELLIPSOID, at)
        };
        if let Some(refraction) = &self.refraction {
            let distance = origin.length() * self.shape.radius;
            let star_sin = writer.star.sin_from_origin();
            let glow = refraction.glow(self.shape.radius, self.air_height, distance, star_sin, writer.limb_darkening);
            gpu.glow_from = glow.from as f32;
            gpu.glow_to = glow.to as f32;
            gpu.items = writer.list.push_data(glow.light.iter().map(|light| light.extend(0.0)));
        }
        writer.push(gpu)
    }

    fn add_to_tile(&self, at: &Placement, handle: &CasterHandle, _: Detail, tile: &mut TileBuilder) {
        let patch = &tile.bounds.patch;
        let to_centre = (at.centre() - patch.centre).truncate();
        let half_penumbra = at.shadow_radius(patch.centre) - at.bound();
        // Far from the shadow's middle, all of the tile sees the limb run one way.
        if to_centre.length() > 2.0 * (patch.radius() + half_penumbra) {
            tile.crossings.add(to_centre.perp());
        } else {
            tile.crossings.add_curved(half_penumbra / at.bound());
        }
        tile.add(handle.index);
    }

    /// A polygon with the area of its silhouette.
    fn dust_outline(&self, at: &Placement, _: Detail, _: &mut CasterWriter) -> Vec<Vec<Loop>> {
        let light_from_unit = self.shape.unit_from_light().inverse();
        let step = TAU / f64::from(DUST_CORNERS);
        let radius = (step / step.sin()).sqrt();
        let corner = |number: u32| -> DVec3 {
            let on_circle = DVec2::from_angle(step * f64::from(number)) * radius;
            at.centre() + light_from_unit * on_circle.extend(0.0)
        };
        vec![vec![(0..DUST_CORNERS).map(corner).collect()]]
    }
}
