//! A pole or prime that points at a body, or along the velocity. They are set once every body is there.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::named::{Checked, refuse};
use crate::{
    io::scene_file::{tables::BodyEntry, values::Heading},
    scene::{
        components::Local,
        motion::{Course, Spin, Trajectory, Turning, pole_axes},
        world::Scene,
    },
};

/// Of aimed bodies mounted on one another. Each multiplies the cost of the next.
const MOST_NESTED: usize = 3;

enum Aim {
    /// In the axes that the body is mounted in, or the scene's.
    Fixed(DVec3),
    /// This multiple of the velocity.
    Velocity(f64),
    /// Along the sum of these multiples of places.
    Body(Vec<(f64, Trajectory)>),
}

struct Aims {
    pole: Option<Aim>,
    prime: Option<Aim>,
    own: Trajectory,
    /// The orbit that it is on, itself or with what carries it.
    orbit: Trajectory,
    /// Whether an axis that is not given keeps to that orbit's plane. Otherwise it keeps to the XY plane.
    follows_orbit: bool,
    period: Option<f64>,
    epoch: f64,
}

impl Aims {
    fn orientation(&self, time: f64) -> DQuat {
        let (axes, Local { position, velocity }) =
            (self.own.axes(time, self.epoch), self.orbit.state(time, self.epoch));
        let direction = |aim: &Aim| -> Option<DVec3> {
            match aim {
                Aim::Fixed(direction) => Some(axes * *direction),
                Aim::Velocity(sign) => (velocity * *sign).try_normalize(),
                Aim::Body(steps) => steps
                    .iter()
                    .map(|(sign, step)| step.state(time, self.epoch).position * *sign)
                    .sum::<DVec3>()
                    .try_normalize(),
            }
        };
        let normal = position.cross(velocity).try_normalize().filter(|_| self.follows_orbit).unwrap_or(axes * DVec3::Z);
        let (pole, prime) = match [&self.pole, &self.prime].map(|aim| aim.as_ref().and_then(direction)) {
            [Some(pole), prime] => (pole, prime.unwrap_or(pole.cross(normal))),
            [None, Some(prime)] => (normal.reject_from(prime).normalize_or(prime.any_orthonormal_vector()), prime),
            [None, None] => return axes,
        };
        let spin = self.period.map_or(0.0, |period| ((time - self.epoch) / period).fract() * TAU);
        pole_axes(pole, prime).unwrap_or(DQuat::from_rotation_arc(DVec3::Z, pole)) * DQuat::from_rotation_z(spin)
    }
}

/// The bodies that carry one round as they turn, and whose own turning is aimed.
fn aimed_carriers(scene: &Scene, body: Entity) -> usize {
    let is_carried =
        |below: &Entity| -> bool { scene.get::<Trajectory>(*below).is_some_and(|own| own.course.mount().is_some()) };
    let is_aimed = |above: &Entity| -> bool {
        scene.get::<Spin>(*above).is_some_and(|spin| matches!(spin.turning, Turning::Aimed(_)))
    };
    scene.lineage(body).filter(is_carried).filter_map(|below| scene.parent(below)).filter(is_aimed).count()
}

/// Gives a body the attitude that its table's `pole` and `prime` name. `find` has the body of a name, or a message.
pub fn aim(
    scene: &Scene,
    body: Entity,
    table: &BodyEntry,
    find: impl Fn(&str) -> Result<Entity, String>,
) -> Checked<()> {
    let Some(Turning::Aimed(attitude)) = scene.get::<Spin>(body).map(|spin| spin.turning.clone()) else {
        return Ok(());
    };
    if aimed_carriers(scene, body) >= MOST_NESTED {
        return Err((
            "mounted",
            format!("at most {MOST_NESTED} bodies that point somewhere may be mounted on one another"),
        ));
    }
    let trajectory =
        |body: Entity| -> Trajectory { scene.get::<Trajectory>(body).map(|own| (*own).clone()).unwrap_or_default() };
    let is_carried = |body: &Entity| -> bool { matches!(trajectory(*body).course, Course::Fixed | Course::Mounted(_)) };
    let mover = scene.lineage(body).find(|body| !is_carried(body));
    let mut follows_orbit = false;
    let mut read = |key: &'static str, heading: &Heading| -> Checked<Aim> {
        let written = match heading {
            Heading::Fixed(direction) => return Ok(Aim::Fixed(*direction)),
            Heading::Named(name) => name.trim(),
        };
        let reversed = written.strip_prefix(['-', '−']).filter(|_| find(written).is_err());
        let (sign, name) = reversed.map_or((1.0, written), |name| (-1.0, name.trim()));
        if name.eq_ignore_ascii_case("velocity") {
            follows_orbit = true;
            return mover.map(|_| Aim::Velocity(sign)).ok_or((key, "it has no velocity to point along".into()));
        }
        let target = find(name).map_err(|problem| (key, problem))?;
        if target == body {
            return refuse(key, "it cannot point at itself");
        }
        let common = scene.common_ancestor(body, target);
        // Their places would depend on one another.
        if aimed_carriers(scene, target) > common.map_or(0, |common| aimed_carriers(scene, common)) {
            return Err((
                key,
                format!("{name:?} is mounted on a body that points somewhere itself; point at that one"),
            ));
        }
        follows_orbit |= mover.and_then(|mover| scene.parent(mover)) == Some(target);
        let steps = |from: Entity, sign: f64| {
            scene
                .lineage(from)
                .take_while(move |&above| Some(above) != common)
                .map(move |step| (sign, trajectory(step)))
        };
        Ok(Aim::Body(steps(target, sign).chain(steps(body, -sign)).collect()))
    };
    let pole = table.pole.as_ref().map(|heading| read("pole", heading)).transpose()?;
    let prime = table.prime.as_ref().map(|heading| read("prime", heading)).transpose()?;
    let (own, orbit) = (trajectory(body), mover.map(trajectory).unwrap_or_default());
    let period = table.rotation_period_s.and_then(|rotation| rotation.0);
    let aims = Aims { pole, prime, own, orbit, follows_orbit, period, epoch: scene.epoch };
    attitude.get_or_init(|| Box::new(move |time| aims.orientation(time)));
    Ok(())
}
