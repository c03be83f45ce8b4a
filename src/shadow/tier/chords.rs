//! Any casters at once, on the CPU: the union of what they hide along chords of the star's disc.

use glam::{DVec2, DVec3};

use crate::{
    outline::{Loop, sides},
    shadow::{
        fit::{
            caster::{Blocker, Caster},
            lineup::Lineup,
            surface::Spheroid,
        },
        limb::Polynomial,
    },
};

/// Gauss-Legendre nodes on a chord's open part, with their weights.
const NODES: [(f64, f64); 3] = [(0.112_701_7, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_3, 5.0 / 18.0)];

/// Where a chord enters or leaves a caster.
struct Crossing {
    chord: usize,
    x: f64,
    caster: usize,
    winding: i32,
}

/// The star's disc from a point: the rays w + x·u + y·v with x² + y² < 1.
pub(super) struct Disc {
    point: DVec3,
    w: DVec3,
    /// The unit vectors along u and v.
    axes: [DVec3; 2],
    tangent: f64,
    /// Rays start from a disc of this radius around the point, for the mean over a receiver.
    spread: f64,
    chords: usize,
}

impl Disc {
    pub fn new(lineup: &Lineup, point: DVec3, spread: f64, chords: usize) -> Self {
        let (w, distance) = (lineup.star.centre - point).normalize_and_length();
        let sin = (lineup.star.radius / distance).min(0.9);
        // Along the edges of rings each chord needs few rays. Else askew, so that few straight edges lie along one.
        let along_rings = |caster: &Caster| -> Option<DVec3> {
            let (Blocker::Rings(_), pole) = (&caster.blocker, caster.light_from_body.z_axis) else { return None };
            let offset = point - caster.centre();
            pole.cross(offset - w * (offset.dot(pole) / w.dot(pole))).reject_from_normalized(w).try_normalize()
        };
        let askew = DVec3::new(0.92, -0.39, 0.0).reject_from_normalized(w).normalize_or(DVec3::Z);
        let u = lineup.casters.iter().find_map(along_rings).unwrap_or(askew);
        Self { point, w, axes: [u, w.cross(u)], tangent: sin / (1.0 - sin * sin).sqrt(), spread, chords }
    }

    /// A chord's y, and half its length.
    fn chord(&self, index: usize) -> (f64, f64) {
        let y = (index as f64 + 0.5) * 2.0 / self.chords as f64 - 1.0;
        (y, (1.0 - y * y).sqrt())
    }

    /// The light past some casters, each with its outline if it has one.
    pub fn light(&self, law: &Polynomial, casters: &[(&Caster, Vec<Loop>)]) -> DVec3 {
        let mut crossings = Vec::new();
        for (index, (caster, loops)) in casters.iter().enumerate() {
            match &caster.blocker {
                Blocker::Ellipsoid(shape, ..) => self.cross_ellipsoid(shape, caster.centre(), index, &mut crossings),
                Blocker::Outline(..) if self.is_ahead(caster) => self.cross_outline(loops, index, &mut crossings),
                _ => {}
            }
        }
        crossings.sort_unstable_by(|a, b| a.chord.cmp(&b.chord).then(a.x.total_cmp(&b.x)));
        let mut crossings = crossings.into_iter().peekable();
        // The edges of rings bend across the chords, so a point takes 3 rays for each third of a radius.
        let ringed = casters.iter().any(|(caster, _)| matches!(caster.blocker, Blocker::Rings(_)));
        let longest = if ringed && self.spread == 0.0 { 0.34 } else { 2.0 };
        let (mut windings, mut arrived, mut total) = (vec![0; casters.len()], DVec3::ZERO, DVec3::ZERO);
        for chord in 0..self.chords {
            let (y, half) = self.chord(chord);
            let mut start = -half;
            while start < half {
                let limit = half.min(start + longest);
                let next = crossings.next_if(|crossing| crossing.chord == chord && crossing.x < limit);
                let end = next.as_ref().map_or(limit, |crossing| crossing.x.max(start));
                let open = windings.iter().all(|&winding| winding == 0);
                for (share, weight) in NODES.into_iter().filter(|_| end > start) {
                    let at = DVec2::new(start + (end - start) * share, y);
                    let mu = (1.0 - at.length_squared()).max(0.0).sqrt();
                    let flux =
                        law.iter().rev().fold(DVec3::ZERO, |sum, &term| sum * mu + term) * weight * (end - start);
                    total += flux;
                    if open {
                        arrived += flux * casters.iter().map(|(caster, _)| self.through(caster, at)).product::<f64>();
                    }
                }
                next.inspect(|crossing| windings[crossing.caster] += crossing.winding);
                start = end;
            }
            while crossings.next_if(|crossing| crossing.chord == chord).is_some() {}
            windings.fill(0);
        }
        arrived / total
    }

    /// Whether all of a caster lies starward of the point, so that its outline stands for it.
    fn is_ahead(&self, caster: &Caster) -> bool {
        (caster.centre() - self.point).dot(self.w) > 1.001 * caster.bound()
    }

    /// The share of a ray that gets through a caster's rings, or past a mesh or sheet that is not wholly ahead.
    fn through(&self, caster: &Caster, at: DVec2) -> f64 {
        let (aside, pole) = (self.axes[0] * at.x + self.axes[1] * at.y, caster.light_from_body.z_axis);
        let (start, ray) = (self.point + aside * self.spread - caster.centre(), self.w + aside * self.tangent);
        if let Blocker::Outline(source, scale) = &caster.blocker
            && !self.is_ahead(caster)
        {
            // From the receiver's lit side, since its middle may lie within what it stands on.
            let [start, ray] =
                [start + self.w * self.spread, ray].map(|v| caster.light_from_body.transpose() * v / *scale);
            return f64::from(!source.facets().blocks(start, ray, 0.0..f64::INFINITY));
        }
        let Blocker::Rings(rings) = &caster.blocker else { return 1.0 };
        let along = -start.dot(pole) / ray.dot(pole);
        let depth = if along > 0.0 { rings.optical_depth((start + ray * along).length()) } else { 0.0 };
        if depth > 0.0 { (-depth * ray.length() / ray.dot(pole).abs()).exp() } else { 1.0 }
    }

    /// A ray d from o meets the unit sphere where (o·d)² > (o² − 1) d², which is a quadratic along a chord.
    fn cross_ellipsoid(&self, shape: &Spheroid, centre: DVec3, caster: usize, crossings: &mut Vec<Crossing>) {
        let origin = shape.squash(self.point - centre);
        let origin = origin.clamp_length_min(1.0);
        let clearance = origin.length_squared() - 1.0;
        let [u, v] = self.axes.map(|axis| shape.squash(axis * self.tangent));
        let form = |a: DVec3, b: DVec3| -> f64 { origin.dot(a) * origin.dot(b) - clearance * a.dot(b) };
        for chord in 0..self.chords {
            let (y, half) = self.chord(chord);
            let middle = shape.squash(self.w) + v * y;
            let (a, b, c) = (form(u, u), form(u, middle), form(middle, middle));
            let far = -(b + (b * b - a * c).max(0.0).sqrt().copysign(b));
            let [one, two] = [far / a, c / far].map(|root| root.max(-half).min(half));
            for [from, to] in [[-half, one.min(two)], [one.min(two), one.max(two)], [one.max(two), half]] {
                let ray = middle + u * (0.5 * (from + to));
                if to > from && origin.dot(ray) < 0.0 && form(ray, ray) > 0.0 {
                    crossings.extend([(from, 1), (to, -1)].map(|(x, winding)| Crossing { chord, x, caster, winding }));
                }
            }
        }
    }

    fn cross_outline(&self, loops: &[Loop], caster: usize, crossings: &mut Vec<Crossing>) {
        let project = |corner: &DVec3| -> DVec2 {
            let blur = (corner - self.point).dot(self.w) * self.tangent;
            DVec2::from(self.axes.map(|axis| axis.dot(corner - self.point)))
                / (blur * blur + self.spread * self.spread).sqrt()
        };
        let above = |y: f64| -> usize { (((y + 1.0) * self.chords as f64 / 2.0 + 0.5) as usize).min(self.chords) };
        for (a, b) in loops.iter().flat_map(|path| sides(path)).map(|(a, b)| (project(a), project(b))) {
            for chord in above(a.y.min(b.y))..above(a.y.max(b.y)) {
                let x = a.x + (b.x - a.x) * (self.chord(chord).0 - a.y) / (b.y - a.y);
                crossings.push(Crossing { chord, x, caster, winding: if a.y < b.y { 1 } else { -1 } });
            }
        }
    }
}
