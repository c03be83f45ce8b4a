//! Heights over an ellipsoid.

use std::{
    f64::consts::{PI, TAU},
    sync::Arc,
};

use glam::DVec3;

use crate::shadow::error::{Error, first_problem};

/// 8192 by 4096, which take half of what wgpu binds by default.
const MOST_LEVELS: usize = 1 << 25;

pub(super) struct HeightGrid {
    pub radius: f64,
    pub polar: f64,
    pub columns: usize,
    pub rows: usize,
    pub levels: Vec<u16>,
    /// The height of level 0, and from one level to the next.
    pub base: f64,
    pub step: f64,
    pub range: [f64; 2],
    pub slope: f64,
}

/// A globe whose ground is displaced by a grid of heights. It casts on itself, on what stands on it, and as its limb.
///
/// Clones share the grid. Points and directions are in the body's own axes, from its centre.
///
/// ```
/// use antumbra::{Shape, Terrain};
///
/// // The southern half stands 2 higher than the northern.
/// let terrain = Terrain::new([100.0; 2], 2, vec![0, 0, u16::MAX, u16::MAX], [-1.0, 1.0])?;
/// assert_eq!(terrain.altitude([0.0, 0.0, -105.0]), 4.0);
/// let shape = Shape::terrain(&terrain, 0.0);
/// # Ok::<(), antumbra::Error>(())
/// ```
#[derive(Clone)]
pub struct Terrain(pub(super) Arc<HeightGrid>);

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Terrain({}×{})", self.0.columns, self.0.rows)
    }
}

impl Terrain {
    /// `radii` are those at the equator and the pole. `levels` go row by row from the north, equirectangular, with +X in
    /// the middle of a row and +Y to its right. Level 0 is at `heights[0]`, and 65,535 at `heights[1]`.
    ///
    /// Heights are radial, and bilinear between the cells' centres. There may be up to 8192 × 4096 of them.
    pub fn new(radii: [f64; 2], columns: usize, levels: Vec<u16>, heights: [f64; 2]) -> Result<Self, Error> {
        let ([radius, polar], [base, top]) = (radii, heights);
        let rows = levels.len().checked_div(columns).unwrap_or(0);
        first_problem([
            (rows > 0 && rows * columns == levels.len(), "a terrain's levels must fill one or more whole rows"),
            (levels.len() <= MOST_LEVELS, "a terrain may have at most 8192 × 4096 heights"),
            (radii.iter().all(|radius| (1e-30..1e30).contains(radius)), "a terrain's radii must be finite and above 0"),
            (base <= top, "a terrain's lowest height must not be above its highest"),
            (
                base.abs().max(top.abs()) <= 0.9 * radius.min(polar),
                "a terrain's heights must be within 0.9 of its radius",
            ),
        ])
        .map_err(Error::Value)?;
        let step = (top - base) / f64::from(u16::MAX);
        let range =
            [levels.iter().min(), levels.iter().max()].map(|level| base + step * f64::from(*level.unwrap_or(&0)));
        let least = radius.min(polar) + range[0].min(0.0);
        let steepest = |row: usize| -> f64 {
            let [own, below] = [row, (row + 1).min(rows - 1)].map(|row| &levels[row * columns..][..columns]);
            let most =
                |a: &[u16], b: &[u16]| -> u16 { a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0) };
            let east = most(own, &own[1..]).max(own[0].abs_diff(own[columns - 1]));
            // Near a pole the columns are so narrow that their steps are too small to matter, however steep.
            let width = TAU / columns as f64 * ((row as f64 + 0.5) * PI / rows as f64).sin().max(0.25);
            (f64::from(east) / width).hypot(f64::from(most(own, below)) * rows as f64 / PI) * step / least
        };
        let slope = (0..rows).map(steepest).fold(0.0, f64::max) + 1.2 * (radius - polar).abs() / least;
        Ok(Self(Arc::new(HeightGrid { radius, polar, columns, rows, levels, base, step, range, slope })))
    }

    /// Its lowest height and its highest.
    pub fn heights(&self) -> [f64; 2] {
        self.0.range
    }

    /// How far a point is above the ground, along the radius. Negative below it.
    pub fn altitude(&self, point: [f64; 3]) -> f64 {
        self.height_above(point.into())
    }

    pub(crate) fn radii(&self) -> [f64; 2] {
        [self.0.radius, self.0.polar]
    }

    pub(crate) fn height_above(&self, point: DVec3) -> f64 {
        let (grid, [x, y]) = (&*self.0, self.cell_of(point));
        let y = y.clamp(0.0, (grid.rows - 1) as f64);
        let (left, top) = ((x.floor() as isize).rem_euclid(grid.columns as isize) as usize, y as usize);
        let row = |row: usize| -> f64 {
            let [west, east] =
                [left, (left + 1) % grid.columns].map(|column| f64::from(grid.levels[row * grid.columns + column]));
            west + (east - west) * (x - x.floor())
        };
        let (north, south) = (row(top), row((top + 1).min(grid.rows - 1)));
        self.over_datum(point) - grid.base - grid.step * (north + (south - north) * (y - top as f64))
    }

    /// The column and the row under a point, whole at the cells' centres.
    pub(super) fn cell_of(&self, point: DVec3) -> [f64; 2] {
        [
            (point.y.atan2(point.x) / TAU + 0.5) * self.0.columns as f64 - 0.5,
            point.truncate().length().atan2(point.z) / PI * self.0.rows as f64 - 0.5,
        ]
    }

    /// A point's height over the ellipsoid.
    pub(super) fn over_datum(&self, point: DVec3) -> f64 {
        let (direction, distance) = point.normalize_and_length();
        distance - (direction / DVec3::new(self.0.radius, self.0.radius, self.0.polar)).length_recip()
    }

    /// The radius of a sphere that lies wholly under the ground.
    pub(crate) fn inner_radius(&self) -> f64 {
        self.0.radius.min(self.0.polar) + self.0.range[0]
    }

    /// The radius of a sphere that holds it.
    pub(crate) fn outer_radius(&self) -> f64 {
        self.0.radius.max(self.0.polar) + self.0.range[1]
    }

    /// The farthest that the ground lies from the ellipsoid, above or below.
    pub(crate) fn greatest_offset(&self) -> f64 {
        self.0.range[0].abs().max(self.0.range[1].abs())
    }

    /// From its lowest ground to its highest.
    pub(crate) fn relief(&self) -> f64 {
        self.0.range[1] - self.0.range[0]
    }

    /// A bound on the tangent of its slope.
    pub(crate) fn slope(&self) -> f64 {
        self.0.slope
    }

    /// The shorter side of a cell at the equator.
    pub(crate) fn cell(&self) -> f64 {
        self.0.radius * (PI / self.0.rows as f64).min(TAU / self.0.columns as f64).min(0.05)
    }

    /// How far from its lowest ground the highest can be seen.
    pub(crate) fn horizon_range(&self) -> f64 {
        (self.relief() * 2.0 * self.outer_radius()).sqrt()
    }
}
