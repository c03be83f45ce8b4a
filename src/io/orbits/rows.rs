//! The states of one leg of a track, from any format.

use crate::{
    io::table::Fault,
    sky::track::{Leg, State},
};

/// In a whole file.
pub const MOST_STATES: usize = 2_000_000;

/// A leg, and the lines of its first and last state.
pub struct Lined {
    pub leg: Leg,
    pub lines: [usize; 2],
}

/// Each row is a line and its state, in any order. `heading` is the line to blame if there are too few.
pub fn leg(mut rows: Vec<(usize, State)>, heading: usize) -> Result<Lined, Fault> {
    rows.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
    rows.dedup_by(|a, b| a.1.time == b.1.time && a.1.position == b.1.position);
    if let Some([(other, _), (line, _)]) = rows.windows(2).find(|pair| pair[1].1.time - pair[0].1.time < 1e-6) {
        return Err((*line, format!("line {other} has the same time, and another place")));
    }
    let [(first, _), .., (last, _)] = rows[..] else {
        return Err((heading, "a track needs two states or more, at different times".into()));
    };
    Ok(Lined { leg: Leg::new(&rows.into_iter().map(|row| row.1).collect::<Vec<State>>()), lines: [first, last] })
}
