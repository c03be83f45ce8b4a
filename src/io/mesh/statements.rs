//! The statements of an OBJ, MTL or STL text: a keyword, and the rest of its line.

use crate::io::text;

pub struct Statement<'a> {
    pub keyword: &'a str,
    rest: &'a str,
}

impl<'a> Statement<'a> {
    /// Up to any comment.
    pub fn words(&self) -> std::str::SplitWhitespace<'a> {
        self.rest.split('#').next().unwrap_or_default().split_whitespace()
    }

    /// A name may hold spaces and `#`, as in `Material #25`, so only a `#` between spaces starts a comment.
    pub fn name(&self) -> &'a str {
        [" # ", "\t# "].iter().fold(self.rest, |rest, mark| rest.split(mark).next().unwrap_or(rest)).trim()
    }

    pub fn numbers<T: std::str::FromStr>(&self, least: usize) -> Result<Vec<T>, String> {
        let number = |word: &str| -> Result<T, String> {
            let hint = if word.contains(',') { "; write decimals with a point" } else { "" };
            word.parse().map_err(|_| format!("{word:?} is not a number{hint}"))
        };
        let numbers = self.words().map(number).collect::<Result<Vec<T>, String>>()?;
        if numbers.len() < least {
            return Err(format!("{} needs {least} numbers, and has {}", self.keyword, numbers.len()));
        }
        Ok(numbers)
    }
}

/// Hands over each statement with its line's number, and puts that number before any error.
pub fn each_statement(
    bytes: &[u8],
    mut take: impl FnMut(Statement, usize) -> Result<(), String>,
) -> Result<(), String> {
    let text = text::decode_checked(bytes)?;
    let text = text.trim_end_matches(['\0', '\u{1a}']);
    let (mut lines, mut joined) = (text.lines().flat_map(|line| line.split('\r')).chain([""]).zip(1..), String::new());
    lines.try_for_each(|(line, number)| {
        // A comment may end in a Windows folder, which continues nothing.
        if let Some(start) = line.trim_end().strip_suffix('\\').filter(|start| !start.contains('#')) {
            joined.extend([start, " "]);
            return Ok(());
        }
        joined.push_str(line);
        let (keyword, rest) = joined.trim().split_once(char::is_whitespace).unwrap_or((joined.trim(), ""));
        take(Statement { keyword, rest }, number).map_err(|cause| format!("line {number}: {cause}"))?;
        joined.clear();
        Ok(())
    })
}
