//! Images that wrap a globe: the real worlds' own, which are built in, and users'.

use std::{borrow::Cow, sync::Arc};

use glam::{Vec3, Vec4};
use image::{DynamicImage, RgbaImage};

/// A built-in map. It stays packed until a bake wants it, which is on another thread.
pub struct Mosaic {
    name: &'static str,
    width: u32,
    full: &'static [u8],
    /// 256 pixels wide.
    small: &'static [u8],
    /// Its colour over the whole globe, as `tools/make_assets.py` prints it.
    pub mean: Vec3,
}

macro_rules! mosaics {
    ($($name:literal, $width:literal, $mean:expr;)*) => {
        [$(Mosaic {
            name: $name,
            width: $width,
            full: include_bytes!(concat!("../../assets/maps/", $name, ".webp")),
            small: include_bytes!(concat!("../../assets/maps/", $name, "-small.webp")),
            mean: Vec3::from_array($mean),
        }),*]
    };
}

static MOSAICS: [Mosaic; 10] = mosaics! {
    "earth", 4096, [0.063, 0.066, 0.071];
    "earth-night", 2048, [0.012, 0.012, 0.012];
    "moon", 4096, [0.342, 0.323, 0.3];
    "mercury", 2048, [0.304, 0.28, 0.249];
    "mars", 2048, [0.409, 0.208, 0.114];
    "jupiter", 2048, [0.503, 0.434, 0.332];
    "io", 2048, [0.526, 0.412, 0.188];
    "enceladus", 2048, [0.576, 0.589, 0.601];
    "titan", 2048, [0.332, 0.191, 0.071];
    "pluto", 2048, [0.371, 0.279, 0.209];
};

impl Mosaic {
    pub fn named(name: &str) -> Option<&'static Self> {
        MOSAICS.iter().find(|mosaic| mosaic.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone)]
pub enum MapImage {
    Packed(&'static Mosaic),
    Decoded(Arc<DynamicImage>),
}

/// An image of colours in sRGB. One of floats, as from an EXR, is linear.
pub fn srgb(image: &DynamicImage) -> RgbaImage {
    if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return image.to_rgba8();
    }
    let linear = image.to_rgba32f();
    RgbaImage::from_fn(linear.width(), linear.height(), |x, y| {
        let [red, green, blue, alpha] = linear[(x, y)].0;
        let [red, green, blue] = [red, green, blue].map(ecolor::gamma_u8_from_linear_f32);
        image::Rgba([red, green, blue, ecolor::linear_u8_from_linear_f32(alpha)])
    })
}

/// The same, made smaller along each side that is longer than `most`.
pub fn srgb_within(image: &DynamicImage, most: [u32; 2]) -> RgbaImage {
    let (whole, width, height) = (srgb(image), image.width().min(most[0]), image.height().min(most[1]));
    if whole.dimensions() == (width, height) { whole } else { image::imageops::thumbnail(&whole, width, height) }
}

impl MapImage {
    pub fn address(&self) -> usize {
        match self {
            Self::Packed(mosaic) => std::ptr::from_ref(*mosaic).addr(),
            Self::Decoded(image) => Arc::as_ptr(image).addr(),
        }
    }

    pub fn width(&self) -> u32 {
        match self {
            Self::Packed(mosaic) => mosaic.width,
            Self::Decoded(image) => image.width(),
        }
    }

    /// Its linear colour over the whole globe.
    pub fn mean(&self) -> Vec3 {
        let image = match self {
            Self::Packed(mosaic) => return mosaic.mean,
            Self::Decoded(image) => srgb(&image.resize_exact(128, 64, image::imageops::FilterType::Nearest)),
        };
        let weighted = |(_, y, pixel): (u32, u32, &image::Rgba<u8>)| -> Vec4 {
            let area = ((y as f32 + 0.5) * std::f32::consts::PI / image.height() as f32).sin();
            Vec4::from(pixel.0.map(ecolor::linear_f32_from_gamma_u8)).with_w(1.0) * area
        };
        let sum: Vec4 = image.enumerate_pixels().map(weighted).sum();
        sum.truncate() / sum.w
    }

    /// Its texels for a map of this width.
    pub fn texels(&self, width: u32) -> RgbaImage {
        let image: Cow<DynamicImage> = match self {
            Self::Packed(Mosaic { full, small, .. }) => Cow::Owned(
                image::load_from_memory(if width > 256 { full } else { small }).unwrap_or(DynamicImage::new_rgb8(1, 1)),
            ),
            Self::Decoded(image) => Cow::Borrowed(image),
        };
        srgb_within(&image, [width, width / 2])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mosaic_has_the_width_and_the_mean_colour_of_its_table() {
        for mosaic in &MOSAICS {
            let size = image::ImageReader::with_format(std::io::Cursor::new(mosaic.full), image::ImageFormat::WebP);
            assert_eq!(size.into_dimensions().unwrap(), (mosaic.width, mosaic.width / 2));
            let mean = MapImage::Decoded(Arc::new(MapImage::Packed(mosaic).texels(256).into())).mean();
            assert!(mean.abs_diff_eq(mosaic.mean, 0.006), "{}: {mean}", mosaic.name);
        }
    }

    #[test]
    fn an_image_of_floats_is_linear() {
        let grey = image::Rgb32FImage::from_pixel(1, 1, image::Rgb([0.214, 0.0, 9.0]));
        assert_eq!(srgb(&grey.into()).into_raw(), [127, 0, 255, 255]);
    }
}
