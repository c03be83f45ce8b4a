//! The triangles of a glTF or GLB file: its default scene, at rest.

mod buffers;
mod document;
mod materials;
mod meshopt;
mod primitive;

use std::collections::{HashMap, hash_map::Entry};

use glam::{Mat3, Mat4, Quat, Vec3};

use self::{
    buffers::{Buffers, Rows},
    document::{Document, GltfNode, SUPPORTED, item},
    materials::{Covering, coverings},
    primitive::{Unpacked, facets},
};
use super::triangles::{Corner, Triangles};
use crate::io::{asset::Asset, shelf::Shelf};

/// The JSON, and the binary chunk if it is a GLB that has one.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }
    let Some(rest) = bytes.strip_prefix(b"glTF") else {
        if bytes.contains(&0) {
            return Err("this is neither a GLB nor UTF-8 text; save the file as UTF-8".into());
        }
        return Ok((bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), None));
    };
    if rest.first() == Some(&1) {
        return Err("it is of version 1; export it as glTF 2".into());
    }
    let (json, rest) = rest.get(8..).and_then(chunk).ok_or("it is cut short")?;
    Ok((json, (!rest.is_empty()).then(|| chunk(rest).ok_or("it is cut short")).transpose()?.map(|chunk| chunk.0)))
}

fn check_extensions(document: &Document, asset: &Asset, shelf: &mut Shelf) -> Result<(), String> {
    let names = document.extensions_required.iter().chain(&document.extensions_used);
    for name in names.filter(|name| !SUPPORTED.contains(&name.as_str())) {
        let shapes = ["mesh", "compression", "accessor", "geometry"].iter().any(|word| name.contains(word));
        if shapes && document.extensions_required.contains(name) {
            return Err(format!("its shape needs the extension {name:?}; export it without that"));
        }
        shelf.warn(asset, format!("the extension {name:?} is left out, so it may look otherwise"));
    }
    Ok(())
}

fn pose(scale: Option<[f32; 3]>, rotation: Option<[f32; 4]>, translation: [f32; 3]) -> Mat4 {
    let rotation = rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation).normalize());
    Mat4::from_scale_rotation_translation(scale.map_or(Vec3::ONE, Vec3::from), rotation, translation.into())
}

/// Where each node stands, if it is in the scene. A file without a scene shows all of its nodes.
fn stand(document: &Document) -> Result<Vec<Option<Mat4>>, String> {
    let scene = document.scene.map(|scene| item(&document.scenes, scene, "scene")).transpose()?;
    let mut parentless = vec![true; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        *parentless.get_mut(child).ok_or_else(|| format!("there is no node {child}"))? = false;
    }
    let mut pending: Vec<(usize, Mat4)> =
        match scene.into_iter().chain(&document.scenes).find(|scene| !scene.nodes.is_empty()) {
            Some(scene) => scene.nodes.iter().map(|&node| (node, Mat4::IDENTITY)).collect(),
            None => (0..parentless.len()).filter(|&node| parentless[node]).map(|node| (node, Mat4::IDENTITY)).collect(),
        };
    let mut stands = vec![None; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        let own = node
            .matrix
            .as_ref()
            .map_or_else(|| pose(node.scale, node.rotation, node.translation), Mat4::from_cols_array);
        if stands[index].replace(parent * own).is_some() {
            return Err(format!("node {index} is part of a cycle, or has two parents"));
        }
        pending.extend(node.children.iter().map(|&child| (child, parent * own)));
    }
    Ok(stands)
}

/// From each copy of a node's mesh to the node.
fn instances(node: &GltfNode, buffers: &mut Buffers) -> Result<Vec<Mat4>, String> {
    let attributes = node.extensions.instancing.as_ref().map(|instancing| &instancing.attributes);
    let mut read = |name: &str| -> Result<Rows, String> {
        attributes.and_then(|attributes| attributes.get(name)).map_or(Ok(Rows::default()), |&index| buffers.rows(index))
    };
    let (scales, rotations, translations) = (read("SCALE")?, read("ROTATION")?, read("TRANSLATION")?);
    let count = scales.count().max(rotations.count()).max(translations.count()).max(1);
    Ok((0..count)
        .map(|copy| pose(scales.get(copy), rotations.get(copy), translations.get(copy).unwrap_or_default()))
        .collect())
}

/// From the mesh to the scene, by way of each joint of a node's skin.
fn joints(node: &GltfNode, stands: &[Option<Mat4>], buffers: &mut Buffers) -> Result<Vec<Mat4>, String> {
    let Some(skin) = node.skin else { return Ok(Vec::new()) };
    let skin = item(&buffers.document.skins, skin, "skin")?;
    let binds = skin.inverse_bind_matrices.map(|index| buffers.rows(index)).transpose()?.unwrap_or_default();
    let joint = |(number, &joint): (usize, &usize)| -> Result<Mat4, String> {
        let bind = binds.get(number).map_or(Mat4::IDENTITY, |bind| Mat4::from_cols_array(&bind));
        Ok(item(stands, joint, "node")?.map_or(Mat4::IDENTITY, |stand| stand * bind))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// A skinned vertex follows its joints alone, and not its node.
fn place(facets: &Unpacked, index: usize, stand: Mat4, joints: &[Mat4]) -> (Corner, bool) {
    let sets = facets.joints.iter().filter_map(|[joints, weights]| joints.get::<4>(index).zip(weights.get::<4>(index)));
    let pulls = sets.flat_map(|(joints, weights)| joints.into_iter().zip(weights));
    let pulls = pulls.filter_map(|(joint, weight)| Some((*joints.get(joint as usize)? * weight, weight)));
    let (sum, weight) = pulls.fold((Mat4::ZERO, 0.0), |sum, pull| (sum.0 + pull.0, sum.1 + pull.1));
    let (transform, corner) = (if weight > 0.0 { sum / weight } else { stand }, facets.corners[index]);
    let turn = Mat3::from_mat4(transform);
    let (position, normal) = (transform.transform_point3(corner.position), turn.inverse().transpose() * corner.normal);
    (Corner { position, normal, ..corner }, turn.determinant() < 0.0)
}

fn parts<'a>(
    mesh: usize,
    coverings: &'a [Covering],
    buffers: &mut Buffers,
) -> Result<Vec<(Unpacked, &'a Covering)>, String> {
    let (own, mut parts) = (item(&buffers.document.meshes, mesh, "mesh")?, Vec::new());
    for primitive in &own.primitives {
        let covering =
            primitive.material.map_or(Ok(&coverings[0]), |index| item(&coverings[1..], index, "material"))?;
        let facets =
            facets(primitive, &own.weights, covering, buffers).map_err(|cause| format!("mesh {mesh}: {cause}"))?;
        parts.extend((!facets.triangles.is_empty()).then_some((facets, covering)));
    }
    Ok(parts)
}

pub fn read(bytes: &[u8], asset: &Asset, shelf: &mut Shelf) -> Result<Triangles, String> {
    let (json, chunk) = chunks(bytes)?;
    let json = String::from_utf8_lossy(json);
    let document: Document = serde_json::from_str(json.trim_end_matches('\0')).map_err(|cause| {
        let old = serde_json::from_str::<serde_json::Value>(&json).is_ok_and(|json| json["meshes"].is_object());
        if old { "it is of version 1; export it as glTF 2".into() } else { cause.to_string() }
    })?;
    if !document.asset.version.starts_with('2') {
        return Err(format!("its asset.version is {:?}", document.asset.version));
    }
    check_extensions(&document, asset, shelf)?;
    let (stands, mut buffers) = (stand(&document)?, Buffers::new(&document, chunk, asset, shelf));
    let (coverings, mut meshes, mut triangles) = (coverings(&mut buffers), HashMap::new(), Triangles::default());
    for (node, stand) in document.nodes.iter().zip(&stands) {
        let Some((mesh, stand)) = node.mesh.zip(*stand) else { continue };
        let parts = match meshes.entry(mesh) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(parts(mesh, &coverings, &mut buffers)?),
        };
        let (copies, joints) = (instances(node, &mut buffers)?, joints(node, &stands, &mut buffers)?);
        for ((facets, covering), copy) in parts.iter().flat_map(|facets| copies.iter().map(move |copy| (facets, copy)))
        {
            for triangle in &facets.triangles {
                let [(a, mirrored), (b, _), (c, _)] =
                    triangle.map(|index| place(facets, index, stand * *copy, &joints));
                triangles.add(&if mirrored { [a, c, b] } else { [a, b, c] }, covering.finish.as_ref())?;
            }
        }
    }
    Ok(triangles)
}
