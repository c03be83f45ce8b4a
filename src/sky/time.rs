//! The program's clock counts seconds of UTC from 2000-01-01T12:00:00, in days of 86,400.
//!
//! UTC stands in for UT1, from which it differs by under 0.9 s.

use std::str::FromStr;

use jiff::{Timestamp, civil, tz::Offset};

use super::typed::{self, Typed};

pub const DAY: f64 = 86_400.0;
pub const YEAR: f64 = 365.25 * DAY;
pub const UNIX_AT_ZERO: f64 = 946_728_000.0;
/// The years 1 to 9998.
pub const LIMITS: std::ops::RangeInclusive<f64> = -63_082_324_800.0..=252_424_036_799.0;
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
}

pub fn clamp(time: f64) -> f64 {
    time.clamp(*LIMITS.start(), *LIMITS.end())
}

pub fn seconds(stamp: Timestamp) -> f64 {
    (stamp.as_second() as f64 - UNIX_AT_ZERO) + f64::from(stamp.subsec_nanosecond()) * 1e-9
}

pub fn now() -> f64 {
    seconds(Timestamp::now())
}

/// Whether a time as it is typed says by itself which zone it is in.
pub fn names_its_zone(text: &str) -> bool {
    let text = text.trim().to_uppercase();
    let has_zone = || typed::parse(&text).map_or(text.parse::<Timestamp>().is_ok(), |typed| !typed.zone.is_empty());
    text == "NOW" || text.starts_with(['+', '-']) || has_zone()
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
        let year =
            Some(parts[0].trim_start_matches('+')).filter(|year| parts.len() >= 3 && year.parse::<u64>().is_ok());
        let before_christ = upper.replace('.', "").split(' ').any(|word| word.ends_with("BC") || word.ends_with("BCE"));
        if before_christ
            || (text.starts_with(['-', '−']) && parts.len() >= 3)
            || year.is_some_and(|year| year.len() > 4)
        {
            return Err(format!("{text:?} is outside the years 1 to 9998"));
        }
        if parts.len() >= 3 && parts[..2].iter().all(|part| part.len() <= 2 && part.parse::<u8>().is_ok()) {
            return Err(format!(
                "{text:?} is ambiguous: the day or the month may come first. Write it like 2024-04-08"
            ));
        }
        let (stamp, has_clock) = match typed::parse(&upper).filter(|_| text.parse::<Timestamp>().is_err()) {
            Some(Typed { date, clock, zone }) => {
                let offset = typed::offset(&zone).ok_or_else(|| {
                    format!("{text:?} is ambiguous: several zones may be called {zone}. Write its offset, like -05:00, or UTC")
                })?;
                (offset.to_timestamp(date.to_datetime(clock.unwrap_or_default())), clock.is_some())
            }
            // ISO 8601 with an offset, and its compact forms, such as 20240408T181700Z.
            None => {
                let in_utc = |_| upper.parse().and_then(|civil| Offset::UTC.to_timestamp(civil));
                (upper.replace(" UTC", "Z").parse().or_else(in_utc), upper.contains([':', 'T', ' ']))
            }
        };
        let time = stamp.map(seconds).map_err(|cause| {
            format!("{text:?} is not a time ({cause}). Write 2024-04-08, \"2024-04-08 18:17\", now, or +3600 for seconds after the epoch")
        })?;
        if !LIMITS.contains(&time) {
            return Err(format!("{text:?} is outside the years 1 to 9998"));
        }
        Ok(if has_clock { Self::At(time) } else { Self::Day(time) })
    }
}

/// To the nearest second.
pub(super) fn stamp(time: f64) -> Timestamp {
    Timestamp::from_second((clamp(time) + UNIX_AT_ZERO).round() as i64).unwrap_or_default()
}

/// The calendar's reading, to the nearest second.
pub fn civil(time: f64) -> civil::DateTime {
    Offset::UTC.to_datetime(stamp(time))
}

/// A time as a whole second, which `civil` keeps, and with `tenths` the digit that follows it, like `.4`.
pub fn with_tenths(time: f64, tenths: bool) -> (f64, String) {
    let count = (time * 10.0).round();
    if tenths { ((count / 10.0).floor(), format!(".{}", count.rem_euclid(10.0).abs())) } else { (time, String::new()) }
}

/// `2024-04-08 18:17:19`.
pub fn readable(time: f64) -> String {
    civil(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// `2024-04-08T18:17:19.250Z`.
pub fn to_the_millisecond(time: f64) -> String {
    let count = (time * 1e3).round() as i64;
    format!("{}.{:03}Z", civil(count.div_euclid(1000) as f64), count.rem_euclid(1000))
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

/// The same day in the Julian calendar, for a date before the Gregorian one began.
pub fn julian(date: civil::Date) -> Option<String> {
    let days = (date - civil::date(0, 2, 28)).get_days();
    // Counted in years that start in March, from the Julian 1 March of the year 0.
    let year = (4 * days + 3) / 1461;
    let day = days - 1461 * year / 4;
    let month = (5 * day + 2) / 153;
    let text = format!("{:04}-{:02}-{:02}", year + month / 10, (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1);
    (date < civil::date(1582, 10, 15)).then_some(text)
}

/// For a date before the Gregorian calendar began, words that say so.
pub fn calendar_note(date: civil::Date) -> Option<String> {
    julian(date)
        .map(|julian| format!("{date} is a Gregorian date. In the Julian calendar of that time it was {julian}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_may_be_the_last_and_a_zones_letters_are_ambiguous() {
        assert!(matches!("31 Dec 9998".parse(), Ok(Moment::Day(day)) if readable(day) == "9998-12-31 00:00:00"));
        assert!("2024-04-08 13:17 CST".parse::<Moment>().unwrap_err().contains("ambiguous"));
        assert!("31 April 2024".parse::<Moment>().is_err() && "8 April 24".parse::<Moment>().is_err());
    }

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
            "8 April 2024 18:17",
            "April 8th, 2024 at 6:17 pm",
            "8-Apr-2024 18:17 GMT",
            "8. april 2024, 20:17 UTC+2",
            "2024.4.8 18:17",
            "2024 Apr 08 9:17-09",
            "20240408T181700Z",
            "2024-04-08 23:47:00.0 +0530",
            "2024-04-08 06:17:00 PM",
            "2024 April 8th 18:17",
            "8 Apri 2024 18:17",
            "2024-04-08T20:17:00+02:00[Europe/Paris]",
            "2024-04-08T20:17:30+02:00:30",
        ] {
            assert_eq!(readable(text.parse::<Moment>().unwrap().resolve(0.0)), "2024-04-08 18:17:00", "{text}");
        }
        for (text, time) in [
            ("1st Sept 2024 12 am", "2024-09-01 00:00:00"),
            ("3rd August 2024 6pm", "2024-08-03 18:00:00"),
            ("2016-12-31 23:59:60", "2016-12-31 23:59:59"),
            ("20240408", "2024-04-08 00:00:00"),
            ("0033-04-03", "0033-04-03 00:00:00"),
        ] {
            assert_eq!(readable(text.parse::<Moment>().unwrap().resolve(0.0)), time, "{text}");
        }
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
    fn old_dates_have_their_julian_day_and_older_ones_a_message_on_the_years() {
        let julian_of = |text: &str| julian(civil(text.parse::<Moment>().unwrap().resolve(0.0)).date());
        for (gregorian, old) in [
            ("1582-10-14", "1582-10-04"),
            ("1500-03-10", "1500-02-29"),
            ("840-05-09", "0840-05-05"),
            ("0001-01-01", "0001-01-03"),
        ] {
            assert_eq!(julian_of(gregorian).as_deref(), Some(old));
        }
        assert_eq!(julian_of("1582-10-15"), None);
        for text in [
            "-584-05-28",
            "-0584-05-28 12:00",
            "−000584-05-28",
            "585 BC",
            "28 May 585 BCE",
            "0000-06-01",
            "12000-01-01",
        ] {
            assert!(text.parse::<Moment>().unwrap_err().contains("years 1 to 9998"), "{text}");
        }
    }
}
