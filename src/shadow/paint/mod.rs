//! The GPU's part: the atlas, and the compute pass that paints tiles into it. The shaders are in `shaders/paint/`.

pub(crate) mod atlas;
mod batches;
pub(crate) mod chords;
pub(crate) mod content;
pub(crate) mod group;
pub(crate) mod list;
pub(crate) mod painter;
pub(crate) mod structs;
