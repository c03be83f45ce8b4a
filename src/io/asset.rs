//! The files that a scene names, on disk or built in.

use std::{
    borrow::Cow,
    io::Read,
    path::{Path, PathBuf},
};

use super::dropped;
use crate::failure::suggest;

const LARGEST_FILE: u64 = 256 << 20;
pub const LARGEST_IMAGE: u32 = 16_384;

macro_rules! assets {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../assets/", $name)))),*] };
}

static BUILT_IN: &[(&str, &[u8])] = assets![
    "land.png",
    "ship.obj",
    "skiff.obj",
    "dart.obj",
    "station.obj",
    "dock.obj",
    "capsule.obj",
    "lander.obj",
    "phobos.obj",
    "deimos.obj",
    "decals.png",
    "quilt-normal.png",
    "radiator.png",
    "sail.png",
    "flood.png",
    "slats.png",
    "halo.png",
    "craft.mtl",
    "plates.png",
    "plates-normal.png",
    "cabin.png",
    "cabin-glow.png",
    "foil-normal.png",
    "cells.png",
    "maps/moon-heights.webp"
];

/// A file that a scene names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asset(pub PathBuf);

/// An image in any format that we read.
pub fn decode_image(bytes: &[u8]) -> Result<image::DynamicImage, String> {
    let mut reader = image::ImageReader::new(std::io::Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|cause| cause.to_string())?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LARGEST_IMAGE), Some(LARGEST_IMAGE));
    limits.max_alloc = Some(2 << 30);
    reader.limits(limits);
    reader.decode().map_err(|cause| {
        format!("not a whole PNG, JPEG, WebP or EXR of at most {LARGEST_IMAGE} pixels a side ({cause})")
    })
}

impl Asset {
    fn built_in(&self) -> Option<&str> {
        self.0.to_str()?.strip_prefix("builtin:")
    }

    /// A file that this one names. Such names often come from another machine, so if there is no file at that path,
    /// one of the same name in this one's folder is taken, in any letter case.
    pub fn beside(&self, name: &str) -> Self {
        if self.built_in().is_some() {
            return Self(format!("builtin:{name}").into());
        }
        if dropped::is_dropped(&self.0) {
            return Self(dropped::path_of(name));
        }
        let folder = self.0.parent().unwrap_or(Path::new(""));
        let written = folder.join(name.replace('\\', "/"));
        let namesake = |folder: &Path| -> Option<PathBuf> {
            let mut names = folder.join(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
            Some(folder.join(names.find(|name| written.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))?))
        };
        let found = (!written.exists()).then(|| written.parent().and_then(namesake).or_else(|| namesake(folder)));
        Self(found.flatten().unwrap_or(written))
    }

    pub fn read(&self) -> Result<Cow<'static, [u8]>, String> {
        if let Some(name) = self.built_in() {
            let found = BUILT_IN.iter().find(|asset| asset.0 == name).map(|asset| Cow::Borrowed(asset.1));
            return found.ok_or_else(|| {
                self.problem(format!("no such file; {}", suggest(name, BUILT_IN.iter().map(|asset| asset.0))))
            });
        }
        if dropped::is_dropped(&self.0) {
            return dropped::read(&self.0)
                .map(Cow::Owned)
                .ok_or_else(|| self.problem("drop this file on the page too"));
        }
        let too_large = || -> String { self.problem("it is larger than the limit of 256 MiB") };
        let (file, mut bytes) = (std::fs::File::open(&self.0).map_err(|cause| self.problem(cause))?, Vec::new());
        if file.metadata().is_ok_and(|about| about.len() > LARGEST_FILE) {
            return Err(too_large());
        }
        // A pipe or a device has no length.
        let read = file.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(|cause| self.problem(cause))?;
        if read as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes.into()) }
    }

    pub fn image(&self) -> Result<image::DynamicImage, String> {
        decode_image(&self.read()?).map_err(|cause| self.problem(cause))
    }

    pub fn problem(&self, cause: impl std::fmt::Display) -> String {
        format!("{}: {cause}", self.0.display())
    }

    pub fn problem_at(&self, (line, cause): (usize, String)) -> String {
        format!("{}:{line}: {cause}", self.0.display())
    }
}
