//! Runs the eclipse finder over the pairs of a scene.

use glam::DVec3;
use hecs::Entity;

use super::{
    motion::{Course, Trajectory},
    world::Scene,
};
use crate::{
    failure::{Failure, Result},
    io::place::Place,
    sky::{
        LIGHT_KM_S,
        eclipse::{Eclipse, Finder},
        local::{Aspect, Observer, Site},
        shadow::{Globe, Shadow},
        time::readable,
    },
};

/// On Earth a body is up while its centre is above this, in degrees: air lifts it by 34', and its rim is 16' higher.
pub const EARTH_HORIZON: f64 = -0.833;
/// In km, how much narrower the Moon's umbra is than that of its mean sphere. The almanacs take its valleys, 0.75 km
/// down, and a Sun of 959.63", whose 300 km more count for as much. From a place, its true limb is taken.
const MOON_VALLEYS: f64 = 1.5;
/// In km, those 300: the Sun's visible rim lies that far above its nominal radius (Haberreiter et al. 2008).
const SUN_RIM: f64 = 300.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Query {
    pub receiver: Option<Entity>,
    pub caster: Option<Entity>,
    pub from: f64,
    pub to: f64,
    pub seen_from: Option<Entity>,
    /// A place on `ground`, or else on the receiver.
    pub at: Option<Site>,
    /// From a place on this body, the eclipses of others are watched too.
    pub ground: Option<Entity>,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub star: Entity,
    pub caster: Entity,
    pub receiver: Entity,
    /// What one looks at: the star from a place on the receiver, and else the receiver.
    pub watched: Entity,
    pub eclipse: Eclipse,
}

impl Scene {
    /// The body that follows the ephemeris of this name.
    pub fn real_body(&self, name: &str) -> Option<Entity> {
        self.bodies().find(|&body| self.ephemeris_of(body) == Some(name))
    }

    pub fn ephemeris_of(&self, body: Entity) -> Option<&'static str> {
        match &self.get::<Trajectory>(body)?.course {
            Course::Ephemeris(ephemeris) => Some(ephemeris.name()),
            _ => None,
        }
    }

    /// A place's site on a body. A town needs that to be Earth.
    pub fn site_on(&self, body: Entity, place: &Place) -> std::result::Result<Site, String> {
        let name = self.name(body);
        match place.town.filter(|_| self.ephemeris_of(body) != Some("earth") && !name.eq_ignore_ascii_case("earth")) {
            Some(town) => Err(format!("{} is on Earth. On {name:?}, give latitude and longitude", town.title())),
            None => Ok(place.site),
        }
    }

    pub fn finder(&self, star: Entity, caster: Entity, receiver: Entity) -> Finder<impl Fn(f64) -> Shadow> {
        let radii = [caster, receiver].map(|body| self.radii(body));
        let (valleys, rim) =
            if self.ephemeris_of(caster) == Some("moon") { (MOON_VALLEYS, SUN_RIM) } else { (0.0, 0.0) };
        Finder(move |time: f64| {
            let globe =
                |body: Entity, radii: DVec3| -> Globe { Globe { body: self.body_at(body, time), radii, valleys, rim } };
            Shadow::new(
                &self.body_at(star, time),
                globe(caster, radii[0]),
                globe(receiver, radii[1]),
                self.settings.light_speed,
            )
        })
    }

    /// Refuses a search that makes no sense.
    pub fn check(&self, &Query { receiver, caster, from, to, .. }: &Query) -> Result<()> {
        let shapeless = receiver.into_iter().chain(caster).find(|&body| self.radii(body).x == 0.0);
        Err(Failure::Input(match (receiver, shapeless) {
            _ if to <= from => {
                format!("the search must end ({} UTC) after it starts ({} UTC)", readable(to), readable(from))
            }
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

    /// The eclipses that are at their greatest within the query's times, in time order. From a place, it is the best
    /// moment that counts, and from the `ground` any that can be seen. `progress` gets the share that is done.
    pub fn eclipses(&self, query: &Query, progress: impl FnMut(f64)) -> Result<Vec<Found>> {
        let mut found = self.eclipses_touching(query, progress)?;
        found.retain(|Found { eclipse, .. }| match eclipse.local.as_ref().filter(|_| query.ground.is_some()) {
            Some(seen) => seen.up.iter().any(|&[from, to]| from <= query.to && to >= query.from),
            None => (query.from..=query.to).contains(&eclipse.best()),
        });
        Ok(found)
    }

    /// The same with all that are under way on their receivers at any of those times.
    pub fn eclipses_touching(&self, query: &Query, mut progress: impl FnMut(f64)) -> Result<Vec<Found>> {
        let pairs = self.pairs(query);
        let lit = |&(caster, receiver): &(Entity, Entity)| {
            let shines = move |&&star: &&Entity| -> bool { star != caster && star != receiver && self.casts(caster) };
            self.stars.iter().filter(shines).map(move |&star| (star, caster, receiver))
        };
        let triples: Vec<(Entity, Entity, Entity)> = pairs.iter().flat_map(lit).collect();
        let mut found = Vec::new();
        for (done, &(star, caster, receiver)) in triples.iter().enumerate() {
            let share = |time: f64| -> f64 {
                (done as f64 + ((time - query.from) / (query.to - query.from)).clamp(0.0, 1.0)) / triples.len() as f64
            };
            let early = query
                .ground
                .or(query.seen_from)
                .map_or(0.0, |observer| self.light_delay(receiver, observer, query.from));
            let (from, progress) = (query.from - early, |time: f64| progress(share(time)));
            let eclipses = match self.trace(star, caster, receiver).filter(|_| query.at.is_none()) {
                Some(trace) => trace.search(from, query.to, progress)?,
                None => self.finder(star, caster, receiver).search(from, query.to, progress),
            };
            // Outside its track a craft is not there, so an eclipse is cut to the times that the search and the track share.
            let is_there = |times: [f64; 2]| -> bool { self.check_times(&[caster, receiver], times).is_ok() };
            for mut eclipse in eclipses {
                if !is_there([eclipse.start, eclipse.end]) {
                    eclipse = eclipse.cut_to(query.from, query.to);
                }
                if !is_there([eclipse.greatest; 2]) {
                    continue;
                }
                let eclipse = self.of_true_kind(star, caster, receiver, eclipse)?;
                found.extend(self.as_seen(Found { star, caster, receiver, watched: receiver, eclipse }, query));
            }
        }
        found.retain(|Found { eclipse, .. }| eclipse.start <= query.to && eclipse.end >= query.from);
        found.sort_by(|a, b| a.eclipse.greatest.total_cmp(&b.eclipse.greatest));
        Ok(found)
    }

    /// A whole eclipse as the query's observer sees it, if at all.
    pub fn as_seen(&self, mut found: Found, query: &Query) -> Option<Found> {
        let (finder, receiver) = (self.finder(found.star, found.caster, found.receiver), found.receiver);
        let ground = query.ground.unwrap_or(receiver);
        let delay = |observer: Entity, time: f64| -> f64 { self.light_delay(receiver, observer, time) };
        if let Some(site) = query.at {
            found.watched = if ground == receiver { found.star } else { receiver };
            let look = |time: f64| -> [Aspect; 2] {
                [found.watched, found.star].map(|body| self.aspect(ground, site, body, time))
            };
            let horizon = if self.ephemeris_of(ground) == Some("earth") { EARTH_HORIZON } else { 0.0 };
            let (observer, late) = (Observer { site, horizon, look: &look }, delay(ground, found.eclipse.greatest));
            found.eclipse = match ground == receiver {
                true => finder.at_place(&found.eclipse, &observer),
                false => finder.seen_afar(&found.eclipse.delayed(|time| delay(ground, time)), &observer, late),
            }?;
            if ground == receiver {
                found.eclipse = self.by_true_shape(&found, site)?;
            }
        }
        // A lunar eclipse is timed as Earth sees it, 1.3 s late.
        let lunar = [found.caster, receiver].map(|body| self.ephemeris_of(body)) == [Some("earth"), Some("moon")];
        let observer = query.seen_from.or((lunar && query.at.is_none()).then_some(found.caster));
        let eclipse = observer.map(|observer| found.eclipse.delayed(|time| delay(observer, time)));
        Some(Found { eclipse: eclipse.unwrap_or(found.eclipse), ..found })
    }

    /// Where a body stands in the sky of a place.
    fn aspect(&self, ground: Entity, site: Site, body: Entity, time: f64) -> Aspect {
        let below = self.body_at(ground, time);
        let offset = self.body_at(body, time).apparent_position(&below, self.settings.light_speed);
        site.aspect(self.radii(ground), glam::DQuat::from_array(below.orientation), offset.into())
    }

    /// How long light that leaves one body at `time` takes to reach another.
    fn light_delay(&self, from: Entity, to: Entity, time: f64) -> f64 {
        let start = self.place_at(from, time).position;
        let delay = |guess: f64| -> f64 { start.distance(self.place_at(to, time + guess).position) / LIGHT_KM_S };
        delay(delay(0.0))
    }
}
