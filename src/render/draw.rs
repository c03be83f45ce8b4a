//! The list of draws for one camera.

use std::{ops::Range, sync::Arc};

use antumbra::TableEntry;
use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::{
    batches::Ships,
    beam::Beam,
    blocks::{Blocks, InstanceBlock, LightingBlock, MaterialBlock, MeshInstance},
    variant::Variant,
};
use crate::frame::{
    air::Air,
    eye::Eye,
    look::Maps,
    model::{Submesh, Vertex},
};

/// A globe's maps, with its radius and the texels around it that the view could use.
#[derive(Clone)]
pub struct MapRequest {
    pub maps: Arc<Maps>,
    pub radius: f64,
    pub width: u32,
}

impl MapRequest {
    /// `pixels` is the globe's radius on screen where it is nearest.
    pub fn new(maps: &Arc<Maps>, radius: f64, pixels: f64) -> Self {
        Self { maps: maps.clone(), radius, width: ((pixels * 5.0).clamp(256.0, 16_384.0) as u32).next_power_of_two() }
    }
}

#[derive(Clone)]
pub struct Draw {
    pub variant: Variant,
    pub lighting: LightingBlock,
    /// The offset of its block for the `shadow` module.
    pub shadow: u32,
    pub material: MaterialBlock,
    pub instance: InstanceBlock,
    pub map_request: Option<MapRequest>,
    pub terrain: Option<antumbra::Terrain>,
    /// With the globe's radius.
    pub air: Option<(Arc<Air>, f64)>,
    pub mesh: Option<Arc<Vec<Vertex>>>,
    /// The part of the mesh to draw, if not all of it.
    pub submesh: Option<Submesh>,
    /// From the eye.
    pub distance: f64,
    /// The rectangles of the picture outside which it needs no lookup.
    pub shaded: Option<Vec<[u32; 4]>>,
    /// The rectangles that a quad is drawn in.
    pub scissors: Vec<[u32; 4]>,
    /// A mesh's `instances`.
    pub instances: Range<u32>,
}

/// A star or a body that is smaller than a pixel. See `place_point` in `shaders/post.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PointSprite {
    pub direction: Vec4,
    pub colour: Vec4,
}

#[derive(Default)]
pub struct DrawList {
    pub eye: Eye,
    pub light_only: bool,
    pub draws: Vec<Draw>,
    pub beams: Vec<Beam>,
    /// The beams' images, each once.
    pub shapes: Vec<Arc<image::DynamicImage>>,
    /// For each layer of the depth maps, its draws.
    pub depth_maps: Vec<Vec<Draw>>,
    /// The blocks for the `shadow` modules. The scene pass adds the draws' own.
    pub blocks: Blocks,
    /// Ring steps, lamps, and whatever a baseline needs.
    pub data: Vec<[f32; 4]>,
    pub ships: Ships,
    pub instances: Vec<MeshInstance>,
    /// The plan's table, if any mesh reads it for a further star.
    pub table: Vec<TableEntry>,
    pub sprites: Vec<PointSprite>,
    /// See `Post::discs` in the shader.
    pub discs: Vec<Vec4>,
    /// See `Post::beads`.
    pub beads: Vec<Vec4>,
    /// The radius in pixels of the largest mesh.
    pub largest_mesh: f64,
    /// The texels along a side of a depth map that would be enough.
    pub depth_map_size: f64,
}

impl DrawList {
    pub fn restart(&mut self, eye: Eye, light_only: bool) {
        (self.eye, self.light_only, self.largest_mesh) = (eye, light_only, 0.0);
        self.depth_map_size = 0.0;
        self.draws.clear();
        self.beams.clear();
        self.shapes.clear();
        self.depth_maps.clear();
        self.blocks.0.clear();
        self.data.clear();
        self.ships.clear();
        self.instances.clear();
        self.table.clear();
        self.sprites.clear();
        self.discs.clear();
        self.beads.clear();
    }
}

/// Globes and rings smooth their own edges, so only a mesh of some pixels in radius calls for more samples. Each
/// switch makes new targets, so it switches back only at half the size.
pub fn sample_count(before: u32, largest_mesh: f64) -> u32 {
    if largest_mesh > if before > 1 { 2.0 } else { 4.0 } { 4 } else { 1 }
}
