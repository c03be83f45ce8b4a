//! Gives each star that is only a direction a place, far enough for its rays to be parallel.

use std::borrow::Cow;

use glam::DVec3;

use super::body::{Body, Shape, ShapeKind};

/// Across the whole world, a star's rays part by this share of its angular radius, which changes light by 0.0008.
const PARALLAX: f64 = 1e-3;
/// But it stands no more than this many of the world's radii away, so that offsets from it keep 8 digits.
const FARTHEST: f64 = 1e7;

/// The same bodies, of which none is distant. They must be valid.
pub(crate) fn placed(bodies: &[Body]) -> Cow<'_, [Body]> {
    placed_in(bodies, &mut Vec::new())
}

/// The same, in the memory of the empty list `spare` if they must be copied.
pub(crate) fn placed_in<'a>(bodies: &'a [Body], spare: &mut Vec<Body>) -> Cow<'a, [Body]> {
    if !bodies.iter().any(Body::is_distant) {
        return bodies.into();
    }
    let near = bodies.iter().filter(|body| !body.is_distant());
    let (low, high) = near.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), body| {
        (low.min(body.centre() - body.bound()), high.max(body.centre() + body.bound()))
    });
    // Both change in steps, since a star that jumps has every receiver tested.
    let radius = Some((low.distance(high) / 2.0).log2().ceil().exp2()).filter(|radius| radius.is_normal());
    let (radius, middle) =
        radius.map_or((1.0, DVec3::ZERO), |radius| (radius, ((low + high) / radius).round() * radius / 2.0));
    let place = |body: &Body| -> Body {
        let ShapeKind::Distant(angle) = body.shape.0 else { return body.clone() };
        let distance = radius * (PARALLAX * angle).recip().min(FARTHEST);
        let position = middle + body.centre().normalize() * distance;
        Body {
            star: body.star,
            casts_shadow: false,
            ..Body::new(body.id, position.into(), Shape::sphere(distance * angle.sin()))
        }
    };
    spare.extend(bodies.iter().map(place));
    std::mem::take(spare).into()
}
