//! The window and its tools. `App::frame` makes one frame; `window` and `still` give it input and somewhere to draw.

mod application;
mod canvas;
mod clock;
mod colours;
mod cones;
mod controls;
mod file;
mod filming;
mod flight;
mod gamepad;
mod graphics;
mod helm_keys;
mod home;
mod inspector;
mod instruments;
pub mod launch;
mod legend;
#[cfg(any(test, target_family = "wasm"))]
mod link;
mod map;
mod opening;
mod overlay;
pub mod overlay_painter;
mod panels;
mod pilot;
mod platform;
mod recorder;
mod saved_views;
mod screen;
pub mod state;
pub mod still;
#[cfg(test)]
mod tests;
mod tiers;
mod widgets;
mod window;
