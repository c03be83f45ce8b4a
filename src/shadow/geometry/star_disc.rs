//! The star's disc as a point sees it, cut into parallel chords. It is the CPU's twin of `shaders/paint/chords.wgsl`.

use glam::{DVec2, DVec3};

use super::spheroid::Spheroid;
use crate::outline::{Loop, sides};

/// The usual direction of chords in a light frame, as in `shaders/paint/star_disc.wgsl`. It is askew, so that the sides
/// of boxes and tiles seldom lie along one.
pub(crate) const CHORD_DIRECTION: DVec3 = DVec3::new(0.92, -0.39, 0.0);

/// Where a chord enters or leaves a caster.
pub(crate) struct Crossing {
    pub chord: usize,
    pub x: f64,
    /// Added to the caster's winding number from here on. The caster hides the chord where that is not 0.
    pub winding: i32,
}

/// The rays `toward + (x · axes[0] + y · axes[1]) · tangent` with x² + y² < 1. Chords run along x.
pub(crate) struct StarDisc {
    pub point: DVec3,
    pub toward: DVec3,
    pub axes: [DVec3; 2],
    /// Of the star's angular radius.
    pub tangent: f64,
    /// Rays start from a disc of this radius around the point, for the mean over a receiver.
    pub spread: f64,
    pub chords: usize,
}

impl StarDisc {
    /// A chord's y, and half its length.
    pub fn chord(&self, index: usize) -> (f64, f64) {
        let y = (index as f64 + 0.5) * 2.0 / self.chords as f64 - 1.0;
        (y, (1.0 - y * y).sqrt())
    }

    /// The start and the direction of the ray to a point of the disc.
    pub fn ray(&self, at: DVec2) -> (DVec3, DVec3) {
        let aside = self.axes[0] * at.x + self.axes[1] * at.y;
        (self.point + aside * self.spread, self.toward + aside * self.tangent)
    }

    /// A ray d from o meets the unit sphere where (o·d)² > (o² − 1) d², which is a quadratic along a chord.
    pub fn cross_ellipsoid(&self, shape: &Spheroid, centre: DVec3, found: &mut dyn FnMut(Crossing)) {
        let origin = shape.squash(self.point - centre).clamp_length_min(1.0);
        let tangent_squared = origin.length_squared() - 1.0;
        let [along, across] = self.axes.map(|axis| shape.squash(axis * self.tangent));
        let form = |a: DVec3, b: DVec3| -> f64 { origin.dot(a) * origin.dot(b) - tangent_squared * a.dot(b) };
        for chord in 0..self.chords {
            let (y, half) = self.chord(chord);
            let middle = shape.squash(self.toward) + across * y;
            // The roots of a·x² + 2b·x + c, in the form that does not cancel.
            let a = form(along, along);
            let b = form(along, middle);
            let c = form(middle, middle);
            let q = -(b + (b * b - a * c).max(0.0).sqrt().copysign(b));
            let [one, other] = [q / a, c / q].map(|root| root.max(-half).min(half));
            let left = one.min(other);
            let right = one.max(other);
            for [from, to] in [[-half, left], [left, right], [right, half]] {
                let ray = middle + along * (0.5 * (from + to));
                if to > from && origin.dot(ray) < 0.0 && form(ray, ray) > 0.0 {
                    found(Crossing { chord, x: from, winding: 1 });
                    found(Crossing { chord, x: to, winding: -1 });
                }
            }
        }
    }

    /// The loops must lie wholly on the star's side of the point.
    pub fn cross_outline(&self, loops: &[Loop], found: &mut dyn FnMut(Crossing)) {
        let project = |corner: &DVec3| -> DVec2 {
            let offset = corner - self.point;
            let half_penumbra = offset.dot(self.toward) * self.tangent;
            DVec2::from(self.axes.map(|axis| axis.dot(offset)))
                / (half_penumbra * half_penumbra + self.spread * self.spread).sqrt()
        };
        let first_above =
            |y: f64| -> usize { (((y + 1.0) * self.chords as f64 / 2.0 + 0.5) as usize).min(self.chords) };
        for (from, to) in loops.iter().flat_map(|path| sides(path)) {
            let a = project(from);
            let b = project(to);
            for chord in first_above(a.y.min(b.y))..first_above(a.y.max(b.y)) {
                let x = a.x + (b.x - a.x) * (self.chord(chord).0 - a.y) / (b.y - a.y);
                found(Crossing { chord, x, winding: if a.y < b.y { 1 } else { -1 } });
            }
        }
    }
}
