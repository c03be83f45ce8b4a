//! The cheapest way to light each receiver within the error budget, and the light of those that need no texels.
//!
//! `assign` is the controller's step. It asks `classify` what each receiver needs.

pub(crate) mod assign;
mod chords;
pub(crate) mod classify;
pub(crate) mod cpu_light;
mod glows;
pub(crate) mod kinds;
pub(crate) mod linear;
pub(crate) mod round;
pub(crate) mod sharing;
pub(crate) mod slabs;
