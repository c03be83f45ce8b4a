//! Cuts a frame's painting into submissions. Windows resets a GPU that spends 2 seconds on one.

use super::{list::PaintList, painter::Painter};

/// The dearest tiles take one core of a CPU 4 ms each, so a weak GPU of 20 cores' worth needs 0.4 s for this many. Their
/// bytes are a multiple of any alignment that a binding may need.
const MOST_TILES: u32 = 2048;

/// A traced slice's blocks count as a quarter of a tile each.
const BLOCKS_PER_TILE: u32 = 4;

/// A run of one painter's tiles, or without a painter of the blocks of traced slices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dispatch {
    pub painter: Option<Painter>,
    pub first: u32,
    pub count: u32,
}

impl Dispatch {
    fn tiles(&self) -> u32 {
        if self.painter.is_some() { self.count } else { self.count.div_ceil(BLOCKS_PER_TILE) }
    }
}

/// The dispatches of each submission.
pub(crate) fn batches(work: &PaintList) -> Vec<Vec<Dispatch>> {
    let painted = Painter::ALL.map(|painter| (Some(painter), work.tiles[painter as usize].len(), MOST_TILES));
    let traced = (None, work.traced.blocks.len(), MOST_TILES * BLOCKS_PER_TILE);
    let mut batches: Vec<Vec<Dispatch>> = Vec::new();
    for (painter, count, most) in painted.into_iter().chain([traced]) {
        for first in (0..count as u32).step_by(most as usize) {
            let dispatch = Dispatch { painter, first, count: (count as u32 - first).min(most) };
            let has_room = |batch: &&mut Vec<Dispatch>| -> bool {
                batch.iter().map(Dispatch::tiles).sum::<u32>() + dispatch.tiles() <= MOST_TILES
            };
            match batches.last_mut().filter(has_room) {
                Some(batch) => batch.push(dispatch),
                None => batches.push(vec![dispatch]),
            }
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::shadow::paint::structs::Tile;

    #[test]
    fn every_tile_is_in_one_batch_and_none_is_too_large() {
        let mut work = PaintList::default();
        for (painter, count) in
            [(Painter::Lit, 100), (Painter::Sphere, 300), (Painter::Hull, 4100), (Painter::Edges, 9)]
        {
            work.tiles[painter as usize] = vec![Tile::at(UVec2::ZERO); count];
        }
        work.traced.blocks = vec![bytemuck::Zeroable::zeroed(); 8200];
        let runs = |batch: &Vec<Dispatch>| batch.iter().map(|own| (own.first, own.count)).collect::<Vec<_>>();
        let found: Vec<_> = batches(&work).iter().map(runs).collect();
        assert_eq!(found[..4], [&[(0, 100), (0, 300)][..], &[(0, 2048)], &[(2048, 2048)], &[(4096, 4), (0, 9)]]);
        assert_eq!(found[4..], [[(0, 8192)], [(8192, 8)]]);
    }
}
