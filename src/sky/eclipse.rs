//! Finds the eclipses of one caster on one receiver.
//!
//! The search steps by the time that the clearance needs to reach zero at the bound on its rate, so it steps over
//! no eclipse that lasts longer than its smallest step.

use glam::DVec3;

use super::{
    shadow::{self, Shadow},
    time::DAY,
};

const SMALLEST_STEP: f64 = 0.25;
const PRECISION: f64 = 0.02;
/// An eclipse that reaches past the range is followed this far beyond it.
const OVERHANG: f64 = 30.0 * DAY;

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
    /// For one place: the obscuration and the star's altitude in degrees, at greatest eclipse.
    pub local: Option<(f64, f64)>,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Eclipse {
    /// While it is total or annular: at the one place, over the whole receiver, or somewhere on it.
    pub fn core(&self) -> Option<[f64; 2]> {
        self.total.or(self.axis.filter(|_| self.local.is_none() && self.kind != Kind::Partial))
    }
}

/// The time between `inside`, where `value` is negative, and `outside` at which it is zero.
fn crossing(value: impl Fn(f64) -> f64, mut inside: f64, mut outside: f64) -> f64 {
    while (outside - inside).abs() > PRECISION {
        let middle = (inside + outside) / 2.0;
        *(if value(middle) < 0.0 { &mut inside } else { &mut outside }) = middle;
    }
    (inside + outside) / 2.0
}

/// The time of the least `value`: the best of a few samples, refined by thirds.
fn least(value: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let step = (to - from) / 16.0;
    let samples = (0..=16).map(|index| from + step * f64::from(index)).map(|time| (value(time), time));
    let best = samples.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, time)| time);
    let (mut low, mut high) = ((best - step).max(from), (best + step).min(to));
    while high - low > PRECISION {
        let (early, late) = (0.55 * low + 0.45 * high, 0.45 * low + 0.55 * high);
        if value(early) <= value(late) { high = late } else { low = early }
    }
    (low + high) / 2.0
}

/// The span around `middle` in which `value` is negative, if it is there.
fn span(value: impl Fn(f64) -> f64, from: f64, middle: f64, to: f64) -> Option<[f64; 2]> {
    (value(middle) < 0.0).then(|| [crossing(&value, middle, from), crossing(&value, middle, to)])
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

    /// Every eclipse whose greatest moment is from `from` to `to`.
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
            found.push(self.describe(start, time));
        }
        found.retain(|eclipse| (from..=to).contains(&eclipse.greatest));
        found
    }

    fn describe(&self, start: f64, end: f64) -> Eclipse {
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
        Eclipse { kind, start, greatest, end, axis, total, centre, local: None }
    }

    /// An eclipse as one place sees it, if it does.
    pub fn at_place(&self, whole: &Eclipse, latitude: f64, longitude: f64) -> Option<Eclipse> {
        let (point, zenith) = shadow::place(self.0(whole.greatest).receiver.radii, latitude, longitude, 0.0);
        let section = |time: f64| -> shadow::Section {
            let shadow = self.0(time);
            shadow.section(shadow.to_scene(point))
        };
        let altitude = |time: f64| -> f64 {
            let shadow = self.0(time);
            (shadow.star - shadow.to_scene(point)).normalize().dot(shadow.to_scene(zenith)).asin().to_degrees()
        };
        let greatest = least(|time| section(time).offset.length(), whole.start, whole.end);
        let [start, end] = span(|time| section(time).outside_penumbra, whole.start, greatest, whole.end)?;
        if altitude(least(|time| -altitude(time), start, end)) <= 0.0 {
            return None;
        }
        let total = span(|time| section(time).offset.length() - section(time).core.abs(), start, greatest, end);
        let kind =
            total.map_or(Kind::Partial, |_| if section(greatest).core > 0.0 { Kind::Total } else { Kind::Annular });
        let shadow = self.0(greatest);
        let local = Some((shadow.obscuration(shadow.to_scene(point)), altitude(greatest)));
        Some(Eclipse { kind, start, greatest, end, total, local, ..*whole })
    }

    /// The core's path in the receiver's own axes: one limit, the centre line and the other limit.
    pub fn path(&self, eclipse: &Eclipse) -> [Vec<DVec3>; 3] {
        let mut lines = [Vec::new(), Vec::new(), Vec::new()];
        let Some([from, to]) = eclipse.axis else { return lines };
        for step in 0..=200 {
            // The shadow races over the ground at both ends, so sample those more densely.
            let time = from + (to - from) * (0.5 - 0.5 * (f64::from(step) / 200.0 * std::f64::consts::PI).cos());
            let (shadow, later) = (self.0(time), self.0(time + 1.0));
            let centre = shadow.strike(DVec3::ZERO).0;
            let drift = later.section(later.to_scene(shadow.to_body(centre))).offset - shadow.section(centre).offset;
            let across = drift.cross(shadow.axis).normalize_or_zero() * shadow.section(centre).core.abs();
            for (line, side) in lines.iter_mut().zip([-1.0, 0.0, 1.0]) {
                let (point, miss) = shadow.strike(across * side);
                line.extend((miss < 0.0).then(|| shadow.to_body(point)));
            }
        }
        lines
    }
}
