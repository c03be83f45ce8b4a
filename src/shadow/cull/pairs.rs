//! Every shaded pair at one instant, through a broad phase over directions from the star.

use glam::DVec3;

use super::{
    cone::{Cone, Sphere},
    track::Track,
    tree::Tree,
};
use crate::shadow::{body::Body, distant::placed, error::Error, frame::Settings};

/// A caster that may shade a receiver from a star, by their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Pair {
    /// The star.
    pub star: u64,
    /// The receiver.
    pub receiver: u64,
    /// The caster.
    pub caster: u64,
}

/// The caster test at one instant, with no margin for motion, in sorted order.
///
/// A body counts as the sphere that holds it and its rings. A globe and its own rings are not listed.
///
/// ```
/// use antumbra::{Body, Shape, Star};
///
/// let ball = |id, x, radius| Body::new(id, [x, 0.0, 0.0], Shape::sphere(radius));
/// let bodies = [ball(0, 0.0, 9.0).with_star(Star::default()), ball(1, 500.0, 1.0), ball(2, 520.0, 3.0)];
/// let pairs = antumbra::pairs(&bodies, None)?;
/// assert_eq!((pairs.len(), pairs[0].caster, pairs[0].receiver), (1, 1, 2));
/// # Ok::<(), antumbra::Error>(())
/// ```
pub fn pairs(bodies: &[Body], light_speed: Option<f64>) -> Result<Vec<Pair>, Error> {
    Settings { light_speed, ..Default::default() }.validate()?;
    bodies.iter().try_for_each(Body::validate)?;
    let bodies = &*placed(bodies);
    let mut found = Vec::new();
    for (star_index, star) in bodies.iter().enumerate().filter(|(_, body)| body.star.is_some()) {
        let tracks: Vec<Track> = bodies.iter().map(|body| Track::new(body, star)).collect();
        let cones: Vec<Cone> =
            bodies.iter().map(|body| Cone::new(Sphere::of_star(star), Sphere::around(body))).collect();
        let tree = Tree::new(&tracks, star_index, star.shape.bound());
        for (index, receiver) in bodies.iter().enumerate().filter(|(_, body)| body.receives()) {
            let sphere = Sphere::around(receiver);
            let sightline = Sightline::new(star, receiver, light_speed, 0.0);
            let first = found.len();
            tree.visit(&tracks[index], 0.0, light_speed, |caster| {
                let shades = match light_speed {
                    None => cones[caster].shades(sphere),
                    Some(_) => sightline.is_crossed_by(&bodies[caster], 0.0),
                };
                if shades && caster != index && tracks[caster].may_shade(&tracks[index]) {
                    found.push(Pair { star: star.id, receiver: receiver.id, caster: tracks[caster].id });
                }
            });
            // With bodies in the order of their ids, this leaves nothing for the last sort to do.
            found[first..].sort_unstable();
        }
    }
    found.sort_unstable();
    Ok(found)
}

/// A star as one receiver sees it, for the caster test in that receiver's frame.
pub(crate) struct Sightline<'a> {
    receiver: &'a Body,
    light_speed: Option<f64>,
    bound: f64,
    star: Sphere,
    toward_star: DVec3,
    /// One over the star's distance.
    nearness: f64,
    /// One over the speed of light, or 0.
    slowness: f64,
}

impl<'a> Sightline<'a> {
    /// The star may be off by `margin`.
    pub fn new(star: &Body, receiver: &'a Body, light_speed: Option<f64>, margin: f64) -> Self {
        let star = Sphere { centre: star.seen_from(receiver, light_speed), radius: star.shape.bound() + margin };
        let nearness = star.centre.length_recip();
        let slowness = light_speed.map_or(0.0, f64::recip);
        let toward_star = star.centre * nearness;
        Self { receiver, light_speed, bound: receiver.bound(), star, toward_star, nearness, slowness }
    }

    /// Whether a caster may pass `is_crossed_by`, by tracks alone. `None` unless the cone is narrow and the caster near.
    #[inline]
    pub fn may_be_crossed_by(&self, caster: &Track, receiver: &Track, margin: f64) -> Option<bool> {
        let offset = caster.position - receiver.position;
        let farthest = offset.abs().element_sum();
        // Light time moves it a little, and so does rounding.
        let speed = (caster.velocity - receiver.velocity).abs().element_sum();
        let rounding = 4.0 * f64::EPSILON * receiver.position.abs().element_sum();
        let radii = caster.bound + margin + self.bound + speed * farthest * self.slowness + rounding;
        let opening = (self.star.radius + radii) * self.nearness;
        let reach = 1.01 * radii + 1.13 * farthest * opening;
        let may_cross = offset.cross(self.toward_star).length_squared() <= reach * reach;
        let is_before = offset.dot(self.toward_star) + radii + 0.12 * reach >= 0.0;
        (opening < 0.1 && farthest * self.nearness < 0.1).then_some(may_cross & is_before)
    }

    /// Whether a caster that may be off by `margin` passes the test.
    pub fn is_crossed_by(&self, caster: &Body, margin: f64) -> bool {
        let centre = caster.seen_from(self.receiver, self.light_speed);
        let caster = Sphere { centre, radius: caster.bound() + margin };
        // Most casters are near the receiver and far from the line. While the cone is narrow and the caster near, the
        // factor covers what this leaves out of the exact test.
        let radii = caster.radius + self.bound;
        let opening = (self.star.radius + radii) * self.nearness;
        let farthest = centre.abs().element_sum();
        let reach = 1.25 * (radii + farthest * opening);
        let is_simple = opening < 0.1 && farthest * self.nearness < 0.1;
        if is_simple && centre.cross(self.toward_star).length_squared() > reach * reach {
            return false;
        }
        Cone::new(self.star, caster).shades(Sphere { centre: DVec3::ZERO, radius: self.bound })
    }
}
