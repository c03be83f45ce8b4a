//! A file that holds a track.

use super::{
    oem,
    rows::{Lined, MOST_STATES},
    track_table,
};
use crate::{
    io::{asset::Asset, loader::Loader},
    sky::{gaps::Gaps, time::readable, track::Track},
};

/// The track, and the times that it leaves out. `centres` are the names that the body's parent goes by.
pub fn read_track(file: &Asset, centres: &[String], epoch: f64, loader: &mut Loader) -> Result<(Track, Gaps), String> {
    let mut legs = loader.parse(file, |text| match text.trim_start() {
        _ if text.lines().nth(MOST_STATES).is_some() => {
            Err((MOST_STATES + 1, format!("a track may have at most {MOST_STATES} lines")))
        }
        xml if xml.starts_with('<') => Err((1, "this is XML, and an OEM is read only in its text form, KVN".into())),
        _ if text.contains("CCSDS_OEM_VERS") || text.contains("META_START") => oem::read(text, centres),
        _ => Ok(vec![track_table::read(text, epoch)?]),
    })?;
    legs.sort_by(|a, b| a.leg.times[0].total_cmp(&b.leg.times[0]));
    let span = |Lined { leg, lines }: &Lined| -> ([f64; 2], [String; 2]) {
        let message = |end: usize, verb: &str| -> String {
            file.problem_at((lines[end], format!("the track {verb} at {}", readable(leg.times[end]))))
        };
        (leg.times, [message(0, "starts"), message(1, "stops")])
    };
    let gaps = Gaps::around(legs.iter().map(span));
    Ok((Track(legs.into_iter().map(|lined| lined.leg).collect()), gaps))
}
