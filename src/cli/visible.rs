//! `antumbra visible`.

use serde_json::Value;

use super::{
    options::{note_dates, site_on},
    output,
    records::{record, utc},
};
use crate::{
    failure::{Failure, Result},
    io::place::Place,
    scene::{
        circumstances::{Circumstances, Contact, Event},
        eclipses::{Found, Query},
        world::Scene,
    },
    sky::{
        delta_t,
        time::{self, DAY, Moment, YEAR},
        zone::Zone,
    },
};

/// Lines are broken before this many characters.
const WIDTH: usize = 100;

#[derive(clap::Args)]
pub struct VisibleOptions {
    /// A town, like Cadiz or "Paris, US", or latitude and longitude, like 32.78,-96.80
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    at: Place,
    /// Where the search starts [default: today]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// Where it ends; a date alone includes that day [default: ten years on, or 30 days for a planet]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    to: Option<Moment>,
    /// The time zone of the days and the times, like Europe/Madrid [default: the place's]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// A planet, for its moons' shadows on it; or Earth or Moon, for only their eclipses
    #[arg(long, value_name = "BODY")]
    receiver: Option<String>,
    /// Print JSON, always in UTC
    #[arg(long)]
    json: bool,
}

pub fn run(options: &VisibleOptions) -> Result<()> {
    let (scene, zone) = (Scene::load(None)?, options.zone.clone().unwrap_or_else(|| options.at.zone()));
    let (earth, receiver) =
        (scene.find("Earth")?, options.receiver.as_deref().map(|name| scene.find(name)).transpose()?);
    let planet = receiver.filter(|&body| body != earth && scene.parent(body) != Some(earth));
    if receiver.is_some_and(|body| scene.ephemeris_of(body).is_none())
        || planet.is_some_and(|body| scene.parent(body) != scene.parent(earth))
    {
        return Err(Failure::Input(
            "--receiver takes a planet or the Moon; for other bodies, use `eclipses --seen-from Earth`".into(),
        ));
    }
    let today = zone.civil(time::now()).date().to_string().parse().map_err(Failure::Other)?;
    let from = zone.start(options.from.unwrap_or(today), scene.epoch);
    let usual = time::clamp(from + if planet.is_some() { 30.0 * DAY } else { 10.0 * YEAR });
    let to = options.to.map_or(usual, |to| zone.end(to, scene.epoch));
    let at = Some(site_on(&scene, earth, &options.at)?);
    let query = Query { receiver, from, to, at, ground: Some(earth), ..Query::default() };
    scene.check(&query)?;
    note_dates(&scene, &[from, to - 1.0], &zone);

    let found = scene.eclipses(&query, output::progress())?;
    let told = found.iter().filter_map(|found| Some((found, scene.account(found, &zone)?)));
    if options.json {
        return output::print_json(
            &told.filter_map(|(found, account)| entry(&scene, found, &account)).collect::<Vec<Value>>(),
        );
    }
    let days = [(from, from), (to, to - 1.0)].map(|(time, within)| match zone.civil(time).time() {
        clock if clock == jiff::civil::Time::midnight() || options.to.is_none() && time == to => {
            zone.civil(within).date().to_string()
        }
        _ => zone.readable(time),
    });
    let mut text = format!("{}, from {} to {}. Times are {}.\n", options.at.title(), days[0], days[1], zone.name());
    let mut unseen = None;
    for (found, account) in told {
        text += &paragraph(found, &account, &zone);
        if account.contacts.iter().any(|contact| !contact.seen) {
            unseen = Some(if account.event == Event::ShadowTransit {
                "below the horizon, or by day"
            } else {
                "below the horizon"
            });
        }
    }
    text += &unseen.map_or(String::new(), |why| format!("\n* {why}\n"));
    if found.is_empty() {
        text += "\nNothing can be seen from there in that time.\n";
    }
    if found.iter().any(|found| found.watched == found.star) {
        text += "\nLook at the Sun only through a solar filter, except during totality.\n";
    }
    output::print(text.as_bytes())
}

fn entry(scene: &Scene, found: &Found, account: &Circumstances) -> Option<Value> {
    let (mut entry, seen) = (record(scene, found), found.eclipse.local.as_ref()?);
    (entry["event"], entry["best"]) = (account.event.name().into(), utc(seen.best).into());
    for (key, degrees) in
        [("altitude_deg", seen.altitude), ("azimuth_deg", seen.azimuth), ("sun_altitude_deg", seen.star_altitude)]
    {
        entry[key] = degrees.into();
    }
    Some(entry)
}

/// Indented lines, broken only between the pieces.
fn wrapped(pieces: impl Iterator<Item = String>, gap: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut().filter(|line| line.chars().count() + gap.len() + piece.chars().count() < WIDTH) {
            Some(line) => *line += &format!("{gap}{piece}"),
            None => lines.push(format!("  {piece}")),
        }
    }
    lines.join("\n") + "\n"
}

fn paragraph(found: &Found, account: &Circumstances, zone: &Zone) -> String {
    let best = found.eclipse.best();
    let day = zone.civil(best);
    let julian = time::julian(day.date()).map_or(String::new(), |date| format!(" ({date} Julian)"));
    let contact = |Contact { what, time, seen }: &Contact| -> String {
        let at = zone.civil(*time);
        let other_day = if at.date() == day.date() { String::new() } else { at.strftime("%a ").to_string() };
        format!("{what} {other_day}{}{}", at.time(), if *seen { "" } else { "*" })
    };
    let doubt = Some(delta_t::uncertainty(best))
        .filter(|&seconds| seconds >= 1.0)
        .map_or(String::new(), |seconds| format!(" ±{seconds:.0} s"));
    let contacts = account.contacts.iter().map(contact).chain([format!("({}{doubt})", zone.label(best))]);
    let story = wrapped(account.story.split(' ').map(String::from), " ");
    format!("\n{}{julian}: {}\n{story}{}", day.strftime("%a %-d %b %Y"), account.title, wrapped(contacts, "   "))
}
