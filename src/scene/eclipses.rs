//! Runs the eclipse finder over the pairs of a scene.

use hecs::Entity;

use super::{
    motion::{Course, Trajectory},
    world::Scene,
};
use crate::{
    failure::{Failure, Result},
    frame::model::Model,
    sky::{
        LIGHT_KM_S,
        eclipse::{Eclipse, Finder},
        shadow::{Globe, Shadow},
        time::readable,
    },
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Query {
    pub receiver: Option<Entity>,
    pub caster: Option<Entity>,
    pub from: f64,
    pub to: f64,
    pub seen_from: Option<Entity>,
    /// Latitude and longitude on the receiver.
    pub at: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub star: Entity,
    pub caster: Entity,
    pub receiver: Entity,
    pub eclipse: Eclipse,
}

impl Scene {
    pub fn finder(&self, star: Entity, caster: Entity, receiver: Entity) -> Finder<impl Fn(f64) -> Shadow> {
        let radii = [caster, receiver].map(|body| self.radii(body));
        Finder(move |time: f64| {
            let globe = |body: Entity, radii: glam::DVec3| -> Globe { Globe { body: self.body_at(body, time), radii } };
            Shadow::new(
                &self.body_at(star, time),
                globe(caster, radii[0]),
                globe(receiver, radii[1]),
                self.settings.light_speed,
            )
        })
    }

    /// The bodies that share a planet with this one: its parent, siblings and children. Ships do not count.
    fn family(&self, body: Entity) -> Vec<Entity> {
        let planet = |body: Entity| -> Option<Entity> { self.parent(body).filter(|&parent| !self.is_star(parent)) };
        let related = |other: Entity| -> bool {
            let siblings =
                self.parent(other) == self.parent(body) && (planet(body).is_some() || self.parent(body).is_none());
            siblings || planet(other) == Some(body) || planet(body) == Some(other)
        };
        let ship = |other: Entity| -> bool {
            self.get::<Model>(other).is_some()
                && self.get::<Trajectory>(other).is_some_and(|way| !matches!(way.course, Course::Ephemeris(_)))
        };
        let solid = |other: Entity| -> bool { self.radii(other).x > 0.0 && !self.is_star(other) };
        self.bodies().filter(|&other| other != body && related(other) && solid(other) && !ship(other)).collect()
    }

    /// The (caster, receiver) pairs to search. One that is left out means the other's family.
    fn pairs(&self, query: &Query) -> Vec<(Entity, Entity)> {
        let shading = |receiver: Entity| self.family(receiver).into_iter().map(move |caster| (caster, receiver));
        match (query.caster, query.receiver, self.find("Earth").ok().filter(|_| self.real)) {
            (Some(caster), Some(receiver), _) => vec![(caster, receiver)],
            (None, Some(receiver), _) => shading(receiver).collect(),
            (Some(caster), None, _) => shading(caster).map(|(other, _)| (caster, other)).collect(),
            (None, None, Some(earth)) => shading(earth).flat_map(|(moon, _)| [(moon, earth), (earth, moon)]).collect(),
            (None, None, None) => self
                .bodies()
                .filter(|&body| !self.is_star(body) && self.radii(body).x > 0.0)
                .flat_map(shading)
                .collect(),
        }
    }

    /// Refuses a search that makes no sense.
    pub fn check(&self, &Query { receiver, caster, from, to, .. }: &Query) -> Result<()> {
        let shapeless = receiver.into_iter().chain(caster).find(|&body| self.radii(body).x == 0.0);
        Err(Failure::Input(match (receiver, shapeless) {
            _ if to <= from => format!("the search must end ({}) after it starts ({})", readable(to), readable(from)),
            (_, Some(body)) => {
                format!("{:?} is only a point, so it neither casts nor receives a shadow", self.name(body))
            }
            (Some(_), _) if receiver == caster => "the caster and the receiver are the same body".into(),
            (Some(body), _) if self.is_star(body) => {
                "a star receives no shadow; in a solar eclipse the caster is Moon and the receiver is Earth".into()
            }
            _ => return Ok(()),
        }))
    }

    /// Eclipses in time order. `progress` gets the share that is done.
    pub fn eclipses(&self, query: &Query, mut progress: impl FnMut(f64)) -> Vec<Found> {
        let pairs = self.pairs(query);
        let lit = |&(caster, receiver): &(Entity, Entity)| {
            let shines = move |&&star: &&Entity| -> bool { star != caster && star != receiver && self.casts(caster) };
            self.stars.iter().filter(shines).map(move |&star| (star, caster, receiver))
        };
        let triples: Vec<(Entity, Entity, Entity)> = pairs.iter().flat_map(lit).collect();
        let mut found = Vec::new();
        for (done, &(star, caster, receiver)) in triples.iter().enumerate() {
            let finder = self.finder(star, caster, receiver);
            let share = |time: f64| -> f64 {
                (done as f64 + ((time - query.from) / (query.to - query.from)).min(1.0)) / triples.len() as f64
            };
            for whole in finder.search(query.from, query.to, |time| progress(share(time))) {
                let eclipse = query
                    .at
                    .map_or(Some(whole.clone()), |(latitude, longitude)| finder.at_place(&whole, latitude, longitude));
                let Some(mut eclipse) = eclipse else { continue };
                if let Some(observer) = query.seen_from {
                    let spans = eclipse.axis.iter_mut().chain(&mut eclipse.total).flatten();
                    for time in [&mut eclipse.start, &mut eclipse.greatest, &mut eclipse.end].into_iter().chain(spans) {
                        *time += self.light_delay(receiver, observer, *time);
                    }
                }
                found.push(Found { star, caster, receiver, eclipse });
            }
        }
        found.sort_by(|a, b| a.eclipse.greatest.total_cmp(&b.eclipse.greatest));
        found
    }

    /// How long light that leaves one body at `time` takes to reach another.
    fn light_delay(&self, from: Entity, to: Entity, time: f64) -> f64 {
        let start = glam::DVec3::from(self.body_at(from, time).position);
        let delay = |guess: f64| -> f64 { start.distance(self.body_at(to, time + guess).position.into()) / LIGHT_KM_S };
        delay(delay(0.0))
    }
}
