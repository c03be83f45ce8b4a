//! How a command ends badly.

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The user can mend it in a file or on the command line. Exits with 2.
    #[error("{0}")]
    Input(String),
    /// Anything else. Exits with 1.
    #[error("{0}")]
    Other(String),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn other(context: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self::Other(format!("{context}: {cause}"))
    }
}

impl From<antumbra::Error> for Failure {
    fn from(error: antumbra::Error) -> Self {
        Self::Input(error.to_string())
    }
}

/// Text that is safe on a terminal: control characters are written as escapes.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The end of a message about an unknown name: the nearest known one, or else the first few.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &str| -> f64 { strsim::jaro_winkler(&unknown.to_lowercase(), &name.to_lowercase()) };
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none".into(),
        Some(nearest) if likeness(nearest) > 0.75 => format!("did you mean {nearest:?}?"),
        Some(_) => {
            let names: Vec<String> = known.iter().take(30).map(|name| format!("{name:?}")).collect();
            format!("choose from {}{}", names.join(", "), if known.len() > 30 { " and more" } else { "" })
        }
    }
}
