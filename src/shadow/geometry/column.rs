//! The space that the rays from a patch to the star pass through. Only what lies in it can shade the patch.

use glam::{DVec2, DVec3};

use super::{patch::Patch, posed::PosedMesh};
use crate::{
    outline::{Triangle, normal_of},
    shadow::cull::cone::Sphere,
};

/// A frustum that rises from a patch toward the star, between four planes.
pub(crate) struct Column {
    patch: Patch,
    /// The least z of the patch.
    pub bottom: f64,
    /// The tangent of the most by which a ray leans from the Z axis.
    pub lean: f64,
    /// The normals of its two pairs of planes, and how far those are from its middle at the bottom.
    normals: [DVec3; 2],
    half_widths: [f64; 2],
    pad: f64,
}

impl Column {
    pub fn new(patch: &Patch, star: Sphere) -> Self {
        let bottom = patch.centre.z - patch.reach(DVec3::Z);
        let aside = star.radius + patch.centre.truncate().length() + patch.radius();
        let sin = aside / (star.centre.z - bottom);
        let lean = if (0.0..0.99).contains(&sin) { 1.05 * sin / (1.0 - sin * sin).sqrt() } else { f64::INFINITY };
        let normals =
            [patch.edges[0], patch.edges[1]].map(|edge| edge.truncate().perp().normalize_or(DVec2::X).extend(0.0));
        let half_widths = normals.map(|normal| patch.reach(normal));
        Self { patch: *patch, bottom, lean, normals, half_widths, pad: 0.0 }
    }

    /// The same, grown on every side.
    pub fn padded(self, pad: f64) -> Self {
        Self { bottom: self.bottom - pad, half_widths: self.half_widths.map(|half| half + pad), pad, ..self }
    }

    /// A bit for each of the four planes that a point is outside, taken where rays have risen by `height`.
    pub fn outcode(&self, point: DVec3, height: f64) -> u8 {
        let bits = |pair: usize| -> u8 {
            let aside = self.normals[pair].dot(point - self.patch.centre);
            let half_width = self.half_widths[pair] + self.lean * height;
            u8::from(aside > half_width) | u8::from(aside < -half_width) << 1
        };
        bits(0) | bits(1) << 2
    }

    fn meets_box(&self, other: &Patch) -> bool {
        let height = other.centre.z + other.reach(DVec3::Z) - self.bottom;
        let outside = |pair: usize| -> bool {
            let normal = self.normals[pair];
            let aside = normal.dot(other.centre - self.patch.centre).abs() - other.reach(normal);
            aside > self.half_widths[pair] + self.lean * height
        };
        height >= 0.0 && !outside(0) && !outside(1)
    }

    /// The least and the greatest z of the part of a triangle that may lie in it.
    fn z_range(&self, corners: Triangle, normal: DVec3) -> Option<[f64; 2]> {
        let [a, b, c] = corners;
        let lowest = a.z.min(b.z).min(c.z);
        let highest = a.z.max(b.z).max(c.z);
        let height = highest - self.bottom;
        let spread = self.lean * height + self.pad;

        // A separating plane may be one of the column's, or stand on one of the triangle's sides.
        let shared_outcode = corners.iter().fold(u8::MAX, |bits, &corner| bits & self.outcode(corner, height));
        let separates = |(from, to): (DVec3, DVec3)| -> bool {
            let outward = ((to - from).truncate().perp() * -normal.z.signum()).extend(0.0);
            outward.dot(self.patch.centre - from) - self.patch.reach(outward) > spread * outward.length()
        };
        if highest < self.bottom || shared_outcode != 0 || [(a, b), (b, c), (c, a)].into_iter().any(separates) {
            return None;
        }

        // The triangle's plane over the patch. Edge-on these are NaN, which `max` and `min` pass over.
        let slope = (-normal / normal.z).with_z(0.0);
        let middle = a.z + slope.dot(self.patch.centre - a);
        let reach = self.patch.reach(slope) + spread * slope.length();
        let top = highest.min(middle + reach);
        (top >= self.bottom).then_some([lowest.max(middle - reach), top])
    }

    /// The indices of the triangles that may lie in it, each with its `z_range`.
    ///
    /// A ray leaves a closed mesh through a face that is turned to the star, so its other faces are left out.
    pub fn triangles<'a>(&'a self, mesh: PosedMesh<'a>) -> impl Iterator<Item = (usize, [f64; 2])> + 'a {
        mesh.bvh.search(move |node| self.meets_box(&mesh.patch(node))).filter_map(move |index| {
            let corners = mesh.triangle(index);
            let normal = normal_of(corners);
            if mesh.bvh.solid && normal.z < -self.lean * normal.truncate().length() {
                return None;
            }
            Some((index, self.z_range(corners, normal)?))
        })
    }
}
