//! Textures and vertex buffers on the GPU, each made when a draw first needs it.

use std::{collections::HashMap, sync::Arc};

use wgpu::BindingResource;

use super::{
    air::{TABLE_SIZE, Tables},
    bake,
    depth_maps::{Beam, MOST_LAMPS},
    gpu::Gpu,
};
use crate::scene::{
    air::Air,
    look::{Maps, Surface},
    model::Vertex,
};

/// The textures that a draw needs.
#[derive(Clone, Default)]
pub struct Material {
    /// With the globe's radius, and the texels around it that the view could use.
    pub maps: Option<(Maps, f64, u32)>,
    /// With the globe's radius.
    pub air: Option<(Air, f64)>,
}

impl Material {
    /// `pixels` is the globe's radius on screen where it is nearest.
    pub fn painted(maps: &Maps, radius: f64, pixels: f64) -> Self {
        let width = ((pixels * 5.0).clamp(256.0, 4096.0) as u32).next_power_of_two();
        Self { maps: Some((maps.clone(), radius, width)), air: None }
    }
}

/// What makes two globes' maps the same. Images are known by address: the scene holds them while the key is kept.
type MapsKey = (Surface, u32, [u32; 3], [usize; 2], u32, bool);

const SHAPE_SIZE: u32 = 256;

#[derive(Default)]
pub struct Materials {
    maps: HashMap<MapsKey, (u32, [wgpu::TextureView; 2])>,
    airs: Vec<((Air, f64), wgpu::TextureView)>,
    groups: HashMap<[Option<wgpu::TextureView>; 3], wgpu::BindGroup>,
    meshes: HashMap<usize, (Arc<Vec<Vertex>>, wgpu::Buffer)>,
    shapes: Option<(Vec<usize>, wgpu::TextureView)>,
    pub detail: Option<wgpu::TextureView>,
}

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl Materials {
    pub fn clear(&mut self) {
        *self = Self { detail: self.detail.take(), ..Self::default() };
    }

    /// The colour map and the relief map.
    pub fn maps(&mut self, gpu: &Gpu, (maps, radius, wanted): &(Maps, f64, u32)) -> [wgpu::TextureView; 2] {
        // Baking is slow on a software adapter.
        let width = (*wanted).min(if gpu.is_software() && maps.surface != Surface::Plain { 2048 } else { 4096 });
        let images = [&maps.colour, &maps.height].map(|image| image.as_ref().map_or(0, address));
        let key = (
            maps.surface,
            maps.seed,
            maps.accent.to_array().map(f32::to_bits),
            images,
            ((maps.relief / radius) as f32).to_bits(),
            maps.cloud_height.is_some(),
        );
        if self.maps.get(&key).is_some_and(|(baked, _)| *baked < width) {
            self.maps.remove(&key);
            self.groups.clear();
        }
        self.maps.entry(key).or_insert_with(|| (width, bake::globe(gpu, maps, *radius, width))).1.clone()
    }

    fn air(&mut self, gpu: &Gpu, key: (Air, f64)) -> wgpu::TextureView {
        let place = self.airs.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            let texels = Tables::new(key.0, key.1).texels();
            self.airs
                .push((key, gpu.upload(TABLE_SIZE, wgpu::TextureFormat::Rgba16Float, bytemuck::cast_slice(&texels))));
            self.airs.len() - 1
        });
        self.airs[place].1.clone()
    }

    pub fn group(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, material: &Material) -> &wgpu::BindGroup {
        let [colour, relief] = material.maps.as_ref().map_or([None, None], |maps| self.maps(gpu, maps).map(Some));
        let views = [colour, relief, material.air.map(|air| self.air(gpu, air))];
        self.groups.entry(views).or_insert_with_key(|views| {
            let views = [(0, 1), (1, 1), (2, 2)]
                .map(|(slot, layers)| views[slot].clone().unwrap_or_else(|| bake::blank(gpu, layers)));
            gpu.bind(layout, (0..).zip(views.iter().map(BindingResource::TextureView)))
        })
    }

    pub fn mesh(&mut self, gpu: &Gpu, vertices: &Arc<Vec<Vertex>>) -> &wgpu::Buffer {
        let upload = || (vertices.clone(), gpu.buffer(bytemuck::cast_slice(vertices), wgpu::BufferUsages::VERTEX));
        &self.meshes.entry(address(vertices)).or_insert_with(upload).1
    }

    /// The beams' shapes, a layer each. What is clear in an image counts as black.
    pub fn shapes(&mut self, gpu: &Gpu, beams: &[Beam]) -> wgpu::TextureView {
        let key: Vec<usize> = beams.iter().map(|beam| address(&beam.shape)).collect();
        self.shapes.take_if(|(known, _)| *known != key);
        let upload = || {
            let mut texels: Vec<u8> = Vec::new();
            for beam in beams {
                let shape =
                    beam.shape.resize_exact(SHAPE_SIZE, SHAPE_SIZE, image::imageops::FilterType::Triangle).into_rgba8();
                texels.extend(
                    shape
                        .pixels()
                        .flat_map(|pixel| pixel.0.map(|part| (u16::from(part) * u16::from(pixel[3]) / 255) as u8)),
                );
            }
            texels.resize(MOST_LAMPS * 4 * (SHAPE_SIZE * SHAPE_SIZE) as usize, 0);
            (key, gpu.upload([SHAPE_SIZE, SHAPE_SIZE, MOST_LAMPS as u32], wgpu::TextureFormat::Rgba8UnormSrgb, &texels))
        };
        self.shapes.get_or_insert_with(upload).1.clone()
    }
}
