//! Cuts away what a material's alpha makes clear, so that a mesh antenna casts as one and is not a plate.
//!
//! The solid texels are joined into rectangles, and each triangle is cut into its overlaps with those.

use std::sync::Arc;

use glam::Vec2;
use image::{DynamicImage, GrayImage, imageops};

use super::triangles::{Corner, Triangles};
use crate::frame::model::{Material, Wrap};

/// A mask is traced with at most this many cells a side.
const FINEST: u32 = 1024;
/// A surface may be cut into this many pieces, or as many for each of its triangles. Past that its mask is made coarser.
const MOST_PIECES: [usize; 2] = [30_000, 4];
/// It is made coarser too once this many rectangles have been tried for each piece that is allowed.
const TRIES: usize = 200;

/// A solid part of a texture: its least and its greatest coordinates.
type Rectangle = [Vec2; 2];

/// What a material lets through. Every point is either solid or clear.
pub enum Opacity {
    Solid,
    Clear,
    Masked(Mask),
}

impl Opacity {
    /// For an alpha that is `factor` times that of a texture, and is solid from `cutoff` on.
    pub fn new(factor: f32, texture: Option<&DynamicImage>, cutoff: f32, wrap: [Wrap; 2]) -> Self {
        if factor < cutoff {
            return Self::Clear;
        }
        let texture = texture.filter(|texture| texture.color().has_alpha() && cutoff > 0.0);
        texture.and_then(|texture| Mask::new(texture, cutoff / factor, wrap)).map_or(Self::Solid, Self::Masked)
    }

    /// Adds the solid parts of some faces.
    pub fn add_to(
        &self,
        all: &mut Triangles,
        faces: &[[Corner; 3]],
        material: Option<&Arc<Material>>,
    ) -> Result<(), String> {
        match self {
            Self::Solid => faces.iter().try_for_each(|face| all.add(face, material)),
            Self::Clear => faces.iter().try_for_each(|face| all.add_clear(face, material)),
            Self::Masked(mask) => {
                mask.cut(faces).iter().try_for_each(|piece| all.add(piece, material))?;
                Self::Clear.add_to(all, faces, material)
            }
        }
    }
}

pub struct Mask {
    /// White where it is solid.
    cells: GrayImage,
    wrap: [Wrap; 2],
}

impl Mask {
    /// Solid where the image's alpha is at least `cutoff`. `None` if that is everywhere.
    fn new(image: &DynamicImage, cutoff: f32, wrap: [Wrap; 2]) -> Option<Self> {
        let pixels = image.to_rgba8();
        let cell = |x: u32, y: u32| image::Luma([255 * u8::from(f32::from(pixels[(x, y)][3]) >= cutoff * 255.0)]);
        let cells = GrayImage::from_fn(image.width(), image.height(), cell);
        cells.contains(&0).then_some(Self { cells, wrap })
    }

    /// The solid parts of some triangles, as convex faces.
    fn cut(&self, triangles: &[[Corner; 3]]) -> Vec<Vec<Corner>> {
        let most = MOST_PIECES[0].max(MOST_PIECES[1] * triangles.len());
        let sides = std::iter::successors(Some(FINEST), |side| Some(side / 2)).take_while(|&side| side > 1);
        let mut sides = sides.filter(|&side| side < 2 * self.cells.width().max(self.cells.height()));
        let found = sides.find_map(|side| self.cut_within(triangles, &self.rectangles(side), most));
        // A texture that repeats too often to be cut is solid.
        found.unwrap_or_else(|| triangles.iter().map(|triangle| triangle.to_vec()).collect())
    }

    /// At no more than `side` cells a side. A cell passes on what it rounds off to the next, so
    /// that wires which are thinner than a cell keep their area.
    fn rectangles(&self, side: u32) -> Vec<Rectangle> {
        let cells = imageops::thumbnail(&self.cells, self.cells.width().min(side), self.cells.height().min(side));
        let size = Vec2::new(cells.width() as f32, cells.height() as f32);
        let mut owed = 0;
        let mut all: Vec<Rectangle> = Vec::new();
        // Each run of the last row, and its rectangle.
        let mut open: Vec<([usize; 2], usize)> = Vec::new();
        for (y, row) in cells.chunks(cells.width() as usize).enumerate() {
            let round = |&cover: &u8| -> bool {
                let is_solid = cover > 0 && i32::from(cover) + owed >= 128 || cover == 255;
                owed += i32::from(cover) - 255 * i32::from(is_solid);
                is_solid
            };
            let row: Vec<bool> = row.iter().map(round).collect();
            let (last, mut x) = (std::mem::take(&mut open), 0);
            for run in row.chunk_by(|a, b| a == b) {
                let span = [x, x + run.len()];
                x = span[1];
                if run[0] {
                    let index = last.binary_search_by_key(&span, |own| own.0).map_or(all.len(), |found| last[found].1);
                    all.extend((index == all.len()).then(|| [Vec2::new(span[0] as f32, y as f32) / size; 2]));
                    all[index][1] = Vec2::new(span[1] as f32, y as f32 + 1.0) / size;
                    open.push((span, index));
                }
            }
        }
        all
    }

    /// `None` if that takes over `most` pieces.
    fn cut_within(&self, triangles: &[[Corner; 3]], rectangles: &[Rectangle], most: usize) -> Option<Vec<Vec<Corner>>> {
        let (mut pieces, mut tries) = (Vec::new(), 0);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| if corner.place.is_finite() { corner.place } else { Vec2::ZERO });
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            for rectangle in rectangles {
                let copies =
                    |axis: usize| self.wrap[axis].copies(rectangle.map(|end| end[axis]), [low[axis], high[axis]]);
                tries += 1;
                for (rows, columns) in copies(1).flat_map(|rows| copies(0).map(move |columns| (rows, columns))) {
                    let sides = [(0, columns[0], 1.0), (0, columns[1], -1.0), (1, rows[0], 1.0), (1, rows[1], -1.0)];
                    let piece = sides.into_iter().fold(triangle.to_vec(), |face, side| clip(&face, side));
                    pieces.extend((piece.len() > 2).then_some(piece));
                    tries += 10;
                    if pieces.len() > most || tries > TRIES * most {
                        return None;
                    }
                }
            }
            if tries > TRIES * most {
                return None;
            }
        }
        Some(pieces)
    }
}

impl Wrap {
    /// Where a span of the texture shows between two coordinates.
    fn copies(self, [from, to]: [f32; 2], [low, high]: [f32; 2]) -> impl Iterator<Item = [f32; 2]> {
        let turns = if self == Self::Clamp { 0..=0 } else { low.floor() as i32..=high.floor() as i32 };
        let copy = move |turn: i32| -> [f32; 2] {
            match self {
                Self::Clamp => [if from == 0.0 { f32::MIN } else { from }, if to == 1.0 { f32::MAX } else { to }],
                Self::Mirror if turn % 2 != 0 => [to, from].map(|end| turn as f32 + 1.0 - end),
                Self::Repeat | Self::Mirror => [from, to].map(|end| turn as f32 + end),
            }
        };
        // A face whose corners all have one coordinate takes the texel that holds it.
        turns.map(copy).filter(move |&[from, to]| to > low && (from < high || (low == high && from == low)))
    }
}

/// The part of a convex face whose coordinate along an axis is past a limit, in a direction.
fn clip(face: &[Corner], (axis, limit, direction): (usize, f32, f32)) -> Vec<Corner> {
    let inside = |corner: &Corner| -> f64 { (f64::from(corner.place[axis]) - f64::from(limit)) * f64::from(direction) };
    let mut kept = Vec::new();
    for (start, end) in face.iter().zip(face.iter().cycle().skip(1)) {
        kept.extend((inside(start) >= 0.0).then_some(*start));
        if inside(start) * inside(end) < 0.0 {
            kept.push(start.toward(end, inside(start) / (inside(start) - inside(end))));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    /// What is left of a unit square whose texture coordinates run between two values along both sides.
    fn area(mask: &Mask, [low, high]: [f32; 2]) -> f64 {
        let corner = |x: f32, y: f32| Corner {
            place: low + Vec2::new(x, y) * (high - low),
            ..Corner::at(DVec3::new(x.into(), y.into(), 0.0))
        };
        let [a, b, c, d] = [corner(0.0, 0.0), corner(1.0, 0.0), corner(1.0, 1.0), corner(0.0, 1.0)];
        let of_piece = |piece: &Vec<Corner>| -> f64 {
            (0..piece.len()).map(|at| piece[at].position.cross(piece[(at + 1) % piece.len()].position).z / 2.0).sum()
        };
        mask.cut(&[[a, b, c], [a, c, d]]).iter().map(of_piece).sum()
    }

    fn mask(side: u32, wrap: Wrap, mut is_solid: impl FnMut(u32, u32) -> bool) -> Mask {
        let image =
            image::GrayAlphaImage::from_fn(side, side, |x, y| image::LumaA([9, 255 * u8::from(is_solid(x, y))]));
        Mask::new(&image.into(), 0.5, [wrap; 2]).unwrap()
    }

    #[test]
    fn each_wrap_mode_leaves_its_own_area() {
        // The first quarter of each row is solid. From -0.5 to 1.5, that shows along these lengths.
        for (wrap, length) in [(Wrap::Repeat, 0.5), (Wrap::Mirror, 0.5), (Wrap::Clamp, 0.75)] {
            assert!((area(&mask(8, wrap, |x, _| x < 2), [-0.5, 1.5]) - length / 2.0).abs() < 1e-6, "{wrap:?}");
        }
        assert_eq!(area(&mask(8, Wrap::Mirror, |x, _| x < 2), [1.0, 1.5]), 0.0);
        assert_eq!([0.1, 0.9].map(|place| area(&mask(8, Wrap::Repeat, |x, _| x < 2), [place; 2])), [1.0, 0.0]);
    }

    #[test]
    fn a_mask_that_is_too_intricate_keeps_its_area() {
        let mut rng = fastrand::Rng::with_seed(1);
        assert!((area(&mask(512, Wrap::Repeat, |_, _| rng.f32() < 0.3), [0.0, 1.0]) - 0.3).abs() < 0.01);
        let wires = mask(64, Wrap::Repeat, |x, y| x % 8 == 0 || y % 8 == 0);
        assert!((area(&wires, [0.0, 40.0]) - 15.0 / 64.0).abs() < 0.03);
    }
}
