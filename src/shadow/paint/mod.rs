//! From a slice to texels: tiles, their painters, and the atlas.

pub(crate) mod atlas;
pub(crate) mod binner;
pub(crate) mod dust;
mod ground;
pub(crate) mod group;
pub(crate) mod list;
pub(crate) mod painter;
pub(crate) mod slice;
pub(crate) mod trim;
