//! Gathers faces into vertices to draw.

use std::{collections::HashMap, sync::Arc};

use glam::{Mat3, Vec2, Vec3};

use crate::{
    frame::model::{Geometry, Material, Submesh, Vertex},
    io::grid::Grid,
};

pub const MOST_TRIANGLES: usize = 2_000_000;

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: Vec3,
    /// Or zero, for the face's own.
    pub normal: Vec3,
    pub colour: Vec3,
    /// In the textures, from their top left.
    pub place: Vec2,
}

impl Corner {
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::ZERO, colour: Vec3::ONE, place: Vec2::ZERO }
    }
}

#[derive(Default)]
pub struct Triangles {
    submeshes: Vec<(Option<Arc<Material>>, Vec<Vertex>)>,
    /// The place in `submeshes` of each material, by its address.
    places: HashMap<Option<*const Material>, usize>,
    count: usize,
}

impl Triangles {
    /// Adds a face with any number of corners.
    pub fn add(&mut self, corners: &[Corner], material: Option<&Arc<Material>>) -> Result<(), String> {
        self.count += corners.len().saturating_sub(2);
        if self.count > MOST_TRIANGLES {
            return Err(format!("it has more than the limit of {MOST_TRIANGLES} triangles"));
        }
        if !corners.iter().all(|corner| corner.position.is_finite()) {
            return Err("a vertex has a position that is not a finite number".into());
        }
        let place = *self.places.entry(material.map(Arc::as_ptr)).or_insert_with(|| {
            self.submeshes.push((material.cloned(), Vec::new()));
            self.submeshes.len() - 1
        });
        for triangle in triangulate(corners) {
            let [a, b, c] = triangle.map(|index| corners[index].position.as_dvec3());
            let face = (b - a).cross(c - a).normalize_or_zero().as_vec3();
            self.submeshes[place].1.extend(triangle.map(|index| {
                let Corner { position, normal, colour, place } = corners[index];
                let [u, v] = if place.is_finite() { place.into() } else { [0.0; 2] };
                let colour = if colour.is_finite() { colour.clamp(Vec3::ZERO, Vec3::splat(16.0)) } else { Vec3::ONE };
                Vertex { position, u, face, v, normal: normal.normalize_or(face), colour }
            }));
        }
        Ok(())
    }

    pub fn turned(self, turn: Mat3) -> Geometry {
        let (mut vertices, mut submeshes) = (Vec::with_capacity(3 * self.count), Vec::new());
        for (material, own) in self.submeshes.into_iter().filter(|submesh| !submesh.1.is_empty()) {
            submeshes.push(Submesh { vertices: vertices.len() as u32..(vertices.len() + own.len()) as u32, material });
            vertices.extend(own.into_iter().map(|vertex| Vertex {
                position: turn * vertex.position,
                face: turn * vertex.face,
                normal: turn * vertex.normal,
                ..vertex
            }));
        }
        Geometry { vertices: Arc::new(vertices), submeshes: submeshes.into() }
    }
}

/// Splits a face. A fan would fill the notches of a concave one.
fn triangulate(corners: &[Corner]) -> Vec<[usize; 3]> {
    let fan = || -> Vec<[usize; 3]> { (2..corners.len()).map(|last| [0, last - 1, last]).collect() };
    let at = |index: usize| -> Vec3 { corners[index % corners.len()].position - corners[0].position };
    let normal: Vec3 = (0..corners.len()).map(|index| at(index).cross(at(index + 1))).sum();
    let convex = (1..corners.len()).all(|index| at(index).cross(at(index + 1)).dot(normal) >= 0.0);
    let Some(normal) = normal.try_normalize().filter(|_| !convex) else { return fan() };
    let (x, y) = normal.any_orthonormal_pair();
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(
        (0..corners.len()).map(|index| [at(index).dot(x), at(index).dot(y)]),
        &[],
        &mut indices,
    );
    indices.as_chunks().0.to_vec()
}

/// A grid as a flat sheet, one unit per cell. Neighbours in a row that have the same colour share two triangles.
pub fn from_cells(&Grid { columns, ref cells, aspect }: &Grid) -> Result<Geometry, String> {
    let mut triangles = Triangles::default();
    let rows = cells.len() / columns;
    for (row, cells) in cells.chunks(columns).enumerate() {
        let (mut left, top) = (-(columns as f32) / 2.0, rows as f32 / 2.0 - row as f32);
        for run in cells.chunk_by(|a, b| a == b) {
            let right = left + run.len() as f32;
            if let Some(colour) = run[0] {
                let corners = [(left, top - 1.0), (right, top - 1.0), (right, top), (left, top)];
                triangles.add(&corners.map(|(x, y)| Corner { colour, ..Corner::at(Vec3::new(x, y, 0.0)) }), None)?;
            }
            left = right;
        }
    }
    Ok(triangles.turned(Mat3::from_diagonal(Vec3::new(1.0, aspect as f32, 1.0))))
}
