//! Files that appear whole or not at all.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
    sync::Mutex,
};

use crate::failure::{Failure, Result};

/// Held while a file is put in place. Whoever ends the program takes it first, so that no part of one is left.
pub static PLACING: Mutex<()> = Mutex::new(());

/// A file that gets a name only once it is whole. Until then, an older one of that name stays as it is.
pub struct NewFile {
    path: PathBuf,
    nameless: File,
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
        match tempfile::tempfile_in(folder_of(&path)) {
            Ok(nameless) => Ok(Self { path, nameless }),
            Err(cause) => Err(Failure::other(format!("cannot write {}", path.display()), cause.kind())),
        }
    }

    pub fn fail(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::other(format!("cannot write {}", self.path.display()), cause)
    }

    /// Lets `fill` write the contents, and then puts the file in place.
    pub fn write(mut self, fill: impl FnOnce(&mut BufWriter<&File>, &Self) -> Result<()>) -> Result<()> {
        let mut writer = BufWriter::new(&self.nameless);
        fill(&mut writer, &self)?;
        writer.into_inner().map_err(|cause| self.fail(cause.error()))?;
        self.place().map_err(|cause| self.fail(cause))
    }

    fn place(&mut self) -> io::Result<()> {
        let _placing = PLACING.lock();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            self.path.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
        );
        let mut named = builder.prefix(".antumbra").tempfile_in(folder_of(&self.path))?;
        self.nameless.rewind()?;
        io::copy(&mut self.nameless, named.as_file_mut())?;
        named.as_file().sync_all()?;
        named.persist(&self.path).map(drop).map_err(|cause| cause.error)
    }

    pub fn write_bytes(self, bytes: &[u8]) -> Result<()> {
        self.write(|writer, file| writer.write_all(bytes).map_err(|cause| file.fail(cause)))
    }

    pub fn write_image(self, image: &image::DynamicImage, format: image::ImageFormat) -> Result<()> {
        // In memory first, since the EXR encoder would report a full disk as bad data.
        let mut bytes = io::Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).map_err(|cause| self.fail(cause))?;
        self.write_bytes(bytes.get_ref())
    }
}
