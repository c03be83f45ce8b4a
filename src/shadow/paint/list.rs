//! One frame's work for the painters: tiles, each with the casters whose shadows reach it.
//!
//! Positions are in the slice's light frame. They count from an *origin* on its surface, so that f32 is enough, and
//! whatever would still cancel in f32 is worked out on the CPU.

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::{
    painter::Painter,
    structs::{GpuCaster, Job, Run, Tile},
    trace_list::TraceList,
};
use crate::{
    outline::{Loop, sides},
    shadow::{cache::allocator::TILE, terrain::Terrain},
};

/// In vectors of 16 bytes: half of what wgpu binds by default.
const NEARLY_FULL: usize = 4 << 20;

#[derive(Clone, Default)]
pub(crate) struct PaintList {
    pub jobs: Vec<Job>,
    pub casters: Vec<GpuCaster>,
    /// For each of `Painter::ALL`.
    pub tiles: [Vec<Tile>; Painter::ALL.len()],
    /// Each tile's indices into `casters`, and runs of the indices at which triangles start in `data`.
    pub indices: Vec<u32>,
    /// Ring steps, outline edges, triangles, dust, terrains, limbs, tables of refracted light and directories.
    pub data: Vec<[f32; 4]>,
    /// The terrains that it reads. Their levels lie one after the other in a buffer of their own.
    pub terrains: Vec<Terrain>,
    pub traced: TraceList,
}

impl PaintList {
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.casters.clear();
        self.tiles.iter_mut().for_each(Vec::clear);
        self.indices.clear();
        self.data.clear();
        self.terrains.clear();
        self.traced.clear();
    }

    pub fn texels(&self) -> u64 {
        self.tiles.iter().map(|tiles| tiles.len() as u64 * u64::from(TILE * TILE)).sum::<u64>() + self.traced.texels()
    }

    /// Neighbours cost alike, so afterwards each run of its tiles costs about the same.
    pub fn shuffle_tiles(&mut self) {
        for tiles in &mut self.tiles {
            // 2³² over the golden ratio.
            tiles.sort_unstable_by_key(|tile| tile.column_and_row.wrapping_mul(0x9e37_79b9));
        }
    }

    /// Moves up to this many tiles to a new list, which has a copy of all that they read.
    pub fn take_tiles(&mut self, mut count: usize) -> Self {
        let tiles = self.tiles.each_mut().map(|tiles| {
            let taken = tiles.split_off(tiles.len().saturating_sub(count));
            count -= taken.len();
            taken
        });
        let Self { jobs, casters, indices, data, terrains, .. } = self;
        let (jobs, casters, indices, data) = (jobs.clone(), casters.clone(), indices.clone(), data.clone());
        Self { jobs, casters, tiles, indices, data, terrains: terrains.clone(), traced: TraceList::default() }
    }

    /// From here on, tiles share their casters' whole outlines, and make no trimmed copies.
    pub fn is_nearly_full(&self) -> bool {
        self.data.len() + self.indices.len() / 4 > NEARLY_FULL
    }

    /// Returns its index.
    pub fn push_caster(&mut self, caster: GpuCaster) -> u32 {
        self.casters.push(caster);
        self.casters.len() as u32 - 1
    }

    /// A tile of the job that will be pushed next.
    pub fn push_tile(&mut self, painter: Painter, tile: Tile) {
        self.tiles[painter as usize].push(Tile { job: self.jobs.len() as u32, ..tile });
    }

    pub fn push_indices(&mut self, indices: &[u32]) -> Run {
        let first = self.indices.len() as u32;
        self.indices.extend(indices);
        Run { first, count: indices.len() as u32 }
    }

    pub fn push_data(&mut self, vectors: impl IntoIterator<Item = DVec4>) -> Run {
        let first = self.data.len() as u32;
        self.data.extend(vectors.into_iter().map(|vector| vector.as_vec4().to_array()));
        Run { first, count: self.data.len() as u32 - first }
    }

    /// Both ends of every edge.
    pub fn push_edges(&mut self, loops: &[Loop], origin: DVec3) -> Run {
        let ends = loops.iter().flat_map(|path| sides(path)).flat_map(|(from, to)| [from, to]);
        self.push_data(ends.map(|end| (end - origin).extend(0.0)))
    }

    /// `origin` counts from the terrain's centre.
    pub fn push_terrain(&mut self, terrain: &Terrain, light_from_body: DMat3, origin: DVec3) -> Run {
        if !self.terrains.contains(terrain) {
            self.terrains.push(terrain.clone());
        }
        let first_kib = self.terrains.iter().take_while(|&other| other != terrain).map(Terrain::kib).sum();
        let vectors = terrain.shader_data(DQuat::from_mat3(&light_from_body).into(), origin.into(), first_kib);
        self.push_data(vectors.map(|vector| vector.map(f64::from).into()))
    }
}
