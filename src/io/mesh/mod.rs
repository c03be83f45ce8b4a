//! Triangles to draw, from mesh files and from grids.

mod gltf;
mod mask;
mod mtl;
mod obj;
mod ply;
mod statements;
mod stl;
#[cfg(test)]
pub mod tests;
pub mod triangles;

use glam::{Mat3, Vec3};

use self::triangles::Triangles;
use super::{asset::Asset, loader::Loader, scene_file::tables::Axis};
use crate::frame::model::Geometry;

type Reader = fn(&[u8], &Asset, &mut Loader) -> Result<Triangles, String>;

/// Reads a mesh file and turns its `up` axis to +Z.
pub fn read_mesh(asset: &Asset, up: Option<Axis>, loader: &mut Loader) -> Result<(Geometry, antumbra::Mesh), String> {
    let extension = asset.0.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (read, format, usual_up): (Reader, &str, Axis) = match extension.as_str() {
        "obj" => (obj::read, "OBJ", Axis::Z),
        "stl" => (|bytes, _, _| stl::read(bytes), "STL", Axis::Z),
        "ply" => (|bytes, _, _| ply::read(bytes), "PLY", Axis::Z),
        "gltf" | "glb" => (gltf::read, "glTF 2 file", Axis::Y),
        _ => return Err(asset.problem("a mesh must be an .stl, .ply, .obj, .gltf or .glb file")),
    };
    let triangles = read(&loader.read(asset)?, asset, loader)
        .map_err(|cause| asset.problem(format!("not a readable {format}: {cause}")))?;
    if triangles.is_all_clear() {
        loader.warn(asset, "all its materials are clear, so they are taken as solid");
    }
    let geometry = triangles.turned(match up.unwrap_or(usual_up) {
        Axis::X => Mat3::from_cols(Vec3::Z, Vec3::Y, -Vec3::X),
        Axis::Y => Mat3::from_cols(Vec3::X, Vec3::Z, -Vec3::Y),
        Axis::Z => Mat3::IDENTITY,
    });
    if geometry.vertices.is_empty() {
        return Err(asset.problem("it has no triangles; points and lines are not drawn"));
    }
    let positions: Vec<[f32; 3]> = geometry.vertices.iter().map(|vertex| vertex.position.into()).collect();
    let triangles: Vec<[u32; 3]> = (0..positions.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let mesh = antumbra::Mesh::new(&positions, &triangles).map_err(|cause| asset.problem(cause))?;
    Ok((geometry, mesh))
}
