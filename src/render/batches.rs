//! Sorts the meshes of a frame into those that can be instances of one draw.

use std::collections::HashMap;

use super::{blocks::MeshInstance, variant::ShadowModule};

/// What the instances of one draw have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Batch {
    /// One with depth maps of its own needs a draw of its own. This is its place among those.
    pub alone: Option<usize>,
    /// The address of its vertices.
    pub mesh: usize,
    pub module: ShadowModule,
    pub lamps: u64,
    pub culled: bool,
    pub shine: Option<usize>,
}

/// A mesh in view.
#[derive(Clone, Copy)]
pub struct Ship {
    pub index: usize,
    /// From the eye.
    pub distance: f32,
    /// Its radius on screen.
    pub pixels: f64,
    /// Its index among the batches.
    pub batch: usize,
    pub instance: MeshInstance,
}

/// The meshes of a frame, before they are sorted into draws. Its lists keep their memory.
#[derive(Default)]
pub struct Ships {
    pub all: Vec<Ship>,
    pub batches: Vec<Batch>,
    indices: HashMap<Batch, usize>,
    /// For each: its batch and its distance, which sort as one number, and its place in `all`.
    pub order: Vec<(u64, usize)>,
}

impl Ships {
    pub fn clear(&mut self) {
        self.all.clear();
        self.batches.clear();
        self.indices.clear();
        self.order.clear();
    }

    /// Fills `order`: batch by batch, and front to back.
    pub fn sort(&mut self) {
        // The bits of a positive float sort as it does.
        let key = |ship: &Ship| -> u64 { (ship.batch as u64) << 32 | u64::from(ship.distance.to_bits()) };
        self.order.extend(self.all.iter().map(key).zip(0..));
        self.order.sort_unstable_by_key(|&(key, _)| key);
    }

    pub fn index_of(&mut self, batch: Batch) -> usize {
        // A fleet takes turns among a few.
        let mut latest = self.batches.iter().enumerate().rev().take(4);
        latest.find_map(|(index, known)| (*known == batch).then_some(index)).unwrap_or_else(|| {
            *self.indices.entry(batch).or_insert_with(|| {
                self.batches.push(batch);
                self.batches.len() - 1
            })
        })
    }
}
