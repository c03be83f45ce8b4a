//! The space that each receiver takes, in a tree of boxes that a shader walks to find who is at a position.
//!
//! Where zones overlap, a globe's ground counts first, and then the smallest.

use std::ops::Range;

use glam::{DMat3, DVec3, Vec3};

use crate::shadow::{
    body::{Body, Part, ShapeKind},
    camera::Camera,
    geometry::viewpoint::{Viewpoint, Visibility},
};

pub(super) type Word = [u32; 4];

/// A lit receiver matters only inside a shaded one. With more shaded ones than this, finding that out costs more than
/// listing it.
const FEW_SHADED: usize = 32;
/// A position from a depth buffer may be off by this share of its distance, beside its pixel.
const ROUNDING: f64 = 1e-5;

pub(super) fn word(vector: Vec3, last: u32) -> Word {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}

/// The point near a body that positions count from in f32: the camera if that is near, or else about its centre.
pub(super) fn anchor(centre: DVec3, bound: f64) -> Vec3 {
    if centre.length() < 2.0 * bound { Vec3::ZERO } else { centre.as_vec3() }
}

/// A box or an ellipsoid. Its centre counts from the camera.
struct Zone {
    body: usize,
    part: Part,
    centre: DVec3,
    axes: DMat3,
    half: DVec3,
    round: bool,
    /// Where zones overlap, the one with the least size counts.
    size: f64,
}

impl Zone {
    /// The least and greatest corner of a box around it.
    fn corners(&self) -> [DVec3; 2] {
        let reach = self.axes.abs() * self.half + 1e-6 * self.centre.length();
        [self.centre - reach, self.centre + reach]
    }

    fn words(&self) -> [Word; 5] {
        let unit_from_world = DMat3::from_diagonal(self.half.recip()) * self.axes.transpose();
        let anchor = anchor(self.centre, self.half.max_element());
        let offset = unit_from_world * (anchor.as_dvec3() - self.centre);
        let bits = |value: f64| -> u32 { (value as f32).to_bits() };
        let [x, y, z] = [0, 1, 2].map(|row| word(unit_from_world.row(row).as_vec3(), bits(offset[row])));
        // The bits of positive floats are in their order.
        let owner = [self.body as u32, self.part as u32, u32::from(self.round), bits(self.size)];
        [word(anchor, bits(offset.length_squared() - 1.0)), x, y, z, owner]
    }
}

/// Adds a body's zones. `pad` is how far a position may be off at a distance from the camera.
fn add_zones(zones: &mut Vec<Zone>, (index, body): (usize, &Body), eye: DVec3, pad: impl Fn(f64) -> f64) {
    let (centre, axes, size) = (body.centre() - eye, body.world_from_body(), body.shape.bound());
    let [near, far] = [(centre.length() - size).abs(), centre.length() + body.bound()].map(pad);
    let zone = |half: DVec3, round: bool| -> Zone {
        Zone { body: index, part: Part::Solid, centre, axes, half: half + far, round, size }
    };
    let boxed = |bvh: &crate::outline::TriangleBvh, scale: f64| -> Option<Zone> {
        let root = bvh.nodes.first()?;
        Some(Zone { centre: centre + axes * root.centre * scale, ..zone(root.half * scale, false) })
    };
    match &body.shape.0 {
        &ShapeKind::Ellipsoid { radius, polar, heights: [low, high], .. } => {
            let radii = DVec3::new(radius, radius, polar);
            zones.push(Zone { half: radii + low + near, size: 0.0, ..zone(radii, true) });
            if let Some([highest_ground, top]) = body.shape.air_over_terrain() {
                zones.push(zone(radii + highest_ground, true));
                zones.push(Zone { part: Part::Air, size: 1.0005 * size, ..zone(radii + top, true) });
            } else {
                zones.push(zone(radii + high, true));
            }
        }
        ShapeKind::Mesh(mesh, scale) => zones.extend(boxed(mesh.bvh(), *scale)),
        ShapeKind::Sheet(sheet, scale) => zones.extend(boxed(sheet.bvh(), *scale)),
        ShapeKind::Receiver(radius) => zones.push(zone(DVec3::splat(*radius), true)),
        ShapeKind::Point | ShapeKind::Distant(_) => {}
    }
    zones.extend(body.rings.as_ref().map(|rings| Zone {
        part: Part::Rings,
        size: rings.outer().max(1.001 * size),
        ..zone(DVec3::new(rings.outer(), rings.outer(), 0.0), false)
    }));
}

/// Adds the zones for one camera and then their tree, whose addresses it returns. `shaded` are indices
/// among the bodies.
pub(super) fn add_tree(words: &mut Vec<Word>, bodies: &[Body], shaded: &[usize], camera: &Camera) -> Range<usize> {
    let view = Viewpoint::new(camera);
    let visibility = Visibility::new(&view);
    let mut zones = Vec::new();
    let pad = |distance: f64| -> f64 { 0.5 * (distance + camera.lens.setback) / view.focal + ROUNDING * distance };
    let matters = |(_, body): &(usize, &Body)| -> bool {
        let meets = |&other: &usize| -> bool {
            body.centre().distance(bodies[other].centre()) <= body.bound() + bodies[other].bound()
        };
        body.bound() > 0.0
            && !body.is_distant()
            && (shaded.len() > FEW_SHADED || shaded.iter().any(meets))
            && visibility.screen_size(body.centre(), body.bound()).is_some()
    };
    bodies.iter().enumerate().filter(matters).for_each(|one| add_zones(&mut zones, one, camera.position.into(), pad));
    let mut leaves = Vec::with_capacity(zones.len());
    for zone in &zones {
        leaves.push((zone.corners().map(|corner| corner.as_vec3()), words.len() as u32));
        words.extend(zone.words());
    }
    let start = words.len();
    if !leaves.is_empty() {
        add_node(words, &mut leaves);
    }
    start..words.len()
}

/// Depth first. A node is its least corner with the address past it, and its greatest with that of its zone or 0.
fn add_node(words: &mut Vec<Word>, leaves: &mut [([Vec3; 2], u32)]) {
    let around = |[low, high]: [Vec3; 2], [least, most]: [Vec3; 2]| -> [Vec3; 2] { [low.min(least), high.max(most)] };
    let [low, high] = leaves.iter().map(|leaf| leaf.0).fold([Vec3::INFINITY, Vec3::NEG_INFINITY], around);
    let past = (words.len() + 2 * (2 * leaves.len() - 1)) as u32;
    words.extend([word(low, past), word(high, if let [only] = leaves { only.1 } else { 0 })]);
    if leaves.len() > 1 {
        let middle = |leaf: &([Vec3; 2], u32)| -> Vec3 { leaf.0[0] + leaf.0[1] };
        let [first, last] =
            leaves.iter().map(|leaf| [middle(leaf); 2]).fold([Vec3::INFINITY, Vec3::NEG_INFINITY], around);
        let (axis, half) = ((last - first).max_position(), leaves.len() / 2);
        leaves.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
        let (left, right) = leaves.split_at_mut(half);
        add_node(words, left);
        add_node(words, right);
    }
}
