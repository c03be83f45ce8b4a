//! Rectangles in the layers of the atlas. It knows nothing of the GPU, and a full atlas is an ordinary result.

use glam::UVec2;

/// Slices are placed, and drawn, in squares of this many texels a side.
pub(crate) const TILE: u32 = 16;
const BYTES_PER_TEXEL: u64 = 8;

/// The shape of the texture array.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Layout {
    /// Of one layer, in tiles.
    pub tiles: UVec2,
    pub layers: u32,
}

impl Layout {
    /// The largest layers, twice as wide as high like a screen, that fit in `bytes` and in wgpu's default limits.
    pub fn within(bytes: u64) -> Self {
        let tiles = bytes / (BYTES_PER_TEXEL * u64::from(TILE * TILE));
        let height = (tiles / 4).isqrt().clamp(1, u64::from(4096 / TILE));
        // At least two, since GL takes a single layer for a plain texture. Square layers it might take for a cube.
        Self { tiles: UVec2::new(2, 1) * height as u32, layers: (tiles / (2 * height * height)) as u32 }
    }

    pub fn texels(self) -> UVec2 {
        self.tiles * TILE
    }

    pub fn tile_count(self) -> u32 {
        self.tiles.element_product() * self.layers
    }

    pub fn bytes_of(tiles: u32) -> u64 {
        u64::from(tiles) * u64::from(TILE * TILE) * BYTES_PER_TEXEL
    }
}

/// A place in the atlas, in tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub layer: u32,
    pub origin: UVec2,
    pub size: UVec2,
}

pub(crate) struct Allocator {
    pub layout: Layout,
    taken: Vec<bool>,
    pub used: u32,
}

impl Allocator {
    pub fn new(layout: Layout) -> Self {
        Self { layout, taken: vec![false; layout.tile_count() as usize], used: 0 }
    }

    pub fn take(&mut self, size: UVec2) -> Option<Rect> {
        let rect = self.find(size)?;
        self.mark(rect, true);
        self.used += size.element_product();
        Some(rect)
    }

    /// The first free place of this size, row by row.
    pub fn find(&self, size: UVec2) -> Option<Rect> {
        let width = self.layout.tiles.x as usize;
        let layer_size = self.layout.tiles.element_product() as usize;
        self.taken.chunks(layer_size).zip(0..).find_map(|(tiles, layer)| {
            // For each column, the free tiles that end at this row.
            let mut heights = vec![0; width];
            for (row, y) in tiles.chunks(width).zip(1..) {
                let mut run = 0;
                for ((&taken, height), x) in row.iter().zip(&mut heights).zip(1..) {
                    *height = if taken { 0 } else { *height + 1 };
                    run = if *height >= size.y { run + 1 } else { 0 };
                    if run == size.x {
                        return Some(Rect { layer, origin: UVec2::new(x, y) - size, size });
                    }
                }
            }
            None
        })
    }

    pub fn free(&mut self, rect: Rect) {
        self.mark(rect, false);
        self.used -= rect.size.element_product();
    }

    fn mark(&mut self, rect: Rect, taken: bool) {
        for y in rect.origin.y..rect.origin.y + rect.size.y {
            let start = ((rect.layer * self.layout.tiles.y + y) * self.layout.tiles.x + rect.origin.x) as usize;
            self.taken[start..start + rect.size.x as usize].fill(taken);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_stay_within_their_memory_and_the_default_limits() {
        for bytes in [256 << 10, 1 << 20, 64 << 20, 100_000_000, 4 << 30] {
            let layout = Layout::within(bytes);
            let used = Layout::bytes_of(layout.tile_count());
            assert!(used <= bytes && used > bytes / 2);
            assert!(layout.texels().x <= 8192 && (2..=256).contains(&layout.layers));
        }
    }

    #[test]
    fn a_freed_place_is_used_again_and_a_full_atlas_says_so() {
        let mut allocator = Allocator::new(Layout { tiles: UVec2::new(4, 2), layers: 2 });
        let rects: Vec<Rect> = (0..4).map(|_| allocator.take(UVec2::splat(2)).unwrap()).collect();
        assert_eq!(allocator.take(UVec2::ONE), None);
        allocator.free(rects[2]);
        assert_eq!(allocator.take(UVec2::splat(2)), Some(rects[2]));
    }
}
