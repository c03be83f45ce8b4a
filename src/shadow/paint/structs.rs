//! The structs and constants that the painters read. They mirror `shaders/paint/structs.wgsl`, which says what each
//! field holds.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, UVec2};

pub(crate) const SURFACE_GLOBE: u32 = 0;
pub(crate) const SURFACE_PLANE: u32 = 1;
pub(crate) const SURFACE_VOLUME: u32 = 2;
pub(crate) const SURFACE_MESH: u32 = 3;
pub(crate) const SURFACE_TERRAIN: u32 = 4;

pub(crate) const KIND_ELLIPSOID: u32 = 1;
pub(crate) const KIND_RINGS: u32 = 2;
pub(crate) const KIND_OUTLINE: u32 = 4;
pub(crate) const KIND_DUST: u32 = 8;
pub(crate) const KIND_TRIANGLES: u32 = 16;
pub(crate) const KIND_HORIZON: u32 = 32;
pub(crate) const KIND_LIMB: u32 = 64;

pub(crate) const ELLIPSOIDS_KINDS: u32 = KIND_ELLIPSOID;
pub(crate) const RINGS_KINDS: u32 = KIND_ELLIPSOID | KIND_RINGS;
pub(crate) const OUTLINES_KINDS: u32 = KIND_OUTLINE;
pub(crate) const TRIANGLES_KINDS: u32 = KIND_OUTLINE | KIND_TRIANGLES;
pub(crate) const SOLIDS_KINDS: u32 = TRIANGLES_KINDS | KIND_ELLIPSOID | KIND_DUST;
pub(crate) const HORIZONS_KINDS: u32 = TRIANGLES_KINDS | KIND_HORIZON;
pub(crate) const ANYTHING_KINDS: u32 = SOLIDS_KINDS | KIND_RINGS | KIND_HORIZON;

/// Consecutive elements of an array.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    pub first: u32,
    pub count: u32,
}

/// One drawing of one slice.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    pub base_from_place: [[f32; 4]; 3],
    pub surface_from_light: [[f32; 4]; 3],
    pub star_centre: [f32; 3],
    pub star_radius: f32,
    pub source: [f32; 3],
    pub base_scale: f32,
    pub depths: [f32; 2],
    pub shells: [f32; 2],
    pub sky: Run,
    pub layer: u32,
    pub surface: u32,
    pub terrain: u32,
    pub near: f32,
    pub depth_scale: f32,
    pub star_tangent: f32,
    pub limb_darkening: [[f32; 4]; 6],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuCaster {
    pub local_from_light: [[f32; 4]; 3],
    pub centre: [f32; 3],
    pub bound: f32,
    pub items: Run,
    pub triangles: Run,
    pub kind: u32,
    pub tangent_squared: f32,
    pub stretch: f32,
    pub glow_from: f32,
    pub glow_to: f32,
    pub lift: f32,
    pub cell_width: f32,
    pub least_radius: f32,
    pub is_receiver: u32,
    pub padding: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tile {
    pub column_and_row: u32,
    pub job: u32,
    pub casters: Run,
    pub faces: Run,
    pub first: [f32; 2],
    pub plane: [f32; 3],
    pub step: f32,
    pub heights: [f32; 2],
    pub chord_direction: [f32; 2],
    pub chords: u32,
    pub ceiling: f32,
    pub least_step: f32,
    pub face_error: f32,
}

impl Tile {
    /// At a column and a row of the atlas's layer, with nothing in it.
    pub fn at(place: UVec2) -> Self {
        let column_and_row = place.x | place.y << 16;
        Self { column_and_row, step: 1.0, ceiling: 1.0, chord_direction: [1.0, 0.0], ..Zeroable::zeroed() }
    }
}

/// The rows of an affine map.
pub(crate) fn rows(linear: DMat3, offset: DVec3) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| linear.row(row).extend(offset[row]).as_vec4().into())
}
