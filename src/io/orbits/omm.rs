//! The CCSDS's Orbit Mean-Elements Message, in JSON and CSV, as the catalogues serve it.

use std::collections::HashMap;

use serde_json::{Value, value::RawValue};

use super::record::Record;
use crate::{
    io::table::{Fault, Table, number},
    sky::{satellite::Elements, time::Moment},
};

/// What a record may say of itself, and the values that SGP4 can take.
const TERMS: [(&str, &[&str]); 4] = [
    ("CENTER_NAME", &["EARTH"]),
    ("REF_FRAME", &["TEME"]),
    ("TIME_SYSTEM", &["UTC"]),
    ("MEAN_ELEMENT_THEORY", &["SGP4", "SGP/SGP4"]),
];

fn record(line: usize, fields: impl Iterator<Item = (String, String)>) -> Result<Record, Fault> {
    let given = fields.filter(|(_, text)| !text.trim().is_empty());
    let fields: HashMap<String, String> = given.map(|(key, text)| (key.to_uppercase(), text.trim().into())).collect();
    let text = |key: &str| -> Result<&String, Fault> { fields.get(key).ok_or((line, format!("{key} is missing"))) };
    let value =
        |key: &str| -> Result<f64, Fault> { number(text(key)?).map_err(|cause| (line, format!("{key}: {cause}"))) };
    for (key, known) in TERMS {
        if let Some(other) = fields.get(key).filter(|own| !known.contains(&&*own.to_uppercase())) {
            return Err((line, format!("{key} is {other:?}, and elements are read only for {}", known[0])));
        }
    }
    let elements = Elements {
        epoch: text("EPOCH")?.parse::<Moment>().map_err(|cause| (line, format!("EPOCH: {cause}")))?.resolve(0.0),
        mean_motion: value("MEAN_MOTION")?,
        eccentricity: value("ECCENTRICITY")?,
        inclination: value("INCLINATION")?,
        node: value("RA_OF_ASC_NODE")?,
        perigee: value("ARG_OF_PERICENTER")?,
        mean_anomaly: value("MEAN_ANOMALY")?,
        drag: value("BSTAR")?,
    };
    let number = value("NORAD_CAT_ID").ok().map(|number| number as u64);
    Ok(Record { name: fields.get("OBJECT_NAME").cloned(), number, elements, line })
}

/// A list of records, or one.
pub fn read_json(text: &str) -> Result<Vec<Record>, Fault> {
    let fault = |cause: serde_json::Error| -> Fault { (cause.line(), format!("this is not valid JSON: {cause}")) };
    let written: Vec<&RawValue> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text).map_err(fault)?,
        false => vec![serde_json::from_str(text).map_err(fault)?],
    };
    let (mut line, mut counted) = (1, 0);
    let read = |written: &RawValue| -> Result<Record, Fault> {
        let start = written.get().as_ptr().addr() - text.as_ptr().addr();
        (line, counted) = (line + text[counted..start].matches('\n').count(), start);
        let fields: HashMap<String, Value> =
            serde_json::from_str(written.get()).map_err(|_| (line, "expected a record in braces".to_owned()))?;
        let plain = |value: Value| -> String { value.as_str().map_or_else(|| value.to_string(), str::to_owned) };
        record(line, fields.into_iter().filter(|field| !field.1.is_null()).map(|(key, value)| (key, plain(value))))
    };
    written.into_iter().map(read).collect()
}

pub fn read_table(table: Table) -> Result<Vec<Record>, Fault> {
    let names = table.names().to_vec();
    let read =
        |(line, row): (usize, csv::StringRecord)| record(line, names.iter().cloned().zip(row.iter().map(String::from)));
    table.rows().map(|row| read(row?)).collect()
}
