//! Lines, dots and words on a picture, without a GPU. Words keep clear of each other.

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::DVec2;
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Stroke, Transform};

pub const TOWN_SIZE: f64 = 14.0;

pub type Rgba = [u8; 4];

pub struct Canvas {
    pub picture: Pixmap,
    font: FontRef<'static>,
    /// Pixels for each of the units that widths and sizes are given in.
    pub unit: f64,
    /// The least and greatest corners of what is written.
    taken: Vec<[DVec2; 2]>,
}

fn paint([red, green, blue, alpha]: Rgba) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

impl Canvas {
    pub fn new([width, height]: [u32; 2]) -> Option<Self> {
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).ok()?;
        let unit = (f64::from(width) / 1600.0).min(f64::from(height) / 1000.0).max(0.6).min(f64::from(width) / 760.0);
        Some(Self { picture: Pixmap::new(width, height)?, font, unit, taken: Vec::new() })
    }

    /// A step of over a quarter of the picture goes round the far side of the globe, and is left out.
    pub fn line(&mut self, points: impl Iterator<Item = DVec2>, width: f64, colour: Rgba) {
        let (mut path, mut last) = (PathBuilder::new(), DVec2::INFINITY);
        for point in points {
            let [x, y] = point.as_vec2().into();
            let near = std::mem::replace(&mut last, point).distance(point) < 0.25 * f64::from(self.picture.width());
            if near { path.line_to(x, y) } else { path.move_to(x, y) }
        }
        if let Some(path) = path.finish() {
            let stroke = Stroke {
                width: (width * self.unit) as f32,
                line_join: tiny_skia::LineJoin::Round,
                ..Stroke::default()
            };
            self.picture.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    pub fn dot(&mut self, at: DVec2, radius: f64, colour: Rgba) {
        if let Some(path) = PathBuilder::from_circle(at.x as f32, at.y as f32, (radius * self.unit) as f32) {
            self.picture.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    /// Fills a box, and keeps later words out of it.
    pub fn panel(&mut self, [low, high]: [DVec2; 2], colour: Rgba) {
        if let Some(rect) = tiny_skia::Rect::from_ltrb(low.x as f32, low.y as f32, high.x as f32, high.y as f32) {
            self.picture.fill_rect(rect, &paint(colour), Transform::identity(), None);
        }
        self.taken.push([low, high]);
    }

    pub fn extent(&self, text: &str, size: f64) -> DVec2 {
        let font = self.font.as_scaled((size * self.unit) as f32);
        DVec2::new(text.chars().map(|c| f64::from(font.h_advance(font.glyph_id(c)))).sum(), size * self.unit)
    }

    /// From a top left corner, over whatever is there.
    pub fn write(&mut self, corner: DVec2, text: &str, size: f64, colour: Rgba) {
        let (font, width) = (self.font.as_scaled((size * self.unit) as f32), self.picture.width());
        let (mut x, pixels) = (corner.x.round() as f32, self.picture.data_mut().as_chunks_mut::<4>().0);
        for letter in text.chars() {
            let glyph = font
                .glyph_id(letter)
                .with_scale_and_position(font.scale(), (x, (corner.y as f32 + font.ascent()).round()));
            x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let start = outline.px_bounds().min;
            outline.draw(|right, down, share| {
                let [x, y] = [start.x as u32 + right, start.y as u32 + down];
                if let Some(pixel) = pixels.get_mut((y * width + x) as usize).filter(|_| x < width) {
                    // The font is light, so its strokes are thickened.
                    let share = share.min(1.0).powf(0.6);
                    (0..3).for_each(|band| {
                        pixel[band] = (f32::from(pixel[band]) * (1.0 - share) + f32::from(colour[band]) * share) as u8
                    });
                }
            });
        }
    }

    /// Writes beside a point, or on it with a `gap` of 0, if there is room. Returns whether there was.
    pub fn label(&mut self, at: DVec2, gap: f64, text: &str, size: f64, colour: Rgba) -> bool {
        // All but the towns stand on lines, and get a white ground.
        let backed = size > TOWN_SIZE;
        let (extent, room) = (self.extent(text, size), 6.0 * self.unit);
        let whole = DVec2::new(self.picture.width().into(), self.picture.height().into());
        let corner = |side: f64| -> DVec2 {
            at - extent / 2.0 + DVec2::X * side * (gap * self.unit + extent.x / 2.0) * gap.min(1.0)
        };
        let bounds = |corner: DVec2| -> [DVec2; 2] { [corner.min(at) - room, (corner + extent).max(at) + room] };
        let is_free = |corner: &DVec2| -> bool {
            let [low, high] = bounds(*corner);
            let meets = |[least, most]: &[DVec2; 2]| -> bool { low.cmplt(*most).all() && high.cmpgt(*least).all() };
            low.min_element() > 0.0 && high.cmplt(whole).all() && !self.taken.iter().any(meets)
        };
        let Some(corner) = [1.0, -1.0].map(corner).into_iter().find(is_free) else { return false };
        self.taken.push(bounds(corner));
        if backed {
            self.panel([corner - room / 3.0, corner + extent + room / 3.0], [255, 255, 255, 215]);
        }
        self.write(corner, text, size, colour);
        true
    }
}
