//! Gathers triangles into vertices to draw.

use glam::Vec3;

use crate::frame::model::Vertex;

pub const MOST_TRIANGLES: usize = 2_000_000;

/// Position, normal (or zero) and colour.
pub type Corner = (Vec3, Vec3, Vec3);

pub fn add_triangle(vertices: &mut Vec<Vertex>, corners: [Corner; 3]) -> Result<(), String> {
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
