//! The surfaces that a slice's texels can lie on. Each texel holds the light at two points, which may be one.
//!
//! | Kind | File | For | A texel's two points |
//! |---|---|---|---|
//! | Globe | `globe` | A smooth globe and its air | Where a ray from the star meets two shells |
//! | Plane | `plane` | Rings, or a flat sheet | One point of the plane |
//! | Volume | `volume` | A ship, or several close together | Where a ray meets two planes across it |
//! | Mesh | `mesh` | A ship that shades itself, or has a caster near by | The first two faces of a layer |
//! | Terrain | `terrain` | Mountains that show in the picture | One point of the ground |
//!
//! To add a kind, implement [`SurfaceKind`] in a new file, give it a variant of [`Surface`], and follow the compiler to
//! the arms that it needs in this file.

mod globe;
pub(crate) mod kind;
pub(crate) mod mesh;
mod plane;
pub(crate) mod terrain;
mod terrain_bounds;
mod terrain_flight;
pub(crate) mod terrain_view;
mod volume;

use std::ops::Deref;

use glam::{DMat3, DVec2};

use self::{globe::Globe, kind::SurfaceKind, mesh::MeshSurface, plane::Plane, terrain::TerrainSurface, volume::Volume};
use super::{
    body::{Body, Part, ShapeKind},
    caster::Caster,
    geometry::{extent::Extent, spheroid::Spheroid},
};

#[derive(Clone, Debug)]
pub(crate) enum Surface {
    Globe(Globe),
    Plane(Plane),
    Volume(Volume),
    Mesh(Box<MeshSurface>),
    Terrain(Box<TerrainSurface>),
}

/// How far a surface has moved in its light frame.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceDrift {
    /// By a change of size, tilt or perspective. This adds to every shadow's drift.
    pub shape: f64,
    /// By the body's turn against the star. Only texels on its own faces or terrain feel that.
    pub turn: f64,
}

impl Deref for Surface {
    type Target = dyn SurfaceKind;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Globe(globe) => globe,
            Self::Plane(plane) => plane,
            Self::Volume(volume) => volume,
            Self::Mesh(mesh) => mesh.as_ref(),
            Self::Terrain(terrain) => terrain.as_ref(),
        }
    }
}

impl Surface {
    /// The simplest surface for one part of a body: a globe, a plane or a volume. `last` is from the frame before.
    pub fn of(
        body: &Body,
        part: Part,
        light_from_world: DMat3,
        star_distance: f64,
        last: Option<&Self>,
    ) -> Option<Self> {
        let pole = || light_from_world * body.world_from_body().z_axis;
        let last_plane = if let Some(Self::Plane(plane)) = last { Some(plane) } else { None };
        let plane = |radii: [f64; 2]| -> Self { Self::Plane(Plane::new(pole(), radii, star_distance, last_plane)) };
        match (part, &body.shape.0) {
            (Part::Rings, _) => body.rings.as_ref().map(|rings| plane([rings.inner(), rings.outer()])),
            (_, ShapeKind::Point | ShapeKind::Distant(_)) => None,
            (_, &ShapeKind::Ellipsoid { radius, polar, heights, .. }) => {
                Some(Self::Globe(Globe::new(Spheroid { radius, polar, pole: pole() }, heights, star_distance)))
            }
            (_, ShapeKind::Sheet(..)) => Some(plane([0.0, body.shape.bound()])),
            (_, ShapeKind::Mesh(..) | ShapeKind::Receiver(_)) => {
                Some(Self::Volume(Volume::new(body.shape.bound(), star_distance)))
            }
        }
    }

    /// The plane through the star that holds a direction across the light.
    pub fn along_light(across: DVec2, extent: Extent) -> Self {
        Self::Plane(Plane::along_light(across, extent))
    }

    pub fn as_mesh(&self) -> Option<&MeshSurface> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    /// If the camera will soon leave it, going on as since `last`: the one that should follow, and in how many frames.
    pub fn forecast(&self, last: &Self) -> Option<(Self, i64)> {
        let (Self::Terrain(now), Self::Terrain(last)) = (self, last) else { return None };
        now.forecast(last).map(|(next, frames)| (Self::Terrain(Box::new(next)), frames))
    }

    /// Lays its texels as a forecast one does, if that suits the camera. Returns whether it did.
    pub fn adopt(&mut self, forecast: &Self) -> bool {
        let (Self::Terrain(now), Self::Terrain(forecast)) = (self, forecast) else { return false };
        now.adopt(forecast)
    }

    /// Has a volume serve several receivers.
    pub fn share(&mut self) {
        if let Self::Volume(volume) = self {
            volume.is_shared = true;
        }
    }

    /// Whether its two points cannot hold the shadow of one of these casters at all.
    pub fn loses_edges(&self, casters: &[Caster]) -> bool {
        matches!(self, Self::Volume(volume) if volume.has_caster_inside(casters))
    }

    /// `None` if it is another surface than `old`, so that a slice on that one is of no use.
    pub fn drift(&self, old: &Self) -> Option<SurfaceDrift> {
        let (shape, turn) = match (self, old) {
            (Self::Globe(now), Self::Globe(then)) => (now.drift(then), 0.0),
            (Self::Plane(now), Self::Plane(then)) => (now.drift(then), 0.0),
            (Self::Volume(_), Self::Volume(_)) => (0.0, 0.0),
            (Self::Mesh(now), Self::Mesh(then)) => (0.0, now.turn_since(then)?),
            (Self::Terrain(now), Self::Terrain(then)) => (0.0, now.turn_since(then)?),
            (Self::Globe(_) | Self::Plane(_) | Self::Volume(_) | Self::Mesh(_) | Self::Terrain(_), _) => return None,
        };
        Some(SurfaceDrift { shape: shape + self.extent().drift(&old.extent()), turn })
    }
}
