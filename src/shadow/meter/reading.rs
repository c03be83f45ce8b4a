//! The light at many places at one moment.

use std::collections::HashMap;

use glam::DVec3;

use super::horizon::over_horizon;
use crate::shadow::{
    body::{Body, Part, Shape},
    caster_set::CasterSet,
    cull::{pairs::Sightline, track::Track, tree::Tree},
    distant::placed,
    error::Error,
    frame::Settings,
    reference::Reference,
    shine::{
        ShineMap,
        sources::{MOST_MESHES, Probe, Surroundings, is_globe},
    },
    tier::cpu_light::CpuLight,
};

/// With fewer sensors than this, looking at every body for each costs less than a tree.
const FEW_SENSORS: usize = 8;
/// Rays for a sensor behind rings or among the faces of a mesh. They are good to 0.004.
const RAYS: u32 = 2048;

/// A place whose light is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor(Mount);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mount {
    Free(DVec3),
    Centre(u64),
    Fixed(u64, Part, DVec3),
}

impl Sensor {
    /// A point at rest, which every body may shade. On a globe's ground, it knows night from day.
    pub fn at(position: [f64; 3]) -> Self {
        Self(Mount::Free(position.into()))
    }

    /// The centre of the body with this id, which does not shade it.
    pub fn of(body: u64) -> Self {
        Self(Mount::Centre(body))
    }

    /// A point on one part of a body, in the body's own axes. That part shades it only if it is a mesh or a terrain.
    pub fn on(body: u64, part: Part, offset: [f64; 3]) -> Self {
        Self(Mount::Fixed(body, part, offset.into()))
    }

    pub(super) fn body(&self) -> Option<u64> {
        match self.0 {
            Mount::Free(_) => None,
            Mount::Centre(id) | Mount::Fixed(id, ..) => Some(id),
        }
    }

    /// A body without a size that stands and moves as it does. `carrier` finds a body by its id.
    pub(super) fn probe<'a>(&self, carrier: impl FnOnce(u64) -> Option<&'a Body>) -> Result<Body, Error> {
        let found = |id: u64| -> Result<&Body, Error> {
            carrier(id).ok_or(Error::Body { id, problem: "a sensor is on it, but it is not among the bodies" })
        };
        let (position, velocity) = match (self.0, self.body().map(found).transpose()?) {
            (Mount::Free(position), _) => (position, [0.0; 3]),
            (Mount::Fixed(.., offset), Some(body)) => (body.centre() + body.world_from_body() * offset, body.velocity),
            (_, body) => body.map_or((DVec3::NAN, [0.0; 3]), |body| (body.centre(), body.velocity)),
        };
        if !position.abs().cmplt(DVec3::splat(1e30)).all() {
            return Err(Error::Value("a sensor's position must be finite"));
        }
        Ok(Body { velocity, casts_shadow: false, ..Body::new(u64::MAX, position.into(), Shape::receiver(0.0)) })
    }

    /// What it sees of a body, if that is not all of it.
    pub(super) fn visible_part(&self, body: &Body) -> Option<Body> {
        let (solid, rings) = match self.0 {
            _ if self.body() != Some(body.id) => return None,
            Mount::Fixed(_, Part::Solid, _) => (body.shape.can_shade_itself(), true),
            Mount::Fixed(_, Part::Air, _) => (false, true),
            Mount::Fixed(..) => (true, false),
            _ => (false, false),
        };
        let shape = if solid { body.shape.clone() } else { Shape::point() };
        Some(Body { shape, rings: body.rings.clone().filter(|_| rings), ..body.clone() })
    }
}

/// Tells a game how much starlight its things get, seen or not, within 0.01 of [`Reference`]. It needs no GPU.
///
/// It counts the light that air refracts, and takes no notice of masks or `receives_shadow`. Keep one, since it
/// remembers outlines and tables between calls.
///
/// ```
/// use antumbra::{Body, LightMeter, Sensor, Shape, Star};
///
/// let bodies = [
///     Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.00465)).with_star(Star::default()),
///     Body::new(1, [0.0; 3], Shape::sphere(6378.0)),
///     Body::new(2, [-7000.0, 0.0, 0.0], Shape::receiver(0.05)),
/// ];
/// let sensors = [Sensor::of(2), Sensor::at([0.0, 7000.0, 0.0])];
/// assert_eq!(LightMeter::new(None)?.light(&bodies, 0, &sensors)?, [[0.0; 3], [1.0; 3]]);
/// # Ok::<(), antumbra::Error>(())
/// ```
pub struct LightMeter {
    pub(super) settings: Settings,
    cpu: CpuLight,
}

/// Finds bodies by their ids. Sensors mostly come in the order of their bodies, and then it needs no map.
struct BodyIndex<'a> {
    bodies: &'a [Body],
    last: usize,
    /// Filled when it is first needed. `None` for a few sensors, which just search.
    by_id: Option<HashMap<u64, usize>>,
}

impl<'a> BodyIndex<'a> {
    fn find(&mut self, id: u64) -> Option<&'a Body> {
        let ids = self.bodies.iter().map(|body| body.id).zip(0..);
        let near = (self.last..self.bodies.len()).take(FEW_SENSORS).find(|&place| self.bodies[place].id == id);
        self.last = match (near, &mut self.by_id) {
            (Some(place), _) => place,
            (None, None) => ids.clone().find(|known| known.0 == id)?.1,
            (None, Some(by_id)) => {
                if by_id.is_empty() {
                    by_id.extend(ids);
                }
                *by_id.get(&id)?
            }
        };
        Some(&self.bodies[self.last])
    }
}

/// The index of the star with an id among the bodies, which it checks.
pub(super) fn find_star(bodies: &[Body], id: u64) -> Result<usize, Error> {
    bodies.iter().try_for_each(Body::validate)?;
    Body::star_among(bodies, id)
}

impl LightMeter {
    /// A meter with the same speed of light as [`Settings::light_speed`].
    pub fn new(light_speed: Option<f64>) -> Result<Self, Error> {
        let settings = Settings { light_speed, ..Settings::default() };
        settings.validate().map(|()| Self { settings, cpu: CpuLight::default() })
    }

    /// The red, green and blue light from the star with the id `star` on each sensor.
    pub fn light(&mut self, bodies: &[Body], star: u64, sensors: &[Sensor]) -> Result<Vec<[f64; 3]>, Error> {
        let star_index = find_star(bodies, star)?;
        let (bodies, speed) = (&*placed(bodies), self.settings.light_speed);
        let (star, many) = (&bodies[star_index], sensors.len() >= FEW_SENSORS);
        let casting: Vec<&Body> = bodies.iter().filter(|body| body.casts() && body.id != star.id).collect();
        let tree = (many && casting.len() >= FEW_SENSORS).then(|| {
            let tracks: Vec<Track> = bodies.iter().map(|body| Track::new(body, star)).collect();
            Tree::new(&tracks, star_index, star.shape.bound())
        });
        let mut index = BodyIndex { bodies, last: 0, by_id: many.then(HashMap::new) };
        let mut casters: Vec<&Body> = Vec::new();
        self.cpu.next_frame();
        let read = |sensor: &Sensor| -> Result<[f64; 3], Error> {
            let probe = sensor.probe(|id| index.find(id))?;
            casters.clear();
            match &tree {
                Some(tree) => tree.visit(&Track::new(&probe, star), 0.0, speed, |caster| casters.push(&bodies[caster])),
                None => casters.extend(&casting),
            }
            let sightline = Sightline::new(star, &probe, speed, 0.0);
            casters.retain(|caster| sightline.is_crossed_by(caster, 0.0));
            self.read(star, sensor, &probe, &casters)
        };
        sensors.iter().map(read).collect()
    }

    /// The light from the star with the id `star` that globes and rings reflect onto each sensor, which faces the way that
    /// stands beside it, in the world's axes. It is a share of the star's unshaded, face-on light there.
    ///
    /// Only bodies with an [`albedo`](Body::albedo) reflect, and a sensor's own globe or mesh neither lights it nor stands
    /// in the way.
    pub fn shine(&self, bodies: &[Body], star: u64, sensors: &[(Sensor, [f64; 3])]) -> Result<Vec<[f64; 3]>, Error> {
        let star = &bodies[find_star(bodies, star)?];
        let solids = (0..bodies.len()).filter(|&index| is_globe(&bodies[index]) || bodies[index].casts());
        let (globes, mut meshes): (Vec<usize>, Vec<usize>) =
            solids.filter(|&index| bodies[index].star.is_none()).partition(|&index| is_globe(&bodies[index]));
        meshes.sort_by(|&a, &b| bodies[b].bound().total_cmp(&bodies[a].bound()));
        meshes.truncate(MOST_MESHES);
        let around = Surroundings { bodies, globes: &globes, meshes: &meshes, light_speed: self.settings.light_speed };
        let mut index = BodyIndex { bodies, last: 0, by_id: (sensors.len() >= FEW_SENSORS).then(HashMap::new) };
        let mut maps: HashMap<(u64, Part), Option<ShineMap>> = HashMap::new();
        let read = |(sensor, facing): &(Sensor, [f64; 3])| -> Result<[f64; 3], Error> {
            let normal = DVec3::from(*facing).try_normalize().ok_or(Error::Value("a sensor must face some way"))?;
            let (position, own) =
                (sensor.probe(|id| index.find(id))?.centre(), sensor.body().and_then(|id| index.find(id)));
            let probe = Probe { position, bound: own.map_or(0.0, Body::bound), body: sensor.body() };
            let mut light = DVec3::from(around.shine(star, &probe).irradiance([0.0; 3], normal.into()));
            if let (Mount::Fixed(id, part, _), Some(body)) = (sensor.0, own)
                && let Some(map) = maps.entry((id, part)).or_insert_with(|| around.map(body, part, star))
            {
                light += DVec3::from(map.irradiance((position - body.centre()).into(), normal.into()));
            }
            Ok(light.into())
        };
        sensors.iter().map(read).collect()
    }

    fn read(&mut self, star: &Body, sensor: &Sensor, probe: &Body, casters: &[&Body]) -> Result<[f64; 3], Error> {
        let own = casters.iter().find_map(|body| sensor.visible_part(body));
        let casters = casters.iter().copied().filter(|body| sensor.body() != Some(body.id)).chain(&own);
        let Some(set) =
            CasterSet::with_casters(star, probe, Part::Solid, casters.clone(), &mut Default::default(), &self.settings)
        else {
            return Ok([1.0; 3]);
        };
        if let Some(light) = self.cpu.at_centre(&set) {
            return Ok(light.clamp(DVec3::ZERO, DVec3::ONE).into());
        }
        let point = Body { shape: Shape::point(), ..probe.clone() };
        let mut bodies: Vec<Body> = [&point, star].into_iter().chain(casters).cloned().collect();
        let speed = self.settings.light_speed;
        let trace = |bodies: &[Body], rays: u32| -> Result<DVec3, Error> {
            let reference = Reference::new(bodies, speed)?.with_rays(rays);
            Ok(reference.light(star.id, probe.position, Some((probe.id, Part::Solid)))?.into())
        };
        // Ground that is much wider than the star hides all of it that is under one line.
        let is_horizon = |body: &Body| -> bool {
            let is_wider =
                body.shape.bound() > 20.0 * set.star.sin_from_origin() * body.centre().distance(probe.centre());
            is_wider && body.shape.as_terrain().is_some() && body.rings.is_none()
        };
        let horizon = (2..bodies.len()).find(|&place| is_horizon(&bodies[place]));
        let mut light = match horizon.map(|place| (place, over_horizon(star, &bodies[place], &point, speed))) {
            Some((_, light)) if bodies.len() == 3 || light == DVec3::ZERO => light,
            Some((place, DVec3::ONE)) => trace(&[&bodies[..place], &bodies[place + 1..]].concat(), RAYS)?,
            _ => trace(&bodies, RAYS)?,
        };
        let glow = self.cpu.glow(&set, DVec3::ZERO);
        if glow != DVec3::ZERO {
            // Refracted light comes from about the star's side, past all but the globes that bend it.
            bodies.iter_mut().filter(|body| body.refraction.is_some()).for_each(|body| body.casts_shadow = false);
            light += glow * trace(&bodies, RAYS / 16)?;
        }
        Ok(light.min(DVec3::ONE).into())
    }
}
