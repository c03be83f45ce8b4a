//! Where on the receiver an eclipse is total or annular, for how long, and how deep it is elsewhere.

use glam::DVec3;

use super::{
    eclipse::{Eclipse, Finder},
    shadow::{Shadow, covered},
};

/// Runs of points in the receiver's own axes.
pub type Lines = Vec<Vec<DVec3>>;

/// A line is followed until its points are this share of the receiver's radius apart: 25 km on Earth.
const SPACING: f64 = 0.004;
/// A point is found to this share of the radius: 60 m on Earth.
const SETTLED: f64 = 1e-5;
/// The times at which `Obscurations` samples the shadow.
const SAMPLES: u32 = 96;

#[derive(Clone, Default)]
pub struct Swath {
    pub centre: Lines,
    /// North and south.
    pub limits: [Lines; 2],
    /// Seconds, and where the core lasts that long.
    pub durations: Vec<(f64, Lines)>,
}

/// Adds the points after `from` up to `to`. A run ends where `point` has none.
fn follow(
    lines: &mut Lines,
    point: &impl Fn(f64) -> Option<DVec3>,
    from: (f64, Option<DVec3>),
    to: (f64, Option<DVec3>),
    depth: u32,
) {
    let coarse = match (from.1, to.1) {
        // Near a pole, longitude too must change in small steps.
        (Some(a), Some(b)) => a.distance(b) > (SPACING * a.length()).min(0.03 * a.truncate().length()),
        (a, b) => a.is_some() != b.is_some(),
    };
    if coarse && depth < 16 {
        let middle = from.0.midpoint(to.0);
        let middle = (middle, point(middle));
        follow(lines, point, from, middle, depth + 1);
        return follow(lines, point, middle, to, depth + 1);
    }
    match (lines.last_mut().filter(|_| from.1.is_some()), to.1) {
        (Some(run), Some(next)) => run.push(next),
        (None, Some(first)) => lines.push(vec![first]),
        (_, None) => {}
    }
}

impl<F: Fn(f64) -> Shadow> Finder<F> {
    /// A point whose eclipse is greatest at `time`, and how long the core would last at its middle. With a `side` of 1
    /// or -1 it lies north or south of the centre line, where the core lasts `duration`.
    fn beside(&self, time: f64, side: f64, duration: f64) -> Option<(DVec3, f64)> {
        let (shadow, later) = (self.0(time), self.0(time + 1.0));
        let mut point = shadow.strike(DVec3::ZERO).0;
        // Under a low star this swings about the answer, so it takes half steps. Where it does not
        // settle, the line ends.
        for _ in 0..40 {
            let section = shadow.section(point);
            let drift = later.section(later.to_scene(shadow.to_body(point))).offset - section.offset;
            let across = drift.cross(shadow.axis).normalize_or_zero();
            let north = across * across.dot(shadow.to_scene(DVec3::Z)).signum();
            let square = section.core.powi(2) - (drift * duration / 2.0).length_squared();
            let (next, miss) = shadow.strike(north * side * square.max(0.0).sqrt());
            if miss > 0.1 || next.distance(point) < SETTLED * next.length() {
                return (miss < 0.0 && square >= 0.0)
                    .then(|| (shadow.to_body(next), 2.0 * section.core.abs() / drift.length()));
            }
            point = point.midpoint(next);
        }
        None
    }

    /// The point of the centre line at a time, and how long the core lasts there.
    pub fn on_centre_line(&self, time: f64) -> Option<(DVec3, f64)> {
        self.beside(time, 0.0, 0.0)
    }

    pub fn swath(&self, eclipse: &Eclipse) -> Swath {
        let times: Vec<f64> =
            (0..=256).map(|step| eclipse.start + (eclipse.end - eclipse.start) * f64::from(step) / 256.0).collect();
        let mut times = [times, vec![eclipse.greatest]].concat();
        times.sort_by(f64::total_cmp);
        let trace = |side: f64, duration: f64| -> Lines {
            let point = |time: f64| -> Option<DVec3> { Some(self.beside(time, side, duration)?.0) };
            let (mut lines, mut last) = (Vec::new(), (eclipse.start, None));
            for &time in &times {
                let next = (time, point(time));
                follow(&mut lines, &point, std::mem::replace(&mut last, next), next, 0);
            }
            lines.retain(|run| run.len() > 1);
            lines
        };
        let longest = times.iter().filter_map(|&time| Some(self.on_centre_line(time)?.1)).fold(0.0, f64::max);
        let step = [10.0, 30.0, 60.0, 120.0]
            .into_iter()
            .find(|step| longest < 7.0 * step)
            .unwrap_or((longest / 300.0).ceil() * 60.0);
        let levels = (1..).map(|count| f64::from(count) * step).take_while(|&duration| duration < longest);
        Swath {
            centre: trace(0.0, 0.0),
            limits: [1.0, -1.0].map(|side| trace(side, 0.0)),
            durations: levels
                .map(|duration| (duration, [trace(1.0, duration), trace(-1.0, duration)].concat()))
                .collect(),
        }
    }

    pub fn coverings(&self, eclipse: &Eclipse, horizon: f64) -> Obscurations {
        let time =
            |step: u32| -> f64 { eclipse.start + (eclipse.end - eclipse.start) * f64::from(step) / f64::from(SAMPLES) };
        Obscurations {
            shadows: (0..=SAMPLES).map(|step| self.0(time(step))).collect(),
            horizon: horizon.to_radians().sin(),
        }
    }
}

/// The whole of an eclipse in samples, for a map's worth of places.
pub struct Obscurations {
    shadows: Vec<Shadow>,
    /// A sine.
    horizon: f64,
}

impl Obscurations {
    /// The most of the star that is covered while it is up, and how many km the place then is outside the core.
    pub fn at(&self, point: DVec3, zenith: DVec3) -> (f64, f64) {
        let samples = self.shadows.iter().map(|shadow| {
            (shadow.section(shadow.to_scene(point)), -shadow.axis.dot(shadow.to_scene(zenith)) - self.horizon)
        });
        let (mut nearest, mut last) = (None::<(f64, f64, f64)>, None::<(DVec3, f64)>);
        for (section, height) in samples {
            let Some((from, was)) = last.replace((section.offset, height)).filter(|&(_, was)| was.max(height) > 0.0)
            else {
                continue;
            };
            let (step, level) = (section.offset - from, was / (was - height));
            let (first, end) = (if was > 0.0 { 0.0 } else { level }, if height > 0.0 { 1.0 } else { level });
            let distance = (from + step * (-from.dot(step) / step.length_squared()).max(first).min(end)).length();
            if nearest.is_none_or(|(least, ..)| distance < least) {
                nearest = Some((distance, section.offset.length() - section.outside_penumbra, section.core));
            }
        }
        // The radii of the penumbra and the core are the sum and the difference of those of the two discs.
        nearest.map_or((0.0, 1e4), |(distance, penumbra, core)| {
            (covered((penumbra + core) / (penumbra - core), 2.0 * distance / (penumbra - core)), distance - core.abs())
        })
    }
}
