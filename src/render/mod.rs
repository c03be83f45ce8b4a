//! The renderer. It reads a `RenderFrame`, and records the slices, the scene pass and post-processing.

mod air_tables;
mod bake;
pub mod blocks;
mod depth_maps;
mod draw;
mod gather;
mod globe;
pub mod gpu;
pub mod later;
pub mod lighting;
mod maps;
mod materials;
mod once_map;
pub mod pins;
mod pipelines;
pub mod post;
pub mod preview;
mod read_back;
pub mod recipe;
pub mod renderer;
mod rings;
mod scene_pass;
pub mod shaders;
mod ship;
mod split;
mod star;
#[cfg(test)]
mod tests;
pub mod timing;
pub mod variant;
mod warm_up;
mod workers;
