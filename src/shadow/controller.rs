//! The lighting controller: from a frame's bodies and cameras to a plan.

use std::collections::BTreeMap;

use super::{
    body::Part,
    cache::{
        allocator::Layout,
        entry::{CachedSlice, Drawn, SliceKey},
        packing::Packing,
    },
    cull::{pairs::Pair, periodic::PeriodicTest},
    error::Error,
    fit::{lineup::Lineup, viewpoint::Viewpoint},
    frame::{Frame, Settings},
    paint::slice::Painted,
    plan::{Plan, Slice, Stats},
};

/// Finds who shades whom, gives slices to the shaded receivers in view, and decides which to redraw.
///
/// It needs no GPU. Each plan builds on the one before, so hand every one to the same [`Atlas`](crate::Atlas).
pub struct Controller {
    settings: Settings,
    test: PeriodicTest,
    packing: Packing,
    live: BTreeMap<SliceKey, CachedSlice>,
    painted: BTreeMap<SliceKey, Painted>,
    plan: Plan,
}

impl Controller {
    /// A controller for an atlas made with the same settings.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let layout = Layout::within(settings.atlas_bytes);
        let plan = Plan { layout, ..Plan::default() };
        Ok(Self {
            settings,
            test: PeriodicTest::default(),
            packing: Packing::new(layout),
            live: BTreeMap::new(),
            painted: BTreeMap::new(),
            plan,
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes any setting but the atlas's memory. After a change, the next frame draws every slice.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        if settings.atlas_bytes != self.settings.atlas_bytes {
            return Err(Error::Value("the atlas's memory is fixed; make a new controller and atlas to change it"));
        }
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.reset();
        }
        Ok(())
    }

    /// Forgets every test and slice. Call it when a plan was not drawn, or for a new atlas after a lost device.
    pub fn reset(&mut self) {
        self.test.clear();
        self.live.clear();
        self.packing = Packing::new(self.plan.layout);
    }

    /// The last plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Plans a frame.
    pub fn update(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        self.run(frame, true)
    }

    /// Runs only the caster tests, for a host that draws shadows in its own way: the plan has pairs and no slices.
    pub fn cull(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        self.run(frame, false)
    }

    fn run(&mut self, frame: &Frame, slices: bool) -> Result<&Plan, Error> {
        let stars = frame.validate()?;
        let bodies = frame.bodies;
        let views: Vec<Viewpoint> = frame.cameras.iter().map(Viewpoint::new).collect();
        let shows =
            |view: &Viewpoint, index: usize| -> bool { view.shows(bodies[index].centre(), bodies[index].bound()) };
        let receivers: Vec<usize> = (0..bodies.len())
            .filter(|&index| views.iter().any(|view| shows(view, index)) && bodies[index].receives())
            .collect();
        self.test.update(frame, &stars, &receivers, &self.settings)?;

        let layer = self.plan.layout.texels().as_dvec2();
        let mut last = std::mem::take(&mut self.live);
        self.plan.pairs.clear();
        for &index in &receivers {
            let receiver = &bodies[index];
            for (number, star) in stars.iter().map(|&star| &bodies[star]).enumerate() {
                let candidates = self.test.candidates(index, number);
                if candidates.is_empty() && receiver.rings.is_none() {
                    continue;
                }
                for (camera, view) in views.iter().enumerate().filter(|(_, view)| shows(view, index)) {
                    for part in [Part::Solid, Part::Rings] {
                        let key = SliceKey { camera, receiver: receiver.id, part, star: star.id };
                        let before = last.get(&key).map(|live| &live.lineup);
                        let casters = candidates.iter().map(|&caster| &bodies[caster]);
                        let Some(lineup) = Lineup::new(star, receiver, part, casters, before, &self.settings) else {
                            continue;
                        };
                        let others = lineup.casters.iter().filter(|caster| caster.id != receiver.id);
                        self.plan.pairs.extend(others.map(|caster| Pair {
                            star: star.id,
                            receiver: receiver.id,
                            caster: caster.id,
                        }));
                        if !slices {
                            continue;
                        }
                        let view = view.in_frame(receiver.centre(), lineup.light_from_world);
                        let live = match last.remove(&key) {
                            Some(mut live) => {
                                live.update(lineup, &view, &self.settings, layer);
                                live
                            }
                            None => CachedSlice::new(lineup, &view, &self.settings, layer),
                        };
                        self.live.insert(key, live);
                    }
                }
            }
        }
        last.values_mut().for_each(|live| self.packing.release(live));
        self.plan.pairs.sort_unstable();
        self.plan.pairs.dedup();
        self.plan.stars = stars.iter().map(|&star| bodies[star].id).collect();
        self.draw(frame.time);
        Ok(&self.plan)
    }

    /// Places the live slices, and writes the work for those that must be drawn.
    fn draw(&mut self, time: f64) {
        let (plan, resolution) = (&mut self.plan, self.settings.resolution);
        self.packing.place(&mut self.live.values_mut().collect::<Vec<&mut CachedSlice>>(), resolution);
        plan.work.clear();
        plan.slices.clear();
        self.painted.retain(|key, _| self.live.contains_key(key));
        for (&key, live) in &mut self.live {
            match (live.fit.zip(live.rect), live.redraw) {
                (None, _) => live.drawn = None,
                (Some((fit, rect)), Some(reason)) => {
                    let tolerances: Vec<f64> = live.tolerances().collect();
                    self.painted.entry(key).or_default().paint(
                        &mut plan.work,
                        &live.lineup,
                        &tolerances,
                        &fit,
                        rect,
                        reason,
                    );
                    live.drawn = Some(Drawn { lineup: live.lineup.clone(), time, reason });
                }
                _ => {}
            }
            plan.slices.extend(Slice::describe(key, live, plan.layout, resolution));
        }
        plan.stats = Stats {
            receivers_tested: self.test.receivers_tested,
            pairs_tested: self.test.pairs_tested,
            slices_drawn: plan.work.jobs.len() as u32,
            texels_drawn: plan.work.texels(),
            bytes_used: Layout::bytes_of(self.packing.allocator.used),
            bytes_total: Layout::bytes_of(plan.layout.tile_count()),
            atlas_full: self.packing.is_full(),
        };
    }
}
