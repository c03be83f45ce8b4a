//! A desktop, with its files and its terminal.

use std::path::PathBuf;

use crate::{
    failure::{Failure, Result},
    io::new_file::NewFile,
};

/// Writes the first of `stem-1.extension`, `stem-2.extension` and so on that does not exist.
pub fn save(stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let mut names = (1..).map(|number: u32| PathBuf::from(format!("{stem}-{number}.{extension}")));
    let path = names.find(|path| !path.exists()).unwrap_or_default();
    NewFile::create(&path)?.write_bytes(bytes).map(|()| path)
}

/// A desktop has a keyboard, so it has nothing to ask with.
pub fn ask(_: &str, _: &str) -> Option<String> {
    None
}

/// The command prints it, once the window has closed.
pub fn show_failure(_: &Failure) {}

/// Says something after the window has closed.
pub fn tell(line: &str) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{line}").ok();
}
