//! The renderer. It reads a `RenderFrame`, and records the slices, the scene pass and post-processing.

mod air_tables;
mod bake;
mod batches;
mod beam;
pub mod blocks;
mod depth_maps;
mod draw;
mod draw_builder;
mod globe;
pub mod gpu;
pub mod lighting;
mod maps;
mod materials;
mod mesh_buffers;
mod once_map;
pub mod pending;
pub mod pins;
pub mod pipeline_spec;
mod pipelines;
pub mod post;
pub mod preview;
mod read_back;
pub mod renderer;
mod rings;
mod scene_pass;
pub mod shaders;
mod shine;
mod ship;
mod split;
mod star;
mod star_maps;
#[cfg(test)]
mod tests;
pub mod timing;
pub mod variant;
mod warm_up;
mod workers;
