//! `antumbra eclipses`.

use std::path::PathBuf;

use hecs::Entity;
use serde_json::Value;

use super::{
    options::{check_times, note_dates, site_on},
    output,
    records::record,
};
use crate::{
    failure::{Result, printable},
    io::place::Place,
    scene::{
        eclipses::{Found, Query},
        world::Scene,
    },
    sky::{
        time::{self, DAY, Moment, YEAR},
        zone::Zone,
    },
};

#[derive(clap::Args)]
pub struct EclipsesOptions {
    /// A scene file [default: the solar system]
    scene: Option<PathBuf>,
    /// The body that is shaded [default: the caster's planet and moons, or Earth and Moon]
    #[arg(long, value_name = "BODY")]
    receiver: Option<String>,
    /// The body that shades it [default: any that can]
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
    /// What one place on the receiver, or on Earth, sees: a town, or latitude and longitude
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    at: Option<Place>,
    /// The time zone of the days and of the table's times, like Asia/Tokyo, -5 or +05:30 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// Print JSON, always in UTC
    #[arg(long)]
    json: bool,
}

pub fn run(options: &EclipsesOptions) -> Result<()> {
    let scene = super::options::load(options.scene.as_deref())?;
    let find = |name: Option<&str>| -> Result<Option<Entity>> { name.map(|name| scene.find(name)).transpose() };
    let zone = options.zone.clone().unwrap_or(Zone::UTC);
    let receiver = find(options.receiver.as_deref().or(options.at.as_ref().map(|_| "Earth")))?;
    let at = options.at.as_ref().zip(receiver).map(|(place, body)| site_on(&scene, body, place)).transpose()?;
    let (caster, seen_from) = (find(options.caster.as_deref())?, find(options.seen_from.as_deref())?);
    let named: Vec<Entity> = receiver.into_iter().chain(caster).collect();
    let own = named.iter().find_map(|&body| scene.own_times(body));
    let usual = own.map_or(if scene.real { time::now() } else { scene.epoch }, |own| own[0]);
    let from = options.from.map_or(usual, |from| zone.start(from, scene.epoch));
    let usual = own.map_or(from + YEAR * if options.at.is_some() { 10.0 } else { 1.0 }, |own| {
        if from < own[1] { own[1] } else { from + DAY }
    });
    let to = options.to.map_or(time::clamp(usual), |to| zone.end(to, scene.epoch));
    check_times(&scene, &named, [from, to])?;
    let query = Query { receiver, caster, from, to, seen_from, at, ground: None };
    scene.check(&query)?;
    note_dates(&scene, &[from, to - 1.0], &zone);
    let found = scene.eclipses_touching(&query, output::progress())?;
    if options.json {
        return output::print_json(&found.iter().map(|found| record(&scene, found)).collect::<Vec<Value>>());
    }
    if found.is_empty() {
        output::note(&format!("no eclipses from {} to {} {}", zone.readable(from), zone.readable(to), zone.name()));
        return Ok(());
    }
    let greatest = format!("greatest ({})", zone.name());
    let star: &[&str] = if scene.stars.len() > 1 { &["star"] } else { &[] };
    let last: &[&str] = if at.is_some() { &["covered", "altitude"] } else { &["axis at", "magnitude"] };
    let middle = ["caster", "receiver", "start", "core from", "core to", "end", "core lasts"];
    let rows: Vec<Vec<String>> = found.iter().map(|found| row(&scene, found, &zone)).collect();
    output::print_table(&[&[&greatest, "kind"], star, &middle, last].concat(), &rows)?;
    if rows.iter().any(|row| row[0].ends_with('*') || row[row.len() - 7..].iter().any(|cell| cell.ends_with('*'))) {
        output::print(b"* below the horizon\n")?;
    }
    Ok(())
}

fn row(scene: &Scene, Found { star, caster, receiver, eclipse, .. }: &Found, zone: &Zone) -> Vec<String> {
    let mark = |at: f64| -> &str {
        let up = eclipse.local.as_ref().is_none_or(|seen| seen.up.iter().any(|&[from, to]| (from..=to).contains(&at)));
        if up { "" } else { "*" }
    };
    let clock = |at: f64| -> String {
        let (second, tenth) = time::with_tenths(at, eclipse.is_brief());
        format!("{}{tenth}{}", zone.civil(second).time(), mark(at))
    };
    let core = eclipse.core();
    let mut cells = vec![zone.readable(eclipse.greatest) + mark(eclipse.greatest), eclipse.kind.name()];
    let bodies = [star, caster, receiver].into_iter().skip(usize::from(scene.stars.len() < 2));
    cells.extend(bodies.map(|&body| printable(&scene.name(body))));
    cells.extend(
        [Some(eclipse.start), core.map(|core| core[0]), core.map(|core| core[1]), Some(eclipse.end)]
            .map(|at| at.map_or("-".into(), clock)),
    );
    cells.push(core.map_or("-".into(), |[from, to]| time::span(to - from)));
    cells.extend(match &eclipse.local {
        Some(seen) => {
            [format!("{:.1}%", (seen.obscuration * 1e3).floor() / 10.0), format!("{:.0}°", seen.altitude_at_greatest)]
        }
        None => [
            eclipse.centre.map_or("-".into(), |(latitude, longitude)| format!("{latitude:.1},{longitude:.1}")),
            eclipse.stated_magnitude().map_or("-".into(), |magnitude| format!("{magnitude:.3}")),
        ],
    });
    cells
}
