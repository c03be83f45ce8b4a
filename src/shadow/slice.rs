//! A live slice, as the host sees it.

use super::{body::Part, cache::redraw::Redraw, lookup::TableEntry};

/// A rectangle of the atlas that holds one star's light on one part of a receiver, for one camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// The camera's index in the frame.
    pub camera: usize,
    /// The receiver's id. A shared slice has that of its first member.
    pub receiver: u64,
    /// Which part of the receiver.
    pub part: Part,
    /// The star's id.
    pub star: u64,
    /// The ids of the casters drawn into it. A receiver's own id stands for its other part, its terrain or its hull.
    pub casters: Vec<u64>,
    /// The layer of the texture array.
    pub layer: u32,
    /// Its first texel.
    pub origin: [u32; 2],
    /// Its width and height in texels.
    pub size: [u32; 2],
    /// Where to show it: one quadrilateral, or two for a ship's two planes. The corners go row by row like the texels,
    /// and count from the receiver's centre in the world's axes.
    pub planes: Vec<[[f64; 3]; 4]>,
    /// Rectangles of the camera's picture, as left, top, right and bottom, outside which the receiver is fully lit.
    /// They may overlap. A host can leave the lookup out of what it draws there.
    pub rectangles: Vec<[u32; 4]>,
    /// Whether its light is the same at both depths, so that `antumbra_light_flat` reads it as well.
    pub flat: bool,
    /// Whether its texels lie on the receiver's mesh, which shades itself or has a caster near by. Their A is then a
    /// depth, and not blue.
    pub on_mesh: bool,
    /// Whether it is radial. Its texels are then one strip for each round caster: the light by the distance from that
    /// shadow's axis, and by the depth along it.
    pub radial: bool,
    /// Whether the GPU traces it, which it does for a mesh under other meshes. Its A is then a depth, and not blue. If it
    /// is also `on_mesh`, it holds the mesh as the camera sees it.
    pub traced: bool,
    /// Whether it is traced with texels that are its pixels, or far smaller, so that its lookup needs no filter.
    pub unfiltered: bool,
    /// If it is cut into pages, how many of those have a tile of texels. All others are wholly lit or wholly dark.
    pub pages: Option<u32>,
    /// For a visualizer: with this as its slice, `antumbra_light` gives the light across the first of `planes`, at
    /// positions from (0, 0, 0) to (1, 1, 0). On a mesh's pages, that is the light on the last face from the star.
    pub picture: TableEntry,
    /// Its texels along a side as a share of those it needs: below 1 when the atlas or a layer is too small.
    pub resolution: f64,
    /// Whether it is drawn in this frame.
    pub redrawn: bool,
    /// Why it was last drawn.
    pub reason: Redraw,
    /// The time of the frame in which it was last drawn.
    pub drawn_at: f64,
}

impl Slice {
    /// To be written over.
    pub(crate) fn blank() -> Self {
        Self {
            camera: 0,
            receiver: 0,
            part: Part::Solid,
            star: 0,
            casters: Vec::new(),
            layer: 0,
            origin: [0; 2],
            size: [0; 2],
            planes: Vec::new(),
            rectangles: Vec::new(),
            flat: false,
            on_mesh: false,
            radial: false,
            traced: false,
            unfiltered: false,
            pages: None,
            picture: TableEntry::LIT,
            resolution: 0.0,
            redrawn: false,
            reason: Redraw::New,
            drawn_at: 0.0,
        }
    }
}
