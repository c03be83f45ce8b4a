//! The program's clock counts seconds of UTC from 2000-01-01T12:00:00, in days of 86,400.
//!
//! UTC stands in for UT1, from which it differs by under 0.9 s.

use std::str::FromStr;

use jiff::{Timestamp, civil, tz::Offset};

pub const DAY: f64 = 86_400.0;
pub const YEAR: f64 = 365.25 * DAY;
const UNIX_AT_ZERO: f64 = 946_728_000.0;
/// The years 1 to 9998.
pub const LIMITS: std::ops::RangeInclusive<f64> = -63_082_324_800.0..=252_423_000_000.0;
/// The years 1900 to 2100, in which the ephemerides were checked.
pub const PROMISED: std::ops::Range<f64> = -3_155_716_800.0..3_187_252_800.0;

/// A time as people write it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    At(f64),
    /// The start of a day that was given without a time.
    Day(f64),
    AfterEpoch(f64),
}

impl Moment {
    pub fn resolve(self, epoch: f64) -> f64 {
        match self {
            Self::At(time) | Self::Day(time) => time,
            Self::AfterEpoch(seconds) => clamp(epoch + seconds),
        }
    }

    /// The same, but a day alone counts to its end.
    pub fn resolve_end(self, epoch: f64) -> f64 {
        self.resolve(epoch) + if matches!(self, Self::Day(_)) { DAY } else { 0.0 }
    }
}

pub fn clamp(time: f64) -> f64 {
    time.clamp(*LIMITS.start(), *LIMITS.end())
}

fn seconds(stamp: Timestamp) -> f64 {
    (stamp.as_second() as f64 - UNIX_AT_ZERO) + f64::from(stamp.subsec_nanosecond()) * 1e-9
}

pub fn now() -> f64 {
    seconds(Timestamp::now())
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let upper = text.to_uppercase();
        if upper == "NOW" {
            return Ok(Self::At(now()));
        }
        if text.starts_with(['+', '-'])
            && let Ok(after) = text.parse::<f64>()
        {
            let span = LIMITS.end() - LIMITS.start();
            return (after.abs() < span)
                .then_some(Self::AfterEpoch(after))
                .ok_or(format!("{text:?} is not within 10,000 years"));
        }
        let parts: Vec<&str> = text.split(['/', '.', '-', ' ']).collect();
        if parts.len() >= 3 && parts[..2].iter().all(|part| part.len() <= 2 && part.parse::<u8>().is_ok()) {
            return Err(format!(
                "{text:?} is ambiguous: the day or the month may come first. Write it like 2024-04-08"
            ));
        }
        let tidy =
            upper.replace('/', "-").replace(" UTC", "Z").replace(" Z", "Z").replace(" +", "+").replace(" -", "-");
        let has_offset = tidy.ends_with('Z') || tidy.get(10..).is_some_and(|clock| clock.contains(['+', '-']));
        let stamp = if has_offset {
            tidy.parse::<Timestamp>()
        } else {
            tidy.parse::<civil::DateTime>().and_then(|civil| Offset::UTC.to_timestamp(civil))
        };
        let time = stamp.map(seconds).map_err(|cause| {
            format!("{text:?} is not a time ({cause}). Write 2024-04-08, \"2024-04-08 18:17\", now, or +3600 for seconds after the epoch")
        })?;
        if !LIMITS.contains(&time) {
            return Err(format!("{text:?} is outside the years 1 to 9998"));
        }
        Ok(if tidy.contains([':', 'T', ' ']) { Self::At(time) } else { Self::Day(time) })
    }
}

/// The calendar's reading, to the nearest second.
pub fn civil(time: f64) -> civil::DateTime {
    Offset::UTC.to_datetime(Timestamp::from_second((clamp(time) + UNIX_AT_ZERO).round() as i64).unwrap_or_default())
}

/// `2024-04-08 18:17:19`.
pub fn readable(time: f64) -> String {
    civil(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// `4m 28s`, or `1h 40m`.
pub fn span(seconds: f64) -> String {
    let whole = seconds.round() as i64;
    if whole < 3600 {
        format!("{}m {:02}s", whole / 60, whole % 60)
    } else {
        format!("{}h {:02}m", whole / 3600, whole / 60 % 60)
    }
}

/// Terrestrial Time for a reading of the clock.
///
/// The library's Delta T is in pieces that jump, by 7 s at 2032. A line between whole years makes it continuous.
pub fn terrestrial(time: f64) -> f64 {
    let delta_t = |year: f64| -> f64 { 32.184 - rkepler::datetime::time::ut1_m_tai(year) * DAY };
    let year = 2000.0 + time / YEAR;
    let (before, after) = (delta_t(year.floor()), delta_t(year.floor() + 1.0));
    time + before + (after - before) * (year - year.floor())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_the_usual_ways() {
        for text in [
            "2024-04-08 18:17",
            "2024-04-08T18:17:00Z",
            " 2024-04-08t18:17z ",
            "2024-04-08 18:17 UTC",
            "2024/04/08 18:17",
            "2024-04-08T13:17-05:00",
            "2024-04-08 20:17 +02:00",
        ] {
            assert_eq!(readable(text.parse::<Moment>().unwrap().resolve(0.0)), "2024-04-08 18:17:00", "{text}");
        }
        assert_eq!("2000-01-01".parse::<Moment>().unwrap().resolve_end(0.0), DAY / 2.0);
        assert_eq!("-3600".parse::<Moment>().unwrap().resolve(100.0), -3500.0);
    }

    #[test]
    fn doubtful_dates_are_refused() {
        for text in ["04/08/2024", "8.4.2024", "04-08-2024 10:00"] {
            assert!(text.parse::<Moment>().unwrap_err().contains("ambiguous"));
        }
        for text in ["", "3600", "+nan", "+inf", "2023-02-29", "ééééééééééé", "0000-01-01"] {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }

    #[test]
    fn delta_t_is_continuous_and_right_in_2024() {
        let delta_t = |year: f64| terrestrial((year - 2000.0) * YEAR) - (year - 2000.0) * YEAR;
        assert!((delta_t(2024.27) - 69.2).abs() < 2.0);
        assert!((delta_t(2032.001) - delta_t(2031.999)).abs() < 0.05);
    }
}
