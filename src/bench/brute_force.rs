//! The caster test on every pair: what the library's broad phase is timed and checked against.

use antumbra::Body;
use glam::DVec3;

/// All that a caster may shade from a star, worked out once for all receivers.
struct Cone {
    caster: DVec3,
    radius: f64,
    /// Zero when the two touch, and every direction may be shaded.
    axis: DVec3,
    sin: f64,
}

impl Cone {
    fn new(star: DVec3, star_radius: f64, caster: DVec3, radius: f64) -> Self {
        let (axis, distance) = (caster - star).normalize_and_length();
        let sin = (star_radius + radius) / distance;
        Self { caster, radius, axis: if sin < 1.0 { axis } else { DVec3::ZERO }, sin: sin.min(1.0) }
    }

    fn touches(&self, centre: DVec3, radius: f64) -> bool {
        let offset = centre - self.caster;
        let along = offset.dot(self.axis);
        let radii = self.radius + radius;
        let reach = radii + along * self.sin;
        along + radii > 0.0
            && (offset - self.axis * along).length_squared() * (1.0 - self.sin * self.sin) < reach * reach
    }
}

/// The ids of star, receiver and caster, as `antumbra::pairs` finds and sorts them. Every star must have a position.
pub fn pairs(bodies: &[Body], light_speed: Option<f64>) -> Vec<[u64; 3]> {
    let mut found = Vec::new();
    for star in bodies.iter().filter(|body| body.star.is_some()) {
        let star_radius = star.shape.bound();
        let casters: Vec<&Body> = bodies.iter().filter(|body| body.casts() && body.id != star.id).collect();
        let cone =
            |caster: &&Body| Cone::new(star.position.into(), star_radius, caster.position.into(), caster.bound());
        let cones: Vec<Cone> = casters.iter().map(cone).collect();
        for receiver in bodies.iter().filter(|body| body.receives()) {
            let (centre, radius) = (DVec3::from(receiver.position), receiver.bound());
            let seen = |body: &Body| -> DVec3 { body.apparent_position(receiver, light_speed).into() };
            let seen_star = seen(star);
            for (caster, cone) in casters.iter().zip(&cones) {
                let shades = match light_speed {
                    None => cone.touches(centre, radius),
                    Some(_) => {
                        Cone::new(seen_star, star_radius, seen(caster), cone.radius).touches(DVec3::ZERO, radius)
                    }
                };
                if shades && caster.id != receiver.id && caster.caster_mask & receiver.receiver_mask != 0 {
                    found.push([star.id, receiver.id, caster.id]);
                }
            }
        }
    }
    found.sort_unstable();
    found
}
