//! Delta T: how far Earth's turning has fallen behind an even clock.

use super::time::YEAR;

/// Seconds at the start of each year from 0 on. See `tools/make_tables.py`.
const MEASURED: &[[u8; 4]] = include_bytes!("../../assets/delta-t.bin").as_chunks().0;
const LAST_YEAR: f64 = (MEASURED.len() - 1) as f64;
/// Tides lengthen the day, which adds this many seconds times the square of the centuries (Morrison and Stephenson 2004).
const TIDES: f64 = 32.0;

fn year_of(time: f64) -> f64 {
    2000.0 + time / YEAR
}

/// Terrestrial Time for a reading of the clock. After the last measured year, only the tides change the difference.
pub fn terrestrial(time: f64) -> f64 {
    let (year, at) =
        (year_of(time), |year: f64| -> f64 { f32::from_le_bytes(MEASURED[year.min(LAST_YEAR) as usize]).into() });
    let between = at(year) + (at(year + 1.0) - at(year)) * year.fract();
    time + between + TIDES * ((year - LAST_YEAR).max(0.0) / 100.0).powi(2)
}

/// One standard deviation of it, in seconds, after the notes to NASA's Five Millennium Canon: a random walk for the
/// future, up to 20 s for the age of the telescope, and a parabola before.
pub fn uncertainty(time: f64) -> f64 {
    let (ahead, back) = ((year_of(time) - LAST_YEAR).max(0.0), (1820.0 - year_of(time)).max(0.0));
    0.365_25 * ahead * (ahead * 0.058 / 3.0 * (1.0 + ahead / 2500.0)).sqrt()
        + (0.8 * (back / 100.0).powi(2)).max((back / 15.0).min(20.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The past is the IERS's and the US Naval Observatory's.
    #[test]
    fn it_is_as_measured_and_runs_on_without_a_jump() {
        let time = |year: f64| (year - 2000.0) * YEAR;
        let delta_t = |year: f64| terrestrial(time(year)) - time(year);
        for (year, seconds) in [(1975.0, 45.48), (1990.5, 57.22), (2000.0, 63.83), (2024.27, 69.2)] {
            assert!((delta_t(year) - seconds).abs() < 0.1, "{year}: {}", delta_t(year));
        }
        assert!((1900..2200).map(f64::from).all(|year| (delta_t(year + 0.001) - delta_t(year - 0.001)).abs() < 0.01));
        assert!(uncertainty(time(2020.0)) == 0.0 && (1.0..2.5).contains(&uncertainty(time(LAST_YEAR + 10.0))));
    }
}
