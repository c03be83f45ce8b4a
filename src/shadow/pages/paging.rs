//! A slice that has been cut into pages, with all that its tiles need to be painted.

use glam::{DVec2, DVec3, UVec2};

use super::tree::{Leaf, Node};
use crate::{
    outline::Triangle,
    shadow::{bin::grid::Bounds, fit::matrix::Fit, hull::space::HullSpace, paint::content::Content},
};

/// How finely to cut.
#[derive(Clone, Copy)]
pub(crate) struct Grain {
    /// It multiplies the size of the texels.
    pub coarseness: f64,
    /// Past this many tiles the cutting stops short, and its pages are of no use.
    pub most_tiles: usize,
    /// That of earlier pages on the ground, to be kept if it still suits.
    pub last_fit: Option<Fit>,
}

pub(crate) struct Pages {
    /// Its "square" is page coordinates here. It is affine.
    pub fit: Fit,
    /// For `Page::roots`.
    pub roots: [Node; 4],
    pub tiles: Vec<PageTile>,
    /// On a mesh: its space, and the triangles in that which the tiles name.
    pub hull: Option<(HullSpace, Vec<Triangle>)>,
    /// Whether a tile had more triangles than it could take.
    pub has_lost_triangles: bool,
}

impl Pages {
    /// Frees what a mesh's pages need only to be painted. Those on the ground are kept, to be held against later views.
    pub fn forget_mesh(&mut self) {
        if self.hull.take().is_some() {
            self.tiles = Vec::new();
            self.roots = [(); 4].map(|()| Node::Unread);
        }
    }
}

pub(crate) struct PageTile {
    pub leaf: Leaf,
    /// As `Tile::ceiling` in `shaders/paint/structs.wgsl`.
    pub ceiling: f32,
    pub bounds: Bounds,
    /// The indices of the slice's casters that reach it, but for those that it has as triangles.
    pub casters: Vec<usize>,
    /// The texel size across the light that their penumbras allow.
    pub penumbra_texel: f64,
    pub on_mesh: Option<MeshTile>,
    pub content: Content,
}

/// Triangles by their indices: one list for all of a tile, or one for each of its blocks, row by row.
pub(crate) struct Blocks(pub Vec<Vec<u32>>);

impl Blocks {
    /// The columns and the rows of blocks in a tile, as in `block_run` in `shaders/paint/mesh_surface.wgsl`.
    pub const GRID: UVec2 = UVec2::new(2, 4);

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }
}

/// In hull space.
pub(crate) struct MeshTile {
    /// The least and the greatest Z of its texels.
    pub heights: [f64; 2],
    /// The triangles that its texels lie on. Without any, they lie on `plane`: a slope, and the Z of the first texel.
    pub faces: Blocks,
    pub plane: DVec3,
    /// The triangles that may shade them, and the chords of the star's disc that those are drawn along.
    pub triangles: Blocks,
    pub chord_direction: DVec2,
    pub chords: u32,
    /// These two are in texels. See `Tile` in `shaders/paint/structs.wgsl`.
    pub least_step: f64,
    pub face_error: f64,
}
