//! A globe's mountains: `grid` holds the heights, `trace` follows rays over them, and `land` packs them for shaders.

mod grid;
mod land;
mod trace;

pub use grid::Terrain;
