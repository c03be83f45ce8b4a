//! The pages of a slice from frame to frame, and the rectangle of the atlas that they need.

use glam::{DMat3, UVec2};

use super::allocator::TILE;
use crate::shadow::{
    fit::matrix::Fit,
    pages::{
        directory::{Directory, OFFSET_BIAS, RootCells},
        paging::{Grain, Pages},
    },
};

/// The longest side of a rectangle that a directory can point into, in tiles.
const LONGEST_SIDE: u32 = 2 * OFFSET_BIAS / TILE;
/// A rectangle has this many times the tiles that its pages take, so that the next ones fit too.
const ROOM: f64 = 1.2;
/// Each try at coarser pages halves their tiles, or better. This many lead from a full layer to one tile.
const MOST_TRIES: usize = 16;

pub(crate) struct Paged {
    pub pages: Pages,
    pub directory: Directory,
    /// How many times as large its texels are as the settings ask for.
    pub coarseness: f64,
}

/// The largest rectangle that pages may have in a layer of this size.
pub(crate) fn largest_rectangle(layer: UVec2) -> UVec2 {
    layer.min(UVec2::splat(LONGEST_SIDE))
}

impl Paged {
    /// The finest pages, from `least_coarseness` on, that fit into a rectangle and take at most `most_tiles`.
    pub fn cut(
        cut: impl Fn(Grain) -> Option<Pages>,
        least_coarseness: f64,
        rectangle: UVec2,
        most_tiles: u32,
    ) -> Option<Self> {
        let most_tiles = most_tiles.min(rectangle.element_product());
        let mut coarseness = least_coarseness;
        for _ in 0..MOST_TRIES {
            let pages = cut(Grain { coarseness, most_tiles: most_tiles as usize, last_fit: None })?;
            if pages.tiles.len() > most_tiles as usize {
                coarseness *= 2.0;
                continue;
            }
            let directory = Directory::new(&pages);
            if directory.fits(rectangle) {
                return Some(Self { pages, directory, coarseness });
            }
            coarseness *= 1.5;
        }
        None
    }

    /// Whether it may stay in a rectangle of this size.
    pub fn suits(&self, rectangle: UVec2) -> bool {
        self.directory.fits(rectangle) && rectangle.element_product() <= 3 * self.directory.tile_count()
    }

    /// Its rectangle when it may have `limit` tiles, in layers of the size `layer`.
    pub fn size_within(&self, limit: f64, layer: UVec2) -> UVec2 {
        let tiles = (f64::from(self.directory.tile_count()) * ROOM).min(limit).max(1.0);
        let largest = largest_rectangle(layer);
        // Twice as wide as high, like the layers.
        let height = ((tiles / 2.0).sqrt().ceil() as u32).min(largest.y);
        UVec2::new((tiles as u32).div_ceil(height).min(largest.x), height)
    }

    /// `fit`, which maps to page coordinates, made to map the root grid onto the unit square.
    pub fn framed(&self, fit: &Fit) -> Fit {
        let RootCells { level, corners: [low, high] } = self.directory.root_cells();
        let cells_from_page = DMat3::from_scale(glam::DVec2::splat(f64::from(level).exp2()));
        let square_from_cells = DMat3::from_scale((high - low).recip()) * DMat3::from_translation(-low);
        Fit { square_from_base: square_from_cells * cells_from_page * fit.square_from_base, ..*fit }
    }
}
