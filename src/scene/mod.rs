//! The world as hecs components and systems, with no GPU or UI. Lengths are km.

pub mod blueprint;
mod build;
pub mod camera;
pub mod circumstances;
pub mod components;
mod delay;
pub mod eclipses;
mod extract;
mod ground;
pub mod helm;
mod known_times;
mod mesh_eclipses;
pub mod motion;
mod pairing;
pub mod photometer;
pub mod pick;
pub mod playback;
pub mod shot;
mod spline;
pub mod switches;
mod systems;
#[cfg(test)]
pub mod tests;
mod traced;
pub mod view;
pub mod world;
