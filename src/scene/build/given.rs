//! Courses that a file gives: a satellite's elements, or a track.

use std::{collections::HashMap, sync::Arc};

use hecs::Entity;

use super::named::{Checked, refuse};
use crate::{
    io::{
        asset::Asset,
        loader::Loader,
        orbits::{catalogue::Catalogue, tracks::read_track},
        scene_file::tables::BodyEntry,
    },
    scene::{motion::Course, world::Scene},
    sky::gaps::Gaps,
};

/// The files of elements that were read, since a constellation takes all its satellites from one.
#[derive(Default)]
pub struct Catalogues(HashMap<String, Catalogue>);

/// The course of a body that has `elements` or a `track`.
pub fn given_course(
    table: &BodyEntry,
    scene: &Scene,
    parent: Option<Entity>,
    catalogues: &mut Catalogues,
    loader: &mut Loader,
) -> Checked<Option<(Course, Gaps)>> {
    let ephemeris = parent.and_then(|parent| scene.ephemeris_of(parent));
    match (&table.elements, &table.track) {
        (None, _) if table.satellite.is_some() => refuse("satellite", "satellite needs elements"),
        (Some(_), _) if ephemeris != Some("earth") => refuse(
            "elements",
            "elements need the real Earth as the parent: write extends = \"solar-system\", and parent = \"Earth\"",
        ),
        (Some(name), _) => {
            let at_key = |problem: String| ("elements", problem);
            if !catalogues.0.contains_key(name) {
                catalogues.0.insert(name.clone(), Catalogue::read(&Asset(name.into()), loader).map_err(at_key)?);
            }
            let wanted = table.satellite.as_ref().map(|wanted| &*wanted.0);
            let (satellite, gaps) = catalogues.0[name].satellite(wanted).map_err(at_key)?;
            Ok(Some((Course::Satellite(Arc::new(satellite)), gaps)))
        }
        (None, Some(name)) => {
            let centres: Vec<String> =
                parent.map(|parent| scene.name(parent)).into_iter().chain(ephemeris.map(String::from)).collect();
            let (track, gaps) =
                read_track(&Asset(name.into()), &centres, scene.epoch, loader).map_err(|problem| ("track", problem))?;
            Ok(Some((Course::Track(Arc::new(track)), gaps)))
        }
        (None, None) => Ok(None),
    }
}
