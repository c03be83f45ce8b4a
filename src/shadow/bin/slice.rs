//! Writes one drawing of a slice into the paint list.

use glam::{DMat3, DVec3, UVec2};

use super::{
    binner::{Binner, PlainSlice},
    grid::{TileGrid, plain_tile},
    pages::bin_pages,
    writer::{CasterWriter, Silhouettes},
};
use crate::shadow::{
    cache::allocator::Rect,
    caster::dust::{choose_layers, layer_of_intricate},
    caster_set::CasterSet,
    fit::{detail::Detail, matrix::Fit},
    pages::{directory::Directory, paging::Pages, seating::Painted},
    paint::{
        content::Content,
        list::PaintList,
        structs::{Job, rows},
    },
};

/// A slice to draw.
pub(crate) struct Drawing<'a> {
    pub set: &'a CasterSet,
    /// How closely each caster's shadow must be drawn.
    pub details: &'a [Detail],
    pub fit: &'a Fit,
    pub pages: Option<(&'a Pages, &'a Directory)>,
    pub rect: Rect,
    /// The length of a pixel at the receiver.
    pub pixel: f64,
    /// Whether tiles that no caster reaches, now or in the last drawing, still hold the right light.
    pub keeps_unreached_tiles: bool,
}

/// What one drawing of a slice leaves for the next.
#[derive(Default)]
pub(crate) struct BinCache {
    /// Row by row, whether a caster reached each tile.
    reached: Vec<bool>,
    /// For a slice without pages, and for one with them: what its tiles hold.
    contents: Vec<Option<Content>>,
    pub painted: Painted,
    silhouettes: Silhouettes,
}

impl BinCache {
    /// Has the next drawing paint every tile that a caster reaches.
    pub fn forget_contents(&mut self) {
        self.contents.clear();
        self.painted = Painted::default();
    }
}

pub(crate) fn bin_slice(drawing: &Drawing, cache: &mut BinCache, list: &mut PaintList) {
    let &Drawing { set, details, fit, pages, rect, pixel, .. } = drawing;
    let grid = TileGrid::new(fit, rect.size);
    let origin = set.surface.origin(fit);
    let base_from_place = match pages {
        // A page's places count from the focus already.
        Some(_) => DMat3 { z_axis: DVec3::Z, ..fit.square_from_base.inverse() },
        None => grid.base_from_texel,
    };
    let mut job = job(set, base_from_place, rect, origin, list);
    // Where no penumbra widens by enough to show from a volume's middle to its ends, one plane will do.
    if details.iter().all(|detail| set.bound() * set.star.sin_from_origin() < 0.5 * detail.tolerance) {
        job.depths = [0.0; 2];
    }
    let mut writer = CasterWriter {
        list,
        origin,
        star: set.star,
        limb_darkening: set.limb_darkening,
        receiver_bound: set.bound(),
        pixel,
        last: std::mem::take(&mut cache.silhouettes),
        kept: Silhouettes::default(),
    };
    let mut is_used = vec![pages.is_none(); set.casters.len()];
    for &index in pages.iter().flat_map(|(pages, _)| &pages.tiles).flat_map(|tile| &tile.casters) {
        is_used[index] = true;
    }
    let mut dust_layers = choose_layers(&set.casters, |caster| set.surface.dust_penumbra(caster));
    for (index, caster) in set.casters.iter().enumerate().filter(|&(index, _)| is_used[index]) {
        let known = &mut writer.last.outlines;
        let of_intricate = || layer_of_intricate(caster, set.surface.dust_penumbra(caster), details[index], known);
        dust_layers[index] = dust_layers[index].or_else(of_intricate);
    }
    let mut binner =
        Binner::new(writer, set.surface.extent(), &set.casters, details, &dust_layers, |index| is_used[index]);

    if let Some((pages, directory)) = pages {
        bin_pages(pages, directory, rect, &mut cache.painted, &mut binner);
    } else {
        let contents = if drawing.keeps_unreached_tiles { &cache.contents[..] } else { &[] };
        set.surface.bin(&mut binner, PlainSlice { grid, corner: rect.origin, contents });
        cache.painted = Painted::default();
        cache.contents = vec![None; rect.size.element_product() as usize];
        for &(at, content) in &binner.reached {
            cache.contents[(at.y * rect.size.x + at.x) as usize] = content;
        }
        cache.reached = push_unreached_tiles(drawing, &binner.reached, &cache.reached, binner.writer.list);
    }
    binner.writer.list.jobs.push(job);
    cache.silhouettes = binner.writer.kept;
}

/// Returns, row by row, whether each tile is among `reached`. `before` is that from the last drawing.
fn push_unreached_tiles(
    drawing: &Drawing,
    reached: &[(UVec2, Option<Content>)],
    before: &[bool],
    list: &mut PaintList,
) -> Vec<bool> {
    let Rect { origin, size, .. } = drawing.rect;
    let mut is_reached = vec![false; size.element_product() as usize];
    for (at, _) in reached {
        is_reached[(at.y * size.x + at.x) as usize] = true;
    }
    let painter = drawing.set.surface.unreached_painter();
    for index in (0..is_reached.len()).filter(|&index| !is_reached[index]) {
        if !drawing.keeps_unreached_tiles || before[index] {
            list.push_tile(painter, plain_tile(origin, UVec2::new(index as u32 % size.x, index as u32 / size.x)));
        }
    }
    is_reached
}

fn job(set: &CasterSet, base_from_place: DMat3, rect: Rect, origin: DVec3, list: &mut PaintList) -> Job {
    let source = set.surface.extent().source;
    let star_sin = set.star.sin_from_origin().min(0.999);
    Job {
        base_from_place: rows(base_from_place, DVec3::ZERO),
        star_centre: (set.star.centre - origin).as_vec3().into(),
        star_radius: set.star.radius as f32,
        star_tangent: (star_sin / (1.0 - star_sin * star_sin).sqrt()) as f32,
        source: (DVec3::Z * source - origin).as_vec3().into(),
        base_scale: (1.0 - origin.z / source) as f32,
        layer: rect.layer,
        limb_darkening: set.law_on_disc().map(|term| term.extend(0.0).as_vec4().into()),
        ..set.surface.job(origin, list)
    }
}
