//! A track as a table.

use glam::{DQuat, DVec3};

use super::rows::{Lined, leg};
use crate::{
    io::table::{Fault, Table, number},
    sky::{time::Moment, track::State},
};

const PLACE: [&str; 3] = ["x_km", "y_km", "z_km"];
const VELOCITY: [&str; 3] = ["vx_km_s", "vy_km_s", "vz_km_s"];
const ATTITUDE: [&str; 4] = ["qx", "qy", "qz", "qw"];

/// Columns that come all together or not at all, each with its name.
struct Group<const N: usize>([(&'static str, usize); N]);

impl<const N: usize> Group<N> {
    fn find(table: &Table, names: [&'static str; N]) -> Result<Option<Self>, Fault> {
        let mut found = Vec::new();
        for name in names {
            found.extend(table.column(name)?.map(|place| (name, place)));
        }
        match names.iter().find(|&&name| found.iter().all(|column| column.0 != name)) {
            Some(name) if !found.is_empty() => {
                Err((table.heading_line, format!("there is {}, but no {name}", found[0].0)))
            }
            _ => Ok(found.try_into().ok().map(Self)),
        }
    }

    fn read(&self, row: &csv::StringRecord) -> Result<[f64; N], String> {
        let mut numbers = [0.0; N];
        for (value, (name, place)) in numbers.iter_mut().zip(self.0) {
            *value = number(row.get(place).unwrap_or_default()).map_err(|cause| format!("{name}: {cause}"))?;
        }
        Ok(numbers)
    }
}

/// A bare number is seconds after `epoch`.
pub fn read(text: &str, epoch: f64) -> Result<Lined, Fault> {
    let needs = "a track is a CCSDS OEM in its text form, or a table with the columns time, x_km, y_km and z_km";
    let table = Table::find(text, "time").or_else(|| Table::find(text, "x_km")).ok_or((1, needs.to_owned()))?;
    let heading = table.heading_line;
    let (time, place) = table.column("time")?.zip(Group::find(&table, PLACE)?).ok_or((heading, needs.to_owned()))?;
    let (velocity, attitude) = (Group::find(&table, VELOCITY)?, Group::find(&table, ATTITUDE)?);
    let state = |row: &csv::StringRecord| -> Result<State, String> {
        let written = row.get(time).unwrap_or_default();
        let moment = number(written).map(Moment::AfterEpoch).or_else(|_| written.parse());
        let attitude = attitude.as_ref().map(|columns| columns.read(row).map(DQuat::from_array)).transpose()?;
        if let Some(length) = attitude.map(DQuat::length).filter(|length| (length - 1.0).abs() > 0.05) {
            return Err(format!("qx, qy, qz and qw must be a quaternion of length 1, and this one's is {length:.3}"));
        }
        Ok(State {
            time: moment.map_err(|cause| format!("time: {cause}"))?.resolve(epoch),
            position: place.read(row)?.into(),
            velocity: velocity.as_ref().map(|columns| columns.read(row).map(DVec3::from)).transpose()?,
            attitude: attitude.map(DQuat::normalize),
        })
    };
    let read = |(line, row): (usize, csv::StringRecord)| Ok((line, state(&row).map_err(|cause| (line, cause))?));
    leg(table.rows().map(|row| read(row?)).collect::<Result<_, Fault>>()?, heading)
}
