//! Gathers faces into vertices to draw.

use std::{collections::HashMap, sync::Arc};

use glam::{DVec3, Mat3, Vec2, Vec3};

use crate::{
    frame::model::{Geometry, Material, Submesh, Vertex},
    io::grid::Grid,
};

pub const MOST_TRIANGLES: usize = 2_000_000;
/// A mesh whose middle is this many of its radii from its origin is kept about its middle.
const FAR: f64 = 20.0;
/// A first face this many of its sizes from the origin hints at such a mesh, which f32 would round coarsely.
const MAY_BE_FAR: f64 = 1000.0;

/// Refuses too many triangles. Readers ask before they make any.
pub fn check_count(triangles: usize) -> Result<(), String> {
    (triangles <= MOST_TRIANGLES)
        .then_some(())
        .ok_or(format!("it has more than the limit of {MOST_TRIANGLES} triangles"))
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: DVec3,
    /// Or zero, for the face's own.
    pub normal: Vec3,
    pub colour: Vec3,
    /// In the textures, from their top left.
    pub place: Vec2,
}

impl Corner {
    pub fn at(position: DVec3) -> Self {
        Self { position, normal: Vec3::ZERO, colour: Vec3::ONE, place: Vec2::ZERO }
    }

    /// A share of the way to another.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            normal: self.normal.lerp(other.normal, share as f32),
            colour: self.colour.lerp(other.colour, share as f32),
            place: self.place.lerp(other.place, share as f32),
        }
    }
}

#[derive(Default)]
pub struct Triangles {
    submeshes: Vec<(Option<Arc<Material>>, Vec<Vertex>)>,
    /// The place in `submeshes` of each material, by its address.
    places: HashMap<Option<*const Material>, usize>,
    count: usize,
    /// What the vertices count from. The first face sets it.
    origin: Option<DVec3>,
    /// The faces that were left out for being clear, for as long as there are no others.
    clear: Option<Box<Triangles>>,
}

impl Triangles {
    /// Adds a face with any number of corners.
    pub fn add(&mut self, corners: &[Corner], material: Option<&Arc<Material>>) -> Result<(), String> {
        let [first, _, _, ..] = corners else { return Ok(()) };
        self.count += corners.len() - 2;
        check_count(self.count)?;
        if !corners.iter().all(|corner| corner.position.as_vec3().is_finite()) {
            return Err("a vertex has a position that is not a finite number".into());
        }
        let origin = *self.origin.get_or_insert_with(|| {
            let size = corners.iter().map(|corner| corner.position.distance(first.position)).fold(0.0, f64::max);
            if first.position.length() > MAY_BE_FAR * size { first.position } else { DVec3::ZERO }
        });
        let place = *self.places.entry(material.map(Arc::as_ptr)).or_insert_with(|| {
            self.submeshes.push((material.cloned(), Vec::new()));
            self.submeshes.len() - 1
        });
        for triangle in triangulate(corners) {
            let [a, b, c] = triangle.map(|index| corners[index].position);
            let face = (b - a).cross(c - a).normalize_or_zero().as_vec3();
            self.submeshes[place].1.extend(triangle.map(|index| {
                let Corner { position, normal, colour, place } = corners[index];
                let [u, v] = if place.is_finite() { place.into() } else { [0.0; 2] };
                let colour = if colour.is_finite() { colour.clamp(Vec3::ZERO, Vec3::splat(16.0)) } else { Vec3::ONE };
                Vertex {
                    position: (position - origin).as_vec3(),
                    u,
                    face,
                    v,
                    normal: normal.normalize_or(face),
                    colour,
                }
            }));
        }
        Ok(())
    }

    /// Adds a face that lets most light through. It is left out, unless the file has no others.
    pub fn add_clear(&mut self, corners: &[Corner], material: Option<&Arc<Material>>) -> Result<(), String> {
        if self.count > 0 { Ok(()) } else { self.clear.get_or_insert_default().add(corners, material) }
    }

    pub fn is_all_clear(&self) -> bool {
        self.count == 0 && self.clear.is_some()
    }

    pub fn turned(mut self, turn: Mat3) -> Geometry {
        if let (0, Some(clear)) = (self.count, self.clear.take()) {
            return clear.turned(turn);
        }
        let positions = self.submeshes.iter().flat_map(|submesh| &submesh.1).map(|vertex| vertex.position.as_dvec3());
        let (low, high) = positions.fold((DVec3::MAX, DVec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let middle = self.origin.unwrap_or_default() + low.midpoint(high);
        let is_far = middle.length() > FAR * low.distance(high) / 2.0;
        self.about(if is_far { middle } else { DVec3::ZERO }, turn)
    }

    fn about(self, origin: DVec3, turn: Mat3) -> Geometry {
        let counted_from = self.origin.unwrap_or_default();
        let (mut vertices, mut submeshes) = (Vec::with_capacity(3 * self.count), Vec::new());
        for (material, own) in self.submeshes.into_iter().filter(|submesh| !submesh.1.is_empty()) {
            submeshes.push(Submesh { vertices: vertices.len() as u32..(vertices.len() + own.len()) as u32, material });
            vertices.extend(own.into_iter().map(|vertex| Vertex {
                position: turn * (vertex.position.as_dvec3() + (counted_from - origin)).as_vec3(),
                face: turn * vertex.face,
                normal: turn * vertex.normal,
                ..vertex
            }));
        }
        Geometry { vertices: Arc::new(vertices), submeshes: submeshes.into(), origin: turn.as_dmat3() * origin }
    }
}

/// Splits a face. A fan would fill the notches of a concave one.
pub fn triangulate(corners: &[Corner]) -> Vec<[usize; 3]> {
    let fan = || -> Vec<[usize; 3]> { (2..corners.len()).map(|last| [0, last - 1, last]).collect() };
    let at = |index: usize| -> DVec3 { corners[index % corners.len()].position - corners[0].position };
    let normal: DVec3 = (0..corners.len()).map(|index| at(index).cross(at(index + 1))).sum();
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
                triangles.add(
                    &corners.map(|(x, y)| Corner { colour, ..Corner::at(Vec3::new(x, y, 0.0).as_dvec3()) }),
                    None,
                )?;
            }
            left = right;
        }
    }
    // The sheet's outline counts from the middle of the grid, however far its cells lie from that.
    Ok(triangles.about(DVec3::ZERO, Mat3::from_diagonal(Vec3::new(1.0, aspect as f32, 1.0))))
}
