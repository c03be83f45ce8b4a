//! The uniforms of the scene pass, by how often they change: view, lighting, material and instance.
//! Each mirrors its struct in `shaders/common/`, which says what the fields hold.

use antumbra::MAX_STARS;
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3, Mat4, Vec4};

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
pub struct LampUniform {
    pub beam_from_position: Mat4,
    pub position: Vec4,
    pub light: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LightingBlock {
    pub origin: Vec4,
    pub fill: Vec4,
    pub stars: [Vec4; MAX_STARS],
    pub starlight: [Vec4; MAX_STARS],
    pub depth_layers: [u32; MAX_STARS],
    pub lamps: [LampUniform; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AirUniform {
    pub rayleigh: Vec4,
    pub mie: Vec4,
    pub mie_extinction: Vec4,
    pub absorption: Vec4,
    pub shape: Vec4,
}

impl AirUniform {
    pub fn new(air: &Air, radius: f64) -> Self {
        let pack = |per_km: DVec3, km: f64| -> Vec4 { (per_km * radius).extend(km / radius).as_vec4() };
        Self {
            rayleigh: pack(air.rayleigh, air.rayleigh_height),
            mie: pack(air.mie, air.mie_height),
            mie_extinction: pack(air.mie + air.mie_absorption, air.absorption_height),
            absorption: pack(air.absorption, air.absorption_width),
            shape: Vec4::new((air.top() / radius) as f32, air.mie_asymmetry as f32, 0.0, 0.0),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialBlock {
    pub colour: Vec4,
    pub accent: Vec4,
    pub surface: Vec4,
    pub grit: [Vec4; 2],
    pub air: AirUniform,
    pub land: Vec4,
    pub anchor: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceBlock {
    pub projection: [Vec4; 3],
    pub world_from_local: [Vec4; 3],
    pub normal_from_local: [Vec4; 3],
    pub map_from_local: [Vec4; 3],
    pub quad: Vec4,
    pub eye: Vec4,
}

impl InstanceBlock {
    /// Covers a quad, in which each pixel's ray is `from_pixel` times (x, y, 1).
    pub fn cover(&mut self, [low, high]: [DVec2; 2], from_pixel: DMat3) {
        self.quad = Vec4::new(low.x as f32, low.y as f32, high.x as f32, high.y as f32);
        self.projection = columns(from_pixel * DMat3::from_translation(low));
    }
}

/// One instance of a mesh, as vertex attributes. It mirrors `Placing` in `shaders/common/hull.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Placing {
    pub turn: Vec4,
    pub centre: Vec4,
    pub colour: Vec4,
    pub fill: Vec4,
    pub entries: [u32; MAX_STARS],
    pub first: [[u32; 4]; 7],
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
