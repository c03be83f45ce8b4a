//! From a view's table to a view.

use glam::DVec3;
use toml::Spanned;

use super::{
    bodies::Spawned,
    named::{Entry, Named},
};
use crate::{
    failure::Result,
    io::scene_file::{
        tables::{BodyEntry, KeyEntry, ViewEntry},
        values::Point,
    },
    scene::{
        playback::time_spline,
        view::{Aim, EYE_HEIGHT, HelmStart, Key, View, Viewpoint},
    },
    sky::time::{Moment, clamp},
};

const MOST_KEYS: usize = 10_000;
/// In seconds, between two keys.
const LEAST_APART: f64 = 1e-3;

/// The scene's bodies, by their tables.
#[derive(Clone, Copy)]
struct Cast<'a> {
    tables: &'a Named<'a, BodyEntry>,
    entities: &'a [Spawned],
}

impl Cast<'_> {
    fn find<T>(&self, entry: &Entry<T>, key: &str, name: &str) -> Result<Spawned> {
        Ok(self.entities[self.tables.find(entry, key, name)?])
    }

    fn aim<T>(&self, entry: &Entry<T>, point: Option<Point>, name: Option<&str>) -> Result<Option<Aim>> {
        match (point, name) {
            (Some(_), Some(_)) => Err(entry.fail("look_at", "give either look_at or look_at_km")),
            (_, Some(name)) => Ok(Some(Aim::Body(self.find(entry, "look_at", name)?.shown))),
            (point, None) => Ok(point.map(|point| Aim::Point(point.0))),
        }
    }
}

fn keys(view: &Entry<ViewEntry>, tables: &[Spanned<KeyEntry>], cast: Cast, epoch: f64) -> Result<Vec<Key>> {
    let mut keys: Vec<Key> = Vec::new();
    for written in tables {
        let (table, entry) = (written.get_ref(), Entry { table: (), source: view.source, start: written.span().start });
        let after =
            table.after_s.ok_or_else(|| entry.fail("after_s", "a key needs after_s, its seconds into the shot"))?.0;
        if let Some(last) = keys.last().filter(|last| after < last.after + LEAST_APART) {
            return Err(entry.fail("after_s", format!("after_s must rise, and the key before has {}", last.after)));
        }
        if keys.len() == MOST_KEYS {
            return Err(entry.fail("after_s", format!("a view may have at most {MOST_KEYS} keys")));
        }
        keys.push(Key {
            after,
            eye: table.eye_km.map(|eye| eye.0),
            aim: cast.aim(&entry, table.look_at_km, table.look_at.as_deref())?,
            up: table.up.map(|up| up.0),
            fov_deg: table.fov_deg.map(|fov| fov.0),
            exposure: table.exposure.map(|stops| stops.0),
            time: table.time.map(|time| time.0.resolve(epoch)),
        });
    }
    Ok(keys)
}

/// Makes a view and its keys start alike: with the first key's value, or else the view's, or else the next key's.
fn agree<T: Copy>(own: &mut Option<T>, keys: &mut [Key], channel: fn(&mut Key) -> &mut Option<T>) {
    if let Some(next) = keys.iter_mut().find_map(|key| *channel(key)) {
        *own = Some(*channel(&mut keys[0]).get_or_insert(own.unwrap_or(next)));
    }
}

fn start_at_first_key(view: &mut View, epoch: f64) {
    let mut eye = if let Viewpoint::At(eye) = view.viewpoint { Some(eye) } else { None };
    agree(&mut eye, &mut view.keys, |key| &mut key.eye);
    view.viewpoint = eye.map_or(view.viewpoint, Viewpoint::At);
    agree(&mut view.aim, &mut view.keys, |key| &mut key.aim);
    agree(&mut view.up, &mut view.keys, |key| &mut key.up);
    agree(&mut view.fov_deg, &mut view.keys, |key| &mut key.fov_deg);
    agree(&mut view.exposure, &mut view.keys, |key| &mut key.exposure);
    if view.keys.iter().any(|key| key.time.is_some()) {
        view.keys[0].time = view.keys[0].time.or(view.time.map(|time| time.resolve(epoch)));
        view.time = Some(Moment::At(clamp(time_spline(&view.keys).at(0.0).x)));
    }
}

pub fn view(
    entry: &Entry<ViewEntry>,
    name: &str,
    tables: &Named<BodyEntry>,
    entities: &[Spawned],
    epoch: f64,
) -> Result<View> {
    let (table, cast) = (&entry.table, Cast { tables, entities });
    let target =
        cast.find(entry, "target", table.target.as_ref().ok_or_else(|| entry.fail("name", "a view needs a target"))?)?;
    let viewpoint = match (table.eye_km, table.latitude_deg, table.longitude_deg, table.height_km) {
        (None, None, None, None) if table.helm.is_some() => Viewpoint::Chase,
        (None, None, None, None) => Viewpoint::Framed,
        (Some(eye), None, None, None) => Viewpoint::At(eye.0),
        (None, Some(latitude), Some(longitude), height) => Viewpoint::Ground {
            latitude: latitude.0,
            longitude: longitude.0,
            height: height.map_or(EYE_HEIGHT, |height| height.0),
        },
        _ => return Err(entry.fail("eye_km", "a view takes either eye_km, or both latitude_deg and longitude_deg")),
    };
    let keys = keys(entry, table.key.as_deref().unwrap_or_default(), cast, epoch)?;
    let helm = table.helm.as_ref().map(|helm| -> Result<HelmStart> {
        let destination = helm.destination.as_ref().map(|name| cast.find(entry, "helm", name)).transpose()?;
        let problem =
            match tables.entries[tables.find(entry, "target", table.target.as_deref().unwrap_or_default())?].table {
                BodyEntry { mesh: None, tiles: None, tile_map: None, cutout: None, .. } => "its target must be a ship",
                _ if !keys.is_empty() => "it can have no keys",
                _ if helm.from_km.is_some() && destination.is_none() => "from_km needs a destination",
                _ => {
                    let destination = destination.map(|destination| destination.shown);
                    return Ok(HelmStart { destination, from: helm.from_km.map(|from| from.0) });
                }
            };
        Err(entry.fail("helm", format!("for a view at the helm, {problem}")))
    });
    let has_points = table.eye_km.or(table.look_at_km).is_some()
        || keys.iter().any(|key| key.eye.is_some() || matches!(key.aim, Some(Aim::Point(_))));
    let mut view = View {
        name: name.into(),
        caption: table.caption.clone(),
        target: if has_points && helm.is_none() { target.origin } else { target.shown },
        viewpoint,
        aim: cast.aim(entry, table.look_at_km, table.look_at.as_deref())?,
        up: table.up.map(|up| up.0),
        fov_deg: table.fov_deg.map(|fov| fov.0),
        time: table.time.map(|time| time.0),
        exposure: table.exposure.map(|stops| stops.0),
        with: table.with.clone().unwrap_or_default(),
        without: table.without.clone().unwrap_or_default(),
        lesson: table.lesson.clone(),
        panel: table.panel,
        keys,
        helm: helm.transpose()?,
    };
    start_at_first_key(&mut view, epoch);
    match (view.viewpoint, view.aim.unwrap_or(Aim::Point(DVec3::ZERO))) {
        (Viewpoint::At(eye), Aim::Point(point)) if eye == point => {
            Err(entry.fail("eye_km", "the eye is at the point that it looks at"))
        }
        _ => Ok(view),
    }
}
