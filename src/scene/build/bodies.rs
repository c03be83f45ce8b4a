//! Makes an entity of each body's table.

use std::{collections::HashMap, sync::Arc};

use antumbra::{Mesh, Shape, Sheet, Star};
use glam::{DQuat, DVec3, Vec3};
use hecs::Entity;

use super::{
    aims::aim,
    air::atmosphere,
    course::{check_one_course, motion},
    given::{Catalogues, given_course},
    named::{Checked, Entry, Named, find_parents, refuse},
    orbit::inside_parent,
    rings::ring_system,
    surface::{globe_albedo, maps, reflectance},
    terrain::{heights, terrain},
};
use crate::{
    failure::Result,
    frame::{
        look::{Glow, Lamp},
        model::{Geometry, Model},
    },
    io::{
        asset::Asset,
        grid::Grid,
        loader::Loader,
        mesh::{read_mesh, triangles::from_cells},
        scene_file::tables::{Axis, BodyEntry, LampEntry},
        tmx,
    },
    scene::{
        blueprint::Blueprint,
        components::{Albedo, Casting, Fictional, Gravity, Note, Oblateness, Radii, Reflectance},
        motion::{Course, Mount},
        world::Scene,
    },
    sky::conic::GRAVITY,
};

/// Of orbits inside their parents, since a belt may have thousands.
const MOST_WARNINGS: usize = 5;
/// In kg / km³, between ice and rock.
const USUAL_DENSITY: f64 = 2e12;

/// Files that were read, so that each is read and traced once.
struct Files<'a> {
    meshes: HashMap<(String, Option<Axis>), (Geometry, Mesh)>,
    cutouts: HashMap<String, (Geometry, Sheet, usize)>,
    catalogues: Catalogues,
    loader: &'a mut Loader,
}

fn cached<K: std::hash::Hash + Eq, V: Clone>(
    cache: &mut HashMap<K, V>,
    key: K,
    read: impl FnOnce() -> std::result::Result<V, String>,
) -> std::result::Result<V, String> {
    if let Some(found) = cache.get(&key) {
        return Ok(found.clone());
    }
    Ok(cache.entry(key).or_insert(read()?).clone())
}

/// A table's entities. They are one, unless its mesh lies far from its own origin.
#[derive(Clone, Copy)]
pub struct Spawned {
    /// It moves as the table says. Its children and its lamps count from it.
    pub origin: Entity,
    /// It has the table's name and shape.
    pub shown: Entity,
}

pub fn spawn_all(scene: &mut Scene, bodies: &Named<BodyEntry>, loader: &mut Loader) -> Result<Vec<Spawned>> {
    let (parents, mut files) = (
        find_parents(bodies)?,
        Files { meshes: HashMap::new(), cutouts: HashMap::new(), catalogues: Catalogues::default(), loader },
    );
    let mut entities: Vec<Option<Spawned>> = vec![None; parents.len()];
    let mut buried = Vec::new();
    for first in 0..parents.len() {
        let lineage = std::iter::successors(Some(first), |&below| parents[below]);
        let missing: Vec<usize> = lineage.take_while(|&index| entities[index].is_none()).collect();
        for index in missing.into_iter().rev() {
            let (entry, name, parent) = (&bodies.entries[index], &bodies.names[index], parents[index]);
            let masses =
                [Some(index), parent].into_iter().flatten().filter_map(|index| bodies.entries[index].table.mass_kg);
            let parent = parent.and_then(|parent| entities[parent]).map(|parent| parent.origin);
            let spawned = spawn(scene, entry, name, parent, masses.map(|mass| mass.0).sum(), &mut files)
                .map_err(|(key, message)| entry.fail(key, format!("{name:?}: {message}")))?;
            buried.extend(inside_parent(scene, spawned.origin).map(|warning| (index, warning)));
            entities[index] = Some(spawned);
        }
    }
    for (index, warning) in buried.into_iter().take(MOST_WARNINGS) {
        let warning = bodies.entries[index].fail("orbit", format!("{:?}: {warning}", bodies.names[index]));
        scene.warnings.push(warning.to_string());
    }
    let entities: Vec<Spawned> = entities.into_iter().flatten().collect();
    let find = |name: &str| bodies.place(name).map(|place| entities[place].shown);
    for ((entry, name), spawned) in bodies.entries.iter().zip(&bodies.names).zip(&entities) {
        aim(scene, spawned.origin, &entry.table, find)
            .map_err(|(key, message)| entry.fail(key, format!("{name:?}: {message}")))?;
    }
    scene.advance(scene.epoch);
    Ok(entities)
}

/// `mass` is its own and its parent's.
fn spawn(
    scene: &mut Scene,
    entry: &Entry<BodyEntry>,
    name: &str,
    parent: Option<Entity>,
    mass: f64,
    files: &mut Files,
) -> Checked<Spawned> {
    let table = &entry.table;
    let mut blueprint = Blueprint { parent, ..Blueprint::new(name) };
    check_one_course(table)?;
    let (given, gaps) = given_course(table, scene, parent, &mut files.catalogues, files.loader)?.unzip();
    (blueprint.trajectory, blueprint.spin) = motion(table, scene, parent, mass, given)?;
    gaps.into_iter().for_each(|gaps| blueprint.add(gaps));
    furnish(table, &mut blueprint, files)?;
    weigh(table, &mut blueprint, scene);
    if entry.source.is_built_in && table.radius_km.is_none() && table.ephemeris.is_none() {
        blueprint.add(Fictional);
    }
    let (lamps, epoch) = (lamps(table, files.loader)?, scene.epoch);
    let mut add = |mut blueprint: Blueprint, lamps: Option<Arc<[Lamp]>>| -> Checked<Entity> {
        lamps.into_iter().for_each(|lamps| blueprint.add(lamps));
        scene.spawn(blueprint).map_err(|problem| (if table.star.is_some() { "star" } else { "name" }, problem))
    };

    let offset = blueprint.components.get::<&Model>().map_or(DVec3::ZERO, |model| model.geometry.origin * model.scale);
    if offset == DVec3::ZERO {
        return add(blueprint, lamps).map(|both| Spawned { origin: both, shown: both });
    }
    // A body is drawn and shaded about its centre, in f32. So the mesh is one of its own, mounted on its origin.
    let (trajectory, spin) = (std::mem::take(&mut blueprint.trajectory), std::mem::take(&mut blueprint.spin));
    let mount = Mount::new((trajectory.clone(), spin.clone()), offset, DQuat::IDENTITY, epoch);
    let origin = add(Blueprint { parent, trajectory, spin, ..Blueprint::new(&format!("{name}'s origin")) }, lamps)?;
    blueprint.trajectory.course = Course::Mounted(Arc::new(mount));
    Ok(Spawned { origin, shown: add(Blueprint { parent: Some(origin), ..blueprint }, None)? })
}

/// Gives a body its gravity. A globe without a mass has the one that its first orbit shows, or else a guess.
fn weigh(table: &BodyEntry, entity: &mut Blueprint, scene: &Scene) {
    let guess = |radius: f64| -> f64 { USUAL_DENSITY * 4.0 / 3.0 * std::f64::consts::PI * radius.powi(3) };
    if let Some(mass) = table.mass_kg.map(|mass| mass.0).or(table.radius_km.map(|radius| guess(radius.0))) {
        entity.add(Gravity { gm: GRAVITY * mass, is_guess: table.mass_kg.is_none() });
    }
    table.j2.into_iter().for_each(|j2| entity.add(Oblateness(j2.0)));
    if let Some((parent, ellipse)) = entity.parent.zip(entity.trajectory.course.ellipse())
        && let Ok(mut gravity) = scene.world.get::<&mut Gravity>(parent)
        && gravity.is_guess
        && ellipse.periapsis() > scene.size(parent)
    {
        *gravity = Gravity { gm: ellipse.gm(), is_guess: false };
    }
}

fn lamps(table: &BodyEntry, loader: &mut Loader) -> Checked<Option<Arc<[Lamp]>>> {
    let lamp = |lamp: &LampEntry| -> Checked<Lamp> {
        let shape = Asset(lamp.shape.as_deref().unwrap_or("builtin:flood.png").into());
        Ok(Lamp {
            light: lamp.colour.map_or(Vec3::ONE, |colour| colour.0)
                * lamp.intensity.map_or(0.05, |intensity| intensity.0 as f32),
            range: lamp.range_km.ok_or(("lamp", "its lamp needs range_km".into()))?.0,
            position: lamp.position_km.map_or(DVec3::ZERO, |position| position.0),
            direction: lamp.direction.map_or(DVec3::X, |direction| direction.0),
            angle: lamp.angle_deg.map_or(40.0, |angle| angle.0).to_radians(),
            shape: loader.image(&shape).map_err(|problem| ("lamp", problem))?,
        })
    };
    table.lamp.as_ref().map(|lamps| lamps.all().iter().map(lamp).collect()).transpose()
}

/// Gives a body its shape, light and look.
fn furnish(table: &BodyEntry, entity: &mut Blueprint, files: &mut Files) -> Checked<()> {
    check_keys(table)?;
    entity.add(Reflectance(reflectance(table)));
    let mut albedo = Albedo::default();

    if let Some(radius) = table.radius_km.map(|radius| radius.0) {
        let polar = table.polar_radius_km.map_or(radius, |polar| polar.0);
        let air = table
            .atmosphere
            .as_ref()
            .map(|air| atmosphere(air, radius.min(polar)))
            .transpose()
            .map_err(|problem| ("atmosphere", problem))?;
        let cloud_height = table.cloud_height_km.map(|height| height.0);
        let top = air.map_or(0.0, |air| air.top()).max(cloud_height.unwrap_or(0.0));
        let heights = heights(table, radius, files.loader)?;
        let terrain = heights.as_ref().map(|heights| terrain(heights, [radius, polar])).transpose()?;
        entity.add(terrain.map_or(Shape::globe(radius, polar, [0.0, top]), |terrain| Shape::terrain(&terrain, top)));
        entity.add(Radii(DVec3::new(radius, radius, polar)));
        if let Some(air) = air {
            entity.add(Arc::new(air));
            let bends = table.shadow_height_km.is_some_and(|height| height.0 > 0.0);
            bends.then(|| air.refraction(radius)).flatten().into_iter().for_each(|refraction| entity.add(refraction));
        }

        let maps = maps(table, radius, heights, files.loader)?;
        albedo.globe = globe_albedo(reflectance(table), maps.as_ref(), air.as_ref());
        maps.into_iter().for_each(|maps| entity.add(Arc::new(maps)));
    } else if let Some((shape, model)) = model(table, files)? {
        entity.components.add_bundle((Radii(DVec3::splat(shape.bound())), model, shape));
    }

    if let Some((rings, steps)) = ring_system(table)? {
        albedo.rings = steps.mean_colour();
        entity.add(rings);
        entity.add(steps);
    }
    entity.add(albedo);
    if let Some(star) = &table.star {
        entity.add(Star::new(star.limb_darkening.map(|law| law.0).unwrap_or_default()));
        entity.add(Glow::new(
            star.luminosity.map_or(1.0, |suns| suns.0),
            star.temperature_k.map_or(5772.0, |kelvin| kelvin.0),
        ));
    }
    table.note.iter().for_each(|note| entity.add(Note(note.clone())));
    entity.add(Casting {
        on: table.casts_shadow.unwrap_or(true),
        height: table.shadow_height_km.map_or(0.0, |height| height.0),
    });
    Ok(())
}

/// Refuses two shapes, and keys that would do nothing.
fn check_keys(table: &BodyEntry) -> Checked<()> {
    macro_rules! given {
        ($($key:ident),*) => { [$((stringify!($key), table.$key.is_some())),*].into_iter().filter_map(|(key, given)| given.then_some(key)) };
    }
    let shapes: Vec<&str> = given!(radius_km, mesh, tiles, tile_map, cutout).collect();
    if let [first, second, ..] = shapes[..] {
        return Err((second, format!("a body has one shape, but this has both {first} and {second}")));
    }
    let needs: [(Option<&'static str>, &[&str]); 5] = [
        (
            given!(
                polar_radius_km,
                j2,
                star,
                atmosphere,
                shadow_height_km,
                surface,
                colour_map,
                night_map,
                terrain,
                height_map,
                cloud_height_km
            )
            .next(),
            &["radius_km"],
        ),
        (given!(scale_km, mesh_up).next(), &["mesh"]),
        (given!(tile_km, inset_km).next(), &["tiles", "tile_map"]),
        (given!(tile_layer).next(), &["tile_map"]),
        (given!(width_km).next(), &["cutout"]),
    ];
    match needs
        .into_iter()
        .find_map(|(key, any)| Some((key?, any)).filter(|_| !shapes.iter().any(|shape| any.contains(shape))))
    {
        Some((key, any)) => Err((key, format!("{key} needs {}", any.join(" or ")))),
        None => Ok(()),
    }
}

fn model(table: &BodyEntry, files: &mut Files) -> Checked<Option<(Shape, Model)>> {
    let flatten = |grid: Grid, inset: f64| -> std::result::Result<(Geometry, Sheet, usize), String> {
        let sheet = grid.trace(inset)?;
        Ok((from_cells(&grid)?, sheet, grid.columns))
    };
    if let Some(name) = &table.mesh {
        let read = || read_mesh(&Asset(name.into()), table.mesh_up, files.loader);
        let (geometry, mesh) =
            cached(&mut files.meshes, (name.clone(), table.mesh_up), read).map_err(|problem| ("mesh", problem))?;
        let scale = table.scale_km.map_or(0.001, |scale| scale.0);
        return Ok(Some((Shape::mesh(&mesh, scale), Model { geometry, scale, solid: mesh.is_solid(), sheet: None })));
    }
    let (geometry, sheet, scale) = if let Some(name) = &table.cutout {
        let Some(width) = table.width_km else { return refuse("cutout", "a cut-out needs width_km") };
        let asset = Asset(name.into());
        let read = || flatten(Grid::from_image(&asset)?, 0.0).map_err(|cause| asset.problem(cause));
        let (geometry, sheet, columns) =
            cached(&mut files.cutouts, name.clone(), read).map_err(|problem| ("cutout", problem))?;
        (geometry, sheet, width.0 / columns as f64)
    } else {
        let (key, grid) = match (&table.tiles, &table.tile_map) {
            (Some(rows), _) => ("tiles", Grid::from_rows(rows)),
            (_, Some(name)) => ("tile_map", tmx::read_layer(&Asset(name.into()), table.tile_layer.as_deref())),
            _ => return Ok(None),
        };
        let Some(cell) = table.tile_km.map(|cell| cell.0) else { return refuse(key, "a tile grid needs tile_km") };
        let inset = table.inset_km.map_or(0.0, |inset| inset.0 / cell);
        let (geometry, sheet, _) =
            grid.and_then(|grid| flatten(grid, inset)).map_err(|problem| (key, format!("{key}: {problem}")))?;
        (geometry, sheet, cell)
    };
    Ok(Some((Shape::sheet(&sheet, scale), Model { geometry, scale, solid: false, sheet: Some(sheet) })))
}
