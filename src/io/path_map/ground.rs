//! The map's land and sea, shaded by how much of the Sun is covered.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::projection::Projection;
use crate::{
    failure::{Failure, Result},
    io::asset::Asset,
    sky::path::Obscurations,
};

/// The shares of the Sun at which the shading steps.
pub const LEVELS: [f64; 4] = [0.2, 0.4, 0.6, 0.8];
const SEA: DVec3 = DVec3::new(200.0, 222.0, 240.0);
const LAND: DVec3 = DVec3::new(250.0, 246.0, 232.0);
const COAST: DVec3 = DVec3::new(120.0, 150.0, 175.0);
const SHADE: DVec3 = DVec3::new(95.0, 85.0, 160.0);
/// The eclipse is worked out at about this many places along the picture's height, and blended between them.
const ROWS: f64 = 240.0;

pub struct Ground<'a> {
    projection: &'a Projection,
    land: image::GrayImage,
    /// Row by row, `spacing` pixels apart: the share that is covered, and the km outside the core.
    grid: Vec<DVec2>,
    columns: usize,
    spacing: f64,
}

/// Blends the four values around a place in a grid.
fn blend(at: DVec2, value: impl Fn(i64, i64) -> DVec2) -> DVec2 {
    let ([x, y], share) = (at.floor().to_array().map(|part| part as i64), at.fract_gl());
    value(x, y).lerp(value(x + 1, y), share.x).lerp(value(x, y + 1).lerp(value(x + 1, y + 1), share.x), share.y)
}

impl<'a> Ground<'a> {
    pub fn new(projection: &'a Projection, radii: DVec3, coverings: &Obscurations) -> Result<Self> {
        let spacing = (projection.size.y / ROWS).max(projection.size.x / (4.0 * ROWS));
        let [columns, rows] = (projection.size / spacing).to_array().map(|count| count as usize + 2);
        let covering = |cell: usize| -> DVec2 {
            let zenith = projection.zenith(DVec2::new((cell % columns) as f64, (cell / columns) as f64) * spacing);
            coverings.at(radii * (radii * zenith).normalize(), zenith).into()
        };
        let land = Asset("builtin:land.png".into()).image().map_err(Failure::Other)?.into_luma8();
        Ok(Self { projection, land, grid: (0..columns * rows).map(covering).collect(), columns, spacing })
    }

    fn eclipse(&self, pixel: DVec2) -> DVec2 {
        blend(pixel / self.spacing, |x, y| self.grid[y as usize * self.columns + x as usize])
    }

    pub fn is_in_core(&self, pixel: DVec2) -> bool {
        self.eclipse(pixel).y < 0.0
    }

    fn share_of_land(&self, zenith: DVec3) -> f64 {
        let [width, height] = [self.land.width(), self.land.height()].map(i64::from);
        let at = DVec2::new(zenith.y.atan2(zenith.x) / TAU + 0.5, zenith.z.clamp(-1.0, 1.0).acos() / PI);
        let texel = |x: i64, y: i64| -> DVec2 {
            DVec2::splat(self.land[(x.rem_euclid(width) as u32, y.clamp(0, height - 1) as u32)][0].into())
        };
        blend(at * DVec2::new(width as f64, height as f64) - 0.5, texel).x / 255.0
    }

    pub fn paint(&self, picture: &mut [u8]) {
        let width = self.projection.size.x as usize;
        // Where a texel spans many pixels, the coast is drawn where the share of land is a half.
        let sharpness = (self.projection.scale * TAU / f64::from(self.land.width())).max(1.0);
        for (place, pixel) in picture.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let at = DVec2::new((place % width) as f64, (place / width) as f64) + 0.5;
            let land = ((self.share_of_land(self.projection.zenith(at)) - 0.5) * sharpness * 0.7 + 0.5).clamp(0.0, 1.0);
            let land = if sharpness > 1.5 { land } else { ((land - 0.15) / 0.7).clamp(0.0, 1.0) };
            let ground = SEA.lerp(LAND, land).lerp(COAST, 3.0 * land * (1.0 - land));
            let DVec2 { x: covered, y: outside } = self.eclipse(at);
            let steps = LEVELS.iter().chain(&[0.001]).filter(|&&level| covered > level).count();
            let shade = 0.045 * steps as f64 + if outside < 0.0 { 0.2 } else { 0.0 };
            *pixel = ground.lerp(SHADE, shade).extend(255.0).as_u8vec4().into();
        }
    }

    /// Pixels at which a share of the Sun is covered, from the picture's middle column outward.
    pub fn contour(&self, level: f64) -> Vec<DVec2> {
        let crosses = |&cell: &usize| -> bool {
            let [here, below] = [cell, cell + self.columns].map(|cell| self.grid[cell].x - level);
            here * below < 0.0 && (here - below).abs() < 0.02
        };
        let cells = (0..self.grid.len() - self.columns).filter(crosses);
        let mut pixels: Vec<DVec2> = cells
            .map(|cell| DVec2::new((cell % self.columns) as f64, (cell / self.columns) as f64) * self.spacing)
            .collect();
        pixels.sort_by_key(|at| (at.x - self.projection.size.x / 2.0).abs() as u32);
        pixels
    }
}
