//! The rectangle of the picture that a round caster's shadow may fall in. The culled loops skip all other pixels, as
//! the atlas skips those outside its slices.

use antumbra::Part;
use glam::{DVec2, DVec3};

use crate::render::lighting::Receiver;

/// The sides of the prism that stands for a shadow.
const SIDES: usize = 16;

/// The cylinder that holds a penumbra as far as the receiver reaches. Positions count from the receiver's centre.
pub struct Penumbra {
    caster: DVec3,
    /// Away from the star.
    axis: DVec3,
    radius: f64,
    /// The tangent of the angle at which it widens.
    spread: f64,
}

impl Penumbra {
    pub fn new(star: DVec3, star_radius: f64, caster: DVec3, caster_radius: f64, receiver_radius: f64) -> Self {
        let (axis, distance) = (caster - star).normalize_and_length();
        let sin = ((star_radius + caster_radius) / distance).min(0.999);
        let cos = (1.0 - sin * sin).sqrt();
        let radius = (caster_radius + (caster.length() + receiver_radius) * sin) / cos;
        Self { caster, axis, radius, spread: sin / cos }
    }

    /// Left, top, right and bottom. `None` if it misses the picture.
    pub fn rectangle(&self, receiver: &Receiver) -> Option<[u32; 4]> {
        let (eye, centre) = (receiver.frame.eye, receiver.frame.offset(receiver.index));
        let size = 2.0 * eye.half_size();
        let (mut low, mut high) = (size, DVec2::ZERO);
        for point in self.corners(receiver).as_flattened() {
            let Some(pixel) = eye.project(centre + point) else { return Some([0, 0, eye.size[0], eye.size[1]]) };
            (low, high) = (low.min(pixel - 2.0), high.max(pixel + 2.0));
        }
        let (low, high) = (low.floor().as_uvec2(), high.min(size).ceil().as_uvec2());
        low.cmplt(high).all().then_some([low.x, low.y, high.x, high.y])
    }

    /// The two ends of each edge of a prism that holds the shaded part of the receiver.
    fn corners(&self, &Receiver { frame, index, part, .. }: &Receiver) -> [[DVec3; 2]; SIDES] {
        let (body, axis) = (&frame.bodies[index], self.axis);
        let middle = self.caster.reject_from_normalized(axis);
        let (u, v) = axis.any_orthonormal_pair();
        let half_step = std::f64::consts::PI / SIDES as f64;
        let edges: [DVec3; SIDES] = std::array::from_fn(|side| {
            let (sin, cos) = ((2 * side + 1) as f64 * half_step).sin_cos();
            middle + (u * cos + v * sin) * self.radius / half_step.cos()
        });
        let whole = [-body.bound(), body.bound()];
        let depths = match part {
            Part::Rings => self.depths_on_plane(&edges, frame.orientation(index) * DVec3::Z, body.bound()),
            Part::Solid if body.shape.as_terrain().is_none() => {
                let inverse = frame.orientation(index).inverse();
                // Air is drawn with its globe's lookup.
                let air = frame.looks[index].air.as_ref().map_or(0.0, |air| air.top());
                self.depths_on_globe(middle, &edges, |vector| inverse * vector, frame.radii(index), air)
            }
            _ => [whole; SIDES],
        };
        std::array::from_fn(|side| depths[side].map(|depth| edges[side] + axis * depth))
    }

    fn depths_on_plane(&self, edges: &[DVec3; SIDES], normal: DVec3, bound: f64) -> [[f64; 2]; SIDES] {
        let depths = edges.map(|edge| -edge.dot(normal) / self.axis.dot(normal));
        if depths.iter().all(|depth| depth.abs() <= bound) {
            return depths.map(|depth| [depth; 2]);
        }
        let behind_caster = (self.caster.dot(self.axis) - self.radius * self.spread).clamp(-bound, bound);
        [[behind_caster, bound]; SIDES]
    }

    /// A globe's day side is convex. So it lies behind its tangent plane at the shadow's middle, and before the points
    /// where the edges meet it. If an edge misses, the terminator's plane takes the place of those.
    fn depths_on_globe(
        &self,
        middle: DVec3,
        edges: &[DVec3; SIDES],
        body_from_world: impl Fn(DVec3) -> DVec3,
        radii: DVec3,
        air: f64,
    ) -> [[f64; 2]; SIDES] {
        let axis = body_from_world(self.axis);
        // The depths of the terminator's plane and, if it is hit, of an ellipsoid.
        let cross = |start: DVec3, radii: DVec3| -> (f64, Option<f64>) {
            let (start, direction) = (body_from_world(start) / radii, axis / radii);
            let nearest = -start.dot(direction) / direction.length_squared();
            let square = (1.0 - (start + direction * nearest).length_squared()) / direction.length_squared();
            (nearest, (square > 0.0).then(|| nearest - square.sqrt()))
        };
        let top = radii + air;
        let front = |edge: DVec3| -> f64 {
            let Some(depth) = cross(middle, top).1 else { return -top.max_element() };
            let normal = body_from_world(middle + self.axis * depth) / (top * top);
            depth - body_from_world(edge - middle).dot(normal) / axis.dot(normal)
        };
        let ground = edges.map(|edge| cross(edge, radii));
        let all_hit = ground.iter().all(|(_, hit)| hit.is_some());
        // The star's rim, and light on air, reach a little past the terminator.
        let twilight = radii.x * self.spread + (2.0 * radii.x * air).sqrt();
        std::array::from_fn(|side| {
            let (terminator, hit) = ground[side];
            [front(edges[side]), hit.filter(|_| all_hit).unwrap_or(terminator + twilight)]
        })
    }
}
