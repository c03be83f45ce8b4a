//! What every body has, and what some have. How it moves is in `motion`, and how it looks in `frame::look`.
//!
//! A body also carries the library's `Shape`, and may carry its `Star`, `Rings` and `Refraction`.

use glam::{DQuat, DVec3, Vec3};
use hecs::Entity;

pub struct Name(pub String);

/// A line about a body for the window to show, such as that its orbit is approximate.
pub struct Note(pub String);

/// One of the built-in scene's craft, which the real sky does not have.
pub struct Fictional;

/// The body that it moves with. It does not turn with it.
pub struct Parent(pub Entity);

/// Where it is and how it moves, from its parent or from the origin.
#[derive(Clone, Copy, Default)]
pub struct Local {
    pub position: DVec3,
    pub velocity: DVec3,
}

/// From the origin.
#[derive(Default)]
pub struct Position(pub DVec3);

#[derive(Default)]
pub struct Velocity(pub DVec3);

/// A bound on its acceleration, that of its ancestors included.
pub struct MaxAcceleration(pub f64);

/// Turns its own axes into the scene's.
#[derive(Default)]
pub struct Orientation(pub DQuat);

/// Its mass times the constant of gravity, which a ship at the helm feels.
#[derive(Clone, Copy)]
pub struct Gravity {
    pub gm: f64,
    /// Whether it is only taken from the body's size.
    pub is_guess: bool,
}

/// The J2 of its gravity.
pub struct Oblateness(pub f64);

/// The radii of its ellipsoid, or of the sphere that holds it.
pub struct Radii(pub DVec3);

/// The share of red, green and blue light that it reflects.
pub struct Reflectance(pub Vec3);

/// What its globe, with its maps, clouds and air, and its rings reflect onto other bodies.
#[derive(Clone, Copy, Default)]
pub struct Albedo {
    pub globe: Vec3,
    pub rings: Vec3,
}

pub struct Casting {
    pub on: bool,
    /// Added to its radii, for air that is opaque to grazing light.
    pub height: f64,
}

/// The number by which a frame and the shadow library know a body.
pub fn id_of(body: Entity) -> u64 {
    body.to_bits().get()
}

pub fn entity_of(id: u64) -> Entity {
    Entity::from_bits(id).unwrap_or(Entity::DANGLING)
}
