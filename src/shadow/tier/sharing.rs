//! Gathers receivers that lie close together in the same soft shadows, so that one slice serves them all.

use std::collections::HashMap;

use glam::DVec3;

use crate::shadow::{
    body::{Body, Shape},
    fit::lineup::Lineup,
};

/// A crowd reaches this many half penumbras from its first member. Its slice is then at most 3 tiles a side.
const REACH: f64 = 2.0;
/// And at most this share of the way to its casters, over which light is linear along a ray to 0.0001.
const DEEPEST: f64 = 0.01;
/// Fewer receivers take no more tiles with a slice each.
const FEWEST: usize = 4;
/// A receiver looks for a place in this many of the latest crowds, which keeps the search linear.
const OPEN: usize = 64;

/// A camera, a star and the casters.
type Likeness = ((usize, u64), Vec<u64>);

/// A receiver that needs texels.
pub(crate) struct Applicant<'a> {
    /// Only those with the same camera and star can share.
    pub group: (usize, u64),
    pub body: &'a Body,
    pub lineup: &'a Lineup,
}

pub(crate) struct Crowd {
    /// Places among the applicants, in order.
    pub members: Vec<usize>,
    reach: f64,
    radius: f64,
}

impl Crowd {
    /// The space that holds them all, about the first. It grows in steps, so that it lasts while they mill about.
    pub fn space(&self, first: &Body) -> Body {
        let radius = ((2.0 * self.radius.log2()).ceil() / 2.0).exp2();
        Body { velocity: first.velocity, ..Body::new(first.id, first.position, Shape::receiver(radius)) }
    }
}

pub(crate) fn crowds<'a>(applicants: impl Iterator<Item = Applicant<'a>>, light_speed: Option<f64>) -> Vec<Crowd> {
    let mut open: HashMap<Likeness, Vec<(&Body, Crowd)>> = HashMap::new();
    for (index, Applicant { group, body, lineup }) in applicants.enumerate() {
        let (size, blur) = (body.bound(), lineup.sharpest());
        let reach = blur * REACH.min(DEEPEST / lineup.star_sin());
        if 2.0 * size > reach || body.rings.is_some() {
            continue;
        }
        // Another velocity sees each caster elsewhere, by light time. This keeps that to 0.002 of half a penumbra.
        let quickest = light_speed.map_or(f64::INFINITY, |speed| 0.002 * speed * lineup.star_sin());
        let needs = |first: &Body| -> f64 { first.centre().distance(body.centre()) + size };
        let fits = |(first, crowd): &&mut (&Body, Crowd)| -> bool {
            needs(first) <= crowd.reach && DVec3::from(first.velocity).distance(body.velocity.into()) <= quickest
        };
        let known = open.entry((group, lineup.caster_ids())).or_default();
        match known.iter_mut().rev().take(OPEN).find(fits) {
            Some((first, crowd)) => {
                crowd.members.push(index);
                crowd.radius = crowd.radius.max(needs(first));
            }
            None => known.push((body, Crowd { members: vec![index], reach, radius: size })),
        }
    }
    open.into_values().flatten().map(|(_, crowd)| crowd).filter(|crowd| crowd.members.len() >= FEWEST).collect()
}
