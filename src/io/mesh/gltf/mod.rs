//! The triangles of a glTF or GLB file: its default scene, at rest.
//!
//! The `gltf` crate (1.4) refuses files that need Draco or meshopt, and its `utils` readers panic at
//! quantized positions.
//! Exporters write all three. Without its validation it panics at a wrong index, so we read the JSON with serde.

mod buffers;
mod document;
mod materials;
mod meshopt;
mod primitive;

use std::collections::{HashMap, hash_map::Entry};

use glam::{DMat3, DMat4, DQuat, DVec3};

use self::{
    buffers::{Buffers, Rows},
    document::{Document, Node, SUPPORTED, item},
    materials::{Appearance, appearances},
    primitive::{Decoded, count, decode},
};
use super::triangles::{Corner, Triangles, check_count};
use crate::io::{asset::Asset, loader::Loader, text};

/// The JSON, and the binary chunk if it is a GLB that has one.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }
    let Some(rest) = bytes.strip_prefix(b"glTF") else { return Ok((bytes, None)) };
    if rest.first() == Some(&1) {
        return Err("it is of version 1; export it as glTF 2".into());
    }
    let (json, rest) = rest.get(8..).and_then(chunk).ok_or("it is cut short")?;
    Ok((json, (!rest.is_empty()).then(|| chunk(rest).ok_or("it is cut short")).transpose()?.map(|chunk| chunk.0)))
}

fn check_extensions(document: &Document, asset: &Asset, loader: &mut Loader) -> Result<(), String> {
    let names = document.extensions_required.iter().chain(&document.extensions_used);
    for name in names.filter(|name| !SUPPORTED.contains(&name.as_str())) {
        let shapes = ["mesh", "compression", "accessor", "geometry"].iter().any(|word| name.contains(word));
        if shapes && document.extensions_required.contains(name) {
            return Err(format!("its shape needs the extension {name:?}; export it without that"));
        }
        loader.warn(asset, format!("the extension {name:?} is left out, so it may look otherwise"));
    }
    Ok(())
}

fn pose(scale: Option<[f64; 3]>, rotation: Option<[f64; 4]>, translation: [f64; 3]) -> DMat4 {
    let rotation = rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize());
    DMat4::from_scale_rotation_translation(scale.map_or(DVec3::ONE, DVec3::from), rotation, translation.into())
}

/// Each node's transform, if it is in the scene. A file without a scene shows all of its nodes.
fn world_transforms(document: &Document) -> Result<Vec<Option<DMat4>>, String> {
    let scene = document.scene.map(|scene| item(&document.scenes, scene, "scene")).transpose()?;
    let mut parentless = vec![true; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        *parentless.get_mut(child).ok_or_else(|| format!("there is no node {child}"))? = false;
    }
    let mut pending: Vec<(usize, DMat4)> =
        match scene.into_iter().chain(&document.scenes).find(|scene| !scene.nodes.is_empty()) {
            Some(scene) => scene.nodes.iter().map(|&node| (node, DMat4::IDENTITY)).collect(),
            None => {
                (0..parentless.len()).filter(|&node| parentless[node]).map(|node| (node, DMat4::IDENTITY)).collect()
            }
        };
    let mut transforms = vec![None; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        let own = node
            .matrix
            .as_ref()
            .map_or_else(|| pose(node.scale, node.rotation, node.translation), DMat4::from_cols_array);
        if transforms[index].replace(parent * own).is_some() {
            return Err(format!("node {index} is part of a cycle, or has two parents"));
        }
        pending.extend(node.children.iter().map(|&child| (child, parent * own)));
    }
    Ok(transforms)
}

/// Whether each node is hidden, by itself or with an ancestor.
fn hidden_nodes(document: &Document) -> Vec<bool> {
    let mut is_hidden = vec![false; document.nodes.len()];
    let hides = |&index: &usize| -> bool { document.nodes[index].extensions.visibility.visible == Some(false) };
    let mut pending: Vec<usize> = (0..is_hidden.len()).filter(hides).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_hidden[index], true) {
            pending.extend(&document.nodes[index].children);
        }
    }
    is_hidden
}

/// From each copy of a node's mesh to the node.
fn instances(node: &Node, buffers: &mut Buffers) -> Result<Vec<DMat4>, String> {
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
fn joints(node: &Node, transforms: &[Option<DMat4>], buffers: &mut Buffers) -> Result<Vec<DMat4>, String> {
    let Some(skin) = node.skin else { return Ok(Vec::new()) };
    let skin = item(&buffers.document.skins, skin, "skin")?;
    let binds = skin.inverse_bind_matrices.map(|index| buffers.rows(index)).transpose()?.unwrap_or_default();
    let joint = |(number, &joint): (usize, &usize)| -> Result<DMat4, String> {
        let bind = binds.get(number).map_or(DMat4::IDENTITY, |bind| DMat4::from_cols_array(&bind));
        Ok(item(transforms, joint, "node")?.map_or(DMat4::IDENTITY, |world_from_node| world_from_node * bind))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// A skinned vertex follows its joints alone, and not its node.
fn place(decoded: &Decoded, index: usize, world_from_node: DMat4, joints: &[DMat4]) -> (Corner, bool) {
    let sets =
        decoded.joints.iter().filter_map(|[joints, weights]| joints.get::<4>(index).zip(weights.get::<4>(index)));
    let influences = sets.flat_map(|(joints, weights)| joints.into_iter().zip(weights));
    let influences = influences.filter_map(|(joint, weight)| Some((*joints.get(joint as usize)? * weight, weight)));
    let (sum, weight) =
        influences.fold((DMat4::ZERO, 0.0), |sum, influence| (sum.0 + influence.0, sum.1 + influence.1));
    let (transform, corner) = (if weight > 0.0 { sum / weight } else { world_from_node }, decoded.corners[index]);
    let turn = DMat3::from_mat4(transform);
    let (position, normal) = (
        transform.transform_point3(corner.position),
        (turn.inverse().transpose() * corner.normal.as_dvec3()).normalize_or_zero().as_vec3(),
    );
    (Corner { position, normal, ..corner }, turn.determinant() < 0.0)
}

fn parts<'a>(
    mesh: usize,
    weights: Option<&[f32]>,
    appearances: &'a [Appearance],
    buffers: &mut Buffers,
) -> Result<Vec<(Decoded, &'a Appearance)>, String> {
    let (own, mut parts) = (item(&buffers.document.meshes, mesh, "mesh")?, Vec::new());
    for primitive in &own.primitives {
        let appearance =
            primitive.material.map_or(Ok(&appearances[0]), |index| item(&appearances[1..], index, "material"))?;
        let decoded = decode(primitive, weights.unwrap_or(&own.weights), appearance, buffers)
            .map_err(|cause| format!("mesh {mesh}: {cause}"))?;
        parts.extend((!decoded.triangles.is_empty()).then_some((decoded, appearance)));
    }
    Ok(parts)
}

pub fn read(bytes: &[u8], asset: &Asset, loader: &mut Loader) -> Result<Triangles, String> {
    let (json, chunk) = chunks(bytes)?;
    let json = text::decode_checked(json)?;
    let document: Document = serde_json::from_str(json.trim_end_matches('\0')).map_err(|cause| {
        let old = serde_json::from_str::<serde_json::Value>(&json).is_ok_and(|json| json["meshes"].is_object());
        if old { "it is of version 1; export it as glTF 2".into() } else { cause.to_string() }
    })?;
    if !document.asset.version.starts_with('2') {
        return Err(format!("its asset.version is {:?}", document.asset.version));
    }
    check_extensions(&document, asset, loader)?;
    let (transforms, mut buffers) = (world_transforms(&document)?, Buffers::new(&document, chunk, asset, loader));
    // Each node that shows a mesh, with that, and with the transform of each of its copies.
    let mut shown: Vec<(&Node, usize, Vec<DMat4>)> = Vec::new();
    let mut total = 0_usize;
    for ((node, world_from_node), is_hidden) in document.nodes.iter().zip(&transforms).zip(hidden_nodes(&document)) {
        let Some((mesh, world_from_node)) = node.mesh.zip(*world_from_node).filter(|_| !is_hidden) else { continue };
        let copies: Vec<DMat4> =
            instances(node, &mut buffers)?.into_iter().map(|copy| world_from_node * copy).collect();
        for primitive in &item(&document.meshes, mesh, "mesh")?.primitives {
            total = total.saturating_add(count(primitive, &document).saturating_mul(copies.len()));
        }
        check_count(total)?;
        shown.push((node, mesh, copies));
    }

    let (appearances, mut meshes, mut triangles) = (appearances(&mut buffers), HashMap::new(), Triangles::default());
    for (node, mesh, copies) in shown {
        let weights = node.weights.as_deref();
        let parts = match meshes.entry((mesh, weights.map(bytemuck::cast_slice::<f32, u32>))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(parts(mesh, weights, &appearances, &mut buffers)?),
        };
        let joints = joints(node, &transforms, &mut buffers)?;
        for (decoded, appearance) in parts {
            let face = |(&copy, triangle): (&DMat4, &[usize; 3])| -> [Corner; 3] {
                let [(a, mirrored), (b, _), (c, _)] = triangle.map(|index| place(decoded, index, copy, &joints));
                if mirrored { [a, c, b] } else { [a, b, c] }
            };
            let all = copies.iter().flat_map(|copy| decoded.triangles.iter().map(move |triangle| (copy, triangle)));
            let faces: Vec<[Corner; 3]> = all.map(face).collect();
            appearance.opacity.add_to(&mut triangles, &faces, appearance.material.as_ref())?;
        }
    }
    Ok(triangles)
}
