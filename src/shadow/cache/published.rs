//! The controller's *publish* step: describes a slice to the host, and keeps what its receivers need to read it.

use glam::{DVec2, DVec3, DVec4};

use super::{
    allocator::{Layout, Rect, TILE},
    content::Content,
    entry::{CachedSlice, SliceKey},
    radial::RadialSlice,
    traced::TracedSlice,
};
use crate::shadow::{
    fit::matrix::Fit,
    frame::Settings,
    geometry::patch::SQUARE,
    lookup::{Lookup, SliceMap, Strips},
    paint::trace_list::BLOCK,
    plan::Plan,
    shade::Shade,
    slice::Slice,
    tier::kinds::{Cause, Tier},
};

pub(super) struct Published {
    /// Among the plan's slices.
    pub index: usize,
    /// As in a `Shade`.
    flat: bool,
    error: f64,
    /// As in its `Slice`.
    redrawn: bool,
}

impl Published {
    /// Writes a slice over the one at `index` in the plan, whose lists it reuses. `None` if it has no texels.
    pub fn new(key: SliceKey, content: &Content, index: usize, settings: &Settings, plan: &mut Plan) -> Option<Self> {
        let slice = &mut plan.slices[index];
        let (map, has_lost_edges) = match content {
            Content::Fitted(cached) => {
                let map = describe_fitted(slice, key, cached, settings, plan.layout)?;
                (map, cached.set.surface.loses_edges(&cached.set.casters) || cached.has_lost_triangles())
            }
            Content::Radial(radial) => (describe_radial(slice, key, radial), false),
            Content::Traced(traced) => (describe_traced(slice, key, traced, settings), false),
        };
        // Half the budget is for drift. The other half grows with the square of the texels' size.
        let coarseness = (slice.resolution.min(1.0) * settings.resolution).powi(-2);
        let error = if has_lost_edges { 1.0 } else { (settings.error_budget / 2.0 * (1.0 + coarseness)).min(1.0) };

        plan.maps[index] = map;
        Some(Self { index, flat: content.set().is_some_and(|set| set.is_flat()), error, redrawn: slice.redrawn })
    }

    /// For a frame in which the slice stays as it is.
    pub fn keep(&mut self, plan: &mut Plan) {
        if std::mem::take(&mut self.redrawn) {
            plan.slices[self.index].redrawn = false;
        }
    }

    /// The light on a receiver that reads it. One that shares it has its `offset` from the slice's centre.
    pub fn shade(&self, key: SliceKey, cause: Cause, offset: Option<DVec3>) -> Shade {
        let SliceKey { camera, receiver, part, star } = key;
        Shade {
            camera,
            receiver,
            part,
            star,
            tier: if offset.is_some() { Tier::Shared } else { Tier::Own },
            cause,
            light: None,
            slice: Some(self.index),
            flat: self.flat,
            error: self.error,
            lookup: Lookup::Sliced(self.index, offset.unwrap_or_default()),
        }
    }
}

fn place(slice: &mut Slice, rect: Rect) {
    slice.layer = rect.layer;
    slice.origin = (rect.origin * TILE).into();
    slice.size = (rect.size * TILE).into();
}

/// Sets what all slices have, and clears what only some do. `casters` are those that the texels show.
fn describe(slice: &mut Slice, key: SliceKey, rect: Rect, casters: impl Iterator<Item = u64>) {
    SliceKey { camera: slice.camera, receiver: slice.receiver, part: slice.part, star: slice.star } = key;
    place(slice, rect);
    slice.casters.clear();
    slice.casters.extend(casters);
    slice.casters.sort_unstable();
    slice.casters.dedup();
    slice.planes.clear();
    slice.rectangles.clear();
    (slice.flat, slice.on_mesh, slice.radial, slice.traced, slice.unfiltered, slice.pages) = Default::default();
}

fn describe_fitted(
    slice: &mut Slice,
    key: SliceKey,
    cached: &CachedSlice,
    settings: &Settings,
    layout: Layout,
) -> Option<SliceMap> {
    let (fit, rect, drawn) = cached.texels()?;
    let fit = Fit { focus: fit.focus + cached.carried, ..*fit };
    let fit = cached.paged.as_ref().map_or(fit, |paged| paged.framed(&fit));
    let root = cached.paged.as_ref().map(|paged| paged.directory.root_cells().corners);
    let surface = cached.surface_of_texels(drawn);
    let map = SliceMap::new(&cached.set, surface, &fit, root, rect, layout);

    describe(slice, key, rect, drawn.set.all_ids());
    if surface.as_mesh().is_some_and(|mesh| mesh.shades_itself) && !slice.casters.contains(&key.receiver) {
        slice.casters.insert(0, key.receiver);
    }
    let world_from_light = cached.set.light_from_world.transpose();
    let quads = surface.quads(&fit).into_iter().flatten();
    slice.planes.extend(quads.map(|quad| quad.map(|corner| <[f64; 3]>::from(world_from_light * corner))));
    cached.coverage.add_rectangles(&cached.view, &mut slice.rectangles);
    slice.flat = surface.blend().is_none();
    slice.on_mesh = surface.as_mesh().is_some();
    slice.pages = cached.paged.as_ref().map(|paged| paged.directory.tiles);
    slice.picture = map.picture();
    slice.resolution = cached.share_of_texels(settings.resolution, rect.size);
    slice.redrawn = cached.redraw.is_some();
    slice.reason = drawn.reason;
    slice.drawn_at = drawn.time;
    Some(map)
}

fn describe_radial(slice: &mut Slice, key: SliceKey, radial: &RadialSlice) -> SliceMap {
    let shadows = radial.shadows.as_slice();
    let axes = shadows.iter().map(|shadow| shadow.axis);
    let strips = Strips { texels: radial.strip_texels(), reach: radial.reach, depths: radial.depth_range() };
    let map = SliceMap::radial(&radial.set, axes, strips, radial.rect);

    // It is shown on the star's side of the receiver, around all its shadows.
    let low = shadows.iter().map(|shadow| shadow.axis - shadow.radius).fold(DVec2::INFINITY, DVec2::min);
    let high = shadows.iter().map(|shadow| shadow.axis + shadow.radius).fold(DVec2::NEG_INFINITY, DVec2::max);
    let extent = radial.set.surface.extent();
    let corner = |side: DVec2| -> DVec3 {
        let base = (low + high + side * (high - low)) / 2.0;
        radial.set.light_from_world.transpose() * extent.point(base, extent.bound)
    };
    let quad = SQUARE.map(corner);

    describe(slice, key, radial.rect, radial.drawn.all_ids());
    slice.planes.push(quad.map(Into::into));
    slice.rectangles.extend(shadows.iter().map(|shadow| shadow.rectangle));
    slice.flat = true;
    slice.radial = true;
    slice.picture = map.picture_across(quad);
    slice.resolution = 1.0;
    slice.redrawn = radial.is_due;
    slice.reason = radial.reason;
    slice.drawn_at = radial.drawn_at;
    map
}

fn describe_traced(slice: &mut Slice, key: SliceKey, traced: &TracedSlice, settings: &Settings) -> SliceMap {
    let (window, reading, on_mesh) = (traced.window(), &traced.reading, traced.tracing.is_on_faces());
    let (size, unfiltered) = (window.blocks() * BLOCK, !traced.tracing.needs_filter && traced.scale() == 1.0);
    let world_from_light = reading.light_from_world.transpose() / traced.tracing.bound();
    let in_world = |row: DVec4| -> DVec4 { (world_from_light * row.truncate()).extend(row.w) };
    let map = SliceMap::traced(window.rows.map(in_world), reading.far_light, traced.rect, size, unfiltered);

    // A battle redraws hundreds in each frame, and each list that it writes is a cache miss.
    if traced.has_new_lists {
        describe(slice, key, traced.rect, traced.tracing.caster_ids());
        slice.rectangles.push([0, 0, reading.picture[0], reading.picture[1]]);
    }
    place(slice, traced.rect);
    slice.size = size.into();
    slice.planes.clear();
    slice.planes.push(window.corners().map(|corner| traced.in_world(corner).into()));
    (slice.on_mesh, slice.traced, slice.unfiltered) = (on_mesh, true, unfiltered);
    slice.picture = map.picture();
    slice.resolution = traced.scale() / settings.resolution;
    slice.redrawn = traced.is_due;
    slice.reason = traced.reason;
    slice.drawn_at = traced.drawn_at;
    map
}
