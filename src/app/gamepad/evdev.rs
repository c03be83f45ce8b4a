//! Gamepads on Linux, by the kernel's own names for their parts (Documentation/input/gamepad.rst).

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    time::Duration,
};

use ::evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode};

use super::pad::Part;

/// How often one is looked for while there is none.
const SEARCH: Duration = Duration::from_secs(2);

/// Each with its values at the low and the high end.
const AXES: [(Axis, Part, [f64; 2]); 6] = [
    (Axis::ABS_X, Part::LeftX, [-1.0, 1.0]),
    (Axis::ABS_Y, Part::LeftY, [1.0, -1.0]),
    (Axis::ABS_RX, Part::RightX, [-1.0, 1.0]),
    (Axis::ABS_RY, Part::RightY, [1.0, -1.0]),
    (Axis::ABS_Z, Part::LeftTrigger, [0.0, 1.0]),
    (Axis::ABS_RZ, Part::RightTrigger, [0.0, 1.0]),
];
const BUTTONS: [(KeyCode, Part); 9] = [
    (KeyCode::BTN_TL, Part::LeftBumper),
    (KeyCode::BTN_TR, Part::RightBumper),
    (KeyCode::BTN_TL2, Part::LeftTrigger),
    (KeyCode::BTN_TR2, Part::RightTrigger),
    (KeyCode::BTN_SOUTH, Part::South),
    (KeyCode::BTN_WEST, Part::West),
    (KeyCode::BTN_NORTH, Part::North),
    (KeyCode::BTN_EAST, Part::East),
    (KeyCode::BTN_START, Part::Start),
];

pub struct Gamepads(Receiver<(Part, f64)>);

/// Passes on what a pad does, until it is unplugged.
fn follow(mut pad: Device, sender: &Sender<(Part, f64)>) -> std::io::Result<()> {
    let ranges: Vec<_> =
        pad.get_absinfo()?.map(|(axis, own)| (axis, [own.minimum(), own.maximum()].map(f64::from))).collect();
    // A pad without RX has its right stick on Z and RZ, whose middle would hold both triggers down.
    let has_triggers = ranges.iter().any(|range| range.0 == Axis::ABS_RX);
    let axis_value = |axis: Axis, value: i32| -> Option<(Part, f64)> {
        let [least, most] = ranges.iter().find(|range| range.0 == axis)?.1;
        let named = match axis {
            Axis::ABS_Z if !has_triggers => Axis::ABS_RX,
            Axis::ABS_RZ if !has_triggers => Axis::ABS_RY,
            other => other,
        };
        let &(_, part, [low, high]) = AXES.iter().find(|own| own.0 == named)?;
        Some((part, low + (high - low) * (f64::from(value) - least) / (most - least).max(1.0)))
    };
    loop {
        let changes = pad.fetch_events()?.filter_map(|event| match event.destructure() {
            EventSummary::AbsoluteAxis(_, axis, value) => axis_value(axis, value),
            EventSummary::Key(_, key, value) => {
                BUTTONS.iter().find(|own| own.0 == key).map(|own| (own.1, value.min(1).into()))
            }
            _ => None,
        });
        changes.for_each(|change| sender.send(change).unwrap_or_default());
    }
}

impl Gamepads {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            let is_pad = |device: &Device| -> bool {
                device.supported_keys().is_some_and(|keys| keys.contains(KeyCode::BTN_SOUTH))
            };
            loop {
                if let Some(pad) = ::evdev::enumerate().map(|found| found.1).find(is_pad) {
                    follow(pad, &sender).ok();
                    let parts = AXES.iter().map(|own| own.1).chain(BUTTONS.iter().map(|own| own.1));
                    parts.for_each(|part| sender.send((part, 0.0)).unwrap_or_default());
                }
                std::thread::sleep(SEARCH);
            }
        });
        Self(receiver)
    }

    /// The parts that have moved since the last call, and their values.
    pub fn changes(&mut self) -> Vec<(Part, f64)> {
        self.0.try_iter().collect()
    }
}
