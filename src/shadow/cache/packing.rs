//! Shares the atlas among the slices. When it is full, the least visible lose resolution first.

use super::{
    allocator::{Allocator, Layout},
    entry::CachedSlice,
    redraw::Redraw,
};

pub(crate) struct Packing {
    pub allocator: Allocator,
    /// The tiles that a slice may have per unit of `visibility`: infinite while there is room.
    ration: f64,
    /// The tiles in use after the last repacking.
    packed: u32,
}

fn visibility(live: &CachedSlice) -> f64 {
    live.coverage.pixels.clamp(1.0, 1e7)
}

impl Packing {
    pub fn new(layout: Layout) -> Self {
        Self { allocator: Allocator::new(layout), ration: f64::INFINITY, packed: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.ration.is_finite()
    }

    pub fn release(&mut self, live: &mut CachedSlice) {
        if let Some(rect) = live.rect.take() {
            self.allocator.free(rect);
        }
    }

    /// Gives a place to every slice that was fitted in this frame, moving the others only if it must.
    pub fn place(&mut self, slices: &mut [&mut CachedSlice], resolution: f64) {
        let fitted = |live: &CachedSlice| -> bool { matches!(live.redraw, Some(Redraw::New | Redraw::Refitted)) };
        for live in slices.iter_mut().filter(|live| fitted(live)) {
            self.release(live);
        }
        // The most visible slice that finds no place.
        let mut homeless = 0.0_f64;
        for live in slices.iter_mut().filter(|live| fitted(live)) {
            if (homeless > 0.0 && self.ration > 0.0) || !self.take(live, resolution) {
                homeless = homeless.max(visibility(live));
            }
        }
        // With a tile each and still no room, moving everything is worth it only to seat a much more visible slice.
        let least_seated = slices.iter().filter(|live| live.rect.is_some()).map(|live| visibility(live));
        let placed =
            homeless == 0.0 || (self.ration == 0.0 && homeless < 2.0 * least_seated.fold(f64::INFINITY, f64::min));
        let room_again = self.is_full() && self.allocator.used < self.packed * 2 / 3;
        if !placed || room_again {
            self.repack(slices, resolution);
        }
    }

    fn take(&mut self, live: &mut CachedSlice, resolution: f64) -> bool {
        let size = live.size_within(resolution, self.ration * visibility(live), self.allocator.layout.tiles);
        live.rect = size.and_then(|size| self.allocator.take(size));
        live.rect.is_some() || size.is_none()
    }

    fn repack(&mut self, slices: &mut [&mut CachedSlice], resolution: f64) {
        let layout = self.allocator.layout;
        let size = |live: &CachedSlice, ration: f64| -> glam::UVec2 {
            live.size_within(resolution, ration * visibility(live), layout.tiles).unwrap_or_default()
        };
        // Leave a fifth free, so that the next refits find room without moving everything again.
        let room = u64::from(layout.tile_count()) * 4 / 5;
        let rations = std::iter::successors(Some(f64::from(layout.tile_count())), |ration| Some(ration * 0.8));
        for ration in [f64::INFINITY].into_iter().chain(rations.take_while(|&ration| ration > 1e-7)).chain([0.0]) {
            let total: u64 = slices.iter().map(|live| u64::from(size(live, ration).element_product())).sum();
            if total > room && ration > 0.0 {
                continue;
            }
            // Tall ones first pack tightly. With a tile each, the most visible come first and the rest may go without.
            slices.sort_by(|a, b| {
                size(b, ration).y.cmp(&size(a, ration).y).then(visibility(b).total_cmp(&visibility(a)))
            });
            slices.iter_mut().for_each(|live| self.release(live));
            self.ration = ration;
            if slices.iter_mut().all(|live| self.take(live, resolution)) {
                break;
            }
        }
        self.packed = self.allocator.used;
        for live in slices.iter_mut().filter(|live| live.redraw != Some(Redraw::New)) {
            live.redraw = Some(Redraw::Moved);
        }
    }
}
