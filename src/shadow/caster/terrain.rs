//! A globe with mountains as a caster.
//!
//! From near by it is a *horizon*, which the painter finds by tracing rays over the heights. From afar it is a *limb*:
//! a polygon that the CPU finds, or just the ellipsoid where the mountains would not show. The painters are
//! `shaders/paint/horizon.wgsl` and `limb.wgsl`.

use glam::{DMat3, DVec3};

use super::{kind::CasterKind, placement::Placement, round::RoundCaster, skyline::Skyline};
use crate::{
    outline::{Loop, simplify},
    shadow::{
        bin::{
            tile::TileBuilder,
            writer::{CasterHandle, CasterWriter},
        },
        cull::cone::Sphere,
        fit::detail::Detail,
        geometry::{
            patch::Patch,
            spheroid::Spheroid,
            star_disc::{Crossing, StarDisc},
        },
        near,
        paint::structs::{GpuCaster, KIND_HORIZON, KIND_LIMB, rows},
        terrain::Terrain,
    },
};

#[derive(Clone, Debug)]
pub(crate) struct TerrainCaster {
    pub terrain: Terrain,
    /// The ellipsoid that its heights count from.
    pub smooth: RoundCaster,
    /// Whether the texels lie on it.
    pub is_receiver: bool,
}

impl TerrainCaster {
    pub fn new(terrain: &Terrain, pole: DVec3, is_receiver: bool) -> Self {
        let [radius, polar] = terrain.radii();
        let smooth = RoundCaster { shape: Spheroid { radius, polar, pole }, air_height: 0.0, refraction: None };
        Self { terrain: terrain.clone(), smooth, is_receiver }
    }

    /// Whether it may hide any of the star from a sphere.
    pub fn may_hide(&self, at: &Placement, Sphere { centre, radius }: Sphere, star: Sphere) -> bool {
        let offset = centre - at.centre();
        let distance = offset.length();
        let tangent = 1.1 * (star.radius + radius + centre.truncate().length()) / star.centre.z;
        // Under a star that is higher than any slope, even what stands on the ground is clear.
        let elevation = (offset.z / distance).asin() - radius / distance;
        let star_is_low = elevation < self.terrain.slope().atan() + tangent || radius > distance;
        let body_from_light = at.light_from_body.transpose();
        star_is_low
            && self.terrain.cone_hit(body_from_light * offset, body_from_light.z_axis, radius, tangent).is_some()
    }

    /// Whether it is a horizon, and not a limb, to a receiver of this radius at the origin.
    pub fn is_horizon(&self, at: &Placement, receiver_bound: f64) -> bool {
        let distance = (at.centre().length() - receiver_bound).max(0.0);
        // A limb needs the star's disc to span several cells, and the same mountains on it from all of the receiver.
        let limb_starts = (2.0 * self.terrain.cell() / at.star_sin).max(3.0 * self.terrain.horizon_range());
        let disc_is_narrow = distance * at.star_sin < 0.1 * at.bound();
        (distance - at.bound() < limb_starts && disc_is_narrow) || distance < near::TOUCHING * at.bound()
    }

    pub fn reshaped(&self, at: &Placement, old: &Self, old_at: &Placement) -> f64 {
        if self.terrain != old.terrain {
            return f64::INFINITY;
        }
        // As it turns, the limb turns and other mountains come onto it.
        let lever = self.terrain.horizon_range().max(self.terrain.slope().min(1.0) * at.bound());
        self.smooth.reshaped(&old.smooth) + at.turn_since(old_at) * lever
    }

    /// It counts in the terrain's own axes, where what stands on the ground is at rest. `None` if it is no horizon.
    pub fn horizon_drift(&self, at: &Placement, old: &Self, old_at: &Placement, receiver_bound: f64) -> Option<f64> {
        let [now, then] = [at, old_at].map(|at| at.light_from_body.transpose());
        let moved = (now * at.centre()).distance(then * old_at.centre());
        let turn = now.z_axis.distance(then.z_axis) + (at.star_sin - old_at.star_sin).abs();
        // A farther crest moves its shadow farther, but only in step with its penumbra.
        let lever = self.edge_distance(at, DVec3::ZERO, receiver_bound) + 2.0 * receiver_bound;
        (self.terrain == old.terrain && self.is_horizon(at, receiver_bound)).then_some(moved + turn * lever)
    }

    /// The points of its limb in the light frame, if its mountains show in the light or in the umbra's shape.
    fn limb(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> Option<Vec<DVec3>> {
        let shows_in_light = 0.5 * self.terrain.greatest_offset() > detail.tolerance;
        let shows_in_umbra = self.terrain.relief() > 4.0 * writer.pixel;
        if !shows_in_light && !shows_in_umbra {
            return None;
        }
        let skyline = Skyline::reuse(&mut writer.last.skylines, &self.terrain, at, writer.star, detail.tolerance)?;
        let points = skyline.placed(at);
        writer.kept.skylines.push(skyline);
        Some(points)
    }
}

/// Lists a limb, whose points are at even bearings, in two ways: for its own painter, and as an outline for tiles that
/// have other casters too.
fn list_limb(at: &Placement, points: &[DVec3], detail: Detail, writer: &mut CasterWriter) -> CasterHandle {
    let spoke = |point: &DVec3| -> DVec3 { (point - at.centre()).reject_from_normalized(at.cone.axis) };
    let first_bearing = spoke(&points[0]).normalize();
    let bearings = DMat3::from_cols(first_bearing, first_bearing.cross(at.cone.axis), DVec3::ZERO);
    let least_radius = points.iter().map(|point| spoke(point).length()).fold(f64::INFINITY, f64::min);
    let origin = writer.origin;
    let gpu = GpuCaster {
        local_from_light: rows(bearings.transpose(), DVec3::ZERO),
        least_radius: 0.999 * least_radius as f32,
        items: writer.list.push_data(points.iter().map(|point| (point - origin).extend(0.0))),
        ..writer.blank(KIND_LIMB, at)
    };
    let limb = writer.list.push_caster(gpu);

    let tolerance = 0.2 * detail.tolerance.min(0.01 * at.bound());
    let outline = simplify(points, |point| point.with_z(0.0), tolerance);
    CasterHandle { limb: Some(limb), ..writer.push_outline(at, vec![outline.into_iter().collect()]) }
}

impl CasterKind for TerrainCaster {
    fn edge_distance(&self, at: &Placement, centre: DVec3, radius: f64) -> f64 {
        self.smooth.edge_distance(at, centre, radius)
    }

    fn reaches(&self, at: &Placement, patch: &Patch, star: Sphere) -> bool {
        self.may_hide(at, Sphere { centre: patch.centre, radius: patch.radius() + patch.half_thickness() }, star)
    }

    fn depth_in_umbra(&self, at: &Placement, patch: &Patch) -> f64 {
        at.depth_in_umbra(patch, self.terrain.inner_radius())
    }

    fn cross_chords(&self, at: &Placement, disc: &StarDisc, outline: &[Loop], found: &mut dyn FnMut(Crossing)) {
        self.smooth.cross_chords(at, disc, outline, found);
    }

    fn is_translucent(&self) -> bool {
        false
    }

    fn suits_chords(&self, _: &Placement) -> bool {
        false
    }

    fn list(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> CasterHandle {
        if self.is_horizon(at, writer.receiver_bound) {
            let gpu = GpuCaster {
                is_receiver: self.is_receiver.into(),
                items: writer.list.push_terrain(&self.terrain, at.light_from_body, writer.origin - at.centre()),
                ..writer.blank(KIND_HORIZON, at)
            };
            writer.push(gpu)
        } else if let Some(points) = self.limb(at, detail, writer) {
            list_limb(at, &points, detail, writer)
        } else {
            self.smooth.list(at, detail, writer)
        }
    }

    fn add_to_tile(&self, at: &Placement, handle: &CasterHandle, detail: Detail, tile: &mut TileBuilder) {
        if tile.list.casters[handle.index as usize].kind == KIND_HORIZON {
            // The painter turns the chords upright, whatever other edges they then run along.
            tile.crossings.add_any();
            tile.add(handle.index);
        } else if handle.limb.is_some() {
            tile.add_outline(handle);
        } else {
            self.smooth.add_to_tile(at, handle, detail, tile);
        }
    }

    fn dust_outline(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> Vec<Vec<Loop>> {
        self.smooth.dust_outline(at, detail, writer)
    }
}
