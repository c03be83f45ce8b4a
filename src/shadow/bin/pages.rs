//! Writes the tiles and the directory of a paged slice into the paint list.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3};

use super::binner::Binner;
use crate::{
    outline::Triangle,
    shadow::{
        cache::allocator::Rect,
        hull::space::HullSpace,
        pages::{
            directory::Directory,
            paging::{Blocks, MeshTile, Pages},
            seating::{Painted, seat},
        },
        paint::{
            content::Content,
            list::PaintList,
            painter::Painter,
            structs::{GpuCaster, KIND_TRIANGLES, Run, Tile},
        },
    },
};

pub(super) fn bin_pages(pages: &Pages, directory: &Directory, rect: Rect, painted: &mut Painted, binner: &mut Binner) {
    let mut contents: Vec<Option<Content>> = pages.tiles.iter().map(|tile| Some(tile.content)).collect();
    contents.resize(directory.slots() as usize, None);
    let seats = seat(&contents, rect, directory.root_tiles(), painted);
    let mut hull = pages.hull.as_ref().map(|(space, triangles)| HullWriter::new(space, triangles));
    // The painters' base coordinates count from the focus.
    let focus = pages.fit.square_from_base.transform_point2(DVec2::ZERO);
    for (page_tile, seat) in pages.tiles.iter().zip(&seats).filter(|(_, seat)| !seat.is_painted) {
        let leaf = page_tile.leaf;
        let mut tile = Tile {
            first: (leaf.page.corners()[0] - focus).as_vec2().into(),
            step: leaf.page.texel() as f32,
            ceiling: page_tile.ceiling,
            ..Tile::at(rect.origin + seat.place)
        };
        let (Some(hull), Some(on_mesh)) = (&mut hull, &page_tile.on_mesh) else {
            binner.push_page(tile, page_tile, None, 0);
            continue;
        };
        let list = &mut *binner.writer.list;
        hull.place_texels(&mut tile, on_mesh, list);
        if page_tile.casters.is_empty() && !hull.space.is_near_star {
            let casters = hull.push_in_hull_space(&on_mesh.triangles, list);
            list.push_tile(Painter::Hull, Tile { casters, ..tile });
        } else {
            let own = (!on_mesh.triangles.is_empty()).then(|| hull.push_caster(&on_mesh.triangles, list));
            // The cheaper painters put all of a tile's texels at one depth.
            let is_level = on_mesh.faces.is_empty() && on_mesh.plane.truncate() == DVec2::ZERO;
            let own_kinds = if own.is_none() && is_level { 0 } else { KIND_TRIANGLES };
            binner.push_page(tile, page_tile, own, own_kinds);
        }
    }

    let list = &mut *binner.writer.list;
    directory.for_each_tile(&seats, |place, texels| {
        let faces = Run { first: list.data.len() as u32, count: 0 };
        list.data.extend(texels);
        list.push_tile(Painter::Directory, Tile { faces, ..Tile::at(rect.origin + place) });
    });
}

/// Writes each triangle of a slice on a mesh at most once in each of its two forms.
struct HullWriter<'a> {
    space: &'a HullSpace,
    triangles: &'a [Triangle],
    /// Where each starts in `PaintList::data`.
    in_hull_space: Vec<Option<u32>>,
    in_light: Vec<Option<u32>>,
}

impl<'a> HullWriter<'a> {
    fn new(space: &'a HullSpace, triangles: &'a [Triangle]) -> Self {
        Self { space, triangles, in_hull_space: vec![None; triangles.len()], in_light: vec![None; triangles.len()] }
    }

    fn place_texels(&mut self, tile: &mut Tile, on_mesh: &MeshTile, list: &mut PaintList) {
        let origin = self.space.origin.z;
        tile.faces = self.push_in_hull_space(&on_mesh.faces, list);
        tile.plane = (on_mesh.plane - DVec3::Z * origin).as_vec3().into();
        tile.heights = on_mesh.heights.map(|z| (z - origin) as f32);
        tile.chord_direction = on_mesh.chord_direction.as_vec2().into();
        tile.chords = on_mesh.chords;
        tile.least_step = on_mesh.least_step as f32;
        tile.face_error = on_mesh.face_error as f32;
    }

    /// As `block_run` in `shaders/paint/mesh_surface.wgsl` takes them.
    fn push_in_hull_space(&mut self, blocks: &Blocks, list: &mut PaintList) -> Run {
        let origin = self.space.origin;
        let header = list.indices.len();
        list.indices.resize(header + 2 * blocks.0.len(), 0);
        for (block, indices) in blocks.0.iter().enumerate() {
            let run = push_triangles(self.triangles, indices, &mut self.in_hull_space, list, |corner| corner - origin);
            list.indices[header + 2 * block..][..2].copy_from_slice(&[run.first, run.first + run.count]);
        }
        Run { first: header as u32, count: blocks.0.len() as u32 }
    }

    /// As a caster for the general painters. Returns its index.
    fn push_caster(&mut self, blocks: &Blocks, list: &mut PaintList) -> u32 {
        let mut indices = blocks.0.concat();
        indices.sort_unstable();
        indices.dedup();
        let space = self.space;
        let origin = space.in_light(space.origin);
        let place = |corner: DVec3| -> DVec3 { space.in_light(corner) - origin };
        let triangles = push_triangles(self.triangles, &indices, &mut self.in_light, list, place);
        list.push_caster(GpuCaster { kind: KIND_TRIANGLES, triangles, bound: space.unit as f32, ..Zeroable::zeroed() })
    }
}

/// Returns their run of `PaintList::indices`. `starts` has where those that are already written start in its data.
fn push_triangles(
    triangles: &[Triangle],
    indices: &[u32],
    starts: &mut [Option<u32>],
    list: &mut PaintList,
    place: impl Fn(DVec3) -> DVec3,
) -> Run {
    let first = list.indices.len() as u32;
    for &index in indices {
        let corners = triangles[index as usize].into_iter().map(|corner| place(corner).extend(0.0));
        let start = *starts[index as usize].get_or_insert_with(|| list.push_data(corners).first);
        list.indices.push(start);
    }
    Run { first, count: indices.len() as u32 }
}
