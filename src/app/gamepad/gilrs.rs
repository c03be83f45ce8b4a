//! Gamepads in a browser, on Windows and on macOS.

use ::gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};

use super::pad::Part;

const AXES: [(Axis, Part); 4] = [
    (Axis::LeftStickX, Part::LeftX),
    (Axis::LeftStickY, Part::LeftY),
    (Axis::RightStickX, Part::RightX),
    (Axis::RightStickY, Part::RightY),
];
const BUTTONS: [(Button, Part); 9] = [
    (Button::LeftTrigger2, Part::LeftTrigger),
    (Button::RightTrigger2, Part::RightTrigger),
    (Button::LeftTrigger, Part::LeftBumper),
    (Button::RightTrigger, Part::RightBumper),
    (Button::South, Part::South),
    (Button::West, Part::West),
    (Button::North, Part::North),
    (Button::East, Part::East),
    (Button::Start, Part::Start),
];

/// `None` where the system offers none.
pub struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub fn new() -> Self {
        // In a browser, the default filters drop the change that a button's first press makes.
        Self(GilrsBuilder::new().with_default_filters(false).build().ok())
    }

    /// The parts that have moved since the last call, and their values.
    pub fn changes(&mut self) -> Vec<(Part, f64)> {
        let mut changes = Vec::new();
        while let Some(event) = self.0.as_mut().and_then(Gilrs::next_event) {
            match event.event {
                EventType::AxisChanged(axis, value, _) => {
                    changes.extend(AXES.iter().find(|own| own.0 == axis).map(|own| (own.1, f64::from(value))));
                }
                EventType::ButtonChanged(button, value, _) => {
                    changes.extend(BUTTONS.iter().find(|own| own.0 == button).map(|own| (own.1, f64::from(value))));
                }
                EventType::Disconnected => {
                    changes
                        .extend(AXES.iter().map(|own| own.1).chain(BUTTONS.map(|own| own.1)).map(|part| (part, 0.0)));
                }
                _ => {}
            }
        }
        changes
    }
}
