//! All the live slices. A slice lives for as long as each frame asks for it.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    allocator::{Layout, TILE},
    budget::{defer, ration},
    entry::{CachedSlice, Context, SliceKey},
    packing::Packing,
    sleep::Sleep,
    successor::{Fate, Purpose, Successor},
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
    successor: Option<Successor>,
}

impl SliceCache {
    pub fn new(layout: Layout) -> Self {
        Self { packing: Packing::new(layout), entries: BTreeMap::new(), successor: None }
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
        mut set: CasterSet,
        view: Viewpoint,
        context: &Context,
        may_sleep: Option<(Bodies, Cause)>,
    ) {
        let Some(entry) = self.entries.get_mut(&key) else {
            let slice = CachedSlice::new(set, view, context);
            self.entries.insert(key, Box::new(Entry { slice, published: None, this_frame: Use::Updated, sleep: None }));
            return;
        };
        if let Some(mut next) = self.successor.take_if(|next| next.key == key) {
            match next.fate(&entry.slice, &mut set) {
                Fate::Waits => self.successor = Some(next),
                Fate::IsOfNoUse => self.packing.release(&mut next.slice),
                Fate::TakesOver => self.packing.release(&mut std::mem::replace(&mut entry.slice, next.slice)),
            }
        } else if self.successor.is_none()
            && !self.packing.is_full()
            && let Some((surface, frames)) = set.surface.forecast(&entry.slice.set.surface)
        {
            let ahead = CasterSet { surface, ..set.clone() };
            self.successor = Successor::new(key, ahead, view, Purpose::Ahead(frames), &mut self.packing, context);
        }
        let leeway = entry.slice.update(set, view, context).filter(|_| entry.slice.share == 1.0);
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
        let is_wanted =
            |next: &Successor| self.entries.get(&next.key).is_some_and(|live| next.is_wanted_by(&live.slice));
        if let Some(mut orphan) = self.successor.take_if(|next| !is_wanted(next)) {
            self.packing.release(&mut orphan.slice);
        }
        let keeps_limit = self.start_sharpening(context);
        let mut slices: Vec<&mut CachedSlice> = self.entries.values_mut().map(|entry| &mut entry.slice).collect();
        plan.stats.slices_waiting = defer(&mut slices, settings.texel_budget);
        for slice in &mut slices {
            slice.cut_pages(context);
        }
        let limit = settings.paint_limit.filter(|_| keeps_limit);
        let spare =
            limit.map_or(u64::MAX, |limit| limit.saturating_sub(ration(&mut slices, limit, &self.packing, context)));
        self.packing.place(&mut slices, settings.resolution);
        plan.stats.slices_coarse = slices.iter().filter(|slice| slice.share < 1.0).count() as u32;
        if let Some(work) = self.successor.as_mut().and_then(|next| next.take_work(spare)) {
            plan.work = work;
        }
        plan.stats.bytes_used = Layout::bytes_of(self.packing.allocator.used);
        plan.stats.atlas_full = self.packing.is_full();
    }

    /// Takes the coarse slices that are at rest, the worst first. Those that are small enough are redrawn at once, and
    /// the first that is not gets the successor. Returns whether this frame can keep to the limit.
    fn start_sharpening(&mut self, context: &Context) -> bool {
        let has_limit = context.settings.paint_limit.is_some();
        let is_at_rest = |slice: &CachedSlice| -> bool { slice.share < 1.0 && (!has_limit || slice.is_at_rest()) };
        let slices = self.entries.iter_mut().map(|(&key, entry)| (key, &mut entry.slice));
        let mut coarse: Vec<(SliceKey, &mut CachedSlice)> = slices.filter(|(_, slice)| is_at_rest(slice)).collect();
        // Error grows with the square of the texels' size, and shows in proportion to the pixels.
        let harm = |slice: &CachedSlice| -> f64 { slice.coverage.pixels / slice.share.powi(2) };
        coarse.sort_by(|(_, a), (_, b)| harm(b).total_cmp(&harm(a)));

        let mut spare = context.settings.paint_limit.map_or(f64::INFINITY, |limit| limit as f64 / 2.0);
        for (key, slice) in coarse {
            let tiles = slice.rect.map_or(0, |rect| rect.size.element_product());
            let texels = f64::from(tiles * TILE * TILE) / slice.share.powi(2);
            if texels <= spare {
                spare -= texels;
                slice.resize(1.0);
            } else if self.successor.is_none() {
                let set = slice.set.clone();
                self.successor = Successor::new(key, set, slice.view, Purpose::Sharper, &mut self.packing, context);
                if self.successor.is_none() {
                    // The atlas has no room for two, so it is sharpened in its own place, whatever the limit.
                    slice.resize(1.0);
                    return false;
                }
            }
        }
        true
    }

    /// Writes the tiles of every slice that is due into the plan.
    pub fn bin(&mut self, context: &Context, plan: &mut Plan) {
        for entry in self.entries.values_mut() {
            entry.slice.bin(&mut plan.work, context);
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
