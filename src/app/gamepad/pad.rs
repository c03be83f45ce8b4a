//! What a gamepad's parts do.

use glam::DVec3;

use crate::{app::pilot::Switch, scene::helm::components::Controls};

/// A stick that is let go rests within this.
const DEAD_ZONE: f64 = 0.15;

/// Sticks count right and up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    LeftX,
    LeftY,
    RightX,
    RightY,
    LeftTrigger,
    RightTrigger,
    LeftBumper,
    RightBumper,
    South,
    West,
    North,
    East,
    Start,
}

#[derive(Clone, Copy, Default)]
pub struct Pad([f64; Part::Start as usize + 1]);

impl Pad {
    /// Takes a part's new value, from -1 or 0 to 1. Returns the switch that this flips.
    pub fn set(&mut self, part: Part, value: f64) -> Option<Switch> {
        let is_pressed = std::mem::replace(&mut self.0[part as usize], value) < 0.5 && value >= 0.5;
        match part {
            _ if !is_pressed => None,
            Part::West => Some(Switch::MatchVelocity),
            Part::North => Some(Switch::PointAt),
            Part::East => Some(Switch::Cockpit),
            Part::Start => Some(Switch::Helm),
            _ => None,
        }
    }

    pub fn controls(&self) -> Controls {
        let of = |part: Part| -> f64 {
            let value = self.0[part as usize];
            (value.abs() - DEAD_ZONE).max(0.0) * value.signum() / (1.0 - DEAD_ZONE)
        };
        Controls {
            thrust: DVec3::new(of(Part::LeftY), -of(Part::LeftX), of(Part::RightTrigger) - of(Part::LeftTrigger)),
            turn: DVec3::new(of(Part::RightBumper) - of(Part::LeftBumper), -of(Part::RightY), -of(Part::RightX)),
            boost: of(Part::South) > 0.0,
        }
    }
}
