//! Writes one drawing of a slice into the paint list.

use glam::{DVec3, UVec2};

use super::{
    binner::Binner,
    grid::TileGrid,
    writer::{CasterWriter, Silhouettes},
};
use crate::shadow::{
    cache::allocator::{Rect, TILE},
    caster_set::CasterSet,
    fit::{detail::Detail, matrix::Fit},
    paint::{
        list::PaintList,
        structs::{Job, Run, rows},
    },
};

/// A slice to draw.
pub(crate) struct Drawing<'a> {
    pub set: &'a CasterSet,
    /// How closely each caster's shadow must be drawn.
    pub details: &'a [Detail],
    pub fit: &'a Fit,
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
    silhouettes: Silhouettes,
}

pub(crate) fn bin_slice(drawing: &Drawing, cache: &mut BinCache, list: &mut PaintList) {
    let &Drawing { set, details, fit, rect, pixel, keeps_unreached_tiles } = drawing;
    let grid = TileGrid::new(fit, rect.size);
    let origin = set.surface.origin(fit);
    let job = job(set, &grid, rect, origin, list);
    let writer = CasterWriter {
        list,
        origin,
        star: set.star,
        limb_darkening: set.limb_darkening,
        receiver_bound: set.bound(),
        pixel,
        last: std::mem::take(&mut cache.silhouettes),
        kept: Silhouettes::default(),
    };
    let mut binner = Binner::new(writer, grid, set.surface.extent(), &set.casters, details);
    set.surface.bin(&mut binner);
    let Binner { writer: CasterWriter { list, kept, .. }, reached, .. } = binner;

    let painter = set.surface.unreached_painter();
    for index in (0..reached.len()).filter(|&index| !reached[index]) {
        if !keeps_unreached_tiles || cache.reached[index] {
            let at = UVec2::new(index as u32 % rect.size.x, index as u32 / rect.size.x);
            list.push_tile(painter, at, &[], Run::default());
        }
    }
    list.jobs.push(job);
    *cache = BinCache { reached, silhouettes: kept };
}

fn job(set: &CasterSet, grid: &TileGrid, rect: Rect, origin: DVec3, list: &mut PaintList) -> Job {
    let source = set.surface.extent().source;
    Job {
        base_from_texel: rows(grid.base_from_texel, DVec3::ZERO),
        star_centre: (set.star.centre - origin).as_vec3().into(),
        star_radius: set.star.radius as f32,
        source: (DVec3::Z * source - origin).as_vec3().into(),
        base_scale: (1.0 - origin.z / source) as f32,
        corner: (rect.origin * TILE).into(),
        layer: rect.layer,
        limb_darkening: set.law_on_disc().map(|term| term.extend(0.0).as_vec4().into()),
        ..set.surface.job(origin, list)
    }
}
