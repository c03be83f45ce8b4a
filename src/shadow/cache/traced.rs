//! A traced slice from frame to frame: its place in the atlas, and how much of it a frame paints. See `../traced`.

use glam::{DMat3, DVec2, DVec3, DVec4, UVec2};

use super::{
    allocator::{Rect, TILE},
    allowance::Allowance,
    entry::Context,
    packing::Packing,
    redraw::Redraw,
    sleep::{Pictures, Rest, SLEEP_FRAMES},
};
use crate::shadow::{
    hull::sky::Sky,
    paint::trace_list::{BLOCK, TraceList},
    tier::cpu_light::CpuLight,
    traced::{
        stage::Stage,
        tracing::{Tracing, Untraced},
        window::Window,
    },
};

/// A new place has this many times the tiles along each side, so that a mesh may grow in the picture.
const ROOM: f64 = 1.1;

/// What its lookup takes from the present frame, whenever it was drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reading {
    pub light_from_world: DMat3,
    /// As from `Sky::green_and_ratios`, for positions in the world's axes.
    pub far_light: (DVec4, DVec2),
    /// The size of the camera's.
    pub picture: [u32; 2],
}

/// What all traced slices of a frame work with.
pub(super) struct Shared<'a> {
    pub packing: &'a mut Packing,
    pub allowance: &'a mut Allowance,
    pub cpu: &'a mut CpuLight,
    pub context: &'a Context<'a>,
}

pub(crate) struct TracedSlice {
    pub tracing: Tracing,
    pub(super) reading: Reading,
    /// It has room for all the texels that it needs. While it is coarse, it uses only the first corner.
    pub rect: Rect,
    /// Its texels along a side for each that its window has, as far as the settings and the atlas's layers decide.
    fullest: f64,
    /// The share of those that the limit on painting leaves it.
    pub share: f64,
    /// While it is coarse and at rest, the rest of its place is painted in full, from the last row of blocks up to this.
    sharpened_from: u32,
    /// The rectangles of blocks that this frame paints, with their scale.
    due: [Option<([UVec2; 2], f64)>; 3],
    pub is_due: bool,
    /// What its last redraw took, if it was not coarse.
    texels: u64,
    /// Whether its casters or its picture may differ from those of the last frame.
    pub has_new_lists: bool,
    /// As from `Tracing::drift_in`, in the last two updates.
    drifts: [f64; 2],
    darkening: DVec2,
    pub reason: Redraw,
    pub drawn_at: f64,
}

fn texels_in([low, high]: [UVec2; 2]) -> u64 {
    u64::from((high - low).element_product() * BLOCK * BLOCK)
}

impl TracedSlice {
    /// With no place yet. `update` must follow.
    pub fn new() -> Self {
        Self {
            tracing: Tracing::default(),
            reading: Reading { light_from_world: DMat3::ZERO, far_light: Default::default(), picture: [0; 2] },
            rect: Rect { layer: 0, origin: UVec2::ZERO, size: UVec2::ZERO },
            fullest: 1.0,
            share: 1.0,
            sharpened_from: 0,
            due: [None; 3],
            is_due: false,
            texels: 0,
            has_new_lists: true,
            drifts: [0.0; 2],
            darkening: DVec2::ZERO,
            reason: Redraw::New,
            drawn_at: 0.0,
        }
    }

    /// Follows a stage. Unless it `may_shrink`, it is unsuited if a layer has fewer texels than it needs. Returns
    /// whether its texels and its lookup are just as the last frame published them.
    pub(super) fn update(&mut self, stage: &Stage, may_shrink: bool, shared: Shared) -> Result<bool, Untraced> {
        let Shared { packing, allowance, cpu, context } = shared;
        let drift = if self.rect.size == UVec2::ZERO { Err(Redraw::New) } else { self.tracing.drift_in(stage) };
        let mut admits = |drift: f64| -> bool { allowance.admits(self.texels, drift, context.settings) };
        let reason = drift.map_or_else(Some, |drift| (drift > 1.0 && admits(drift)).then_some(Redraw::Drifted));
        self.is_due = reason.is_some();
        self.drifts = [self.drifts[1], if self.is_due { 0.0 } else { drift.unwrap_or(0.0) }];
        self.has_new_lists = matches!(reason, Some(Redraw::New | Redraw::CastersChanged))
            || (self.is_due && self.tracing.has_or_gets_sky(stage))
            || self.reading.picture != stage.view.size();
        if let Some(reason) = reason {
            self.tracing.renew(stage)?;
            self.find_place(may_shrink, packing, context).ok_or(Untraced::Unsuited)?;
            self.darkening = cpu.linear_darkening(stage.limb_darkening, stage.star_tangent);
            (self.reason, self.drawn_at) = (reason, context.time);
            self.resize(1.0);
            self.texels = self.texels_due();
        }
        let is_at_rest = !self.is_due && self.share == 1.0;
        let is_fixed = !stage.on_faces && stage.sky.is_none() && self.reading.far_light.0 == DVec4::W;
        if is_fixed && !self.is_due && !self.has_new_lists {
            return Ok(is_at_rest);
        }
        let far_light = match &stage.sky {
            Some((sky, sky_from_world)) => sky.turned(sky_from_world.transpose()).green_and_ratios(),
            None => Sky::CLEAR.green_and_ratios(),
        };
        let reading =
            Reading { light_from_world: self.tracing.light_from_world(stage), far_light, picture: stage.view.size() };
        Ok(std::mem::replace(&mut self.reading, reading) == reading && is_at_rest)
    }

    /// What it may sleep through after an update that left it as it was. Texels on pixels, or under far globes, cannot.
    pub fn rest(&self, stage: &Stage) -> Option<Rest> {
        let [before, now] = self.drifts;
        let left = (1.0 - now) / 2.0;
        ((now - before).abs() * SLEEP_FRAMES < left && !stage.on_faces && !stage.has_others).then(|| Rest {
            leeway: left * self.tracing.tolerance(),
            carriage: None,
            pictures: Some(Pictures { size: self.reading.picture, pixels: self.tracing.pixels() }),
        })
    }

    fn find_place(&mut self, may_shrink: bool, packing: &mut Packing, context: &Context) -> Option<()> {
        let (window, resolution) = (self.tracing.window, context.settings.resolution);
        self.fullest = ((context.layer * TILE).as_dvec2() / window.size).min_element().min(resolution);
        if self.fullest < resolution && !may_shrink {
            return None;
        }
        let tiles = (self.full_blocks() * BLOCK + (TILE - 1)) / TILE;
        if tiles.cmpgt(self.rect.size).any() || self.rect.size.element_product() > 2 * tiles.element_product() + 2 {
            self.release(packing);
            let roomy = (tiles.as_dvec2() * ROOM).as_uvec2().min(context.layer);
            self.rect = packing.take_traced(roomy).or_else(|| packing.take_traced(tiles))?;
        }
        Some(())
    }

    pub fn release(&mut self, packing: &mut Packing) {
        packing.free_traced(self.rect);
        self.rect.size = UVec2::ZERO;
    }

    /// Its texels along a side for each that its window has.
    pub fn scale(&self) -> f64 {
        self.fullest * self.share
    }

    /// Its size when it is not coarse.
    fn full_blocks(&self) -> UVec2 {
        self.tracing.window.blocks_at(self.fullest)
    }

    pub fn window(&self) -> Window {
        self.tracing.window.scaled(self.scale())
    }

    /// From a position in its light frame, in radii of the receiver, to one from the centre in the world's axes.
    pub fn in_world(&self, point: DVec3) -> DVec3 {
        self.reading.light_from_world.transpose() * point * self.tracing.bound()
    }

    /// Has all of it painted, with this share of its texels along a side.
    pub fn resize(&mut self, share: f64) {
        (self.share, self.is_due) = (share, true);
        self.sharpened_from = self.full_blocks().y;
        self.due = [Some(([UVec2::ZERO, self.tracing.window.blocks_at(self.scale())], self.scale())), None, None];
    }

    pub fn texels_due(&self) -> u64 {
        self.due.iter().flatten().map(|&(blocks, _)| texels_in(blocks)).sum()
    }

    /// Paints about `texels` of its full resolution around the coarse corner. Last of all it paints over that corner,
    /// if the frame can afford it or has `no_other` work.
    pub fn sharpen(&mut self, texels: u64, no_other: bool) {
        let (all, corner) = (self.full_blocks(), self.window().blocks());
        let row = texels_in([UVec2::ZERO, all.with_y(1)]);
        let end = self.sharpened_from;
        let first = end.saturating_sub((texels / row).max(no_other.into()).min(end.into()) as u32);
        let below = [UVec2::new(0, first.max(corner.y)), all.with_y(end.max(corner.y))];
        let beside = [corner.with_y(first.min(corner.y)), all.with_y(end.min(corner.y))];
        self.due = [Some((below, self.fullest)), Some((beside, self.fullest)), None];
        self.sharpened_from = first;

        let last = [UVec2::ZERO, corner];
        if first == 0 && (self.texels_due() + texels_in(last) <= texels || (no_other && end == 0)) {
            self.due[2] = Some((last, self.fullest));
            (self.share, self.is_due) = (1.0, true);
        }
    }

    /// Writes what this frame paints of it. Returns whether there is any.
    pub fn bin(&mut self, list: &mut TraceList) -> bool {
        let jobs = list.jobs.len();
        for (blocks, scale) in std::mem::take(&mut self.due).into_iter().flatten().filter(|due| texels_in(due.0) > 0) {
            self.tracing.push_job(list, scale, self.rect.origin * TILE, self.rect.layer, self.darkening);
            list.push_blocks(blocks);
        }
        list.jobs.len() > jobs
    }
}
