//! All the live slices. A slice lives for as long as each frame asks for it.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    allocator::Layout,
    budget::defer,
    entry::{CachedSlice, Context, SliceKey},
    packing::Packing,
    sleep::Sleep,
};
use crate::shadow::{
    caster_set::{Bodies, CasterSet},
    frame::Settings,
    geometry::viewpoint::Viewpoint,
    lookup::SliceMap,
    plan::Plan,
    slice::Slice,
    tier::kinds::Cause,
};

/// What this frame has asked of a slice.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Unused,
    Updated,
    /// It is as it was, so the last plan still describes it.
    Asleep,
}

pub(crate) struct Entry {
    pub slice: CachedSlice,
    /// If it has texels: its index among the plan's slices, and the map that reads them.
    pub published: Option<(usize, Arc<SliceMap>)>,
    this_frame: Use,
    sleep: Option<Sleep>,
}

pub(crate) struct SliceCache {
    packing: Packing,
    entries: BTreeMap<SliceKey, Box<Entry>>,
}

impl SliceCache {
    pub fn new(layout: Layout) -> Self {
        Self { packing: Packing::new(layout), entries: BTreeMap::new() }
    }

    pub fn get(&self, key: &SliceKey) -> Option<&Entry> {
        self.entries.get(key).map(Box::as_ref)
    }

    /// A slice's caster set, as of the last frame that updated it.
    pub fn last_set(&self, key: &SliceKey) -> Option<&CasterSet> {
        self.get(key).map(|entry| &entry.slice.set)
    }

    /// Makes a slice or brings it up to date. `view` is in the set's light frame. With `may_sleep`, which is what the
    /// set was made of and why it needs texels, the slice may fall asleep.
    pub fn update(
        &mut self,
        key: SliceKey,
        set: CasterSet,
        view: Viewpoint,
        context: &Context,
        may_sleep: Option<(Bodies, Cause)>,
    ) {
        let Some(entry) = self.entries.get_mut(&key) else {
            let slice = CachedSlice::new(set, view, context);
            self.entries.insert(key, Box::new(Entry { slice, published: None, this_frame: Use::Updated, sleep: None }));
            return;
        };
        let leeway = entry.slice.update(set, view, context);
        entry.this_frame = Use::Updated;
        entry.sleep = leeway
            .zip(may_sleep)
            .map(|(leeway, (bodies, cause))| Sleep::new(bodies, context.settings.light_speed, leeway, cause));
    }

    /// Keeps a sleeping slice as it is through this frame, unless something wakes it. `view` is in the world's axes.
    pub fn keep_asleep(
        &mut self,
        key: &SliceKey,
        bodies: Bodies,
        view: &Viewpoint,
        settings: &Settings,
    ) -> Option<(&CasterSet, Cause)> {
        let entry = self.entries.get_mut(key)?;
        let cause = entry.sleep.as_ref().filter(|sleep| sleep.holds_for(bodies, settings.light_speed))?.cause;
        let view = view.in_frame(bodies.receiver.centre(), entry.slice.set.light_from_world);
        if !entry.slice.covers(&view) {
            return None;
        }
        entry.slice.view = view;
        entry.slice.redraw = None;
        entry.this_frame = Use::Asleep;
        Some((&entry.slice.set, cause))
    }

    /// Drops the slices that this frame did not ask for, has redraws wait that are over the frame's budget, and places
    /// the rest in the atlas.
    pub fn schedule(&mut self, context: &Context, plan: &mut Plan) {
        let settings = context.settings;
        self.entries.retain(|_, entry| {
            if entry.this_frame == Use::Unused {
                self.packing.release(&mut entry.slice);
            }
            entry.this_frame != Use::Unused
        });
        let mut slices: Vec<&mut CachedSlice> = self.entries.values_mut().map(|entry| &mut entry.slice).collect();
        plan.stats.slices_waiting = defer(&mut slices, settings.texel_budget);
        for slice in &mut slices {
            slice.cut_pages(context);
        }
        self.packing.place(&mut slices, settings.resolution);
        plan.stats.bytes_used = Layout::bytes_of(self.packing.allocator.used);
        plan.stats.atlas_full = self.packing.is_full();
    }

    /// Writes the tiles of every slice that is due into the plan.
    pub fn bin(&mut self, settings: &Settings, plan: &mut Plan) {
        for entry in self.entries.values_mut() {
            entry.slice.bin(&mut plan.work, plan.time, settings);
        }
        plan.stats.slices_drawn = plan.work.jobs.len() as u32;
        plan.stats.texels_drawn = plan.work.texels();
    }

    /// Replaces the plan's slices, which are still the last frame's, and ends the frame.
    pub fn publish(&mut self, settings: &Settings, plan: &mut Plan) {
        let last = std::mem::replace(&mut plan.slices, Vec::with_capacity(self.entries.len()));
        let mut last = last.into_iter().enumerate();
        for (&key, entry) in &mut self.entries {
            let slice = &entry.slice;
            let is_unchanged = entry.this_frame == Use::Asleep && slice.redraw.is_none();
            entry.this_frame = Use::Unused;
            if is_unchanged
                && let Some((index, _)) = &mut entry.published
                && let Some((_, described)) = last.find(|(last_index, _)| last_index == index)
            {
                *index = plan.slices.len();
                plan.slices.push(Slice {
                    rectangles: slice.coverage.rectangles(&slice.view),
                    redrawn: false,
                    ..described
                });
                continue;
            }
            entry.published = None;
            if let (Some(fit), Some(rect), Some(drawn)) = (&slice.fit, slice.rect, &slice.drawn) {
                let fit = slice.paged.as_ref().map_or(*fit, |paged| paged.framed(fit));
                let root = slice.paged.as_ref().map(|paged| paged.directory.root_cells().corners);
                let map = SliceMap::new(&slice.set, slice.surface_of_texels(drawn), &fit, root, rect, plan.layout);
                plan.slices.push(Slice::describe(key, slice, drawn, &fit, rect, &map, settings.resolution));
                entry.published = Some((plan.slices.len() - 1, Arc::new(map)));
            }
        }
    }
}
