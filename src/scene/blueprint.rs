//! A body before it is spawned.

use antumbra::Shape;
use glam::{DVec3, Vec3};
use hecs::Entity;

use super::{
    components::{Casting, Name, Radii, Reflectance},
    motion::{Spin, Trajectory},
};

pub struct Blueprint {
    pub parent: Option<Entity>,
    pub trajectory: Trajectory,
    pub spin: Spin,
    pub components: hecs::EntityBuilder,
}

impl Blueprint {
    /// A grey point that rests at the origin.
    pub fn new(name: &str) -> Self {
        let mut components = hecs::EntityBuilder::new();
        let casting = Casting { on: true, height: 0.0 };
        components.add_bundle((
            Name(name.into()),
            Shape::point(),
            Radii(DVec3::ZERO),
            Reflectance(Vec3::splat(0.5)),
            casting,
        ));
        Self { parent: None, trajectory: Trajectory::default(), spin: Spin::default(), components }
    }

    /// Adds a component, in place of any of its type.
    pub fn add(&mut self, component: impl hecs::Component) {
        self.components.add(component);
    }
}
