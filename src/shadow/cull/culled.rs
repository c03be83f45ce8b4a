//! The controller's *cull* step: the casters of each receiver in view, for each star.

use std::ops::Range;

use super::{pairs::shades_within, periodic::PeriodicTest};
use crate::shadow::{
    body::Body, cache::entry::SliceKey, caster_set::Bodies, error::Error, frame::Settings,
    geometry::viewpoint::ScreenSize, valid_frame::ValidFrame,
};

pub(crate) struct Culled<'a> {
    frame: &'a ValidFrame<'a>,
    /// The least size at which a receiver counts as in view.
    least: ScreenSize,
    /// How many receivers are in view, shaded or not.
    pub receivers: usize,
    /// Each star and receiver that may have a shadow between them, with their run of `casters`.
    shaded: Vec<(&'a Body, &'a Body, Range<usize>)>,
    casters: Vec<&'a Body>,
}

impl<'a> Culled<'a> {
    pub fn new(
        frame: &'a ValidFrame<'a>,
        test: &mut PeriodicTest,
        least: ScreenSize,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let bodies = &*frame.bodies;
        let in_view = |body: &Body| -> bool { frame.cameras_seeing(body).any(|(_, size)| size >= least) };
        let receivers: Vec<usize> =
            (0..bodies.len()).filter(|&index| in_view(&bodies[index]) && bodies[index].receives()).collect();
        test.update(frame, &receivers, settings)?;

        let mut culled = Self { frame, least, receivers: receivers.len(), shaded: Vec::new(), casters: Vec::new() };
        for (star_number, &star) in frame.stars.iter().enumerate() {
            for (nth, &receiver) in receivers.iter().enumerate() {
                let candidates = test.candidates(nth, star_number).map(|caster| &bodies[caster]);
                culled.add(&bodies[star], &bodies[receiver], candidates, settings);
            }
        }
        Ok(culled)
    }

    /// `candidates` may shade the receiver at some time before its next test. It keeps those that do now.
    fn add(
        &mut self,
        star: &'a Body,
        receiver: &'a Body,
        candidates: impl Iterator<Item = &'a Body> + Clone,
        settings: &Settings,
    ) {
        let first = self.casters.len();
        // A caster set tests its casters again, so one alone is not worth testing first.
        let is_alone = candidates.clone().nth(1).is_none();
        let shades_now = |caster: &&Body| -> bool {
            is_alone || shades_within(star, caster, receiver, settings.light_speed, [0.0; 2])
        };
        self.casters.extend(candidates.filter(shades_now));
        let may_shade_itself =
            receiver.rings.is_some() || receiver.shape.as_terrain().is_some() || receiver.shades_own_hull(star);
        if self.casters.len() > first || may_shade_itself {
            self.shaded.push((star, receiver, first..self.casters.len()));
        }
    }

    /// Calls `visit` for each star, each part of a receiver that it may leave in shadow, and each
    /// camera that sees that.
    pub fn for_each_part<'b>(&'b self, mut visit: impl FnMut(SliceKey, Bodies<'b>, ScreenSize)) {
        for &(star, receiver, ref run) in &self.shaded {
            let bodies = Bodies { star, receiver, casters: &self.casters[run.clone()] };
            for (camera, size) in self.frame.cameras_seeing(receiver).filter(|&(_, size)| size >= self.least) {
                for &part in receiver.parts() {
                    visit(SliceKey { camera, receiver: receiver.id, part, star: star.id }, bodies, size);
                }
            }
        }
    }
}
