//! How a body's table says that it moves and turns.

use std::{f64::consts::TAU, sync::Arc};

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::named::{Checked, refuse};
use crate::{
    failure::suggest,
    io::scene_file::tables::{BodyEntry, LandedEntry, OrbitEntry, Plane},
    scene::{
        motion::{Course, Kepler, Mount, Spin, Trajectory, Turning, pole_axes},
        world::Scene,
    },
    sky::ephemeris::{Ephemeris, scene_from_icrs},
};

/// In km³ / (kg s²).
const GRAVITY: f64 = 6.6743e-20;

/// `mass` is its own and its parent's.
pub fn motion(table: &BodyEntry, scene: &Scene, parent: Option<Entity>, mass: f64) -> Checked<(Trajectory, Spin)> {
    let pole = table.pole.map_or(DVec3::Z, |pole| pole.0);
    let usual_prime = if pole.x.abs() < 1.0_f64.to_radians().cos() { DVec3::X } else { DVec3::Y };
    let Some(at_epoch) = pole_axes(pole, table.prime.map_or(usual_prime, |prime| prime.0)) else {
        return refuse("prime", "prime is parallel to the pole");
    };
    let ephemeris = table.ephemeris.as_deref().filter(|&name| name != "none");
    if table.mounted == Some(true) {
        return mounted(table, scene, parent, at_epoch);
    }
    let course = match (&table.orbit, ephemeris) {
        (Some(_), _) | (_, Some(_)) if table.landed.is_some() => {
            return refuse("landed", "it has landed, so it can have no orbit or ephemeris");
        }
        (Some(_), Some(_)) => {
            return refuse("orbit", "it has both an orbit and an ephemeris; add ephemeris = \"none\" to use the orbit");
        }
        (Some(orbit), None) => Course::Kepler(kepler(orbit, plane(orbit, scene, parent), mass)?),
        (None, Some(name)) => {
            let unknown =
                || ("ephemeris", format!("there is no ephemeris {name:?}; {}", suggest(name, Ephemeris::names())));
            Course::Ephemeris(Arc::new(Ephemeris::new(name).ok_or_else(unknown)?))
        }
        (None, None) => match &table.landed {
            Some(landed) => Course::Landed(Arc::new(landing(landed, scene, parent)?)),
            None => Course::Fixed,
        },
    };
    let turning = match table.rotation_period_s.map(|rotation| rotation.0) {
        Some(Some(period)) => Turning::Period(period),
        Some(None) if table.landed.is_some() => Turning::Fixed,
        Some(None) => Turning::Locked { own_pole: table.pole.is_some() },
        None if ephemeris.is_some() && table.pole.is_none() => Turning::Ephemeris,
        None => Turning::Fixed,
    };
    Ok((
        Trajectory { offset: table.position_km.map_or(DVec3::ZERO, |offset| offset.0), course },
        Spin { turning, at_epoch },
    ))
}

fn motion_of(scene: &Scene, body: Option<Entity>) -> Option<(Trajectory, Spin)> {
    Some(((*scene.get::<Trajectory>(body?)?).clone(), (*scene.get::<Spin>(body?)?).clone()))
}

/// `axes` are those of its pole and prime.
fn mounted(table: &BodyEntry, scene: &Scene, parent: Option<Entity>, axes: DQuat) -> Checked<(Trajectory, Spin)> {
    let Some(parent) = motion_of(scene, parent) else { return refuse("mounted", "it needs a parent to be mounted on") };
    if table.orbit.is_some() || table.landed.is_some() || table.ephemeris.as_ref().is_some_and(|name| name != "none") {
        return refuse("mounted", "it is mounted, so it can have no orbit, ephemeris or landing");
    }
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

/// The axes that an orbit's angles count in.
fn plane(orbit: &OrbitEntry, scene: &Scene, parent: Option<Entity>) -> DQuat {
    let Some(parent) = parent.filter(|_| orbit.plane != Some(Plane::Scene)) else { return DQuat::IDENTITY };
    let own = scene.orientation(parent);
    let has_true_pole = scene.get::<Spin>(parent).is_some_and(|spin| matches!(spin.turning, Turning::Ephemeris));
    let of_j2000 = DQuat::from_mat3(&scene_from_icrs());
    match scene.ephemeris_of(parent).filter(|_| orbit.plane != Some(Plane::Body)) {
        Some("earth") if has_true_pole => of_j2000,
        // The IAU's node: where its equator rises through that of J2000.
        Some(_) => pole_axes(own * DVec3::Z, (of_j2000 * DVec3::Z).cross(own * DVec3::Z)).unwrap_or(of_j2000),
        None => own,
    }
}

/// A warning if a body's orbit takes it under the ground of its parent.
pub fn inside_parent(scene: &Scene, body: Entity) -> Option<String> {
    let trajectory = scene.get::<Trajectory>(body)?;
    let Course::Kepler(Kepler { axes: [major, minor], eccentricity, .. }) = trajectory.course else { return None };
    let parent = scene.parent(body).filter(|&parent| scene.is_globe(parent))?;
    let distance = |step: u32| -> f64 {
        let (sin, cos) = (f64::from(step) * TAU / 64.0).sin_cos();
        (trajectory.offset + major * (cos - eccentricity) + minor * sin).length()
    };
    let steps = if trajectory.offset == DVec3::ZERO { 0..1 } else { 0..64 };
    let (nearest, radius) = (steps.map(distance).fold(f64::INFINITY, f64::min), scene.radii(parent).min_element());
    (nearest < radius).then(|| {
        format!(
            "its orbit runs inside {:?}: it comes within {nearest:.0} km of the centre, and the radius is {radius:.0} km. \
             semi_major_axis_km counts from the centre, and not from the ground",
            scene.name(parent)
        )
    })
}

fn kepler(orbit: &OrbitEntry, plane: DQuat, mass: f64) -> Checked<Kepler> {
    let Some(size) = orbit.semi_major_axis_km.map(|size| size.0) else {
        return refuse("orbit", "its orbit needs semi_major_axis_km");
    };
    let period = orbit.period_s.map_or(TAU * (size.powi(3) / (GRAVITY * mass)).sqrt(), |period| period.0);
    if !period.is_normal() {
        return refuse("orbit", "its orbit needs period_s, or a parent with mass_kg");
    }
    let [node, tilt, periapsis, anomaly] =
        [orbit.ascending_node_deg, orbit.inclination_deg, orbit.periapsis_deg, orbit.mean_anomaly_deg]
            .map(|angle| angle.map_or(0.0, |degrees| degrees.0.to_radians()));
    let turn = plane * DQuat::from_rotation_z(node) * DQuat::from_rotation_x(tilt) * DQuat::from_rotation_z(periapsis);
    let eccentricity = orbit.eccentricity.map_or(0.0, |eccentricity| eccentricity.0);
    let axes = [turn * DVec3::X * size, turn * DVec3::Y * size * (1.0 - eccentricity * eccentricity).sqrt()];
    Ok(Kepler { axes, eccentricity, period, phase: anomaly / TAU })
}

fn landing(landed: &LandedEntry, scene: &Scene, parent: Option<Entity>) -> Checked<Mount> {
    let Some((globe, (trajectory, spin))) = parent.zip(motion_of(scene, parent)) else {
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
