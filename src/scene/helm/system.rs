//! The system that flies ships, and writes their motion back into the components that every body has.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{
    components::{Dynamics, Footing, Helm, Hulls},
    voyage::Voyage,
};
use crate::scene::{
    components::{MaxAcceleration, Parent},
    motion::{Course, Mount, Spin, Trajectory, Turning},
    world::Scene,
};

impl Scene {
    /// Flies every ship that has a helm toward a time. Returns that, or an earlier one if there was too much to do.
    pub fn fly_ships(&mut self, mut until: f64) -> f64 {
        let mut flown = Vec::new();
        for (body, helm, ship, hulls) in &mut self.world.query::<(Entity, &Helm, &mut Dynamics, &mut Hulls)>() {
            if !(Voyage { scene: self, body, helm, ship, hulls }).run(until) {
                until = ship.time;
            }
            flown.push(body);
        }
        flown.into_iter().for_each(|body| self.publish(body, until));
        until
    }

    /// Makes a ship move as its `Dynamics` say, about a time.
    pub(super) fn publish(&mut self, body: Entity, time: f64) {
        let Some(ship) = self.get::<Dynamics>(body) else { return };
        let (parent, course, at_epoch) = match ship
            .footing
            .and_then(|footing| Some((footing, self.motion(footing.on)?)))
        {
            Some((Footing { on, pose, .. }, motion)) => {
                let mount = Arc::new(Mount::new(motion, pose.position, pose.turn, self.epoch));
                (on, if self.is_globe(on) { Course::Landed(mount) } else { Course::Mounted(mount) }, DQuat::IDENTITY)
            }
            None => {
                let turn = ship.turn * DQuat::from_scaled_axis(ship.rates * (time - ship.time));
                (ship.primary, Course::Conic(ship.conic, ship.nearest(self)), turn)
            }
        };
        drop(ship);
        let motion = (Trajectory { offset: DVec3::ZERO, course }, Spin { turning: Turning::Fixed, at_epoch });
        self.set_motion(body, Some(parent), motion);
    }

    pub(super) fn children(&self, body: Entity) -> Vec<Entity> {
        self.world
            .query::<(Entity, &Parent)>()
            .iter()
            .filter(|(_, parent)| parent.0 == body)
            .map(|found| found.0)
            .collect()
    }

    /// Gives a body another parent and motion. What is mounted on it goes along.
    pub(super) fn set_motion(&mut self, body: Entity, parent: Option<Entity>, motion: (Trajectory, Spin)) {
        let above = parent.map_or(0.0, |parent| self.max_acceleration(parent));
        let most = MaxAcceleration(motion.0.max_acceleration() + above);
        self.world.insert(body, (motion.0.clone(), motion.1.clone(), most)).ok();
        match parent {
            Some(parent) => self.world.insert_one(body, Parent(parent)).ok(),
            None => self.world.remove_one::<Parent>(body).map(drop).ok(),
        };
        for child in self.children(body) {
            let Some((mut trajectory, spin)) = self.motion(child) else { continue };
            if let Course::Landed(mount) | Course::Mounted(mount) = &mut trajectory.course {
                *mount = Arc::new(mount.on(motion.clone(), self.epoch));
                self.set_motion(child, Some(body), (trajectory, spin));
            }
        }
    }
}
