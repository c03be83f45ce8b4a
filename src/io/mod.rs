//! Readers and writers: the scene file, meshes, grids, images and films.

pub mod asset;
pub mod film;
pub mod grid;
pub mod mesh;
pub mod new_file;
pub mod place;
pub mod scene_file;
