//! The textures and vertex buffers that draws need.

use std::sync::Arc;

use wgpu::{BufferUsages, TextureFormat};

use super::{
    air_tables::{TABLE_SIZE, Tables},
    draw::{Beam, Draw, MOST_LAMPS},
    gpu::Gpu,
    maps::MapStore,
    once_map::OnceMap,
};
use crate::frame::{air::Air, model::Vertex};

const SHAPE_SIZE: u32 = 256;

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

/// What another thread may make ahead of need. Each entry holds its source, which keeps the address in its key taken.
#[derive(Default)]
pub struct Uploads {
    airs: OnceMap<(usize, u64), (Arc<Air>, wgpu::TextureView)>,
    meshes: OnceMap<usize, (Arc<Vec<Vertex>>, wgpu::Buffer)>,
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

    pub fn mesh(&self, gpu: &Gpu, vertices: &Arc<Vec<Vertex>>) -> wgpu::Buffer {
        let upload = || (vertices.clone(), gpu.buffer("mesh", bytemuck::cast_slice(vertices), BufferUsages::VERTEX));
        self.meshes.get(address(vertices), upload).1
    }
}

pub struct Materials {
    pub maps: MapStore,
    pub uploads: Arc<Uploads>,
    /// A flat texture and an array.
    pub blanks: [wgpu::TextureView; 2],
    detail: Option<wgpu::TextureView>,
    shapes: Option<(Vec<usize>, wgpu::TextureView)>,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        let blanks = [1, 2].map(|layers| gpu.blank(layers));
        Self { maps: MapStore::new(gpu), uploads: Arc::default(), blanks, detail: None, shapes: None }
    }

    /// Lets go of what belongs to the last scene.
    pub fn clear(&mut self) {
        (self.uploads, self.shapes) = Default::default();
        self.maps.foresee(std::iter::empty());
    }

    pub fn detail(&mut self, gpu: &Gpu) -> wgpu::TextureView {
        self.detail.get_or_insert_with(|| self.maps.oven.detail().at_once(gpu)[0].clone()).clone()
    }

    /// A draw's colour map, relief map and air tables.
    pub fn textures(&mut self, gpu: &Gpu, draw: &Draw) -> [wgpu::TextureView; 3] {
        let maps = draw.painting.as_ref().and_then(|painting| self.maps.get(gpu, painting));
        let [colour, relief] = maps.unwrap_or_else(|| [0, 0].map(|flat| self.blanks[flat].clone()));
        [
            colour,
            relief,
            draw.air
                .as_ref()
                .map_or_else(|| self.blanks[1].clone(), |(air, radius)| self.uploads.air(gpu, air, *radius)),
        ]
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
            (
                key,
                gpu.upload(
                    "lamp shapes",
                    [SHAPE_SIZE, SHAPE_SIZE, MOST_LAMPS as u32],
                    wgpu::TextureFormat::Rgba8UnormSrgb,
                    &texels,
                ),
            )
        };
        self.shapes.get_or_insert_with(upload).1.clone()
    }
}
