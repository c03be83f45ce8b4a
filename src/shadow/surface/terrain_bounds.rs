//! Tells the binner where the texels of a terrain lie.
//!
//! Finding the ground behind a texel takes a ray through the heights, which is too dear for every block. So blocks are
//! tested in the projection's picture, against a capsule around each shadow, and only single tiles trace their corners.

use std::{cell::RefCell, collections::HashMap};

use glam::{DMat3, DVec3, UVec2};

use super::terrain_view::Projection;
use crate::shadow::{
    bin::{
        binner::{Binner, BlockBounds, Candidate},
        grid::{Block, Bounds, TileGrid},
    },
    cache::allocator::TILE,
    caster::Caster,
    geometry::{extent::Extent, patch::Patch},
    paint::structs::KIND_HORIZON,
    terrain::Terrain,
};

/// Holds the part of a shadow that may lie on the ground. It is in the body's axes, from the projection's centre.
struct Capsule {
    ends: [DVec3; 2],
    radius: f64,
    /// Of the plane through its axis and the projection's centre.
    normal: DVec3,
    /// The sine of the angle that it reaches to either side of that plane.
    spread: f64,
}

impl Capsule {
    /// `None` if the shadow misses the ground.
    fn new(terrain: &Terrain, body_from_light: DMat3, caster: &Caster, eye: DVec3) -> Option<Self> {
        let start = body_from_light * caster.centre();
        let axis = body_from_light * caster.at.cone.axis;
        let tangent = (caster.at.cone.sin / caster.at.cone.cos).min(1e3);
        let radius_at = |along: f64| -> f64 { 1.01 * caster.bound() + along * tangent };
        let first = terrain.cone_hit(start, axis, radius_at(0.0), tangent)?;

        // It ends where all its width is under the ground.
        let is_buried = |along: f64| -> bool {
            -terrain.height_above(start + axis * along) / terrain.slope().hypot(1.0) >= radius_at(along)
        };
        let longest = start.length() + terrain.outer_radius();
        let mut last = first;
        while last < longest && !is_buried(last) {
            last += 0.25 * radius_at(last) + 0.1 * (last - first);
        }

        let ends = [first, last].map(|along| start + axis * along - eye);
        let radius = radius_at(last);
        let nearest = ends[0] + axis * (-ends[0].dot(axis)).clamp(0.0, last - first);
        Some(Self { ends, radius, normal: ends[0].cross(axis).normalize_or_zero(), spread: radius / nearest.length() })
    }

    /// `rays` are the unit ones at a block's corners, in order round it.
    fn may_meet(&self, rays: [DVec3; 4]) -> bool {
        let side_separates = |corner: usize| -> bool {
            let normal = rays[corner].cross(rays[(corner + 1) % 4]).normalize();
            let outward = normal * -normal.dot(rays[(corner + 2) % 4]).signum();
            self.ends.iter().all(|end| end.dot(outward) > self.radius)
        };
        let all_aside = |sign: f64| -> bool { rays.iter().all(|ray| ray.dot(self.normal) * sign > self.spread) };
        !((0..4).any(side_separates) || all_aside(1.0) || all_aside(-1.0))
    }

    fn farthest(&self) -> f64 {
        self.ends[0].length().max(self.ends[1].length()) + self.radius
    }
}

pub(super) struct TerrainBounds<'a> {
    terrain: &'a Terrain,
    light_from_body: DMat3,
    projection: &'a Projection,
    extent: Extent,
    /// For each caster.
    capsules: Vec<Option<Capsule>>,
    /// From the projection's centre to the farthest ground that dust may shade. It is 0 without dust.
    farthest_dust: f64,
    /// How far the rays at tiles' corners go. Neighbours share them.
    depths: RefCell<HashMap<UVec2, f64>>,
}

impl<'a> TerrainBounds<'a> {
    pub fn new(terrain: &'a Terrain, light_from_body: DMat3, projection: &'a Projection, binner: &Binner) -> Self {
        let capsule = |caster: &Caster| -> Option<Capsule> {
            if caster.is_receiver() {
                None
            } else {
                Capsule::new(terrain, light_from_body.transpose(), caster, projection.centre)
            }
        };
        let capsules: Vec<Option<Capsule>> = binner.casters.iter().map(capsule).collect();
        let of_dust = capsules.iter().zip(binner.dust_layers).filter(|(_, layer)| layer.is_some());
        let farthest_dust = of_dust.flat_map(|(capsule, _)| capsule).map(Capsule::farthest).fold(0.0, f64::max);
        Self {
            terrain,
            light_from_body,
            projection,
            extent: binner.extent,
            capsules,
            farthest_dust,
            depths: RefCell::default(),
        }
    }

    /// Through a corner of the tiles, which lies between texels.
    fn ray(&self, grid: &TileGrid, corner: UVec2) -> DVec3 {
        self.projection.ray(grid.base((corner * TILE).as_dvec2() - 0.5)).normalize()
    }

    /// Holds the ground of a tile, up to a distance from the projection's centre.
    fn ground(&self, grid: &TileGrid, tile: UVec2, farthest: f64) -> Patch {
        let centre = self.projection.centre;
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| {
            let ray = self.ray(grid, tile + step);
            let trace = || -> f64 { self.terrain.hit(centre.into(), ray.into()).unwrap_or(f64::INFINITY) };
            let depth = *self.depths.borrow_mut().entry(tile + step).or_insert_with(trace);
            self.light_from_body * (centre + ray * depth.min(farthest))
        });
        let mut patch = Patch::around(corners);
        // Between its corners the ground may fold.
        let up = patch.centre.normalize();
        let fold = 0.25 * self.terrain.slope().min(2.0) * patch.radius();
        patch.edges[2] += up * fold.copysign(patch.edges[2].dot(up));
        patch
    }
}

impl BlockBounds for TerrainBounds<'_> {
    fn bounds(&self, grid: &TileGrid, block: Block, candidates: &[Candidate]) -> Option<Bounds> {
        if !block.is_one_tile() {
            return None;
        }
        let may_reach = self.quick_test(grid, block);
        let reaching: Vec<&Candidate> = candidates.iter().filter(|candidate| may_reach(candidate.index)).collect();
        // Ellipsoids have no use for a closer bound than the whole globe.
        let all_round = reaching.iter().all(|one| one.handle.slabs.is_none() && one.caster.as_round().is_some());
        let patch = if all_round && self.farthest_dust == 0.0 {
            Patch::cube(self.extent.bound)
        } else {
            let capsules = reaching.iter().flat_map(|candidate| &self.capsules[candidate.index]);
            self.ground(grid, block.at, capsules.map(Capsule::farthest).fold(self.farthest_dust, f64::max))
        };
        Some(Bounds { patch, top: patch.centre.z + patch.reach(DVec3::Z) })
    }

    fn quick_test(&self, grid: &TileGrid, block: Block) -> impl Fn(usize) -> bool {
        let rays =
            [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y].map(|step| self.ray(grid, block.at + step * block.size));
        move |index| self.capsules[index].as_ref().is_some_and(|capsule| capsule.may_meet(rays))
    }

    fn own_kinds(&self) -> u32 {
        KIND_HORIZON
    }
}
