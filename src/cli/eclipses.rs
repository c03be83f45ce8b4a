//! `antumbra eclipses`.

use std::path::PathBuf;

use hecs::Entity;
use serde_json::{Value, json};

use super::{options::warn_outside_promise, output};
use crate::{
    failure::{Result, printable},
    io::place::parse_place,
    scene::{
        eclipses::{Found, Query},
        world::Scene,
    },
    sky::time::{self, Moment, YEAR},
};

#[derive(clap::Args)]
pub struct EclipsesOptions {
    /// A scene file [default: the solar system]
    scene: Option<PathBuf>,
    /// The body that is shaded [default: the caster's planet and moons, or Earth and Moon]
    #[arg(long, value_name = "BODY")]
    receiver: Option<String>,
    /// The body that shades it [default: the receiver's planet and moons]
    #[arg(long, value_name = "BODY")]
    caster: Option<String>,
    /// Where the search starts [default: now in the solar system, else the scene's epoch]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// Where it ends; a date alone includes that day [default: a year on, or ten with --at]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    to: Option<Moment>,
    /// Add the time that light takes to reach this body
    #[arg(long, value_name = "BODY")]
    seen_from: Option<String>,
    /// What one place on the receiver, or on Earth, sees
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = parse_place)]
    at: Option<(f64, f64)>,
    /// Show the table's times at this offset from UTC, like -5 or +05:30
    #[arg(long, value_name = "HOURS", allow_hyphen_values = true, value_parser = offset)]
    utc_offset: Option<i32>,
    /// Print JSON, always in UTC
    #[arg(long)]
    json: bool,
}

/// In minutes.
fn offset(text: &str) -> std::result::Result<i32, String> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    let parts = hours
        .trim()
        .parse::<f64>()
        .ok()
        .zip(minutes.trim().parse::<u8>().ok())
        .filter(|&(hours, minutes)| hours.abs() <= 24.0 && minutes < 60);
    parts
        .map(|(hours, minutes)| (hours * 60.0 + f64::from(minutes).copysign(hours)).round() as i32)
        .ok_or("write it like -5, 5.5 or +05:30".into())
}

pub fn run(options: &EclipsesOptions) -> Result<()> {
    let scene = Scene::load(options.scene.as_deref())?;
    let find = |name: Option<&str>| -> Result<Option<Entity>> { name.map(|name| scene.find(name)).transpose() };
    let from =
        options.from.map_or(if scene.real { time::now() } else { scene.epoch }, |from| from.resolve(scene.epoch));
    let to = time::clamp(
        options
            .to
            .map_or(from + YEAR * if options.at.is_some() { 10.0 } else { 1.0 }, |to| to.resolve_end(scene.epoch)),
    );
    let (receiver, caster) =
        (find(options.receiver.as_deref().or(options.at.map(|_| "Earth")))?, find(options.caster.as_deref())?);
    let query = Query { receiver, caster, from, to, seen_from: find(options.seen_from.as_deref())?, at: options.at };
    scene.check(&query)?;
    warn_outside_promise(&scene, &[from, to - 1.0]);
    let found = scene.eclipses(&query, output::progress());
    if options.json {
        return output::print_json(&found.iter().map(|found| record(&scene, found)).collect::<Vec<Value>>());
    }
    if found.is_empty() {
        output::note(&format!("no eclipses from {} to {} UTC", time::readable(from), time::readable(to)));
        return Ok(());
    }
    let minutes = options.utc_offset.unwrap_or(0);
    let zone = if minutes == 0 {
        "UTC".into()
    } else {
        format!("UTC{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
    };
    let greatest = format!("greatest ({zone})");
    let last: &[&str] = if options.at.is_some() { &["covered", "altitude"] } else { &["axis at"] };
    let heading =
        [&[&greatest, "kind", "caster", "receiver", "start", "core from", "core to", "end", "core lasts"], last]
            .concat();
    output::print_table(
        &heading,
        &found.iter().map(|found| row(&scene, found, f64::from(minutes) * 60.0)).collect::<Vec<Vec<String>>>(),
    )
}

fn row(scene: &Scene, Found { caster, receiver, eclipse, .. }: &Found, offset: f64) -> Vec<String> {
    let clock = |at: Option<f64>| -> String { at.map_or("-".into(), |at| time::civil(at + offset).time().to_string()) };
    let core = eclipse.core();
    let mut cells = vec![time::readable(eclipse.greatest + offset), eclipse.kind.name()];
    cells.extend([caster, receiver].map(|&body| printable(&scene.name(body))));
    cells.extend(
        [Some(eclipse.start), core.map(|core| core[0]), core.map(|core| core[1]), Some(eclipse.end)].map(clock),
    );
    cells.push(core.map_or("-".into(), |[from, to]| time::span(to - from)));
    match eclipse.local {
        Some((obscuration, altitude)) => {
            cells.extend([format!("{:.1}%", (obscuration * 1e3).floor() / 10.0), format!("{altitude:.0}°")])
        }
        None => cells
            .push(eclipse.centre.map_or("-".into(), |(latitude, longitude)| format!("{latitude:.1},{longitude:.1}"))),
    }
    cells
}

fn record(scene: &Scene, Found { star, caster, receiver, eclipse }: &Found) -> Value {
    let utc = |at: f64| -> String { format!("{}Z", time::civil(at)) };
    let end = |span: Option<[f64; 2]>, which: usize| -> Option<String> { span.map(|span| utc(span[which])) };
    let mut record = json!({
        "star": scene.name(*star), "caster": scene.name(*caster), "receiver": scene.name(*receiver),
        "kind": eclipse.kind.name(),
        "start": utc(eclipse.start), "end": utc(eclipse.end),
        "greatest": utc(eclipse.greatest), "greatest_tt": time::civil(time::terrestrial(eclipse.greatest)).to_string(),
        "axis_start": end(eclipse.axis, 0), "axis_end": end(eclipse.axis, 1),
        "total_start": end(eclipse.total, 0), "total_end": end(eclipse.total, 1),
        "latitude_deg": eclipse.centre.map(|centre| centre.0), "longitude_deg": eclipse.centre.map(|centre| centre.1),
    });
    if let Some((obscuration, altitude)) = eclipse.local {
        (record["obscuration"], record["altitude_deg"]) = (obscuration.into(), altitude.into());
    }
    record
}
