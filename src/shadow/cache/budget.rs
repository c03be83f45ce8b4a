//! Spreads redraws over frames, so that slices which fall due together do not stay in step.

use super::{entry::CachedSlice, redraw::Redraw};

/// A slice may wait until its shadows have drifted this many tolerances. With the default error budget that is 0.0045
/// beside the 0.003 of its resolution, and 0.375 pixels.
const MOST_WEAR: f64 = 1.5;

/// Lets the most worn of the drifted slices spend `texels`, and has the rest wait if they can. Returns how many wait.
pub(crate) fn defer(slices: &mut [&mut CachedSlice], texels: u64) -> u32 {
    let mut drifted: Vec<&mut &mut CachedSlice> =
        slices.iter_mut().filter(|live| live.redraw == Some(Redraw::Drifted)).collect();
    drifted.sort_by(|a, b| b.wear.total_cmp(&a.wear));
    let (mut spent, mut waiting) = (0, 0);
    for live in drifted {
        let cost = live.drawn.as_ref().map_or(0, |drawn| drawn.texels);
        if spent == 0 || spent + cost <= texels || live.wear > MOST_WEAR {
            spent += cost;
        } else {
            (live.redraw, waiting) = (None, waiting + 1);
        }
    }
    waiting
}
