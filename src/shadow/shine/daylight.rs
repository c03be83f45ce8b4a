//! A star's light on the ground and the rings of one body, with the shadows that lie there.

use glam::{DQuat, DVec3};

use crate::shadow::{
    body::{Body, Part, Shape},
    geometry::spheroid::Spheroid,
    limb::Polynomial,
    reference::Reference,
    tier::round::{NearLimb, round_light},
};

/// Rays to the star past meshes and other bodies' rings, from each patch.
const RAYS: u32 = 12;

/// Positions count from the body's centre, in the world's axes.
pub(super) struct Daylight<'a> {
    body: &'a Body,
    star: &'a Body,
    light_speed: Option<f64>,
    /// The direction of the star, and one over its distance, which is 0 for a distant one.
    pub toward: DVec3,
    nearness: f64,
    pub star_sin: f64,
    law: Polynomial,
    round: Vec<(Spheroid, DVec3)>,
    /// The casters that have no formula, after the star and a stand-in for the body.
    traced: Vec<Body>,
}

impl<'a> Daylight<'a> {
    /// Without any casters.
    pub fn new(body: &'a Body, star: &'a Body, light_speed: Option<f64>) -> Self {
        let (toward, distance) = star.seen_from(body, light_speed).normalize_and_length();
        let nearness = if star.is_distant() { 0.0 } else { distance.max(star.shape.bound()).recip() };
        let star_sin = if star.is_distant() { star.shape.bound() } else { star.shape.bound() * nearness };
        let (law, round, traced) = Default::default();
        Self { body, star, light_speed, toward, nearness, star_sin, law, round, traced }
    }

    /// Takes a caster in, if its shadow comes within `reach` of a point.
    pub fn add_caster(&mut self, caster: &Body, point: DVec3, reach: f64) {
        let centre = caster.seen_from(self.body, self.light_speed);
        let (toward, offset) = (self.toward_star(point).0, centre - point);
        let ahead = offset.dot(toward);
        let width = reach + caster.bound() + 1.5 * ahead.abs() * self.star_sin;
        if ahead < -reach - caster.bound() || ahead * self.nearness > 1.0 || offset.cross(toward).length() > width {
            return;
        }
        if let Some(shape) = caster.spheroid() {
            self.law = self.star.star.unwrap_or_default().limb_darkening.projected(0.0);
            self.round.push((shape, centre));
        }
        if caster.spheroid().is_none() || caster.rings.is_some() {
            if self.traced.is_empty() {
                let stand_in = Body::new(self.body.id, self.body.position, Shape::point());
                self.traced.extend([self.star.clone(), Body { velocity: self.body.velocity, ..stand_in }]);
            }
            let shape = if caster.spheroid().is_some() { Shape::point() } else { caster.shape.clone() };
            self.traced.push(Body { shape, ..caster.clone() });
        }
    }

    pub fn has_casters(&self) -> bool {
        !self.round.is_empty() || !self.traced.is_empty()
    }

    /// The direction of the star from a point, and its unshaded light there over that at the centre.
    pub fn toward_star(&self, point: DVec3) -> (DVec3, f64) {
        let offset = self.toward - point * self.nearness;
        let strength = offset.length_squared().max(self.star_sin * self.star_sin).recip();
        (offset * strength.sqrt(), strength)
    }

    /// The share that gets past the casters.
    pub fn past_casters(&self, point: DVec3, toward: DVec3) -> DVec3 {
        let round = self.round.iter().map(|(shape, centre)| self.past_globe(shape, centre - point, toward));
        let traced = (!self.traced.is_empty()).then(|| {
            let reference = Reference::of_valid(&self.traced, self.light_speed).with_rays(RAYS);
            reference.light(self.star.id, (self.body.centre() + point).into(), Some((self.body.id, Part::Solid))).ok()
        });
        round.chain(traced.flatten().map(DVec3::from)).product()
    }

    /// The share that gets past a globe whose centre lies `offset` from a point.
    fn past_globe(&self, shape: &Spheroid, offset: DVec3, toward: DVec3) -> DVec3 {
        let width = shape.greatest_radius() + 1.5 * offset.dot(toward) * self.star_sin;
        if offset.dot(toward) < 0.0 || offset.cross(toward).length_squared() > width * width {
            return DVec3::ONE;
        }
        let light_from_world = DQuat::from_rotation_arc(toward, DVec3::Z);
        let limb =
            NearLimb::new(&Spheroid { pole: light_from_world * shape.pole, ..*shape }, light_from_world * offset);
        let gap = limb.gap / self.star_sin;
        if gap >= 1.0 { DVec3::ONE } else { round_light(&self.law, limb.curve / self.star_sin, gap).max(DVec3::ZERO) }
    }
}
