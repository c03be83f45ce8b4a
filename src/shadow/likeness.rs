//! What a body casts and receives as, wherever it stands. Whatever is kept from frame to frame holds while that does.

use super::body::Body;
use crate::outline::Mesh;

/// A ship's is small, since a frame may compare thousands.
pub(crate) enum Likeness {
    Ship { mesh: Mesh, scale: f64, switches: Switches },
    Any(Box<Body>),
}

#[derive(PartialEq)]
pub(crate) struct Switches {
    id: u64,
    casts_shadow: bool,
    shades_itself: bool,
    caster_mask: u32,
    receiver_mask: u32,
}

impl Switches {
    fn of(body: &Body) -> Self {
        // Every field is named, so that a new one cannot be forgotten here.
        let &Body {
            id,
            casts_shadow,
            shades_itself,
            caster_mask,
            receiver_mask,
            // `Likeness::matches` has these.
            shape: _,
            rings: _,
            star: _,
            shadow_height: _,
            refraction: _,
            // And these do not count.
            position: _,
            velocity: _,
            max_acceleration: _,
            orientation: _,
            receives_shadow: _,
            teleported: _,
            hides_view: _,
            albedo: _,
            ring_albedo: _,
        } = body;
        Self { id, casts_shadow, shades_itself, caster_mask, receiver_mask }
    }
}

impl Likeness {
    pub fn of(body: &Body) -> Self {
        match body.plain_mesh().filter(|_| body.star.is_none()) {
            Some((mesh, scale)) => Self::Ship { mesh: mesh.clone(), scale, switches: Switches::of(body) },
            None => Self::Any(Box::new(body.clone())),
        }
    }

    #[inline]
    pub fn matches(&self, body: &Body) -> bool {
        match self {
            Self::Ship { mesh, scale, switches } => {
                body.plain_mesh() == Some((mesh, *scale)) && body.star.is_none() && Switches::of(body) == *switches
            }
            Self::Any(own) => {
                Switches::of(body) == Switches::of(own)
                    && (&body.shape, &body.rings, &body.star) == (&own.shape, &own.rings, &own.star)
                    && (body.shadow_height, &body.refraction) == (own.shadow_height, &own.refraction)
            }
        }
    }
}
