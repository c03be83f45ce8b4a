//! Turns a body's light on and off while the scene runs.

use antumbra::Star;
use glam::{DVec3, Vec3};

use super::{Scene, look::Lamp, source::Asset};

/// A component that is put aside while its light is off.
struct Off<T>(T);

/// A component of a body that light passes on the system map.
pub struct Clear;

impl Scene {
    pub fn emits(&self, index: usize) -> bool {
        self.bodies[index].star.is_some() || self.get::<Lamp>(index).is_some()
    }

    /// A body that has neither a star nor a lamp gets a floodlight on its +X side.
    pub fn set_emits(&mut self, index: usize, on: bool) {
        let (entity, body, world) = (self.entities[index], &mut self.bodies[index], &mut self.world);
        if on {
            body.star = world.remove_one::<Off<Star>>(entity).map(|off| off.0).ok().or(body.star);
            let flood = || -> Option<Lamp> {
                let (size, shape) = (body.bound().max(1e-3), Asset("builtin:flood.png".into()).image().ok()?.into());
                let (position, direction) = (DVec3::X * 1.01 * size, DVec3::X);
                Some(Lamp { light: Vec3::splat(0.2), range: 80.0 * size, position, direction, angle: 1.2, shape })
            };
            let own = world.remove_one::<Off<Lamp>>(entity).map(|off| off.0).ok();
            own.or_else(|| body.star.map_or_else(flood, |_| None)).map(|lamp| world.insert_one(entity, lamp));
        } else {
            body.star.take().map(|star| world.insert_one(entity, Off(star)));
            world.remove_one::<Lamp>(entity).map(|lamp| world.insert_one(entity, Off(lamp))).ok();
        }
        self.stars = (0..self.bodies.len()).filter(|&index| self.bodies[index].star.is_some()).collect();
    }

    pub fn set_blocks(&mut self, index: usize, on: bool) {
        let entity = self.entities[index];
        if on {
            self.world.remove_one::<Clear>(entity).map(drop).ok()
        } else {
            self.world.insert_one(entity, Clear).ok()
        };
    }
}
