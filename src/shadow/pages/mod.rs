//! Paged slices, for light whose detail no one matrix can follow: a hull's, or a rover's in an eclipse.
//!
//! A *page* is a square of a quadtree over the slice's base coordinates. Along the light, its receivers fall into
//! *layers*. Each layer of a page is lit, dark, or one tile of texels, so only edges cost texels, and any number of
//! decks may lie behind each other. A `directory` in the atlas leads a lookup to its tile, of which it takes one
//! sample.
//!
//! `ground` cuts the pages of a globe or a plane, and `../hull` those of a mesh.

pub(crate) mod directory;
pub(crate) mod ground;
pub(crate) mod paging;
pub(crate) mod seating;
pub(crate) mod tree;
