//! Time zones, with their summer time.

use std::str::FromStr;

use jiff::{
    civil,
    tz::{Offset, TimeZone},
};

use super::time::{self, DAY, Moment};

#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl FromStr for Zone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let fixed = super::typed::offset(name).filter(|_| !name.trim().is_empty()).map(TimeZone::fixed);
        let name = name.trim().replace(' ', "_");
        TimeZone::get(&name).or_else(|cause| fixed.ok_or(cause)).map(Self).map_err(|_| {
            let ending = format!("/{}", name.rsplit('/').next().unwrap_or_default().to_lowercase());
            let known = jiff::tz::db().available().find(|known| known.as_str().to_lowercase().ends_with(&ending));
            let advice = known
                .map_or("write an IANA name, like Europe/Madrid, or an offset, like -5".into(), |known| {
                    format!("did you mean {known}?")
                });
            format!("no time zone is named {name:?}; {advice}")
        })
    }
}

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    pub fn fixed(minutes: i32) -> Self {
        Self(Offset::from_seconds(minutes * 60).map_or(TimeZone::UTC, TimeZone::fixed))
    }

    /// `Europe/Madrid`, or `UTC-05:00`.
    pub fn name(&self) -> String {
        self.0.iana_name().map_or_else(|| self.label(0.0), String::from)
    }

    /// `CEST`, or where there is no such word, `UTC+03:00`.
    pub fn label(&self, time: f64) -> String {
        let zoned = time::stamp(time).to_zoned(self.0.clone());
        let word = zoned.strftime("%Z").to_string();
        if word.starts_with(['+', '-']) { zoned.strftime("UTC%:z").to_string() } else { word }
    }

    /// The calendar's reading, to the nearest second.
    pub fn civil(&self, time: f64) -> civil::DateTime {
        self.0.to_datetime(time::stamp(time))
    }

    /// `2024-04-08 13:17:19`.
    pub fn readable(&self, time: f64) -> String {
        self.civil(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
    }

    /// When its clocks read as those of UTC do at `time`.
    pub fn when_it_reads(&self, time: f64) -> f64 {
        self.0.to_timestamp(time::civil(time)).map_or(time, |stamp| time::clamp(time::seconds(stamp)))
    }

    /// A moment. A day alone starts at this zone's midnight.
    pub fn start(&self, moment: Moment, epoch: f64) -> f64 {
        if let Moment::Day(day) = moment { self.when_it_reads(day) } else { moment.resolve(epoch) }
    }

    /// The same, but a day alone counts to its end.
    pub fn end(&self, moment: Moment, epoch: f64) -> f64 {
        if let Moment::Day(day) = moment { self.when_it_reads(day + DAY - 1.0) + 1.0 } else { moment.resolve(epoch) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_on_which_summer_time_starts_has_23_hours() {
        let (zone, day): (Zone, Moment) = ("america/new york".parse().unwrap(), "2024-03-10".parse().unwrap());
        let [start, end] = [zone.start(day, 0.0), zone.end(day, 0.0)];
        assert_eq!((time::readable(start), end - start), ("2024-03-10 05:00:00".into(), 23.0 * 3600.0));
        assert_eq!([start, end].map(|time| zone.label(time)), ["EST", "EDT"]);
        for (text, name) in [
            ("-5.5", "UTC-05:30"),
            ("+5:45", "UTC+05:45"),
            ("-0:30", "UTC-00:30"),
            ("utc+2", "UTC+02:00"),
            ("0", "UTC"),
        ] {
            assert_eq!(text.parse::<Zone>().unwrap().name(), name);
        }
        assert!("Tokyo".parse::<Zone>().unwrap_err().contains("Asia/Tokyo"));
    }
}
