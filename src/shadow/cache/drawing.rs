//! Draws a slice that is due: cuts its pages, and writes its tiles into the paint list.

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::{
    allocator::TILE,
    entry::{COVERAGE_SLACK, CachedSlice, Context, Drawn, FIT_SLACK, query},
    paged::{Paged, largest_rectangle},
    redraw::Redraw,
};
use crate::shadow::{
    bin::slice::{Drawing, bin_slice},
    caster_set::CasterSet,
    fit::detail::Detail,
    frame::Settings,
    pages::paging::Grain,
    paint::{list::PaintList, painter::Painter},
};

/// However small the picture, pages may take this many tiles.
const FEW_TILES: f64 = 1024.0;
/// A redraw repaints the receiver's own shadows too, once they have drifted by this share of their tolerance.
const NEARLY_DUE: f64 = 0.9;
/// A redraw keeps the tiles of shadows that have drifted by less than this share.
const HARDLY_MOVED: f64 = 0.5;

/// Cuts the pages of those slices that have any, on all cores.
pub(super) fn cut_all<'a>(slices: impl Iterator<Item = &'a mut CachedSlice>, context: &Context) {
    match &mut slices.filter(|slice| slice.is_paged).collect::<Vec<&mut CachedSlice>>()[..] {
        [] => {}
        [only] => only.cut_pages(context),
        many => many.par_iter_mut().for_each(|slice| slice.cut_pages(context)),
    }
}

impl CachedSlice {
    /// If it is paged and due, cuts its pages as finely as the atlas's layers allow.
    pub fn cut_pages(&mut self, context: &Context) {
        if !self.is_paged || self.redraw.is_none() {
            return;
        }
        if self.set.surface.as_mesh().is_some() {
            // Pages that last only until the mesh has turned a little have no use for much room about the view.
            let is_turning = self.redraw == Some(Redraw::Drifted) && self.lasting_set().is_none();
            let slack = if is_turning { COVERAGE_SLACK } else { FIT_SLACK };
            self.cover_anew(slack, context.settings);
        }
        self.cut_within(largest_rectangle(context.layer), context.settings);
    }

    fn cut_within(&mut self, rectangle: UVec2, settings: &Settings) {
        let lasting = self.lasting_set();
        let set = lasting.as_ref().unwrap_or(&self.set);
        let query = query(set, &self.view, FIT_SLACK, settings);
        let cut = |grain: Grain| {
            let last_fit = self.last_pages_fit.filter(|_| lasting.is_some());
            let grain = Grain { coarseness: grain.coarseness / settings.resolution, last_fit, ..grain };
            set.surface.pages(&query, &self.coverage, grain)
        };
        // What did not fit last time is not tried again at once.
        let least_coarseness = self.paged.as_ref().map_or(1.0, |last| (last.coarseness / 1.5).max(1.0));
        let most_tiles = self.most_tiles(settings.resolution).max(FEW_TILES) as u32;
        self.paged = Paged::cut(cut, least_coarseness.max(self.share.recip()), rectangle, most_tiles);
        self.last_pages_fit = self.paged.as_ref().map(|paged| paged.pages.fit);
        self.fit = self.last_pages_fit.or(self.fit);
    }

    /// The set of the last drawing, with only those casters brought up to date that have moved far. Tiles that the
    /// others shade are then the same to the last bit, and can be kept. `None` if too much else has changed for that.
    fn lasting_set(&self) -> Option<CasterSet> {
        let drawn = self.drawn.as_ref().filter(|drawn| drawn.slid == DVec2::ZERO)?;
        if self.set.surface.body_axes().is_some() || self.turn_error(drawn) >= HARDLY_MOVED {
            return None;
        }
        let is_rescaled = self.set.surface.as_mesh().is_some() && self.set.bound() != drawn.set.bound();
        if is_rescaled || self.set.limb_darkening != drawn.set.limb_darkening {
            return None;
        }
        // A caster's content tells only of its pose.
        let pairs = self.set.casters.iter().zip(self.set.indices_in(&drawn.set));
        if pairs.filter_map(|(now, then)| Some(now.reshaped(&drawn.set.casters[then?]))).any(f64::is_infinite) {
            return None;
        }
        let has_hardly_moved = |(drift, detail): (f64, Detail)| -> bool { drift < HARDLY_MOVED * detail.tolerance };
        // A shadow that is out of sight now may have been in sight where it was drawn.
        let may_stay =
            |(drift, detail): (f64, Detail)| detail.tolerance.is_finite() && has_hardly_moved((drift, detail));
        let stays = self.set.drifts(&drawn.set, DVec2::ZERO).zip(self.details()).map(may_stay);
        let casters = self.set.casters.iter().zip(self.set.indices_in(&drawn.set)).zip(stays);
        let casters =
            casters.map(|((now, then), stays)| then.filter(|_| stays).map_or(now, |then| &drawn.set.casters[then]));
        let set = CasterSet { casters: casters.cloned().collect(), surface: drawn.set.surface.clone(), ..drawn.set };
        let holds = self.set.drifts(&set, DVec2::ZERO).zip(self.details()).all(has_hardly_moved);
        holds.then_some(set)
    }

    /// Whether it is not due, or only for the tiles of casters that have moved. Finer texels would then last.
    pub fn is_at_rest(&self) -> bool {
        match self.redraw {
            Some(Redraw::Drifted) => self.is_paged && self.lasting_set().is_some(),
            redraw => redraw.is_none(),
        }
    }

    /// Whether it needs a new place in the atlas.
    pub fn needs_place(&self) -> bool {
        match (&self.paged, self.redraw) {
            (Some(paged), Some(_)) => self.rect.is_none_or(|rect| !paged.suits(rect.size)),
            (_, redraw) => matches!(redraw, Some(Redraw::New | Redraw::Refitted)),
        }
    }

    /// About how many texels its redraw will paint, if the atlas lets it have `most_tiles`.
    pub fn texels_due(&self, most_tiles: f64, context: &Context) -> u64 {
        let tiles = match (self.redraw, &self.paged, &self.drawn) {
            (None, ..) => 0,
            (_, Some(paged), _) => {
                let may_keep = !self.needs_place() && self.lasting_set().is_some();
                let kept = paged.pages.tiles.iter().filter(|tile| may_keep && self.bin_cache.painted.has(tile.content));
                (paged.directory.tile_count() - kept.count() as u32).min(most_tiles as u32)
            }
            (Some(Redraw::Drifted | Redraw::CastersChanged), _, Some(drawn)) => return drawn.texels,
            _ => self
                .size_within(context.settings.resolution, most_tiles, context.layer)
                .map_or(0, UVec2::element_product),
        };
        u64::from(tiles * TILE * TILE)
    }

    /// Has it drawn anew, with this share of its texels along a side.
    pub fn resize(&mut self, share: f64) {
        self.share = share;
        self.paged = None;
        if self.redraw != Some(Redraw::New) {
            self.redraw = Some(Redraw::Refitted);
        }
    }

    /// If it is due and has a place in the atlas, writes its tiles into the paint list.
    pub fn bin(&mut self, list: &mut PaintList, context: &Context) {
        let &Context { settings, time, .. } = context;
        if let (true, Some(rect), Some(reason)) = (self.is_paged, self.rect, self.redraw) {
            let is_ready =
                reason != Redraw::Moved && self.paged.as_ref().is_some_and(|paged| paged.directory.fits(rect.size));
            if !is_ready {
                self.cut_within(rect.size, settings);
            }
        }
        let has_texels = self.paged.is_some() || !self.is_paged;
        let (Some(fit), Some(rect), true) = (&self.fit, self.rect, has_texels) else {
            self.drawn = None;
            return;
        };
        let Some(reason) = self.redraw else { return };
        let lasting = self.lasting_set();
        if lasting.is_none() {
            self.bin_cache.forget_contents();
        }
        let set = lasting.unwrap_or_else(|| self.set.clone());
        let painter = set.surface.unreached_painter();
        // Tiles that no caster reaches hold full light, or the receiver's own shadows. They may need no repainting.
        let kept = self.drawn.take().filter(|drawn| {
            let has_same_texels = !self.is_paged && matches!(reason, Redraw::Drifted | Redraw::CastersChanged);
            let has_same_painter = drawn.set.surface.unreached_painter() == painter;
            let own_shadows_hold = || reason == Redraw::Drifted && self.turn_error(drawn) < NEARLY_DUE;
            has_same_texels && has_same_painter && (painter == Painter::Lit || own_shadows_hold())
        });
        let drawing = Drawing {
            set: &set,
            details: &self.details().collect::<Vec<Detail>>(),
            fit,
            pages: self.paged.as_ref().map(|paged| (&paged.pages, &paged.directory)),
            rect,
            pixel: self.set.surface.pixel_length(&self.view),
            keeps_unreached_tiles: kept.is_some(),
        };
        let texels_before = list.texels();
        bin_slice(&drawing, &mut self.bin_cache, list);
        let oldest = match kept {
            Some(drawn) if painter != Painter::Lit => drawn.oldest,
            _ => set.surface.clone(),
        };
        let texels = list.texels() - texels_before;
        let tolerances = self.tolerances().collect();
        if let Some(paged) = &mut self.paged {
            paged.pages.forget_mesh();
        }
        self.drawn = Some(Drawn { set, tolerances, time, reason, texels, slid: DVec2::ZERO, oldest });
    }
}
