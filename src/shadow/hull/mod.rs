//! Cuts the pages of a slice that lies on a mesh's own faces. See `../pages` for what they are.
//! Most meshes are `../traced` instead.
//!
//! | File | Job |
//! |---|---|
//! | `space` | The space in which the star's rays are parallel, and planes stay planes |
//! | `faces` | The receiver's triangles and those of near meshes, placed there |
//! | `cutter` | Splits pages and layers until each is lit, dark, or fine enough for a tile |
//! | `sheets` | Tells lit and dark from which faces hang together |
//! | `slab` | One layer of one page: what its casters ask for, and its tile |
//! | `quality` | How fine a tile must be, and along which chords it is painted |
//! | `blocks` | Shares a tile's triangles among the blocks of its texels |
//! | `sky` | Far globes, whose light is linear across the mesh and needs no texels |
//!
//! The painter is `shaders/paint/hull.wgsl`.

mod blocks;
pub(crate) mod cutter;
pub(crate) mod faces;
mod quality;
mod sheets;
pub(crate) mod sky;
mod slab;
pub(crate) mod space;
