//! From the pilot's controls, and the two autopilots, to thrust and turning.

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::components::{Dynamics, Helm, STEP};
use crate::scene::{components::Local, world::Scene};

/// In km/s²: for docking, and with the boost.
const FINE_THRUST: f64 = 0.5e-3;
pub const BOOST: f64 = 30e-3;
/// Near the ground, thrust is at least this many times the ship's weight.
const LIFT: f64 = 2.0;
/// Near is under this share of the globe's radius.
const LOW: f64 = 0.01;
/// In radians a second, and the seconds in which the ship takes up a rate.
const FASTEST_TURN: f64 = 0.6;
const LAG: f64 = 0.25;

impl Dynamics {
    /// Where the ship is from a body at a time, if it falls freely.
    pub fn place_from(&self, scene: &Scene, body: Entity, time: f64) -> Local {
        let ((position, velocity), primary) = (self.conic.state(time), scene.place_from(self.primary, body, time));
        Local { position: position + primary.position, velocity: velocity + primary.velocity }
    }

    /// The way from its nose to a body, as an axis times an angle, in its own axes.
    pub(super) fn off_course(&self, scene: &Scene, body: Entity) -> DVec3 {
        let toward = self.turn.inverse() * -self.place_from(scene, body, self.time).position;
        DQuat::from_rotation_arc(DVec3::X, toward.normalize_or(DVec3::X)).to_scaled_axis()
    }
}

impl Scene {
    /// Whether a place from a body's centre is near its ground.
    pub fn is_low_over(&self, body: Entity, position: DVec3) -> bool {
        self.is_globe(body) && position.length() < (1.0 + LOW) * self.size(body)
    }

    /// The velocity that counts for arriving at a body: from its centre, or from its ground when that is near.
    pub fn arrival_velocity(&self, body: Entity, place: Local, time: f64) -> DVec3 {
        if self.is_low_over(body, place.position) { self.ground_velocity(body, place, time) } else { place.velocity }
    }
}

impl Helm {
    /// Whether the ship only falls, so that it needs no steps.
    pub(super) fn is_idle(&self, ship: &Dynamics) -> bool {
        let is_steering = self.controls.turn != DVec3::ZERO || ship.rates != DVec3::ZERO || self.matches_velocity;
        self.controls.thrust == DVec3::ZERO && (ship.footing.is_some() || !is_steering)
    }

    /// For one step, in the scene's axes.
    pub(super) fn thrust(&self, scene: &Scene, ship: &Dynamics) -> DVec3 {
        let position = ship.conic.state(ship.time).0;
        let weight =
            if scene.is_low_over(ship.primary, position) { ship.conic.gm / position.length_squared() } else { 0.0 };
        let [fine, boost] = [FINE_THRUST.max(LIFT * weight), BOOST + LIFT * weight];
        if self.controls.thrust != DVec3::ZERO || !self.matches_velocity {
            return ship.turn
                * self.controls.thrust.clamp_length_max(1.0)
                * if self.controls.boost { boost } else { fine };
        }
        // It aims at the middle of the step, so that it hovers without sinking.
        let (body, middle) = (self.destination.unwrap_or(ship.primary), ship.time + STEP / 2.0);
        (-scene.arrival_velocity(body, ship.place_from(scene, body, middle), middle) / STEP).clamp_length_max(boost)
    }

    /// The ship's rates after one more step. With the controls let go, it stops turning.
    pub(super) fn rates(&self, scene: &Scene, ship: &Dynamics) -> DVec3 {
        let aimed =
            self.points_at.then(|| ship.off_course(scene, self.destination.unwrap_or(ship.primary)) / (4.0 * LAG));
        let wanted = aimed.unwrap_or_default().clamp_length_max(FASTEST_TURN) + self.controls.turn * FASTEST_TURN;
        let rates = ship.rates.lerp(wanted, STEP / LAG);
        if wanted == DVec3::ZERO && rates.length() < 1e-5 { DVec3::ZERO } else { rates }
    }
}
