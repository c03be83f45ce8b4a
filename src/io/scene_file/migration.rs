//! What a table of an older format means in today's.

use super::tables::{BodyEntry, Plane};

pub const FORMAT: u32 = 2;

/// For a body's table once it has been merged with the one that it changes, which may have given it its plane.
pub fn migrate(table: &mut BodyEntry, format: u32) {
    // In format 1, an orbit's node counted from its parent's prime meridian at the epoch.
    if let Some(orbit) = table.orbit.as_mut().filter(|orbit| format == 1 && orbit.plane != Some(Plane::Scene)) {
        orbit.plane = Some(Plane::Body);
    }
}
