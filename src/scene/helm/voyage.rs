//! One ship's way to a later or earlier time.

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{
    components::{Dynamics, Footing, Helm, Hulls, STEP},
    contact::{Hull, Pose},
    hazards::Hazards,
    piloting::BOOST,
};
use crate::{
    scene::{components::Local, world::Scene},
    sky::conic::{Conic, time_to_cover},
};

/// The work that one frame may take, in looks at a hazard, which take some microseconds each. Past it, time waits.
const MOST_LOOKS: usize = 20_000;
/// What a test for contact counts as.
const CONTACT_LOOKS: usize = 100;
/// "Point at" turns the ship step by step over at most this many seconds, and at once over more.
const LONGEST_TURN: f64 = 2.0;
/// The share of its radius by which a coast may run past the edge of a sphere of influence.
const SPHERE_SLACK: f64 = 1e-3;
/// The ground is taken to be no nearer than this share of the height over it, which allows for slopes of 70°.
const SLOPES: f64 = 0.3;

pub(super) struct Voyage<'a> {
    pub scene: &'a Scene,
    pub body: Entity,
    pub helm: &'a Helm,
    pub ship: &'a mut Dynamics,
    pub hulls: &'a mut Hulls,
}

impl Dynamics {
    /// Falls about a body from now on, from a place and velocity that count from it.
    pub(super) fn fall_about(&mut self, scene: &Scene, primary: Entity, Local { position, velocity }: Local) {
        (self.primary, self.conic) = (primary, Conic { position, velocity, time: self.time, gm: scene.gm(primary) });
    }

    /// The nearest that it can come to the centre of its primary.
    pub(super) fn nearest(&self, scene: &Scene) -> f64 {
        self.conic.periapsis().max(0.9 * scene.radii(self.primary).min_element()).max(1e-6)
    }
}

impl Voyage<'_> {
    /// Goes on in whole steps, as far toward `until` as they fit. Returns whether it got there.
    pub fn run(&mut self, until: f64) -> bool {
        let seconds = (until - self.scene.time).abs() + (self.ship.time - self.scene.time).abs() + STEP;
        // Twice as long, since a close pass may speed it up.
        let hazards = self.scene.hazards(self.body, DVec3::ZERO, 2.0 * seconds, 2.0 * BOOST);
        let turns_by_steps = self.helm.points_at && until - self.ship.time <= LONGEST_TURN;
        let mut looks = 0;
        while (until - self.ship.time).abs() >= STEP && looks < MOST_LOOKS {
            let left = ((until - self.ship.time) / STEP).trunc() * STEP;
            let is_flown = left > 0.0 && (turns_by_steps || !self.helm.is_idle(self.ship));
            match self.ship.footing {
                Some(_) if !is_flown || self.helm.controls.thrust == DVec3::ZERO => self.ship.time += left,
                _ if is_flown => looks += self.steer(&hazards),
                _ => looks += self.advance(&hazards, left, self.ship.turn),
            }
        }
        self.stand();
        if self.helm.points_at && !turns_by_steps && self.ship.footing.is_none() {
            let by = self.ship.off_course(self.scene, self.helm.destination.unwrap_or(self.ship.primary));
            self.ship.turn = (self.ship.turn * DQuat::from_scaled_axis(by)).normalize();
        }
        looks < MOST_LOOKS
    }

    /// Gives a ship at rest the fall and the attitude that it would leave with.
    fn stand(&mut self) {
        let (scene, time) = (self.scene, self.ship.time);
        let Some(Footing { on, pose, .. }) = self.ship.footing else { return };
        let (base, axes) = (scene.place_from(on, self.ship.primary, time), scene.orientation_at(on, time));
        let position = axes * pose.position;
        let carried = -scene.ground_velocity(on, Local { position, velocity: DVec3::ZERO }, time);
        self.ship.fall_about(
            scene,
            self.ship.primary,
            Local { position: base.position + position, velocity: base.velocity + carried },
        );
        (self.ship.turn, self.ship.rates) = (axes * pose.turn, DVec3::ZERO);
    }

    /// One step under the controls. Returns the looks that it took.
    fn steer(&mut self, hazards: &Hazards) -> usize {
        self.stand();
        let thrust = self.helm.thrust(self.scene, self.ship);
        if thrust != DVec3::ZERO {
            let (position, velocity) = self.ship.conic.state(self.ship.time);
            self.ship.fall_about(self.scene, self.ship.primary, Local { position, velocity: velocity + thrust * STEP });
        }
        self.ship.rates = self.helm.rates(self.scene, self.ship);
        self.advance(hazards, STEP, (self.ship.turn * DQuat::from_scaled_axis(self.ship.rates * STEP)).normalize())
    }

    /// The least seconds in which the ship could close a gap to a body, at a speed.
    fn time_to(&self, body: Entity, gap: f64, speed: f64) -> f64 {
        let of = |body: Entity| -> f64 { self.scene.max_acceleration(body) };
        let carried = if body == self.ship.primary { 0.0 } else { of(body) + of(self.ship.primary) };
        time_to_cover(gap, speed, carried + self.ship.conic.gm / self.ship.nearest(self.scene).powi(2))
    }

    fn time_to_touch(&self, body: Entity) -> f64 {
        let (scene, time, terrain) = (self.scene, self.ship.time, self.scene.terrain(body));
        let reach =
            scene.size(body) + terrain.as_ref().map_or(0.0, |ground| ground.heights()[1]) + scene.size(self.body);
        if body == self.ship.primary && self.ship.conic.periapsis() > reach {
            return f64::INFINITY;
        }
        let place = self.ship.place_from(scene, body, time);
        let outside = self.time_to(body, place.position.length() - reach, place.velocity.length());
        if outside > STEP || !scene.is_globe(body) {
            return outside;
        }
        let altitude = scene.altitude(body, scene.orientation_at(body, time).inverse() * place.position);
        let speed = place.velocity.length().max(scene.ground_velocity(body, place, time).length());
        self.time_to(body, SLOPES * altitude - scene.size(self.body), speed)
    }

    fn time_to_cross(&self, &(body, radius): &(Entity, f64)) -> f64 {
        if radius.is_infinite()
            || (body == self.ship.primary && self.ship.conic.apoapsis().is_some_and(|far| far < radius))
        {
            return f64::INFINITY;
        }
        let Local { position, velocity } = self.ship.place_from(self.scene, body, self.ship.time);
        self.time_to(body, (position.length() - radius).abs() + SPHERE_SLACK * radius, velocity.length())
    }

    /// Falls for as much of some seconds as is safe, and for one step at least. It ends with the attitude `turn`.
    fn advance(&mut self, hazards: &Hazards, seconds: f64, turn: DQuat) -> usize {
        let clear: Vec<f64> = hazards.solids.iter().map(|&body| self.time_to_touch(body)).collect();
        let crossings = hazards.spheres.iter().map(|sphere| self.time_to_cross(sphere));
        let safe = crossings.chain(clear.iter().copied()).fold(seconds.abs(), f64::min);
        let next = self.ship.time + ((safe / STEP).floor().max(1.0) * STEP).copysign(seconds);
        let near: Vec<Entity> =
            hazards.solids.iter().zip(clear).filter(|(_, clear)| *clear < STEP).map(|(&body, _)| body).collect();
        self.ship.footing = near.iter().find_map(|&body| self.touch(body, next, turn));
        (self.ship.time, self.ship.turn) = (next, turn);

        let place = |body: Entity| -> Local { self.ship.place_from(self.scene, body, next) };
        let inner = hazards.spheres.iter().find(|&&(body, radius)| place(body).position.length() < radius);
        if let Some((primary, place)) =
            inner.filter(|inner| inner.0 != self.ship.primary).map(|inner| (inner.0, place(inner.0)))
        {
            self.ship.fall_about(self.scene, primary, place);
        }
        1 + hazards.solids.len() + hazards.spheres.len() + CONTACT_LOOKS * near.len()
    }

    /// Where the ship comes to rest on a body, if it meets it before `next`.
    fn touch(&mut self, on: Entity, next: f64, turn: DQuat) -> Option<Footing> {
        let (scene, ship) = (self.scene, &*self.ship);
        for body in [self.body, on].into_iter().filter(|&body| !scene.is_globe(body)) {
            self.hulls.0.entry(body).or_insert_with(|| Hull::of(scene, body));
        }
        let pose = |time: f64, turn: DQuat| -> Pose {
            let back = scene.orientation_at(on, time).inverse();
            Pose { position: back * ship.place_from(scene, on, time).position, turn: back * turn }
        };
        let resting = ship.footing.filter(|footing| footing.on == on);
        let (from, to) = (resting.map_or_else(|| pose(ship.time, ship.turn), |footing| footing.pose), pose(next, turn));
        let hull = &self.hulls.0[&self.body];
        let is_stopped = |to: Pose| -> bool {
            self.hulls
                .0
                .get(&on)
                .map_or_else(|| hull.is_grounded(scene, on, from, to), |other| hull.is_stopped_by(other, from, to))
        };
        if !is_stopped(to) {
            return None;
        }
        let halve = |clear: f64, halving: i32| -> f64 {
            Some(clear + 0.5_f64.powi(halving)).filter(|&share| !is_stopped(from.toward(to, share))).unwrap_or(clear)
        };
        let speed = from.position.distance(to.position) / (next - ship.time).abs();
        Some(resting.unwrap_or_else(|| Footing { on, pose: from.toward(to, (1..=16).fold(0.0, halve)), speed }))
    }
}
