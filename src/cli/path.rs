//! `antumbra path`.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::{
    options::{note_dates, site_on, size},
    output,
};
use crate::{
    failure::{Failure, Result},
    io::{geojson, new_file::NewFile, path_map::PathMap, place::Place},
    scene::{
        eclipses::{EARTH_HORIZON, Found, Query},
        world::Scene,
    },
    sky::{
        eclipse::Kind,
        time::{self, DAY, Moment, YEAR},
        zone::Zone,
    },
};

#[derive(clap::Args)]
pub struct PathOptions {
    /// The day of a solar eclipse
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Moment,
    /// A .png map, a .geojson file, or - for GeoJSON on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draw the map closely around this town or these coordinates
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    at: Option<Place>,
    /// The map's size in pixels [default: 1600x1000]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
}

/// The eclipse on that day in any time zone.
fn eclipse_of(scene: &Scene, moment: Moment) -> Result<Found> {
    let noon = moment.resolve(scene.epoch) + if matches!(moment, Moment::Day(_)) { DAY / 2.0 } else { 0.0 };
    let (receiver, caster) = (Some(scene.find("Earth")?), Some(scene.find("Moon")?));
    let query = Query { receiver, caster, from: noon - 1.1 * DAY, to: noon + YEAR, ..Query::default() };
    note_dates(scene, &[noon], &Zone::UTC);
    match scene.eclipses(&query, |_| ())?.into_iter().next() {
        Some(found) if found.eclipse.greatest < noon + 1.1 * DAY => Ok(found),
        next => {
            let next = next.map_or(String::new(), |next| {
                format!("; the next is on {}", time::civil(next.eclipse.greatest).date())
            });
            Err(Failure::Input(format!("there is no solar eclipse on {}{next}", time::civil(noon).date())))
        }
    }
}

/// Whether the file is a map.
fn is_map(options: &PathOptions) -> Result<bool> {
    let ending = options.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match &*ending {
        "png" => Ok(true),
        _ if options.output != Path::new("-") && !["geojson", "json"].contains(&&*ending) => Err(Failure::Input(
            format!("cannot write {}: its name must end in .png or .geojson", options.output.display()),
        )),
        _ if options.at.is_some() || options.size.is_some() => {
            Err(Failure::Input("--at and --size are for a .png map".into()))
        }
        _ => Ok(false),
    }
}

pub fn run(options: &PathOptions) -> Result<()> {
    let (scene, is_map) = (Scene::load(None)?, is_map(options)?);
    let whole = eclipse_of(&scene, options.time)?;
    let Found { star, caster, receiver, eclipse, .. } = whole.clone();
    let site = options.at.as_ref().map(|place| site_on(&scene, receiver, place)).transpose()?;
    let file = (options.output != Path::new("-"))
        .then(|| output::stop_at_signals().and_then(|()| NewFile::create(&options.output)))
        .transpose()?;
    let (finder, radii) = (scene.finder(star, caster, receiver), scene.radii(receiver));
    let (swath, shadow) = (finder.swath(&eclipse), finder.0(eclipse.greatest));
    let greatest = radii * (shadow.to_body(shadow.strike(DVec3::ZERO).0) / radii).normalize();
    if swath.centre.is_empty() {
        output::note("note: the shadow's axis misses Earth, so this eclipse has no centre line");
    }
    let text = || -> String { geojson::path(radii, &eclipse, &swath, greatest).to_string() + "\n" };
    let file = match file {
        None => return output::print(text().as_bytes()),
        Some(file) if !is_map => return file.write_bytes(text().as_bytes()),
        Some(file) => file,
    };

    let every = if options.at.is_some() { 120.0 } else { 900.0 };
    let times = ((eclipse.start / every) as i64..=(eclipse.end / every) as i64).map(|step| step as f64 * every);
    let mark = |time: f64| -> Option<(DVec3, String)> {
        let (point, lasts) = finder.on_centre_line(time)?;
        Some((point, format!("{} UTC, {}", time::civil(time).strftime("%H:%M"), time::span(lasts))))
    };
    let seen = scene.as_seen(whole, &Query { at: site, ..Query::default() });
    let local = options.at.as_ref().map(|place| {
        let account = seen.and_then(|seen| scene.account(&seen, &place.zone()));
        format!(
            "{}: {}",
            place.title(),
            account.map_or("None of it can be seen from here.".into(), |account| account.story)
        )
    });
    let map = PathMap {
        local,
        title: format!(
            "The {} solar eclipse of {}",
            eclipse.kind.name(),
            time::civil(eclipse.greatest).strftime("%-d %B %Y")
        ),
        core: match eclipse.kind {
            Kind::Annular => "The ring",
            Kind::Hybrid => "Totality or the ring",
            _ => "Totality",
        },
        radii,
        swath: &swath,
        coverings: &finder.coverings(&eclipse, EARTH_HORIZON),
        greatest,
        marks: times.filter_map(mark).collect(),
        close: options.at.as_ref(),
    };
    file.write_image(&map.draw(options.size.unwrap_or([1600, 1000]))?, image::ImageFormat::Png)
}
