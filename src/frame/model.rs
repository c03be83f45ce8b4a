//! Triangles to draw, and what they are made of.

use std::{ops::Range, sync::Arc};

use glam::{DVec3, Vec3};
use image::DynamicImage;

#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// With `v`, its place in the textures, from their top left. The two are apart so as to need no attribute.
    pub u: f32,
    /// Of the triangle itself.
    pub face: Vec3,
    pub v: f32,
    /// For shading.
    pub normal: Vec3,
    pub colour: Vec3,
}

/// What a texture shows outside the coordinates 0 to 1. In the order of `shaders/common/pbr.wesl`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// A material that is more than a colour, as glTF defines it. Each number multiplies its texture.
#[derive(Clone, Default)]
pub struct Material {
    pub base: Option<Arc<DynamicImage>>,
    pub normals: Option<Arc<DynamicImage>>,
    /// Roughness in green, and metal in blue.
    pub metal_rough: Option<Arc<DynamicImage>>,
    pub emission: Option<Arc<DynamicImage>>,
    pub metal: f32,
    pub rough: f32,
    pub bump: f32,
    /// At 1 it is as bright as a white surface in full light.
    pub glow: Vec3,
    /// Across its textures, and down them.
    pub wrap: [Wrap; 2],
}

impl Material {
    pub fn images(&self) -> [Option<&Arc<DynamicImage>>; 4] {
        [&self.base, &self.normals, &self.metal_rough, &self.emission].map(Option::as_ref)
    }
}

/// A run of vertices with one material.
#[derive(Clone)]
pub struct Submesh {
    pub vertices: Range<u32>,
    pub material: Option<Arc<Material>>,
}

/// Three vertices per triangle, which bodies from the same file share.
#[derive(Clone)]
pub struct Geometry {
    pub vertices: Arc<Vec<Vertex>>,
    pub submeshes: Arc<[Submesh]>,
    /// The point of the file that the vertices count from. It is 0 unless they lie far from that.
    pub origin: DVec3,
}

#[derive(Clone)]
pub struct Model {
    pub geometry: Geometry,
    /// Km per unit.
    pub scale: f64,
    /// Whether its back faces are hidden from outside.
    pub solid: bool,
    /// The outline of a flat sheet, which is lit from either side and cannot shade itself.
    pub sheet: Option<antumbra::Sheet>,
}
