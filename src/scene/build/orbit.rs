//! From a table of elements to an orbit.

use std::{f64::consts::TAU, sync::Arc};

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::named::{Checked, refuse};
use crate::{
    io::scene_file::tables::{OrbitEntry, Plane},
    scene::{
        components::Oblateness,
        motion::{Course, Spin, Trajectory, Turning, pole_axes},
        world::Scene,
    },
    sky::{
        conic::{Conic, GRAVITY},
        ephemeris::scene_from_icrs,
        kepler::{Kepler, Precessing},
    },
};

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

/// `mass` is the body's and its parent's.
pub fn orbit_course(orbit: &OrbitEntry, scene: &Scene, parent: Option<Entity>, mass: f64) -> Checked<Course> {
    let [node, tilt, periapsis, anomaly] =
        [orbit.ascending_node_deg, orbit.inclination_deg, orbit.periapsis_deg, orbit.mean_anomaly_deg]
            .map(|angle| angle.map_or(0.0, |degrees| degrees.0.to_radians()));
    let turn = plane(orbit, scene, parent)
        * DQuat::from_rotation_z(node)
        * DQuat::from_rotation_x(tilt)
        * DQuat::from_rotation_z(periapsis);
    let (eccentricity, gm) = (orbit.eccentricity.map_or(0.0, |eccentricity| eccentricity.0), GRAVITY * mass);
    let passage = orbit.periapsis_time.map(|time| time.0.resolve(scene.epoch));
    if passage.is_some() && orbit.mean_anomaly_deg.is_some() {
        return refuse("orbit", "its orbit takes either mean_anomaly_deg or periapsis_time");
    }
    let size = match (orbit.semi_major_axis_km, orbit.periapsis_km, eccentricity < 1.0) {
        (Some(_), Some(_), _) => return refuse("orbit", "its orbit takes either semi_major_axis_km or periapsis_km"),
        (None, None, _) => return refuse("orbit", "its orbit needs semi_major_axis_km or periapsis_km"),
        (Some(size), None, true) => size.0,
        (None, Some(nearest), true) => nearest.0 / (1.0 - eccentricity),
        (Some(_), None, false) => {
            return refuse("orbit", "an eccentricity of 1 or more needs periapsis_km in place of semi_major_axis_km");
        }
        (None, Some(_), false) if gm == 0.0 => return refuse("orbit", "an open orbit needs a parent with mass_kg"),
        (None, Some(_), false)
            if orbit.period_s.is_some() || orbit.mean_anomaly_deg.is_some() || orbit.precession == Some(true) =>
        {
            return refuse("orbit", "an open orbit has no period_s, mean_anomaly_deg or precession");
        }
        (None, Some(nearest), false) => {
            let velocity = turn * DVec3::Y * (gm * (1.0 + eccentricity) / nearest.0).sqrt();
            let time = passage.unwrap_or(scene.epoch);
            return Ok(Course::Conic(Conic { position: turn * DVec3::X * nearest.0, velocity, time, gm }, nearest.0));
        }
    };
    let period = orbit.period_s.map_or(TAU * (size.powi(3) / gm).sqrt(), |period| period.0);
    if !period.is_normal() {
        return refuse("orbit", "its orbit needs period_s, or a parent with mass_kg");
    }
    let phase = |period: f64| -> f64 { passage.map_or(anomaly / TAU, |time| (scene.epoch - time) / period) };
    let axes = [turn * DVec3::X * size, turn * DVec3::Y * size * (1.0 - eccentricity * eccentricity).sqrt()];
    let ellipse = Kepler { axes, eccentricity, period, phase: phase(period) };
    if orbit.precession != Some(true) {
        return Ok(Course::Kepler(ellipse));
    }
    let Some((parent, j2)) = parent.and_then(|parent| Some((parent, scene.get::<Oblateness>(parent)?.0))) else {
        return refuse("orbit", "precession needs a parent with j2");
    };
    let mut precessing = Precessing::new(ellipse, scene.orientation(parent) * DVec3::Z, scene.radii(parent).x, j2);
    precessing.ellipse.phase = phase(precessing.ellipse.period);
    Ok(Course::Precessing(Arc::new(precessing)))
}

/// A warning if a body's orbit takes it under the ground of its parent.
pub fn inside_parent(scene: &Scene, body: Entity) -> Option<String> {
    let trajectory = scene.get::<Trajectory>(body)?;
    let parent = scene.parent(body).filter(|&parent| scene.is_globe(parent))?;
    let nearest = match (&trajectory.course, trajectory.course.ellipse()) {
        (Course::Conic(conic, _), _) => (trajectory.offset + conic.position).length(),
        (_, ellipse) => {
            let &Kepler { axes: [major, minor], eccentricity, .. } = ellipse?;
            let distance = |step: u32| -> f64 {
                let (sin, cos) = (f64::from(step) * TAU / 64.0).sin_cos();
                (trajectory.offset + major * (cos - eccentricity) + minor * sin).length()
            };
            let steps = if trajectory.offset == DVec3::ZERO { 0..1 } else { 0..64 };
            steps.map(distance).fold(f64::INFINITY, f64::min)
        }
    };
    let radius = scene.radii(parent).min_element();
    (nearest < radius).then(|| {
        format!(
            "its orbit runs inside {:?}: it comes within {nearest:.0} km of the centre, and the radius is {radius:.0} km. \
             semi_major_axis_km and periapsis_km count from the centre, and not from the ground",
            scene.name(parent)
        )
    })
}
