//! A terrain as `shaders/terrain.wgsl` reads it. The program draws the ground with that shader too, so these methods
//! are public, but they are no part of the library's promise.

use glam::{DMat3, DQuat, DVec3};

use super::grid::{HeightGrid, Terrain};

impl Terrain {
    #[doc(hidden)]
    pub const WGSL: &str = include_str!("../../../shaders/terrain.wgsl");

    /// The contents of `levels`, in whole KiB.
    #[doc(hidden)]
    pub fn level_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = bytemuck::cast_slice(&self.0.levels).to_vec();
        bytes.resize(self.kib() << 10, 0);
        bytes
    }

    pub(crate) fn kib(&self) -> usize {
        self.0.levels.len().div_ceil(512)
    }

    /// A `Land` for positions from `anchor`. That counts from the body's centre, in the axes that `orientation` turns
    /// the body's own into. Its levels start `first` KiB into the buffer.
    #[doc(hidden)]
    pub fn land(&self, orientation: [f64; 4], anchor: [f64; 3], first: usize) -> [[f32; 4]; 7] {
        let HeightGrid { radius, polar, columns, rows, base, step, slope, .. } = *self.0;
        let body_from_local = DMat3::from_quat(DQuat::from_array(orientation).normalize().inverse());
        let anchor = body_from_local * DVec3::from(anchor);
        let (turn, [x, y]) =
            (DMat3::from_rotation_z(-anchor.y.atan2(anchor.x)) * body_from_local, self.cell_of(anchor));
        let ends = [anchor.truncate().length(), anchor.z, self.over_datum(anchor)];
        let [a, b, c] = [0, 1, 2].map(|row| turn.row(row).extend(ends[row]).to_array());
        [
            a,
            b,
            c,
            [x - x.floor(), y - y.floor(), (radius / polar).powi(2) - 1.0, radius],
            [base, step, self.spheres()[1], slope],
            [x.floor(), y.floor(), columns as f64, rows as f64],
            [first as f64, self.cell(), self.relief(), 0.0],
        ]
        .map(|vector| vector.map(|part| part as f32))
    }
}
