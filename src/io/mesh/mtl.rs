//! The materials of an MTL file, with the keys for roughness, metal and normals that exporters have added.
//!
//! The `tobj` crate (4.0) panics at a grey `Kd 0.5`, and takes a texture's options for part of its file name.

use std::{collections::HashMap, sync::Arc};

use glam::{Vec2, Vec3};
use image::{DynamicImage, GrayAlphaImage, GrayImage, RgbImage};

use super::{
    mask::Opacity,
    statements::{Statement, each_statement},
};
use crate::{
    frame::model::Material,
    io::{asset::Asset, loader::Loader},
};

pub struct MtlMaterial {
    pub colour: Vec3,
    pub material: Option<Arc<Material>>,
    pub opacity: Opacity,
    /// Of places in its textures.
    pub scale: Vec2,
    pub offset: Vec2,
}

impl Default for MtlMaterial {
    fn default() -> Self {
        Self { colour: Vec3::ONE, material: None, opacity: Opacity::Solid, scale: Vec2::ONE, offset: Vec2::ZERO }
    }
}

/// One material as it is written, by keywords in lower case.
#[derive(Default)]
struct Statements {
    numbers: HashMap<String, Vec3>,
    maps: HashMap<String, Arc<DynamicImage>>,
}

/// Splits a texture's statement into the options that have numbers, and the file's name.
fn options(text: &str) -> (Vec<(&str, Vec<f32>)>, &str) {
    fn word(text: &str) -> (&str, &str) {
        text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let (mut found, mut rest) = (Vec::new(), text);
    while let (option, after) = word(rest)
        && option.starts_with('-')
        && !after.is_empty()
    {
        let mut numbers: Vec<f32> = Vec::new();
        rest = after;
        while let Ok(number) = word(rest).0.parse() {
            numbers.push(number);
            rest = word(rest).1;
        }
        // The others take one word, such as `on`.
        rest = if numbers.is_empty() { word(rest).1 } else { rest };
        found.push((option, numbers));
    }
    (found, rest.trim_matches('"'))
}

impl Statements {
    fn take(&mut self, statement: &Statement, asset: &Asset, loader: &mut Loader) -> Result<(), String> {
        let keyword = statement.keyword.to_lowercase();
        match keyword.as_str() {
            "kd" | "ke" | "pr" | "pm" | "ns" | "d" => {
                let numbers: Vec<f32> = statement.numbers(1)?;
                let value = numbers.get(..3).map_or(Vec3::splat(numbers[0]), Vec3::from_slice);
                self.numbers.extend(value.is_finite().then_some((keyword, value)));
            }
            "map_kd" | "map_d" | "map_ke" | "map_pr" | "map_pm" | "norm" | "map_kn" | "bump" | "map_bump" => {
                let (options, name) = options(statement.name());
                for (option, numbers) in options.into_iter().filter(|option| !option.1.is_empty()) {
                    let second = numbers.get(1).copied().unwrap_or(f32::from(option == "-s"));
                    self.numbers.entry(option.into()).or_insert(Vec3::new(numbers[0], second, 0.0));
                }
                if !name.is_empty() && !name.starts_with('#') {
                    let image = loader.image(&asset.beside(name));
                    self.maps.extend(loader.texture(asset, image).map(|image| (keyword, image)));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn mtl_material(&self) -> MtlMaterial {
        let number = |key: &str| -> Option<Vec3> { self.numbers.get(key).copied() };
        let map = |key: &str| -> Option<Arc<DynamicImage>> { self.maps.get(key).cloned() };
        // Some exporters write 0 for a value that a texture gives.
        let factor = |key: &str| -> Option<Vec3> {
            let mapped = self.maps.contains_key(&format!("map_{key}"));
            number(key).filter(|&value| !mapped || value != Vec3::ZERO).or(mapped.then_some(Vec3::ONE))
        };
        let (glow, metal, rough) = (factor("ke").unwrap_or_default(), factor("pm"), factor("pr"));
        // The roughness whose highlight is as wide as Phong's with this exponent.
        let from_phong = number("ns").map_or(0.6, |exponent| (2.0 / (exponent.x.max(0.0) + 2.0)).powf(0.25));
        let material = || Material {
            base: map("map_kd"),
            normals: map("norm").or(map("map_kn")).or_else(|| map("map_bump").or(map("bump")).map(as_normals)),
            metal_rough: joined(map("map_pr"), map("map_pm")),
            emission: map("map_ke"),
            metal: metal.map_or(0.0, |metal| metal.x),
            rough: rough.map_or(from_phong, |rough| rough.x),
            bump: number("-bm").map_or(1.0, |bump| bump.x),
            glow,
            wrap: Default::default(),
        };
        // Some exporters write `d 0` for what is solid. `Tr` is not read, since they disagree on its direction.
        let dissolve = number("d").map(|dissolve| dissolve.x).filter(|&dissolve| dissolve > 0.0).unwrap_or(1.0);
        let alpha = map("map_d").map(as_alpha);
        let plain = self.maps.is_empty() && glow == Vec3::ZERO && metal.or(rough).is_none();
        MtlMaterial {
            colour: factor("kd").unwrap_or(Vec3::ONE),
            material: (!plain).then(|| Arc::new(material())),
            opacity: Opacity::new(dissolve, alpha.as_deref(), 0.5, Default::default()),
            scale: number("-s").map_or(Vec2::ONE, Vec3::truncate),
            offset: number("-o").map_or(Vec2::ZERO, Vec3::truncate),
        }
    }
}

/// By the format a bump map holds heights, but Blender and others write a map of normals there. Heights are grey.
fn as_normals(image: Arc<DynamicImage>) -> Arc<DynamicImage> {
    if image.to_rgb8().pixels().any(|pixel| pixel[2].abs_diff(pixel[0]) > 32) {
        return image;
    }
    let (heights, [width, height]) = (image.to_luma32f(), [image.width(), image.height()]);
    let at = |x: u32, y: u32| -> f32 { heights[(x % width, y % height)][0] };
    let normal = |x: u32, y: u32| -> image::Rgb<u8> {
        let tilt = Vec3::new(at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + height - 1), 0.5);
        image::Rgb(tilt.normalize_or(Vec3::Z).to_array().map(|part| (128.0 + 127.0 * part) as u8))
    };
    Arc::new(RgbImage::from_fn(width, height, normal).into())
}

/// An image without alpha has it as its brightness.
fn as_alpha(image: Arc<DynamicImage>) -> Arc<DynamicImage> {
    if image.color().has_alpha() {
        return image;
    }
    let grey = image.to_luma8();
    Arc::new(GrayAlphaImage::from_fn(grey.width(), grey.height(), |x, y| image::LumaA([0, grey[(x, y)][0]])).into())
}

/// Roughness in green and metal in blue, from two grey images.
fn joined(rough: Option<Arc<DynamicImage>>, metal: Option<Arc<DynamicImage>>) -> Option<Arc<DynamicImage>> {
    let (width, height) = rough.as_ref().or(metal.as_ref()).map(|first| (first.width(), first.height()))?;
    let [rough, metal] = [rough, metal].map(|image| -> Option<GrayImage> {
        Some(image?.resize_exact(width, height, image::imageops::FilterType::Triangle).into_luma8())
    });
    let pixel = |x: u32, y: u32| -> image::Rgb<u8> {
        image::Rgb([&None, &rough, &metal].map(|image| image.as_ref().map_or(255, |image| image[(x, y)][0])))
    };
    Some(Arc::new(RgbImage::from_fn(width, height, pixel).into()))
}

/// A statement that cannot be read is left out with a warning.
pub fn read(asset: &Asset, loader: &mut Loader) -> Result<Vec<(String, MtlMaterial)>, String> {
    let mut materials: Vec<(String, Statements)> = Vec::new();
    each_statement(&loader.read(asset)?, |statement, line| {
        if statement.keyword.eq_ignore_ascii_case("newmtl") {
            materials.push((statement.name().into(), Statements::default()));
        } else if let Some(Err(cause)) = materials.last_mut().map(|last| last.1.take(&statement, asset, loader)) {
            loader.warn(asset, format!("line {line} is left out: {cause}"));
        }
        Ok(())
    })
    .map_err(|cause| asset.problem(cause))?;
    Ok(materials.into_iter().map(|(name, written)| (name, written.mtl_material())).collect())
}
