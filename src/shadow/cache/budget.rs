//! Spreads redraws over frames, so that slices which fall due together do not stay in step.

use super::{entry::CachedSlice, redraw::Redraw};

/// A slice may wait until its shadows have drifted this many tolerances. With the default error budget that is 0.0045
/// beside the 0.003 of its resolution, and 0.375 pixels.
const MOST_DRIFT_ERROR: f64 = 1.5;

/// Lets the slices that have drifted most spend `texels`, and has the rest wait if they can. Returns how many wait.
pub(crate) fn defer(slices: &mut [&mut CachedSlice], texels: u64) -> u32 {
    let mut drifted: Vec<&mut &mut CachedSlice> =
        slices.iter_mut().filter(|slice| slice.redraw == Some(Redraw::Drifted)).collect();
    drifted.sort_by(|a, b| b.drift_error.total_cmp(&a.drift_error));
    let mut spent = 0;
    let mut waiting = 0;
    for slice in drifted {
        let cost = slice.drawn.as_ref().map_or(0, |drawn| drawn.texels);
        if spent == 0 || spent + cost <= texels || slice.drift_error > MOST_DRIFT_ERROR {
            spent += cost;
        } else {
            slice.redraw = None;
            waiting += 1;
        }
    }
    waiting
}
