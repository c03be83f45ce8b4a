//! When a sensor next enters or leaves shadow. It steps as far as no shadow's rim can reach it, and then bisects.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::reading::{LightMeter, Sensor, find_star};
use crate::shadow::{
    body::{Body, ShapeKind},
    cull::cone::{Cone, Sphere},
    distant::placed,
    error::{Error, first_problem},
};

/// Steps as shares of the time that is searched: the first, which is also the answer's precision, and the longest.
const STEPS: [f64; 2] = [1e-9, 1.0 / 64.0];
/// A search that needs more steps than this is given up.
const MOST_STEPS: u32 = 1_000_000;
/// Within a shadow, a step crosses this share of half the penumbra, over which light changes by 0.04 at most.
const OF_PENUMBRA: f64 = 0.05;
/// Or, where that is narrower, this share of the caster's radius.
const OF_CASTER: f64 = 1e-3;

/// A moment at which the light on a sensor passes a level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// By the host's clock.
    pub time: f64,
    /// True as the light falls below the level, and false as it rises.
    pub entering: bool,
}

/// Where a sensor is in one caster's shadow.
struct ShadowPosition {
    caster: u64,
    offset: DVec3,
    axis: DVec3,
    turn: DVec4,
    /// How far the shadow's rim moves for each radian that the caster turns.
    lever: f64,
    /// How far the sensor may move before the light could change much.
    room: f64,
    in_umbra: bool,
}

/// How far starward of a globe's centre its own shadows may reach, on the ground or in its air.
fn dusk_width(caster: &Body, star_sin: f64) -> f64 {
    match caster.shape.0 {
        ShapeKind::Ellipsoid { radius, polar, ref terrain, .. } if caster.rings.is_none() => {
            let (bound, slope) = (caster.bound(), terrain.as_ref().map_or(0.0, |terrain| terrain.slope()));
            let lean = slope / slope.hypot(1.0) + 2.0 * (radius - polar).abs() / radius.min(polar) + star_sin;
            bound * lean + (bound * bound - radius * radius).max(0.0).sqrt()
        }
        _ => f64::INFINITY,
    }
}

impl ShadowPosition {
    fn new(star: &Body, caster: &Body, probe: &Body, light_speed: Option<f64>) -> Self {
        let [from, ball] = [(star, star.shape.bound()), (caster, caster.bound())]
            .map(|(body, radius)| Sphere { centre: body.seen_from(probe, light_speed), radius });
        let Cone { axis, sin, cos, .. } = Cone::new(from, ball);
        let (offset, star_sin) = (-ball.centre, from.radius / from.centre.distance(ball.centre));
        let along = offset.dot(axis);
        let across = (offset - axis * along).length();
        // Starward of where the cone touches the caster, the caster itself is nearest.
        let outside =
            if along < -offset.length() * sin { offset.length() } else { across * cos - along * sin } - ball.radius;
        let (umbra, lever) = match caster.shape.0 {
            ShapeKind::Ellipsoid { radius, polar, heights: [low, _], ref terrain } => {
                let (inner, rough) =
                    terrain.as_ref().map_or((0.0, 0.0), |terrain| (low, terrain.slope().min(1.0) * radius));
                ((radius.min(polar) + inner - across - along * star_sin).min(along), (radius - polar).abs() + rough)
            }
            _ => (0.0, ball.radius),
        };
        let outside = outside.max(-along - dusk_width(caster, star_sin));
        // A globe that spins about its pole changes nothing, so only its pole is watched.
        let turn = match caster.shape.0 {
            ShapeKind::Mesh(..) | ShapeKind::Sheet(..) | ShapeKind::Ellipsoid { terrain: Some(_), .. } => {
                DVec4::from(caster.orientation).normalize() * 2.0
            }
            ShapeKind::Ellipsoid { .. } | ShapeKind::Point | ShapeKind::Receiver(_) | ShapeKind::Distant(_) => {
                caster.world_from_body().z_axis.extend(0.0)
            }
        };
        let least = (OF_PENUMBRA * along * star_sin).max(OF_CASTER * ball.radius);
        let lever = if caster.rings.is_some() { ball.radius } else { lever };
        Self {
            caster: caster.id,
            offset,
            axis,
            turn,
            lever,
            room: outside.max(umbra).max(least),
            in_umbra: umbra > 0.0,
        }
    }

    /// The same in the caster's own axes, for a sensor that turns with it.
    fn in_own_axes(self, caster: &Body) -> Self {
        let back = caster.world_from_body().transpose();
        let lever = if matches!(caster.shape.0, ShapeKind::Mesh(..)) { caster.bound() } else { 0.0 };
        Self { offset: back * self.offset, axis: back * self.axis, turn: (back * self.axis).extend(0.0), lever, ..self }
    }

    /// How far the sensor has moved through the shadow since `old`.
    fn moved(&self, old: &Self) -> f64 {
        let turned = self.turn.distance(old.turn).min(self.turn.distance(-old.turn));
        self.offset.distance(old.offset) + self.offset.length() * self.axis.distance(old.axis) + turned * self.lever
    }
}

impl LightMeter {
    /// The first moment within `times` at which a sensor's green light passes `level`, or `None`.
    ///
    /// A level of 0.999 gives the first and last contact, 0.5 dusk and dawn, and 0.001 the umbra. `bodies_at` gives the
    /// world at a time, and must move it smoothly; it needs only the star, the sensor's body and the casters.
    /// A dip that passes the level by less than 0.04 may go unseen. A search of over a million steps is an error.
    ///
    /// ```
    /// use antumbra::{Body, LightMeter, Sensor, Shape, Star};
    ///
    /// let world = |time: f64| vec![
    ///     Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.00465)).with_star(Star::default()),
    ///     Body::new(1, [0.0; 3], Shape::sphere(6000.0)),
    ///     Body::new(2, [-9000.0, 10_000.0 - 8.0 * time, 0.0], Shape::receiver(0.05)),
    /// ];
    /// let dusk = LightMeter::new(None)?.next_passage(world, 0, Sensor::of(2), 0.5, 0.0..3600.0)?;
    /// assert_eq!(dusk.map(|dusk| (dusk.time.round(), dusk.entering)), Some((500.0, true)));
    /// # Ok::<(), antumbra::Error>(())
    /// ```
    pub fn next_passage(
        &mut self,
        mut bodies_at: impl FnMut(f64) -> Vec<Body>,
        star: u64,
        sensor: Sensor,
        level: f64,
        times: Range<f64>,
    ) -> Result<Option<Passage>, Error> {
        let span = times.end - times.start;
        first_problem([
            (level > 0.0 && level < 1.0, "the level of light must be between 0 and 1"),
            ((0.0..1e30).contains(&span), "the times must be finite and in order"),
        ])
        .map_err(Error::Value)?;
        let shortest = (STEPS[0] * span).max(4.0 * f64::EPSILON * times.start.abs().max(times.end.abs()));
        let mut look = |time: f64| -> Result<(bool, Vec<ShadowPosition>), Error> {
            self.look(&bodies_at(time), star, sensor, level)
        };
        let (mut time, mut step) = (times.start, shortest);
        let (dark, mut last) = look(time)?;
        for _ in 0..MOST_STEPS {
            if time >= times.end {
                return Ok(None);
            }
            let mut next = times.end.min(time + step);
            let (is_dark, now) = look(next)?;
            // What sets off within a step may have crossed a whole shadow.
            let leapt = |(one, was): (&ShadowPosition, &ShadowPosition)| -> bool {
                one.caster == was.caster && one.moved(was) > was.room
            };
            let hidden = now.iter().zip(&last).any(|pair| pair.1.in_umbra && !leapt(pair));
            if step > shortest && !hidden && now.iter().zip(&last).any(leapt) {
                step /= 4.0;
                continue;
            }
            if is_dark != dark {
                while next - time > shortest {
                    let middle = time.midpoint(next);
                    if look(middle)?.0 == dark { time = middle } else { next = middle }
                }
                return Ok(Some(Passage { time: next, entering: is_dark }));
            }
            // Speeds are measured, so a step at most doubles, and uses half of its room.
            let growth = |(one, was): (&ShadowPosition, &ShadowPosition)| -> f64 {
                if one.caster == was.caster { 0.5 * one.room / one.moved(was) } else { 1.0 }
            };
            // Within an umbra, no other shadow matters.
            let hidden = now.iter().zip(&last).filter(|(one, _)| one.in_umbra).map(growth).fold(0.0, f64::max);
            let growth = now.iter().zip(&last).map(growth).fold(2.0, f64::min).max(hidden).min(2.0);
            (time, step, last) = (next, (step * growth).min(STEPS[1] * span).max(shortest), now);
        }
        Err(Error::Value("shadows pass too quickly to be searched for so long; search a shorter time"))
    }

    /// Whether the light is below the level, and where the sensor is in each shadow.
    fn look(
        &mut self,
        bodies: &[Body],
        star: u64,
        sensor: Sensor,
        level: f64,
    ) -> Result<(bool, Vec<ShadowPosition>), Error> {
        let star_index = find_star(bodies, star)?;
        let bodies = &*placed(bodies);
        let probe = sensor.probe(|id| bodies.iter().find(|body| body.id == id))?;
        let position = |body: &Body| -> Option<ShadowPosition> {
            let visible_part = sensor.visible_part(body);
            let caster = Some(visible_part.as_ref().unwrap_or(body)).filter(|body| body.casts() && body.id != star)?;
            let position = ShadowPosition::new(&bodies[star_index], caster, &probe, self.settings.light_speed);
            Some(if sensor.body() == Some(body.id) { position.in_own_axes(caster) } else { position })
        };
        let positions = bodies.iter().filter_map(position).collect();
        Ok((self.light(bodies, star, &[sensor])?[0][1] < level, positions))
    }
}
