//! The space that the rays from a patch to the star pass through, and what lies in it.

use glam::{DVec2, DVec3};

use super::{skin::Posed, surface::Patch};
use crate::{
    outline::{Triangle, normal_of},
    shadow::cull::cone::Sphere,
};

/// It rises from a patch toward the star between four planes.
pub(crate) struct Column {
    patch: Patch,
    /// The patch's lowest.
    pub depth: f64,
    /// The tangent of the most by which a ray leans from the Z axis.
    pub lean: f64,
    sides: [DVec3; 2],
    reaches: [f64; 2],
    pad: f64,
}

impl Column {
    pub fn new(patch: &Patch, star: Sphere) -> Self {
        let depth = patch.centre.z - patch.reach(DVec3::Z);
        let sin = (star.radius + patch.centre.truncate().length() + patch.radius()) / (star.centre.z - depth);
        let lean = if (0.0..0.99).contains(&sin) { 1.05 * sin / (1.0 - sin * sin).sqrt() } else { f64::INFINITY };
        let sides =
            [patch.edges[0], patch.edges[1]].map(|edge| edge.truncate().perp().normalize_or(DVec2::X).extend(0.0));
        Self { patch: *patch, depth, lean, sides, reaches: sides.map(|side| patch.reach(side)), pad: 0.0 }
    }

    /// The same, grown on every side.
    pub fn padded(self, pad: f64) -> Self {
        Self { depth: self.depth - pad, reaches: self.reaches.map(|reach| reach + pad), pad, ..self }
    }

    /// A bit for each of the four planes that a point is beyond, when rays have risen by `height`.
    pub fn beyond(&self, point: DVec3, height: f64) -> u8 {
        let bits = |side: usize| -> u8 {
            let (aside, reach) =
                (self.sides[side].dot(point - self.patch.centre), self.reaches[side] + self.lean * height);
            u8::from(aside > reach) | u8::from(aside < -reach) << 1
        };
        bits(0) | bits(1) << 2
    }

    fn meets_box(&self, other: &Patch) -> bool {
        let height = other.centre.z + other.reach(DVec3::Z) - self.depth;
        let apart = |side: usize| -> bool {
            let aside = self.sides[side].dot(other.centre - self.patch.centre).abs() - other.reach(self.sides[side]);
            aside > self.reaches[side] + self.lean * height
        };
        height >= 0.0 && !apart(0) && !apart(1)
    }

    /// The least and the greatest depth of the part of a triangle that may lie in it.
    fn depths(&self, corners: Triangle, normal: DVec3) -> Option<[f64; 2]> {
        let [a, b, c] = corners;
        let (lowest, highest) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        let spread = self.lean * (highest - self.depth) + self.pad;
        let outside = |(from, to): (DVec3, DVec3)| -> bool {
            let outward = ((to - from).truncate().perp() * -normal.z.signum()).extend(0.0);
            outward.dot(self.patch.centre - from) - self.patch.reach(outward) > spread * outward.length()
        };
        let aside = corners.iter().fold(u8::MAX, |bits, &corner| bits & self.beyond(corner, highest - self.depth));
        if highest < self.depth || aside != 0 || [(a, b), (b, c), (c, a)].into_iter().any(outside) {
            return None;
        }
        let slope = (-normal / normal.z).with_z(0.0);
        let (middle, reach) =
            (a.z + slope.dot(self.patch.centre - a), self.patch.reach(slope) + spread * slope.length());
        // Edge-on these are NaN, which `max` and `min` pass over.
        Some([lowest.max(middle - reach), highest.min(middle + reach)]).filter(|[_, high]| *high >= self.depth)
    }

    /// The triangles that may lie in it, by their places, with their `depths`. A ray leaves a solid through a face
    /// that is turned to the star, so its others are left out.
    pub fn triangles<'a>(&'a self, posed: Posed<'a>) -> impl Iterator<Item = (usize, [f64; 2])> + 'a {
        posed.facets.search(move |branch| self.meets_box(&posed.patch(branch))).filter_map(move |place| {
            let corners = posed.triangle(place);
            let normal = normal_of(corners);
            let turned_away = posed.facets.solid && normal.z < -self.lean * normal.truncate().length();
            Some((place, self.depths(corners, normal).filter(|_| !turned_away)?))
        })
    }
}
