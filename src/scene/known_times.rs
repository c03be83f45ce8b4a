//! The times for which a scene's tracks and elements hold.

use hecs::Entity;

use super::{
    motion::{Course, Trajectory},
    world::Scene,
};
use crate::{
    failure::{Failure, Result},
    sky::{
        gaps::Gaps,
        time::{DAY, readable},
    },
};

/// A low satellite is some hundreds of km from where elements of this age put it.
const STALE: f64 = 14.0 * DAY;

impl Scene {
    /// The bodies that follow a file.
    pub fn tracked(&self) -> Vec<Entity> {
        self.world.query::<Entity>().with::<&Gaps>().iter().collect()
    }

    /// Refuses times at which one of the bodies, or one that it moves with, has no place.
    pub fn check_times(&self, bodies: &[Entity], [from, to]: [f64; 2]) -> Result<()> {
        for body in bodies.iter().flat_map(|&body| self.lineage(body)) {
            if let Some((time, why)) =
                self.get::<Gaps>(body).as_ref().and_then(|gaps| gaps.within(from.min(to), from.max(to)))
            {
                return Err(Failure::Input(format!(
                    "{why}, so {:?} has no place at {} UTC",
                    self.name(body),
                    readable(time)
                )));
            }
        }
        Ok(())
    }

    /// A warning if any of those times is far from the epoch of the elements that place a body.
    pub fn stale_elements(&self, bodies: &[Entity], times: [f64; 2]) -> Option<String> {
        bodies.iter().flat_map(|&body| self.lineage(body)).find_map(|body| {
            let Course::Satellite(satellite) = &self.get::<Trajectory>(body)?.course else { return None };
            let mut ages = times.into_iter().map(|time| (satellite.epoch_for(time), time));
            let (epoch, time) = ages.find(|(epoch, time)| (time - epoch).abs() > STALE)?;
            Some(format!(
                "the elements of {:?} are of {}, {:.0} days from {}. They place a satellite well for only a week or two",
                self.name(body),
                readable(epoch),
                (time - epoch).abs() / DAY,
                readable(time)
            ))
        })
    }

    /// The time to show a body at when none is given: the epoch, unless its file is about other times.
    pub fn usual_time(&self, body: Entity) -> f64 {
        let times = [self.epoch; 2];
        let is_known = self.check_times(&[body], times).is_ok() && self.stale_elements(&[body], times).is_none();
        self.own_times(body).filter(|_| !is_known).map_or(self.epoch, |own| own[0])
    }

    /// The times that a body's file is about: its track, or a day from its latest elements.
    pub fn own_times(&self, body: Entity) -> Option<[f64; 2]> {
        self.lineage(body).find_map(|body| match &self.get::<Trajectory>(body)?.course {
            Course::Satellite(satellite) => {
                let from = satellite.epoch_for(satellite.times[1]).ceil();
                Some([from, (from + DAY).min(satellite.times[1].floor())])
            }
            _ => self.get::<Gaps>(body)?.first_span(),
        })
    }
}
