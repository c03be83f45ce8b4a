//! Slices from frame to frame: when they are fitted again, where they lie in the atlas, and when they are redrawn.
//!
//! `slices` holds them all and `entry` one. `CachedSlice::update` there decides why a slice is redrawn. A few round
//! shadows get a `radial` slice instead, which needs no fit, and most meshes a `traced` one.

pub(crate) mod allocator;
mod allowance;
mod budget;
mod content;
mod drawing;
pub(crate) mod entry;
mod packing;
pub(crate) mod paged;
mod published;
mod radial;
pub(crate) mod redraw;
pub(crate) mod requests;
mod sleep;
pub(crate) mod slices;
mod sorted;
mod successor;
mod traced;
