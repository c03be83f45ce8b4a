//! The lighting controller: from a frame's bodies and cameras to a plan.

use std::mem::take;

use super::{
    cache::{
        allocator::Layout,
        entry::Context,
        requests::{Member, SliceRequest, fit_slices},
        slices::SliceCache,
    },
    caster_set::CasterSet,
    cull::{
        culled::{self, Culled},
        periodic::PeriodicTest,
    },
    error::Error,
    fit::crowd::CROWD,
    frame::{Frame, Settings},
    geometry::viewpoint::ScreenSize,
    plan::Plan,
    scratch::recycle,
    tier::{assign::Tiers, cpu_light::CpuLight, slabs::Slabs},
    traced::stage::Placed,
    valid_frame::{self, ValidFrame},
};

/// Finds who shades whom, gives each shaded receiver in view its tier, and decides which slices to redraw.
///
/// It needs no GPU. Each plan builds on the one before, so hand every one to the same [`Atlas`](crate::Atlas).
pub struct Controller {
    settings: Settings,
    test: PeriodicTest,
    cpu: CpuLight,
    cache: SliceCache,
    plan: Plan,
    scratch: Scratch,
}

/// The memory of the steps' lists. Each step takes its own, and the end of the frame puts it back.
#[derive(Default)]
struct Scratch {
    frame: valid_frame::Scratch,
    culled: culled::Scratch,
    requests: Vec<SliceRequest<'static>>,
    meshes: Vec<Placed<'static>>,
    slabs: Slabs,
}

impl Controller {
    /// A controller for an atlas made with the same settings.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let layout = Layout::within(settings.atlas_bytes);
        Ok(Self {
            settings,
            test: PeriodicTest::default(),
            cpu: CpuLight::default(),
            cache: SliceCache::new(layout),
            plan: Plan::new(layout),
            scratch: Scratch::default(),
        })
    }

    /// Plans a frame.
    pub fn update(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        let settings = self.settings;
        let clock_runs = frame.time != self.plan.time;
        let context = Context { settings: &settings, layer: self.plan.layout.tiles, clock_runs, time: frame.time };

        // 1. Validate: refuse nonsense before anything changes.
        let frame = ValidFrame::new(frame, &mut self.scratch.frame)?;
        // 2. Cull: find the casters of each receiver in view.
        let culled = self.find_casters(&frame, ScreenSize::UnderAPixel)?;
        // 3. Tier: light at once the receivers that need no texels, and follow the meshes that the GPU can trace.
        let mut requests = self.assign_tiers(&frame, &culled, &context);
        // 4. Fit: give each of the rest a slice and a matrix, and find out whether it is due for a redraw.
        let members = fit_slices(&mut requests, &frame.views, &mut self.cache, &context);
        // 5. Schedule: choose the redraws of this frame, cut their pages, and place the slices in the atlas.
        self.cache.schedule(&context, &mut self.plan);
        // 6. Bin: cut those into tiles, each with its casters and its painter.
        self.cache.bin(&context, &mut self.plan);
        // 7. Publish: tell each receiver how to read its slice.
        self.publish(&members);

        self.scratch.requests = recycle(requests);
        culled.put_back(&mut self.scratch.culled);
        frame.put_back(&mut self.scratch.frame);
        Ok(&self.plan)
    }

    /// Runs only the caster test, for a host that draws shadows in its own way. The plan has the pairs of the receivers
    /// that are a pixel wide or more, and no shades or slices.
    pub fn cull(&mut self, frame: &Frame) -> Result<&Plan, Error> {
        let frame = ValidFrame::new(frame, &mut self.scratch.frame)?;
        let culled = self.find_casters(&frame, ScreenSize::Larger)?;
        culled.for_each_part(|key, bodies, _| {
            let mut earlier = self.cache.earlier(&key);
            if let Some(set) = CasterSet::new(bodies, key.part, &mut earlier, &self.settings) {
                self.plan.add_pairs(key, set.all_ids());
                earlier.take_back(set);
            }
        });
        let context =
            Context { settings: &self.settings, layer: self.plan.layout.tiles, clock_runs: false, time: frame.time };
        self.cache.schedule(&context, &mut self.plan);
        self.publish(&[]);

        culled.put_back(&mut self.scratch.culled);
        frame.put_back(&mut self.scratch.frame);
        Ok(&self.plan)
    }

    /// It also starts the new plan, since nothing can fail after it.
    fn find_casters<'a>(&mut self, frame: &'a ValidFrame<'a>, least: ScreenSize) -> Result<Culled<'a>, Error> {
        let culled = Culled::new(frame, &mut self.test, least, &self.settings, &mut self.scratch.culled)?;
        self.plan.start(frame);
        self.plan.stats.receivers = culled.receivers as u32;
        self.plan.stats.receivers_tested = self.test.receivers_tested;
        self.plan.stats.pairs_tested = self.test.pairs_tested;
        Ok(culled)
    }

    /// Returns the receivers that need a slice fitted. Those whose slices sleep or are traced are not among them.
    fn assign_tiers<'a>(&mut self, frame: &ValidFrame, culled: &'a Culled, context: &Context) -> Vec<SliceRequest<'a>> {
        let Self { cpu, cache, plan, scratch, .. } = self;
        cpu.next_frame();
        cache.read_ahead();
        let (requests, meshes) = (take(&mut scratch.requests), take(&mut scratch.meshes));
        scratch.slabs.clear();
        let slabs = (culled.receivers >= CROWD).then_some(&mut scratch.slabs);
        let mut tiers = Tiers { context, cpu, slabs, cache, plan, requests, meshes };
        culled.for_each_part(|key, bodies, size| tiers.assign(key, bodies, &frame.views[key.camera], size));
        scratch.meshes = recycle(tiers.meshes);
        tiers.requests
    }

    fn publish(&mut self, members: &[Member]) {
        let Self { settings, cpu, cache, plan, .. } = self;
        cache.publish(settings, cpu, plan);
        plan.shades.extend(members.iter().filter_map(|member| member.shade(cache, cpu)));
        plan.finish();
    }

    /// The last plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes any setting but the atlas's memory. After a change to any but `paint_limit`, the next frame draws every
    /// slice.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        if settings.atlas_bytes != self.settings.atlas_bytes {
            return Err(Error::Value("the atlas's memory is fixed; make a new controller and atlas to change it"));
        }
        let old = std::mem::replace(&mut self.settings, settings);
        if (Settings { paint_limit: settings.paint_limit, ..old }) != settings {
            self.reset();
        }
        Ok(())
    }

    /// Forgets every test and slice. Call it for a new level, when a plan was not drawn, or for a new atlas.
    pub fn reset(&mut self) {
        self.test.clear();
        self.cache = SliceCache::new(self.plan.layout);
    }
}
