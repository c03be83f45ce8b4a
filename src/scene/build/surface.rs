//! A body's colour, and a globe's maps.

use glam::Vec3;

use super::{named::Checked, terrain::Heights};
use crate::{
    frame::{
        air::Air,
        look::{LUMA, Maps, Surface},
        mosaic::{MapImage, Mosaic},
    },
    io::{
        asset::Asset,
        heights::{self, HeightMap, Hints},
        loader::Loader,
        scene_file::tables::BodyEntry,
    },
};

/// The means of what `shaders/bake.wesl` makes up: the colour of `continents`, and the share that clouds cover.
const CONTINENTS: Vec3 = Vec3::new(0.06, 0.065, 0.07);
const CLOUD_COVER: f32 = 0.1;

/// The mean colour of a real world's surface. Earth's map is taken as it is, since its clouds set its albedo.
fn own_colour(table: &BodyEntry) -> Option<Vec3> {
    let surface = table.surface.filter(|surface| table.colour_map.is_none() && !surface.has_seas());
    surface.and_then(Surface::mosaic).map(|mosaic| mosaic.mean)
}

pub fn reflectance(table: &BodyEntry) -> Vec3 {
    let tint = table.colour.map(|colour| colour.0).or(own_colour(table));
    let painted = tint.is_some() || table.colour_map.is_some() || table.surface.is_some_and(Surface::has_seas);
    let (tint, albedo) = (tint.unwrap_or(Vec3::ONE), table.albedo.map(|albedo| albedo.0 as f32));
    albedo.or((!painted).then_some(0.5)).map_or(tint, |albedo| tint * (albedo / tint.dot(LUMA).max(1e-6)))
}

/// What a globe reflects in all, as it is drawn: its ground, under its clouds, under the blue of its air.
pub fn globe_albedo(reflectance: Vec3, maps: Option<&Maps>, air: Option<&Air>) -> Vec3 {
    let mut albedo = reflectance;
    if let Some(maps) = maps {
        let made_up = if maps.surface == Surface::Continents { CONTINENTS } else { Vec3::ONE };
        albedo *= maps.colour.as_ref().map_or(made_up, MapImage::mean) / maps.mean;
        albedo = albedo.lerp(Vec3::splat(0.95), maps.cloud_height.map_or(0.0, |_| CLOUD_COVER));
    }
    // A clear layer of this depth sends back depth / (depth + 4 / 3), in the two-stream approximation.
    let depth = air.map_or(Vec3::ZERO, |air| (air.rayleigh * air.rayleigh_height).as_vec3());
    let (sky, ground) = (depth / (depth + 4.0 / 3.0), albedo.min(Vec3::ONE));
    albedo + sky * (1.0 - ground) * (1.0 - ground) / (1.0 - sky * ground)
}

/// It only tilts the shading, so any image will do, in colour or of any size.
fn height_map(asset: &Asset, radius: f64, loader: &mut Loader) -> Result<HeightMap, String> {
    heights::read(asset, Hints { radius, range: None, unit: None }, loader)
        .or_else(|problem| loader.image(asset).map(|image| HeightMap { image, range: None }).map_err(|_| problem))
}

pub fn maps(table: &BodyEntry, radius: f64, terrain: Option<Heights>, loader: &mut Loader) -> Checked<Option<Maps>> {
    let mut read = |key: &'static str, name: &Option<String>| -> Checked<Option<MapImage>> {
        let Some(name) = name else { return Ok(None) };
        match name.strip_prefix("builtin:maps/").and_then(|file| Mosaic::named(file.strip_suffix(".webp")?)) {
            Some(mosaic) => Ok(Some(MapImage::Packed(mosaic))),
            None => Ok(Some(MapImage::Decoded(loader.image(&Asset(name.into())).map_err(|problem| (key, problem))?))),
        }
    };
    let surface = table.surface.unwrap_or_default();
    let colour = read("colour_map", &table.colour_map)?.or(surface.mosaic().map(MapImage::Packed));
    let night = read("night_map", &table.night_map)?;
    let height = table.height_map.as_ref().map(|name| height_map(&Asset(name.into()), radius, loader)).transpose();
    // A terrain tilts the shading too, unless a height map does.
    let height = height.map_err(|problem| ("height_map", problem))?;
    let height = height.or(terrain.map(|(image, range)| HeightMap { image, range: Some(range) }));
    let relief = height.as_ref().and_then(|map| map.range).map_or(0.008 * radius, |[lowest, highest]| highest - lowest);
    let height = height.map(|map| map.image);
    let cloud_height = table.cloud_height_km.map(|height| height.0);
    let tint = table.colour.map_or(Vec3::ONE, |colour| colour.0).max(Vec3::splat(1e-3));
    let any =
        surface != Surface::Plain || colour.is_some() || night.is_some() || height.is_some() || cloud_height.is_some();
    Ok(any.then(|| Maps {
        surface,
        seed: table.seed.unwrap_or(0),
        accent: table.accent_colour.map_or(Vec3::splat(0.5), |accent| accent.0 / tint),
        mean: own_colour(table).unwrap_or(Vec3::ONE),
        colour,
        night,
        height,
        relief: table.relief_km.map_or(relief, |relief| relief.0),
        cloud_height,
    }))
}
