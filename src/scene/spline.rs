//! A smooth curve through keys, which never swings past one.

use glam::DVec3;

/// What a curve runs through.
#[derive(Clone, Copy)]
pub enum Space {
    Flat,
    /// Unit vectors.
    Directions,
}

impl Space {
    /// The step that leads from one point to another.
    fn between(self, from: DVec3, to: DVec3) -> DVec3 {
        let Self::Directions = self else { return to - from };
        // To the opposite side it goes about Z, and by the same half from either end.
        let end = if from.to_array() > (-from).to_array() { from } else { -from };
        let way = Some(to.reject_from_normalized(from)).filter(|way| way.length() > 1e-12);
        let way = way.unwrap_or(DVec3::Z.cross(end)).normalize_or(end.any_orthonormal_vector());
        way * from.cross(to).length().atan2(from.dot(to))
    }

    fn step(self, from: DVec3, by: DVec3) -> DVec3 {
        let Self::Directions = self else { return from + by };
        (from * by.length().cos() + by.normalize_or_zero() * by.length().sin()).normalize()
    }
}

pub struct Spline {
    space: Space,
    /// Seconds and values.
    keys: Vec<(f64, DVec3)>,
    /// Whether it runs on past its ends at their rate. Otherwise it starts and ends at rest.
    runs_on: bool,
}

impl Spline {
    /// `None` without a key.
    pub fn new(space: Space, keys: impl Iterator<Item = (f64, DVec3)>) -> Option<Self> {
        Some(Self { space, keys: keys.collect(), runs_on: false }).filter(|spline| !spline.keys.is_empty())
    }

    /// Of one number, which is the x of its values.
    pub fn of_numbers(keys: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        Self::new(Space::Flat, keys.map(|(after, number)| (after, DVec3::X * number)))
    }

    /// A clock through readings. With fewer than two, it runs at 1:1.
    pub fn clock(readings: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut keys = Self::of_numbers(readings).map_or(vec![(0.0, DVec3::ZERO)], |spline| spline.keys);
        keys.extend((keys.len() == 1).then(|| (keys[0].0 + 1.0, keys[0].1 + DVec3::X)));
        Self { space: Space::Flat, keys, runs_on: true }
    }

    /// The harmonic mean of the rates on each side, which is 0 where the curve turns back (Fritsch and Butland 1984).
    fn rate(&self, at: usize) -> DVec3 {
        let (now, value) = self.keys[at];
        let toward = |&(then, other): &(f64, DVec3)| -> DVec3 { self.space.between(value, other) / (then - now) };
        match [at.checked_sub(1), Some(at + 1)].map(|other| self.keys.get(other?).map(toward)) {
            [Some(before), Some(after)] => {
                (before * after.length() + after * before.length()) / (before.length() + after.length()).max(1e-300)
            }
            [before, after] => before.or(after).filter(|_| self.runs_on).unwrap_or_default(),
        }
    }

    pub fn at(&self, after: f64) -> DVec3 {
        let (space, next) = (self.space, self.keys.partition_point(|key| key.0 <= after));
        let last = next.saturating_sub(1);
        let (start, from) = self.keys[last];
        let Some(&(end, to)) = self.keys.get(next).filter(|_| next > 0) else {
            return space.step(from, self.rate(last) * (after - start));
        };
        // De Casteljau's construction of a cubic.
        let (third, share) = ((end - start) / 3.0, (after - start) / (end - start));
        let blend = |a: DVec3, b: DVec3| -> DVec3 { space.step(a, space.between(a, b) * share) };
        let (leaving, arriving) = (space.step(from, self.rate(last) * third), space.step(to, self.rate(next) * -third));
        let middle = blend(leaving, arriving);
        blend(blend(blend(from, leaving), middle), blend(middle, blend(arriving, to)))
    }
}
