//! The triangles of a PLY file, text or binary.

use glam::Vec3;
use ply_rs_bw::{
    parser::Parser,
    ply::{DefaultElement, Property},
};

use super::triangles::{Corner, Triangles};
use crate::io::text;

fn vector(element: &DefaultElement, keys: [&str; 3], read: impl Fn(&Property) -> Option<f32>) -> Option<Vec3> {
    let [x, y, z] = keys.map(|key| read(element.get(key)?));
    Some(Vec3::new(x?, y?, z?))
}

fn corner(vertex: &DefaultElement) -> Option<Corner> {
    let srgb = |part: &Property| -> Option<f32> {
        let full = match part {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => 65_535.0,
            _ => 255.0,
        };
        Some(ecolor::linear_from_gamma(part.to_f32_lossy()? / full))
    };
    let colours = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
    Some(Corner {
        normal: vector(vertex, ["nx", "ny", "nz"], Property::to_f32_lossy).unwrap_or_default(),
        colour: colours.into_iter().find_map(|keys| vector(vertex, keys, srgb)).unwrap_or(Vec3::ONE),
        ..Corner::at(vector(vertex, ["x", "y", "z"], Property::to_f32_lossy)?)
    })
}

pub fn read(bytes: &[u8]) -> Result<Triangles, String> {
    // A binary file starts so, and is left as it is.
    let text = (!bytes.starts_with(b"ply")).then(|| text::decode_checked(bytes)).transpose()?;
    let mut bytes = text.as_deref().map_or(bytes, str::as_bytes);
    // After its first line, an error lists the parser's own state.
    let ply = (Parser::<DefaultElement>::new().read_ply(&mut bytes))
        .map_err(|cause| cause.to_string().split(['\n', '\\']).take(1).collect::<String>())?;
    let elements = |name: &str| ply.payload.get(name).into_iter().flatten();
    let vertices: Vec<Corner> =
        elements("vertex").map(corner).collect::<Option<_>>().ok_or("a vertex lacks x, y or z")?;
    let mut triangles = Triangles::default();
    for (face, number) in elements("face").zip(1..) {
        let indices = face.get("vertex_indices").or(face.get("vertex_index")).and_then(Property::to_u32_list);
        let corners: Option<Vec<Corner>> =
            indices.and_then(|indices| indices.iter().map(|&index| vertices.get(index as usize).copied()).collect());
        triangles.add(&corners.ok_or_else(|| format!("face {number} does not list vertices of this file"))?, None)?;
    }
    Ok(triangles)
}
