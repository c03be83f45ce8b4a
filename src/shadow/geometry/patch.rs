//! The box that bounds a piece of a surface, and small helpers for planes.

use glam::{DMat3, DVec2, DVec3};

/// The corners of the square from -1 to 1, row by row.
pub(crate) const SQUARE: [DVec2; 4] =
    [DVec2::new(-1.0, -1.0), DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0), DVec2::new(1.0, 1.0)];

/// A box with sheared sides: its centre, plus or minus each of three edges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub centre: DVec3,
    /// Two along the surface, one through it.
    pub edges: [DVec3; 3],
}

impl Patch {
    /// Holds a quadrilateral, given row by row.
    pub fn around([a, b, c, d]: [DVec3; 4]) -> Self {
        let along_rows = (b - a + d - c) / 4.0;
        let along_columns = (c - a + d - b) / 4.0;
        let twist = (a - b - c + d) / 4.0;
        Self { centre: (a + b + c + d) / 4.0, edges: [along_rows, along_columns, twist] }
    }

    /// Holds a sphere about the origin.
    pub fn cube(radius: f64) -> Self {
        Self { centre: DVec3::ZERO, edges: DVec3::AXES.map(|axis| axis * radius) }
    }

    /// How far it reaches from its centre along a direction.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.edges.iter().map(|edge| edge.dot(direction).abs()).sum()
    }

    /// Its radius along the surface.
    pub fn radius(&self) -> f64 {
        let [a, b, _] = self.edges;
        (a.length_squared() + b.length_squared() + 2.0 * a.dot(b).abs()).sqrt()
    }

    /// Half its size through the surface.
    pub fn half_thickness(&self) -> f64 {
        self.edges[2].length()
    }

    pub fn corners(&self) -> [DVec3; 8] {
        let sign = |corner: usize, edge: usize| -> f64 { if corner >> edge & 1 == 0 { -1.0 } else { 1.0 } };
        std::array::from_fn(|corner| {
            self.centre + (0..3).map(|edge| self.edges[edge] * sign(corner, edge)).sum::<DVec3>()
        })
    }
}

/// The distance from a point to a flat ring about the origin.
pub(crate) fn annulus_distance(point: DVec3, normal: DVec3, inner: f64, outer: f64) -> f64 {
    let height = point.dot(normal);
    let radius = (point - normal * height).length();
    let beside = (inner - radius).max(radius - outer).max(0.0);
    DVec2::new(height, beside).length()
}

/// Axes around `z` whose X stays near `x`, so that they turn smoothly from frame to frame.
pub(crate) fn axes_around(z: DVec3, x: DVec3) -> DMat3 {
    let y = z.cross(x);
    let y = if y.length_squared() > 1e-6 { y.normalize() } else { z.any_orthonormal_vector() };
    DMat3::from_cols(y.cross(z), y, z)
}
