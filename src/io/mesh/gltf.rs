//! The triangles of a glTF or GLB file.

use std::{cell::Cell, panic, path::Path, sync::Once};

use glam::{Mat3, Mat4, Vec3};
use gltf::{
    Semantic,
    accessor::{DataType, Dimensions},
};

use super::triangles::{Corner, MOST_TRIANGLES, add_triangle};
use crate::frame::model::Vertex;

/// The glTF library panics at several kinds of malformed file, even while it validates. Here that is an error.
pub fn read(bytes: &[u8], folder: &Path) -> Result<Vec<Vertex>, String> {
    thread_local!(static READING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !READING.get() {
                usual(info);
            }
        }));
    });
    READING.set(true);
    let outcome = panic::catch_unwind(|| triangles(bytes, folder));
    READING.set(false);
    outcome.unwrap_or(Err("not a readable glTF 2 file: an index, a length or a URI in it is out of range".into()))
}

/// The library reads an accessor as the type that it expects, whatever the file says.
fn check_accessors(primitive: &gltf::Primitive) -> Result<(), String> {
    let floats = [Semantic::Positions, Semantic::Normals].map(|semantic| primitive.get(&semantic));
    let indices = primitive.indices();
    let wrong =
        floats.iter().flatten().any(|own| (own.data_type(), own.dimensions()) != (DataType::F32, Dimensions::Vec3))
            || indices.iter().any(|own| own.dimensions() != Dimensions::Scalar);
    let counts = primitive.attributes().map(|(_, accessor)| accessor).chain(indices).map(|accessor| accessor.count());
    match counts.max() {
        _ if wrong => Err("positions and normals must be three floats each, and indices one number each".into()),
        Some(0) => Err("a mesh has no vertices".into()),
        Some(count) if count > 3 * MOST_TRIANGLES => {
            Err(format!("it has more than the limit of {MOST_TRIANGLES} triangles"))
        }
        _ => Ok(()),
    }
}

fn triangles(bytes: &[u8], folder: &Path) -> Result<Vec<Vertex>, String> {
    let unreadable = |cause: gltf::Error| -> String { format!("not a readable glTF 2 file: {cause}") };
    let gltf::Gltf { document, blob } = gltf::Gltf::from_slice_without_validation(bytes).map_err(unreadable)?;
    // Extensions to materials, textures and lights change nothing that is read here.
    let mut json = document.into_json();
    if let Some(name) = std::mem::take(&mut json.extensions_required).iter().find(|name| name.contains("mesh")) {
        return Err(format!("it needs the extension {name}; export it without compression"));
    }
    let document = gltf::Document::from_json(json).map_err(unreadable)?;
    let buffers = gltf::import_buffers(&document, Some(folder), blob)
        .map_err(|cause| format!("one of its buffers cannot be read: {cause}"))?;
    let scene = document.default_scene().or(document.scenes().next()).ok_or("it has no scene")?;
    let mut nodes: Vec<(gltf::Node, Mat4)> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut vertices, mut seen) = (Vec::new(), vec![false; document.nodes().len()]);
    while let Some((node, parent)) = nodes.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} is part of a cycle, or has two parents", node.index()));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        let turn = Mat3::from_mat4(transform).inverse().transpose();
        nodes.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            check_accessors(&primitive)?;
            let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
            let positions: Vec<[f32; 3]> =
                reader.read_positions().ok_or("a mesh's positions lie outside its buffer")?.collect();
            let normals: Vec<[f32; 3]> = reader.read_normals().map(Iterator::collect).unwrap_or_default();
            let colours: Vec<[f32; 3]> =
                reader.read_colors(0).map(|colours| colours.into_rgb_f32().collect()).unwrap_or_default();
            let indices: Vec<u32> = match primitive.indices() {
                Some(_) => reader.read_indices().ok_or("a mesh's indices lie outside its buffer")?.into_u32().collect(),
                None => (0..positions.len() as u32).collect(),
            };
            let paint = Vec3::from_slice(&primitive.material().pbr_metallic_roughness().base_color_factor());
            let corner = |place: usize| -> Result<Corner, &str> {
                let index = indices[place] as usize;
                let position = *positions.get(index).ok_or("a triangle uses a vertex that does not exist")?;
                let normal = normals.get(index).map_or(Vec3::ZERO, |&normal| turn * Vec3::from(normal));
                Ok((
                    transform.transform_point3(position.into()),
                    normal,
                    paint * colours.get(index).map_or(Vec3::ONE, |&colour| colour.into()),
                ))
            };
            for last in 2..indices.len() {
                let first = match primitive.mode() {
                    gltf::mesh::Mode::Triangles if last % 3 == 2 => last - 2,
                    gltf::mesh::Mode::TriangleStrip => last - 2,
                    gltf::mesh::Mode::TriangleFan => 0,
                    _ => continue,
                };
                add_triangle(&mut vertices, [corner(first)?, corner(last - 1)?, corner(last)?])?;
            }
        }
    }
    Ok(vertices)
}
