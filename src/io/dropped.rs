//! Files that were handed to a page, which has no folders. A scene finds them by their names alone.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

const PREFIX: &str = "dropped:";

static FILES: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());

/// The path by which the file of a name is read, whatever folder the name has.
pub fn path_of(name: &str) -> PathBuf {
    format!("{PREFIX}{}", name.rsplit(['/', '\\']).next().unwrap_or(name)).into()
}

/// A path or a file's name as the user knows it.
pub fn as_named(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

pub fn is_dropped(path: &Path) -> bool {
    path.to_string_lossy().starts_with(PREFIX)
}

/// Keeps a file in place of any of its name.
#[cfg(any(test, target_family = "wasm"))]
pub fn keep(name: &str, bytes: Vec<u8>) -> PathBuf {
    let path = path_of(name);
    FILES.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_string_lossy().to_lowercase(), bytes);
    path
}

pub fn read(path: &Path) -> Option<Vec<u8>> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner).get(&path.to_string_lossy().to_lowercase()).cloned()
}
