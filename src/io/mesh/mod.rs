//! Triangles to draw, from OBJ and glTF files and from grids.

mod gltf;
mod obj;
pub mod triangles;

use std::path::Path;

use glam::{Mat3, Vec3};

use super::{asset::Asset, scene_file::tables::Axis};
use crate::frame::model::Vertex;

/// Reads a mesh file and turns its `up` axis to +Z.
pub fn read_mesh(asset: &Asset, up: Option<Axis>) -> Result<(Vec<Vertex>, antumbra::Mesh), String> {
    let extension = asset.0.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = asset.0.parent().unwrap_or(Path::new(""));
    let (vertices, usual_up) = match extension.as_str() {
        "obj" => (obj::read(&asset.read()?, folder), Axis::Z),
        "gltf" | "glb" => (gltf::read(&asset.read()?, folder), Axis::Y),
        _ => return Err(asset.problem("a mesh must be an .obj, .gltf or .glb file")),
    };
    let mut vertices = vertices.map_err(|cause| asset.problem(cause))?;
    let turn = match up.unwrap_or(usual_up) {
        Axis::X => Mat3::from_cols(Vec3::Z, Vec3::Y, -Vec3::X),
        Axis::Y => Mat3::from_cols(Vec3::X, Vec3::Z, -Vec3::Y),
        Axis::Z => Mat3::IDENTITY,
    };
    for vertex in &mut vertices {
        (vertex.position, vertex.face, vertex.normal) =
            (turn * vertex.position, turn * vertex.face, turn * vertex.normal);
    }
    let positions: Vec<[f32; 3]> = vertices.iter().map(|vertex| vertex.position.into()).collect();
    let triangles: Vec<[u32; 3]> = (0..vertices.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let mesh = antumbra::Mesh::new(&positions, &triangles).map_err(|cause| asset.problem(cause))?;
    Ok((vertices, mesh))
}
