//! The triangles of a PLY file, text or binary.

use glam::{DVec3, Vec3};
use ply_rs_bw::{
    parser::Parser,
    ply::{DefaultElement, Property},
};

use super::triangles::{Corner, Triangles, check_count};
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
    let length = |key: &str| -> Option<f64> {
        match vertex.get(key)? {
            &Property::Double(length) => Some(length),
            &Property::Int(length) => Some(length.into()),
            other => other.to_f32_lossy().map(f64::from),
        }
    };
    let colours = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
    Some(Corner {
        normal: vector(vertex, ["nx", "ny", "nz"], Property::to_f32_lossy).unwrap_or_default(),
        colour: colours.into_iter().find_map(|keys| vector(vertex, keys, srgb)).unwrap_or(Vec3::ONE),
        ..Corner::at(DVec3::new(length("x")?, length("y")?, length("z")?))
    })
}

/// The same file without the comments and the blank lines that the parser refuses.
fn tidied(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let (mut kept, mut is_text) = (Vec::with_capacity(bytes.len()), false);
    for line in lines.by_ref() {
        let text = String::from_utf8_lossy(line);
        match text.split_whitespace().collect::<Vec<&str>>()[..] {
            [] | ["comment" | "obj_info", ..] => continue,
            ["format", "ascii", ..] => is_text = true,
            ["element", "face", count] => check_count(count.parse().unwrap_or(0))?,
            _ => {}
        }
        kept.extend(text.trim().bytes().chain([b'\n']));
        if text.trim() == "end_header" {
            break;
        }
    }
    for line in lines.filter(|line| !is_text || !line.trim_ascii().is_empty()) {
        kept.extend_from_slice(line);
    }
    Ok(kept)
}

/// An element's list of vertices.
fn indices(element: &DefaultElement) -> Option<Vec<i64>> {
    match element.get("vertex_indices").or(element.get("vertex_index"))? {
        Property::ListInt(list) => Some(list.iter().map(|&index| index.into()).collect()),
        Property::ListShort(list) => Some(list.iter().map(|&index| index.into()).collect()),
        list => Some(list.to_u32_list()?.iter().map(|&index| index.into()).collect()),
    }
}

pub fn read(bytes: &[u8]) -> Result<Triangles, String> {
    // A binary file starts so, and is left as it is.
    let text = (!bytes.starts_with(b"ply")).then(|| text::decode_checked(bytes)).transpose()?;
    let bytes = tidied(text.as_deref().map_or(bytes, str::as_bytes))?;
    // After its first line, an error lists the parser's own state.
    let ply = (Parser::<DefaultElement>::new().read_ply(&mut &bytes[..]))
        .map_err(|cause| cause.to_string().split(['\n', '\\']).take(1).collect::<String>())?;
    let elements = |name: &str| ply.payload.get(name).into_iter().flatten().zip(1..);
    let vertices: Vec<Corner> = elements("vertex")
        .map(|(vertex, _)| corner(vertex))
        .collect::<Option<_>>()
        .ok_or("a vertex lacks x, y or z")?;
    let corners = |indices: &[i64]| -> Option<Vec<Corner>> {
        indices.iter().map(|&index| vertices.get(usize::try_from(index).ok()?).copied()).collect()
    };
    let mut triangles = Triangles::default();
    for (face, number) in elements("face") {
        let corners = indices(face).and_then(|indices| corners(&indices));
        triangles.add(&corners.ok_or_else(|| format!("face {number} does not list vertices of this file"))?, None)?;
    }
    for (strips, number) in elements("tristrips") {
        let wrong = || format!("strip {number} does not list vertices of this file");
        for strip in indices(strips).ok_or_else(wrong)?.split(|&index| index == -1) {
            for (&[a, b, c], is_odd) in
                corners(strip).ok_or_else(wrong)?.array_windows().zip([false, true].into_iter().cycle())
            {
                triangles.add(&if is_odd { [b, a, c] } else { [a, b, c] }, None)?;
            }
        }
    }
    Ok(triangles)
}
