//! From the even clocks of spaceflight to UTC.

use jiff::civil::date;

use super::time::DAY;

/// The years and months that began after a leap second, from the IERS's Bulletin C. Before the first, TAI was 10 s ahead.
#[rustfmt::skip]
const LEAPS: [(i16, i8); 27] = [
    (1972, 7), (1973, 1), (1974, 1), (1975, 1), (1976, 1), (1977, 1), (1978, 1), (1979, 1), (1980, 1),
    (1981, 7), (1982, 7), (1983, 7), (1985, 7), (1988, 1), (1990, 1), (1991, 1), (1992, 7), (1993, 7),
    (1994, 7), (1996, 1), (1997, 7), (1999, 1), (2006, 1), (2009, 1), (2012, 7), (2015, 7), (2017, 1),
];

#[derive(Clone, Copy, Debug)]
pub enum TimeScale {
    /// Or UT1, which the program's clock does not tell from it.
    Utc,
    /// So many seconds ahead of TAI.
    Atomic(f64),
    /// TT, but for 1.7 ms that come and go with the year.
    Barycentric,
}

const TT: f64 = 32.184;

pub const TIME_SCALES: [(&str, TimeScale); 6] = [
    ("UTC", TimeScale::Utc),
    ("UT1", TimeScale::Utc),
    ("TAI", TimeScale::Atomic(0.0)),
    ("GPS", TimeScale::Atomic(-19.0)),
    ("TT", TimeScale::Atomic(TT)),
    ("TDB", TimeScale::Barycentric),
];

impl TimeScale {
    /// The program's time at which this clock has a reading.
    pub fn to_utc(self, reading: f64) -> f64 {
        let tai = match self {
            Self::Utc => return reading,
            Self::Atomic(ahead) => reading - ahead,
            Self::Barycentric => reading - TT - 0.001_657 * (6.24 + 0.017_202 * reading / DAY).sin(),
        };
        let start = |&(year, month): &(i16, i8)| -> f64 {
            date(year, month, 1).duration_since(date(2000, 1, 1)).as_secs_f64() - DAY / 2.0
        };
        let ahead = LEAPS
            .iter()
            .map(start)
            .zip(11..11 + LEAPS.len() as i32)
            .rfind(|&(start, ahead)| tai - f64::from(ahead) >= start);
        tai - ahead.map_or(10.0, |(_, ahead)| f64::from(ahead))
    }
}
