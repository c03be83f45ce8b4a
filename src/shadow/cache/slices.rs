//! All the live slices. A slice lives for as long as each frame asks for it.

use std::collections::BTreeMap;

use super::{
    allocator::{Layout, TILE},
    budget::{defer, ration},
    content::Content,
    drawing::cut_all,
    entry::{CachedSlice, Context, SliceKey},
    packing::Packing,
    published::Published,
    radial::Shadows,
    redraw::Redraw,
    sleep::Sleep,
    successor::{Fate, Purpose, Successor},
};
use crate::shadow::{
    caster::Caster,
    caster_set::{Bodies, CasterSet, Earlier},
    frame::Settings,
    geometry::viewpoint::Viewpoint,
    plan::Plan,
    tier::{cpu_light::CpuLight, kinds::Cause},
};

/// What this frame has asked of a slice.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Unused,
    Updated,
    /// It is as it was, so the last plan still describes it.
    Asleep,
}

/// What every frame reads of a slice. The rest is boxed, since a sleeping slice needs little of it.
struct Entry {
    content: Content,
    /// Why its receiver needs texels. `None` if it is shared, and has no receiver of its own.
    cause: Option<Cause>,
    published: Option<Published>,
    this_frame: Use,
    sleep: Option<Sleep>,
    /// The list of its set before last.
    spare: Vec<Caster>,
}

pub(crate) struct SliceCache {
    packing: Packing,
    entries: BTreeMap<SliceKey, Entry>,
    successor: Option<Successor>,
    /// For the sets of receivers without a slice.
    spare: Vec<Caster>,
}

/// The fitted slices that this frame has updated.
fn awake(entries: &mut BTreeMap<SliceKey, Entry>) -> impl Iterator<Item = (SliceKey, &mut CachedSlice)> {
    let updated = entries.iter_mut().filter(|(_, entry)| entry.this_frame == Use::Updated);
    updated.filter_map(|(&key, entry)| Some((key, entry.content.fitted()?)))
}

impl SliceCache {
    pub fn new(layout: Layout) -> Self {
        Self { packing: Packing::new(layout), entries: BTreeMap::new(), successor: None, spare: Vec::new() }
    }

    /// How to read a slice, if it has texels, and whether any of its shadows is in view.
    pub(super) fn published(&self, key: &SliceKey) -> Option<(Option<&Published>, bool)> {
        self.entries.get(key).map(|entry| (entry.published.as_ref(), entry.content.is_needed()))
    }

    /// What the last frame that updated a slice has left for its next set.
    pub fn earlier(&mut self, key: &SliceKey) -> Earlier<'_> {
        match self.entries.get_mut(key) {
            Some(entry) => Earlier { set: Some(entry.content.set()), spare: Some(&mut entry.spare) },
            None => Earlier { set: None, spare: Some(&mut self.spare) },
        }
    }

    /// Makes a slice or brings it up to date. `view` is in the set's light frame. A receiver's `own` slice has what the
    /// set was made of, and why it needs texels.
    pub fn update(
        &mut self,
        key: SliceKey,
        mut set: CasterSet,
        view: Viewpoint,
        context: &Context,
        own: Option<(Bodies, Cause)>,
    ) {
        let cause = own.map(|(_, cause)| cause);
        let shadows = Shadows::of(&set, &view, context);
        let Some(entry) = self.entries.get_mut(&key) else {
            set.casters.shrink_to_fit();
            let content = Content::new(set, view, shadows, Redraw::New, &mut self.packing, context);
            let entry =
                Entry { content, cause, published: None, this_frame: Use::Updated, sleep: None, spare: Vec::new() };
            self.entries.insert(key, entry);
            return;
        };
        (entry.cause, entry.this_frame, entry.sleep) = (cause, Use::Updated, None);

        let reason = match (&mut entry.content, &shadows) {
            (Content::Radial(slice), Some(shadows)) => {
                let Some(reason) = slice.outdated_by(&set, shadows, context) else {
                    (slice.shadows, slice.is_due) = (*shadows, false);
                    entry.spare = std::mem::replace(&mut slice.set, set).into_spare();
                    return;
                };
                Some(reason)
            }
            (Content::Radial(_), None) => Some(Redraw::CastersChanged),
            (Content::Fitted(_), Some(shadows)) if self.packing.allocator.find(shadows.size(context)).is_some() => {
                Some(Redraw::CastersChanged)
            }
            (Content::Fitted(_), _) => None,
        };
        let (None, Content::Fitted(slice)) = (reason, &mut entry.content) else {
            entry.content.release(&mut self.packing);
            entry.content = Content::new(set, view, shadows, reason.unwrap_or(Redraw::New), &mut self.packing, context);
            return;
        };

        if let Some(mut next) = self.successor.take_if(|next| next.key == key) {
            match next.fate(slice, &mut set) {
                Fate::Waits => self.successor = Some(next),
                Fate::IsOfNoUse => self.packing.release(&mut next.slice),
                Fate::TakesOver => self.packing.release(&mut std::mem::replace(&mut **slice, next.slice)),
            }
        } else if self.successor.is_none()
            && !self.packing.is_full()
            && let Some((surface, frames)) = set.surface.forecast(&slice.set.surface)
        {
            let ahead = CasterSet { surface, ..set.clone() };
            self.successor = Successor::new(key, ahead, view, Purpose::Ahead(frames), &mut self.packing, context);
        }
        let last = std::mem::replace(&mut slice.set, set);
        if let Some(leeway) = slice.update(&last, view, context).filter(|_| slice.share == 1.0) {
            entry.sleep = own.map(|(bodies, _)| Sleep::new(bodies, &slice.set, context.settings.light_speed, leeway));
        }
        entry.spare = last.into_spare();
    }

    /// Keeps a sleeping slice as it is through this frame, unless something wakes it. `view` is in the world's axes.
    /// Returns the ids of its casters.
    pub fn keep_asleep(
        &mut self,
        key: &SliceKey,
        bodies: Bodies,
        view: &Viewpoint,
        settings: &Settings,
    ) -> Option<&[u64]> {
        let entry = self.entries.get_mut(key)?;
        let sleep = entry.sleep.as_ref().filter(|sleep| sleep.holds_for(bodies, settings.light_speed))?;
        let slice = entry.content.fitted()?;
        let view = view.in_frame(bodies.receiver.centre(), slice.set.light_from_world);
        if !slice.covers(&view) {
            return None;
        }
        entry.this_frame = Use::Asleep;
        if slice.coverage.has_rectangles() {
            (slice.view, entry.this_frame) = (view, Use::Updated);
        }
        Some(&sleep.casters)
    }

    /// Drops the slices that this frame did not ask for, has redraws wait that are over the frame's budget, and places
    /// the rest in the atlas.
    pub fn schedule(&mut self, context: &Context, plan: &mut Plan) {
        let settings = context.settings;
        self.entries.retain(|_, entry| {
            if entry.this_frame == Use::Unused {
                entry.content.release(&mut self.packing);
            }
            entry.this_frame != Use::Unused
        });
        let mut is_wanted = |next: &Successor| -> bool {
            let live = self.entries.get_mut(&next.key).and_then(|entry| entry.content.fitted());
            live.is_some_and(|live| next.is_wanted_by(live))
        };
        if let Some(mut orphan) = self.successor.take_if(|next| !is_wanted(next)) {
            self.packing.release(&mut orphan.slice);
        }
        let keeps_limit = self.start_sharpening(context);
        let mut due: Vec<&mut CachedSlice> =
            awake(&mut self.entries).map(|(_, slice)| slice).filter(|slice| slice.redraw.is_some()).collect();
        plan.stats.slices_waiting = defer(&mut due, settings.texel_budget);
        cut_all(due.iter_mut().map(|slice| &mut **slice), context);
        let limit = settings.paint_limit.filter(|_| keeps_limit);
        let spare =
            limit.map_or(u64::MAX, |limit| limit.saturating_sub(ration(&mut due, limit, &self.packing, context)));
        let unplaced = self.packing.place(&mut due, settings.resolution);
        if unplaced > 0.0 || self.packing.has_room_again() {
            self.make_room(unplaced, settings.resolution);
        }
        plan.stats.slices_coarse = awake(&mut self.entries).filter(|(_, slice)| slice.share < 1.0).count() as u32;
        if let Some(work) = self.successor.as_mut().and_then(|next| next.take_work(spare)) {
            plan.work = work;
        }
        plan.stats.bytes_used = Layout::bytes_of(self.packing.allocator.used);
        plan.stats.atlas_full = self.packing.is_full();
    }

    /// Packs the atlas anew, if that is worth it. `unplaced` is as from `Packing::place`.
    fn make_room(&mut self, unplaced: f64, resolution: f64) {
        let mut all: Vec<&mut CachedSlice> =
            self.entries.values_mut().filter_map(|entry| entry.content.fitted()).collect();
        if self.packing.is_worth_repacking(&all, unplaced) {
            self.packing.repack(&mut all, resolution);
            for entry in self.entries.values_mut() {
                (entry.this_frame, entry.sleep) = (Use::Updated, None);
            }
        }
    }

    /// Takes the coarse slices that are at rest, the worst first. Those that are small enough are redrawn at once, and
    /// the first that is not gets the successor. Returns whether this frame can keep to the limit.
    fn start_sharpening(&mut self, context: &Context) -> bool {
        let has_limit = context.settings.paint_limit.is_some();
        let is_at_rest = |slice: &CachedSlice| -> bool { slice.share < 1.0 && (!has_limit || slice.is_at_rest()) };
        let mut coarse: Vec<(SliceKey, &mut CachedSlice)> =
            awake(&mut self.entries).filter(|(_, slice)| is_at_rest(slice)).collect();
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
        plan.stats.slices_drawn = plan.work.jobs.len() as u32;
        for entry in self.entries.values_mut().filter(|entry| entry.this_frame == Use::Updated) {
            let jobs = plan.work.jobs.len();
            match &mut entry.content {
                Content::Fitted(slice) => slice.bin(&mut plan.work, context),
                Content::Radial(slice) if slice.is_due => slice.bin(&mut plan.work, context),
                Content::Radial(_) => {}
            }
            plan.stats.slices_drawn += u32::from(plan.work.jobs.len() > jobs);
        }
        plan.stats.texels_drawn = plan.work.texels();
    }

    /// Brings the plan's slices, which are still the last frame's, up to date. It adds the shade of each receiver that
    /// has a slice of its own, and ends the frame.
    pub fn publish(&mut self, settings: &Settings, cpu: &mut CpuLight, plan: &mut Plan) {
        let mut count = 0;
        for (&key, entry) in &mut self.entries {
            let is_in_place = entry.published.as_ref().is_none_or(|published| published.index == count);
            if entry.this_frame != Use::Asleep || !is_in_place {
                entry.published = Published::new(key, &entry.content, count, entry.published.take(), settings, plan);
            }
            entry.this_frame = Use::Unused;
            count += usize::from(entry.published.is_some());

            let Some(cause) = entry.cause else { continue };
            match &entry.published {
                Some(published) => plan.shades.push(published.shade(key, cause, None)),
                None if entry.content.is_needed() => plan.shades.push(cpu.without_room(key, entry.content.set())),
                None => {}
            }
        }
        plan.slices.truncate(count);
    }
}
