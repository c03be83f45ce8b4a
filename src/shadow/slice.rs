//! A live slice, as the host sees it.

use super::{
    body::Part,
    cache::{
        allocator::{Rect, TILE},
        entry::{CachedSlice, Drawn, SliceKey},
        redraw::Redraw,
    },
    fit::matrix::Fit,
    lookup::{SliceMap, TableEntry},
};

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
    /// If it is cut into pages, how many of those have a tile of texels. All others are wholly lit or wholly dark.
    pub pages: Option<u32>,
    /// For a visualizer: with this as its slice, `antumbra_light` gives the light across the first of `planes`, at
    /// positions from (0, 0, 0) to (1, 1, 0). On a mesh, that is the light on the last face from the star.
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
    pub(crate) fn describe(
        key: SliceKey,
        cached: &CachedSlice,
        drawn: &Drawn,
        fit: &Fit,
        rect: Rect,
        map: &SliceMap,
        resolution: f64,
    ) -> Self {
        let surface = cached.surface_of_texels(drawn);
        let world_from_light = cached.set.light_from_world.transpose();
        let quads = surface.quads(fit).into_iter();
        let mut casters = drawn.set.caster_ids();
        if surface.as_mesh().is_some_and(|mesh| mesh.shades_itself) && !casters.contains(&key.receiver) {
            casters.insert(0, key.receiver);
        }
        Self {
            camera: key.camera,
            receiver: key.receiver,
            part: key.part,
            star: key.star,
            casters,
            layer: rect.layer,
            origin: (rect.origin * TILE).into(),
            size: (rect.size * TILE).into(),
            planes: quads.map(|quad| quad.map(|corner| (world_from_light * corner).into())).collect(),
            rectangles: cached.coverage.rectangles(&cached.view),
            flat: surface.blend().is_none(),
            on_mesh: surface.as_mesh().is_some(),
            pages: cached.paged.as_ref().map(|paged| paged.directory.tiles),
            picture: map.picture(),
            resolution: cached.share_of_texels(resolution, rect.size),
            redrawn: cached.redraw.is_some(),
            reason: drawn.reason,
            drawn_at: drawn.time,
        }
    }
}
