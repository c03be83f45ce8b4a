//! An eclipse as it is seen from one place, as far as the horizon lets it.

use glam::DVec3;

use super::{
    eclipse::{Eclipse, Finder, Kind, Seen, Turn},
    shadow::{self, Section, Shadow, covered},
    solve::{crossing, least, span, spans},
};

/// A place on a globe, in degrees and km.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Site {
    pub latitude: f64,
    pub longitude: f64,
    pub height: f64,
}

/// Where something stands in a place's sky.
#[derive(Clone, Copy)]
pub struct Aspect {
    /// In the scene's axes.
    pub direction: DVec3,
    pub altitude: f64,
    /// From north through east.
    pub azimuth: f64,
}

impl Site {
    /// Its point and its zenith, in its globe's axes.
    pub fn on(&self, radii: DVec3) -> (DVec3, DVec3) {
        shadow::place(radii, self.latitude, self.longitude, self.height)
    }

    /// Of something at an offset from its globe's centre, in the scene's axes.
    pub fn aspect(&self, radii: DVec3, orientation: glam::DQuat, offset: DVec3) -> Aspect {
        let ((point, zenith), east) =
            (self.on(radii), glam::DVec2::from_angle(self.longitude.to_radians()).perp().extend(0.0));
        let toward = (orientation.inverse() * offset - point).normalize();
        Aspect {
            direction: orientation * toward,
            altitude: toward.dot(zenith).clamp(-1.0, 1.0).asin().to_degrees(),
            azimuth: toward.dot(east).atan2(toward.dot(zenith.cross(east))).to_degrees().rem_euclid(360.0),
        }
    }
}

/// A place's sky.
pub struct Observer<'a> {
    pub site: Site,
    /// The altitude in degrees above which a body is up.
    pub horizon: f64,
    /// What one looks at, and the star, at a time.
    pub look: &'a dyn Fn(f64) -> [Aspect; 2],
}

impl Observer<'_> {
    /// What is seen of an eclipse within the spans `up` of `whole`. `None` if there are none.
    fn seen(&self, eclipse: &Eclipse, whole: [f64; 2], up: Vec<[f64; 2]>, best: Option<f64>) -> Option<Seen> {
        let nearest = up.iter().map(|&[from, to]| eclipse.greatest.clamp(from, to));
        let nearest = nearest.min_by(|a, b| (a - eclipse.greatest).abs().total_cmp(&(b - eclipse.greatest).abs()))?;
        let best = best.unwrap_or(nearest);
        let [subject, star] = (self.look)(best);
        let turn = |(&time, opens): (&f64, bool)| -> Option<(f64, Turn)> {
            let [subject, star] = (self.look)(time).map(|aspect| aspect.altitude);
            let turn = match ((star - self.horizon).abs() < 0.01, subject < 0.01, opens) {
                (_, true, true) => Turn::Rises,
                (_, true, false) => Turn::Sets,
                (true, _, true) => Turn::StarSets,
                (true, _, false) => Turn::StarRises,
                _ => return None,
            };
            (!whole.contains(&time)).then_some((time, turn))
        };
        Some(Seen {
            whole,
            best,
            annular: false,
            obscuration: 0.0,
            altitude: subject.altitude,
            azimuth: subject.azimuth,
            star_altitude: star.altitude,
            altitude_at_greatest: (self.look)(eclipse.greatest)[0].altitude,
            turns: up.iter().flat_map(|ends| ends.iter().zip([true, false])).filter_map(turn).collect(),
            up,
        })
    }

    fn while_up(&self, eclipse: &Eclipse) -> Option<Seen> {
        let up = spans(|time| self.horizon - (self.look)(time)[0].altitude, eclipse.start, eclipse.end);
        self.seen(eclipse, [eclipse.start, eclipse.end], up, None)
    }
}

impl<F: Fn(f64) -> Shadow> Finder<F> {
    /// The star's eclipse from a place on the receiver, if any of it is above the horizon.
    pub fn at_place(&self, whole: &Eclipse, observer: &Observer) -> Option<Eclipse> {
        let point = observer.site.on(self.0(whole.greatest).receiver.radii).0;
        let section = |time: f64| -> Section {
            let shadow = self.0(time);
            shadow.section(shadow.to_scene(point))
        };
        let greatest = least(|time| section(time).offset.length(), whole.start, whole.end);
        let [start, end] = span(|time| section(time).outside_penumbra, whole.start, greatest, whole.end)?;
        let total = span(|time| section(time).offset.length() - section(time).core.abs(), start, greatest, end);
        let eclipse = Eclipse { start, greatest, end, total, partial: None, magnitude: None, ..whole.clone() };
        observer.while_up(&eclipse)?;
        let eclipse = self.by_limb(&eclipse, point).unwrap_or(eclipse);
        let total = eclipse.total;
        let seen = observer.while_up(&eclipse)?;
        // Between the valleys, a short totality may not hold the moment at which the axis is nearest.
        let is_up = |time: f64| -> bool { seen.up.iter().any(|&[from, to]| (from..=to).contains(&time)) };
        let kind = match total.filter(|&[from, to]| is_up(seen.best.clamp(from, to))) {
            None => Kind::Partial,
            Some(_) if section(seen.best).core > 0.0 => Kind::Total,
            Some(_) => Kind::Annular,
        };
        let shadow = self.0(seen.best);
        let obscuration = if kind == Kind::Total { 1.0 } else { shadow.obscuration(shadow.to_scene(point)) };
        Some(Eclipse {
            kind,
            local: Some(Seen { obscuration, annular: section(greatest).core < 0.0, ..seen }),
            ..eclipse
        })
    }

    /// The contacts at a point by the caster's true limb, if it has mountains. Totality starts when the last valley
    /// closes, and a ring when the last peak lets go of the rim.
    fn by_limb(&self, smooth: &Eclipse, point: DVec3) -> Option<Eclipse> {
        let skyline = |time: f64| -> Option<Vec<DVec3>> { self.0(time).skyline(self.0(time).to_scene(point)) };
        let seen = |time: f64, limb: &[DVec3]| -> ([f64; 2], Section) {
            let shadow = self.0(time);
            (shadow.past_rim(shadow.to_scene(point), limb), shadow.section(shadow.to_scene(point)))
        };
        // While the star's centre is clear of the caster, the nearest point tells whether they touch.
        let reach = 0.2 * (smooth.end - smooth.start);
        let outer = |time: f64, inward: f64| -> Option<f64> {
            let limb = skyline(time)?;
            let apart = |time: f64| -> f64 { seen(time, &limb).0[0] };
            let steps = || (0..6).map(|step| reach * 0.25_f64.powi(5 - step));
            let inside = steps().map(|step| time + inward * step).find(|&time| apart(time) < 0.0);
            let outside = steps().map(|step| time - inward * step).find(|&time| apart(time) > 0.0);
            Some(inside.zip(outside).map_or(time, |(inside, outside)| crossing(apart, inside, outside)))
        };
        let (start, end, limb) = (outer(smooth.start, 1.0)?, outer(smooth.end, -1.0)?, skyline(smooth.greatest)?);
        let uncovered = |time: f64| -> f64 {
            let ([nearest, farthest], section) = seen(time, &limb);
            // A limb may also be clear of the rim by being clear of the star.
            if section.core > 0.0 { (-nearest).max(section.outside_penumbra / section.core + 1.0) } else { farthest }
        };
        let deepest = least(uncovered, smooth.greatest - 0.1 * reach, smooth.greatest + 0.1 * reach);
        Some(Eclipse { start, end, total: span(uncovered, start, deepest, end), ..smooth.clone() })
    }

    /// The receiver's eclipse from a place on another body, which sees it `delay` late. The eclipse's times count that.
    pub fn seen_afar(&self, eclipse: &Eclipse, observer: &Observer, delay: f64) -> Option<Eclipse> {
        let seen = if eclipse.magnitude.is_some() {
            observer.while_up(eclipse)
        } else {
            self.spot_by_night(eclipse, observer, delay)
        }?;
        let within =
            |span: Option<[f64; 2]>| -> bool { span.is_some_and(|[from, to]| (from..=to).contains(&seen.best)) };
        let kind = match eclipse.magnitude {
            None => eclipse.kind,
            Some(_) if within(eclipse.total) => Kind::Total,
            Some(_) if within(eclipse.partial) => Kind::Partial,
            Some(_) => Kind::Penumbral,
        };
        let (section, radius) = self.0(seen.best - delay).at_centre();
        let obscuration = covered(section.core.max(0.0) / radius, section.offset.length() / radius);
        Some(Eclipse { kind, local: Some(Seen { obscuration, ..seen }), ..eclipse.clone() })
    }

    /// A small shadow shows while it is on the near side of a receiver that is up, and the star is down.
    fn spot_by_night(&self, eclipse: &Eclipse, observer: &Observer, delay: f64) -> Option<Seen> {
        // In degrees. The sky darkens three times as fast as the view clears.
        let hidden = |time: f64| -> f64 {
            let [subject, star] = (observer.look)(time);
            (-subject.altitude).max(3.0 * (star.altitude - observer.horizon))
        };
        let far_side =
            |time: f64| -> f64 { self.0(time - delay).strike(DVec3::ZERO).0.dot((observer.look)(time)[0].direction) };
        let [from, to] = eclipse.axis.and_then(|[from, to]| spans(far_side, from, to).pop())?;
        let up = spans(hidden, from, to);
        let best =
            up.iter().map(|&[from, to]| least(hidden, from, to)).min_by(|&a, &b| hidden(a).total_cmp(&hidden(b)));
        observer.seen(eclipse, [from, to], up, best)
    }
}
