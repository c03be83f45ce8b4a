//! How a body's table says that it moves and turns.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{
    named::{Checked, refuse},
    orbit::orbit_course,
};
use crate::{
    failure::suggest,
    io::scene_file::{
        tables::{BodyEntry, LandedEntry},
        values::Heading,
    },
    scene::{
        motion::{Course, Mount, Spin, Trajectory, Turning, pole_axes},
        world::Scene,
    },
    sky::ephemeris::Ephemeris,
};

/// Refuses a table that says in two ways how its body moves.
pub fn check_one_course(table: &BodyEntry) -> Checked<()> {
    let keys = [
        ("ephemeris", table.ephemeris.as_ref().is_some_and(|name| name != "none")),
        ("orbit", table.orbit.is_some()),
        ("elements", table.elements.is_some()),
        ("track", table.track.is_some()),
        ("landed", table.landed.is_some()),
        ("mounted", table.mounted == Some(true)),
    ];
    let mut given = keys.into_iter().filter_map(|(key, is_given)| is_given.then_some(key));
    let Some((first, second)) = given.next().zip(given.next()) else { return Ok(()) };
    let hint = if first == "ephemeris" { format!("; add ephemeris = \"none\" to use {second}") } else { String::new() };
    Err((second, format!("a body moves in one way, but this has both {first} and {second}{hint}")))
}

/// `mass` is its own and its parent's, and `given` the course of its elements or track.
pub fn motion(
    table: &BodyEntry,
    scene: &Scene,
    parent: Option<Entity>,
    mass: f64,
    given: Option<Course>,
) -> Checked<(Trajectory, Spin)> {
    let [pole, prime] = [&table.pole, &table.prime].map(|heading| heading.as_ref().and_then(Heading::fixed));
    let is_aimed = [&table.pole, &table.prime].into_iter().flatten().any(|heading| heading.fixed().is_none());
    let pole = pole.unwrap_or(DVec3::Z);
    let usual_prime = if pole.x.abs() < 1.0_f64.to_radians().cos() { DVec3::X } else { DVec3::Y };
    let Some(at_epoch) = pole_axes(pole, prime.filter(|_| !is_aimed).unwrap_or(usual_prime)) else {
        return refuse("prime", "prime is parallel to the pole");
    };
    let (trajectory, mut spin) = match table.mounted {
        Some(true) => mounted(table, scene, parent, at_epoch)?,
        _ => free(table, given.map_or_else(|| course(table, scene, parent, mass), Ok)?, at_epoch),
    };
    if is_aimed {
        if table.rotation_period_s.is_some_and(|rotation| rotation.0.is_none() || table.prime.is_some()) {
            let cause = "a body that points somewhere can only spin about its pole, with a period and without a prime";
            return refuse("rotation_period_s", cause);
        }
        spin.turning = Turning::Aimed(Arc::default());
    }
    Ok((trajectory, spin))
}

fn course(table: &BodyEntry, scene: &Scene, parent: Option<Entity>, mass: f64) -> Checked<Course> {
    Ok(match (&table.orbit, table.ephemeris.as_deref().filter(|&name| name != "none"), &table.landed) {
        (Some(orbit), ..) => orbit_course(orbit, scene, parent, mass)?,
        (_, Some(name), _) => {
            let unknown =
                || ("ephemeris", format!("there is no ephemeris {name:?}; {}", suggest(name, Ephemeris::names())));
            Course::Ephemeris(Arc::new(Ephemeris::new(name).ok_or_else(unknown)?))
        }
        (.., Some(landed)) => Course::Landed(Arc::new(landing(landed, scene, parent)?)),
        (None, None, None) => Course::Fixed,
    })
}

/// `at_epoch` are the axes of its pole and prime.
fn free(table: &BodyEntry, course: Course, at_epoch: DQuat) -> (Trajectory, Spin) {
    let turning = match (table.rotation_period_s.map(|rotation| rotation.0), &course) {
        (Some(Some(period)), _) => Turning::Period(period),
        (Some(None), Course::Landed(_)) => Turning::Fixed,
        (Some(None), _) => Turning::Locked { own_pole: table.pole.is_some() },
        (None, Course::Ephemeris(_)) if table.pole.is_none() => Turning::Ephemeris,
        (None, Course::Track(track))
            if table.pole.is_none() && table.prime.is_none() && track.attitude(0.0).is_some() =>
        {
            Turning::Track
        }
        (None, _) => Turning::Fixed,
    };
    (
        Trajectory { offset: table.position_km.map_or(DVec3::ZERO, |offset| offset.0), course },
        Spin { turning, at_epoch },
    )
}

/// `axes` are those of its pole and prime.
fn mounted(table: &BodyEntry, scene: &Scene, parent: Option<Entity>, axes: DQuat) -> Checked<(Trajectory, Spin)> {
    let Some(parent) = parent.and_then(|parent| scene.motion(parent)) else {
        return refuse("mounted", "it needs a parent to be mounted on");
    };
    let point = table.position_km.map_or(DVec3::ZERO, |point| point.0);
    let spin = match table.rotation_period_s.map(|rotation| rotation.0) {
        Some(Some(period)) => Spin { turning: Turning::Period(period), at_epoch: axes },
        // Locked, it faces its parent, which in the parent's axes is always the same way.
        Some(None) => Spin { turning: Turning::Fixed, at_epoch: pole_axes(axes * DVec3::Z, -point).unwrap_or(axes) },
        None => Spin { turning: Turning::Fixed, at_epoch: axes },
    };
    let course = Course::Mounted(Arc::new(Mount::new(parent, point, DQuat::IDENTITY, scene.epoch)));
    Ok((Trajectory { offset: DVec3::ZERO, course }, spin))
}

fn landing(landed: &LandedEntry, scene: &Scene, parent: Option<Entity>) -> Checked<Mount> {
    let Some((globe, (trajectory, spin))) = parent.zip(parent.and_then(|parent| scene.motion(parent))) else {
        return refuse("landed", "it needs a parent to stand on");
    };
    if matches!(trajectory.course, Course::Landed(_)) {
        return refuse("landed", "its parent has landed itself; land it on the same globe, with a height_km");
    }
    let latitude = landed.latitude_deg.map_or(0.0, |angle| angle.0);
    let longitude = landed.longitude_deg.map_or(0.0, |angle| angle.0);
    let (point, zenith) =
        scene.above_ground(globe, latitude, longitude, landed.height_km.map_or(0.0, |height| height.0));
    // On a slope it leans with the ground.
    let lean =
        scene.slope_normal(globe, point).map_or(DQuat::IDENTITY, |normal| DQuat::from_rotation_arc(zenith, normal));
    let axes = lean
        * DQuat::from_rotation_z((longitude + 90.0).to_radians())
        * DQuat::from_rotation_x((90.0 - latitude).to_radians());
    Ok(Mount::new((trajectory, spin), point, axes, scene.epoch))
}
