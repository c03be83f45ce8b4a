//! The caster test: an overlap of discs, seen from the antumbra vertex.

use glam::DVec3;

use crate::shadow::body::Body;

/// A body as the caster test sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
}

impl Sphere {
    pub fn around(body: &Body) -> Self {
        Self { centre: body.centre(), radius: body.bound() }
    }

    /// The sine of its angular radius, as the origin of a light frame sees it on the Z axis.
    pub fn sin_from_origin(&self) -> f64 {
        self.radius / self.centre.z
    }

    /// The shining part of a star, without its rings.
    pub fn of_star(star: &Body) -> Self {
        Self { centre: star.centre(), radius: star.shape.bound() }
    }
}

/// The cone that holds all that a caster shades.
///
/// The tangents that cross between a star (radius R) and a caster (radius r, at distance d) meet at the antumbra
/// vertex, d·R / (R + r) from the star, and open at sin β = (R + r) / d.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    pub caster: Sphere,
    /// From the star through the caster. Zero when they touch, and every direction may be shaded.
    pub axis: DVec3,
    pub sin: f64,
    pub cos: f64,
}

impl Cone {
    #[inline]
    pub fn new(star: Sphere, caster: Sphere) -> Self {
        let offset = caster.centre - star.centre;
        let distance = offset.length();
        let sin = (star.radius + caster.radius) / distance;
        if sin < 1.0 {
            Self { caster, axis: offset / distance, sin, cos: (1.0 - sin * sin).sqrt() }
        } else {
            Self { caster, axis: DVec3::ZERO, sin: 1.0, cos: 0.0 }
        }
    }

    /// Whether the caster may shade any part of the receiver.
    ///
    /// Seen from the vertex, their discs overlap when the angle between the centres is less than β plus the
    /// receiver's angular radius. Multiplied out, that is a distance from the cone's side, which needs no small angle.
    #[inline]
    pub fn shades(&self, receiver: Sphere) -> bool {
        let offset = receiver.centre - self.caster.centre;
        let along = offset.dot(self.axis);
        let radii = self.caster.radius + receiver.radius;
        let reach = radii + along * self.sin;
        along + radii > 0.0 && (offset - self.axis * along).length_squared() * self.cos * self.cos < reach * reach
    }

    /// The same for a caster that `reaches` only so far from its centre along any vector, times that one's length.
    #[inline]
    pub fn shades_within(&self, receiver: Sphere, reaches: impl Fn(DVec3) -> f64) -> bool {
        let offset = receiver.centre - self.caster.centre;
        let along = offset.dot(self.axis);
        let across = offset - self.axis * along;
        // No ray through the caster leans from the axis by more than β.
        let spread = (along + self.caster.radius + receiver.radius) * self.sin;
        (across.length_squared() - reaches(across)) * self.cos
            <= (receiver.radius * self.cos + spread) * across.length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sphere(x: f64, y: f64, radius: f64) -> Sphere {
        Sphere { centre: DVec3::new(x, y, 0.0), radius }
    }

    #[test]
    fn it_is_the_overlap_of_discs_seen_from_the_vertex() {
        let mut rng = fastrand::Rng::with_seed(3);
        let (star, caster) = (sphere(0.0, 0.0, 10.0), sphere(50.0, 0.0, 2.0));
        let vertex = DVec3::X * 50.0 * 10.0 / 12.0;
        for _ in 0..5000 {
            let receiver = sphere(52.0 + rng.f64() * 40.0, rng.f64() * 20.0, rng.f64() * 5.0);
            let offset = receiver.centre - vertex;
            let discs = (2.0 / (50.0 - vertex.x)).asin() + (receiver.radius / offset.length()).asin();
            assert_eq!(Cone::new(star, caster).shades(receiver), offset.y.atan2(offset.x) < discs);
        }
    }

    #[test]
    fn nothing_on_the_stars_side_is_shaded_and_a_vertex_inside_the_receiver_passes() {
        let cone = Cone::new(sphere(0.0, 0.0, 10.0), sphere(50.0, 0.0, 2.0));
        assert!(!cone.shades(sphere(45.0, 0.0, 1.0)));
        assert!(cone.shades(sphere(45.0, 3.0, 9.0)));
    }
}
