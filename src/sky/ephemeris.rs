//! True positions and orientations, in km and in the axes of the ecliptic of J2000. Only this file knows the
//! library behind them.

use std::sync::Mutex;

use glam::{DMat3, DQuat, DVec3};
use rkepler::{
    BodyId,
    frame::iau06::iau06_r,
    math::vector::vec_pv::VecPv,
    phys_eph::plngrph::{self, PlnGrph},
    pos_eph::{
        satell::{jup_sat, mars_sat, sat_sat, uran_sat},
        vsop2013::{vsop2013_hi, vsop2013_lo},
    },
};

use super::{AU_KM, delta_t::terrestrial, moon, time::DAY};

type Theory = fn(f64, &BodyId) -> VecPv;

struct Known {
    name: &'static str,
    id: BodyId,
    theory: Theory,
    /// Its mean distance in km, period in days and eccentricity, which bound its acceleration.
    orbit: (f64, f64, f64),
    /// Without one, it keeps one face to its planet.
    rotation: Option<fn(f64) -> PlnGrph>,
}

const fn known(
    name: &'static str,
    id: BodyId,
    theory: Theory,
    orbit: (f64, f64, f64),
    rotation: Option<fn(f64) -> PlnGrph>,
) -> Known {
    Known { name, id, theory, orbit, rotation }
}

static KNOWN: [Known; 28] = [
    known("mercury", BodyId::MERCURY, vsop2013_hi::get_icrs_pv, (5.79e7, 87.97, 0.21), Some(plngrph::mercury)),
    known("venus", BodyId::VENUS, vsop2013_hi::get_icrs_pv, (1.082e8, 224.7, 0.01), Some(plngrph::venus)),
    known("earth", BodyId::EMB, vsop2013_hi::get_icrs_pv, (1.496e8, 365.26, 0.03), Some(plngrph::earth)),
    known("mars", BodyId::MARS, vsop2013_hi::get_icrs_pv, (2.279e8, 687.0, 0.1), Some(plngrph::mars)),
    known("jupiter", BodyId::JUPITER, vsop2013_hi::get_icrs_pv, (7.785e8, 4333.0, 0.05), Some(plngrph::jupiter_iii)),
    known("saturn", BodyId::SATURN, vsop2013_hi::get_icrs_pv, (1.434e9, 10_759.0, 0.06), Some(plngrph::saturn)),
    known("uranus", BodyId::URANUS, vsop2013_lo::get_icrs_pv, (2.871e9, 30_687.0, 0.05), Some(plngrph::uranus)),
    known("neptune", BodyId::NEPTUNE, vsop2013_lo::get_icrs_pv, (4.495e9, 60_190.0, 0.02), Some(plngrph::neptune)),
    known("pluto", BodyId::SUN, pluto, (5.906e9, 90_560.0, 0.25), Some(pluto_rotation)),
    known("moon", BodyId::MOON, moon_in_icrs::<{ usize::MAX }>, (384_400.0, 27.32, 0.08), Some(plngrph::moon)),
    known("phobos", BodyId::PHOBOS, mars_sat::get_icrs_pv, (9376.0, 0.3189, 0.02), None),
    known("deimos", BodyId::DEIMOS, mars_sat::get_icrs_pv, (23_463.0, 1.2624, 0.01), None),
    known("io", BodyId::IO, jup_sat::get_icrs_pv, (421_800.0, 1.769, 0.01), None),
    known("europa", BodyId::EUROPA, jup_sat::get_icrs_pv, (671_100.0, 3.551, 0.02), None),
    known("ganymede", BodyId::GANYMEDE, jup_sat::get_icrs_pv, (1_070_400.0, 7.155, 0.01), None),
    known("callisto", BodyId::CALLISTO, jup_sat::get_icrs_pv, (1_882_700.0, 16.69, 0.01), None),
    known("mimas", BodyId::MIMAS, sat_sat::get_icrs_pv, (185_540.0, 0.9424, 0.03), None),
    known("enceladus", BodyId::ENCELADUS, sat_sat::get_icrs_pv, (238_040.0, 1.370, 0.01), None),
    known("tethys", BodyId::TETHYS, sat_sat::get_icrs_pv, (294_670.0, 1.888, 0.01), None),
    known("dione", BodyId::DIONE, sat_sat::get_icrs_pv, (377_420.0, 2.737, 0.01), None),
    known("rhea", BodyId::RHEA, sat_sat::get_icrs_pv, (527_070.0, 4.518, 0.01), None),
    known("titan", BodyId::TITAN, sat_sat::get_icrs_pv, (1_221_870.0, 15.95, 0.03), None),
    known("iapetus", BodyId::IAPETUS, sat_sat::get_icrs_pv, (3_560_840.0, 79.33, 0.04), None),
    known("miranda", BodyId::MIRANDA, uran_sat::get_icrs_pv, (129_900.0, 1.413, 0.01), None),
    known("ariel", BodyId::ARIEL, uran_sat::get_icrs_pv, (190_900.0, 2.520, 0.01), None),
    known("umbriel", BodyId::UMBRIEL, uran_sat::get_icrs_pv, (266_000.0, 4.144, 0.01), None),
    known("titania", BodyId::TITANIA, uran_sat::get_icrs_pv, (436_300.0, 8.706, 0.01), None),
    known("oberon", BodyId::OBERON, uran_sat::get_icrs_pv, (583_500.0, 13.46, 0.01), None),
];

/// Earth swings by an 82nd of the Moon's way, so for that its 100 largest terms are good to 0.2 km.
static ROUGH_MOON: Known = known("moon", BodyId::MOON, moon_in_icrs::<100>, (384_400.0, 27.32, 0.08), None);

/// The Moon's series in the shape of the library's theories.
fn moon_in_icrs<const TERMS: usize>(day: f64, _: &BodyId) -> VecPv {
    let ((position, velocity), turn) =
        (moon::state((day - mjd(0.0)) * DAY, TERMS), scene_from_icrs().transpose() / AU_KM);
    let ([x, y, z], [vx, vy, vz]) = ((turn * position).to_array(), (turn * velocity * DAY).to_array());
    VecPv { x, y, z, vx, vy, vz }
}

/// The library has no Pluto. These are its mean elements for 1800 to 2050, by E. M. Standish of JPL.
fn pluto(day: f64, _: &BodyId) -> VecPv {
    let (axis, eccentricity, rate) = (39.482_116_75, 0.248_827_3, 145.207_805_15_f64.to_radians() / 36_525.0);
    let [tilt, longitude, perihelion, node] =
        [17.140_012_06, 238.929_038_33, 224.068_916_29, 110.303_936_84].map(f64::to_radians);
    let mean = longitude - perihelion + rate * (day - mjd(0.0));
    let (sin, cos) = (0..24).fold(mean, |anomaly, _| mean + eccentricity * anomaly.sin()).sin_cos();
    let plane = DMat3::from_rotation_z(node) * DMat3::from_rotation_x(tilt) * DMat3::from_rotation_z(perihelion - node);
    let (turn, minor) = (scene_from_icrs().transpose() * plane * axis, (1.0 - eccentricity * eccentricity).sqrt());
    let [x, y, z] = (turn * DVec3::new(cos - eccentricity, minor * sin, 0.0)).into();
    let [vx, vy, vz] = (turn * DVec3::new(-sin, minor * cos, 0.0) * rate / (1.0 - eccentricity * cos)).into();
    VecPv { x, y, z, vx, vy, vz }
}

/// The IAU's, of 2015.
fn pluto_rotation(day: f64) -> PlnGrph {
    let [rap, dep, start, wt] = [132.993, -6.163, 302.695, 56.362_522_5].map(f64::to_radians);
    PlnGrph { rap, dep, w0: start + wt * (day - mjd(0.0)), wt }
}

/// From the true equator and the mean equinox of date to the mean equator, by the four largest terms of nutation.
/// They are good to 0.5", or 15 m on the ground.
fn nutation(tt: f64) -> DMat3 {
    let days = tt / DAY;
    let [node, sun, moon] =
        [125.044_52 - 0.052_953_765 * days, 280.4665 + 0.985_647_36 * days, 218.3165 + 13.176_396 * days];
    let terms = [(node, -17.20, 9.20), (2.0 * sun, -1.32, 0.57), (2.0 * moon, -0.23, 0.10), (2.0 * node, 0.21, -0.09)];
    let sum = terms.map(|(angle, along, across): (f64, f64, f64)| {
        glam::DVec2::new(along * angle.to_radians().sin(), across * angle.to_radians().cos())
    });
    let [longitude, obliquity] = (sum.iter().sum::<glam::DVec2>() / 3600.0).to_array().map(f64::to_radians);
    DMat3::from_quat(DQuat::from_scaled_axis(DVec3::new(-obliquity, longitude * OBLIQUITY.to_radians().sin(), 0.0)))
}

/// Of J2000, in degrees.
const OBLIQUITY: f64 = 23.439_279_44;
/// The mass of Earth and Moon together, in Moons.
const MOONS: f64 = 82.30057;

/// The turn from the equator of J2000 (ICRS) to its ecliptic.
pub fn scene_from_icrs() -> DMat3 {
    DMat3::from_rotation_x(-OBLIQUITY.to_radians())
}

/// From the true equator and the mean equinox of date, which SGP4 counts in.
pub fn scene_from_teme(time: f64) -> DMat3 {
    let m = iau06_r::gcrs_mean(mjd(terrestrial(time)));
    let icrs_from_date = DMat3::from_cols_array(&[m.r00, m.r01, m.r02, m.r10, m.r11, m.r12, m.r20, m.r21, m.r22]);
    scene_from_icrs() * icrs_from_date * nutation(time)
}

/// In radians a second.
pub const EARTH_RATE: f64 = 7.292_115_146_7e-5;

/// From Earth's own axes, whose turn follows UT and not TT.
pub fn scene_from_earth(time: f64) -> DMat3 {
    // The angle comes from seconds, since an MJD steps by 0.6 µs, or 0.3 mm on the ground.
    let noon = (time / DAY).floor() * DAY;
    let at_noon = iau06_r::gmst(mjd(noon), mjd(terrestrial(time)));
    scene_from_teme(time) * DMat3::from_rotation_z(at_noon + (time - noon) * EARTH_RATE)
}

fn mjd(seconds: f64) -> f64 {
    51_544.5 + seconds / DAY
}

/// A theory, sampled at fixed times and joined by cubics. That is far cheaper than its series in every frame, and
/// makes the velocity the exact rate of the position.
struct Sampled {
    known: &'static Known,
    /// The last few samples: their number, position and velocity.
    samples: Mutex<[(i64, DVec3, DVec3); 4]>,
}

impl Sampled {
    fn new(known: &'static Known) -> Self {
        Self { known, samples: Mutex::new([(i64::MIN, DVec3::ZERO, DVec3::ZERO); 4]) }
    }

    fn state(&self, tt: f64) -> (DVec3, DVec3) {
        // With 64 samples to the orbit a cubic errs by 2.4e-7 of its radius: 100 m for the Moon. Planets get 256.
        let (distance, period, _) = self.known.orbit;
        let spacing = period * DAY / if distance > 1e7 { 256.0 } else { 64.0 };
        let mut samples = self.samples.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let mut sample = |number: i64| -> (DVec3, DVec3) {
            let slot = &mut samples[number.rem_euclid(4) as usize];
            if slot.0 != number {
                let VecPv { x, y, z, vx, vy, vz } = (self.known.theory)(mjd(number as f64 * spacing), &self.known.id);
                let turn = scene_from_icrs() * AU_KM;
                *slot = (number, turn * DVec3::new(x, y, z), turn * DVec3::new(vx, vy, vz) * (spacing / DAY));
            }
            (slot.1, slot.2)
        };
        let number = (tt / spacing).floor();
        let ((from, leaving), (to, arriving)) = (sample(number as i64), sample(number as i64 + 1));
        let share = (tt - number * spacing) / spacing;
        let square = 3.0 * (to - from) - 2.0 * leaving - arriving;
        let cube = 2.0 * (from - to) + leaving + arriving;
        (
            from + (leaving + (square + cube * share) * share) * share,
            (leaving + (2.0 * square + 3.0 * share * cube) * share) / spacing,
        )
    }
}

/// A planet about the Sun, or a moon about its planet.
pub struct Ephemeris {
    own: Sampled,
    /// For Earth, whose theory gives the centre of mass that it shares with the Moon.
    moon: Option<Sampled>,
}

impl Ephemeris {
    pub fn names() -> impl Iterator<Item = &'static str> {
        KNOWN.iter().map(|known| known.name)
    }

    pub fn new(name: &str) -> Option<Self> {
        let known = KNOWN.iter().find(|known| known.name.eq_ignore_ascii_case(name))?;
        Some(Self { moon: (known.name == "earth").then(|| Sampled::new(&ROUGH_MOON)), own: Sampled::new(known) })
    }

    pub fn name(&self) -> &'static str {
        self.own.known.name
    }

    /// Position and velocity, from the parent.
    pub fn state(&self, time: f64) -> (DVec3, DVec3) {
        let tt = terrestrial(time);
        let (position, velocity) = self.own.state(tt);
        let (moon, moon_velocity) = self.moon.as_ref().map_or((DVec3::ZERO, DVec3::ZERO), |moon| moon.state(tt));
        (position - moon / MOONS, velocity - moon_velocity / MOONS)
    }

    pub fn period(&self) -> f64 {
        self.own.known.orbit.1 * DAY
    }

    pub fn max_acceleration(&self) -> f64 {
        let (distance, _, eccentricity) = self.own.known.orbit;
        2.0 * distance * (std::f64::consts::TAU / self.period() / (1.0 - eccentricity)).powi(2)
    }

    /// The IAU's pole and prime meridian, or `None` for a moon that only faces its planet.
    pub fn orientation(&self, time: f64) -> Option<DQuat> {
        let scene_from_body = if self.moon.is_some() {
            scene_from_earth(time)
        } else {
            let PlnGrph { rap, dep, w0, .. } = self.own.known.rotation?(mjd(terrestrial(time)));
            let quarter = std::f64::consts::FRAC_PI_2;
            let equator = DMat3::from_rotation_z(rap + quarter) * DMat3::from_rotation_x(quarter - dep);
            scene_from_icrs() * equator * DMat3::from_rotation_z(w0)
        };
        Some(DQuat::from_mat3(&scene_from_body).normalize())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sky::time::{LIMITS, YEAR};

    #[test]
    fn every_body_keeps_to_its_orbit_and_its_bound_on_acceleration() {
        for known in &KNOWN {
            let ephemeris = Ephemeris::new(known.name).unwrap();
            for step in 0..40 {
                let time = (f64::from(step) * 5.03 - 100.0) * YEAR;
                let ((position, before), (_, after)) = (ephemeris.state(time), ephemeris.state(time + 10.0));
                assert!((position.length() / known.orbit.0 - 1.0).abs() < known.orbit.2 + 0.01, "{}", known.name);
                assert!(before.distance(after) / 10.0 < ephemeris.max_acceleration(), "{} at {time}", known.name);
            }
            for time in [*LIMITS.start(), *LIMITS.end()] {
                assert!(ephemeris.state(time).0.is_finite(), "{} at {time}", known.name);
            }
        }
    }
}
