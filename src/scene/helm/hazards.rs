//! What a ship may meet: solid bodies, and spheres of influence.

use glam::DVec3;
use hecs::Entity;

use crate::{
    scene::{
        components::{Gravity, Local, MaxAcceleration, Position, Radii, Velocity},
        world::Scene,
    },
    sky::conic::time_to_cover,
};

/// A small moon's sphere of influence is at least this many of its radii, so that one can land on it.
const LEAST_SPHERE: f64 = 2.0;

#[derive(Default)]
pub struct Hazards {
    pub solids: Vec<Entity>,
    /// With their radii, the smallest first.
    pub spheres: Vec<(Entity, f64)>,
}

impl Scene {
    pub fn gm(&self, body: Entity) -> f64 {
        self.get::<Gravity>(body).map_or(0.0, |gravity| gravity.gm)
    }

    /// Laplace's sphere of influence, against the nearest heavier ancestor, or else against `heaviest`.
    fn sphere(&self, body: Entity, heaviest: Entity) -> f64 {
        let above = self.lineage(body).chain([heaviest]).find(|&above| self.gm(above) > self.gm(body));
        above.map_or(f64::INFINITY, |above| {
            let radius =
                self.position(body).distance(self.position(above)) * (self.gm(body) / self.gm(above)).powf(0.4);
            radius.max(LEAST_SPHERE * self.size(body))
        })
    }

    /// What a point could reach within some seconds of the scene's time. It starts at `offset` from `body`, with that
    /// one's velocity, and may add so much acceleration to that one's. What moves with a ship is no hazard to it.
    pub(super) fn hazards(&self, body: Entity, offset: DVec3, seconds: f64, thrust: f64) -> Hazards {
        let mut masses = self.world.query::<(Entity, &Gravity)>();
        let heaviest = masses.iter().max_by(|a, b| a.1.gm.total_cmp(&b.1.gm)).map_or(body, |found| found.0);
        let (own, mut found) = (self.body(body), Hazards::default());
        let mut bodies =
            self.world.query::<(Entity, &Position, &Velocity, &MaxAcceleration, &Radii, Option<&Gravity>)>();
        for (other, position, velocity, acceleration, radii, gravity) in &mut bodies {
            let distance = position.0.distance(DVec3::from(own.position) + offset) - self.size(body);
            let (speed, acceleration) =
                (velocity.0.distance(own.velocity.into()), acceleration.0 + own.max_acceleration);
            let reaches =
                |radius: f64| -> bool { time_to_cover(distance - radius, speed, acceleration + thrust) <= seconds };
            let is_apart = || -> bool { self.is_globe(body) || !self.moves_with(other, body) };
            // Twice its size is above any mountains.
            found
                .solids
                .extend((radii.0.x > 0.0 && reaches(2.0 * radii.0.max_element()) && is_apart()).then_some(other));
            let sphere = gravity.filter(|gravity| gravity.gm > 0.0).map(|_| self.sphere(other, heaviest));
            found.spheres.extend(sphere.filter(|&radius| reaches(radius) && is_apart()).map(|radius| (other, radius)));
        }
        found.spheres.sort_by(|a, b| a.1.total_cmp(&b.1));
        found
    }

    /// The body whose gravity rules at an offset from another's centre.
    pub fn primary_at(&self, body: Entity, offset: DVec3) -> Option<Entity> {
        let point = self.position(body) + offset;
        let holds = |&(other, radius): &(Entity, f64)| -> bool { self.position(other).distance(point) < radius };
        self.hazards(body, offset, 0.0, 0.0).spheres.into_iter().find(holds).map(|sphere| sphere.0)
    }

    /// The velocity over a body's ground, of what has this place and velocity from its centre.
    pub fn ground_velocity(&self, body: Entity, Local { position, velocity }: Local, time: f64) -> DVec3 {
        let half = 1.0 / 64.0;
        let turn = self.orientation_at(body, time + half) * self.orientation_at(body, time - half).inverse();
        let spin = if turn.w < 0.0 { -turn.xyz() } else { turn.xyz() } / half;
        velocity - spin.cross(position)
    }
}
