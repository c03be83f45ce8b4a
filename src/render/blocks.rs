//! The uniforms of the scene pass, by how often they change: view, lighting, material and instance.
//! Each mirrors its struct in `shaders/common/`, which says what the fields hold.

use antumbra::{MAX_STARS, Shine};
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3, Vec2, Vec3, Vec4};

use crate::frame::air::Air;

/// What a white surface in the camera's starlight is stored as. A 16-bit float then reaches from a star's disc down
/// to the eclipsed Moon.
pub const WHITE: f32 = 1024.0;

/// The most bytes that a `shadow` module may bind.
pub const SHADOW_BYTES: usize = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ViewBlock {
    pub screen: Vec4,
    pub view_from_world: [Vec4; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LightingBlock {
    pub origin: Vec4,
    pub centred_origin: Vec4,
    pub stars: [Vec4; MAX_STARS],
    pub starlight: [Vec4; MAX_STARS],
    pub depth_layers: [u32; MAX_STARS],
    pub shine: Shine,
    pub shine_maps: [[Vec4; 3]; MAX_STARS],
    pub shine_cells: [u32; MAX_STARS],
    pub first_lamp: u32,
    padding: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AirUniform {
    pub rayleigh: Vec3,
    pub rayleigh_height: f32,
    pub mie: Vec3,
    pub mie_height: f32,
    pub mie_extinction: Vec3,
    pub absorption_height: f32,
    pub absorption: Vec3,
    pub absorption_width: f32,
    pub top: f32,
    pub mie_asymmetry: f32,
    padding: [f32; 2],
    pub overhead: [f32; MAX_STARS],
}

impl AirUniform {
    pub fn new(air: &Air, radius: f64) -> Self {
        let per_radius = |per_km: DVec3| -> Vec3 { (per_km * radius).as_vec3() };
        let in_radii = |km: f64| -> f32 { (km / radius) as f32 };
        Self {
            rayleigh: per_radius(air.rayleigh),
            rayleigh_height: in_radii(air.rayleigh_height),
            mie: per_radius(air.mie),
            mie_height: in_radii(air.mie_height),
            mie_extinction: per_radius(air.mie + air.mie_absorption),
            absorption_height: in_radii(air.absorption_height),
            absorption: per_radius(air.absorption),
            absorption_width: in_radii(air.absorption_width),
            top: in_radii(air.top()),
            mie_asymmetry: air.mie_asymmetry as f32,
            padding: [0.0; 2],
            overhead: [0.0; MAX_STARS],
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GlobeUniform {
    pub cloud_height: f32,
    pub sea: f32,
    pub hills: f32,
    pub regolith: f32,
    pub detail_from_position: [Vec4; 2],
    pub lattice_from_position: [Vec4; 3],
    pub lattice_origin: [i32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TerrainUniform {
    pub anchor: Vec3,
    pub shell: f32,
    pub index: u32,
    pub horizon_dip: f32,
    padding: [f32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StarUniform {
    pub rim_colour: Vec4,
    pub corona_colour: Vec4,
    pub occluder: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RingUniform {
    pub first_step: u32,
    pub end_step: u32,
    pub origin: Vec2,
    pub grain_origin: [i32; 4],
    pub grain_rest: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MeshUniform {
    pub metal: f32,
    pub roughness: f32,
    pub bump: f32,
    pub wrap: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialBlock {
    pub colour: Vec4,
    pub emission: Vec4,
    pub globe: GlobeUniform,
    pub air: AirUniform,
    pub terrain: TerrainUniform,
    pub star: StarUniform,
    pub rings: RingUniform,
    pub mesh: MeshUniform,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceBlock {
    pub projection: [Vec4; 3],
    pub world_from_local: [Vec4; 3],
    pub normal_from_local: [Vec4; 3],
    pub map_from_local: [Vec4; 3],
    pub quad: Vec4,
    pub eye: Vec3,
    pub km_per_unit: f32,
    pub eye_distance: f32,
    pub eye_power: f32,
    pub origin_at_eye: f32,
    padding: f32,
}

impl InstanceBlock {
    /// Covers a quad, in which each pixel's ray is `from_pixel` times (x, y, 1).
    pub fn cover(&mut self, [low, high]: [DVec2; 2], from_pixel: DMat3) {
        self.quad = Vec4::new(low.x as f32, low.y as f32, high.x as f32, high.y as f32);
        self.projection = columns(from_pixel * DMat3::from_translation(low));
    }
}

/// One instance of a mesh, as vertex attributes. It mirrors `MeshInstance` in `shaders/common/mesh.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MeshInstance {
    pub turn: [f32; 4],
    pub centre: [f32; 4],
    pub colour: [f32; 4],
    pub radius: f32,
    pub entries: [u32; MAX_STARS],
    pub lookup: [[u32; 4]; 7],
}

/// A place in a lattice as `shaders/common/lattice.wesl` takes it: whole units, which wrap, and what is left over.
pub fn lattice_place(place: DVec3) -> ([i32; 4], DVec3) {
    (place.floor().extend(0.0).to_array().map(|whole| whole as i64 as i32), place - place.floor())
}

/// A matrix as WGSL lays it out.
pub fn columns(matrix: DMat3) -> [Vec4; 3] {
    [0, 1, 2].map(|index| matrix.col(index).extend(0.0).as_vec4())
}

/// Blocks side by side, for one buffer.
#[derive(Default)]
pub struct Blocks(pub Vec<u8>);

impl Blocks {
    /// Returns its dynamic offset. No device asks for more alignment than 256.
    pub fn push(&mut self, block: &impl Pod) -> u32 {
        let offset = self.0.len().next_multiple_of(256);
        self.0.resize(offset, 0);
        self.0.extend_from_slice(bytemuck::bytes_of(block));
        offset as u32
    }
}
