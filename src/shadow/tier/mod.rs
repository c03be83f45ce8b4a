//! The cheapest way to light each receiver within the error budget, and the light of those that need no texels.

pub(crate) mod assessor;
mod chords;
mod glows;
pub(crate) mod kinds;
pub(crate) mod round;
pub(crate) mod sharing;
