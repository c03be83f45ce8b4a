//! Cuts a frame's painting into submissions. Windows resets a GPU that spends 2 seconds on one.

use super::{list::PaintList, painter::Painter};

/// The dearest tiles take one core of a CPU 4 ms each, so a weak GPU of 20 cores' worth needs 0.4 s for this many. Their
/// bytes are a multiple of any alignment that a binding may need.
const MOST_TILES: u32 = 2048;

/// A run of one painter's tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dispatch {
    pub painter: Painter,
    pub first: u32,
    pub count: u32,
}

/// The dispatches of each submission.
pub(crate) fn batches(work: &PaintList) -> Vec<Vec<Dispatch>> {
    let mut batches: Vec<Vec<Dispatch>> = Vec::new();
    for painter in Painter::ALL {
        let tiles = work.tiles[painter as usize].len() as u32;
        for first in (0..tiles).step_by(MOST_TILES as usize) {
            let dispatch = Dispatch { painter, first, count: (tiles - first).min(MOST_TILES) };
            let has_room = |batch: &&mut Vec<Dispatch>| -> bool {
                batch.iter().map(|other| other.count).sum::<u32>() + dispatch.count <= MOST_TILES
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
        let runs = |batch: &Vec<Dispatch>| batch.iter().map(|own| (own.first, own.count)).collect::<Vec<_>>();
        let found: Vec<_> = batches(&work).iter().map(runs).collect();
        assert_eq!(found, [&[(0, 100), (0, 300)][..], &[(0, 2048)], &[(2048, 2048)], &[(4096, 4), (0, 9)]]);
    }
}
