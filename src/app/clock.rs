//! The scene's time, and how fast it runs.

use crate::sky::time;

pub struct Clock {
    pub time: f64,
    /// Seconds of scene time per second. Negative when it runs backwards.
    pub rate: f64,
    pub paused: bool,
}

impl Clock {
    pub fn tick(&mut self, seconds: f64) {
        self.time = time::clamp(self.time + self.rate * seconds);
    }

    pub fn scale(&mut self, factor: f64) {
        self.rate = (self.rate.abs() * factor).clamp(1e-3, 1e9).copysign(self.rate);
    }

    pub fn real_time(&mut self) {
        (self.rate, self.paused) = (1.0, false);
    }

    /// `10×`, or `16.7 min/s`.
    pub fn describe(&self) -> String {
        let (rate, sign) = (self.rate.abs(), if self.rate < 0.0 { "−" } else { "" });
        let units = [(time::YEAR, "years"), (time::DAY, "days"), (3600.0, "h"), (60.0, "min")];
        match units.into_iter().find(|&(length, _)| rate >= length) {
            Some((length, unit)) => format!("{sign}{:.1} {unit}/s", rate / length),
            None => format!("{sign}{}×", (rate * 1e3).round() / 1e3),
        }
    }
}
