//! Free fall about one mass, from a place and a velocity: an ellipse, a parabola, a hyperbola or a straight line.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

/// In km³ / (kg s²).
pub const GRAVITY: f64 = 6.6743e-20;

#[derive(Clone, Copy, Debug)]
pub struct Conic {
    /// From the mass, at `time`.
    pub position: DVec3,
    pub velocity: DVec3,
    pub time: f64,
    /// The mass times the constant of gravity.
    pub gm: f64,
}

/// Stumpff's functions c₂ and c₃.
fn stumpff(z: f64) -> (f64, f64) {
    let root = z.abs().sqrt();
    // Their closed forms lose digits near 0.
    let series = |first: u32| -> f64 {
        (1..=9).rev().fold(1.0, |sum, term| 1.0 - z * sum / f64::from((first + 2 * term - 1) * (first + 2 * term)))
    };
    match z {
        ..-1.0 => ((1.0 - root.cosh()) / z, (root - root.sinh()) / (z * root)),
        1.0.. => ((1.0 - root.cos()) / z, (root - root.sin()) / (z * root)),
        _ => (series(2) / 2.0, series(3) / 6.0),
    }
}

impl Conic {
    /// Per unit of mass. It is negative on an ellipse.
    pub fn energy(&self) -> f64 {
        self.velocity.length_squared() / 2.0 - self.gm / self.position.length()
    }

    pub fn period(&self) -> Option<f64> {
        (self.energy() < 0.0).then(|| TAU * self.gm / (-2.0 * self.energy()).powf(1.5))
    }

    /// The least distance from the mass.
    pub fn periapsis(&self) -> f64 {
        let momentum = self.position.cross(self.velocity).length_squared();
        let root = (self.gm * self.gm + 2.0 * self.energy() * momentum).max(0.0).sqrt();
        if momentum > 0.0 { momentum / (self.gm + root) } else { 0.0 }
    }

    pub fn apoapsis(&self) -> Option<f64> {
        (self.energy() < 0.0).then(|| -self.gm / self.energy() - self.periapsis())
    }

    /// The seconds that have passed, the place and the velocity at a value of the universal anomaly, whose rate is one
    /// over the distance (Danby 1988, 6.9).
    fn at_anomaly(&self, anomaly: f64) -> (f64, DVec3, DVec3) {
        let (start, binding) = (self.position.length(), -2.0 * self.energy());
        let (c2, c3) = stumpff(binding * anomaly * anomaly);
        let (g2, g3) = (anomaly * anomaly * c2, anomaly.powi(3) * c3);
        let g1 = anomaly - binding * g3;
        let g = start * g1 + self.position.dot(self.velocity) * g2;
        let position = self.position * (1.0 - self.gm * g2 / start) + self.velocity * g;
        let pull = self.gm / position.length();
        (g + self.gm * g3, position, self.velocity * (1.0 - pull * g2) - self.position * (pull * g1 / start))
    }

    pub fn state(&self, time: f64) -> (DVec3, DVec3) {
        let passed = time - self.time;
        if self.gm == 0.0 || self.position == DVec3::ZERO {
            return (self.position + self.velocity * passed, self.velocity);
        }
        let passed = self.period().map_or(passed, |period| passed - (passed / period).round() * period);
        // Newton's method, held within a bracket. Time only grows with the anomaly.
        let (way, mut low, mut high) = (passed.signum(), 0.0, f64::INFINITY);
        let mut anomaly = (passed.abs() / self.position.length()).min(PI / (2.0 * self.energy().abs()).sqrt());
        let mut last_step = f64::INFINITY;
        for _ in 0..200 {
            let (reached, position, _) = self.at_anomaly(way * anomaly);
            let step = (passed - reached) * way / position.length();
            if step.abs() <= 1e-12 * anomaly {
                anomaly += step;
                break;
            }
            *(if step > 0.0 { &mut low } else { &mut high }) = anomaly;
            let next = (anomaly + step).min(2.0 * anomaly);
            let is_good = next > low && next < high && (high.is_infinite() || step.abs() < 0.5 * last_step);
            (anomaly, last_step) = (if is_good { next } else { low.midpoint(high) }, step.abs());
        }
        let (_, position, velocity) = self.at_anomaly(way * anomaly);
        (position, velocity)
    }

    /// Points along it, from its own place. They are densest near that. An open one is followed some way each side.
    pub fn line(&self) -> Vec<DVec3> {
        let open = 3.0 / self.velocity.length().max(1e-12);
        let reach = if self.energy() < 0.0 { PI / (-2.0 * self.energy()).sqrt() } else { open };
        let point = |step: i32| -> DVec3 {
            let share = f64::from(step) / 128.0;
            self.at_anomaly(share * share.abs() * reach).1 - self.position
        };
        (-128..=128).map(point).collect()
    }
}

/// How long it takes at least to cover a gap, from a speed and with a bound on acceleration.
pub fn time_to_cover(gap: f64, speed: f64, acceleration: f64) -> f64 {
    if gap > 0.0 { 2.0 * gap / (speed + (speed * speed + 2.0 * acceleration * gap).sqrt()) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_periapsis(eccentricity: f64) -> Conic {
        Conic { position: DVec3::X, velocity: DVec3::Y * (1.0 + eccentricity).sqrt(), time: 0.0, gm: 1.0 }
    }

    #[test]
    fn every_kind_follows_its_own_form_of_keplers_equation() {
        for step in -40..=40 {
            let anomaly = f64::from(step) / 2.0;
            let check = |eccentricity: f64, time: f64, x: f64, y: f64| {
                let (position, velocity) = from_periapsis(eccentricity).state(time);
                let right = DVec3::new(x, y, 0.0);
                assert!(position.distance(right) < 1e-9 * right.length(), "{eccentricity} {anomaly}: {position}");
                let energy = velocity.length_squared() / 2.0 - 1.0 / position.length();
                assert!((energy - (eccentricity - 1.0) / 2.0).abs() < 1e-9);
            };
            let (sin, cos, sinh, cosh) = (anomaly.sin(), anomaly.cos(), anomaly.sinh(), anomaly.cosh());
            check(0.75, 8.0 * (anomaly - 0.75 * sin), 4.0 * cos - 3.0, 7.0_f64.sqrt() * sin);
            check(1.0, 2.0_f64.sqrt() * (anomaly + anomaly.powi(3) / 3.0), 1.0 - anomaly * anomaly, 2.0 * anomaly);
            check(2.0, 2.0 * sinh - anomaly, 2.0 - cosh, 3.0_f64.sqrt() * sinh);
        }
        let ellipse = from_periapsis(0.75);
        assert!((ellipse.periapsis() - 1.0).abs() < 1e-12 && (ellipse.apoapsis().unwrap() - 7.0).abs() < 1e-12);
    }

    #[test]
    fn what_is_dropped_falls_half_way_in_the_known_time() {
        let dropped = Conic { velocity: DVec3::ZERO, ..from_periapsis(0.0) };
        assert!((dropped.state((0.5 + PI / 4.0) / 2.0_f64.sqrt()).0.x - 0.5).abs() < 1e-12);
    }
}
