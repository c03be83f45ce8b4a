//! Chooses a slice's matrix: the projective map that holds a coverage's cells in the fewest texels.

use std::f64::consts::FRAC_PI_8;

use glam::{DMat2, DMat3, DVec2, DVec3};

use super::{
    cell::{Cell, Demand},
    detail::TEXEL_PIXELS,
};
use crate::shadow::geometry::viewpoint::Viewpoint;

/// Below this many texels, a better map saves less than the search for it costs.
const WORTH_SEARCHING: f64 = 256.0 * 256.0;

/// The part of a surface that a slice covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    /// From homogeneous base coordinates, counted from `focus`, to the unit square.
    pub square_from_base: DMat3,
    /// The base point where texels must be finest. The painters count from it, to keep their precision there.
    pub focus: DVec2,
    /// The z of the surface there.
    pub depth: f64,
    /// The texels that it needs along each side.
    pub texels: DVec2,
}

/// A box with its sides along the axes.
#[derive(Clone, Copy)]
struct Aabb {
    min: DVec2,
    max: DVec2,
}

impl Aabb {
    const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    fn grow(&mut self, min: DVec2, max: DVec2) {
        self.min = self.min.min(min);
        self.max = self.max.max(max);
    }
}

impl Fit {
    /// `None` without cells. The longer side comes first, like that of the atlas's layers, which have `layer` texels.
    pub fn new(cells: &[&Cell], view: &Viewpoint, layer: DVec2) -> Option<Self> {
        let (focus, finest) = Self::finest(cells)?;
        let mut best = Self::around(cells, focus, DMat3::IDENTITY);
        if let Some(demand) = finest {
            if best.cost(layer) > WORTH_SEARCHING {
                // Turned maps suit shadows that lie askew.
                let turns = (1..4).map(|step| DMat3::from_angle(f64::from(step) * FRAC_PI_8));
                for map in turns.chain(maps_along_ground(cells, focus, demand, view)) {
                    let fit = Self::around(cells, focus, map);
                    if fit.cost(layer) < 0.9 * best.cost(layer) {
                        best = fit;
                    }
                }
            }
            best.depth = demand.point.z;
        }
        if best.texels.y > best.texels.x {
            best.square_from_base = DMat3::from_cols(DVec3::Y, DVec3::X, DVec3::Z) * best.square_from_base;
            best.texels = DVec2::new(best.texels.y, best.texels.x);
        }
        best.square_from_base.is_finite().then_some(best)
    }

    /// The centre and the demand of the cell that needs the finest texels. `None` without cells.
    pub fn finest<'a>(cells: &[&'a Cell]) -> Option<(DVec2, Option<&'a Demand>)> {
        let texel_size = |cell: &Cell| -> f64 {
            let of_demand = |demand: &Demand| demand.penumbra_texel + TEXEL_PIXELS / demand.pixels_per_length;
            cell.demand.as_ref().map_or(f64::INFINITY, of_demand)
        };
        let finest = cells.iter().min_by(|a, b| texel_size(a).total_cmp(&texel_size(b)))?;
        Some((finest.centre, finest.demand.as_ref()))
    }

    /// Its texels. Those past the size of a layer, which the slice will not get, count dearly.
    fn cost(&self, layer: DVec2) -> f64 {
        let long = self.texels.max_element();
        let short = self.texels.min_element();
        let excess = (long / layer.x).max(short / layer.y).max(1.0);
        long * short * excess.powi(2)
    }

    /// `map`, scaled and shifted so that the cells fill the unit square.
    fn around(cells: &[&Cell], focus: DVec2, map: DMat3) -> Self {
        let mut fit = Self { square_from_base: map, focus, depth: 0.0, texels: DVec2::ZERO };
        let bounds = fit.bounds(cells);
        let size = bounds.max - bounds.min;
        let size = size.max(DVec2::splat(1e-9 * size.max_element()));
        fit.square_from_base = DMat3::from_scale(1.0 / size) * DMat3::from_translation(-bounds.min) * map;
        fit.texels = fit.needs(cells);
        fit
    }

    /// The bounds of some base points after the map, and whether all lie before its horizon.
    fn mapped(&self, points: &[DVec2]) -> (Aabb, bool) {
        let mut bounds = Aabb::EMPTY;
        let mut all_ahead = true;
        for &point in points {
            let homogeneous = self.square_from_base * (point - self.focus).extend(1.0);
            let at = homogeneous.truncate() / homogeneous.z.max(1e-30);
            bounds.grow(at, at);
            all_ahead &= homogeneous.z > 0.0;
        }
        (bounds, all_ahead)
    }

    /// The least and the greatest corner of a cell, after the map.
    pub fn bounds_of(&self, cell: &Cell) -> [DVec2; 2] {
        let (own, _) = self.mapped(&cell.corners);
        match cell.limit.map(|[low, high]| self.mapped(&[low, low.with_x(high.x), low.with_y(high.y), high])) {
            Some((limit, true)) => [own.min, own.max].map(|corner| corner.clamp(limit.min, limit.max)),
            _ => [own.min, own.max],
        }
    }

    fn bounds(&self, cells: &[&Cell]) -> Aabb {
        let mut all = Aabb::EMPTY;
        for [min, max] in cells.iter().map(|cell| self.bounds_of(cell)) {
            all.grow(min, max);
        }
        all
    }

    /// The share of the square that the cells' bounds fill, or `None` if they do not all lie inside it.
    pub fn filled_by(&self, cells: &[&Cell]) -> Option<f64> {
        let Aabb { min, max } = self.bounds(cells);
        (min.min_element() > -1e-9 && max.max_element() < 1.0 + 1e-9).then(|| (max - min).element_product())
    }

    /// The texels along each side of the square that satisfy every cell.
    pub fn needs(&self, cells: &[&Cell]) -> DVec2 {
        cells.iter().map(|cell| self.needs_of(cell)).fold(DVec2::ONE, DVec2::max)
    }

    fn needs_of(&self, cell: &Cell) -> DVec2 {
        let Some(demand) = &cell.demand else { return DVec2::ONE };
        let base_from_square = self.jacobian(cell.centre).inverse();
        DVec2::from([0, 1].map(|side| {
            let (pixels, _) = demand.measure(base_from_square.col(side));
            demand.texel_along(base_from_square.col(side)).recip().max(pixels.min(demand.least_texels))
        }))
    }

    /// About how many texels lie in these cells, and how many would if each had only as fine ones as it needs.
    pub fn texels_in(&self, cells: &[Cell]) -> [f64; 2] {
        cells.iter().fold([0.0; 2], |[even, fitted], cell| {
            let [min, max] = self.bounds_of(cell);
            let texels = ((max - min) * self.texels).element_product();
            [even + texels, fitted + texels * (self.needs_of(cell) / self.texels).max_element().powi(2)]
        })
    }

    /// The map's derivative at a base point.
    fn jacobian(&self, base: DVec2) -> DMat2 {
        let map = &self.square_from_base;
        let at = *map * (base - self.focus).extend(1.0);
        let slope = |column: DVec3| -> DVec2 { (column.truncate() - at.truncate() * (column.z / at.z)) / at.z };
        DMat2::from_cols(slope(map.x_axis), slope(map.y_axis))
    }

    /// The corners of the square in base coordinates, row by row.
    pub fn corners(&self) -> [DVec2; 4] {
        let base_from_square = self.square_from_base.inverse();
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| {
            let homogeneous = base_from_square * corner.extend(1.0);
            self.focus + homogeneous.truncate() / homogeneous.z
        })
    }
}

/// Maps for a camera that looks along the surface: one that follows its heading, and trapezoids whose texels grow
/// with distance as its pixels do.
fn maps_along_ground(cells: &[&Cell], focus: DVec2, finest: &Demand, view: &Viewpoint) -> Vec<DMat3> {
    let Some(normal) = finest.normal else { return Vec::new() };
    let Some(ahead) = view.axes.z_axis.reject_from_normalized(normal).try_normalize() else { return Vec::new() };
    // Ground coordinates are lengths to the side of the camera's heading, and along it.
    let side = ahead.cross(normal);
    let [first, second] = finest.steps.map(|step| DVec2::new(step.dot(side), step.dot(ahead)));
    let ground_from_base = DMat2::from_cols(first, second);
    if !ground_from_base.determinant().is_normal() {
        return Vec::new();
    }
    let mut maps = vec![DMat3::from_mat2(ground_from_base)];

    let along = cells.iter().flat_map(|cell| &cell.corners).map(|&corner| (ground_from_base * (corner - focus)).y);
    let near = along.clone().fold(f64::INFINITY, f64::min);
    let depth = along.fold(f64::NEG_INFINITY, f64::max) - near;
    let from_near_edge = DMat3::from_translation(DVec2::new(side.dot(finest.point - view.eye), -near));
    // Texels grow with the distance from an apex behind the near edge. Stop where f32 could not place the far ones.
    let closest = (0.3 * finest.point.distance(view.eye)).max(1e-4 * depth);
    let apexes = std::iter::successors(Some(2.0 * depth), |apex| Some(apex / 3.0));
    for apex in apexes.take_while(|&apex| apex > closest) {
        let trapezoid = DMat3::from_cols(DVec3::X, DVec3::new(0.0, 1.0, 1.0 / apex), DVec3::Z);
        maps.push(trapezoid * from_near_edge * DMat3::from_mat2(ground_from_base));
    }
    maps
}
