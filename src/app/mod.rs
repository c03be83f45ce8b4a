//! The window and its tools. `App::frame` makes one frame; `window` and `still` give it input and somewhere to draw.

mod application;
mod canvas;
mod clock;
mod colours;
mod controls;
mod file;
mod flight;
mod graphics;
mod inspector;
mod map;
mod overlay;
mod panels;
mod state;
pub mod still;
#[cfg(test)]
mod tests;
mod tiers;
mod widgets;
pub mod window;
