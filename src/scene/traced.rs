//! Eclipses that two cones cannot tell. They are timed by the light itself, as the picture has it.

use antumbra::{Body, LightMeter, Part, Sensor, Shape};
use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{components::id_of, ground::stand_clear, world::Scene};
use crate::sky::{
    eclipse::{Eclipse, Kind, OVERHANG},
    solve::least,
    time::DAY,
};

/// A receiver under this share of its caster's radius is taken for a point.
const SPECK: f64 = 1e-3;
/// The light under which an eclipse has begun, and under which it is total.
const LEVELS: [f64; 2] = [1.0 - 1e-6, 1e-6];
/// The same through air, which dims and glows without a first or last moment.
const AIR_LEVELS: [f64; 2] = [0.999, 0.01];
const METER_ERROR: f64 = 0.01;
/// The meter searches so long at a time, which it then times to 3 ms.
const STRETCH: f64 = 30.0 * DAY;

type Spans = Vec<[f64; 2]>;

/// One caster's light on one receiver.
pub struct Trace<'a> {
    scene: &'a Scene,
    star: Entity,
    caster: Entity,
    receiver: Entity,
    /// Where the light is read, in the receiver's own axes.
    points: Vec<DVec3>,
}

/// The times at which at least `count` of the spans are under way.
fn overlaps(spans: &[[f64; 2]], count: i32) -> Spans {
    let mut edges: Vec<(f64, i32)> = spans.iter().flat_map(|&[from, to]| [(from, 1), (to, -1)]).collect();
    edges.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    let (mut found, mut open, mut start) = (Vec::new(), 0, 0.0);
    for (time, change) in edges {
        open += change;
        match change {
            1 if open == count => start = time,
            -1 if open == count - 1 => found.push([start, time]),
            _ => {}
        }
    }
    found
}

impl Scene {
    /// For a craft behind air, mountains or rings, and for all behind a mesh that is no smaller than they are.
    pub fn trace(&self, star: Entity, caster: Entity, receiver: Entity) -> Option<Trace<'_>> {
        let (body, radius) = (self.body(caster), self.size(receiver));
        let is_speck = radius < SPECK * self.size(caster);
        let is_plain = body.refraction.is_none() && body.rings.is_none() && body.shape.as_terrain().is_none();
        let is_traced = if self.is_globe(caster) { is_speck && !is_plain } else { radius <= self.size(caster) };
        let extremes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter(|_| !is_speck);
        let shape = self.body(receiver).shape;
        let on_hull = |outward: DVec3| -> Option<DVec3> {
            if self.is_globe(receiver) {
                return Some(outward * self.radii(receiver));
            }
            let (depth, _) = shape.first_face((outward * 2.0 * radius).into(), (-outward).into())?;
            Some(outward * (2.0 * radius - depth))
        };
        let points = extremes.filter_map(on_hull).chain([DVec3::ZERO]).collect();
        is_traced.then_some(Trace { scene: self, star, caster, receiver, points })
    }

    /// For one point on the receiver, in its own axes, if the caster is a mesh.
    pub fn trace_at(&self, star: Entity, caster: Entity, receiver: Entity, point: DVec3) -> Option<Trace<'_>> {
        (!self.is_globe(caster)).then(|| Trace { scene: self, star, caster, receiver, points: vec![point] })
    }
}

impl Trace<'_> {
    /// The star, the caster, and a point that moves with the receiver. That is never under the caster's ground.
    fn world(&self, point: DVec3, time: f64) -> Vec<Body> {
        let [star, mut caster, receiver] =
            [self.star, self.caster, self.receiver].map(|body| self.scene.body_at(body, time));
        let position = DVec3::from(receiver.position) + DQuat::from_array(receiver.orientation) * point;
        let position = stand_clear(&mut caster, position);
        let mut probe = Body::new(receiver.id, position.into(), Shape::point());
        probe.velocity = receiver.velocity;
        vec![star, caster, probe]
    }

    /// What stands on a terrain is read as a point of it, which lets the meter take longer steps.
    fn sensor(&self, point: DVec3) -> Sensor {
        let stands = self.scene.ground_of(self.receiver) == Some(self.caster);
        if !stands || self.scene.terrain(self.caster).is_none() {
            return Sensor::of(id_of(self.receiver));
        }
        let world = self.world(point, self.scene.epoch);
        let offset = DVec3::from(world[2].position) - DVec3::from(world[1].position);
        Sensor::on(world[1].id, Part::Solid, (DQuat::from_array(world[1].orientation).inverse() * offset).into())
    }

    fn meter(&self) -> Result<LightMeter, antumbra::Error> {
        LightMeter::new(self.scene.settings.light_speed)
    }

    /// The green light at one of its points.
    fn light(&self, meter: &mut LightMeter, point: DVec3, time: f64) -> Result<f64, antumbra::Error> {
        Ok(meter.light(&self.world(point, time), id_of(self.star), &[self.sensor(point)])?[0][1])
    }

    /// The spans within `times` in which the light on one point is under a level. With `overhang`, those that are under
    /// way at either end are followed to their own.
    fn under(
        &self,
        meter: &mut LightMeter,
        (point, level): (DVec3, f64),
        [from, to]: [f64; 2],
        overhang: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Spans, antumbra::Error> {
        let (sensor, is_dark) = (self.sensor(point), self.light(meter, point, from)? < level);
        // It searches back in time as if that ran the other way.
        let mut passage = |from: f64, to: f64| -> Result<Option<f64>, antumbra::Error> {
            let way = (to - from).signum();
            let world = |time: f64| -> Vec<Body> { self.world(point, way * time) };
            let found = meter.next_passage(world, id_of(self.star), sensor, level, way * from..way * to)?;
            Ok(found.map(|passage| way * passage.time))
        };
        let mut start = is_dark.then(|| passage(from, from - overhang)).transpose()?.map(|start| start.unwrap_or(from));
        let (mut found, mut time) = (Vec::new(), from);
        while time < to {
            let limit = to.min(time + STRETCH);
            let next = passage(time, limit)?;
            match (next, start) {
                (Some(end), Some(_)) => found.extend(start.take().map(|start| [start, end])),
                (Some(_), None) => start = next,
                (None, _) => {}
            }
            time = next.unwrap_or(limit);
            progress(time);
        }
        if let Some(start) = start {
            found.push([start, passage(to, to + overhang)?.unwrap_or(to)]);
        }
        Ok(found)
    }

    /// Every eclipse that is under way at any time from `from` to `to`.
    pub fn search(&self, from: f64, to: f64, mut progress: impl FnMut(f64)) -> Result<Vec<Eclipse>, antumbra::Error> {
        let meter = &mut self.meter()?;
        let [begun, dark] = if self.scene.body(self.caster).refraction.is_some() { AIR_LEVELS } else { LEVELS };
        let mut shaded = Vec::new();
        for &point in &self.points {
            shaded.extend(self.under(meter, (point, begun), [from, to], OVERHANG, &mut progress)?);
        }
        // Air leaves the light about that level for seconds, so the meter's error would part one eclipse into many.
        let has_air = begun == AIR_LEVELS[0];
        let mut found = Vec::new();
        for whole in overlaps(&shaded, 1) {
            let mut darkness = Vec::new();
            for &point in &self.points {
                darkness.extend(self.under(meter, (point, dark), whole, 0.0, &mut |_| ())?);
            }
            let totals = overlaps(&darkness, self.points.len() as i32).into_iter();
            let eclipse = self.describe(whole, totals.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))))?;
            if !has_air || eclipse.total.is_some() || self.dimming(eclipse.greatest)? > METER_ERROR {
                found.push(eclipse);
            }
        }
        Ok(found)
    }

    fn describe(&self, [start, end]: [f64; 2], total: Option<[f64; 2]>) -> Result<Eclipse, antumbra::Error> {
        let by_cones = self.scene.finder(self.star, self.caster, self.receiver).describe(start, end);
        let is_globe = self.scene.is_globe(self.caster);
        let (kind, greatest) = match total {
            Some([from, to]) => (Kind::Total, from.midpoint(to)),
            None if is_globe && by_cones.kind == Kind::Annular => (Kind::Annular, by_cones.greatest),
            None => {
                let meter = std::cell::RefCell::new(self.meter()?);
                let light =
                    |time: f64| -> f64 { self.light(&mut meter.borrow_mut(), self.points[0], time).unwrap_or(1.0) };
                (Kind::Partial, least(light, start, end))
            }
        };
        let magnitude = by_cones.magnitude.filter(|&magnitude| is_globe && total.is_some() && magnitude >= 1.0);
        Ok(Eclipse { kind, greatest, total, partial: total, magnitude, axis: None, centre: None, ..by_cones })
    }

    /// The share of the star's light that is kept from its first point.
    pub fn dimming(&self, time: f64) -> Result<f64, antumbra::Error> {
        Ok(1.0 - self.light(&mut self.meter()?, self.points[0], time)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_are_the_union_for_one_and_the_intersection_for_all() {
        let spans = [[0.0, 4.0], [2.0, 6.0], [8.0, 9.0]];
        assert_eq!((overlaps(&spans, 1), overlaps(&spans, 2)), (vec![[0.0, 6.0], [8.0, 9.0]], vec![[2.0, 4.0]]));
    }
}
