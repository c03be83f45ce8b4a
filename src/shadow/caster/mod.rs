//! Casters, placed in a receiver's light frame.
//!
//! | Kind | File | Is painted as |
//! |---|---|---|
//! | Round | `round` | An ellipsoid, with the light that its air refracts |
//! | Rings | `rings` | Bands that let a share of the light through |
//! | Mesh | `mesh` | Its outline from afar, and its triangles from near by. A flat sheet is a mesh too |
//! | Terrain | `terrain` | A horizon from near by, and a limb from afar |
//!
//! Many small casters of any opaque kind are merged into `dust`.
//!
//! To add a kind, implement [`CasterKind`] in a new file, give it a variant of [`Kind`], and follow the compiler to
//! the arms that it needs in this file.

pub(crate) mod dust;
pub(crate) mod kind;
mod mesh;
pub(crate) mod outline;
pub(crate) mod placement;
mod rings;
pub(crate) mod round;
pub(crate) mod skyline;
pub(crate) mod terrain;

use glam::{DMat3, DVec3};

use self::{
    kind::CasterKind, mesh::MeshCaster, outline::Source, placement::Placement, rings::RingCaster, round::RoundCaster,
    terrain::TerrainCaster,
};
use super::{
    body::{Body, Part, ShapeKind},
    cull::cone::Sphere,
    geometry::{patch::Patch, posed::PosedMesh},
    paint::content::{Content, content_of_numbers},
    terrain::Terrain,
};
use crate::outline::Mesh;

#[derive(Clone, Debug)]
enum Kind {
    Round(RoundCaster),
    Rings(RingCaster),
    Mesh(MeshCaster),
    Terrain(TerrainCaster),
}

/// One part of a body that blocks light.
#[derive(Clone, Debug)]
pub(crate) struct Caster {
    pub at: Placement,
    pub part: Part,
    kind: Kind,
}

/// A body's pose in a light frame.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub centre: DVec3,
    pub light_from_body: DMat3,
}

impl Caster {
    /// One part of a body, if that may shade a receiver of this radius at the origin.
    pub fn new(body: &Body, part: Part, pose: &Pose, star: Sphere, receiver_bound: f64) -> Option<Self> {
        let (kind, radius) = match part {
            Part::Rings => body.rings.as_ref().map(|rings| (Kind::Rings(RingCaster(rings.clone())), rings.outer()))?,
            _ => Self::solid(body, pose)?,
        };
        let at = Placement::new(body.id, pose.light_from_body, Sphere { centre: pose.centre, radius }, star);
        let receiver = Sphere { centre: DVec3::ZERO, radius: receiver_bound };
        if matches!(&kind, Kind::Terrain(terrain) if !terrain.may_hide(&at, receiver, star)) {
            return None;
        }
        at.cone.shades(receiver).then_some(Self { at, part, kind })
    }

    /// The kind of a body's solid part, and the radius that holds it.
    fn solid(body: &Body, pose: &Pose) -> Option<(Kind, f64)> {
        let pole = pose.light_from_body.z_axis;
        let bound = body.shape.bound();
        Some(match &body.shape.0 {
            ShapeKind::Point | ShapeKind::Receiver(_) | ShapeKind::Distant(_) => return None,
            ShapeKind::Ellipsoid { .. } if let Some(terrain) = body.casting_terrain(pose.centre.length()) => {
                (Kind::Terrain(TerrainCaster::new(terrain, pole, false)), terrain.outer_radius())
            }
            &ShapeKind::Ellipsoid { radius, polar, .. } => {
                (Kind::Round(RoundCaster::with_air(radius, polar, pole, body)), bound + body.shadow_height)
            }
            ShapeKind::Mesh(mesh, scale) => (Kind::Mesh(MeshCaster::new(Source::Mesh(mesh.clone()), *scale)), bound),
            ShapeKind::Sheet(sheet, scale) => {
                (Kind::Mesh(MeshCaster::new(Source::Sheet(sheet.clone()), *scale)), bound)
            }
        })
    }

    /// The terrain that a slice's texels lie on, as a caster on itself.
    pub fn own_terrain(id: u64, terrain: &Terrain, light_from_body: DMat3, star: Sphere) -> Self {
        let sphere = Sphere { centre: DVec3::ZERO, radius: terrain.outer_radius() };
        let kind = Kind::Terrain(TerrainCaster::new(terrain, light_from_body.z_axis, true));
        Self { at: Placement::new(id, light_from_body, sphere, star), part: Part::Solid, kind }
    }

    pub fn kind(&self) -> &dyn CasterKind {
        match &self.kind {
            Kind::Round(round) => round,
            Kind::Rings(rings) => rings,
            Kind::Mesh(mesh) => mesh,
            Kind::Terrain(terrain) => terrain,
        }
    }

    /// How far its shadow's rim has moved about its centre since it was `old`. Infinite if it is another shape.
    pub fn reshaped(&self, old: &Self) -> f64 {
        match (&self.kind, &old.kind) {
            (Kind::Round(now), Kind::Round(then)) => now.reshaped(then),
            (Kind::Rings(now), Kind::Rings(then)) => now.reshaped(&self.at, then, &old.at),
            (Kind::Mesh(now), Kind::Mesh(then)) => now.reshaped(&self.at, then, &old.at),
            (Kind::Terrain(now), Kind::Terrain(then)) => now.reshaped(&self.at, then, &old.at),
            (Kind::Round(_) | Kind::Rings(_) | Kind::Mesh(_) | Kind::Terrain(_), _) => f64::INFINITY,
        }
    }

    /// For a terrain that is the horizon of a receiver of this radius: how far its shadow has moved since it was `old`.
    pub fn horizon_drift(&self, old: &Self, receiver_bound: f64) -> Option<f64> {
        self.as_terrain()?.horizon_drift(&self.at, old.as_terrain()?, &old.at, receiver_bound)
    }

    /// The ellipsoid of a globe, smooth or not. Light behind one has a closed form.
    pub fn as_round(&self) -> Option<&RoundCaster> {
        match &self.kind {
            Kind::Round(round) => Some(round),
            Kind::Terrain(terrain) => Some(&terrain.smooth),
            _ => None,
        }
    }

    /// Its mesh, and the length of a unit of that.
    pub fn as_mesh(&self) -> Option<(&Mesh, f64)> {
        if let Kind::Mesh(MeshCaster { source: Source::Mesh(mesh), scale }) = &self.kind {
            Some((mesh, *scale))
        } else {
            None
        }
    }

    pub fn as_terrain(&self) -> Option<&TerrainCaster> {
        if let Kind::Terrain(terrain) = &self.kind { Some(terrain) } else { None }
    }

    /// Whether it is the surface that the texels lie on.
    pub fn is_receiver(&self) -> bool {
        self.as_terrain().is_some_and(|terrain| terrain.is_receiver)
    }

    /// Of its pose and its size, but not of its mesh, its bands or its air.
    pub fn content(&self) -> Content {
        let pose = self.at.light_from_body.to_cols_array().into_iter().chain(self.centre().to_array());
        let radii = self.as_round().map_or([self.bound(); 2], |round| [round.shape.radius, round.shape.polar]);
        content_of_numbers(pose.chain(radii).chain([f64::from_bits(self.at.id)]))
    }

    /// Tells it from the other casters of a slice, and sorts them.
    pub fn key(&self) -> (u64, Part) {
        (self.at.id, self.part)
    }

    pub fn centre(&self) -> DVec3 {
        self.at.centre()
    }

    pub fn bound(&self) -> f64 {
        self.at.bound()
    }

    pub fn triangles(&self) -> Option<PosedMesh<'_>> {
        self.kind().triangles(&self.at)
    }

    /// Whether its shadow may touch a patch, when either may move by `pad`.
    pub fn touches(&self, patch: &Patch, pad: f64) -> bool {
        self.at.cone_touches(patch, pad) && self.kind().touches(&self.at, patch, pad)
    }

    /// The same without motion, and by its true shape where that is near.
    pub fn reaches(&self, patch: &Patch, star: Sphere) -> bool {
        self.touches(patch, 0.0) && self.kind().reaches(&self.at, patch, star)
    }

    pub fn depth_in_umbra(&self, patch: &Patch) -> f64 {
        self.kind().depth_in_umbra(&self.at, patch)
    }

    /// Half the width of its sharpest penumbra within `radius` of a point.
    pub fn half_penumbra(&self, point: DVec3, radius: f64) -> f64 {
        self.kind().edge_distance(&self.at, point, radius).max(0.0) * self.at.star_sin
    }

    /// How far it is from a receiver of this radius at the origin, in radii of that receiver.
    pub fn gap(&self, receiver_bound: f64) -> f64 {
        self.kind().edge_distance(&self.at, DVec3::ZERO, receiver_bound).max(0.0) / receiver_bound
    }
}
