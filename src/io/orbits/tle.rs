//! Two-line elements, with or without name lines.

use super::record::Record;
use crate::{
    io::table::Fault,
    sky::{satellite::Elements, time::UNIX_AT_ZERO},
};

const WIDTH: usize = 69;

/// Whether a line sets out to be the first or second of a set. A name may start with a digit too, but is short.
fn is_line(text: &str, digit: char) -> bool {
    text.strip_prefix(digit).is_some_and(|rest| rest.starts_with(char::is_whitespace) && rest.len() > 40)
}

fn checked((line, text): (usize, &str)) -> Result<Vec<u8>, Fault> {
    // A web page gives no-break spaces.
    let text = text.replace('\u{a0}', " ").replace('−', "-");
    if text.len() != WIDTH || !text.is_ascii() {
        let cause = "Its columns are fixed, so copy it with all its spaces";
        return Err((line, format!("this line has {} characters, and needs {WIDTH}. {cause}", text.chars().count())));
    }
    let (fields, last) = text.split_at(WIDTH - 1);
    let sum = fields.chars().map(|mark| mark.to_digit(10).unwrap_or((mark == '-').into())).sum::<u32>() % 10;
    if last != sum.to_string() {
        return Err((line, format!("its checksum is {last}, but its digits give {sum}, so one of them is wrong")));
    }
    Ok(text.into())
}

fn record(name: Option<&str>, first: (usize, &str), second: (usize, &str)) -> Result<Record, Fault> {
    let set = sgp4::Elements::from_tle(None, &checked(first)?, &checked(second)?).map_err(|cause| {
        let cause = cause.to_string();
        (if cause.contains("line 1") { first.0 } else { second.0 }, cause)
    })?;
    let elements = Elements {
        epoch: set.datetime.and_utc().timestamp_micros() as f64 * 1e-6 - UNIX_AT_ZERO,
        mean_motion: set.mean_motion,
        eccentricity: set.eccentricity,
        inclination: set.inclination,
        node: set.right_ascension,
        perigee: set.argument_of_perigee,
        mean_anomaly: set.mean_anomaly,
        drag: set.drag_term,
    };
    if set.ephemeris_type == 4 {
        return Err((first.0, "these elements are for SGP4-XP, and only SGP4 is read".into()));
    }
    let name = name.map(|name| name.strip_prefix("0 ").unwrap_or(name).trim().into());
    Ok(Record { name, number: Some(set.norad_id), elements, line: first.0 })
}

pub fn read(text: &str) -> Result<Vec<Record>, Fault> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut lines = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
    let (mut records, mut name) = (Vec::new(), None);
    while let Some((line, text)) = lines.next() {
        if is_line(text, '1') {
            let second = lines.next().filter(|(_, text)| is_line(text, '2'));
            let second = second.ok_or((line, "this first line of elements has no second line after it".into()))?;
            records.push(record(name.take(), (line, text), second)?);
        } else if is_line(text, '2') {
            return Err((line, "this second line of elements has no first line before it".into()));
        } else {
            name = Some(text);
        }
    }
    Ok(records)
}
