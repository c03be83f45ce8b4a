//! Triangles to draw, from OBJ and glTF files and from grids.

mod gltf;

use std::{path::Path, sync::Arc};

use glam::{Mat3, Vec3};

use super::{file::Axis, source::Asset};

const MOST_TRIANGLES: usize = 2_000_000;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// Of the triangle itself.
    pub face: Vec3,
    /// For shading.
    pub normal: Vec3,
    pub colour: Vec3,
}

impl Vertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3],
    };
}

/// A component: three vertices per triangle, which bodies from the same file share.
#[derive(Clone)]
pub struct Model {
    pub vertices: Arc<Vec<Vertex>>,
    /// Km per unit.
    pub scale: f64,
    /// The outline of a flat sheet, which is lit from either side and cannot shade itself.
    pub sheet: Option<antumbra::Sheet>,
}

/// Position, normal (or zero) and colour.
type Corner = (Vec3, Vec3, Vec3);

fn add_triangle(vertices: &mut Vec<Vertex>, corners: [Corner; 3]) -> Result<(), String> {
    if vertices.len() >= 3 * MOST_TRIANGLES {
        return Err(format!("it has more than the limit of {MOST_TRIANGLES} triangles"));
    }
    let [a, b, c] = corners.map(|corner| corner.0.as_dvec3());
    let face = (b - a).cross(c - a).normalize_or_zero().as_vec3();
    vertices.extend(corners.map(|(position, normal, colour)| Vertex {
        position,
        face,
        normal: normal.normalize_or(face),
        colour,
    }));
    Ok(())
}

/// Reads a mesh file and turns its `up` axis to +Z.
pub fn read(asset: &Asset, up: Option<Axis>) -> Result<(Vec<Vertex>, antumbra::Mesh), String> {
    let extension = asset.0.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = asset.0.parent().unwrap_or(Path::new(""));
    let (vertices, usual_up) = match extension.as_str() {
        "obj" => (read_obj(&asset.read()?, folder), Axis::Z),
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

fn read_obj(bytes: &[u8], folder: &Path) -> Result<Vec<Vertex>, String> {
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

/// A grid as a flat sheet, one unit per cell. Neighbours in a row that have the same colour share two triangles.
pub fn from_cells(columns: usize, cells: &[Option<Vec3>]) -> Result<Vec<Vertex>, String> {
    let mut vertices = Vec::new();
    let rows = cells.len() / columns;
    for (row, cells) in cells.chunks(columns).enumerate() {
        let (mut left, top) = (-(columns as f32) / 2.0, rows as f32 / 2.0 - row as f32);
        for run in cells.chunk_by(|a, b| a == b) {
            let right = left + run.len() as f32;
            if let Some(colour) = run[0] {
                let [a, b, c, d] = [(left, top - 1.0), (right, top - 1.0), (right, top), (left, top)]
                    .map(|(x, y)| (Vec3::new(x, y, 0.0), Vec3::Z, colour));
                add_triangle(&mut vertices, [a, b, c])?;
                add_triangle(&mut vertices, [a, c, d])?;
            }
            left = right;
        }
    }
    Ok(vertices)
}
