//! A scene file's text, and messages that point into it.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::{migration::FORMAT, tables::File};
use crate::{
    failure::{Failure, Result, printable, suggest},
    io::{asset::Asset, dropped, text},
};

/// What word processors and web pages put in place of the characters that TOML needs.
const LOOK_ALIKES: [(&str, &str); 3] = [
    ("“”„‘’‚«»", "this line has curly quotes; write straight ones (\")"),
    ("−–—", "this line has a dash in place of a minus sign; write -"),
    ("\u{a0}\u{202f}\u{2009}\u{3000}\u{200b}", "this line has a no-break or other special space; write a plain one"),
];

/// serde's words, and ours.
const PLAIN_WORDS: [(&str, &str); 13] = [
    ("invalid type: ", "found "),
    ("invalid value: ", "found "),
    ("found string", "found the text"),
    ("found integer", "found the number"),
    ("found floating point", "found the number"),
    ("found boolean ", "found "),
    ("found sequence", "found a list"),
    ("found map", "found a table"),
    ("expected u32", "expected a whole number from 0 to 4294967295"),
    ("expected u64", "expected a whole number from 0"),
    ("expected a string", "expected text in quotes"),
    ("expected a boolean", "expected true or false"),
    ("expected a sequence", "expected a list, like [a, b]"),
];

pub struct Source {
    pub path: PathBuf,
    pub text: String,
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
        let bytes = Asset(path.into()).read().map_err(Failure::Input)?;
        let text = text::decode(&bytes);
        // A name with a lost letter would be a different name.
        if let Some(line) = text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER]))
            && std::str::from_utf8(&bytes).is_err()
        {
            return Err(Failure::Input(format!("{}:{}: {}", path.display(), line + 1, text::NOT_TEXT)));
        }
        Ok(Self::new(path.into(), &text))
    }

    /// The file's name as the scene gives it, made usable from here.
    pub fn resolve(&self, name: &str) -> String {
        if name.starts_with("builtin:") {
            return name.into();
        }
        if dropped::is_dropped(&self.path) {
            return dropped::path_of(name).to_string_lossy().into();
        }
        self.path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/")).to_string_lossy().into()
    }

    pub fn parse(&self) -> Result<File> {
        let table = DeTable::parse(&self.text)
            .map_err(|error| self.look_alike(&error).unwrap_or_else(|| self.explain(&error)))?;
        // A newer format may have keys that we do not know, so its number comes first.
        if let Some(format) = table.get_ref().get("format")
            && let DeValue::Integer(number) = format.get_ref()
            && !number.as_str().parse().is_ok_and(|number: u32| (1..=FORMAT).contains(&number))
        {
            let newer = number.as_str().parse::<i128>().is_ok_and(|number| number > 1);
            let cause = if newer { "this file needs a newer release of antumbra" } else { "there is no such format" };
            return Err(self.fail(
                format.span().start,
                format!("format {number}: {cause}; this release reads formats 1 to {FORMAT}"),
            ));
        }
        serde::Deserialize::deserialize(toml::de::Deserializer::from(table)).map_err(|error| self.explain(&error))
    }

    /// A fault of syntax on a line that only looks right.
    fn look_alike(&self, error: &toml::de::Error) -> Option<Failure> {
        let at = self.text.floor_char_boundary(error.span()?.start);
        let line = self.text[self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)..].lines().next()?;
        // Within straight quotes, and in a comment, anything may stand.
        let bare: String = line.split('"').step_by(2).collect();
        let bare = bare.split('#').next()?;
        LOOK_ALIKES
            .iter()
            .find(|(marks, _)| bare.contains(|mark| marks.contains(mark)))
            .map(|(_, cause)| self.fail(at, cause))
    }

    fn explain(&self, error: &toml::de::Error) -> Failure {
        // serde lists the names that it expected between backticks, after the one that it found.
        let mut names = error.message().split('`').skip(1).step_by(2);
        let message = match (error.message().split(" `").next(), names.next()) {
            (Some("unknown field"), Some(name)) => format!("unknown key {name:?}; {}", suggest(name, names)),
            (Some("unknown variant"), Some(name)) => format!("unknown value {name:?}; {}", suggest(name, names)),
            (Some("wanted string or table"), _) => "expected a name in quotes".into(),
            (Some("missing field"), Some(name)) => format!("the key {name:?} is missing"),
            (Some("invalid type: map, expected a sequence"), _) => {
                "expected a list, as in [{ ... }]; a body or view starts with double brackets, as in [[body]]".into()
            }
            _ => PLAIN_WORDS
                .iter()
                .fold(error.message().into(), |message: String, (own, plain)| message.replace(own, plain)),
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
