//! Runs the program in a folder of its own.

use std::{
    path::PathBuf,
    process::{Command, Output},
};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_antumbra");
pub const TOTAL: &str = include_str!("../scenes/basic/total.toml");

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    /// It holds a total eclipse as `scene.toml`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("scene.toml", TOTAL);
        folder
    }

    /// Eclipses by a Moon without mountains, which is what catalogues and paths are of.
    pub fn smooth_eclipses(arguments: &str) -> Vec<serde_json::Value> {
        let folder = Self::new();
        folder.write("smooth.toml", "extends = 'solar-system'\n[[body]]\nname = 'Moon'\nterrain = { image = 'none' }");
        folder.json(&format!("eclipses smooth.toml {arguments}")).as_array().unwrap().clone()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> image::DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.path("")).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn text(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }
}

#[track_caller]
pub fn assert_fails(output: std::io::Result<Output>, code: i32, words: &[&str]) {
    let output = output.unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{words:?}: {message}");
    assert!(words.iter().all(|word| message.contains(word)), "{words:?}: {message}");
}
