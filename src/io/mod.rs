//! Readers and writers: the scene file, meshes, orbits, grids, images, films, places and maps.

pub mod asset;
pub mod dropped;
pub mod film;
pub mod geojson;
pub mod grid;
pub mod heights;
pub mod loader;
pub mod mesh;
pub mod new_file;
pub mod orbits;
pub mod path_map;
pub mod place;
pub mod plot;
pub mod scene_file;
pub mod table;
pub mod text;
pub mod tmx;
