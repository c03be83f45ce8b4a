//! Grids of solid and empty cells: rows of text, and the alpha of images.

use glam::Vec3;

use super::asset::Asset;

const MOST_CELLS: usize = 1 << 24;

/// Cells row by row, the first at +Y. A solid one has a colour.
pub struct Grid {
    pub columns: usize,
    pub cells: Vec<Option<Vec3>>,
    /// A cell's height over its width.
    pub aspect: f64,
}

pub fn check_size(columns: usize, rows: usize) -> Result<(), String> {
    (columns.saturating_mul(rows) <= MOST_CELLS)
        .then_some(())
        .ok_or(format!("it has more than the limit of {MOST_CELLS} cells"))
}

/// Whether an image is opaque, and is black and white but for its smoothed edges.
fn is_mask(image: &image::RgbaImage) -> bool {
    let count = |levels: std::ops::RangeInclusive<u8>| -> usize {
        image.pixels().filter(|pixel| pixel.0[..3].iter().all(|part| levels.contains(part))).count()
    };
    let (black, white) = (count(0..=48), count(207..=255));
    image.pixels().all(|pixel| pixel[3] >= 128)
        && black.min(white) > 0
        && 4 * (black + white) > 3 * image.pixels().len()
}

impl Grid {
    pub fn from_rows(text: &str) -> Result<Self, String> {
        let rows: Vec<&str> = text.split_whitespace().collect();
        let columns = rows.first().ok_or("it has no rows")?.chars().count();
        check_size(columns, rows.len())?;
        let mut cells = Vec::new();
        for (row, number) in rows.iter().zip(1..) {
            for cell in row.chars() {
                cells.push(match cell {
                    '#' => Some(Vec3::ONE),
                    '.' => None,
                    other => return Err(format!("row {number} has {other:?}; a cell is '#' or '.'")),
                });
            }
            if row.len() != columns {
                return Err(format!("row {number} has {} cells, but the first has {columns}", row.len()));
            }
        }
        Ok(Self { columns, cells, aspect: 1.0 })
    }

    /// Solid where alpha is at least a half. In a black and white image without clear pixels, white is solid.
    pub fn from_image(asset: &Asset) -> Result<Self, String> {
        let image = asset.image()?;
        check_size(image.width() as usize, image.height() as usize).map_err(|cause| asset.problem(cause))?;
        // Each run of one colour costs two triangles, so a large image is painted in blocks.
        let block = (image.width() * image.height()).div_ceil(1 << 18) as usize;
        let (columns, image) = (image.width() as usize, crate::frame::mosaic::srgb(&image));
        let is_mask = is_mask(&image);
        let colour = |&image::Rgba([r, g, b, a]): &image::Rgba<u8>| -> Option<Vec3> {
            if is_mask {
                return (g >= 128).then_some(Vec3::ONE);
            }
            (a >= 128).then(|| [r, g, b].map(ecolor::linear_f32_from_gamma_u8).into())
        };
        let mut cells: Vec<Option<Vec3>> = image.pixels().map(colour).collect();
        for cells in cells.chunks_mut(block) {
            let first = cells.iter().find_map(|&cell| cell);
            cells.iter_mut().for_each(|cell| *cell = cell.and(first));
        }
        Ok(Self { columns, cells, aspect: 1.0 })
    }

    pub fn trace(&self, inset: f64) -> Result<antumbra::Sheet, String> {
        let solid: Vec<bool> = self.cells.iter().map(Option::is_some).collect();
        let sheet = antumbra::Sheet::trace(self.columns, &solid, inset).map_err(|cause| cause.to_string())?;
        Ok(sheet.stretched(self.aspect))
    }
}
