//! How a shader learns which body a mesh belongs to. It mirrors `seat_of` in `lookup.wesl`.
//!
//! A mesh's tag and material are the game's. So its shader looks it up by the bits of its translation, in a hash table.
//! Meshes of different bodies or parts that stand on the very same point differ by a *rank*, which is a constant of
//! their pipeline.

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};

/// Each rank is a pipeline. Further meshes on one point get the light of the last.
const RANKS: u32 = 4;
/// A slot has its key and its seat, and for rings their centre and their radii.
const SLOT_WORDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Seat {
    /// Its place among the bodies.
    pub body: u32,
    pub is_rings: bool,
    /// Their centre, and their inner and outer radius.
    pub rings: Option<(Vec3, f64, f64)>,
}

#[derive(Resource, Default)]
pub(crate) struct Seats {
    by_key: HashMap<([u32; 3], u32), Seat>,
    /// Of every mesh that receives.
    pub ranks: EntityHashMap<u32>,
}

fn hash([x, y, z]: [u32; 3], rank: u32) -> u32 {
    [x, y, z].into_iter().fold(rank, |sum, bits| {
        let mixed = (sum ^ bits).wrapping_mul(0x9e37_79b1);
        mixed ^ mixed >> 15
    })
}

impl Seats {
    pub fn clear(&mut self) {
        self.by_key.clear();
        self.ranks.clear();
    }

    pub fn add(&mut self, mesh: Entity, translation: Vec3, seat: Seat) {
        // A GPU may drop the sign of a zero, and flush what is nearly one.
        let bits = translation.to_array().map(|part| if part.abs() < 1e-30 { 0 } else { part.to_bits() });
        let rank = (0..RANKS).find(|&rank| *self.by_key.entry((bits, rank)).or_insert(seat) == seat);
        self.ranks.insert(mesh, rank.unwrap_or(RANKS - 1));
    }

    /// Appends the table, with linear probing. Returns its first word, and its slots less one, which is a mask.
    pub fn pack(&self, words: &mut Vec<[u32; 4]>) -> [u32; 2] {
        let (first, mask) = (words.len(), (2 * self.by_key.len()).next_power_of_two() - 1);
        words.resize(first + SLOT_WORDS * (mask + 1), [0; 4]);
        for (&([x, y, z], rank), seat) in &self.by_key {
            let mut slot = hash([x, y, z], rank) as usize & mask;
            while words[first + SLOT_WORDS * slot][3] != 0 {
                slot = (slot + 1) & mask;
            }
            let (centre, inner, outer) = seat.rings.unwrap_or((Vec3::ZERO, 0.0, 1e30));
            words[first + SLOT_WORDS * slot..][..SLOT_WORDS].copy_from_slice(&[
                [x, y, z, (2 * (seat.body + 1) + u32::from(seat.is_rings)) * RANKS + rank],
                centre.extend(0.0).to_array().map(f32::to_bits),
                [inner as f32, outer as f32, 0.0, 0.0].map(f32::to_bits),
            ]);
        }
        [first as u32, mask as u32]
    }
}
