//! One tile, while its casters add themselves to it.

use std::collections::HashMap;

use glam::DVec3;

use super::{grid::Bounds, writer::CasterHandle};
use crate::shadow::{
    cache::allocator::TILE,
    cull::cone::Sphere,
    geometry::posed::PosedMesh,
    paint::{
        list::PaintList,
        painter::Painter,
        structs::{GpuCaster, Run},
    },
};

/// The most triangles of one mesh in a tile. With more, they are far smaller than its texels.
pub(crate) const MOST_TRIANGLES: usize = 1024;
/// So few triangles cost about as much as an outline.
pub(crate) const FEW_TRIANGLES: usize = 64;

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
    /// The cheapest general painter that can draw them all.
    pub painter: Painter,
}

impl TileBuilder<'_> {
    pub fn add(&mut self, caster: u32, painter: Painter) {
        self.casters.push(caster);
        self.painter = self.painter.max(painter);
    }

    /// Adds a caster by what is left of its outline.
    pub fn add_outline(&mut self, handle: &CasterHandle) {
        for (loops, whole_index) in handle.slabs.as_deref().unwrap_or_default().iter().zip(handle.index..) {
            let whole = self.list.casters[whole_index as usize];
            let ends = 2 * loops.iter().map(Vec::len).sum::<usize>() as u32;
            if ends == 0 {
                continue;
            }
            let worth_a_copy = 4 * ends <= 3 * whole.items.count && !self.list.is_nearly_full();
            let index = if worth_a_copy {
                let items = self.list.push_edges(loops, self.origin);
                self.list.push_caster(GpuCaster { items, ..whole })
            } else {
                whole_index
            };
            self.add(index, Painter::Outlines);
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

    /// The longer side of a texel, across the light.
    pub fn texel_width(&self) -> f64 {
        let [along_rows, along_columns, _] = self.bounds.patch.edges.map(|edge| edge.truncate().length());
        2.0 * along_rows.max(along_columns) / f64::from(TILE)
    }
}
