//! Light time to the camera. A planet with all that orbits it is shown as it was when the light left the planet.
//!
//! Within such a system all share one time, since shadows count their own light time from there.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use hecs::Entity;

use super::{
    camera::Rig,
    components::Local,
    systems::{follow_orbits, propagate_transforms, spin_bodies},
    world::Scene,
};

/// A system within this many of a star's radii of it, as the camera sees them, may be in transit.
const NEAR_STAR: f64 = 3.0;

impl Scene {
    /// Moves every body to where a camera sees it at `time`. Stars stay, as they are drawn with their own light time.
    pub fn advance_for(&mut self, time: f64, rig: &Rig) {
        let Some(speed) = self.settings.light_speed else { return self.advance(time) };
        let hubs: HashSet<Entity> = self.stars.iter().flat_map(|&star| self.lineage(star)).collect();
        let leader =
            |body: Entity| -> Option<Entity> { self.lineage(body).take_while(|above| !hubs.contains(above)).last() };
        let (anchor, own) = (self.place_at(rig.target, time), leader(rig.target));
        let eye = anchor.position + if rig.turning { DVec3::ZERO } else { rig.eye };
        let stars: Vec<(DVec3, f64)> =
            self.stars.iter().map(|&star| (self.place_at(star, time).position - eye, self.size(star))).collect();

        let (mut lags, mut in_transit) = (HashMap::<Entity, f64>::new(), Vec::new());
        for (body, leader) in self.bodies().filter_map(|body| Some((body, leader(body)?))) {
            let lag = *lags.entry(leader).or_insert_with(|| {
                if Some(leader) == own {
                    return (rig.eye.length() - self.size(rig.target)).max(0.0) / speed;
                }
                let Local { position, velocity } = self.place_at(leader, time);
                let (offset, reach) = (position - eye, self.bound(leader));
                let lag = (offset - velocity * (offset.length() / speed)).length() / speed;
                let crosses = |&(star, radius): &(DVec3, f64)| -> bool {
                    let share = offset.dot(star) / star.length_squared();
                    (0.0..1.0).contains(&share) && offset.distance(star * share) < NEAR_STAR * (radius * share + reach)
                };
                in_transit.extend(stars.iter().any(crosses).then_some((leader, lag)));
                lag
            });
            lags.insert(body, lag);
        }

        self.time = time;
        let time_of = |body: Entity| -> f64 { time - lags.get(&body).copied().unwrap_or(0.0) };
        follow_orbits(&mut self.world, time_of, self.epoch);
        spin_bodies(&mut self.world, time_of, self.epoch);
        // Its shadow falls on the camera, and would get its light time twice. So it is given the star's aberration,
        // and then rests in the camera's frame.
        for (leader, lag) in in_transit {
            let carried = self.parent(leader).map_or(DVec3::ZERO, |parent| self.place_at(parent, time).velocity);
            if let Ok(mut local) = self.world.get::<&mut Local>(leader) {
                let velocity = anchor.velocity - carried;
                *local = Local { position: local.position + velocity * lag, velocity };
            }
        }
        propagate_transforms(&mut self.world);
    }
}
