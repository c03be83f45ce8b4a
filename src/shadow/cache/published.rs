//! The controller's *publish* step: describes a slice to the host, and keeps what its receivers need to read it.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{
    allocator::{Layout, Rect, TILE},
    content::Content,
    entry::{CachedSlice, SliceKey},
    radial::RadialSlice,
};
use crate::shadow::{
    caster_set::CasterSet,
    frame::Settings,
    geometry::patch::SQUARE,
    lookup::{Lookup, SliceMap, Strips},
    plan::Plan,
    shade::Shade,
    slice::Slice,
    tier::kinds::{Cause, Tier},
};

pub(super) struct Published {
    /// Among the plan's slices.
    pub index: usize,
    map: Arc<SliceMap>,
    /// As in a `Shade`.
    flat: bool,
    error: f64,
}

impl Published {
    /// Writes a slice over the one at `index` in the plan, whose lists it reuses. `None` if it has no texels.
    pub fn new(
        key: SliceKey,
        content: &Content,
        index: usize,
        last: Option<Self>,
        settings: &Settings,
        plan: &mut Plan,
    ) -> Option<Self> {
        if index == plan.slices.len() {
            plan.slices.push(Slice::blank());
        }
        let slice = &mut plan.slices[index];
        let (map, has_lost_edges) = match content {
            Content::Fitted(cached) => {
                let map = describe_fitted(slice, key, cached, settings, plan.layout)?;
                (map, cached.set.surface.loses_edges(&cached.set.casters) || cached.has_lost_triangles())
            }
            Content::Radial(radial) => (describe_radial(slice, key, radial), false),
        };
        // Half the budget is for drift. The other half grows with the square of the texels' size.
        let coarseness = (slice.resolution.min(1.0) * settings.resolution).powi(-2);
        let error = if has_lost_edges { 1.0 } else { (settings.error_budget / 2.0 * (1.0 + coarseness)).min(1.0) };

        let mut shared = last.map_or_else(|| Arc::new(map), |last| last.map);
        *Arc::make_mut(&mut shared) = map;
        Some(Self { index, map: shared, flat: content.set().is_flat(), error })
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
            lookup: Lookup::Sliced(self.map.clone(), offset.unwrap_or_default()),
        }
    }
}

/// Sets what all slices have, and empties their other lists. `drawn` is what the texels show.
fn describe(slice: &mut Slice, key: SliceKey, rect: Rect, drawn: &CasterSet) {
    SliceKey { camera: slice.camera, receiver: slice.receiver, part: slice.part, star: slice.star } = key;
    slice.layer = rect.layer;
    slice.origin = (rect.origin * TILE).into();
    slice.size = (rect.size * TILE).into();
    slice.casters.clear();
    slice.casters.extend(drawn.all_ids());
    slice.casters.sort_unstable();
    slice.casters.dedup();
    slice.planes.clear();
    slice.rectangles.clear();
}

fn describe_fitted(
    slice: &mut Slice,
    key: SliceKey,
    cached: &CachedSlice,
    settings: &Settings,
    layout: Layout,
) -> Option<SliceMap> {
    let (fit, rect, drawn) = (cached.fit.as_ref()?, cached.rect?, cached.drawn.as_ref()?);
    let fit = cached.paged.as_ref().map_or(*fit, |paged| paged.framed(fit));
    let root = cached.paged.as_ref().map(|paged| paged.directory.root_cells().corners);
    let surface = cached.surface_of_texels(drawn);
    let map = SliceMap::new(&cached.set, surface, &fit, root, rect, layout);

    describe(slice, key, rect, &drawn.set);
    if surface.as_mesh().is_some_and(|mesh| mesh.shades_itself) && !slice.casters.contains(&key.receiver) {
        slice.casters.insert(0, key.receiver);
    }
    let world_from_light = cached.set.light_from_world.transpose();
    let quads = surface.quads(&fit).into_iter().flatten();
    slice.planes.extend(quads.map(|quad| quad.map(|corner| <[f64; 3]>::from(world_from_light * corner))));
    cached.coverage.add_rectangles(&cached.view, &mut slice.rectangles);
    slice.flat = surface.blend().is_none();
    slice.on_mesh = surface.as_mesh().is_some();
    slice.radial = false;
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

    describe(slice, key, radial.rect, &radial.drawn);
    slice.planes.push(quad.map(Into::into));
    slice.rectangles.extend(shadows.iter().map(|shadow| shadow.rectangle));
    slice.flat = true;
    slice.on_mesh = false;
    slice.radial = true;
    slice.pages = None;
    slice.picture = map.picture_across(quad);
    slice.resolution = 1.0;
    slice.redrawn = radial.is_due;
    slice.reason = radial.reason;
    slice.drawn_at = radial.drawn_at;
    map
}
