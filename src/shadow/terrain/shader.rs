//! A terrain as `shaders/terrain.wgsl` reads it: for the painters, and for a host that draws the ground by tracing it.

use glam::{DMat3, DQuat, DVec3};

use super::grid::{HeightGrid, Terrain};

impl Terrain {
    /// WGSL that traces rays over a terrain, to draw just the ground that the shadows lie on. Declare these beside it:
    ///
    /// ```wgsl
    /// var<storage> levels: array<u32>;       // from Terrain::level_bytes
    /// var<storage> data: array<vec4<f32>>;   // holds Terrain::shader_data, from any index on
    /// ```
    ///
    /// It gives:
    ///
    /// ```wgsl
    /// struct TerrainHit { distance: f32, clearance: f32 }
    ///
    /// fn load_terrain(index_in_data: u32) -> Terrain
    /// fn hit_terrain(terrain: Terrain, start: vec3<f32>, direction: vec3<f32>, margin: vec2<f32>) -> TerrainHit
    /// ```
    ///
    /// `start` counts from the anchor, and `direction` has a length of 1. The ray is a cone with a radius of `margin.x`,
    /// which must be above 0, plus `margin.y` for each unit of its length. `clearance` runs from -1 where the ground
    /// hides all of that cone to 1 where it hides none. `distance` is to the ground, or else to where it is nearest.
    pub const WGSL: &str = include_str!("../../../shaders/terrain.wgsl");

    /// The contents of `levels` for [`Terrain::WGSL`], padded to whole KiB.
    pub fn level_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = bytemuck::cast_slice(&self.0.levels).to_vec();
        bytes.resize(self.kib() << 10, 0);
        bytes
    }

    pub(crate) fn kib(&self) -> usize {
        self.0.levels.len().div_ceil(512)
    }

    /// What `load_terrain` in [`Terrain::WGSL`] reads.
    ///
    /// `orientation` is the quaternion that turns the body's axes into the shader's. `anchor` is a point near the rays,
    /// from the body's centre in the shader's axes. Its [`Terrain::level_bytes`] start `first_kib` KiB into `levels`.
    pub fn shader_data(&self, orientation: [f64; 4], anchor: [f64; 3], first_kib: usize) -> [[f32; 4]; 7] {
        let HeightGrid { radius, polar, columns, rows, base, step, slope, .. } = *self.0;
        let body_from_shader = DMat3::from_quat(DQuat::from_array(orientation).normalize().inverse());
        let anchor = body_from_shader * DVec3::from(anchor);
        let turned_from_shader = DMat3::from_rotation_z(-anchor.y.atan2(anchor.x)) * body_from_shader;
        let row = |index: usize, last: f64| -> [f64; 4] { turned_from_shader.row(index).extend(last).to_array() };
        let [x, y] = self.cell_of(anchor);
        [
            row(0, anchor.truncate().length()),
            row(1, anchor.z),
            row(2, self.over_datum(anchor)),
            [x - x.floor(), y - y.floor(), (radius / polar).powi(2) - 1.0, radius],
            [base, step, self.outer_radius(), slope],
            [x.floor(), y.floor(), columns as f64, rows as f64],
            [first_kib as f64, self.cell(), self.relief(), 0.0],
        ]
        .map(|vector| vector.map(|part| part as f32))
    }
}
