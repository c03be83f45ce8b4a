//! The user at a ship's helm: taking it, its switches, and its two views.

use hecs::Entity;

use super::{flight::Flight, state::State};
use crate::scene::{
    camera::Rig,
    helm::components::Controls,
    view::{HelmStart, View, Viewpoint},
};

/// Faster than this many times real time, a ship only coasts.
pub const FASTEST_FLOWN: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch {
    Helm,
    MatchVelocity,
    PointAt,
    Cockpit,
    Instruments,
}

impl State {
    /// The ship that the key takes: the selection, or the one that the camera rides on, or else the nearest.
    fn ship_at_hand(&self) -> Option<Entity> {
        let (scene, eye) = (&self.scene, self.flight.rig.eye(&self.scene, [1, 1]));
        let distance = |body: &Entity| -> f64 { scene.offset(&eye, *body).length() };
        let nearest =
            || scene.bodies().filter(|&body| scene.is_ship(body)).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        [self.selected, self.flight.rig.target].into_iter().find(|&body| scene.is_ship(body)).or_else(nearest)
    }

    fn take_helm(&mut self) {
        let ship = self.ship_at_hand().ok_or("This scene has no ship to fly.".to_owned());
        match ship.and_then(|ship| self.scene.take_helm(ship, HelmStart::default()).map(|()| ship)) {
            Ok(ship) => {
                (self.ship, self.caption, self.exposure, self.playing, self.map) =
                    (Some(ship), None, None, None, false);
                self.clock.real_time();
                self.seat(false);
            }
            Err(cause) => self.error = Some(cause),
        }
    }

    /// The ship coasts on, and the camera stays with it.
    fn leave_helm(&mut self) {
        if let Some(mut helm) = self.ship.take().and_then(|ship| self.scene.helm(ship)) {
            (helm.controls, helm.matches_velocity, helm.points_at) = Default::default();
        }
    }

    fn seat(&mut self, in_cockpit: bool) {
        let Some(ship) = self.ship else { return };
        let chase = View { viewpoint: Viewpoint::Chase, ..View::of(ship) };
        self.flight = Flight::new(if in_cockpit { Rig::cockpit(&self.scene, ship) } else { chase.rig(&self.scene) });
        self.in_cockpit = in_cockpit;
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        let helm = self.ship.and_then(|ship| self.scene.helm(ship));
        match switch {
            Switch::Helm => helm.is_some(),
            Switch::MatchVelocity => helm.is_some_and(|helm| helm.matches_velocity),
            Switch::PointAt => helm.is_some_and(|helm| helm.points_at),
            Switch::Cockpit => self.in_cockpit,
            Switch::Instruments => self.instruments.unwrap_or(helm.is_some() || self.has_flown),
        }
    }

    pub fn flip(&mut self, switch: Switch) {
        let (on, helm) = (!self.is_on(switch), || self.scene.helm(self.ship?));
        match switch {
            Switch::Helm if on => self.take_helm(),
            Switch::Helm => self.leave_helm(),
            Switch::MatchVelocity => helm().into_iter().for_each(|mut helm| helm.matches_velocity = on),
            Switch::PointAt => helm().into_iter().for_each(|mut helm| helm.points_at = on),
            Switch::Cockpit => self.seat(on),
            Switch::Instruments => self.instruments = Some(on),
        }
    }

    /// Gives the ship the controls that are held. Each takes over from its autopilot.
    pub fn steer_ship(&mut self, held: Controls) {
        if self.ship != Some(self.flight.rig.target) {
            self.leave_helm();
        }
        let Some((ship, mut helm)) = self.ship.and_then(|ship| Some((ship, self.scene.helm(ship)?))) else { return };
        let is_flown = (0.0..=FASTEST_FLOWN).contains(&self.clock.rate);
        // It turns as fast on the screen whatever the time warp.
        helm.controls = if is_flown {
            Controls { turn: held.turn / self.clock.rate.max(1.0), ..held }
        } else {
            Controls::default()
        };
        helm.matches_velocity &= is_flown && held.thrust == glam::DVec3::ZERO;
        helm.points_at &= held.turn.with_x(0.0) == glam::DVec3::ZERO;
        helm.destination = Some(self.selected).filter(|&body| body != ship);
    }
}
