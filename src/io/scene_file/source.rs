//! A scene file's text, and messages that point into it.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::tables::File;
use crate::{
    failure::{Failure, Result, printable, suggest},
    io::asset::Asset,
};

pub struct Source {
    pub path: PathBuf,
    text: String,
    pub is_built_in: bool,
}

impl Source {
    pub fn built_in() -> Self {
        Self {
            is_built_in: true,
            ..Self::new("solar-system.toml".into(), include_str!("../../../assets/solar-system.toml"))
        }
    }

    pub fn new(path: PathBuf, text: &str) -> Self {
        Self { path, text: text.into(), is_built_in: false }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let asset = Asset(path.into());
        let bytes = asset.read().map_err(Failure::Input)?;
        let text = std::str::from_utf8(&bytes).map_err(|cause| {
            let line = bytes[..cause.valid_up_to()].split(|&byte| byte == b'\n').count();
            Failure::Input(format!("{}:{line}: this is not UTF-8 text; save the file as UTF-8", path.display()))
        })?;
        Ok(Self::new(path.into(), text))
    }

    /// The file's name as the scene gives it, made usable from here.
    pub fn resolve(&self, name: &str) -> String {
        if name.starts_with("builtin:") {
            return name.into();
        }
        self.path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/")).to_string_lossy().into()
    }

    pub fn parse(&self) -> Result<File> {
        let table = DeTable::parse(&self.text).map_err(|error| self.explain(&error))?;
        // A newer format may have keys that we do not know, so its number comes first.
        if let Some(format) = table.get_ref().get("format")
            && let DeValue::Integer(number) = format.get_ref()
            && number.as_str() != "1"
        {
            let newer = number.as_str().parse::<i128>().is_ok_and(|number| number > 1);
            let cause = if newer { "this file needs a newer release of antumbra" } else { "there is no such format" };
            return Err(
                self.fail(format.span().start, format!("format {number}: {cause}; this release reads format 1"))
            );
        }
        serde::Deserialize::deserialize(toml::de::Deserializer::from(table)).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &toml::de::Error) -> Failure {
        // serde lists the names that it expected between backticks, after the one that it found.
        let mut names = error.message().split('`').skip(1).step_by(2);
        let message = match (error.message().split(" `").next(), names.next()) {
            (Some("unknown field"), Some(name)) => format!("unknown key {name:?}; {}", suggest(name, names)),
            (Some("unknown variant"), Some(name)) => format!("unknown value {name:?}; {}", suggest(name, names)),
            (Some("missing field"), Some(name)) => format!("the key {name:?} is missing"),
            (Some("invalid type: map, expected a sequence"), _) => {
                "expected a list; a body or view starts with double brackets, as in [[body]]".into()
            }
            _ => error.message().into(),
        };
        self.fail(error.span().map_or(0, |span| span.start), message)
    }

    /// A message about the text at a byte, with its line.
    pub fn fail(&self, at: usize, message: impl std::fmt::Display) -> Failure {
        let before = &self.text[..self.text.floor_char_boundary(at)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line: String = self.text[start..].lines().next().unwrap_or("").trim().chars().take(100).collect();
        let number = before.matches('\n').count() + 1;
        Failure::Input(format!(
            "{}:{number}: {}\n    {}",
            self.path.display(),
            printable(&message.to_string()),
            printable(&line)
        ))
    }

    /// A message about a key of the table that starts at a byte, or about the table if the key is not written there.
    pub fn fail_at_key(&self, table: usize, key: &str, message: impl std::fmt::Display) -> Failure {
        let mut at = table;
        for line in self.text[table..].split_inclusive('\n') {
            if at > table && line.trim_start().starts_with("[[") {
                break;
            }
            if line.trim_start().strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(['=', '.'])) {
                return self.fail(at, message);
            }
            at += line.len();
        }
        self.fail(table, message)
    }
}
