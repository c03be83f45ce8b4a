//! The ways in which people type dates, as formats for jiff.

use jiff::{
    civil::{Date, Time},
    fmt::strtime::BrokenDownTime,
    tz::Offset,
};

/// The year comes first, unless the month has a name. Separators have been made spaces.
const DATES: [&str; 4] = ["%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y"];
const ORDINALS: [&str; 4] = ["ST", "ND", "RD", "TH"];
const CLOCKS: [&str; 6] = ["%I:%M:%S%p", "%I:%M%p", "%I%p", "%H:%M:%S%.f", "%H:%M", "%H"];

/// What follows the start of `text`, if that fits the format.
fn after<'a>(format: &str, text: &'a str) -> Option<(BrokenDownTime, &'a str)> {
    let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    Some((parsed, text.get(length..)?))
}

/// `-5`, `5.5`, `+05:30`, `+0530` or `UTC+2`.
pub fn offset(text: &str) -> Option<Offset> {
    let text = text.to_uppercase().replace(' ', "").replace('−', "-");
    let text = text.trim_start_matches("UTC").trim_start_matches("GMT");
    if ["", "Z"].contains(&text) {
        return Some(Offset::UTC);
    }
    let compact = BrokenDownTime::parse("%z", text).ok().and_then(|parsed| parsed.offset());
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    compact.or_else(|| {
        let hours = hours.parse::<f64>().ok().filter(|hours| hours.abs() < 26.0)?;
        let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
        Offset::from_seconds(60 * (hours * 60.0 + f64::from(minutes).copysign(hours)).round() as i32).ok()
    })
}

/// Keeps three letters of a month's name, and none of a day's ending. Spaces take the place of the rest.
fn shortened(word: &str) -> String {
    let is_month = |start: &&str| -> bool {
        let first = BrokenDownTime::parse("%b %Y %d", format!("{start} 2000 1")).and_then(|parsed| parsed.to_date());
        first.is_ok_and(|date| date.strftime("%^B").to_string().starts_with(word))
    };
    let kept = if ORDINALS.contains(&word) { "" } else { word.get(..3).filter(is_month).unwrap_or(word) };
    kept.to_owned() + &" ".repeat(word.len() - kept.len())
}

/// A date as it was typed.
pub struct Typed {
    pub date: Date,
    pub clock: Option<Time>,
    /// What follows the clock, without spaces.
    pub zone: String,
}

/// `text` is in upper case. `None` if it starts with no date that we know.
pub fn parse(text: &str) -> Option<Typed> {
    // Each character keeps its place, so that the rest can be cut from the text as it was typed.
    let spaced = text.replace(['/', '.', '-', ','], " ");
    let letters: Vec<char> = spaced.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
    let spaced: String = runs.map(|run| shortened(&String::from_iter(run))).collect();
    let (date, rest) = DATES.iter().find_map(|format| {
        let (parsed, rest) = after(format, &spaced)?;
        let date = parsed.to_date().ok()?;
        // "8 April 24" is not the year 24.
        let has_century = date.year() >= 100 || text.contains(&format!("{:03}", date.year()));
        let is_whole = !rest.starts_with(|mark: char| mark.is_ascii_digit());
        (has_century && is_whole).then_some((date, text.get(text.len() - rest.len()..)?))
    })?;
    let rest = ORDINALS.iter().find_map(|ending| rest.strip_prefix(ending)).unwrap_or(rest);
    let rest: String = rest.trim_start_matches([' ', ',']).split_whitespace().collect();
    if ["", "UTC", "GMT"].contains(&rest.as_str()) {
        return Some(Typed { date, clock: None, zone: String::new() });
    }
    let rest = rest.trim_start_matches("AT").trim_start_matches('T').replace(',', ".");
    CLOCKS.iter().find_map(|format| {
        let (parsed, zone) = after(format, &rest)?;
        let is_whole = !zone.starts_with(|mark: char| mark.is_ascii_digit() || ":.".contains(mark));
        is_whole.then_some(Typed { date, clock: Some(parsed.to_time().ok()?), zone: zone.into() })
    })
}
