//! A globe's mountains, from its table.

use std::sync::Arc;

use antumbra::Terrain;
use image::DynamicImage;

use super::named::{Checked, refuse};
use crate::io::{asset::Asset, loader::Loader, scene_file::tables::BodyEntry};

/// An image of heights, with those of its black and its white.
pub type Heights = (Arc<DynamicImage>, [f64; 2]);

pub fn heights(table: &BodyEntry, loader: &mut Loader) -> Checked<Option<Heights>> {
    let Some(entry) = table.terrain.as_ref().filter(|entry| entry.image.as_deref() != Some("none")) else {
        return Ok(None);
    };
    let (Some(name), Some(lowest), Some(highest)) = (&entry.image, entry.lowest_km, entry.highest_km) else {
        return refuse("terrain", "its terrain needs image, lowest_km and highest_km");
    };
    if lowest.0 > highest.0 {
        return Err((
            "terrain",
            format!("its terrain's lowest_km ({}) is above its highest_km ({})", lowest.0, highest.0),
        ));
    }
    if table.star.is_some() {
        return refuse("terrain", "a star has no terrain");
    }
    let asset = Asset(name.into());
    let image = loader.image(&asset).map_err(|problem| ("terrain", problem))?;
    // A JPEG's greys may be a little off.
    let tinted = |pixel: &image::Rgb<u8>| -> bool { pixel[0].abs_diff(pixel[1]).max(pixel[2].abs_diff(pixel[1])) > 16 };
    if image.color().has_color() && image.to_rgb8().pixels().any(tinted) {
        return Err((
            "terrain",
            asset.problem("it is in colour; heights must be grey, from black (low) to white (high)"),
        ));
    }
    Ok(Some((image, [lowest.0, highest.0])))
}

pub fn terrain((image, range): &Heights, radii: [f64; 2]) -> Checked<Terrain> {
    // The green of a grey image is its grey, with no weights to round.
    let levels = match image.color().has_color() {
        true => image.to_rgb16().pixels().map(|pixel| pixel[1]).collect(),
        false => image.to_luma16().into_raw(),
    };
    Terrain::new(radii, image.width() as usize, levels, *range).map_err(|cause| ("terrain", cause.to_string()))
}
