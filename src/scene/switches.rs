//! Turns a body's light and shadows on and off while the scene runs.

use std::sync::Arc;

use antumbra::Star;
use glam::{DVec3, Vec3};
use hecs::Entity;

use super::{components::Casting, world::Scene};
use crate::{frame::look::Lamp, io::asset::Asset};

/// A component that is put aside while its light is off.
struct Off<T>(T);

/// A component of a body that light passes on the system map.
pub struct Clear;

impl Scene {
    pub fn emits(&self, body: Entity) -> bool {
        self.is_star(body) || self.get::<Arc<[Lamp]>>(body).is_some()
    }

    /// A body that has neither a star nor a lamp gets a floodlight on its +X side.
    pub fn set_emits(&mut self, body: Entity, on: bool) {
        self.switch::<Star>(body, on);
        self.switch::<Arc<[Lamp]>>(body, on);
        if on
            && !self.emits(body)
            && let Ok(shape) = Asset("builtin:flood.png".into()).image()
        {
            let size = self.bound(body).max(1e-3);
            let (position, direction, shape) = (DVec3::X * 1.01 * size, DVec3::X, shape.into());
            let flood = Lamp { light: Vec3::splat(0.2), range: 80.0 * size, position, direction, angle: 1.2, shape };
            self.world.insert_one(body, Arc::<[Lamp]>::from([flood])).ok();
        }
        self.list_stars();
    }

    fn switch<T: hecs::Component>(&mut self, body: Entity, on: bool) {
        let world = &mut self.world;
        if on {
            world.remove_one::<Off<T>>(body).map(|off| world.insert_one(body, off.0)).ok();
        } else {
            world.remove_one::<T>(body).map(|light| world.insert_one(body, Off(light))).ok();
        }
    }

    pub fn set_blocks(&mut self, body: Entity, on: bool) {
        if on {
            self.world.remove_one::<Clear>(body).map(drop).ok()
        } else {
            self.world.insert_one(body, Clear).ok()
        };
    }

    pub fn set_casts(&mut self, body: Entity, on: bool) {
        if let Ok(casting) = self.world.query_one_mut::<&mut Casting>(body) {
            casting.on = on;
        }
    }
}
