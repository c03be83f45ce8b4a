//! The light on one point of a body, as time goes on.

use antumbra::{Body, LightMeter, Part, Sensor, Shape};
use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{
    components::{Fictional, id_of},
    ground::stand_clear,
    world::Scene,
};
use crate::{
    failure::Result,
    frame::{look::Glow, model::Model},
    sky::{conic::time_to_cover, gaps::Gaps},
};

/// In W/m², at 1 au (IAU 2015, Resolution B3).
const SOLAR_CONSTANT: f64 = 1361.0;
/// A body that may shade the point is kept for so many seconds before it is looked at again.
const KEPT: f64 = 120.0;
/// On the ground, the light is read again once the star has moved by this share of its radius. That changes it by 0.007
/// at most.
const STAR_SHIFT: f64 = 0.01;
/// The id of the point itself, which no entity has.
const PROBE: u64 = 0;

/// The point and the direction are in the body's own axes.
#[derive(Clone, Copy, PartialEq)]
pub struct Panel {
    pub body: Entity,
    /// Without one it is the body's centre, which the body does not shade.
    pub point: Option<DVec3>,
    /// Without one it faces each star.
    pub facing: Option<DVec3>,
}

#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub light: f64,
    /// In W/m².
    pub irradiance: f64,
}

struct Candidate {
    body: Entity,
    is_near: bool,
    /// When it must next be looked at.
    due: f64,
}

pub struct Photometer {
    panel: Panel,
    meter: LightMeter,
    candidates: Vec<Candidate>,
    near: Vec<Entity>,
    due: f64,
    /// For each star: where it stood in the ground's axes and in the body's, and the light then.
    held: Vec<Option<([DVec3; 2], f64)>>,
    bodies: Vec<Body>,
}

impl Photometer {
    pub fn new(scene: &Scene, panel: Panel) -> Result<Self> {
        let (meter, (candidates, near, held, bodies)) =
            (LightMeter::new(scene.settings.light_speed)?, Default::default());
        let mut photometer = Self { panel, meter, candidates, near, due: 0.0, held, bodies };
        photometer.start_again(scene, panel);
        Ok(photometer)
    }

    /// Must be called before a reading at an earlier time, or after a body has changed its course.
    pub fn start_again(&mut self, scene: &Scene, panel: Panel) {
        let is_invented = |body: Entity| -> bool { scene.get::<Fictional>(body).is_some() };
        let with_craft = scene.lineage(panel.body).any(is_invented);
        let casts = |&body: &Entity| -> bool {
            scene.casts(body) && (with_craft || !is_invented(body)) && (body != panel.body || panel.point.is_some())
        };
        let candidate = |body: Entity| -> Candidate { Candidate { body, is_near: false, due: f64::NEG_INFINITY } };
        self.candidates = scene.bodies().filter(casts).map(candidate).collect();
        (self.panel, self.due, self.held) = (panel, f64::NEG_INFINITY, vec![None; scene.stars.len()]);
    }

    /// The seconds for which a body surely stays off the lines from the point to the stars.
    fn stays_clear(&self, scene: &Scene, body: Entity, time: f64) -> f64 {
        let (own, other) = (scene.place_at(self.panel.body, time), scene.place_at(body, time));
        let clear_of = |&star: &Entity| -> f64 {
            let source = scene.place_at(star, time);
            let (offset, line) = (other.position - own.position, source.position - own.position);
            let share = (offset.dot(line) / line.length_squared()).clamp(0.0, 1.0);
            let speed = other.velocity.distance(own.velocity).max(other.velocity.distance(source.velocity));
            let late = scene.settings.light_speed.map_or(0.0, |light| 2.0 * speed * offset.length() / light);
            // Twice the star's radius, since `share` is that of the body's centre, and changes.
            let reach =
                scene.bound(body) + 2.0 * scene.size(star) * share + self.panel.point.map_or(0.0, DVec3::length);
            let accelerations = [body, star, self.panel.body].map(|body| scene.max_acceleration(body)).iter().sum();
            time_to_cover(offset.distance(line * share) - 1.05 * reach - late, 1.1 * speed, accelerations)
        };
        scene.stars.iter().filter(|&&star| star != body).map(clear_of).fold(f64::INFINITY, f64::min)
    }

    fn find_near(&mut self, scene: &Scene, time: f64) {
        if time < self.due {
            return;
        }
        for place in 0..self.candidates.len() {
            let Candidate { body, due, .. } = self.candidates[place];
            if due <= time {
                let clear = self.stays_clear(scene, body, time);
                self.candidates[place] = Candidate { body, is_near: clear < KEPT, due: time + clear.max(KEPT) };
            }
        }
        self.near = self.candidates.iter().filter(|own| own.is_near).map(|own| own.body).collect();
        self.due = self.candidates.iter().map(|own| own.due).fold(f64::INFINITY, f64::min);
    }

    /// Fills `bodies` with the stars, the `others`, and last the point. Returns the sensor, and the body's axes.
    fn gather(&self, scene: &Scene, others: &[Entity], time: f64, bodies: &mut Vec<Body>) -> (Sensor, DQuat) {
        let (Panel { body, point, .. }, own) = (self.panel, scene.body_at(self.panel.body, time));
        let turn = DQuat::from_array(own.orientation);
        // A craft is not there outside its track.
        let is_there = |other: &&Entity| -> bool {
            !scene.is_star(**other) && scene.get::<Gaps>(**other).is_none_or(|gaps| gaps.within(time, time).is_none())
        };
        bodies.clear();
        bodies
            .extend(scene.stars.iter().chain(others.iter().filter(is_there)).map(|&other| scene.body_at(other, time)));
        let position = DVec3::from(own.position) + turn * point.unwrap_or_default();
        let position = bodies.iter_mut().fold(position, |position, caster| stand_clear(caster, position));
        let on_hull = point.filter(|_| scene.get::<Model>(body).is_some() && others.contains(&body));
        let mut probe = Body::new(PROBE, position.into(), Shape::point());
        probe.velocity = own.velocity;
        bodies.push(probe);
        (on_hull.map_or(Sensor::of(PROBE), |point| Sensor::on(own.id, Part::Solid, point.into())), turn)
    }

    /// The light of the star at a place in `bodies`. Mountains are slow to read, and a star moves slowly over them.
    fn light(&mut self, scene: &Scene, star: usize, sensor: Sensor, toward: DVec3, turn: DQuat) -> Result<f64> {
        let ground = scene.ground_of(self.panel.body).unwrap_or(self.panel.body);
        let is_still = self.near.iter().all(|&other| other == ground || other == self.panel.body);
        let mountains = self.bodies.iter().find(|body| body.id == id_of(ground) && body.shape.as_terrain().is_some());
        let bearings = mountains.filter(|_| is_still).map(|ground| {
            [DQuat::from_array(ground.orientation), turn]
                .map(|axes| axes.inverse() * toward / self.bodies[star].shape.bound())
        });
        if let Some((now, (then, light))) = bearings.zip(self.held[star])
            && now
                .iter()
                .zip(then)
                .all(|(now, then)| now.reject_from(then).length() < STAR_SHIFT && now.dot(then) > 0.0)
        {
            return Ok(light);
        }
        let light = self.meter.light(&self.bodies, self.bodies[star].id, &[sensor])?[0][1];
        self.held[star] = bearings.map(|bearings| (bearings, light));
        Ok(light)
    }

    /// From the point to each star, and its face-on light there in W/m².
    fn beams(scene: &Scene, bodies: &[Body]) -> Vec<(DVec3, f64)> {
        let beam = |(&star, body): (&Entity, &Body)| -> (DVec3, f64) {
            let toward = DVec3::from(body.apparent_position(&bodies[bodies.len() - 1], scene.settings.light_speed));
            let distance = toward.length().max(scene.size(star));
            (toward, SOLAR_CONSTANT * scene.get::<Glow>(star).map_or(0.0, |glow| glow.irradiance(distance)))
        };
        scene.stars.iter().zip(bodies).map(beam).collect()
    }

    /// Each reading must be at a later time than the last.
    pub fn read(&mut self, scene: &Scene, time: f64) -> Result<Reading> {
        self.find_near(scene, time);
        let mut bodies = std::mem::take(&mut self.bodies);
        let (sensor, turn) = self.gather(scene, &self.near, time, &mut bodies);
        self.bodies = bodies;
        let (mut sum, mut unshaded) = (Reading::default(), 0.0);
        for (star, (toward, power)) in Self::beams(scene, &self.bodies).into_iter().enumerate() {
            let arriving = power * self.light(scene, star, sensor, toward, turn)?;
            let tilt = self.panel.facing.map_or(1.0, |facing| (turn * facing).dot(toward.normalize_or_zero()).max(0.0));
            (sum.light, sum.irradiance, unshaded) =
                (sum.light + arriving, sum.irradiance + arriving * tilt, unshaded + power);
        }
        Ok(Reading { light: sum.light / unshaded.max(f64::MIN_POSITIVE), ..sum })
    }

    /// The globes of the body's own planet.
    fn neighbours(&self, scene: &Scene) -> Vec<Entity> {
        let home = scene.planet_of(self.panel.body);
        let bodies = self.candidates.iter().map(|own| own.body);
        bodies.filter(|&body| scene.is_globe(body) && !scene.is_star(body) && scene.planet_of(body) == home).collect()
    }

    /// What those globes and their rings reflect onto the panel, in W/m².
    pub fn reflected(&mut self, scene: &Scene, time: f64) -> Result<f64> {
        let mut bodies = Vec::new();
        let (_, turn) = self.gather(scene, &self.neighbours(scene), time, &mut bodies);
        let from_star = |((toward, power), star): ((DVec3, f64), &Body)| -> Result<f64> {
            let facing = self.panel.facing.map_or(toward, |facing| turn * facing);
            Ok(power * self.meter.shine(&bodies, star.id, &[(Sensor::of(PROBE), facing.into())])?[0][1])
        };
        Self::beams(scene, &bodies).into_iter().zip(&bodies).map(from_star).sum()
    }

    /// When one of those globes next hides half of the brightest star, or stops doing so. Mountains are left out.
    pub fn next_passage(&mut self, scene: &Scene, times: std::ops::Range<f64>) -> Option<antumbra::Passage> {
        /// In a belt, only the largest are looked at.
        const MOST: usize = 8;
        let (star, mut globes) = (scene.brightest_star(self.panel.body)?, self.neighbours(scene));
        let width = |body: &Entity| -> f64 {
            scene.size(*body) / scene.position(*body).distance(scene.position(self.panel.body))
        };
        globes.sort_by(|a, b| width(b).total_cmp(&width(a)));
        globes.truncate(MOST);
        let mut meter = std::mem::replace(&mut self.meter, LightMeter::new(None).ok()?);
        let world = |time: f64| -> Vec<Body> {
            let mut bodies = Vec::new();
            self.gather(scene, &globes, time, &mut bodies);
            let point = DVec3::from(bodies[bodies.len() - 1].position);
            for globe in bodies.iter_mut().filter(|body| body.shape.as_terrain().is_some()) {
                let radius = scene.size(super::components::entity_of(globe.id));
                globe.shape = Shape::sphere(radius.min(0.999_999 * point.distance(globe.position.into())));
            }
            bodies
        };
        let passage = meter.next_passage(world, id_of(star), Sensor::of(PROBE), 0.5, times);
        self.meter = meter;
        passage.ok().flatten()
    }
}
