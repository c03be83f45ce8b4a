//! The materials of a glTF document.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine2, Vec2, Vec3};
use image::DynamicImage;

use super::{
    buffers::Buffers,
    document::{self, Document, Pbr, TextureInfo, item},
};
use crate::{
    frame::model::{Material, Wrap},
    io::{asset::decode_image, mesh::mask::Opacity},
};

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

pub struct Appearance {
    pub colour: Vec3,
    pub material: Option<Arc<Material>>,
    pub opacity: Opacity,
    /// The alpha of a vertex below which it is clear. It is 0 for an opaque material.
    pub least_vertex_alpha: f32,
    /// The set of coordinates that its first texture uses, and how it moves them. The others follow it.
    pub set: usize,
    pub uv_transform: Affine2,
}

type Images = HashMap<usize, Arc<DynamicImage>>;

fn image(used: &TextureInfo, buffers: &mut Buffers, images: &mut Images) -> Result<Arc<DynamicImage>, String> {
    let texture = item(&buffers.document.textures, used.index, "texture")?;
    let source = texture.extensions.webp.as_deref().unwrap_or(texture).source;
    let source = source.ok_or_else(|| format!("texture {} has no PNG, JPEG or WebP image", used.index))?;
    if let Some(image) = images.get(&source) {
        return Ok(image.clone());
    }
    let resource = item(&buffers.document.images, source, "image")?;
    let image = match (&resource.uri, resource.buffer_view) {
        (Some(uri), _) => decode_image(&buffers.fetch(uri)?),
        (None, Some(view)) => decode_image(&buffers.view(view)?),
        (None, None) => Err("it has no uri".into()),
    };
    Ok(images.entry(source).or_insert(Arc::new(image.map_err(|cause| format!("image {source}: {cause}"))?)).clone())
}

fn wrap(used: &TextureInfo, document: &Document) -> Option<[Wrap; 2]> {
    let sampler = document.samplers.get(document.textures.get(used.index)?.sampler?)?;
    Some([sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    }))
}

/// A material's alpha without its texture, and the alpha from which it is solid. What is blended, or lets light
/// through as glass does, is solid if it stops at least half.
fn alpha(material: &document::Material, pbr: &Pbr) -> [f32; 2] {
    let (factor, glass) = (pbr.base_color_factor.map_or(1.0, |colour| colour[3]), &material.extensions.transmission);
    match material.alpha_mode.as_str() {
        _ if glass.transmission_factor > 0.5 && glass.transmission_texture.is_none() => [0.0, 0.5],
        "MASK" => [factor, material.alpha_cutoff.unwrap_or(0.5)],
        "BLEND" => [factor, 0.5],
        _ => [1.0, 0.0],
    }
}

fn appearance(material: &document::Material, buffers: &mut Buffers, images: &mut Images) -> Appearance {
    let (own, glossy) = (&material.pbr_metallic_roughness, material.extensions.glossy.as_deref());
    let pbr = glossy.filter(|_| own.base_color_texture.is_none()).unwrap_or(own);
    let uses = [
        &pbr.base_color_texture,
        &material.normal_texture,
        &pbr.metallic_roughness_texture,
        &material.emissive_texture,
    ];
    let [base, normals, metal_rough, emission] = uses.map(|used| {
        let image = image(used.as_ref()?, buffers, images);
        buffers.loader.texture(buffers.asset, image)
    });
    let strength = material.extensions.strength.as_ref().and_then(|strength| strength.emissive_strength);
    // A factor whose texture is left out would make the whole surface glow, or turn it to metal.
    let [metal_known, glow_known] = [(uses[2], &metal_rough), (uses[3], &emission)]
        .map(|(used, image)| f32::from(used.is_some() == image.is_some()));
    let first = uses.into_iter().flatten().next();
    let wrap = first.and_then(|first| wrap(first, buffers.document)).unwrap_or_default();
    let [factor, cutoff] = alpha(material, pbr);
    let opacity = Opacity::new(factor, base.as_deref(), cutoff, wrap);
    let material = Material {
        wrap,
        metal: pbr.metallic_factor.unwrap_or(f32::from(glossy.is_none())) * metal_known,
        rough: pbr.roughness_factor.unwrap_or(1.0),
        bump: material.normal_texture.as_ref().and_then(|normals| normals.scale).unwrap_or(1.0),
        glow: Vec3::from(material.emissive_factor) * strength.unwrap_or(1.0) * glow_known,
        base,
        normals,
        metal_rough,
        emission,
    };
    let plain = material.images().iter().all(Option::is_none) && material.glow == Vec3::ZERO && material.rough == 1.0;
    let uv_transform = first.and_then(|first| first.extensions.uv_transform.as_ref());
    Appearance {
        colour: pbr.base_color_factor.map_or(Vec3::ONE, |colour| Vec3::from_slice(&colour)),
        material: (!plain).then(|| Arc::new(material)),
        opacity,
        least_vertex_alpha: cutoff / factor,
        set: uv_transform
            .and_then(|uv_transform| uv_transform.tex_coord)
            .or(first.map(|first| first.tex_coord))
            .unwrap_or(0),
        uv_transform: uv_transform.map_or(Affine2::IDENTITY, |uv_transform| {
            let scale = uv_transform.scale.map_or(Vec2::ONE, Vec2::from);
            Affine2::from_scale_angle_translation(scale, -uv_transform.rotation, uv_transform.offset.into())
        }),
    }
}

/// The default, and then one for each material.
pub fn appearances(buffers: &mut Buffers) -> Vec<Appearance> {
    let (default, mut images) = (document::Material::default(), Images::new());
    let materials = [&default].into_iter().chain(&buffers.document.materials);
    materials.map(|material| appearance(material, buffers, &mut images)).collect()
}
