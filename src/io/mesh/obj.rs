//! The triangles of an OBJ file.

use std::path::Path;

use glam::Vec3;

use super::triangles::{Corner, add_triangle};
use crate::frame::model::Vertex;

pub fn read(bytes: &[u8], folder: &Path) -> Result<Vec<Vertex>, String> {
    if bytes.contains(&0) {
        return Err("this is not UTF-8 text; save the file as UTF-8".into());
    }
    let text = String::from_utf8_lossy(bytes);
    let options = tobj::LoadOptions { single_index: true, ignore_points: true, ignore_lines: true, triangulate: false };
    let mut lines = text.trim_start_matches('\u{feff}').as_bytes();
    let loaded = tobj::load_obj_buf(&mut lines, &options, |library| tobj::load_mtl(folder.join(library)));
    let (models, materials) = loaded.map_err(|cause| {
        let line = text[..text.len() - lines.len()].lines().count();
        format!("not a readable OBJ, at or before line {line}: {cause}")
    })?;
    let materials = materials.unwrap_or_default();
    let mut vertices = Vec::new();
    for mesh in models.iter().map(|model| &model.mesh) {
        let paint = mesh.material_id.and_then(|id| materials.get(id)?.diffuse).map_or(Vec3::ONE, Vec3::from);
        let corner = |&index: &u32| -> Corner {
            let read = |array: &[f32], missing: Vec3| -> Vec3 {
                // An array that only some vertices have cannot be matched to them.
                if array.len() == mesh.positions.len() {
                    Vec3::from_slice(&array[3 * index as usize..])
                } else {
                    missing
                }
            };
            (read(&mesh.positions, Vec3::ZERO), read(&mesh.normals, Vec3::ZERO), read(&mesh.vertex_color, paint))
        };
        let mut rest = &mesh.indices[..];
        for count in mesh.face_arities.iter().copied().chain(std::iter::repeat(3)) {
            let Some((face, after)) = rest.split_at_checked(count as usize) else { break };
            rest = after;
            let corners: Vec<Corner> = face.iter().map(corner).collect();
            triangulate(&corners)
                .into_iter()
                .try_for_each(|triangle| add_triangle(&mut vertices, triangle.map(|index| corners[index])))?;
        }
    }
    Ok(vertices)
}

/// Splits a face. A fan would fill the notches of a concave one.
fn triangulate(corners: &[Corner]) -> Vec<[usize; 3]> {
    let fan = || -> Vec<[usize; 3]> { (2..corners.len()).map(|last| [0, last - 1, last]).collect() };
    let at = |index: usize| -> Vec3 { corners[index % corners.len()].0 - corners[0].0 };
    let normal: Vec3 = (0..corners.len()).map(|index| at(index).cross(at(index + 1))).sum();
    let convex = (1..corners.len()).all(|index| at(index).cross(at(index + 1)).dot(normal) >= 0.0);
    let Some(normal) = normal.try_normalize().filter(|_| !convex) else { return fan() };
    let (x, y) = normal.any_orthonormal_pair();
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(
        (0..corners.len()).map(|index| [at(index).dot(x), at(index).dot(y)]),
        &[],
        &mut indices,
    );
    indices.as_chunks().0.to_vec()
}
