//! Cuts what a point sees of a globe or of rings into small lights.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::daylight::Daylight;
use crate::shadow::{
    body::{Body, Part},
    geometry::spheroid::Spheroid,
    rings::{Rings, slab_radiance},
};

/// Patches along each of two directions, for what is wide in the sky or has shadows on it, and for the rest.
const FINE: u32 = 16;
const COARSE: u32 = 6;
/// The sine of the angular radius from which something is wide.
const WIDE: f64 = 0.1;

pub(super) struct Patch {
    pub direction: DVec3,
    /// On a surface that faces it, over the star's light at the point.
    pub light: DVec3,
}

/// A body's globe and rings, under one star. Positions count from its centre.
pub(super) struct Reflector<'a> {
    pub body: &'a Body,
    pub daylight: Daylight<'a>,
    globe: Option<Spheroid>,
    pole: DVec3,
}

/// The middles of `count` equal parts of 0 to 1.
fn middles(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |part| (f64::from(part) + 0.5) / f64::from(count))
}

/// The same for the angles within `half` of 0, as cosines and sines.
fn fan(half: f64, count: u32) -> impl Iterator<Item = DVec2> {
    let step = 2.0 * half / f64::from(count);
    let turn = DVec2::from_angle(step);
    std::iter::successors(Some(DVec2::from_angle(0.5 * step - half)), move |last| Some(last.rotate(turn)))
        .take(count as usize)
}

impl<'a> Reflector<'a> {
    pub fn new(body: &'a Body, daylight: Daylight<'a>) -> Self {
        Self { body, daylight, globe: body.spheroid(), pole: body.world_from_body().z_axis }
    }

    /// The patches of one part, as `point` sees them. Its other part dims them, unless the point lies on that.
    pub fn cut(&self, part: Part, point: DVec3, is_on_it: bool, patches: &mut Vec<Patch>) {
        let is_fine = self.daylight.has_casters() || self.body.bound() > WIDE * point.length();
        let count = if is_fine { FINE } else { COARSE };
        let first = patches.len();
        match (part, &self.globe, &self.body.rings) {
            (Part::Solid, Some(globe), _) => self.cut_globe(globe, point, count, patches),
            (Part::Rings, _, Some(rings)) => self.cut_rings(rings, point, count, patches),
            _ => {}
        }
        let here = self.daylight.toward_star(point).1;
        for patch in &mut patches[first..] {
            let seen = if is_on_it { 1.0 } else { self.past_other_part(part, point, patch.direction) };
            patch.light *= seen / here;
        }
    }

    fn past_other_part(&self, part: Part, point: DVec3, direction: DVec3) -> f64 {
        let to_globe = self.globe.and_then(|globe| globe.first_hit(point, direction));
        let to_rings = -point.dot(self.pole) / direction.dot(self.pole);
        match (part, to_globe) {
            (Part::Rings, Some(to_globe)) if to_globe < to_rings => 0.0,
            (Part::Solid, Some(to_globe)) if to_rings < to_globe => self.through_rings(point, direction),
            _ => 1.0,
        }
    }

    fn through_rings(&self, point: DVec3, direction: DVec3) -> f64 {
        let Some(rings) = &self.body.rings else { return 1.0 };
        let rise = direction.dot(self.pole);
        let along = -point.dot(self.pole) / rise;
        let depth = if along > 0.0 { rings.optical_depth((point + direction * along).length()) } else { 0.0 };
        if depth > 0.0 { (-depth / rise.abs()).exp() } else { 1.0 }
    }

    /// Where the globe is the unit sphere, circles about the point's foot are cut along their lit arcs alone, so that
    /// a thin crescent gets as many patches as a full disc.
    fn cut_globe(&self, globe: &Spheroid, point: DVec3, count: u32, patches: &mut Vec<Patch>) {
        let (up, distance) = globe.squash(point).normalize_and_length();
        // Terrain may lie under the ellipsoid.
        let distance = distance.max(1.0 + 1e-9);
        let star = globe.squash(self.daylight.toward_star(globe.stretch(up)).0).normalize_or(up);
        let sunward = star.reject_from_normalized(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        let (aside, noon, dawn) = (up.cross(sunward), star.dot(up), star.dot(sunward));
        // A circle goes by the cosine of the angle at which light leaves it for the point. This one is the first lit.
        let first =
            if noon >= 0.0 { 1.0 } else { (distance * dawn - 1.0) / (distance * (distance - 2.0 * dawn) + 1.0).sqrt() };
        if first <= 0.0 {
            return;
        }
        let volume = globe.radius * globe.radius * globe.polar;
        for leaving in middles(count).map(|share| share * first) {
            let sine = (1.0 - leaving * leaving).sqrt();
            let from_nadir = DVec2::new((1.0 - (sine / distance).powi(2)).sqrt(), sine / distance);
            let from_foot = DVec2::new(leaving, sine).rotate(from_nadir * DVec2::new(1.0, -1.0));
            let half = (-from_foot.x * noon / (from_foot.y * dawn).max(1e-300)).clamp(-1.0, 1.0).acos();
            let solid_angle =
                leaving * first * 2.0 * half / (distance * distance * from_nadir.x * f64::from(count * count));
            for bearing in fan(half, count).filter(|_| half > 0.0) {
                let outward = sunward * bearing.x + aside * bearing.y;
                let on_sphere = up * from_foot.x + outward * from_foot.y;
                let (direction, length) =
                    globe.stretch(outward * from_nadir.y - up * from_nadir.x).normalize_and_length();
                let ground = globe.stretch(on_sphere);
                let (toward, strength) = self.daylight.toward_star(ground);
                let lit = globe.squash(on_sphere).normalize().dot(toward).max(0.0) * strength;
                let past_rings = if self.body.casts_shadow { self.through_rings(ground, toward) } else { 1.0 };
                let share = lit * past_rings * solid_angle * volume / (length * length * length * PI);
                let light = DVec3::from(self.body.albedo) * self.daylight.past_casters(ground, toward) * share;
                patches.push(Patch { direction, light });
            }
        }
    }

    /// Lines from the point's foot on the rings' plane are cut where they cross the rings, into equal solid angles.
    fn cut_rings(&self, rings: &Rings, point: DVec3, count: u32, patches: &mut Vec<Patch>) {
        let height = point.dot(self.pole);
        let foot = point - self.pole * height;
        let (inward, radius) = (-foot.normalize_or(self.pole.any_orthonormal_vector()), foot.length());
        let half = if radius > rings.outer() { (rings.outer() / radius).asin() } else { PI };
        let (lines, steps) = (2 * count, count / 3);
        let steepness = |along: f64| -> f64 { height.abs() / height.hypot(along.max(0.0)) };
        for bearing in fan(half, lines).filter(|_| height != 0.0) {
            let heading = inward * bearing.x + self.pole.cross(inward) * bearing.y;
            let nearest = radius * bearing.x;
            let [inner, outer] =
                [rings.inner(), rings.outer()].map(|edge| (edge * edge - (radius * bearing.y).powi(2)).max(0.0).sqrt());
            for span in [[nearest - outer, nearest - inner], [nearest + inner, nearest + outer]] {
                let [steep, shallow] = span.map(steepness);
                let solid_angle = (steep - shallow) * 2.0 * half / f64::from(lines * steps);
                for sine in middles(steps).map(|share| shallow + (steep - shallow) * share).filter(|_| steep > shallow)
                {
                    let direction = heading * (1.0 - sine * sine).sqrt() - self.pole * sine.copysign(height);
                    let radiance = self.ring_radiance(rings, point + direction * (height.abs() / sine), -direction);
                    patches.push(Patch { direction, light: radiance * (solid_angle / PI) });
                }
            }
        }
    }

    fn ring_radiance(&self, rings: &Rings, spot: DVec3, view: DVec3) -> DVec3 {
        let (toward, strength) = self.daylight.toward_star(spot);
        if self.body.casts_shadow && self.globe.is_some_and(|globe| globe.first_hit(spot, toward).is_some()) {
            return DVec3::ZERO;
        }
        let (x, y) = self.pole.any_orthonormal_pair();
        let own = |vector: DVec3| -> DVec3 { DVec3::new(x.dot(vector), y.dot(vector), self.pole.dot(vector)) };
        let radiance =
            slab_radiance(rings.optical_depth(spot.length()), own(toward), own(view), self.daylight.star_sin);
        DVec3::from(self.body.ring_albedo) * self.daylight.past_casters(spot, toward) * (radiance * strength)
    }
}
