//! Finds the globes and rings that light a point, and what shades or hides them.

use glam::DVec3;

use super::{
    daylight::Daylight,
    lobe::{Lobe, Shine},
    map::ShineMap,
    patches::{Patch, Reflector},
};
use crate::shadow::body::{Body, Part};

/// What is smaller in the sky than this, in radians of its radius, sends under a millionth of the star's light.
const SMALLEST: f64 = 1e-3;
/// A shadow's share of the light is about the square of its radius over the height of the point, so this is 0.5%.
const SMALLEST_CASTER: f64 = 0.07;
/// A mesh shades the ground for things this many times smaller. Its own shadow there is its own occlusion.
const LARGER: f64 = 4.0;

/// The most meshes whose shadows count, which are the largest.
pub(crate) const MOST_MESHES: usize = 8;

/// A part of the body with this index, which lights a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub index: usize,
    pub part: Part,
}

/// What takes shine.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub position: DVec3,
    pub bound: f64,
    /// The body that it is, or lies on, which does not light it.
    pub body: Option<u64>,
}

/// The bodies that may reflect, shade or hide.
pub(crate) struct Surroundings<'a> {
    pub bodies: &'a [Body],
    /// Indices of those with a globe or rings, and of the other casters.
    pub globes: &'a [usize],
    pub meshes: &'a [usize],
    pub light_speed: Option<f64>,
}

/// Whether it has a globe or rings. A star outshines what it reflects.
pub(crate) fn is_globe(body: &Body) -> bool {
    body.star.is_none() && (body.is_ellipsoid() || body.rings.is_some())
}

/// A source as one probe sees it under one star.
pub(super) struct Sight<'a> {
    reflector: Reflector<'a>,
    part: Part,
    /// The probe, from the source's centre.
    pub point: DVec3,
    /// The globes that may stand before it.
    screens: Vec<&'a Body>,
}

impl<'a> Surroundings<'a> {
    /// The three that could be brightest, since one of them may be dark.
    pub(super) fn sources(&self, probe: &Probe) -> impl Iterator<Item = Source> + use<> {
        let mut best: [(f64, Option<Source>); 3] = [(0.0, None); 3];
        for &index in self.globes {
            let body = &self.bodies[index];
            let square = body.centre().distance_squared(probe.position);
            if body.bound().powi(2) < SMALLEST * SMALLEST * square || probe.body == Some(body.id) {
                continue;
            }
            let size = |radius: f64| -> f64 { (radius * radius / square).min(1.0) };
            // Nothing is lit from within a globe, whose valleys are not this deep.
            let globe = body.spheroid().filter(|globe| square > (0.5 * globe.least_radius()).powi(2));
            let globe = globe.map_or(0.0, |globe| size(globe.radius) * body.albedo.iter().sum::<f64>());
            let rings =
                body.rings.as_ref().map_or(0.0, |rings| size(rings.outer()) * body.ring_albedo.iter().sum::<f64>());
            for mut entry in
                [(globe, Part::Solid), (rings, Part::Rings)].map(|(light, part)| (light, Some(Source { index, part })))
            {
                for own in &mut best {
                    if entry.0 > own.0 {
                        std::mem::swap(own, &mut entry);
                    }
                }
            }
        }
        best.into_iter().filter_map(|entry| entry.1)
    }

    /// The length over which a source's light changes wholly: to a globe's horizon, or to rings.
    pub(super) fn scale(&self, source: Source, probe: &Probe) -> f64 {
        let body = &self.bodies[source.index];
        let point = probe.position - body.centre();
        match (source.part, body.spheroid(), &body.rings) {
            (Part::Solid, Some(globe), _) => (globe.squash(point).length_squared() - 1.0).abs().sqrt() * globe.radius,
            (.., rings) => {
                let own = body.world_from_body().transpose() * point;
                own.z.hypot((own.truncate().length() - rings.as_ref().map_or(0.0, |rings| rings.outer())).max(0.0))
            }
        }
    }

    pub(super) fn sight(&self, source: Source, star: &'a Body, probe: &Probe) -> Sight<'a> {
        let body = &self.bodies[source.index];
        let (point, mut daylight) = (probe.position - body.centre(), Daylight::new(body, star, self.light_speed));
        // The ground that counts lies within the horizon, and most of its light comes from as far as the probe is high.
        let (middle, reach, height) = match body.spheroid().filter(|_| source.part == Part::Solid) {
            Some(globe) => {
                let foot = point / globe.squash(point).length();
                (foot, self.scale(source, probe).min(1.5 * body.shape.bound()), foot.distance(point).min(globe.radius))
            }
            None => (DVec3::ZERO, body.bound(), self.scale(source, probe).min(body.bound())),
        };
        let globes = self.globes.iter().map(|&index| &self.bodies[index]).filter(|other| other.id != body.id);
        let meshes =
            self.meshes.iter().map(|&index| &self.bodies[index]).filter(|mesh| mesh.bound() > LARGER * probe.bound);
        for caster in
            globes.clone().chain(meshes).filter(|caster| caster.bound() > SMALLEST_CASTER * height && caster.casts())
        {
            daylight.add_caster(caster, middle, reach);
        }
        let stands_before = |other: &&Body| -> bool {
            let (offset, radius) = (other.centre() - probe.position, other.shape.bound());
            let width = radius + offset.length() * body.bound() / point.length();
            let is_near = radius > SMALLEST_CASTER * (width - radius) && offset.length() - radius < point.length();
            is_near
                && probe.body != Some(other.id)
                && offset.cross(point).length() < 1.5 * width * point.length()
                && offset.dot(point) < radius * point.length()
        };
        Sight {
            screens: globes.filter(stands_before).collect(),
            reflector: Reflector::new(body, daylight),
            part: source.part,
            point,
        }
    }

    /// Worked out afresh.
    pub(crate) fn shine(&self, star: &'a Body, probe: &Probe) -> Shine {
        let mut patches = Vec::new();
        Shine::new(self.sources(probe).map(|source| self.sight(source, star, probe).lobe(&mut patches)))
    }

    /// The daylight at a body's centre, with the globes that are large enough to darken all of it.
    pub(super) fn daylight_on(&self, body: &'a Body, star: &'a Body) -> Daylight<'a> {
        let mut daylight = Daylight::new(body, star, self.light_speed);
        let globes = self.globes.iter().map(|&index| &self.bodies[index]);
        for caster in
            globes.filter(|other| other.id != body.id && other.casts() && other.shape.bound() > body.shape.bound())
        {
            daylight.add_caster(caster, DVec3::ZERO, 0.0);
        }
        daylight
    }

    /// What lights one part of a body from its other part, worked out afresh.
    pub(crate) fn map(&self, body: &'a Body, on: Part, star: &'a Body) -> Option<ShineMap> {
        let albedo = if on == Part::Rings { body.albedo } else { body.ring_albedo };
        let reflector = Reflector::new(body, Daylight::new(body, star, self.light_speed));
        let mut map =
            (albedo != [0.0; 3] && body.star.is_none()).then(|| ShineMap::new(&reflector, on, &mut Vec::new()))??;
        self.follow(&mut map, body, star);
        Some(map)
    }

    pub(super) fn follow(&self, map: &mut ShineMap, body: &'a Body, star: &'a Body) {
        let daylight = self.daylight_on(body, star);
        map.follow(body.world_from_body().z_axis, daylight.toward, daylight.past_casters(DVec3::ZERO, daylight.toward));
    }
}

impl Sight<'_> {
    /// Whether only the source and the star count.
    pub fn is_plain(&self) -> bool {
        self.screens.is_empty() && !self.reflector.daylight.has_casters()
    }

    pub fn toward_star(&self) -> DVec3 {
        self.reflector.daylight.toward
    }

    pub fn lobe(&self, patches: &mut Vec<Patch>) -> Lobe {
        let body = self.reflector.body;
        patches.clear();
        self.reflector.cut(self.part, self.point, false, patches);
        for (screen, globe) in self.screens.iter().filter_map(|screen| Some((screen, screen.spheroid()?))) {
            let point = self.point + (body.centre() - screen.centre());
            patches.retain(|patch| {
                globe.first_hit(point, patch.direction).is_none_or(|along| along > self.point.length())
            });
        }
        Lobe::fit(patches, self.point.length().max(body.shape.bound()), body.shape.bound())
    }
}
