//! A slice of either kind.

use super::{
    entry::{CachedSlice, Context},
    packing::Packing,
    radial::{RadialSlice, Shadows},
    redraw::Redraw,
};
use crate::shadow::{caster_set::CasterSet, geometry::viewpoint::Viewpoint};

pub(super) enum Content {
    Fitted(Box<CachedSlice>),
    Radial(Box<RadialSlice>),
}

impl Content {
    /// A radial slice, if the set has `shadows` for one and the atlas has room. It is drawn for `reason`.
    pub fn new(
        set: CasterSet,
        view: Viewpoint,
        shadows: Option<Shadows>,
        reason: Redraw,
        packing: &mut Packing,
        context: &Context,
    ) -> Self {
        match shadows.and_then(|shadows| RadialSlice::new(&set, shadows, reason, &mut packing.allocator, context)) {
            Some(radial) => Self::Radial(Box::new(radial)),
            None => Self::Fitted(Box::new(CachedSlice::new(set, view, context))),
        }
    }

    pub fn set(&self) -> &CasterSet {
        match self {
            Self::Fitted(slice) => &slice.set,
            Self::Radial(slice) => &slice.set,
        }
    }

    pub fn fitted(&mut self) -> Option<&mut CachedSlice> {
        if let Self::Fitted(slice) = self { Some(slice) } else { None }
    }

    pub fn release(&mut self, packing: &mut Packing) {
        match self {
            Self::Fitted(slice) => packing.release(slice),
            Self::Radial(slice) => packing.allocator.free(slice.rect),
        }
    }

    /// Whether any of its shadows is in view.
    pub fn is_needed(&self) -> bool {
        !matches!(self, Self::Fitted(slice) if slice.fit.is_none())
    }
}
