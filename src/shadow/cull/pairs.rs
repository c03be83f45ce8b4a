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
            let first = found.len();
            tree.visit(&tracks[index], 0.0, light_speed, |caster| {
                let shades = match light_speed {
                    None => cones[caster].shades(sphere),
                    Some(_) => shades_within(star, &bodies[caster], receiver, light_speed, [0.0; 2]),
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

/// The caster test in the receiver's frame, when star and caster may each be off by their margin.
pub(crate) fn shades_within(
    star: &Body,
    caster: &Body,
    receiver: &Body,
    speed: Option<f64>,
    margins: [f64; 2],
) -> bool {
    let star = Sphere { centre: star.seen_from(receiver, speed), radius: star.shape.bound() + margins[0] };
    let caster = Sphere { centre: caster.seen_from(receiver, speed), radius: caster.bound() + margins[1] };
    Cone::new(star, caster).shades(Sphere { centre: DVec3::ZERO, radius: receiver.bound() })
}
