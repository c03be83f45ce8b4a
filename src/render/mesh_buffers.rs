//! A mesh on the GPU.

use wgpu::BufferUsages;

use super::gpu::Gpu;
use crate::frame::model::Vertex;

/// The triangles of one face come in a row, so a vertex looks for its twin among this many of the latest.
const LATEST: usize = 6;

/// Its n-th index stands for the n-th of the vertices that it was made of.
#[derive(Clone)]
pub struct MeshBuffers {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

/// The vertices without their twins, and the index of each among those.
fn weld(vertices: &[Vertex]) -> (Vec<Vertex>, Vec<u32>) {
    let mut welded: Vec<Vertex> = Vec::new();
    let index_of = |vertex: &Vertex| -> u32 {
        let twin = welded.iter().enumerate().rev().take(LATEST).find(|(_, other)| *other == vertex);
        twin.map(|(index, _)| index).unwrap_or_else(|| {
            welded.push(*vertex);
            welded.len() - 1
        }) as u32
    };
    let indices = vertices.iter().map(index_of).collect();
    (welded, indices)
}

impl MeshBuffers {
    pub fn new(gpu: &Gpu, vertices: &[Vertex]) -> Self {
        let (vertices, indices) = weld(vertices);
        Self {
            vertices: gpu.buffer("mesh", bytemuck::cast_slice(&vertices), BufferUsages::VERTEX),
            indices: gpu.buffer("mesh indices", bytemuck::cast_slice(&indices), BufferUsages::INDEX),
        }
    }

    /// As the first vertex buffer, for indexed draws.
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quad_keeps_four_vertices_and_a_crease_keeps_both_sides() {
        let corner =
            |x: f32, face: glam::Vec3| Vertex { position: glam::Vec3::X * x, face, ..bytemuck::Zeroable::zeroed() };
        let quad = [0.0, 1.0, 2.0, 0.0, 2.0, 3.0].map(|x| corner(x, glam::Vec3::Z));
        let beside = [3.0, 2.0, 4.0].map(|x| corner(x, glam::Vec3::Y));
        let (welded, indices) = weld(&[&quad[..], &beside].concat());
        assert_eq!((welded.len(), indices), (7, vec![0, 1, 2, 0, 2, 3, 4, 5, 6]));
    }
}
