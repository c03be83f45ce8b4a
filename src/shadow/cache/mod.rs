//! Slices from frame to frame: their places in the atlas, and when they are redrawn.

pub(crate) mod allocator;
pub(crate) mod budget;
pub(crate) mod entry;
pub(crate) mod ground;
pub(crate) mod packing;
pub(crate) mod redraw;
pub(crate) mod rest;
