//! Gives the tiles of a slice on a terrain the other casters that reach them. It works in the body's axes.

use std::collections::HashMap;

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::binner::{Binner, Reaching};
use crate::shadow::{
    cache::allocator::TILE,
    fit::{
        caster::{Blocker, Caster},
        column::Column,
        overlook::Overlook,
        surface::Patch,
    },
    terrain::Terrain,
};

/// The part of a shadow that may lie on the ground: all between two spheres, from the overlook.
struct Streak {
    ends: [DVec3; 2],
    radius: f64,
    /// The plane through it and the overlook, and the sine of the angle that it reaches to either side.
    normal: DVec3,
    spread: f64,
}

impl Streak {
    fn new(terrain: &Terrain, body_from_light: DMat3, caster: &Caster, overlook: &Overlook) -> Option<Self> {
        let (start, axis) = (body_from_light * caster.centre(), body_from_light * caster.cone.axis);
        let (tangent, longest) = ((caster.cone.sin / caster.cone.cos).min(1e3), start.length() + terrain.spheres()[1]);
        let radius = |along: f64| -> f64 { 1.01 * caster.bound() + along * tangent };
        let first = terrain.approach(start, axis, radius(0.0), tangent)?;
        // It ends where all its width is under the ground.
        let mut last = first;
        while last < longest && (-terrain.gap(start + axis * last) / terrain.slope().hypot(1.0)) < radius(last) {
            last += 0.25 * radius(last) + 0.1 * (last - first);
        }
        let (ends, radius) = ([first, last].map(|along| start + axis * along - overlook.centre), radius(last));
        let nearest = ends[0] + axis * (-ends[0].dot(axis)).clamp(0.0, last - first);
        Some(Self { ends, radius, normal: ends[0].cross(axis).normalize_or_zero(), spread: radius / nearest.length() })
    }

    /// `rays` are the unit ones at a block's corners, in order round it.
    fn may_meet(&self, rays: [DVec3; 4]) -> bool {
        let beyond = |corner: usize| -> bool {
            let side = rays[corner].cross(rays[(corner + 1) % 4]).normalize();
            let outward = side * -side.dot(rays[(corner + 2) % 4]).signum();
            self.ends.iter().all(|end| end.dot(outward) > self.radius)
        };
        let aside = |sign: f64| -> bool { rays.iter().all(|ray| ray.dot(self.normal) * sign > self.spread) };
        !((0..4).any(beyond) || aside(1.0) || aside(-1.0))
    }
}

struct GroundBinner<'a, 'b> {
    binner: &'a mut Binner<'b>,
    terrain: &'b Terrain,
    light_from_body: DMat3,
    overlook: &'a Overlook,
    /// The terrain itself, if it casts.
    own: Option<Reaching>,
    /// How far the rays at tiles' corners go.
    depths: HashMap<UVec2, f64>,
}

impl GroundBinner<'_, '_> {
    /// Through a corner of the tiles, which lies between texels.
    fn ray(&self, corner: UVec2) -> DVec3 {
        let texel: DVec2 = (corner * TILE).as_dvec2() - 0.5;
        self.overlook.ray((self.binner.base_from_texel * texel.extend(1.0)).truncate()).normalize()
    }

    /// Holds the ground of a tile, up to a distance, in the light frame.
    fn patch(&mut self, at: UVec2, farthest: f64) -> Patch {
        let (terrain, centre) = (self.terrain, self.overlook.centre);
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| {
            let ray = self.ray(at + corner);
            let depth = || -> f64 { terrain.hit(centre.into(), ray.into()).unwrap_or(f64::INFINITY) };
            self.light_from_body * (centre + ray * self.depths.entry(at + corner).or_insert_with(depth).min(farthest))
        });
        let mut patch = Patch::around(corners);
        // Between its corners the ground may fold.
        let (up, twist) = (patch.centre.normalize(), patch.edges[2]);
        patch.edges[2] += up * (0.25 * terrain.slope().min(2.0) * patch.radius()).copysign(twist.dot(up));
        patch
    }

    fn bin(&mut self, at: UVec2, size: UVec2, casters: &[&(Reaching, Streak)]) {
        let rays = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y].map(|corner| self.ray(at + corner * size));
        let casters: Vec<&(Reaching, Streak)> =
            casters.iter().copied().filter(|(_, streak)| streak.may_meet(rays)).collect();
        if casters.is_empty() {
            return;
        }
        if size != UVec2::ONE {
            let cut = if size.x >= size.y { UVec2::X } else { UVec2::Y } * (size / 2);
            self.bin(at, UVec2::select(cut.cmpgt(UVec2::ZERO), cut, size), &casters);
            return self.bin(at + cut, size - cut, &casters);
        }
        let lineup = self.binner.lineup;
        let reach = |(_, streak): &&(Reaching, Streak)| -> f64 {
            streak.ends[0].length().max(streak.ends[1].length()) + streak.radius
        };
        let shaped = casters
            .iter()
            .any(|(one, _)| !one.slabs.is_empty() || matches!(lineup.casters[one.caster].blocker, Blocker::Rings(_)));
        // Round casters have no use for a closer bound than the globe.
        let whole = Patch { centre: DVec3::ZERO, edges: DVec3::AXES.map(|axis| axis * lineup.surface.bound) };
        let patch = if shaped { self.patch(at, casters.iter().map(reach).fold(0.0, f64::max)) } else { whole };
        let column = Column::new(&patch, lineup.star);
        let trimmed = |(one, _): &&(Reaching, Streak)| -> Option<Reaching> {
            one.trimmed(Some(&lineup.casters[one.caster]).filter(|caster| caster.touches(&patch, 0.0))?, &column)
        };
        let mut reaching: Vec<Reaching> = casters.iter().filter_map(trimmed).collect();
        if !reaching.is_empty() {
            reaching.extend(self.own.as_ref().map(|own| Reaching { slabs: Vec::new(), ..*own }));
            self.binner.emit(at, &patch, patch.centre.z + patch.reach(DVec3::Z), &reaching, &[], &[]);
        }
    }
}

/// Returns whether the terrain is among the casters, and so shades the tiles that are left.
pub(super) fn bin_ground(binner: &mut Binner, overlook: &Overlook, size: UVec2, mut casters: Vec<Reaching>) -> bool {
    let lineup = binner.lineup;
    let Some((terrain, light_from_body)) = lineup.ground.as_deref() else { return false };
    let own =
        casters.iter().position(|one| lineup.casters[one.caster].is_own_terrain()).map(|place| casters.remove(place));
    let streak = |one: Reaching| -> Option<(Reaching, Streak)> {
        Streak::new(terrain, light_from_body.transpose(), &lineup.casters[one.caster], overlook)
            .map(|streak| (one, streak))
    };
    let (casters, casts): (Vec<(Reaching, Streak)>, bool) =
        (casters.into_iter().filter_map(streak).collect(), own.is_some());
    let mut ground =
        GroundBinner { binner, terrain, light_from_body: *light_from_body, overlook, own, depths: HashMap::new() };
    ground.bin(UVec2::ZERO, size, &casters.iter().collect::<Vec<_>>());
    casts
}
