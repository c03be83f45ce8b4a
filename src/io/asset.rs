//! The files that a scene names, on disk or built in.

use std::{borrow::Cow, path::PathBuf};

use crate::failure::suggest;

const LARGEST_FILE: u64 = 256 << 20;
pub const LARGEST_IMAGE: u32 = 16_384;

const BUILT_IN: &[(&str, &[u8])] = &[
    ("land.png", include_bytes!("../../assets/land.png")),
    ("ship.obj", include_bytes!("../../assets/ship.obj")),
    ("skiff.obj", include_bytes!("../../assets/skiff.obj")),
    ("station.obj", include_bytes!("../../assets/station.obj")),
    ("dock.obj", include_bytes!("../../assets/dock.obj")),
    ("capsule.obj", include_bytes!("../../assets/capsule.obj")),
    ("lander.obj", include_bytes!("../../assets/lander.obj")),
    ("phobos.obj", include_bytes!("../../assets/phobos.obj")),
    ("deimos.obj", include_bytes!("../../assets/deimos.obj")),
    ("sail.png", include_bytes!("../../assets/sail.png")),
    ("flood.png", include_bytes!("../../assets/flood.png")),
    ("slats.png", include_bytes!("../../assets/slats.png")),
    ("halo.png", include_bytes!("../../assets/halo.png")),
];

/// A file that a scene names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asset(pub PathBuf);

impl Asset {
    pub fn read(&self) -> Result<Cow<'static, [u8]>, String> {
        if let Some(name) = self.0.to_str().and_then(|name| name.strip_prefix("builtin:")) {
            let found = BUILT_IN.iter().find(|asset| asset.0 == name).map(|asset| Cow::Borrowed(asset.1));
            return found.ok_or_else(|| {
                self.problem(format!("no such file; {}", suggest(name, BUILT_IN.iter().map(|asset| asset.0))))
            });
        }
        let size = std::fs::metadata(&self.0).map_err(|cause| self.problem(cause))?.len();
        if size > LARGEST_FILE {
            return Err(self.problem("it is larger than the limit of 256 MiB"));
        }
        std::fs::read(&self.0).map(Cow::Owned).map_err(|cause| self.problem(cause))
    }

    pub fn image(&self) -> Result<image::DynamicImage, String> {
        let mut reader = image::ImageReader::new(std::io::Cursor::new(self.read()?))
            .with_guessed_format()
            .map_err(|cause| self.problem(cause))?;
        let mut limits = image::Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(LARGEST_IMAGE), Some(LARGEST_IMAGE));
        reader.limits(limits);
        reader.decode().map_err(|cause| {
            self.problem(format!("not a whole PNG, JPEG or EXR of at most {LARGEST_IMAGE} pixels a side ({cause})"))
        })
    }

    pub fn problem(&self, cause: impl std::fmt::Display) -> String {
        format!("{}: {cause}", self.0.display())
    }
}
