//! Fits a slice to a coverage's cells: the projective map that holds them all in the fewest texels.

use glam::{DMat2, DMat3, DVec2, DVec3};

use super::{
    cell::{Cell, Demand, TEXEL_PIXELS},
    surface::{Geometry, TexelSurface},
    viewpoint::Viewpoint,
};

/// Below this many texels, a better map saves less than the search for it costs.
const WORTH_SEARCHING: f64 = 256.0 * 256.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    /// From homogeneous base coordinates, counted from `focus`, to the unit square.
    pub square_from_base: DMat3,
    /// The base point where texels must be finest. The slice pass counts from it, to keep its precision there.
    pub focus: DVec2,
    /// The depth of the surface there.
    pub depth: f64,
    /// The texels that it needs along each side.
    pub texels: DVec2,
}

impl Fit {
    /// `None` without cells. The longer side comes first, like that of the atlas's layers, which have
    /// `layer` texels.
    pub fn new(cells: &[&Cell], surface: &TexelSurface, view: &Viewpoint, layer: DVec2) -> Option<Self> {
        let fineness = |demand: &Demand| -> f64 { demand.smooth + TEXEL_PIXELS / demand.pixels_per_length };
        let finest = (cells.iter().filter_map(|cell| Some((cell.centre, cell.demand.as_ref()?))))
            .min_by(|a, b| fineness(a.1).total_cmp(&fineness(b.1)));
        let focus = finest.map_or(cells.first()?.centre, |(centre, _)| centre);
        let mut best = Self::around(cells, focus, DMat3::IDENTITY);
        if let Some((_, demand)) = finest.filter(|_| best.cost(layer) > WORTH_SEARCHING) {
            for map in candidates(cells, focus, demand, surface, view) {
                let fit = Self::around(cells, focus, map);
                if fit.cost(layer) < 0.9 * best.cost(layer) {
                    best = fit;
                }
            }
        }
        if best.texels.y > best.texels.x {
            best.square_from_base = DMat3::from_cols(DVec3::Y, DVec3::X, DVec3::Z) * best.square_from_base;
            best.texels = DVec2::new(best.texels.y, best.texels.x);
        }
        Some(Self { depth: finest.map_or(0.0, |(_, demand)| demand.point.z), ..best })
    }

    /// Texels, counting dearly those past the size of a layer, which the slice will not get.
    fn cost(&self, layer: DVec2) -> f64 {
        let (long, short) = (self.texels.max_element(), self.texels.min_element());
        long * short * ((long / layer.x).max(short / layer.y).max(1.0)).powi(2)
    }

    /// `map`, scaled and shifted so that the cells fill the unit square.
    fn around(cells: &[&Cell], focus: DVec2, map: DMat3) -> Self {
        let mut fit = Self { square_from_base: map, focus, depth: 0.0, texels: DVec2::ZERO };
        let (min, max) = fit.bounds(cells);
        let scale = 1.0 / (max - min).max(DVec2::splat(1e-9 * (max - min).max_element()));
        fit.square_from_base = DMat3::from_scale(scale) * DMat3::from_translation(-min) * map;
        fit.texels = fit.needs(cells);
        fit
    }

    fn bounds(&self, cells: &[&Cell]) -> (DVec2, DVec2) {
        let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        let around = |corners: &[DVec2]| -> (DVec2, DVec2, f64) {
            corners.iter().fold((DVec2::INFINITY, DVec2::NEG_INFINITY, f64::INFINITY), |(min, max, w), &corner| {
                let mapped = self.square_from_base * (corner - self.focus).extend(1.0);
                let at = mapped.truncate() / mapped.z.max(1e-30);
                (min.min(at), max.max(at), w.min(mapped.z))
            })
        };
        for cell in cells {
            let (mut low, mut high, _) = around(&cell.corners);
            let limit = cell.limit.map(|[a, b]| around(&[a, a.with_x(b.x), a.with_y(b.y), b]));
            if let Some((least, most, _)) = limit.filter(|limit| limit.2 > 0.0) {
                (low, high) = (low.clamp(least, most), high.clamp(least, most));
            }
            (min, max) = (min.min(low), max.max(high));
        }
        (min, max)
    }

    /// The share of the square that the cells' bounds fill, or `None` if they do not all lie inside it.
    pub fn filled_by(&self, cells: &[&Cell]) -> Option<f64> {
        let (min, max) = self.bounds(cells);
        (min.min_element() > -1e-9 && max.max_element() < 1.0 + 1e-9).then(|| (max - min).element_product())
    }

    /// The texels along each side of the square that satisfy every cell.
    pub fn needs(&self, cells: &[&Cell]) -> DVec2 {
        let map = &self.square_from_base;
        let (mut exact, mut sharp) = (DVec2::ONE, DVec2::ONE);
        for (cell, demand) in cells.iter().filter_map(|cell| Some((cell, cell.demand.as_ref()?))) {
            let mapped = *map * (cell.centre - self.focus).extend(1.0);
            let slope =
                |axis: DVec3| -> DVec2 { (axis.truncate() - mapped.truncate() * (axis.z / mapped.z)) / mapped.z };
            let base_from_square = DMat2::from_cols(slope(map.x_axis), slope(map.y_axis)).inverse();
            for side in 0..2 {
                // A texel may span its share of a pixel and, on top of that, its share of the penumbra.
                let (pixels, across) = demand.measure(base_from_square.col(side));
                exact[side] = exact[side].max(1.0 / (TEXEL_PIXELS / pixels + demand.smooth / across));
                sharp[side] = sharp[side].max(pixels.min(demand.ample));
            }
        }
        exact.max(sharp)
    }

    /// The corners of the square in base coordinates, row by row.
    pub fn corners(&self) -> [DVec2; 4] {
        let base_from_square = self.square_from_base.inverse();
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| {
            let mapped = base_from_square * corner.extend(1.0);
            self.focus + mapped.truncate() / mapped.z
        })
    }
}

/// Maps worth trying: turned ones for shadows that lie askew, and trapezoids for views along the ground.
fn candidates(cells: &[&Cell], focus: DVec2, finest: &Demand, surface: &TexelSurface, view: &Viewpoint) -> Vec<DMat3> {
    let mut maps: Vec<DMat3> =
        (1..4).map(|step| DMat3::from_angle(f64::from(step) * std::f64::consts::FRAC_PI_8)).collect();
    let ahead = |direction: DVec3| -> DVec3 { direction - finest.normal * direction.dot(finest.normal) };
    let grounded = surface.kind != Geometry::Volume || finest.wobble < 1.0;
    let Some(ahead) = ahead(view.axes.z_axis).try_normalize().filter(|_| grounded) else {
        return maps;
    };
    // Lengths on the ground: to the side of the camera's heading, and along it.
    let side = ahead.cross(finest.normal);
    let ground = |step: DVec3| -> DVec2 { DVec2::new(step.dot(side), step.dot(ahead)) };
    let ground_from_base = DMat2::from_cols(ground(finest.steps[0]), ground(finest.steps[1]));
    if !ground_from_base.determinant().is_normal() {
        return maps;
    }
    maps.push(DMat3::from_mat2(ground_from_base));
    let along = cells.iter().flat_map(|cell| &cell.corners).map(|&corner| (ground_from_base * (corner - focus)).y);
    let (near, far) = along.fold((f64::INFINITY, f64::NEG_INFINITY), |(near, far), y| (near.min(y), far.max(y)));
    let from_near_edge = DMat3::from_translation(DVec2::new(side.dot(finest.point - view.eye), -near));
    // Texels grow with the distance from an apex behind the near edge. Stop where f32 could not place the far ones.
    let closest = (0.3 * finest.point.distance(view.eye)).max(1e-4 * (far - near));
    for apex in
        std::iter::successors(Some(2.0 * (far - near)), |apex| Some(apex / 3.0)).take_while(|&apex| apex > closest)
    {
        let trapezoid = DMat3::from_cols(DVec3::X, DVec3::new(0.0, 1.0, 1.0 / apex), DVec3::Z);
        maps.push(trapezoid * from_near_edge * DMat3::from_mat2(ground_from_base));
    }
    maps
}
