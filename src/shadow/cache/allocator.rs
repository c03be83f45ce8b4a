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

/// A bit for each tile in a row of the widest layer.
type Row = [u64; 8];

/// The bits of one word of a row that lie from the column `first` up to `end`.
fn bits_between(word: u32, first: u32, end: u32) -> u64 {
    let from = |column: u32| -> u64 { u64::MAX.unbounded_shl(column.saturating_sub(64 * word)) };
    from(first) & !from(end)
}

pub(crate) struct Allocator {
    pub layout: Layout,
    /// Layer by layer. The bits past a layer's width are set too.
    taken: Vec<Row>,
    pub used: u32,
}

impl Allocator {
    pub fn new(layout: Layout) -> Self {
        let row: Row = std::array::from_fn(|word| !bits_between(word as u32, 0, layout.tiles.x));
        Self { layout, taken: vec![row; (layout.tiles.y * layout.layers) as usize], used: 0 }
    }

    pub fn take(&mut self, size: UVec2) -> Option<Rect> {
        let rect = self.find(size)?;
        self.flip(rect);
        self.used += size.element_product();
        Some(rect)
    }

    /// The first free place of this size, row by row.
    pub fn find(&self, size: UVec2) -> Option<Rect> {
        self.taken.chunks(self.layout.tiles.y as usize).zip(0..).find_map(|(rows, layer)| {
            let mut bands = rows.windows(size.y as usize).zip(0..);
            let origin = bands.find_map(|(band, y)| Some(UVec2::new(self.free_columns(band, size.x)?, y)))?;
            Some(Rect { layer, origin, size })
        })
    }

    /// The first of so many columns side by side that are free in all these rows.
    fn free_columns(&self, rows: &[Row], count: u32) -> Option<u32> {
        let mut start = 0;
        for word in 0..self.layout.tiles.x.div_ceil(64) {
            let mut taken = rows.iter().fold(0, |bits, row| bits | row[word as usize]);
            loop {
                let first_taken = 64 * word + taken.trailing_zeros();
                if first_taken >= start + count {
                    return Some(start);
                }
                if taken == 0 {
                    break;
                }
                start = first_taken + (taken >> taken.trailing_zeros()).trailing_ones();
                taken &= bits_between(word, start, u32::MAX);
            }
        }
        None
    }

    pub fn free(&mut self, rect: Rect) {
        self.flip(rect);
        self.used -= rect.size.element_product();
    }

    fn flip(&mut self, Rect { layer, origin, size }: Rect) {
        let (first, end) = (layer * self.layout.tiles.y + origin.y, origin.x + size.x);
        for row in &mut self.taken[first as usize..][..size.y as usize] {
            for word in origin.x / 64..end.div_ceil(64) {
                row[word as usize] ^= bits_between(word, origin.x, end);
            }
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
    fn it_finds_the_first_free_place_across_words() {
        let (mut rng, tiles) = (fastrand::Rng::with_seed(1), UVec2::new(150, 6));
        let (mut allocator, mut live) = (Allocator::new(Layout { tiles, layers: 1 }), Vec::<Rect>::new());
        for _ in 0..400 {
            let size = UVec2::new(1 + (rng.f64().powi(3) * 150.0) as u32, rng.u32(1..4));
            let meets =
                |at: UVec2, rect: &Rect| at.cmplt(rect.origin + rect.size).all() && rect.origin.cmplt(at + size).all();
            let mut places = (0..900).map(|place| UVec2::new(place % 150, place / 150));
            let first = places.find(|&at| (at + size).cmple(tiles).all() && !live.iter().any(|rect| meets(at, rect)));
            let taken = allocator.take(size);
            assert_eq!(taken.map(|rect| rect.origin), first);
            live.extend(taken);
            if rng.bool() && !live.is_empty() {
                allocator.free(live.swap_remove(rng.usize(..live.len())));
            }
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
