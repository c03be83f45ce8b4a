//! Height maps as people have them: grey images, GeoTIFF, EXR and raw 16-bit files.

mod exr;
mod geotiff;
mod raw;
mod samples;
#[cfg(test)]
mod tests;
mod voids;

use std::sync::Arc;

use image::{DynamicImage, ImageBuffer, Luma};

use self::samples::{Samples, Scale, check_size};
use super::{
    asset::{Asset, decode_image},
    loader::Loader,
    scene_file::tables::HeightUnit,
};

/// Floats this far outside 0 to 1 still count as shares. Resampling overshoots by less.
const OVERSHOOT: f32 = 0.25;

/// A whole globe's heights, with north at the top and longitude 0 in the middle.
#[derive(Clone)]
pub struct HeightMap {
    /// Grey.
    pub image: Arc<DynamicImage>,
    /// The km of its black and of its white, if they are known.
    pub range: Option<[f64; 2]>,
}

/// What the scene says of a map.
#[derive(Clone, Copy)]
pub struct Hints {
    pub radius: f64,
    /// The km of black and of white.
    pub range: Option<[f64; 2]>,
    pub unit: Option<HeightUnit>,
}

pub fn read(asset: &Asset, hints: Hints, loader: &mut Loader) -> Result<HeightMap, String> {
    let extension = asset.0.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let bytes = loader.read(asset)?;
    let samples = match (extension.as_str(), &bytes[..]) {
        (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => geotiff::read(&bytes, hints.radius),
        (_, [0x76, 0x2f, 0x31, 0x01, ..]) => exr::read(&bytes),
        ("r16" | "raw", _) => raw::read(&bytes),
        _ => decode_image(&bytes).and_then(|image| from_image(&image)),
    };
    samples.and_then(|samples| finish(samples, hints)).map_err(|cause| asset.problem(cause))
}

fn from_image(image: &DynamicImage) -> Result<Samples, String> {
    check_size(image.width() as usize, image.height() as usize)?;
    let (columns, channels) = (image.width() as usize, usize::from(image.color().channel_count()));
    match (image.as_flat_samples_u8(), image.as_flat_samples_u16()) {
        (Some(bytes), _) => Samples::from_pixels(columns, channels, bytes.samples, Scale::Levels(255.0), f32::from),
        (_, Some(words)) => Samples::from_pixels(columns, channels, words.samples, Scale::Levels(65_535.0), f32::from),
        _ => Err("its pixels have neither 8 bits nor 16".into()),
    }
}

/// The km for a unit of numbers from `low` to `high`, and the km of 0. `None` if they are shares of the scene's range.
fn km_of_numbers(scale: Scale, [low, high]: [f32; 2], hints: Hints) -> Option<[f64; 2]> {
    let span = f64::from(high - low);
    // Some maps hold the distance from the centre.
    let is_radius =
        |unit: f64| -> bool { [low, high].iter().all(|&end| (f64::from(end) * unit / hints.radius - 1.0).abs() < 0.2) };
    let unit = match (hints.unit, scale, hints.range) {
        (Some(HeightUnit::M), ..) => 1e-3,
        (Some(HeightUnit::Km), ..) => 1.0,
        (None, Scale::Levels(_), _) => return None,
        (None, Scale::Floats, _) if low >= -OVERSHOOT && high <= 1.0 + OVERSHOOT => return None,
        (None, ..) if is_radius(1.0) && span < 0.05 * hints.radius => 1.0,
        // Numbers that about fill the scene's range are in its unit.
        (None, Scale::Floats, Some([lowest, highest])) if span < 30.0 * (highest - lowest) => 1.0,
        (None, ..) => 1e-3,
    };
    Some([unit, if is_radius(unit) { -hints.radius } else { 0.0 }])
}

fn finish(samples: Samples, hints: Hints) -> Result<HeightMap, String> {
    let Samples { columns, mut values, scale } = samples;
    let known = values.iter().copied().filter(|value| !value.is_nan());
    let [low, high] = [known.clone().reduce(f32::min), known.reduce(f32::max)];
    let (low, high) = low.zip(high).ok_or("it has no heights, only voids")?;
    voids::fill(&mut values, columns);

    // The numbers that become black and white, and their km.
    let (ends, range) = match km_of_numbers(scale, [low, high], hints) {
        Some([unit, zero]) => ([low, high], Some([low, high].map(|end| zero + f64::from(end) * unit))),
        None => {
            let white = scale.white();
            let ends = [low.min(0.0), high.max(white)];
            let km = |[lowest, highest]: [f64; 2]| ends.map(|end| lowest + (highest - lowest) * f64::from(end / white));
            (ends, hints.range.map(km))
        }
    };
    let level =
        |value: &f32| -> u16 { (f64::from(value - ends[0]) / f64::from(ends[1] - ends[0]) * 65_535.0).round() as u16 };
    let rows = values.len() / columns;
    let image = ImageBuffer::<Luma<u16>, _>::from_raw(columns as u32, rows as u32, values.iter().map(level).collect());
    Ok(HeightMap { image: Arc::new(image.ok_or("it is cut short")?.into()), range })
}
