//! What a frame paints. Redraws for drift are spread over frames, so that slices which fall due together do not stay in
//! step. Past the host's limit, slices are drawn coarser, until a `successor` sharpens them.

use super::{
    allowance::Allowance,
    drawing::cut_all,
    entry::{CachedSlice, Context},
    packing::Packing,
    redraw::Redraw,
    traced::TracedSlice,
};
use crate::shadow::frame::Settings;

/// A slice keeps at least this share of its texels along a side, since coarser pages lose whole shadows.
const LEAST_SHARE: f64 = 1.0 / 16.0;
/// Pages shrink only in step with their edges, and coarser ones keep fewer of their old tiles. So a limit may take this
/// many tries to meet.
const MOST_TRIES: usize = 10;
/// Each try aims at this share of the limit's side, which leaves the next redraws room to vary.
const AIM: f64 = 0.85;
/// A slice of no more texels than 2×2 tiles is left as it is.
const SMALL_SLICE: u64 = 1024;

/// Lets the slices that have drifted most spend an allowance, and has the rest wait. Returns how many wait.
pub(crate) fn defer(slices: &mut [&mut CachedSlice], settings: &Settings) -> u32 {
    let mut allowance = Allowance::default();
    let mut drifted: Vec<&mut &mut CachedSlice> =
        slices.iter_mut().filter(|slice| slice.redraw == Some(Redraw::Drifted)).collect();
    drifted.sort_by(|a, b| b.drift_error.total_cmp(&a.drift_error));
    for slice in drifted {
        let cost = slice.drawn.as_ref().map_or(0, |drawn| drawn.texels);
        if !allowance.admits(cost, slice.drift_error, settings) {
            slice.redraw = None;
        }
    }
    allowance.waiting
}

/// Draws the slices that are due as finely as `limit` allows. Returns about how many texels they will paint.
pub(crate) fn ration(slices: &mut [&mut CachedSlice], limit: u64, packing: &Packing, context: &Context) -> u64 {
    let cost = |slice: &CachedSlice| -> u64 { slice.texels_due(packing.most_tiles(slice), context) };
    let total = |slices: &[&mut CachedSlice]| -> u64 { slices.iter().map(|slice| cost(slice)).sum() };
    for tries in 0..MOST_TRIES {
        let due = total(slices);
        let has_room_to_spare = tries == 0 && 2 * due < limit;
        if due <= limit && !has_room_to_spare {
            return due;
        }
        let scale = AIM * (limit as f64 / due as f64).sqrt();
        let resize = |slice: &mut &mut CachedSlice| -> bool {
            let share = (slice.share * scale).clamp(LEAST_SHARE, 1.0);
            // Growing would cost a slice at rest all its tiles. It gets a successor instead.
            let changes =
                (share > slice.share && !slice.is_at_rest()) || (share < slice.share && cost(slice) > SMALL_SLICE);
            changes.then(|| slice.resize(share)).is_some()
        };
        let due = slices.iter_mut().filter(|slice| slice.redraw.is_some());
        cut_all(due.filter_map(|slice| resize(slice).then_some(&mut **slice)), context);
    }
    total(slices)
}

/// The same for traced slices, which share the limit with so many texels of `others`.
pub(super) fn ration_traced(slices: &mut [&mut TracedSlice], limit: u64, others: u64) -> u64 {
    let total = |slices: &[&mut TracedSlice]| -> u64 { slices.iter().map(|slice| slice.texels_due()).sum() };
    let due = total(slices) + others;
    if due > limit {
        let share = (AIM * (limit as f64 / due as f64).sqrt()).max(LEAST_SHARE);
        slices.iter_mut().filter(|slice| slice.texels_due() > SMALL_SLICE).for_each(|slice| slice.resize(share));
    }
    total(slices)
}

/// Spends up to `spare` texels on the traced slices that are coarse and at rest, the coarsest first. Returns what is
/// left. If the frame has `no_other` work, the first goes on in any case.
pub(super) fn sharpen_traced(slices: &mut [&mut TracedSlice], mut spare: u64, mut no_other: bool) -> u64 {
    slices.sort_by(|a, b| a.share.total_cmp(&b.share));
    for slice in slices.iter_mut().filter(|slice| slice.share < 1.0 && !slice.is_due) {
        slice.sharpen(spare, std::mem::take(&mut no_other));
        spare = spare.saturating_sub(slice.texels_due());
    }
    spare
}
