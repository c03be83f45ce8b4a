//! The live slices: keeps them from frame to frame, places them, and writes their drawing into a plan.

use std::{collections::BTreeMap, sync::Arc};

use glam::DVec2;

use super::{
    cache::{
        allocator::Layout,
        budget::defer,
        entry::{CachedSlice, Drawn, SliceKey},
        packing::Packing,
        rest::{Cast, Rest},
    },
    fit::{lineup::Lineup, viewpoint::Viewpoint},
    frame::Settings,
    lookup::SliceMap,
    paint::slice::{Order, Painted},
    plan::Plan,
    slice::Slice,
    tier::kinds::Cause,
};

pub(crate) struct Stored {
    pub live: CachedSlice,
    /// Its place among the plan's slices and its matrix, if it has texels.
    pub listed: Option<(usize, Arc<SliceMap>)>,
    painted: Painted,
    /// Whether this frame has asked for it.
    wanted: bool,
    /// Set while it sleeps.
    rest: Option<Rest>,
    /// Whether it has slept through this frame, so that the last plan still describes it.
    slept: bool,
}

pub(crate) struct Store {
    packing: Packing,
    slices: BTreeMap<SliceKey, Box<Stored>>,
}

impl Store {
    pub fn new(layout: Layout) -> Self {
        Self { packing: Packing::new(layout), slices: BTreeMap::new() }
    }

    pub fn get(&self, key: &SliceKey) -> Option<&Stored> {
        self.slices.get(key).map(Box::as_ref)
    }

    /// Keeps a slice alive through this frame. `view` is in the lineup's light frame. `rest` is called with a leeway if
    /// the slice may sleep from now on.
    pub fn ask(
        &mut self,
        key: SliceKey,
        lineup: Lineup,
        view: &Viewpoint,
        settings: &Settings,
        running: bool,
        rest: impl FnOnce(f64) -> Option<Rest>,
    ) {
        let layer = self.packing.allocator.layout.texels().as_dvec2();
        match self.slices.get_mut(&key) {
            Some(stored) => {
                stored.rest = stored.live.update(lineup, view, settings, layer, running).and_then(rest);
                (stored.wanted, stored.slept) = (true, false);
            }
            None => {
                let (live, painted) = (CachedSlice::new(lineup, view, settings, layer), Painted::default());
                let stored = Stored { live, listed: None, painted, wanted: true, rest: None, slept: false };
                self.slices.insert(key, Box::new(stored));
            }
        }
    }

    /// Keeps a slice as it is through this frame, if nothing has happened that wakes it. `view` is in the world's axes.
    pub fn sleep(&mut self, key: &SliceKey, cast: Cast, view: &Viewpoint) -> Option<(&Lineup, Cause)> {
        let Stored { live, wanted, rest, slept, .. } = &mut **self.slices.get_mut(key)?;
        let cause = rest.as_ref().filter(|rest| rest.holds_for(cast))?.cause;
        let view = view.in_frame(cast.receiver.centre(), live.lineup.light_from_world);
        live.coverage.holds_view(&live.lineup, &view).then_some(())?;
        (live.view, live.redraw, *wanted, *slept) = (view, None, true, true);
        Some((&live.lineup, cause))
    }

    /// Drops the slices that were not asked for, places the rest, and writes the work for those that must be drawn.
    /// The plan still has the last frame's slices.
    pub fn draw(&mut self, plan: &mut Plan, settings: &Settings) {
        self.slices.retain(|_, stored| {
            if !stored.wanted {
                self.packing.release(&mut stored.live);
            }
            std::mem::take(&mut stored.wanted)
        });
        let mut all: Vec<&mut CachedSlice> = self.slices.values_mut().map(|stored| &mut stored.live).collect();
        self.packing.place(&mut all, settings.resolution);
        plan.stats.slices_waiting = defer(&mut all, settings.texel_budget);
        let mut described = std::mem::replace(&mut plan.slices, Vec::with_capacity(all.len())).into_iter().enumerate();
        for (&key, stored) in &mut self.slices {
            let Stored { live, listed, painted, slept, .. } = &mut **stored;
            let Some((fit, rect)) = live.fit.zip(live.rect) else {
                (live.drawn, *listed) = (None, None);
                continue;
            };
            if let Some(reason) = live.redraw {
                let (details, before): (Vec<_>, u64) = (live.details().collect(), plan.work.texels());
                let order = Order { lineup: &live.lineup, details: &details, fit: &fit, rect, reason };
                let pixel = live.lineup.surface.distance(live.view.eye) / live.view.focal;
                match &mut live.overlook {
                    Some((overlook, star_wear)) => painted.paint_ground(&mut plan.work, &order, overlook, *star_wear),
                    None => painted.paint(&mut plan.work, &order, pixel),
                }
                let (lineup, texels) = (live.lineup.clone(), plan.work.texels() - before);
                live.drawn = Some(Drawn { lineup, time: plan.time, reason, slid: DVec2::ZERO, texels });
            }
            if let Some((place, _)) = listed.as_mut().filter(|_| *slept && live.redraw.is_none())
                && let Some((_, last)) = described.find(|(own, _)| own == place)
            {
                *place = plan.slices.len();
                plan.slices.push(Slice { rectangles: live.coverage.rectangles(&live.view), redrawn: false, ..last });
                continue;
            }
            *listed = Slice::describe(key, live, settings.resolution).zip(live.drawn.as_ref()).map(|(slice, drawn)| {
                plan.slices.push(slice);
                let map = match live.overlook.as_ref().zip(live.lineup.ground.as_deref()) {
                    Some(((overlook, _), (_, light_from_body))) => {
                        let world_from_body = live.lineup.light_from_world.transpose() * *light_from_body;
                        SliceMap::on_ground(overlook, world_from_body, &fit, rect, plan.layout)
                    }
                    None => SliceMap::new(&drawn.lineup, live.lineup.light_from_world, &fit, rect, plan.layout),
                };
                (plan.slices.len() - 1, Arc::new(map))
            });
        }
        let stats = &mut plan.stats;
        (stats.slices_drawn, stats.texels_drawn) = (plan.work.jobs.len() as u32, plan.work.texels());
        stats.bytes_used = Layout::bytes_of(self.packing.allocator.used);
        (stats.bytes_total, stats.atlas_full) = (Layout::bytes_of(plan.layout.tile_count()), self.packing.is_full());
    }
}
