//! Finds the eclipses of one caster on one receiver.
//!
//! The search steps by the time that the clearance needs to reach zero at the bound on its rate, so it steps over
//! no eclipse that lasts longer than its smallest step.

use glam::DVec3;

use super::{
    shadow::{self, Shadow},
    solve::{crossing, least, span},
    time::DAY,
};

const SMALLEST_STEP: f64 = 0.25;
/// An eclipse that reaches past the range is followed this far beyond it.
pub const OVERHANG: f64 = 30.0 * DAY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Penumbral,
    Partial,
    Annular,
    Hybrid,
    Total,
}

#[derive(Clone, Debug)]
pub struct Eclipse {
    pub kind: Kind,
    pub start: f64,
    pub greatest: f64,
    pub end: f64,
    /// While the axis is on the globe.
    pub axis: Option<[f64; 2]>,
    /// While the whole receiver is in the umbra, or one place is in the core.
    pub total: Option<[f64; 2]>,
    /// Latitude and longitude of the axis at greatest eclipse.
    pub centre: Option<(f64, f64)>,
    /// Where the umbra is wider than the receiver: while it touches it, and the share of its diameter that is inside
    /// at greatest eclipse, which is negative for a miss.
    pub partial: Option<[f64; 2]>,
    pub magnitude: Option<f64>,
    pub local: Option<Seen>,
}

/// What one place sees. Angles are in degrees.
#[derive(Clone, Debug)]
pub struct Seen {
    /// Whether the core there is the antumbra, even if it is not seen.
    pub annular: bool,
    /// From start to end, or for a small shadow while it is on the near side.
    pub whole: [f64; 2],
    /// The spans in which it can be seen, and what opens and closes them within the eclipse.
    pub up: Vec<[f64; 2]>,
    pub turns: Vec<(f64, Turn)>,
    /// The best moment within them. Then this share of what one looks at is covered, and it and the star stand so.
    pub best: f64,
    pub obscuration: f64,
    pub altitude: f64,
    pub azimuth: f64,
    pub star_altitude: f64,
    pub altitude_at_greatest: f64,
}

/// The first two are of what one looks at.
#[derive(Clone, Copy, Debug)]
pub enum Turn {
    Rises,
    Sets,
    StarRises,
    StarSets,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Eclipse {
    /// Its greatest moment, or from a place the best that can be seen.
    pub fn best(&self) -> f64 {
        self.local.as_ref().map_or(self.greatest, |seen| seen.best)
    }

    /// The same, but up to ten minutes clear of the horizon, since pictures have no refraction to lift a body over it.
    pub fn best_in_view(&self) -> f64 {
        let best = self.best();
        let cut = self.local.as_ref().filter(|seen| seen.altitude < 1.0 && !seen.turns.is_empty());
        let span = cut.and_then(|seen| seen.up.iter().find(|[from, to]| (*from..=*to).contains(&best)));
        span.map_or(best, |[from, to]| best + (from.midpoint(*to) - best).clamp(-600.0, 600.0))
    }

    /// The same, with each of its times held within two.
    pub fn cut_to(&self, from: f64, to: f64) -> Self {
        self.delayed(|time| time.clamp(from, to) - time)
    }

    /// The same, with each of its times later by its `delay`.
    pub fn delayed(&self, delay: impl Fn(f64) -> f64) -> Self {
        let mut late = self.clone();
        let spans = [&mut late.axis, &mut late.total, &mut late.partial].into_iter().flatten().flatten();
        let seen = late.local.iter_mut().flat_map(|seen| {
            seen.up
                .iter_mut()
                .flatten()
                .chain(seen.turns.iter_mut().map(|turn| &mut turn.0))
                .chain(&mut seen.whole)
                .chain([&mut seen.best])
        });
        [&mut late.start, &mut late.greatest, &mut late.end]
            .into_iter()
            .chain(spans)
            .chain(seen)
            .for_each(|time| *time += delay(*time));
        late
    }

    /// Its magnitude, unless the receiver is so small a speck in the umbra that the number says nothing.
    pub fn stated_magnitude(&self) -> Option<f64> {
        self.magnitude.filter(|magnitude| magnitude.abs() < 100.0)
    }

    /// Whether it, or its way into totality, takes so few seconds that their tenths count.
    pub fn is_brief(&self) -> bool {
        (1e-3..60.0).contains(&(self.total.map_or(self.end, |[from, _]| from) - self.start))
    }

    /// While it is total or annular: at the one place, over the whole receiver, or somewhere on it.
    pub fn core(&self) -> Option<[f64; 2]> {
        self.total.or(self.axis.filter(|_| self.local.is_none() && self.kind != Kind::Partial))
    }
}

pub struct Finder<F: Fn(f64) -> Shadow>(pub F);

impl<F: Fn(f64) -> Shadow> Finder<F> {
    /// From `time` toward `limit`, the first moment at which the penumbra touches or leaves the receiver.
    fn next_contact(&self, mut time: f64, limit: f64, progress: &mut impl FnMut(f64)) -> Option<f64> {
        let (direction, mut shadow) = ((limit - time).signum(), self.0(time));
        let eclipsed = shadow.clearance() < 0.0;
        while time != limit {
            let ((speed, rate), distance) = (shadow.motion, shadow.clearance().abs());
            let step = 2.0 * distance / (speed + (speed * speed + 2.0 * rate * distance).sqrt());
            let next = if step < (limit - time).abs() - SMALLEST_STEP {
                time + direction * step.max(SMALLEST_STEP)
            } else {
                limit
            };
            shadow = self.0(next);
            if (shadow.clearance() < 0.0) != eclipsed {
                // Return a time just past the contact, so that the next search starts on the new side.
                return Some(next);
            }
            time = next;
            progress(time);
        }
        None
    }

    /// The contact that `next_contact` has just passed, or `time` if it has passed none.
    fn contact_before(&self, time: f64) -> f64 {
        let clearance = |time: f64| -> f64 { self.0(time).clearance() };
        let mut around = [time - 2.0 * SMALLEST_STEP, time + 2.0 * SMALLEST_STEP];
        around.sort_by_key(|&time| clearance(time) >= 0.0);
        if clearance(around[0]) < 0.0 && clearance(around[1]) >= 0.0 {
            crossing(clearance, around[0], around[1])
        } else {
            time
        }
    }

    /// Every eclipse that is under way at any time from `from` to `to`.
    pub fn search(&self, from: f64, to: f64, mut progress: impl FnMut(f64)) -> Vec<Eclipse> {
        let (mut found, mut time) = (Vec::new(), from);
        let mut under_way = (self.0(from).clearance() < 0.0)
            .then(|| self.next_contact(from, from - OVERHANG, &mut |_| ()).unwrap_or(from));
        while time < to {
            let start = match under_way.take() {
                Some(start) => start,
                None => match self.next_contact(time, to, &mut progress) {
                    Some(start) => start,
                    None => break,
                },
            };
            time = self.next_contact(start.max(time), to + OVERHANG, &mut progress).unwrap_or(to);
            found.push(self.describe(self.contact_before(start), self.contact_before(time)));
        }
        found
    }

    /// The eclipse between two contacts.
    pub fn describe(&self, start: f64, end: f64) -> Eclipse {
        // In a shadow wider than the receiver, nearness is an angle at the caster, as in the lunar catalogues.
        let (section, radius) = self.0((start + end) / 2.0).at_centre();
        let nearness =
            |at: shadow::Section| -> f64 { at.offset.length() / if section.core > radius { at.depth } else { 1.0 } };
        let greatest = least(|time| nearness(self.0(time).at_centre().0), start, end);
        let shadow = self.0(greatest);
        let (section, radius) = shadow.at_centre();
        let axis = span(|time| self.0(time).strike(DVec3::ZERO).1, start, greatest, end);
        let uncovered = |time: f64| -> f64 {
            let (section, radius) = self.0(time).at_centre();
            section.offset.length() + radius - section.core
        };
        let total = span(uncovered, start, greatest, end);
        let touched = section.offset.length() - radius < section.core.abs();
        let in_umbra = |time: f64| -> bool {
            let shadow = self.0(time);
            shadow.section(shadow.strike(DVec3::ZERO).0).core > 0.0
        };
        let kind = match axis {
            _ if total.is_some() => Kind::Total,
            _ if section.core > radius => {
                if touched {
                    Kind::Partial
                } else {
                    Kind::Penumbral
                }
            }
            _ if !touched => Kind::Partial,
            _ if !in_umbra(greatest) => Kind::Annular,
            Some(ends) if !ends.into_iter().all(in_umbra) => Kind::Hybrid,
            _ => Kind::Total,
        };
        let centre =
            axis.map(|_| shadow::coordinates(shadow.receiver.radii, shadow.to_body(shadow.strike(DVec3::ZERO).0)));
        let untouched = |time: f64| -> f64 { uncovered(time) - 2.0 * self.0(time).at_centre().1 };
        let magnitude = (section.core > radius).then(|| -untouched(greatest) / (2.0 * radius));
        let partial = magnitude.and_then(|_| span(untouched, start, greatest, end));
        Eclipse { kind, start, greatest, end, axis, total, centre, partial, magnitude, local: None }
    }
}
