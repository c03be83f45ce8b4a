//! A globe's mountains: `grid` holds the heights, `trace` follows rays over them, and `shader` packs them for the GPU.

mod grid;
mod shader;
mod trace;

pub use grid::Terrain;
