//! What one frame spends of `Settings::texel_budget` on shadows that have drifted.

use crate::shadow::frame::Settings;

/// A slice may wait until its shadows have drifted this many tolerances. With the default error budget that is 0.0045
/// beside the 0.003 of its resolution, and 0.375 pixels.
const MOST_DRIFT_ERROR: f64 = 1.5;

#[derive(Default)]
pub(crate) struct Allowance {
    spent: u64,
    /// How many slices it has not admitted.
    pub waiting: u32,
}

impl Allowance {
    /// Whether a slice of so many texels, whose shadows have drifted so many tolerances, is redrawn in this frame.
    pub fn admits(&mut self, texels: u64, drift: f64, settings: &Settings) -> bool {
        let admits = self.spent == 0 || self.spent + texels <= settings.texel_budget || drift > MOST_DRIFT_ERROR;
        if admits {
            self.spent += texels;
        } else {
            self.waiting += 1;
        }
        admits
    }
}
