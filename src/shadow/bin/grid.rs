//! A slice's tiles, and the space that a block of them stands for.

use glam::{DMat3, DVec2, DVec3, UVec2};

use crate::shadow::{
    cache::allocator::TILE, fit::matrix::Fit, geometry::patch::Patch, pages::tree::Page, paint::structs::Tile,
};

/// A rectangle of a slice's tiles.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub at: UVec2,
    pub size: UVec2,
}

impl Block {
    pub const FIRST_TILE: Self = Self { at: UVec2::ZERO, size: UVec2::ONE };

    pub fn is_one_tile(self) -> bool {
        self.size == UVec2::ONE
    }

    /// Cut across its longer side.
    pub fn halves(self) -> [Self; 2] {
        let Self { at, size } = self;
        let axis = if size.x >= size.y { UVec2::X } else { UVec2::Y };
        let step = axis * (size / 2);
        let first = size * (UVec2::ONE - axis) + step;
        [Self { at, size: first }, Self { at: at + step, size: size - step }]
    }
}

/// The tile at a column and a row of a slice without pages, whose first tile is at `corner` in the atlas.
pub(crate) fn plain_tile(corner: UVec2, at: UVec2) -> Tile {
    Tile { first: (at * TILE).as_vec2().into(), ..Tile::at(corner + at) }
}

/// Where a slice's texels are in base coordinates.
#[derive(Clone, Copy)]
pub(crate) struct TileGrid {
    /// In tiles.
    pub size: UVec2,
    /// To homogeneous base coordinates that count from `focus`.
    pub base_from_texel: DMat3,
    pub focus: DVec2,
}

impl TileGrid {
    pub fn new(fit: &Fit, size: UVec2) -> Self {
        let square_from_texel = DMat3::from_scale(1.0 / ((size * TILE).as_dvec2() - 1.0));
        Self { size, base_from_texel: fit.square_from_base.inverse() * square_from_texel, focus: fit.focus }
    }

    /// The one tile of a page.
    pub fn of_page(fit: &Fit, page: Page) -> Self {
        let page_from_texel =
            DMat3::from_translation(page.corners()[0]) * DMat3::from_scale(DVec2::splat(page.texel()));
        Self { size: UVec2::ONE, base_from_texel: fit.square_from_base.inverse() * page_from_texel, focus: fit.focus }
    }

    /// The base coordinates of a block's four corner texels, row by row.
    pub fn corners(&self, block: Block) -> [DVec2; 4] {
        let first = (block.at * TILE).as_dvec2();
        let last = ((block.at + block.size) * TILE).as_dvec2() - 1.0;
        [first, first.with_x(last.x), first.with_y(last.y), last].map(|texel| self.base(texel))
    }

    pub fn base(&self, texel: DVec2) -> DVec2 {
        let base = self.base_from_texel * texel.extend(1.0);
        self.focus + base.truncate() / base.z
    }
}

/// Bounds on the points that some texels hold the light of. They lie from `patch` toward the star, up to z = `top`.
///
/// A shadow only widens away from the star, so one that misses the patch misses them all.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub patch: Patch,
    pub top: f64,
}

impl Bounds {
    /// For a surface that has these depths at a block's corners, and bulges toward the star between them by no more
    /// than they differ. `corners_at` gives the corners at a depth.
    pub fn of_smooth_surface(depths: [f64; 4], corners_at: impl FnOnce(f64) -> [DVec3; 4]) -> Self {
        let lowest = depths.into_iter().fold(f64::MAX, f64::min);
        let highest = depths.into_iter().fold(f64::MIN, f64::max);
        Self { patch: Patch::around(corners_at(lowest)), top: 2.0 * highest - lowest }
    }
}
