//! One frame's work on traced slices. Its structs mirror `shaders/traced/structs.wgsl`, which says what each field
//! holds.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::outline::FlatTree;

/// Traced slices are painted in squares of this many texels a side.
pub(crate) const BLOCK: u32 = 8;

pub(crate) const ON_FACES: u32 = 1;
pub(crate) const TWO_PLANES: u32 = 2;
pub(crate) const SHADES_ITSELF: u32 = 4;
pub(crate) const FROM_INSIDE: u32 = 8;
pub(crate) const MIRRORED: u32 = 16;

/// A fleet has few kinds of ship, so a mesh mostly finds its tree among this many of the latest.
const LATEST_TREES: usize = 16;

/// A block loses the triangles past this many.
pub(crate) const LONGEST_LIST: u32 = 4096;

/// A job has room for this many far globes.
pub(crate) const MOST_SKY_DISCS: usize = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TraceJob {
    pub picture_from_light: [[f32; 4]; 4],
    pub sky: [[f32; 4]; MOST_SKY_DISCS],
    pub darkening: [f32; 2],
    pub star_tangent: f32,
    pub texel: f32,
    pub pixel: f32,
    pub first_caster: u32,
    pub casters: u32,
    pub flags: u32,
    pub corner: u32,
    pub layer: u32,
    pub reach: f32,
    pub face_error: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuMesh {
    pub light_from_mesh: [[f32; 4]; 3],
    pub first: u32,
    pub end: u32,
    pub padding: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub job: u32,
    pub place: u32,
}

/// X in the low 16 bits, and Y in the high.
pub(crate) fn halves(pair: UVec2) -> u32 {
    pair.x | pair.y << 16
}

#[derive(Clone, Default)]
pub(crate) struct TraceList {
    pub jobs: Vec<TraceJob>,
    /// Each as `GpuMesh::light_from_mesh`, with the index of its tree. Only the atlas knows where that lies on the GPU.
    pub meshes: Vec<([[f32; 4]; 3], usize)>,
    /// Some may come twice.
    pub trees: Vec<Arc<FlatTree>>,
    pub blocks: Vec<Block>,
}

impl TraceList {
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.meshes.clear();
        self.trees.clear();
        self.blocks.clear();
    }

    pub fn texels(&self) -> u64 {
        self.blocks.len() as u64 * u64::from(BLOCK * BLOCK)
    }

    pub fn push_mesh(&mut self, light_from_mesh: [[f32; 4]; 3], tree: &Arc<FlatTree>) {
        let mut latest = self.trees.iter().enumerate().rev().take(LATEST_TREES);
        let known = latest.find_map(|(index, known)| Arc::ptr_eq(known, tree).then_some(index));
        self.meshes.push((light_from_mesh, known.unwrap_or(self.trees.len())));
        if known.is_none() {
            self.trees.push(tree.clone());
        }
    }

    /// Has the last job paint the blocks from `low` up to `high`.
    pub fn push_blocks(&mut self, [low, high]: [UVec2; 2]) {
        let job = self.jobs.len() as u32 - 1;
        for y in low.y..high.y {
            self.blocks.extend((low.x..high.x).map(|x| Block { job, place: halves(UVec2::new(x, y)) }));
        }
    }
}
