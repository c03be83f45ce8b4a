//! Triangles to draw.

use std::sync::Arc;

use glam::Vec3;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// Of the triangle itself.
    pub face: Vec3,
    /// For shading.
    pub normal: Vec3,
    pub colour: Vec3,
}

/// Three vertices per triangle, which bodies from the same file share.
#[derive(Clone)]
pub struct Model {
    pub vertices: Arc<Vec<Vertex>>,
    /// Km per unit.
    pub scale: f64,
    /// Whether its back faces are hidden from outside.
    pub solid: bool,
    /// The outline of a flat sheet, which is lit from either side and cannot shade itself.
    pub sheet: Option<antumbra::Sheet>,
}
