//! Names a slice from frame to frame.

use antumbra::{Part, Slice};
use hecs::Entity;

use crate::{
    app::widgets::name,
    scene::{components::entity_of, world::Scene},
};

/// What a slice is for, which outlasts the slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SliceId {
    pub receiver: Entity,
    pub part: Part,
    pub star: Entity,
}

impl SliceId {
    pub fn of(slice: &Slice) -> Self {
        Self { receiver: entity_of(slice.receiver), part: slice.part, star: entity_of(slice.star) }
    }

    pub fn title(self, scene: &Scene) -> String {
        let part = match self.part {
            Part::Rings => ", rings",
            Part::Air => ", air",
            _ => "",
        };
        let star = if scene.stars.len() > 1 { format!(" ({})", name(scene, self.star)) } else { String::new() };
        name(scene, self.receiver) + part + &star
    }
}
