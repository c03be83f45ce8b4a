//! The lighting controller: from a frame's bodies and cameras to a plan.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{
    body::{Body, Part},
    cache::{allocator::Layout, entry::SliceKey, rest::Cast},
    claims::{Claim, Needy, claim_slices},
    cull::{pairs::shades_within, periodic::PeriodicTest},
    distant::placed,
    error::Error,
    fit::{
        coverage::Coverage,
        lineup::Lineup,
        overlook::Prospect,
        surface::Geometry,
        viewpoint::{Sight, Viewpoint},
    },
    frame::{Frame, Settings},
    plan::{Plan, Stats},
    shade::Shade,
    store::Store,
    tier::{
        assessor::{Assessor, Verdict},
        kinds::Cause,
    },
};

/// Finds who shades whom, gives each shaded receiver in view its tier, and decides which slices to redraw.
///
/// It needs no GPU. Each plan builds on the one before, so hand every one to the same [`Atlas`](crate::Atlas).
pub struct Controller {
    settings: Settings,
    test: PeriodicTest,
    assessor: Assessor,
    store: Store,
    /// For `cull_and_bound`.
    coverages: BTreeMap<SliceKey, Coverage>,
    plan: Plan,
}

/// How far a run goes.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Pairs,
    Rectangles,
    Light,
}

impl Controller {
    /// A controller for an atlas made with the same settings.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let layout = Layout::within(settings.atlas_bytes);
        let (test, assessor, coverages) = Default::default();
        Ok(Self {
            settings,
            test,
            assessor,
            store: Store::new(layout),
            coverages,
            plan: Plan { layout, ..Plan::default() },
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

    /// Forgets every test and slice. Call it for a new level, when a plan was not drawn, or for a new atlas.
    pub fn reset(&mut self) {
        self.test.clear();
        self.coverages.clear();
        self.store = Store::new(self.plan.layout);
    }

    /// The last plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Plans a frame.
    pub fn update(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        self.run(frame, Goal::Light)
    }

    /// Runs only the caster tests, for a host that draws shadows in its own way: the plan has pairs and no slices.
    pub fn cull(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        self.run(frame, Goal::Pairs)
    }

    /// The same as [`Controller::cull`], and finds the [`Plan::rectangles`] of globes, rings and sheets.
    pub fn cull_and_bound(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        self.run(frame, Goal::Rectangles)
    }

    fn run(&mut self, frame: &Frame, goal: Goal) -> Result<&Plan, Error> {
        let (stars, settings) = (frame.validate()?, self.settings);
        // Offsets from a distant star are too coarse to show slow motion.
        let anchor = stars.iter().copied().find(|&star| !frame.bodies[star].is_distant());
        let bodies = &*placed(frame.bodies);
        let frame = &Frame { bodies, ..*frame };
        let views: Vec<Viewpoint> = frame.cameras.iter().map(Viewpoint::new).collect();
        let sights: Vec<_> = views.iter().map(Viewpoint::sight).collect();
        // Only the tiers have anything to say of a point.
        let sight = |camera: usize, body: &Body| -> Option<Sight> {
            sights[camera](body.centre(), body.bound()).filter(|&sight| sight == Sight::Wide || goal == Goal::Light)
        };
        let seen = |body: &Body| -> bool { (0..views.len()).any(|camera| sight(camera, body).is_some()) };
        let receivers: Vec<usize> =
            (0..bodies.len()).filter(|&index| seen(&bodies[index]) && bodies[index].receives()).collect();
        self.test.update(frame, &stars, anchor, &receivers, &settings)?;
        let running = frame.time != self.plan.time;
        self.start_plan(frame, &stars, receivers.len());

        let (mut needy, mut claims, mut all_casters) = (Vec::new(), Vec::new(), Vec::new());
        let mut coverages = std::mem::take(&mut self.coverages);
        for (number, star) in stars.iter().map(|&star| &bodies[star]).enumerate() {
            for (nth, body) in receivers.iter().map(|&index| &bodies[index]).enumerate() {
                let (first, candidates) = (all_casters.len(), self.test.candidates(nth, number));
                // A lineup tests its casters again, so one alone is not worth testing first.
                let alone = candidates.clone().nth(1).is_none();
                let shades = |caster: &&Body| -> bool {
                    alone || shades_within(star, caster, body, settings.light_speed, [0.0; 2])
                };
                all_casters.extend(candidates.map(|caster| &bodies[caster]).filter(shades));
                let casters = &all_casters[first..];
                let cast = Cast { star, receiver: body, casters, light_speed: settings.light_speed };
                let rugged = body.shape.as_terrain().is_some();
                if casters.is_empty() && body.rings.is_none() && !rugged {
                    continue;
                }
                for (camera, sight) in (0..views.len()).filter_map(|camera| Some((camera, sight(camera, body)?))) {
                    for &part in body.parts() {
                        let key = SliceKey { camera, receiver: body.id, part, star: star.id };
                        if rugged
                            && (goal, part) == (Goal::Light, Part::Solid)
                            && self.lay_on_ground(key, cast, &views[camera], running).is_some()
                        {
                            claims.push(Claim::own(key, Cause::Edge));
                            continue;
                        }
                        if (goal, sight) == (Goal::Light, Sight::Wide)
                            && let Some((lineup, cause)) = self.store.sleep(&key, cast, &views[camera])
                        {
                            self.plan.add_pairs(key, lineup);
                            claims.push(Claim::own(key, cause));
                            continue;
                        }
                        let coverage = coverages.remove(&key);
                        let last = self.store.get(&key).map(|stored| &stored.live.lineup);
                        let last = last.or(coverage.as_ref().map(|coverage| &coverage.lineup));
                        let Some(lineup) = Lineup::new(star, body, part, casters.iter().copied(), last, &settings)
                        else {
                            continue;
                        };
                        self.plan.add_pairs(key, &lineup);
                        match goal {
                            Goal::Pairs => {}
                            Goal::Rectangles => self.bound(
                                key,
                                &lineup,
                                &views[camera].in_frame(body.centre(), lineup.light_from_world),
                                coverage,
                            ),
                            Goal::Light => {
                                if let Some(cause) = self.shade_evenly(key, &lineup, sight) {
                                    let casters = first..all_casters.len();
                                    needy.push(Needy { key, star, body, casters, lineup, cause });
                                }
                            }
                        }
                    }
                }
            }
        }
        claims.extend(claim_slices(&mut self.store, needy, &all_casters, &views, &settings, running));
        self.store.draw(&mut self.plan, &settings);
        let shade = |claim: &Claim| -> Option<Shade> {
            claim.shade(&self.store, &self.plan.slices, &mut self.assessor, &settings)
        };
        self.plan.shades.extend(claims.iter().filter_map(shade));

        let plan = &mut self.plan;
        plan.pairs.sort_unstable();
        plan.pairs.dedup();
        plan.bounds.sort_unstable_by_key(|bound| bound.0);
        if !plan.shades.is_sorted_by_key(Shade::key) {
            plan.shades.sort_by_cached_key(Shade::key);
        }
        plan.stats.worst_error = plan.shades.iter().map(|shade| shade.error).fold(0.0, f64::max);
        Ok(plan)
    }

    /// Asks for a slice on a receiver's terrain, if the picture could show the difference.
    fn lay_on_ground(&mut self, key: SliceKey, cast: Cast, view: &Viewpoint, running: bool) -> Option<()> {
        let (Cast { star, receiver, casters, light_speed }, settings) = (cast, &self.settings);
        let own =
            Prospect::needed(receiver, view, (star.seen_from(receiver, light_speed), star.shape.bound()), casters)?;
        let last = self.store.get(&key).map(|stored| &stored.live.lineup);
        let lineup = Lineup::on_ground(star, receiver, casters.iter().copied(), own, last, settings)?;
        (!lineup.casters.is_empty()).then_some(())?;
        self.plan.add_pairs(key, &lineup);
        let view = view.in_frame(receiver.centre(), lineup.light_from_world);
        self.store.ask(key, lineup, &view, settings, running, |_| None);
        Some(())
    }

    fn start_plan(&mut self, frame: &Frame, stars: &[usize], receivers: usize) {
        let (plan, test) = (&mut self.plan, &self.test);
        plan.shades.clear();
        plan.pairs.clear();
        plan.bounds.clear();
        plan.work.clear();
        plan.stand_ins.take();
        plan.stars = stars.iter().map(|&star| frame.bodies[star].id).collect();
        (plan.time, plan.sizes) = (frame.time, frame.cameras.iter().map(|camera| camera.size).collect());
        let (receivers_tested, pairs_tested) = (test.receivers_tested, test.pairs_tested);
        plan.stats = Stats { receivers: receivers as u32, receivers_tested, pairs_tested, ..Stats::default() };
        self.assessor.next_frame();
    }

    /// Finds where a part's shadows lie in the picture, as a slice would. `last` is from the frame before.
    fn bound(&mut self, key: SliceKey, lineup: &Lineup, view: &Viewpoint, last: Option<Coverage>) {
        let [width, height] = self.plan.sizes[key.camera];
        if lineup.surface.kind == Geometry::Volume {
            return self.plan.bounds.push((key, vec![[0, 0, width, height]]));
        }
        let coverage = last
            .filter(|coverage| coverage.holds_for(lineup, view))
            .unwrap_or_else(|| Coverage::new(lineup, view, Coverage::SLACK, &[], self.settings.error_budget));
        self.plan.bounds.push((key, coverage.rectangles(view)));
        self.coverages.insert(key, coverage);
    }

    /// Gives a part a tier without texels, or says why it needs some.
    fn shade_evenly(&mut self, key: SliceKey, lineup: &Lineup, sight: Sight) -> Option<Cause> {
        let (even, cause) = match (self.assessor.assess(lineup, self.settings.error_budget / 2.0), sight) {
            (Verdict::Lit, _) => return None,
            (Verdict::Even(even, cause), _) => (even, cause),
            (Verdict::Texels(cause), Sight::Wide) => return Some(cause),
            (Verdict::Texels(_), Sight::Point) => {
                (Some(self.assessor.mean(lineup, key.receiver)).filter(|mean| mean.light != DVec3::ONE)?, Cause::Point)
            }
        };
        self.plan.shades.push(Shade::even(key, lineup, &even, cause));
        None
    }
}
