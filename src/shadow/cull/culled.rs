//! The controller's *cull* step: the casters of each receiver in view, for each star.

use std::{mem::take, ops::Range};

use super::{pairs::Sightline, periodic::PeriodicTest, track::Track};
use crate::shadow::{
    body::Body, cache::entry::SliceKey, caster_set::Bodies, error::Error, frame::Settings,
    geometry::viewpoint::ScreenSize, scratch::recycle, valid_frame::ValidFrame,
};

/// A star and a receiver that may have a shadow between them, by their indices among the bodies.
struct Shaded {
    star: usize,
    receiver: usize,
    /// Their run of `Culled::casters`.
    casters: Range<usize>,
}

/// The memory of its lists, between frames.
#[derive(Default)]
pub(crate) struct Scratch {
    receivers: Vec<usize>,
    shaded: Vec<Shaded>,
    casters: Vec<&'static Body>,
}

pub(crate) struct Culled<'a> {
    frame: &'a ValidFrame<'a>,
    /// The least size at which a receiver counts as in view.
    least: ScreenSize,
    /// How many receivers are in view, shaded or not.
    pub receivers: usize,
    shaded: Vec<Shaded>,
    casters: Vec<&'a Body>,
}

impl<'a> Culled<'a> {
    pub fn new(
        frame: &'a ValidFrame<'a>,
        test: &mut PeriodicTest,
        least: ScreenSize,
        settings: &Settings,
        scratch: &mut Scratch,
    ) -> Result<Self, Error> {
        let bodies = &*frame.bodies;
        let in_view = |body: &Body| -> bool { frame.cameras_seeing(body).any(|(_, size)| size >= least) };
        let receivers = &mut scratch.receivers;
        receivers.clear();
        receivers.extend((0..bodies.len()).filter(|&index| in_view(&bodies[index]) && bodies[index].receives()));
        test.update(frame, receivers, settings)?;

        let (shaded, casters) = (take(&mut scratch.shaded), take(&mut scratch.casters));
        let mut culled = Self { frame, least, receivers: receivers.len(), shaded, casters };
        for (star_number, &star) in frame.stars.iter().enumerate() {
            for (nth, &receiver) in receivers.iter().enumerate() {
                culled.add(star, receiver, test.candidates(nth, star_number), test.tracks(), settings);
            }
        }
        Ok(culled)
    }

    pub fn put_back(self, scratch: &mut Scratch) {
        scratch.shaded = recycle(self.shaded);
        scratch.casters = recycle(self.casters);
    }

    /// `candidates` may shade the receiver at some time before its next test. It keeps those that may now.
    fn add(
        &mut self,
        star: usize,
        receiver: usize,
        candidates: impl ExactSizeIterator<Item = usize>,
        tracks: &[Track],
        settings: &Settings,
    ) {
        let bodies = &*self.frame.bodies;
        let (shining, own) = (&bodies[star], &bodies[receiver]);
        let first = self.casters.len();
        // The next step tests its casters again, so a rough test will do, and one caster alone needs none.
        if candidates.len() < 2 {
            self.casters.extend(candidates.map(|caster| &bodies[caster]));
        } else {
            let sightline = Sightline::new(shining, own, settings.light_speed, 0.0);
            let may_shade = |&caster: &usize| -> bool {
                let rough = sightline.may_be_crossed_by(&tracks[caster], &tracks[receiver], 0.0);
                rough.unwrap_or_else(|| sightline.is_crossed_by(&bodies[caster], 0.0))
            };
            self.casters.extend(candidates.filter(may_shade).map(|caster| &bodies[caster]));
        }
        let may_shade_itself = own.rings.is_some() || own.shape.as_terrain().is_some() || own.shades_own_hull(shining);
        if self.casters.len() > first || may_shade_itself {
            self.shaded.push(Shaded { star, receiver, casters: first..self.casters.len() });
        }
    }

    /// Calls `visit` for each star, each part of a receiver that it may leave in shadow, and each camera that sees that.
    pub fn for_each_part<'b>(&'b self, mut visit: impl FnMut(SliceKey, Bodies<'b>, ScreenSize)) {
        for shaded in &self.shaded {
            let [star, receiver] = [shaded.star, shaded.receiver].map(|index| &self.frame.bodies[index]);
            let bodies = Bodies { star, receiver, casters: &self.casters[shaded.casters.clone()] };
            for (camera, size) in self.frame.cameras_seeing(receiver).filter(|&(_, size)| size >= self.least) {
                for &part in receiver.parts() {
                    visit(SliceKey { camera, receiver: receiver.id, part, star: star.id }, bodies, size);
                }
            }
        }
    }
}
