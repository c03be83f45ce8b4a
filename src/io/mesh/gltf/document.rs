//! The parts of glTF 2 and its extensions that we read, by the specification's names.

use std::collections::HashMap;

use serde::Deserialize;

macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $key:ident: $kind:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub struct $name {
            $($(#[$meta])* pub $key: $kind,)*
        }
    )*};
}

pub type Attributes = HashMap<String, usize>;

objects! {
    Document {
        asset: AssetInfo,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        skins: Vec<Skin>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Resource>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Resource>,
        samplers: Vec<Sampler>,
    }
    AssetInfo { version: String, }
    Scene { nodes: Vec<usize>, }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f32>>,
        extensions: Extensions,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f32>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: Extensions,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: Accessor, values: Accessor, }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        // These three are for a view that meshopt has compressed.
        count: usize,
        mode: String,
        filter: Option<String>,
        extensions: Extensions,
    }
    Resource { uri: Option<String>, buffer_view: Option<usize>, }
    Material {
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        extensions: Extensions,
    }
    Pbr {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    TextureInfo { index: usize, tex_coord: usize, scale: Option<f32>, extensions: Extensions, }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: Extensions, }
    Sampler { wrap_s: u32, wrap_t: u32, }
    Visibility { visible: Option<bool>, }
    Transmission { transmission_factor: f32, transmission_texture: Option<Box<TextureInfo>>, }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize>, }
    AttributeSet { buffer_view: usize, attributes: Attributes, }
    EmissiveStrength { emissive_strength: Option<f32>, }
    Extensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<AttributeSet>,
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<BufferView>>,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<AttributeSet>,
        #[serde(rename = "EXT_texture_webp")]
        webp: Option<Box<Texture>>,
        #[serde(rename = "KHR_texture_transform")]
        uv_transform: Option<TextureTransform>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        strength: Option<EmissiveStrength>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        glossy: Option<Box<Pbr>>,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
}

pub const QUANTIZED: &str = "KHR_mesh_quantization";
pub const SUPPORTED: [&str; 11] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_texture_transform",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_node_visibility",
    QUANTIZED,
];

/// An element of one of the document's lists.
pub fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| format!("there is no {what} {index}"))
}
