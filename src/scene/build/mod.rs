//! From a scene file's tables to entities. Every check that needs more than one value is in this folder.

mod aims;
mod air;
mod bodies;
mod course;
mod given;
mod inherit;
mod named;
mod orbit;
mod rings;
mod surface;
mod terrain;
mod views;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use antumbra::Settings;

use self::{
    bodies::spawn_all,
    named::{Entry, Named},
    views::view,
};
use super::world::Scene;
use crate::{
    failure::Result,
    io::{
        loader::Loader,
        scene_file::{
            migration::{FORMAT, migrate},
            source::Source,
            tables::{BodyEntry, ViewEntry},
        },
    },
    sky::{
        LIGHT_KM_S,
        time::{self, Moment},
    },
};

const MOST_BODIES: usize = 1_000_000;
/// Years, Julian dates, and dates without their hyphens.
const LOOK_LIKE_DATES: [std::ops::Range<f64>; 3] = [1900.0..2200.0, 2.41e6..2.49e6, 1.9e7..2.2e7];

fn not_a_date(seconds: f64, epoch: f64) -> String {
    let [from, to] = [epoch, epoch + seconds].map(time::readable);
    format!(
        "a bare number is not a year or a Julian date: this is {seconds} seconds after {from}, so {to}. Write a date, like 2024-04-08"
    )
}

impl Scene {
    /// A scene file, or the built-in solar system.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        Self::build(&path.map_or_else(|| Ok(Source::built_in()), Source::open)?)
    }

    /// The scene that a file at `path` would hold with this text.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        Self::build(&Source::new(path.into(), text))
    }

    fn build(source: &Source) -> Result<Self> {
        let (file, base) = (source.parse()?, Source::built_in());
        let inherited = file.extends.map(|_| base.parse()).transpose()?;
        let mut scene = Self::new(0.0, Settings::default());
        let (mut bodies, mut views) = (Named::<BodyEntry>::new(), Named::<ViewEntry>::new());
        let (mut own_view, mut files) = (None, HashSet::<PathBuf>::new());
        for (source, file) in inherited.map(|file| (&base, file)).into_iter().chain([(source, file)]) {
            if let Some(epoch) = &file.epoch {
                let before = scene.epoch;
                scene.epoch = epoch.get_ref().0.resolve(before);
                if let Moment::AfterEpoch(seconds) = epoch.get_ref().0 {
                    scene.warnings.push(source.fail(epoch.span().start, not_a_date(seconds, before)).to_string());
                }
            }
            scene.settings.light_speed =
                file.light_time.map_or(scene.settings.light_speed, |on| on.then_some(LIGHT_KM_S));
            if let Some(shadows) = &file.shadows {
                let (settings, table) = (&mut scene.settings, shadows.get_ref());
                settings.atlas_bytes =
                    table.atlas_mib.map_or(settings.atlas_bytes, |mib| (mib.0 * 1_048_576.0).max(1.0) as u64);
                settings.period = table.period_s.map_or(settings.period, |period| period.0);
                settings.error_budget = table.error_budget.map_or(settings.error_budget, |budget| budget.0);
                antumbra::Controller::new(*settings).map_err(|error| source.fail(shadows.span().start, error))?;
            }
            let belts = file.belt.iter().map(|belt| (belt.get_ref().count as usize, belt.span().start));
            let crowds =
                belts.chain(file.fleet.iter().map(|fleet| (fleet.get_ref().count as usize, fleet.span().start)));
            let count = file.body.len() + crowds.clone().map(|crowd| crowd.0).sum::<usize>();
            if count > MOST_BODIES {
                let at = crowds.max().map_or(0, |largest| largest.1);
                return Err(source.fail_at_key(
                    at,
                    "count",
                    format!("a scene may have at most {MOST_BODIES} bodies, and this has {count}"),
                ));
            }
            let written = file.body.into_iter().map(|body| (body.span().start, body.into_inner()));
            let generated =
                file.belt.iter().flat_map(|belt| belt.get_ref().bodies().map(|body| (belt.span().start, body)));
            let ships =
                file.fleet.iter().flat_map(|fleet| fleet.get_ref().bodies().map(|body| (fleet.span().start, body)));
            for (start, mut table) in written.chain(generated).chain(ships) {
                let names = [
                    &mut table.elements,
                    &mut table.track,
                    &mut table.mesh,
                    &mut table.tile_map,
                    &mut table.cutout,
                    &mut table.colour_map,
                    &mut table.night_map,
                    &mut table.height_map,
                ];
                let more = table
                    .lamp
                    .iter_mut()
                    .flat_map(|lamps| lamps.all_mut())
                    .flat_map(|lamp| &mut lamp.shape)
                    .chain(table.terrain.iter_mut().flat_map(|terrain| &mut terrain.image))
                    .chain(table.ring_profile.iter_mut().map(|profile| &mut profile.image));
                names.into_iter().flatten().chain(more).filter(|name| *name != "none").for_each(|name| {
                    *name = source.resolve(name);
                    files.insert(name.clone().into());
                });
                let merged = bodies.add(table.name.take(), Entry { table, source, start })?;
                migrate(merged, file.format.unwrap_or(FORMAT));
            }
            own_view = file.view.first().and_then(|view| view.get_ref().name.clone());
            for (start, mut table) in file.view.into_iter().map(|view| (view.span().start, view.into_inner())) {
                views.add(table.name.take(), Entry { table, source, start })?;
            }
        }
        if bodies.entries.is_empty() {
            return Err(source.fail(0, "the scene has no [[body]]"));
        }

        scene.time = scene.epoch;
        let mut loader = Loader::default();
        let entities = spawn_all(&mut scene, &bodies, &mut loader)?;
        files.extend(loader.files.into_iter().chain((!source.is_built_in).then(|| source.path.clone())));
        scene.files = files;
        scene.warnings.extend(loader.warnings);
        if scene.stars.is_empty() {
            let hint = "no body is a star, so only lamps give light; add star = {} to one";
            scene.warnings.push(format!("{}: {hint}", source.path.display()));
        }
        for (entry, name) in views.entries.iter().zip(&views.names) {
            scene.views.push(view(entry, name, &bodies, &entities, scene.epoch)?);
            if let Some(Moment::AfterEpoch(seconds)) = entry.table.time.map(|time| time.0)
                && seconds.fract() == 0.0
                && LOOK_LIKE_DATES.iter().any(|range| range.contains(&seconds))
            {
                scene.warnings.push(entry.fail("time", not_a_date(seconds, scene.epoch)).to_string());
            }
        }
        // The first view opens, and that is the user's own.
        if let Some(&first) = own_view.and_then(|name| views.places.get(&name.trim().to_lowercase())) {
            scene.views[..=first].rotate_right(1);
        }

        Ok(scene)
    }
}
