//! One tile, while its casters add themselves to it.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use super::{grid::Bounds, writer::CasterHandle};
use crate::outline::sides;
use crate::shadow::{
    cache::allocator::TILE,
    cull::cone::Sphere,
    geometry::posed::PosedMesh,
    paint::{
        chords::{Chords, Crossings},
        list::PaintList,
        structs::{GpuCaster, KIND_OUTLINE, Run},
    },
};

/// The most triangles of one mesh in a tile. With more, they are far smaller than its texels.
pub(crate) const MOST_TRIANGLES: usize = 1024;
/// So few triangles cost about as much as an outline.
pub(crate) const FEW_TRIANGLES: usize = 64;

/// An edge along the chords moves in steps of one chord, and errs by 0.006 with this many.
const MOST_CHORDS: f64 = 128.0;
/// For each pixel of a penumbra's width. An edge needs one, but a strut that is thinner than a pixel needs more.
const CHORDS_PER_PIXEL: f64 = 3.0;
/// An outline of so few edges winds at most 7 times about any point, which `Painter::Edges` can count.
const SIMPLE_OUTLINE: u32 = 16;
/// With more edges than this, a tile does not ask which way they run.
const FEW_EDGES: u32 = 48;

/// Where each triangle of a slice starts in `PaintList::data`, so that its tiles share them. The key is the index of
/// its listed caster, and its index in that mesh.
pub(crate) type SharedTriangles = HashMap<(u32, usize), u32>;

pub(crate) struct TileBuilder<'a> {
    pub list: &'a mut PaintList,
    pub triangles: &'a mut SharedTriangles,
    /// The point that the painters' positions count from.
    pub origin: DVec3,
    pub star: Sphere,
    pub bounds: Bounds,
    /// Into `PaintList::casters`.
    pub casters: Vec<u32>,
    /// The `KIND_` bits of them all.
    pub kinds: u32,
    /// Which way their edges run, and how many pixels their widest penumbra spans.
    pub crossings: Crossings,
    pub penumbra_pixels: f64,
}

/// In texels.
const LONG_EDGE: f64 = 24.0;

impl TileBuilder<'_> {
    pub fn add(&mut self, caster: u32) {
        self.casters.push(caster);
        self.kinds |= self.list.casters[caster as usize].kind;
    }

    /// Notes edges that are too many to keep the chords clear of them all.
    pub fn add_many_edges(&mut self, edges: impl Iterator<Item = DVec3>) {
        let least = LONG_EDGE * self.texel_width();
        self.crossings.add_many(edges.map(DVec3::truncate).filter(|edge| edge.length_squared() > least * least));
    }

    /// Adds a caster by what is left of its outline.
    pub fn add_outline(&mut self, handle: &CasterHandle) {
        for (loops, whole_index) in handle.slabs.as_deref().unwrap_or_default().iter().zip(handle.index..) {
            let whole = self.list.casters[whole_index as usize];
            let ends = 2 * loops.iter().map(Vec::len).sum::<usize>() as u32;
            if ends == 0 {
                continue;
            }
            if ends > 2 * FEW_EDGES {
                self.add_many_edges(loops.iter().flat_map(|path| sides(path)).map(|(from, to)| to - from));
            } else {
                for (from, to) in loops.iter().flat_map(|path| sides(path)) {
                    self.crossings.add((to - from).truncate());
                }
            }
            let worth_a_copy = 4 * ends <= 3 * whole.items.count && !self.list.is_nearly_full();
            let index = if worth_a_copy {
                let items = self.list.push_edges(loops, self.origin);
                self.list.push_caster(GpuCaster { items, ..whole })
            } else {
                whole_index
            };
            self.add(index);
        }
    }

    /// Lists some triangles of a mesh. Returns their run of `PaintList::indices`.
    pub fn push_triangles(&mut self, owner: u32, mesh: PosedMesh, indices: impl Iterator<Item = usize>) -> Run {
        let first = self.list.indices.len() as u32;
        for index in indices {
            let start = *self.triangles.entry((owner, index)).or_insert_with(|| {
                self.list.push_data(mesh.triangle(index).map(|corner| (corner - self.origin).extend(0.0))).first
            });
            self.list.indices.push(start);
        }
        Run { first, count: self.list.indices.len() as u32 - first }
    }

    /// Writes the edges of its casters as `Painter::Edges` takes them, if all are outlines with few.
    pub fn push_few_edges(&mut self) -> Option<Run> {
        let PaintList { casters, data, .. } = &mut *self.list;
        let outlines = self.casters.iter().map(|&index| &casters[index as usize]);
        if self.kinds != KIND_OUTLINE || outlines.clone().any(|outline| outline.items.count > 2 * SIMPLE_OUTLINE) {
            return None;
        }
        let first = data.len();
        for outline in outlines {
            let start = data.len();
            data.extend_from_within(outline.items.first as usize..(outline.items.first + outline.items.count) as usize);
            // As in `see_edge` in `shaders/paint/outlines.wgsl`.
            data[start..].iter_mut().step_by(2).for_each(|end| end[3] = 1e-3 * outline.bound);
            data.last_mut()?[3] = 1.0;
        }
        Some(Run { first: first as u32, count: (data.len() - first) as u32 })
    }

    pub fn chords(&self) -> Chords {
        self.crossings.chords(self.penumbra_pixels, CHORDS_PER_PIXEL, MOST_CHORDS)
    }

    /// The sides of a texel, across the light.
    pub fn texel_sides(&self) -> DVec2 {
        let [along_rows, along_columns, _] = self.bounds.patch.edges.map(|edge| edge.truncate().length());
        2.0 * DVec2::new(along_rows, along_columns) / f64::from(TILE)
    }

    pub fn texel_width(&self) -> f64 {
        self.texel_sides().max_element()
    }
}
