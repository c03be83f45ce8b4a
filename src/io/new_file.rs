//! Files that appear whole or not at all.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use crate::failure::{Failure, Result};

/// A file that takes its name only once it is whole. Until then, an older one of that name stays as it is.
pub struct NewFile {
    path: PathBuf,
    temporary: tempfile::NamedTempFile,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl NewFile {
    /// Refuses a name that is taken by something else, or whose folder is missing.
    pub fn check(path: &Path) -> Result<()> {
        let cause = match (path.metadata(), folder_of(path)) {
            (Ok(old), _) if !old.is_file() => "it is not a plain file".into(),
            (Err(_), folder) if !folder.is_dir() => format!("the folder {} does not exist", folder.display()),
            _ => return Ok(()),
        };
        Err(Failure::Input(format!("cannot write {}: {cause}", path.display())))
    }

    pub fn create(path: &Path) -> Result<Self> {
        Self::check(path)?;
        // A link stays a link: its target is what is replaced.
        let path = path.canonicalize().unwrap_or(path.into());
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            path.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
        );
        match builder.prefix(".antumbra").tempfile_in(folder_of(&path)) {
            Ok(temporary) => Ok(Self { path, temporary }),
            Err(cause) => Err(Failure::other(format!("cannot write {}", path.display()), cause.kind())),
        }
    }

    pub fn fail(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::other(format!("cannot write {}", self.path.display()), cause)
    }

    /// Lets `fill` write the contents, and then puts the file in place.
    pub fn write(self, fill: impl FnOnce(&mut BufWriter<&std::fs::File>, &Self) -> Result<()>) -> Result<()> {
        let mut writer = BufWriter::new(self.temporary.as_file());
        fill(&mut writer, &self)?;
        writer.into_inner().map_err(|cause| self.fail(cause.error()))?.sync_all().map_err(|cause| self.fail(cause))?;
        let context = format!("cannot write {}", self.path.display());
        self.temporary.persist(&self.path).map(drop).map_err(|cause| Failure::other(context, cause.error))
    }

    pub fn write_bytes(self, bytes: &[u8]) -> Result<()> {
        self.write(|writer, file| writer.write_all(bytes).map_err(|cause| file.fail(cause)))
    }

    pub fn write_image(self, image: &image::DynamicImage, format: image::ImageFormat) -> Result<()> {
        self.write(|writer, file| image.write_to(writer, format).map_err(|cause| file.fail(cause)))
    }
}
