//! Which casters and receivers a search takes, where its query leaves that open.

use std::collections::HashSet;

use hecs::Entity;

use super::{components::Fictional, eclipses::Query, world::Scene};
use crate::frame::model::Model;

/// Up to this many bodies, an invented scene has every pair searched.
const FEW: usize = 40;
/// A stranger must be able to cover this share of a star's width, and so 1% of its light. Venus covers 3% from Earth.
const LEAST_SIZE: f64 = 0.1;

impl Scene {
    fn is_searched(&self, body: Entity) -> bool {
        self.radii(body).x > 0.0 && !self.is_star(body) && self.get::<Fictional>(body).is_none()
    }

    /// The bodies that may shade this one or be shaded by it: its parent, siblings and children, and craft that orbit
    /// no planet. Planets' transits are left out in the real solar system, and in a crowded one.
    fn family(&self, body: Entity) -> Vec<Entity> {
        let planet = |body: Entity| -> Option<Entity> { self.parent(body).filter(|&parent| !self.is_star(parent)) };
        let roams = |body: Entity| -> bool { self.get::<Model>(body).is_some() && planet(body).is_none() };
        let everyone = !self.real && self.bodies().len() <= FEW;
        let related = |other: Entity| -> bool {
            let siblings =
                self.parent(other) == self.parent(body) && (planet(body).is_some() || self.parent(body).is_none());
            everyone
                || siblings
                || planet(other) == Some(body)
                || planet(body) == Some(other)
                || roams(other)
                || roams(body)
        };
        self.bodies().filter(|&other| other != body && self.is_searched(other) && related(other)).collect()
    }

    /// Whether a caster looks large enough from a receiver to matter, at any of a few times within a search. It is
    /// taken to be as near as their distances from the star allow.
    fn looms(&self, caster: Entity, receiver: Entity, query: &Query) -> bool {
        let times = (0..=8).map(|eighth| query.from + (query.to - query.from) * f64::from(eighth) / 8.0);
        times.into_iter().any(|time| {
            self.stars.iter().any(|&star| {
                let place = |body: Entity| -> glam::DVec3 { self.place_at(body, time).position };
                let [near, far] = [caster, receiver].map(|body| place(body).distance(place(star)));
                let gap = if near < far { far - near } else { place(caster).distance(place(receiver)) };
                self.bound(caster) * far > LEAST_SIZE * self.size(star) * gap
            })
        })
    }

    /// For a body that the query names, all that can matter: its family, all else around its planet, and any other
    /// body for which `looms` holds.
    fn partners(&self, body: Entity, looms: impl Fn(Entity) -> bool) -> Vec<Entity> {
        let family: HashSet<Entity> = self.family(body).into_iter().collect();
        let matters = |other: Entity| -> bool {
            family.contains(&other) || self.planet_of(other) == self.planet_of(body) || looms(other)
        };
        self.bodies().filter(|&other| other != body && self.is_searched(other) && matters(other)).collect()
    }

    /// Each pair is a caster and a receiver.
    pub(super) fn pairs(&self, query: &Query) -> Vec<(Entity, Entity)> {
        let shading = |receiver: Entity| self.family(receiver).into_iter().map(move |caster| (caster, receiver));
        // From the ground, the inner planets are watched as they cross the Sun.
        let transits = |receiver: Entity| {
            let planets = ["mercury", "venus"].into_iter().filter_map(|name| self.real_body(name));
            planets.filter(move |_| query.ground == Some(receiver)).map(move |planet| (planet, receiver))
        };
        match (query.caster, query.receiver, query.ground.or(self.real_body("earth"))) {
            (Some(caster), Some(receiver), _) => vec![(caster, receiver)],
            (None, Some(receiver), _) => {
                let casters = self.partners(receiver, |caster| self.looms(caster, receiver, query));
                casters.into_iter().map(|caster| (caster, receiver)).chain(transits(receiver)).collect()
            }
            (Some(caster), None, _) => {
                let receivers = self.partners(caster, |receiver| self.looms(caster, receiver, query));
                receivers.into_iter().map(|receiver| (caster, receiver)).collect()
            }
            (None, None, Some(earth)) => {
                shading(earth).flat_map(|(moon, _)| [(moon, earth), (earth, moon)]).chain(transits(earth)).collect()
            }
            (None, None, None) => self.bodies().filter(|&body| self.is_searched(body)).flat_map(shading).collect(),
        }
    }
}
