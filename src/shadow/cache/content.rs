//! A slice of any kind.

use super::{
    entry::{CachedSlice, Context},
    packing::Packing,
    radial::{RadialSlice, Shadows},
    redraw::Redraw,
    traced::TracedSlice,
};
use crate::shadow::{caster_set::CasterSet, geometry::viewpoint::Viewpoint};

pub(super) enum Content {
    Fitted(Box<CachedSlice>),
    Radial(Box<RadialSlice>),
    Traced(Box<TracedSlice>),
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

    /// A traced slice has none.
    pub fn set(&self) -> Option<&CasterSet> {
        match self {
            Self::Fitted(slice) => Some(&slice.set),
            Self::Radial(slice) => Some(&slice.set),
            Self::Traced(_) => None,
        }
    }

    pub fn traced(&mut self) -> Option<&mut TracedSlice> {
        if let Self::Traced(slice) = self { Some(slice) } else { None }
    }

    pub fn fitted(&mut self) -> Option<&mut CachedSlice> {
        if let Self::Fitted(slice) = self { Some(slice) } else { None }
    }

    pub fn release(&mut self, packing: &mut Packing) {
        match self {
            Self::Fitted(slice) => packing.release(slice),
            Self::Radial(slice) => packing.allocator.free(slice.rect),
            Self::Traced(slice) => slice.release(packing),
        }
    }

    pub fn has_texels(&self) -> bool {
        !matches!(self, Self::Fitted(slice) if slice.texels().is_none())
    }

    /// Whether any of its shadows is in view.
    pub fn is_needed(&self) -> bool {
        !matches!(self, Self::Fitted(slice) if slice.fit.is_none())
    }
}
