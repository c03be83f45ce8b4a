//! What each key and button does at the helm.

use egui::Key;
use glam::DVec3;

use super::pilot::Switch;
use crate::scene::helm::components::Controls;

/// A control that acts while it is held. Its key goes by its place on a US keyboard.
pub struct Lever {
    pub key: Key,
    pub label: &'static str,
    pub thrust: DVec3,
    pub turn: DVec3,
}

const fn thrust(key: Key, label: &'static str, thrust: DVec3) -> Lever {
    Lever { key, label, thrust, turn: DVec3::ZERO }
}

const fn turn(key: Key, label: &'static str, turn: DVec3) -> Lever {
    Lever { key, label, thrust: DVec3::ZERO, turn }
}

pub const LEVERS: [Lever; 12] = [
    thrust(Key::W, "Ahead", DVec3::X),
    thrust(Key::S, "Astern", DVec3::NEG_X),
    thrust(Key::A, "Left", DVec3::Y),
    thrust(Key::D, "Right", DVec3::NEG_Y),
    thrust(Key::X, "Up", DVec3::Z),
    thrust(Key::Z, "Down", DVec3::NEG_Z),
    turn(Key::ArrowLeft, "Nose left", DVec3::Z),
    turn(Key::ArrowRight, "Nose right", DVec3::NEG_Z),
    turn(Key::ArrowUp, "Nose up", DVec3::NEG_Y),
    turn(Key::ArrowDown, "Nose down", DVec3::Y),
    turn(Key::Q, "Roll left", DVec3::NEG_X),
    turn(Key::E, "Roll right", DVec3::X),
];

pub const SWITCHES: [(Key, &str, Switch); 4] = [
    (Key::Num1, "Match velocity", Switch::MatchVelocity),
    (Key::Num2, "Point at", Switch::PointAt),
    (Key::Num3, "Cockpit", Switch::Cockpit),
    (Key::Num4, "Instruments", Switch::Instruments),
];

/// The controls of some levers, added to others.
pub fn pulled<'a>(levers: impl Iterator<Item = &'a Lever>, others: Controls) -> Controls {
    let sum = levers.fold(others, |sum, lever| Controls {
        thrust: sum.thrust + lever.thrust,
        turn: sum.turn + lever.turn,
        ..sum
    });
    Controls { turn: sum.turn.clamp(DVec3::NEG_ONE, DVec3::ONE), ..sum }
}
