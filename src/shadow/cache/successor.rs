//! A slice that is painted over several frames, in a place of its own, and then takes over from a live one.

use super::{
    allocator::TILE,
    entry::{CachedSlice, Context, SliceKey},
    packing::Packing,
};
use crate::shadow::{caster_set::CasterSet, geometry::viewpoint::Viewpoint, paint::list::PaintList};

/// A forecast that has not come true this many frames after its time is given up.
const PATIENCE: i64 = 60;
/// It is finished this many frames before its time, in case the camera speeds up.
const EARLY: i64 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// The live slice is coarse, for the limit on painting. This one takes over as soon as it is finished.
    Sharper,
    /// The camera will leave the live slice in about this many frames. This one takes over then.
    Ahead(i64),
}

pub(super) struct Successor {
    pub key: SliceKey,
    pub slice: CachedSlice,
    purpose: Purpose,
    /// With the tiles that are still to be painted.
    backlog: PaintList,
}

/// What becomes of a successor in a frame.
pub(super) enum Fate {
    Waits,
    TakesOver,
    IsOfNoUse,
}

impl Successor {
    /// `None` if the atlas has no room for it.
    pub fn new(
        key: SliceKey,
        set: CasterSet,
        view: Viewpoint,
        purpose: Purpose,
        packing: &mut Packing,
        context: &Context,
    ) -> Option<Self> {
        let mut slice = CachedSlice::new(set, view, context);
        slice.cut_pages(context);
        packing.allocate(&mut slice, context.settings.resolution);
        slice.rect?;
        let mut backlog = PaintList::default();
        slice.bin(&mut backlog, context);
        backlog.shuffle_tiles();
        Some(Self { key, slice, purpose, backlog })
    }

    pub fn is_wanted_by(&self, live: &CachedSlice) -> bool {
        self.purpose != Purpose::Sharper || live.share < 1.0
    }

    /// `set` is this frame's for the `live` slice. If it takes over, `set` is made to suit it.
    pub fn fate(&self, live: &CachedSlice, set: &mut CasterSet) -> Fate {
        let is_finished = self.backlog.texels() == 0;
        let has_left_live = set.surface.drift(&live.set.surface).is_none();
        match self.purpose {
            Purpose::Sharper if has_left_live => Fate::IsOfNoUse,
            Purpose::Sharper if is_finished => Fate::TakesOver,
            Purpose::Ahead(_) if has_left_live && is_finished && set.surface.adopt(&self.slice.set.surface) => {
                Fate::TakesOver
            }
            Purpose::Ahead(frames) if has_left_live || frames < -PATIENCE => Fate::IsOfNoUse,
            _ => Fate::Waits,
        }
    }

    /// This frame's part of its work, when `spare` texels may be painted. Other slices may be added to it.
    pub fn take_work(&mut self, spare: u64) -> Option<PaintList> {
        let mut texels = spare.min(self.backlog.texels());
        if let Purpose::Ahead(frames) = &mut self.purpose {
            texels = texels.min(self.backlog.texels().div_ceil((*frames - EARLY).max(1) as u64));
            *frames -= 1;
        }
        let tiles = texels.div_ceil(u64::from(TILE * TILE)).max(1);
        (self.backlog.texels() > 0).then(|| self.backlog.take_tiles(tiles as usize))
    }
}
