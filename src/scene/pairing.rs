//! Which casters and receivers a search takes, where its query leaves that open.

use hecs::Entity;

use super::{components::Fictional, eclipses::Query, world::Scene};
use crate::frame::model::Model;

/// Up to this many bodies, an invented scene has every pair searched.
const FEW: usize = 40;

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
            (None, Some(receiver), _) => shading(receiver).chain(transits(receiver)).collect(),
            (Some(caster), None, _) => shading(caster).map(|(other, _)| (caster, other)).collect(),
            (None, None, Some(earth)) => {
                shading(earth).flat_map(|(moon, _)| [(moon, earth), (earth, moon)]).chain(transits(earth)).collect()
            }
            (None, None, None) => self.bodies().filter(|&body| self.is_searched(body)).flat_map(shading).collect(),
        }
    }
}
