//! What has been read for one scene.

use std::{borrow::Cow, collections::HashMap, path::PathBuf, sync::Arc};

use image::DynamicImage;

use super::{asset::Asset, table::Fault, text};
use crate::failure::printable;

#[derive(Default)]
pub struct Loader {
    images: HashMap<Asset, Arc<DynamicImage>>,
    /// Every file that was asked for, which no output may replace.
    pub files: Vec<PathBuf>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl Loader {
    pub fn read(&mut self, asset: &Asset) -> Result<Cow<'static, [u8]>, String> {
        self.files.push(asset.0.clone());
        asset.read()
    }

    /// Reads a text file with a parser whose faults have lines.
    pub fn parse<T>(&mut self, asset: &Asset, parse: impl FnOnce(&str) -> Result<T, Fault>) -> Result<T, String> {
        let bytes = self.read(asset)?;
        let text = text::decode_checked(&bytes).map_err(|cause| asset.problem(cause))?;
        parse(&text.replace("\r\n", "\n").replace('\r', "\n")).map_err(|fault| asset.problem_at(fault))
    }

    /// Each file is decoded once.
    pub fn image(&mut self, asset: &Asset) -> Result<Arc<DynamicImage>, String> {
        if let Some(image) = self.images.get(asset) {
            return Ok(image.clone());
        }
        self.files.push(asset.0.clone());
        Ok(self.images.entry(asset.clone()).or_insert(Arc::new(asset.image()?)).clone())
    }

    pub fn warn(&mut self, asset: &Asset, warning: impl std::fmt::Display) {
        let warning = printable(&asset.problem(warning));
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// A texture that cannot be had is no reason to refuse its mesh.
    pub fn texture(&mut self, owner: &Asset, image: Result<Arc<DynamicImage>, String>) -> Option<Arc<DynamicImage>> {
        image.map_err(|cause| self.warn(owner, format!("a texture is left out: {cause}"))).ok()
    }
}
