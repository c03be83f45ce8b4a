//! A gamepad at the helm.

#[cfg(target_os = "linux")]
mod evdev;
#[cfg(not(target_os = "linux"))]
mod gilrs;
pub mod pad;

#[cfg(target_os = "linux")]
pub use self::evdev::Gamepads;
#[cfg(not(target_os = "linux"))]
pub use self::gilrs::Gamepads;
