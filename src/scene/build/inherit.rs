//! What a table keeps of the built-in one of its name.

use crate::io::scene_file::tables::{BodyEntry, ViewEntry};

/// Views that the built-in scene has gained within format 1. A stored scene may use one for something of its own.
const GAINED: [&str; 13] = [
    "diamond-ring",
    "earth-at-night",
    "mars",
    "io",
    "beads-2024",
    "crater-sunrise",
    "learn-umbra",
    "learn-antumbra",
    "learn-months",
    "learn-red-moon",
    "learn-vertex",
    "learn-slice",
    "learn-savings",
];

pub trait Inherit {
    /// Drops the keys that would spoil what `over` says.
    fn make_way(&mut self, name: &str, over: &Self);
}

impl Inherit for BodyEntry {
    fn make_way(&mut self, name: &str, over: &Self) {
        // The scene has gained it within format 1, so a stored one may have its own.
        if name == "pluto" && (over.parent.is_some() || over.position_km.is_some() || over.orbit.is_some()) {
            *self = Self::default();
        }
        // Mountains belong to a globe of their own size.
        if over.terrain.is_none()
            && (over.radius_km.or(over.polar_radius_km).is_some() || over.height_map.is_some() || over.star.is_some())
        {
            self.terrain = None;
        }
        // A map or a surface of one's own is not tinted, dimmed or lit for the one that it replaces.
        if over.colour_map.is_some() {
            (self.colour, self.albedo) = (None, None);
        }
        if over.colour_map.is_some() || over.surface.is_some_and(|surface| Some(surface) != self.surface) {
            self.night_map = None;
        }
    }
}

impl Inherit for ViewEntry {
    fn make_way(&mut self, name: &str, over: &Self) {
        if GAINED.contains(&name) && over.target.is_some() {
            *self = Self::default();
        }
    }
}
