//! A globe's mountains, from its table.

use std::sync::Arc;

use antumbra::Terrain;
use image::DynamicImage;

use super::named::{Checked, refuse};
use crate::io::{
    asset::Asset,
    heights::{self, Hints},
    loader::Loader,
    scene_file::tables::BodyEntry,
};

/// An image of heights, with those of its black and its white.
pub type Heights = (Arc<DynamicImage>, [f64; 2]);

pub fn heights(table: &BodyEntry, radius: f64, loader: &mut Loader) -> Checked<Option<Heights>> {
    let Some(entry) = table.terrain.as_ref().filter(|entry| entry.image.as_deref() != Some("none")) else {
        return Ok(None);
    };
    let Some(name) = &entry.image else { return refuse("terrain", "its terrain needs an image") };
    let range = entry.lowest_km.zip(entry.highest_km).map(|(lowest, highest)| [lowest.0, highest.0]);
    if let Some([lowest, highest]) = range.filter(|[lowest, highest]| lowest > highest) {
        return Err(("terrain", format!("its terrain's lowest_km ({lowest}) is above its highest_km ({highest})")));
    }
    if table.star.is_some() {
        return refuse("terrain", "a star has no terrain");
    }
    let hints = Hints { radius, range, unit: entry.unit };
    let map = heights::read(&Asset(name.into()), hints, loader).map_err(|problem| ("terrain", problem))?;
    match map.range {
        Some(range) => Ok(Some((map.image, range))),
        None => {
            refuse("terrain", "its terrain needs lowest_km and highest_km, the heights of the image's black and white")
        }
    }
}

pub fn terrain((image, range): &Heights, radii: [f64; 2]) -> Checked<Terrain> {
    let terrain = Terrain::new(radii, image.width() as usize, image.to_luma16().into_raw(), *range);
    terrain.map_err(|cause| ("terrain", format!("{cause}; these run from {:.3} to {:.3} km", range[0], range[1])))
}
