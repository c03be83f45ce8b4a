//! The CCSDS's Orbit Ephemeris Message (502.0-B-3), in its text form.

use std::collections::HashMap;

use glam::{DMat3, DVec3};

use super::rows::{Lined, leg};
use crate::{
    io::table::{Fault, number},
    sky::{
        ephemeris::{EARTH_RATE, scene_from_earth, scene_from_icrs, scene_from_teme},
        time,
        time_scales::{TIME_SCALES, TimeScale},
        track::State,
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Frame {
    /// The ICRF and the mean equator of J2000, which are 0.02" apart.
    Equator,
    Ecliptic,
    Teme,
    Earth,
}

/// Any name that starts with ITRF is that one.
const FRAMES: [(&str, Frame); 8] = [
    ("EME2000", Frame::Equator),
    ("J2000", Frame::Equator),
    ("ICRF", Frame::Equator),
    ("ICRF3", Frame::Equator),
    ("GCRF", Frame::Equator),
    ("ECLIPJ2000", Frame::Ecliptic),
    ("TEME", Frame::Teme),
    ("ITRF", Frame::Earth),
];

/// Each key of a segment's metadata, with its line and its value in capitals.
type Metadata = HashMap<String, (usize, String)>;

/// With a month and a day, or with the day of the year.
fn reading(text: &str) -> Result<f64, String> {
    let plain = text.trim_end_matches('Z');
    let civil = plain.parse().or_else(|_| jiff::civil::DateTime::strptime("%Y-%jT%H:%M:%S%.f", plain));
    let stamp = civil.and_then(|civil| jiff::tz::Offset::UTC.to_timestamp(civil));
    stamp.map(time::seconds).map_err(|_| format!("{text:?} is not a time like 2024-04-08T18:17:20.000"))
}

struct Segment {
    line: usize,
    frame: Frame,
    scale: TimeScale,
    usable: [f64; 2],
    rows: Vec<(usize, State)>,
}

impl Segment {
    /// `centres` are the names that the body's parent goes by.
    fn new(line: usize, metadata: &Metadata, centres: &[String]) -> Result<Self, Fault> {
        fn choose<T: Copy>(key: &str, (line, value): (usize, &str), known: &[(&str, T)]) -> Result<T, Fault> {
            let names: Vec<&str> = known.iter().map(|own| own.0).collect();
            let refusal = || (line, format!("{key} is {value}, and only these are read: {}", names.join(", ")));
            known.iter().find(|own| own.0 == value).map(|own| own.1).ok_or_else(refusal)
        }
        let value = |key: &str| -> Result<(usize, &str), Fault> {
            metadata.get(key).map(|(line, value)| (*line, &**value)).ok_or((line, format!("this segment has no {key}")))
        };
        let (at, centre) = value("CENTER_NAME")?;
        if !centres.iter().any(|name| name.eq_ignore_ascii_case(centre)) {
            let parent = centres.first().map_or("it has none".into(), |name| format!("that is {name:?}"));
            return Err((at, format!("CENTER_NAME is {centre}, which must be the body's parent, but {parent}")));
        }
        let (at, name) = value("REF_FRAME")?;
        let frame = choose("REF_FRAME", (at, if name.starts_with("ITRF") { "ITRF" } else { name }), &FRAMES)?;
        if frame == Frame::Earth && centre != "EARTH" {
            return Err((at, format!("REF_FRAME {name} turns with Earth, and CENTER_NAME is {centre}")));
        }
        let scale = choose("TIME_SYSTEM", value("TIME_SYSTEM")?, &TIME_SCALES)?;
        let limit = |key: &str, usual: f64| -> Result<f64, Fault> {
            let Ok((line, text)) = value(key) else { return Ok(usual) };
            Ok(scale.to_utc(reading(text).map_err(|cause| (line, cause))?))
        };
        let usable = [limit("USEABLE_START_TIME", f64::NEG_INFINITY)?, limit("USEABLE_STOP_TIME", f64::INFINITY)?];
        Ok(Self { line, frame, scale, usable, rows: Vec::new() })
    }

    fn state(&self, text: &str) -> Result<State, String> {
        let mut words = text.split_whitespace();
        let time = self.scale.to_utc(reading(words.next().unwrap_or_default())?);
        let numbers = words.map(number).collect::<Result<Vec<f64>, String>>()?;
        if ![6, 9].contains(&numbers.len()) {
            return Err(format!("a state is a time and 6 or 9 numbers, and this has {}", numbers.len()));
        }
        let (position, velocity) = (DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]));
        let (turn, spin) = match self.frame {
            Frame::Equator => (scene_from_icrs(), 0.0),
            Frame::Ecliptic => (DMat3::IDENTITY, 0.0),
            Frame::Teme => (scene_from_teme(time), 0.0),
            Frame::Earth => (scene_from_earth(time), EARTH_RATE),
        };
        let velocity = Some(turn * (velocity + (DVec3::Z * spin).cross(position)));
        Ok(State { time, position: turn * position, velocity, attitude: None })
    }

    fn finish(self) -> Result<Lined, Fault> {
        let mut lined = leg(self.rows, self.line)?;
        let [from, to] = &mut lined.leg.times;
        (*from, *to) = (from.max(self.usable[0]), to.min(self.usable[1]));
        if from < to {
            Ok(lined)
        } else {
            Err((self.line, "this segment has no state within its useable times".into()))
        }
    }
}

pub fn read(text: &str, centres: &[String]) -> Result<Vec<Lined>, Fault> {
    let (mut segments, mut object) = (Vec::<Segment>::new(), None::<String>);
    let (mut metadata, mut in_covariance) = (None::<(usize, Metadata)>, false);
    for (line, text) in (1..).zip(text.lines().map(|text| text.trim().to_uppercase())) {
        match (&*text, &mut metadata, segments.last_mut()) {
            ("META_START", ..) => metadata = Some((line, Metadata::new())),
            ("META_STOP", Some((start, keys)), _) => {
                if let Some((line, name)) = keys.get("OBJECT_NAME")
                    && object.get_or_insert(name.clone()) != name
                {
                    return Err((*line, format!("{name} is a second object, and a track is of one")));
                }
                segments.push(Segment::new(*start, keys, centres)?);
                metadata = None;
            }
            ("COVARIANCE_START" | "COVARIANCE_STOP", ..) => in_covariance = text.ends_with("START"),
            _ if in_covariance || text.is_empty() || text.starts_with("COMMENT") => {}
            (_, Some((_, keys)), _) => {
                let (key, value) =
                    text.split_once('=').ok_or((line, "expected KEY = value, or META_STOP".to_owned()))?;
                keys.insert(key.trim().into(), (line, value.trim().into()));
            }
            (_, None, Some(segment)) => segment.rows.push((line, segment.state(&text).map_err(|cause| (line, cause))?)),
            // The header.
            (_, None, None) => {}
        }
    }
    if let Some((line, _)) = metadata.or(segments.is_empty().then(|| (1, Metadata::new()))) {
        return Err((line, "expected a segment, from META_START to META_STOP and its states".into()));
    }
    segments.into_iter().map(Segment::finish).collect()
}
