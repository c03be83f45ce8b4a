//! All the live slices. A slice lives for as long as each frame asks for it.

mod publish;

use std::hint::black_box;

use glam::DVec2;

use super::{
    allocator::{Layout, TILE},
    allowance::Allowance,
    budget::{defer, ration, ration_traced, sharpen_traced},
    content::Content,
    drawing::cut_all,
    entry::{CachedSlice, Context, SliceKey},
    packing::Packing,
    published::Published,
    radial::Shadows,
    redraw::Redraw,
    sleep::Sleep,
    sorted::SortedMap,
    successor::{Fate, Purpose, Successor},
    traced::{Shared, TracedSlice},
};
use crate::shadow::{
    caster::Caster,
    caster_set::{Bodies, CasterSet, Earlier},
    frame::Settings,
    geometry::viewpoint::Viewpoint,
    plan::Plan,
    tier::{cpu_light::CpuLight, kinds::Cause},
    traced::{
        stage::{Stage, smallest_pixel},
        tracing::Untraced,
    },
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
    sleep: Sleep,
    /// The list of its set before last.
    spare: Vec<Caster>,
}

impl Entry {
    fn new(content: Content, cause: Option<Cause>) -> Self {
        Self { content, cause, published: None, this_frame: Use::Updated, sleep: Sleep::default(), spare: Vec::new() }
    }
}

pub(crate) struct SliceCache {
    packing: Packing,
    /// That of the traced slices.
    allowance: Allowance,
    entries: SortedMap<SliceKey, Entry>,
    successor: Option<Successor>,
    /// For the sets of receivers without a slice.
    spare: Vec<Caster>,
    /// Scratch space: the last and the new index of slices in the plan.
    moves: Vec<[usize; 2]>,
}

/// The fitted slices that this frame has updated.
fn awake(entries: &mut SortedMap<SliceKey, Entry>) -> impl Iterator<Item = (SliceKey, &mut CachedSlice)> {
    let updated = entries.iter_mut().filter(|(_, entry)| entry.this_frame == Use::Updated);
    updated.filter_map(|(key, entry)| Some((key, entry.content.fitted()?)))
}

impl SliceCache {
    pub fn new(layout: Layout) -> Self {
        Self {
            packing: Packing::new(layout),
            allowance: Allowance::default(),
            entries: SortedMap::new(),
            successor: None,
            spare: Vec::new(),
            moves: Vec::new(),
        }
    }

    /// Has the processor fetch the traced slices. Drawing the last frame has pushed them out of its caches, and in one
    /// tight loop it waits for many at once.
    pub fn read_ahead(&mut self) {
        for entry in self.entries.values_mut().filter(|entry| !entry.sleep.is_on()) {
            black_box(entry.content.traced().map(|slice| (slice.rect, slice.tracing.bound())));
        }
    }

    /// How to read a slice, if it has texels, and whether any of its shadows is in view.
    pub(super) fn published(&self, key: &SliceKey) -> Option<(Option<&Published>, bool)> {
        self.entries.get(key).map(|entry| (entry.published.as_ref(), entry.content.is_needed()))
    }

    /// What the last frame that updated a slice has left for its next set.
    pub fn earlier(&mut self, key: &SliceKey) -> Earlier<'_> {
        match self.entries.get_mut(key) {
            Some(entry) => Earlier { set: entry.content.set(), spare: Some(&mut entry.spare) },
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
            self.entries.insert(key, Entry::new(content, cause));
            return;
        };
        (entry.cause, entry.this_frame) = (cause, Use::Updated);
        entry.sleep.end();

        let reason = match (&mut entry.content, &shadows) {
            (Content::Radial(slice), Some(shadows)) => {
                let Some(reason) = slice.outdated_by(&set, shadows, context) else {
                    (slice.shadows, slice.is_due) = (*shadows, false);
                    entry.spare = std::mem::replace(&mut slice.set, set).into_spare();
                    return;
                };
                Some(reason)
            }
            (Content::Radial(_), None) | (Content::Traced(_), _) => Some(Redraw::CastersChanged),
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
        let rest = slice.update(&last, view, context).filter(|_| slice.share == 1.0);
        if let Some((rest, (bodies, _))) = rest.zip(own) {
            entry.sleep.begin(bodies, slice.set.all_ids(), context.settings.light_speed, rest);
        }
        entry.spare = last.into_spare();
    }

    /// Gives a mesh a traced slice, or brings that up to date. Returns false if it needs another kind of slice.
    pub fn trace(&mut self, key: SliceKey, stage: &Stage, cpu: &mut CpuLight, context: &Context) -> bool {
        let shared = Shared { packing: &mut self.packing, allowance: &mut self.allowance, cpu, context };
        let mut known = self.entries.get_mut(&key);
        if let Some(entry) = &mut known
            && let Some(slice) = entry.content.traced()
        {
            let outcome = slice.update(stage, true, shared);
            entry.sleep.end();
            if let Ok(true) = outcome
                && let Some(rest) = slice.rest(stage)
            {
                entry.sleep.begin(stage.bodies, stage.caster_ids(), context.settings.light_speed, rest);
            }
            if let Ok(is_as_published) = outcome {
                entry.this_frame = if is_as_published { Use::Asleep } else { Use::Updated };
                entry.cause = Some(stage.cause());
            }
            return !matches!(outcome, Err(Untraced::Unsuited));
        }
        // A picture that is larger than a layer keeps its exact pages until those have to be cut again.
        let drawn = known.as_mut().and_then(|entry| entry.content.fitted()?.drawn.as_ref());
        let may_shrink = drawn.is_some_and(|drawn| drawn.reason != Redraw::New);
        let mut slice = TracedSlice::new();
        if let Err(untraced) = slice.update(stage, may_shrink, shared) {
            return matches!(untraced, Untraced::OutOfSight);
        }
        let entry = Entry::new(Content::Traced(Box::new(slice)), Some(stage.cause()));
        match known {
            Some(known) => std::mem::replace(known, entry).content.release(&mut self.packing),
            None => self.entries.insert(key, entry),
        }
        true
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
        let sleep = &entry.sleep;
        let slid = sleep.slid_for(bodies, settings.light_speed)?;
        if let Some(pictures) = &sleep.pictures {
            let pixel = smallest_pixel(view, view.eye_from(bodies.receiver.centre()), bodies.receiver.bound());
            let holds = pictures.size == view.size() && pictures.pixels.contains(&pixel);
            return holds.then(|| entry.this_frame = Use::Asleep).map(|()| &sleep.casters[..]);
        }
        let slice = entry.content.fitted()?;
        let view = view.in_frame(bodies.receiver.centre(), slice.set.light_from_world);
        if !slice.covers(&view) {
            return None;
        }
        entry.this_frame = Use::Asleep;
        slice.carried = slid;
        if slice.coverage.has_rectangles() || slid != DVec2::ZERO {
            (slice.view, entry.this_frame) = (view, Use::Updated);
        }
        Some(&sleep.casters)
    }

    /// Drops the slices that this frame did not ask for, has redraws wait that are over the frame's budget, and places
    /// the rest in the atlas.
    pub fn schedule(&mut self, context: &Context, plan: &mut Plan) {
        let settings = context.settings;
        self.entries.settle(|entry| {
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
        let (mut due, mut traced): (Vec<&mut CachedSlice>, Vec<&mut TracedSlice>) = Default::default();
        for entry in self.entries.values_mut().filter(|entry| entry.this_frame == Use::Updated) {
            match &mut entry.content {
                Content::Fitted(slice) if slice.redraw.is_some() => due.push(slice),
                Content::Traced(slice) if slice.share < 1.0 || (slice.is_due && settings.paint_limit.is_some()) => {
                    traced.push(slice);
                }
                _ => {}
            }
        }
        // Each kind has an allowance of its own, so that neither can starve the other.
        plan.stats.slices_waiting = defer(&mut due, settings) + std::mem::take(&mut self.allowance).waiting;
        cut_all(due.iter_mut().map(|slice| &mut **slice), context);
        let limit = settings.paint_limit.filter(|_| keeps_limit);
        let spare = limit.map_or(u64::MAX, |limit| {
            let fitted = due.iter().map(|slice| slice.texels_due(self.packing.most_tiles(slice), context)).sum();
            let left = limit.saturating_sub(ration_traced(&mut traced, limit, fitted));
            left.saturating_sub(ration(&mut due, left, &self.packing, context))
        });
        let spare = sharpen_traced(&mut traced, spare, limit.is_none_or(|limit| spare == limit));
        let coarse_traced = traced.iter().filter(|slice| slice.share < 1.0).count();
        let unplaced = self.packing.place(&mut due, settings.resolution);
        if unplaced > 0.0 || self.packing.has_room_again() {
            self.make_room(unplaced, settings.resolution);
        }
        let coarse_fitted = awake(&mut self.entries).filter(|(_, slice)| slice.share < 1.0).count();
        plan.stats.slices_coarse = (coarse_fitted + coarse_traced) as u32;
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
            for entry in self.entries.values_mut().filter(|entry| entry.content.set().is_some()) {
                entry.this_frame = Use::Updated;
                entry.sleep.end();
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
                Content::Traced(slice) => plan.stats.slices_drawn += u32::from(slice.bin(&mut plan.work.traced)),
            }
            plan.stats.slices_drawn += u32::from(plan.work.jobs.len() > jobs);
        }
        plan.stats.texels_drawn = plan.work.texels();
    }
}
