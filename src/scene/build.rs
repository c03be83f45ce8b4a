//! From a scene file's tables to entities. Every check that needs more than one value is here or in `spawn`.

mod spawn;

use std::{collections::HashMap, path::Path};

use super::{
    Scene,
    camera::{Aim, EYE_HEIGHT, Stance, View},
    file::{BodyEntry, Merge, ViewEntry},
    source::Source,
};
use crate::failure::{Failure, Result, suggest};

const MOST_BODIES: usize = 1_000_000;
const DEEPEST_PARENT: usize = 64;

/// A table, and where it was last written.
struct Entry<'a, T> {
    table: T,
    source: &'a Source,
    start: usize,
}

impl<T> Entry<'_, T> {
    fn fail(&self, key: &str, message: impl std::fmt::Display) -> Failure {
        self.source.fail_at_key(self.start, key, message)
    }
}

/// Tables by name. One from a later file changes the one of the same name.
struct Named<'a, T> {
    entries: Vec<Entry<'a, T>>,
    names: Vec<String>,
    places: HashMap<String, usize>,
}

impl<'a, T: Merge> Named<'a, T> {
    fn new() -> Self {
        Self { entries: Vec::new(), names: Vec::new(), places: HashMap::new() }
    }

    fn add(&mut self, name: Option<String>, entry: Entry<'a, T>) -> Result<()> {
        let name =
            name.filter(|name| !name.trim().is_empty()).ok_or_else(|| entry.fail("name", "this table needs a name"))?;
        let place = *self.places.entry(name.trim().to_lowercase()).or_insert(self.entries.len());
        match self.entries.get_mut(place) {
            Some(old) if std::ptr::eq(old.source, entry.source) => {
                return Err(entry.fail("name", format!("the name {name:?} is used twice (letter case does not count)")));
            }
            Some(old) => {
                old.table.merge(entry.table);
                (old.source, old.start) = (entry.source, entry.start);
            }
            None => {
                self.entries.push(entry);
                self.names.push(name.trim().into());
            }
        }
        Ok(())
    }

    /// The place of the table that `key` of `entry` names.
    fn find<U>(&self, entry: &Entry<U>, key: &str, name: &str) -> Result<usize> {
        let hint = || -> String { suggest(name, self.names.iter().map(String::as_str)) };
        self.places
            .get(&name.trim().to_lowercase())
            .copied()
            .ok_or_else(|| entry.fail(key, format!("no body is named {name:?}; {}", hint())))
    }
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
        let mut scene = Self {
            world: hecs::World::new(),
            entities: Vec::new(),
            bodies: Vec::new(),
            stars: Vec::new(),
            lineage: Vec::new(),
            views: Vec::new(),
            epoch: 0.0,
            time: 0.0,
            settings: antumbra::Settings::default(),
            real: false,
        };
        let (mut bodies, mut views) = (Named::<BodyEntry>::new(), Named::<ViewEntry>::new());
        let mut own_view = None;
        for (source, file) in inherited.map(|file| (&base, file)).into_iter().chain([(source, file)]) {
            scene.epoch = file.epoch.map_or(scene.epoch, |epoch| epoch.0.resolve(scene.epoch));
            scene.settings.light_speed = file.light_time.map_or(scene.settings.light_speed, Self::light_speed);
            if let Some(shadows) = &file.shadows {
                let (settings, table) = (&mut scene.settings, shadows.get_ref());
                settings.atlas_bytes = table.atlas_mib.map_or(settings.atlas_bytes, |mib| (mib.0 * 1_048_576.0) as u64);
                settings.period = table.period_s.map_or(settings.period, |period| period.0);
                settings.error_budget = table.error_budget.map_or(settings.error_budget, |budget| budget.0);
                antumbra::Controller::new(*settings).map_err(|error| source.fail(shadows.span().start, error))?;
            }
            let count = file.body.len() + file.belt.iter().map(|belt| belt.get_ref().count as usize).sum::<usize>();
            if count > MOST_BODIES {
                let at = file.belt.last().map_or(0, |belt| belt.span().start);
                return Err(source.fail_at_key(
                    at,
                    "count",
                    format!("a scene may have at most {MOST_BODIES} bodies, and this has {count}"),
                ));
            }
            let written = file.body.into_iter().map(|body| (body.span().start, body.into_inner()));
            let generated =
                file.belt.iter().flat_map(|belt| belt.get_ref().bodies().map(|body| (belt.span().start, body)));
            for (start, mut table) in written.chain(generated) {
                let names = [
                    &mut table.mesh,
                    &mut table.tile_map,
                    &mut table.cutout,
                    &mut table.colour_map,
                    &mut table.height_map,
                ];
                let more = table
                    .lamp
                    .iter_mut()
                    .flat_map(|lamp| &mut lamp.shape)
                    .chain(table.ring_profile.iter_mut().map(|profile| &mut profile.image));
                names.into_iter().flatten().chain(more).for_each(|name| *name = source.resolve(name));
                bodies.add(table.name.take(), Entry { table, source, start })?;
            }
            own_view = file.view.first().and_then(|view| view.get_ref().name.clone());
            for (start, mut table) in file.view.into_iter().map(|view| (view.span().start, view.into_inner())) {
                views.add(table.name.take(), Entry { table, source, start })?;
            }
        }
        if bodies.entries.is_empty() {
            return Err(source.fail(0, "the scene has no [[body]]"));
        }

        spawn::all(&mut scene, &bodies)?;
        for (entry, name) in views.entries.iter().zip(&views.names) {
            scene.views.push(view(entry, name, &bodies)?);
        }
        // The first view opens, and that is the user's own.
        if let Some(&first) = own_view.and_then(|name| views.places.get(&name.trim().to_lowercase())) {
            scene.views[..=first].rotate_right(1);
        }
        scene.advance(scene.epoch);
        Ok(scene)
    }
}

/// Each body's parent, and the bodies in an order that has parents first.
fn hierarchy(bodies: &Named<BodyEntry>) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
    let parent = |entry: &Entry<BodyEntry>| {
        entry.table.parent.as_ref().map(|name| bodies.find(entry, "parent", name)).transpose()
    };
    let parents = bodies.entries.iter().map(parent).collect::<Result<Vec<Option<usize>>>>()?;
    let ancestors =
        |index: usize| std::iter::successors(parents[index], |&above| parents[above]).take(DEEPEST_PARENT + 1);
    let depths: Vec<usize> = (0..parents.len()).map(|index| ancestors(index).count()).collect();
    if let Some(deep) = depths.iter().position(|&depth| depth > DEEPEST_PARENT) {
        let looped =
            ancestors(deep).find_map(|index| Some((index, ancestors(index).position(|above| above == index)?)));
        return Err(match looped {
            Some((index, length)) => {
                let names: Vec<&str> = [index]
                    .into_iter()
                    .chain(ancestors(index).take(length + 1))
                    .map(|index| &*bodies.names[index])
                    .collect();
                bodies.entries[index].fail("parent", format!("the parents form a cycle: {}", names.join(" → ")))
            }
            None => bodies.entries[deep].fail("parent", format!("parents may be nested at most {DEEPEST_PARENT} deep")),
        });
    }
    let mut order: Vec<usize> = (0..parents.len()).collect();
    order.sort_by_key(|&index| depths[index]);
    Ok((parents, order))
}

fn view(entry: &Entry<ViewEntry>, name: &str, bodies: &Named<BodyEntry>) -> Result<View> {
    let table = &entry.table;
    let target = bodies.find(
        entry,
        "target",
        table.target.as_ref().ok_or_else(|| entry.fail("name", "a view needs a target"))?,
    )?;
    let stance = match (table.eye_km, table.latitude_deg, table.longitude_deg, table.height_km) {
        (None, None, None, None) => Stance::Framed,
        (Some(eye), None, None, None) => Stance::At(eye.0),
        (None, Some(latitude), Some(longitude), height) => Stance::Ground {
            latitude: latitude.0,
            longitude: longitude.0,
            height: height.map_or(EYE_HEIGHT, |height| height.0),
        },
        _ => return Err(entry.fail("eye_km", "a view takes either eye_km, or both latitude_deg and longitude_deg")),
    };
    let aim = match (table.look_at_km, &table.look_at) {
        (Some(_), Some(_)) => return Err(entry.fail("look_at", "a view takes either look_at or look_at_km")),
        (_, Some(name)) => Some(Aim::Body(bodies.find(entry, "look_at", name)?)),
        (point, None) => point.map(|point| Aim::Point(point.0)),
    };
    if matches!((stance, aim.unwrap_or(Aim::Point(glam::DVec3::ZERO))), (Stance::At(eye), Aim::Point(point)) if eye == point)
    {
        return Err(entry.fail("eye_km", "the eye is at the point that it looks at"));
    }
    Ok(View {
        name: name.into(),
        caption: table.caption.clone(),
        target,
        stance,
        aim,
        up: table.up.map(|up| up.0),
        fov_deg: table.fov_deg.map(|fov| fov.0),
        time: table.time.map(|time| time.0),
        exposure: table.exposure.map(|stops| stops.0),
    })
}
