//! A file of satellites' elements, and the choice of one.

use super::{omm, record::Record, tle};
use crate::{
    failure::suggest,
    io::{
        asset::Asset,
        loader::Loader,
        table::{Fault, Table},
    },
    sky::{
        gaps::Gaps,
        satellite::{LONGEST, Propagator, Satellite},
        time::readable,
    },
};

pub struct Catalogue {
    file: Asset,
    records: Vec<Record>,
}

fn records(text: &str) -> Result<Vec<Record>, Fault> {
    let records = match Table::find(text, "mean_motion") {
        _ if text.trim_start().starts_with(['[', '{']) => omm::read_json(text),
        Some(table) => omm::read_table(table),
        None => tle::read(text),
    }?;
    let kinds =
        "found no elements. They may be two-line elements, or OMM records in JSON or CSV, but not in XML or KVN";
    if records.is_empty() { Err((1, kinds.into())) } else { Ok(records) }
}

fn title(record: &Record) -> String {
    record.name.clone().or(record.number.map(|number| number.to_string())).unwrap_or_default()
}

impl Catalogue {
    pub fn read(file: &Asset, loader: &mut Loader) -> Result<Self, String> {
        Ok(Self { file: file.clone(), records: loader.parse(file, records)? })
    }

    /// The records of the satellite with a name or number. A name may leave out what follows in brackets.
    fn matching(&self, wanted: &str) -> Vec<&Record> {
        let (number, wanted) = (wanted.trim().parse::<u64>().ok(), wanted.trim().to_lowercase());
        let named = |record: &Record, tail: &str| -> bool {
            let rest =
                record.name.as_ref().and_then(|name| Some(name.to_lowercase().strip_prefix(&wanted)?.to_owned()));
            rest.is_some_and(|rest| if tail.is_empty() { rest.is_empty() } else { rest.starts_with(tail) })
        };
        let tests: [&dyn Fn(&Record) -> bool; 3] =
            [&|record| number.is_some() && record.number == number, &|record| named(record, ""), &|record| {
                named(record, " (")
            }];
        let found = tests.into_iter().map(|test| self.records.iter().filter(|record| test(record)).collect());
        found.into_iter().find(|found: &Vec<&Record>| !found.is_empty()).unwrap_or_default()
    }

    /// The satellite that is `wanted`, or the file's only one, with the times for which it has no place.
    pub fn satellite(&self, wanted: Option<&str>) -> Result<(Satellite, Gaps), String> {
        let mut records = wanted.map_or_else(|| self.records.iter().collect(), |wanted| self.matching(wanted));
        let Some(&first) = records.first() else {
            let (wanted, titles) =
                (wanted.unwrap_or_default(), self.records.iter().map(title).collect::<Vec<String>>());
            let hint = suggest(wanted, titles.iter().map(String::as_str));
            return Err(self.file.problem(format!("no satellite has the name or number {wanted:?}; {hint}")));
        };
        let differs = |other: &&&Record| -> bool {
            other.number != first.number || (other.number.is_none() && other.name != first.name)
        };
        if let Some(other) = records.iter().find(differs) {
            let [one, two] =
                [first, other].map(|record| format!("{:?} (number {})", title(record), record.number.unwrap_or(0)));
            let cause = format!(
                "there is more than one satellite, such as {one} and {two}. Choose with satellite = its name or number"
            );
            return Err(self.file.problem_at((other.line, cause)));
        }
        records.sort_by(|a, b| a.elements.epoch.total_cmp(&b.elements.epoch));
        let propagator = |record: &&Record| -> Result<Propagator, String> {
            let cause =
                "these elements give no orbit above the ground: the satellite has decayed, or a number is wrong";
            Propagator::new(&record.elements).ok_or_else(|| self.file.problem_at((record.line, cause.into())))
        };
        let satellite = Satellite::new(records.iter().map(propagator).collect::<Result<_, _>>()?);
        let why = |record: &Record, end: f64| -> String {
            let epoch = record.elements.epoch;
            let cause = match (end - epoch, readable(end)) {
                (after, _) if after.abs() >= LONGEST - 1.0 => "mean nothing over ten years from then".into(),
                (..0.0, end) => format!("give no orbit before {end}"),
                (_, end) => format!("say that the satellite has decayed by {end}"),
            };
            self.file.problem_at((record.line, format!("these elements of {} {cause}", readable(epoch))))
        };
        let [from, to] = satellite.times;
        let gaps = Gaps::around([([from, to], [why(records[0], from), why(records[records.len() - 1], to)])]);
        Ok((satellite, gaps))
    }
}
