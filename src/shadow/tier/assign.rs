//! The controller's *tier* step: gives each shaded receiver in view the cheapest way to get its light.

use glam::DVec3;

use super::{classify::Need, cpu_light::CpuLight, slabs::Slabs};
use crate::shadow::{
    body::Part,
    cache::{
        entry::{Context, SliceKey},
        requests::SliceRequest,
        slices::SliceCache,
    },
    caster_set::{Bodies, CasterSet},
    geometry::viewpoint::{ScreenSize, Viewpoint},
    plan::Plan,
    shade::Shade,
    tier::kinds::Cause,
    traced::stage::{Placed, Stage},
};

/// A mesh with a radius of fewer pixels shows no shadow on itself.
const SMALLEST_HULL: f64 = 3.0;

/// It writes pairs, and the shades of receivers without texels, straight into the plan.
pub(crate) struct Tiers<'a, 'b> {
    pub context: &'b Context<'b>,
    pub cpu: &'b mut CpuLight,
    /// `None` unless the frame has a crowd of receivers.
    pub slabs: Option<&'b mut Slabs>,
    pub cache: &'b mut SliceCache,
    pub plan: &'b mut Plan,
    /// The receivers that need a slice fitted.
    pub requests: Vec<SliceRequest<'a>>,
    /// Room for one stage's casters.
    pub meshes: Vec<Placed<'a>>,
}

impl<'a> Tiers<'a, '_> {
    /// For one part of a receiver and one camera, whose `view` is in the world's axes.
    pub fn assign(&mut self, key: SliceKey, bodies: Bodies<'a>, view: &Viewpoint, size: ScreenSize) {
        let settings = self.context.settings;
        if key.part == Part::Solid
            && bodies.receiver.shape.as_terrain().is_some()
            && let Some(set) = CasterSet::on_terrain(bodies, view, &mut self.cache.earlier(&key), settings)
        {
            self.plan.add_pairs(key, set.all_ids());
            self.requests.push(SliceRequest { key, bodies, set, cause: Cause::Edge });
            return;
        }
        if size == ScreenSize::Larger
            && let Some(casters) = self.cache.keep_asleep(&key, bodies, view, settings)
        {
            self.plan.add_pairs(key, casters.iter().copied());
            return;
        }

        let receiver = bodies.receiver;
        let is_large = || receiver.shape.bound() * view.focal > SMALLEST_HULL * view.eye.distance(receiver.centre());
        let shades_itself = key.part == Part::Solid && receiver.shades_own_hull(bodies.star) && is_large();
        if !shades_itself
            && let Some((light, cause)) =
                self.slabs.as_mut().and_then(|slabs| slabs.light_on(bodies, self.cpu, settings))
        {
            self.plan.add_pairs(key, bodies.casters.iter().map(|globe| globe.id));
            self.plan.shades.push(Shade::in_volume(key, &light, cause));
            return;
        }
        if size == ScreenSize::Larger
            && let Some(stage) = Stage::new(bodies, view, shades_itself, settings, self.cpu, &mut self.meshes)
            && (stage.is_lit() || self.cache.trace(key, &stage, self.cpu, self.context))
        {
            self.plan.add_pairs(key, stage.caster_ids());
            return;
        }

        let mut earlier = self.cache.earlier(&key);
        let set = if shades_itself {
            CasterSet::of_hull(bodies, &mut earlier, settings)
        } else {
            CasterSet::new(bodies, key.part, &mut earlier, settings)
        };
        let Some(mut set) = set else { return };
        self.plan.add_pairs(key, set.all_ids());

        let allowed = settings.error_budget / 2.0;
        let need = self.cpu.classify(&set, allowed);
        let cause_on_faces = match need {
            Need::Linear(_, Cause::Umbra) => None,
            _ if shades_itself => Some(Cause::Hull),
            Need::Texels(cause) if size == ScreenSize::Larger && set.needs_faces(receiver, view) => Some(cause),
            _ => None,
        };
        if let Some(cause) = cause_on_faces {
            let sky = self.cpu.take_sky(&mut set, allowed);
            set.move_onto_faces(receiver, shades_itself, sky);
            self.requests.push(SliceRequest { key, bodies, set, cause });
            return;
        }
        match (need, size) {
            (Need::Nothing, _) => {}
            (Need::Linear(light, cause), _) => self.plan.shades.push(Shade::without_texels(key, &set, &light, cause)),
            (Need::Texels(cause), ScreenSize::Larger) => {
                return self.requests.push(SliceRequest { key, bodies, set, cause });
            }
            (Need::Texels(_), ScreenSize::UnderAPixel) => {
                let mean = self.cpu.mean(&set, key.receiver);
                if mean.light != DVec3::ONE {
                    self.plan.shades.push(Shade::without_texels(key, &set, &mean, Cause::Point));
                }
            }
        }
        earlier.take_back(set);
    }
}
