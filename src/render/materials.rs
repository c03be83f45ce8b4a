//! The textures and vertex buffers that draws need.

use std::sync::Arc;

use image::{DynamicImage, imageops};
use wgpu::{BufferUsages, TextureFormat};

use super::{
    air_tables::{TABLE_SIZE, Tables},
    draw::Draw,
    gpu::{Gpu, array_layers},
    maps::MapStore,
    mesh_buffers::MeshBuffers,
    once_map::OnceMap,
};
use crate::frame::{
    air::Air,
    model::{Material, Vertex},
    mosaic::{srgb, srgb_within},
};

const SHAPE_SIZE: u32 = 256;

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

/// A texture with its smaller levels.
fn upload_levels(gpu: &Gpu, image: &DynamicImage, colour: bool) -> wgpu::TextureView {
    let mut level = srgb_within(image, [gpu.device.limits().max_texture_dimension_2d; 2]);
    let (size, levels) = ([level.width(), level.height(), 1], level.width().max(level.height()).ilog2() + 1);
    let format = if colour { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.texture("material", size, format, levels, 1, usage);
    for mip_level in 0..levels {
        let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        if mip_level > 0 {
            level = imageops::thumbnail(&level, size.width, size.height);
        }
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..Default::default() };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            &level,
            layout,
            size,
        );
    }
    super::gpu::view(&texture)
}

/// What another thread may make ahead of need. Each entry holds its source, which keeps the address in its key taken.
#[derive(Default)]
pub struct Uploads {
    airs: OnceMap<(usize, u64), (Arc<Air>, wgpu::TextureView)>,
    images: OnceMap<(usize, bool), (Arc<DynamicImage>, wgpu::TextureView)>,
    meshes: OnceMap<usize, (Arc<Vec<Vertex>>, MeshBuffers)>,
}

impl Uploads {
    pub fn air(&self, gpu: &Gpu, air: &Arc<Air>, radius: f64) -> wgpu::TextureView {
        let upload = || -> (Arc<Air>, wgpu::TextureView) {
            let texels = Tables::new(**air, radius).texels();
            (
                air.clone(),
                gpu.upload("air tables", TABLE_SIZE, TextureFormat::Rgba16Float, bytemuck::cast_slice(&texels)),
            )
        };
        self.airs.get((address(air), radius.to_bits()), upload).1
    }

    /// The textures of a material, in its order. The first and the last hold colours.
    pub fn material(&self, gpu: &Gpu, material: &Material) -> [Option<wgpu::TextureView>; 4] {
        std::array::from_fn(|slot| {
            let (image, colour) = (material.images()[slot]?, slot % 3 == 0);
            Some(self.images.get((address(image), colour), || (image.clone(), upload_levels(gpu, image, colour))).1)
        })
    }

    pub fn mesh(&self, gpu: &Gpu, vertices: &Arc<Vec<Vertex>>) -> MeshBuffers {
        let upload = || (vertices.clone(), MeshBuffers::new(gpu, vertices));
        self.meshes.get(address(vertices), upload).1
    }
}

pub struct Materials {
    pub maps: MapStore,
    pub uploads: Arc<Uploads>,
    /// A flat texture and an array.
    pub blanks: [wgpu::TextureView; 2],
    white: wgpu::TextureView,
    /// Each terrain's levels. Draws without one get a blank.
    levels: Vec<(Option<antumbra::Terrain>, wgpu::Buffer)>,
    detail: Option<wgpu::TextureView>,
    shapes: Option<(Vec<usize>, wgpu::TextureView)>,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        let blanks = [1, 2].map(|layers| gpu.blank(layers));
        let white = gpu.upload("white", [1; 3], TextureFormat::Rgba8Unorm, &[255; 4]);
        Self {
            maps: MapStore::new(gpu),
            uploads: Arc::default(),
            blanks,
            white,
            levels: Vec::new(),
            detail: None,
            shapes: None,
        }
    }

    /// Lets go of what belongs to the last scene.
    pub fn clear(&mut self) {
        (self.uploads, self.shapes, self.levels) = Default::default();
        self.maps.foresee(std::iter::empty());
    }

    pub fn detail(&mut self, gpu: &Gpu) -> wgpu::TextureView {
        self.detail.get_or_insert_with(|| self.maps.baker.detail().at_once(gpu)[0].clone()).clone()
    }

    /// A draw's textures, in the order of `shaders/common/material.wesl`.
    pub fn textures(&mut self, gpu: &Gpu, draw: &Draw) -> [wgpu::TextureView; 5] {
        let material = draw.submesh.as_ref().and_then(|submesh| submesh.material.as_ref());
        let maps = match draw.map_request.as_ref().and_then(|map_request| self.maps.get(gpu, map_request)) {
            Some([colour, relief]) => [Some(colour), Some(relief), None, None],
            None => material.map(|material| self.uploads.material(gpu, material)).unwrap_or_default(),
        };
        let [colour, relief, metal, glow] = maps.map(|map| map.unwrap_or_else(|| self.white.clone()));
        let air = draw.air.as_ref().map(|(air, radius)| self.uploads.air(gpu, air, *radius));
        [colour, relief, air.unwrap_or_else(|| self.blanks[1].clone()), metal, glow]
    }

    pub fn levels(&mut self, gpu: &Gpu, draw: &Draw) -> wgpu::Buffer {
        if let Some((_, buffer)) = self.levels.iter().find(|known| known.0 == draw.terrain) {
            return buffer.clone();
        }
        let bytes = draw.terrain.as_ref().map_or(vec![0; 16], antumbra::Terrain::level_bytes);
        self.levels.push((draw.terrain.clone(), gpu.buffer("terrain", &bytes, BufferUsages::STORAGE)));
        self.levels(gpu, draw)
    }

    /// The beams' shapes, a layer each. What is clear in an image counts as black.
    pub fn shapes(&mut self, gpu: &Gpu, shapes: &[Arc<DynamicImage>]) -> wgpu::TextureView {
        let key: Vec<usize> = shapes.iter().map(address).collect();
        self.shapes.take_if(|(known, _)| *known != key);
        let upload = || -> (Vec<usize>, wgpu::TextureView) {
            let mut texels: Vec<u8> = Vec::new();
            for shape in shapes {
                let shape = imageops::resize(&srgb(shape), SHAPE_SIZE, SHAPE_SIZE, imageops::FilterType::Triangle);
                for pixel in shape.pixels() {
                    texels.extend(pixel.0.map(|part| (u16::from(part) * u16::from(pixel[3]) / 255) as u8));
                }
            }
            let size = [SHAPE_SIZE, SHAPE_SIZE, array_layers(shapes.len())];
            texels.resize(4 * size.iter().product::<u32>() as usize, 0);
            (key, gpu.upload("lamp shapes", size, TextureFormat::Rgba8UnormSrgb, &texels))
        };
        self.shapes.get_or_insert_with(upload).1.clone()
    }
}
