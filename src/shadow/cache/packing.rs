//! Shares the atlas among the slices. When it is full, the least visible lose resolution first.

use glam::UVec2;

use super::{
    allocator::{Allocator, Layout, Rect},
    entry::CachedSlice,
    redraw::Redraw,
};

pub(crate) struct Packing {
    pub allocator: Allocator,
    /// The tiles that a slice may have for each pixel that it covers: infinite while there is room, and 0 once each
    /// slice gets one tile at most.
    tiles_per_pixel: f64,
    /// The tiles in use after the last repacking.
    packed: u32,
    /// The tiles of traced slices, which never shrink or move to make room.
    traced: u32,
}

fn pixels(slice: &CachedSlice) -> f64 {
    slice.coverage.pixels.clamp(1.0, 1e7)
}

impl Packing {
    pub fn new(layout: Layout) -> Self {
        Self { allocator: Allocator::new(layout), tiles_per_pixel: f64::INFINITY, packed: 0, traced: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.tiles_per_pixel.is_finite()
    }

    pub fn most_tiles(&self, slice: &CachedSlice) -> f64 {
        self.tiles_per_pixel * pixels(slice)
    }

    pub fn release(&mut self, slice: &mut CachedSlice) {
        if let Some(rect) = slice.rect.take() {
            self.allocator.free(rect);
        }
    }

    /// A place for a traced slice. All of those together leave a quarter of the atlas to the others.
    pub fn take_traced(&mut self, size: UVec2) -> Option<Rect> {
        let traced = self.traced + size.element_product();
        let rect = (4 * traced <= 3 * self.allocator.layout.tile_count()).then(|| self.allocator.take(size))??;
        self.traced = traced;
        Some(rect)
    }

    pub fn free_traced(&mut self, rect: Rect) {
        self.allocator.free(rect);
        self.traced -= rect.size.element_product();
    }

    /// Gives a place to every slice that was fitted in this frame, and moves no other. Returns the pixels of the most
    /// visible one that finds none, or 0.
    pub fn place(&mut self, slices: &mut [&mut CachedSlice], resolution: f64) -> f64 {
        let mut homeless: Vec<&mut &mut CachedSlice> = slices.iter_mut().filter(|slice| slice.needs_place()).collect();
        for slice in &mut homeless {
            self.release(slice);
        }
        let mut unplaced = 0.0_f64;
        for slice in homeless {
            let will_repack = unplaced > 0.0 && self.tiles_per_pixel > 0.0;
            if will_repack || !self.allocate(slice, resolution) {
                unplaced = unplaced.max(pixels(slice));
            }
        }
        unplaced
    }

    /// Whether the slices that were shrunk could now grow.
    pub fn has_room_again(&self) -> bool {
        self.is_full() && self.allocator.used < self.packed * 2 / 3
    }

    /// `unplaced` is as from `place`.
    pub fn is_worth_repacking(&self, slices: &[&mut CachedSlice], unplaced: f64) -> bool {
        // With a tile each and still no room, moving everything is worth it only for a much more visible slice.
        let placed = slices.iter().filter(|slice| slice.rect.is_some()).map(|slice| pixels(slice));
        let lacks_room =
            unplaced > 0.0 && (self.tiles_per_pixel > 0.0 || unplaced >= 2.0 * placed.fold(f64::INFINITY, f64::min));
        lacks_room || self.has_room_again()
    }

    /// Returns false if it needs a place and there is none.
    pub fn allocate(&mut self, slice: &mut CachedSlice, resolution: f64) -> bool {
        let size = slice.size_within(resolution, self.most_tiles(slice), self.allocator.layout.tiles);
        slice.rect = size.and_then(|size| self.allocator.take(size));
        slice.rect.is_some() || size.is_none()
    }

    /// Places every slice anew, with as many tiles for each pixel as will fit.
    pub fn repack(&mut self, slices: &mut [&mut CachedSlice], resolution: f64) {
        let layout = self.allocator.layout;
        // Leave a fifth free, so that the next refits find room without moving everything again.
        let room = u64::from(layout.tile_count() - self.traced) * 4 / 5;
        let ever_fewer = std::iter::successors(Some(f64::from(layout.tile_count())), |tiles| Some(tiles * 0.8));
        let tries = [f64::INFINITY].into_iter().chain(ever_fewer.take_while(|&tiles| tiles > 1e-7)).chain([0.0]);
        for tiles_per_pixel in tries {
            let size = |slice: &CachedSlice| -> UVec2 {
                slice.size_within(resolution, tiles_per_pixel * pixels(slice), layout.tiles).unwrap_or_default()
            };
            let total: u64 = slices.iter().map(|slice| u64::from(size(slice).element_product())).sum();
            if total > room && tiles_per_pixel > 0.0 {
                continue;
            }
            // Tall ones first pack tightly. With a tile each, the most visible come first and the rest may go without.
            slices.sort_by(|a, b| size(b).y.cmp(&size(a).y).then(pixels(b).total_cmp(&pixels(a))));
            slices.iter_mut().for_each(|slice| self.release(slice));
            self.tiles_per_pixel = tiles_per_pixel;
            if slices.iter_mut().all(|slice| self.allocate(slice, resolution)) {
                break;
            }
        }
        self.packed = self.allocator.used;
        for slice in slices {
            // The other reasons keep some of the old texels, which are gone.
            if !matches!(slice.redraw, Some(Redraw::New | Redraw::Refitted)) {
                slice.redraw = Some(Redraw::Moved);
            }
        }
    }
}
