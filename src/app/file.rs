//! The open scene's text: on disk, where edits are noticed, or as a draft in the window.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::platform::{self, IN_BROWSER};
use crate::{
    failure::{Failure, Result},
    io::{
        dropped,
        new_file::NewFile,
        scene_file::{migration::FORMAT, source::Source},
    },
    scene::world::Scene,
};

/// Views of the built-in scene go here.
const OWN_VIEWS: &str = "my-views.toml";

/// Text that is not in any file yet.
pub struct Draft {
    pub text: String,
    /// Whether the user has changed it, so that it must not be lost.
    pub is_edited: bool,
    /// Whether the scene is still to be made from it.
    pub is_new: bool,
}

pub struct SceneFile {
    pub path: Option<PathBuf>,
    pub draft: Option<Draft>,
    seen: Option<(SystemTime, u64)>,
}

pub fn save_png(stem: &str, picture: &image::DynamicImage) -> Result<PathBuf> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture
        .write_to(&mut bytes, image::ImageFormat::Png)
        .map_err(|cause| Failure::other("cannot make a PNG", cause))?;
    platform::save(stem, "png", bytes.get_ref())
}

/// The start of a scene that adds to the built-in one.
pub fn extension() -> String {
    format!("format = {FORMAT}\nextends = \"solar-system\"\n")
}

impl SceneFile {
    /// A page has no file to go back to, so what is dropped there is a draft at once.
    pub fn new(path: Option<PathBuf>) -> Self {
        let source = path.as_deref().filter(|path| dropped::is_dropped(path)).and_then(|path| Source::open(path).ok());
        let draft = source.map(|source| Draft { text: source.text, is_edited: false, is_new: false });
        let mut file = Self { path, draft, seen: None };
        file.seen = file.stamp();
        file
    }

    pub fn of_text(text: String) -> Self {
        Self { path: None, draft: Some(Draft { text, is_edited: false, is_new: false }), seen: None }
    }

    /// What its messages call it, and its files count from.
    pub fn name(&self) -> PathBuf {
        self.path.clone().unwrap_or(if IN_BROWSER { dropped::path_of("scene.toml") } else { "scene.toml".into() })
    }

    pub fn load(&self) -> Result<Scene> {
        match &self.draft {
            Some(draft) => Scene::parse(&self.name(), &draft.text),
            None => Scene::load(self.path.as_deref()),
        }
    }

    fn stamp(&self) -> Option<(SystemTime, u64)> {
        let about = self.path.as_deref().map(Path::metadata)?.ok()?;
        Some((about.modified().ok()?, about.len()))
    }

    /// Whether its text is new since the last call. An editor may take the file away for a moment, which does not count.
    pub fn changed(&mut self) -> bool {
        match &mut self.draft {
            Some(draft) => std::mem::take(&mut draft.is_new),
            None => self.stamp().is_some_and(|now| self.seen.replace(now) != Some(now)),
        }
    }

    /// The text to show in the editor.
    pub fn text(&self) -> Result<String> {
        match (&self.draft, &self.path) {
            (Some(draft), _) => Ok(draft.text.clone()),
            (None, Some(path)) => Source::open(path).map(|source| source.text),
            (None, None) => Ok(extension()),
        }
    }

    pub fn edit(&mut self, text: String) {
        self.draft = Some(Draft { text, is_edited: true, is_new: false });
    }

    /// Writes the draft to its file. If it has none, or that has been changed meanwhile, it goes to a new one.
    pub fn save(&mut self) -> Result<PathBuf> {
        let text = self.text()?;
        let path = match self.path.clone().filter(|_| !IN_BROWSER) {
            Some(path) => {
                let is_taken = self.stamp().is_some_and(|now| Some(now) != self.seen);
                let mut copies = (1..).map(|number: u32| path.with_extension(format!("{number}.toml")));
                let path = copies.find(|copy| !copy.exists()).filter(|_| is_taken).unwrap_or(path.clone());
                NewFile::create(&path)?.write_bytes(text.as_bytes())?;
                path
            }
            None => platform::save("antumbra-scene", "toml", text.as_bytes())?,
        };
        match &mut self.draft {
            Some(draft) if IN_BROWSER => draft.is_edited = false,
            _ => *self = Self::new(Some(path.clone())),
        }
        Ok(path)
    }

    /// Puts edits that are about to be closed in a new file. Returns where, if there were any.
    pub fn rescue(&mut self) -> Option<Result<PathBuf>> {
        let draft = self.draft.as_mut().filter(|draft| draft.is_edited)?;
        let stem = self.path.as_ref().filter(|_| !IN_BROWSER).map(|path| path.with_extension("unsaved"));
        let stem = stem.map_or("antumbra-scene".into(), |stem| stem.to_string_lossy().into_owned());
        Some(platform::save(&stem, "toml", draft.text.as_bytes()).inspect(|_| draft.is_edited = false))
    }

    /// The file that views are added to, and its text byte for byte.
    pub fn text_for_views(&self) -> Result<(PathBuf, String)> {
        if self.draft.is_some() || IN_BROWSER {
            return Ok((self.name(), self.text()?));
        }
        let path = self.path.clone().unwrap_or(OWN_VIEWS.into());
        match std::fs::read_to_string(&path) {
            Err(cause) if self.path.is_none() && cause.kind() == std::io::ErrorKind::NotFound => {
                Ok((path, extension()))
            }
            Err(cause) => Err(Failure::other(path.display(), cause)),
            Ok(text) => Ok((path, text)),
        }
    }

    /// Replaces that text with one that the open scene already agrees with.
    pub fn write_views(&mut self, path: &Path, text: String) -> Result<()> {
        if self.draft.is_some() || IN_BROWSER {
            self.edit(text);
            return Ok(());
        }
        // An edit that has not been read yet is still to be.
        let was_read = self.stamp() == self.seen;
        NewFile::create(path)?.write_bytes(text.as_bytes())?;
        self.seen = self.stamp().filter(|_| was_read);
        Ok(())
    }
}
