//! One caster's shadow at one moment, measured against a receiver. Positions count from the receiver's centre.

use antumbra::Body;
use glam::{DMat3, DQuat, DVec2, DVec3};

/// The points of a limb: one for each 7.6 km of the Moon's.
const BEARINGS: usize = 1440;

/// A body at one moment, with the radii of its ellipsoid.
#[derive(Clone)]
pub struct Globe {
    pub body: Body,
    pub radii: DVec3,
    /// How much less than its radii it takes to cast its core.
    pub valleys: f64,
    /// How much more than its radius a star takes to be hidden by its true limb.
    pub rim: f64,
}

impl Globe {
    fn orientation(&self) -> DQuat {
        DQuat::from_array(self.body.orientation)
    }

    /// How far it reaches along a unit vector.
    fn reach(&self, direction: DVec3, extra: f64) -> f64 {
        (self.orientation().inverse() * direction * (self.radii + extra)).length()
    }
}

/// A place on an ellipsoid, in its own axes: the point and its zenith.
pub fn place(radii: DVec3, latitude_deg: f64, longitude_deg: f64, height: f64) -> (DVec3, DVec3) {
    let (sin, cos) = latitude_deg.to_radians().sin_cos();
    let zenith = (DVec2::from_angle(longitude_deg.to_radians()) * cos).extend(sin);
    (radii * (radii * zenith).normalize_or_zero() + zenith * height, zenith)
}

/// Geodetic latitude and east longitude, in degrees, of a point on an ellipsoid.
pub fn coordinates(radii: DVec3, point: DVec3) -> (f64, f64) {
    let zenith = point / (radii * radii);
    (zenith.z.atan2(zenith.truncate().length()).to_degrees(), point.y.atan2(point.x).to_degrees())
}

/// The latitude, longitude and height that `place` turns into a point.
pub fn geodetic(radii: DVec3, point: DVec3) -> (f64, f64, f64) {
    let (mut latitude, mut longitude, mut height) = (0.0, 0.0, 0.0);
    let mut foot = point;
    for _ in 0..40 {
        (latitude, longitude) = coordinates(radii, foot);
        let (ground, zenith) = place(radii, latitude, longitude, 0.0);
        height = (point - ground).dot(zenith);
        // The foot moves by the point's offset from this normal, shrunk from the point's height to the ground.
        foot = ground + (point - ground - zenith * height) * (ground.length() / point.length());
    }
    (latitude, longitude, height)
}

pub struct Shadow {
    pub receiver: Globe,
    caster: Globe,
    star_radius: f64,
    pub star: DVec3,
    caster_at: DVec3,
    /// From the star through the caster.
    pub axis: DVec3,
    /// Bounds on how fast the clearances change: a speed, and its rate.
    pub motion: (f64, f64),
}

/// The shadow's cross-section at a point. Lengths are across the sides of its cones.
pub struct Section {
    /// From the axis to the point.
    pub offset: DVec3,
    /// How far the point is behind the caster.
    pub depth: f64,
    /// How far it is outside the penumbra.
    pub outside_penumbra: f64,
    /// The radius of the core: positive in the umbra, negative in the antumbra.
    pub core: f64,
}

impl Shadow {
    pub fn new(star: &Body, caster: Globe, receiver: Globe, light_speed: Option<f64>) -> Self {
        let seen = |body: &Body| -> DVec3 { body.apparent_position(&receiver.body, light_speed).into() };
        let (star_at, caster_at) = (seen(star), seen(&caster.body));
        let speed = |body: &Body| -> f64 { DVec3::from(body.velocity).distance(receiver.body.velocity.into()) };
        let pull = |body: &Body| -> f64 { body.max_acceleration + receiver.body.max_acceleration };
        // The axis passes through both, so the star's motion counts by the ratio of the lever's arms.
        let lever = 2.0 * (caster_at.length() + receiver.radii.max_element()) / caster_at.distance(star_at);
        let motion = (
            (1.05 + lever) * speed(&caster.body) + lever * speed(star),
            (1.05 + lever) * pull(&caster.body) + lever * pull(star),
        );
        let axis = (caster_at - star_at).normalize_or(DVec3::X);
        Self { receiver, caster, star_radius: star.shape.bound(), star: star_at, caster_at, axis, motion }
    }

    pub fn section(&self, point: DVec3) -> Section {
        let depth = (point - self.caster_at).dot(self.axis);
        let offset = point - self.caster_at - self.axis * depth;
        let outward = offset.normalize_or(self.axis.any_orthonormal_vector());
        let radius = self.caster.reach(outward, self.caster.body.shadow_height);
        let distance = self.caster_at.distance(self.star);
        let [opening, closing] =
            [radius, -radius].map(|radius| ((self.star_radius + radius) / distance).clamp(-0.999, 0.999));
        let cos = |sin: f64| -> f64 { (1.0 - sin * sin).sqrt() };
        let outside_penumbra = (offset.length() * cos(opening) - depth * opening - radius).max(-depth);
        Section {
            offset,
            depth,
            outside_penumbra,
            core: (radius - self.caster.valleys - depth * closing) / cos(closing),
        }
    }

    /// The section at the receiver's centre, and the receiver's radius toward the axis.
    pub fn at_centre(&self) -> (Section, f64) {
        let section = self.section(DVec3::ZERO);
        let radius = self.receiver.reach(section.offset.normalize_or(DVec3::X), 0.0);
        (section, radius)
    }

    /// How far the receiver is from the penumbra. Negative during an eclipse.
    pub fn clearance(&self) -> f64 {
        let (section, radius) = self.at_centre();
        (section.outside_penumbra - radius).max(-section.depth)
    }

    /// Where a line beside the axis meets the receiver, and by how many radii it misses, which is negative if not.
    pub fn strike(&self, beside: DVec3) -> (DVec3, f64) {
        let unit_from_scene =
            DMat3::from_diagonal(1.0 / self.receiver.radii) * DMat3::from_quat(self.receiver.orientation().inverse());
        let start = self.caster_at + beside;
        let (origin, step) = (unit_from_scene * start, unit_from_scene * self.axis);
        let nearest = -origin.dot(step) / step.length_squared();
        let miss = (origin + step * nearest).length();
        (start + self.axis * (nearest - (1.0 - miss * miss).max(0.0).sqrt() / step.length()), miss - 1.0)
    }

    pub fn to_body(&self, point: DVec3) -> DVec3 {
        self.receiver.orientation().inverse() * point
    }

    pub fn to_scene(&self, point: DVec3) -> DVec3 {
        self.receiver.orientation() * point
    }

    /// The caster's limb as a point sees it, in the caster's own axes, if it has mountains.
    pub fn skyline(&self, point: DVec3) -> Option<Vec<DVec3>> {
        let terrain = self.caster.body.shape.as_terrain().filter(|_| self.caster.body.shadow_height == 0.0)?;
        let limb = terrain.skyline((self.caster.orientation().inverse() * (point - self.caster_at)).into(), BEARINGS);
        (!limb.is_empty()).then(|| limb.into_iter().map(DVec3::from).collect())
    }

    /// In the star's radii, how far outside its rim a limb's nearest and farthest points are, as a point sees them.
    pub fn past_rim(&self, point: DVec3, skyline: &[DVec3]) -> [f64; 2] {
        let back = self.caster.orientation().inverse();
        let ((toward, distance), centre) =
            ((back * (self.star - point)).normalize_and_length(), back * (self.caster_at - point));
        let sines = skyline.iter().map(|&peak| {
            (centre + peak).normalize().cross(toward).length() * distance / (self.star_radius + self.caster.rim) - 1.0
        });
        sines.fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], past| [least.min(past), most.max(past)])
    }

    /// The share of the star's disc, by area, that the caster covers from a point.
    pub fn obscuration(&self, point: DVec3) -> f64 {
        let (to_star, to_caster) = (self.star - point, self.caster_at - point);
        let star = (self.star_radius / to_star.length()).asin();
        let k = ((self.caster.radii.x + self.caster.body.shadow_height - self.caster.valleys) / to_caster.length())
            .min(1.0)
            .asin()
            / star;
        covered(k, to_star.cross(to_caster).length().atan2(to_star.dot(to_caster)) / star)
    }
}

/// The share of a disc of radius 1 that one of radius `k` covers, when their centres are `apart`.
pub fn covered(k: f64, apart: f64) -> f64 {
    let (k, s) = (k.max(1e-12), apart.max(1e-9));
    let segment = |own: f64, other: f64| -> f64 {
        let angle = ((s * s + own * own - other * other) / (2.0 * s * own)).clamp(-1.0, 1.0).acos();
        own * own * (angle - angle.sin() * angle.cos())
    };
    ((segment(1.0, k) + segment(k, 1.0)) / std::f64::consts::PI).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn geodetic_undoes_place_from_the_ground_to_far_above_a_flat_globe() {
        let radii = DVec3::new(60_268.0, 60_268.0, 54_364.0);
        for (latitude, longitude, height) in [(45.0, -96.8, 0.002), (-80.0, 170.0, 300.0), (10.0, 5.0, 1e7)] {
            let found = geodetic(radii, place(radii, latitude, longitude, height).0);
            assert!(DVec3::from(found).abs_diff_eq(DVec3::new(latitude, longitude, height), 1e-7), "{found:?}");
        }
    }
}
