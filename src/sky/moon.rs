//! The Moon about Earth, by ELP/MPP02 (Chapront and Francou 2003), cut to its largest terms.

use std::{
    f64::consts::{FRAC_1_PI, PI},
    sync::LazyLock,
};

use glam::{DQuat, DVec3};

use super::time::YEAR;

const CENTURY: f64 = 100.0 * YEAR;
const ARCSECOND: f64 = PI / 648_000.0;
/// Terms below this many arcseconds or km get a rough sine, which moves the Moon by under a metre each.
const LARGE: f64 = 10.0;
/// Polynomials in centuries: the mean longitude, and the tilt of the ecliptic of date against that of J2000.
const MEAN_LONGITUDE: [f64; 5] = [
    3.810_343_920_321_909,
    8_399.684_730_207_433,
    -3.319_199_297_527_46e-5,
    3.201_709_550_047_375e-8,
    -1.536_374_555_436_12e-10,
];
const TILT: [[f64; 5]; 2] = [
    [0.0, -1.134_690_02e-4, 1.237_267_4e-7, 1.265_417e-9, -1.371_808e-12],
    [0.0, 1.018_039_1e-5, 4.702_043_9e-7, -5.417_367e-10, -2.507_948e-12],
];
/// The series' distances are for a slightly larger orbit.
const SCALE: f64 = 384_747.961_370_172_5 / 384_747.980_674_318;

/// The coordinate, the power of time, the amplitude and the phase's polynomial. See `tools/make_tables.py`.
static TERMS: LazyLock<Vec<[f64; 8]>> = LazyLock::new(|| {
    let numbers: Vec<f64> =
        include_bytes!("../../assets/moon.bin").as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    numbers.as_chunks().0.to_vec()
});

/// A polynomial's value and its rate.
fn polynomial(terms: &[f64], at: f64) -> (f64, f64) {
    terms.iter().rev().fold((0.0, 0.0), |(value, rate), term| (value * at + term, rate * at + value))
}

/// Good to 0.00005, in a fifth of the time. It doubles the half angle, whose series are short.
fn rough_sin_cos(angle: f64) -> (f64, f64) {
    let turns = angle * (0.5 * FRAC_1_PI);
    let half = (turns - (turns + 0.5_f64.copysign(turns)) as i64 as f64) * PI;
    let square = half * half;
    let sin = half
        * (1.0
            + square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square * (1.0 / 362_880.0)))));
    let cos = 1.0 + square * (-0.5 + square * (1.0 / 24.0 + square * (-1.0 / 720.0 + square * (1.0 / 40_320.0))));
    (2.0 * sin * cos, 1.0 - 2.0 * sin * sin)
}

/// Position and velocity in km and seconds, in the ecliptic of J2000, from at most this many terms.
pub fn state(tt: f64, terms: usize) -> (DVec3, DVec3) {
    let (centuries, mut sums, mut rates) = (tt / CENTURY, DVec3::ZERO, DVec3::ZERO);
    let powers = [1.0, centuries, centuries * centuries, centuries.powi(3)];
    for [coordinate, power, amplitude, phase @ ..] in TERMS.iter().take(terms) {
        let angle =
            phase[0] + centuries * (phase[1] + centuries * (phase[2] + centuries * (phase[3] + centuries * phase[4])));
        let (pace, size) = (phase[1] + 2.0 * centuries * phase[2], amplitude * powers[*power as u8 as usize]);
        let (sin, cos) = if size.abs() > LARGE { angle.sin_cos() } else { rough_sin_cos(angle) };
        sums[*coordinate as u8 as usize] += size * sin;
        rates[*coordinate as u8 as usize] += size * pace * cos;
    }
    let (units, (mean, pace)) = (DVec3::new(ARCSECOND, ARCSECOND, SCALE), polynomial(&MEAN_LONGITUDE, centuries));
    let ([longitude, latitude, distance], rates) =
        ((sums * units + DVec3::X * mean).to_array(), rates * units + DVec3::X * pace);
    let [q, p] = TILT.map(|terms| polynomial(&terms, centuries).0);
    // From its own axes: outward, east and north.
    let turn = DQuat::from_xyzw(q, p, 0.0, (1.0 - p * p - q * q).sqrt())
        * DQuat::from_rotation_z(longitude)
        * DQuat::from_rotation_y(-latitude);
    let velocity = DVec3::new(rates.z, distance * latitude.cos() * rates.x, distance * rates.y) / CENTURY;
    (turn * DVec3::X * distance, turn * velocity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sky::time::DAY;

    /// The check values that come with the theory, for all of its terms.
    #[test]
    fn it_is_within_a_few_hundred_metres_of_the_whole_theory() {
        for (julian_day, position, per_day) in [
            (2_444_239.5, [43_890.282, 381_188.727, -31_633.382], [-87_516.197, 13_707.664, 2_754.221]),
            (2_452_239.5, [396_530.006, 47_487.922, -36_085.309], [-12_664.287, 83_512.757, 1_507.368]),
        ] {
            let (found, velocity) = state((julian_day - 2_451_545.0) * DAY, usize::MAX);
            assert!(
                found.distance(position.into()) < 0.5 && (velocity * DAY).distance(per_day.into()) < 0.5,
                "{found}"
            );
        }
    }
}
