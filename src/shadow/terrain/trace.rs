//! Rays over a terrain, in f64. They step by its slope, and so share no method with `shaders/terrain.wgsl`.

use glam::{DVec2, DVec3};

use super::grid::Terrain;

/// A ray's shortest step, in cells. It may pass through a crest by half of that times the slope.
const LEAST_STEP: f64 = 1.0 / 256.0;

impl Terrain {
    /// How many lengths of `direction` a ray goes before it meets the ground: 0 if it starts below.
    pub fn hit(&self, start: [f64; 3], direction: [f64; 3]) -> Option<f64> {
        let (start, (direction, length)) = (DVec3::from(start), DVec3::from(direction).normalize_and_length());
        let [mut above, mut below] = self.cross(start, direction, 0.0)?;
        while below - above > 1e-7 * below.min(self.cell()) + 1e-15 * below + 1e-12 * self.cell() {
            let middle = (above + below) / 2.0;
            if self.height_above(start + direction * middle) < 0.0 {
                below = middle;
            } else {
                above = middle;
            }
        }
        Some(below / length)
    }

    /// The distances along a unit ray between which it goes under the ground, from `from` on.
    pub(crate) fn cross(&self, start: DVec3, direction: DVec3, from: f64) -> Option<[f64; 2]> {
        let middle = -start.dot(direction);
        let half = ((1.000_001 * self.outer_radius()).powi(2) - (start + direction * middle).length_squared()).sqrt();
        // From its nearest point, so that short steps count however far away it starts.
        let (nearest, mut along) = (start + direction * middle, (from - middle).max(-half));
        let mut before = along;
        while along <= half {
            let point = nearest + direction * along;
            let (gap, climb) = (self.height_above(point), point.normalize_or_zero().dot(direction));
            if gap < 0.0 {
                return Some([middle + before, middle + along]);
            }
            let closing = self.slope() * (1.0 - climb * climb).max(0.0).sqrt() - climb;
            if climb > 0.0 && closing < 0.0 {
                return None;
            }
            (before, along) = (along, along + (0.9 * gap / closing.max(0.02)).max(LEAST_STEP * self.cell()));
        }
        None
    }

    /// A point's distance from the ground, or less.
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        (self.height_above(point) / self.slope().hypot(1.0)).max(point.length() - self.outer_radius())
    }

    /// How far along its axis a cone first may touch the ground. It is `radius` wide at `start`, and
    /// widens by `tangent`.
    pub(crate) fn cone_hit(&self, start: DVec3, axis: DVec3, radius: f64, tangent: f64) -> Option<f64> {
        let mut along = 0.0;
        for _ in 0..200 {
            let point = start + axis * along;
            let (room, climb) = (self.distance(point) - radius - along * tangent, point.normalize_or_zero().dot(axis));
            if room < 0.02 * (radius + along * tangent) {
                break;
            }
            let steep = (climb - self.slope() * (1.0 - climb * climb).max(0.0).sqrt()) / self.slope().hypot(1.0);
            let outside = point.length() - self.outer_radius() > radius + along * tangent;
            if steep > tangent || (outside && climb > tangent) {
                return None;
            }
            along += room / (1.0 + tangent);
        }
        Some(along)
    }

    /// The points of its limb as they are seen from `eye`, at `count` even bearings. They go round anticlockwise.
    /// There are none from within its highest ground.
    pub fn skyline(&self, eye: [f64; 3], count: usize) -> Vec<[f64; 3]> {
        let (toward, distance) = DVec3::from(eye).normalize_and_length();
        let inner = self.inner_radius();
        let outer = self.outer_radius();
        let (x, y) = toward.any_orthonormal_pair();
        let (middle, stride) =
            ((outer / distance).acos(), (0.5 * self.cell()).max(self.horizon_range() / 64.0) / outer);
        let point = |bearing: usize| -> [f64; 3] {
            let around = DVec2::from_angle(bearing as f64 * std::f64::consts::TAU / count as f64);
            let out = x * around.x + toward.cross(x).dot(y).signum() * y * around.y;
            // The tangent of the angle from its centre at which the eye sees a point.
            let seen = |at: DVec2| -> f64 { at.y / (distance - at.x) };
            let ground = |angle: f64| -> DVec2 {
                let at = DVec2::from_angle(angle);
                at * (inner - self.height_above((toward * at.x + out * at.y) * inner))
            };
            let mut best = (middle, ground(middle));
            for side in [-stride, stride] {
                let angles =
                    (1..).map(|step| middle + side * f64::from(step)).take_while(|angle| (angle - middle).abs() < 1.5);
                for angle in angles {
                    if seen(DVec2::from_angle(angle) * outer) < seen(best.1) {
                        break;
                    }
                    best = Some((angle, ground(angle))).filter(|other| seen(other.1) > seen(best.1)).unwrap_or(best);
                }
            }
            // A crest lies between the samples.
            for step in [0.5, -0.5, 0.25, -0.25, 0.125, -0.125] {
                let angle = best.0 + step * stride;
                best = Some((angle, ground(angle))).filter(|other| seen(other.1) > seen(best.1)).unwrap_or(best);
            }
            (toward * best.1.x + out * best.1.y).into()
        };
        (0..count).filter(|_| distance > outer).map(point).collect()
    }

    /// Enough bearings for a skyline.
    pub(crate) fn bearings(&self) -> usize {
        (2 * self.0.columns.max(2 * self.0.rows)).clamp(512, 4096)
    }
}
