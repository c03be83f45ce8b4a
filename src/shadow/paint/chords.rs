//! Chooses the chords that a tile's painter cuts the star's disc into: as few as the picture allows, and across the
//! casters' edges. See `shaders/paint/chords.wgsl`.

use std::{f64::consts::FRAC_PI_8, sync::LazyLock};

use glam::DVec2;

use crate::shadow::geometry::star_disc::CHORD_DIRECTION;

/// A painter takes this many chords in one pass over a tile's casters.
pub(crate) const CHORDS_PER_PASS: u32 = 4;
/// A straight edge that crosses the chords at 17° or more errs by under 0.003 with this many.
const CROSSED_CHORDS: f64 = 24.0;
const CROSSING_SINE: f64 = 0.3;
/// A wide penumbra has few tiles and shows every error, so it gets a chord for this many pixels.
const WIDE_PIXELS: f64 = 2.0;

/// Where edges are too many to ask, the last wins. That is `CHORD_DIRECTION`, which halftones keep clear of.
static DIRECTIONS: LazyLock<[DVec2; 8]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        CHORD_DIRECTION.truncate().normalize().rotate(DVec2::from_angle((7 - step) as f64 * FRAC_PI_8))
    })
});

#[derive(Clone, Copy)]
pub(crate) struct Chords {
    pub direction: DVec2,
    pub count: u32,
}

/// For each direction that chords may have, the sine of the least angle at which an edge crosses it.
#[derive(Clone, Copy)]
pub(crate) struct Crossings([f64; 8]);

impl Crossings {
    pub const NONE: Self = Self([1.0; 8]);

    /// An edge across the light, of any length.
    pub fn add(&mut self, edge: DVec2) {
        let Some(edge) = edge.try_normalize() else { return };
        for (sine, direction) in self.0.iter_mut().zip(*DIRECTIONS) {
            *sine = sine.min(edge.perp_dot(direction).abs());
        }
    }

    /// Many edges, of which these are long. Chords then cross those, since a wire that lies along one is hit whole or missed.
    pub fn add_many(&mut self, long: impl Iterator<Item = DVec2>) {
        let mut own = Self::NONE;
        long.for_each(|edge| own.add(edge));
        self.0 = std::array::from_fn(|step| self.0[step].min(own.0[step] * 1e-6));
    }

    /// For edges that may run any way.
    pub fn add_any(&mut self) {
        self.add_curved(0.0);
    }

    /// The same for an edge that turns through this angle from the middle of the disc to its rim.
    pub fn add_curved(&mut self, turn: f64) {
        self.0 = self.0.map(|sine| sine.min(turn.min(CROSSING_SINE / 2.0)));
    }

    /// `penumbra_pixels` is the width of the widest penumbra. Where edges may run along the chords, each of those
    /// pixels gets `per_pixel` chords, and else one.
    pub fn chords(&self, penumbra_pixels: f64, per_pixel: f64, most: f64) -> Chords {
        let best = (0..8).max_by(|&a, &b| self.0[a].total_cmp(&self.0[b])).unwrap_or(0);
        let enough = (CROSSED_CHORDS * CROSSING_SINE / self.0[best]).max(penumbra_pixels / WIDE_PIXELS);
        let wanted = penumbra_pixels * (CROSSING_SINE / self.0[best]).clamp(1.0, per_pixel);
        let count = wanted.min(enough.clamp(CROSSED_CHORDS, most)).max(1.0).ceil() as u32;
        Chords { direction: DIRECTIONS[best], count: count.next_multiple_of(CHORDS_PER_PASS) }
    }
}
