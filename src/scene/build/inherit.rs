//! What a table keeps of the built-in one of its name.
//!
//! One rule keeps stored scenes as they were when the built-in scene gains a name. A table that could stand alone may
//! have been written before we took its name, so it replaces ours whole. One that could not must be meant as a change
//! to ours, and is merged.
//!
//! The exceptions are the names that scene format 1 began with, which always merge. Their lists are closed.

use crate::io::scene_file::tables::{BodyEntry, ViewEntry};

const FIRST_BODIES: &str = "sun, mercury, venus, earth, moon, mars, phobos, deimos, jupiter, io, europa, ganymede, callisto, saturn, \
    mimas, enceladus, tethys, dione, rhea, titan, iapetus, uranus, miranda, ariel, umbriel, titania, oberon, \
    neptune, triton, ship, station, hermes flagship, tern dock, tern capsule, selene lander, wheel, sail";
const FIRST_FLEET: &str = "hermes escort";
const FIRST_VIEWS: &str = "total-2024, shadow-from-orbit, totality, corona, luxor-2027, annular-2023, hybrid-2023, lunar-2025, red-moon, \
    jupiter-2015, saturn-solstice, saturn-2006, saturn-equinox, phobos, ship, ship-dusk, floodlight, tern-docking, \
    selene-lander, hermes-fleet, wheel, sail";

pub trait Inherit: Default {
    /// Whether a name in lower case has been ours since the format began.
    fn is_first_name(name: &str) -> bool;

    /// Whether it has all that it needs without a table to inherit from.
    fn stands_alone(&self) -> bool;

    /// Drops the keys that would spoil what `over` says.
    fn drop_conflicts(&mut self, _over: &Self) {}

    /// Leaves what `over` inherits.
    fn make_way(&mut self, name: &str, over: &Self) {
        if over.stands_alone() && !Self::is_first_name(name) {
            *self = Self::default();
        }
        self.drop_conflicts(over);
    }
}

impl Inherit for BodyEntry {
    fn is_first_name(name: &str) -> bool {
        // A fleet's ships have its name and a number.
        let stem = name.trim_end_matches(|mark: char| mark.is_ascii_digit() || mark == '-' || mark == ' ');
        FIRST_BODIES.split(", ").any(|first| first == name) || stem == FIRST_FLEET
    }

    fn stands_alone(&self) -> bool {
        self.parent.is_some() || self.position_km.is_some() || self.orbit.is_some()
    }

    fn drop_conflicts(&mut self, over: &Self) {
        // A course from a file takes the place of ours, and so does a size or a start that is given in the other way.
        if over.elements.is_some() || over.track.is_some() {
            (self.orbit, self.ephemeris, self.landed, self.position_km) = (None, None, None, None);
        }
        if let Some((own, over)) = self.orbit.as_mut().zip(over.orbit.as_ref()) {
            own.semi_major_axis_km.take_if(|_| over.periapsis_km.is_some());
            own.period_s.take_if(|_| over.periapsis_km.is_some());
            own.mean_anomaly_deg.take_if(|_| over.periapsis_time.is_some() || over.periapsis_km.is_some());
        }
        if [&over.pole, &over.prime].into_iter().flatten().any(|heading| heading.fixed().is_none()) {
            (self.pole, self.prime, self.rotation_period_s) = (None, None, None);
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
    fn is_first_name(name: &str) -> bool {
        FIRST_VIEWS.split(", ").any(|first| first == name)
    }

    fn stands_alone(&self) -> bool {
        self.target.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::scene_file::tables::Merge;

    fn extended<T: Inherit + Merge + serde::de::DeserializeOwned>(name: &str, ours: &str, theirs: &str) -> T {
        let (mut table, over): (T, T) = (toml::from_str(ours).unwrap(), toml::from_str(theirs).unwrap());
        table.make_way(name, &over);
        table.merge(over);
        table
    }

    #[test]
    fn any_name_that_the_built_in_scene_gains_leaves_a_stored_table_as_it_was() {
        let body = |name, theirs| extended::<BodyEntry>(name, "parent = 'Sun'\nalbedo = 0.4", theirs).albedo.is_some();
        assert!(!body("vesta", "parent = 'Mars'") && body("vesta", "radius_km = 9"));
        assert!(body("moon", "parent = 'Mars'") && body("tern dock", "parent = 'Mars'"));
        let view = |name, theirs| extended::<ViewEntry>(name, "target = 'Io'\nfov_deg = 9", theirs).fov_deg.is_some();
        assert!(!view("next-year", "target = 'Mars'") && view("next-year", "time = '2031-01-01'"));
        assert!(view("sail", "target = 'Mars'"));
    }
}
