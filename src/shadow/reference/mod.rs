//! The truth for tests, in f64, by tracing rays.

mod light;
mod shine;

pub(crate) use light::Obstacle;
pub use light::Reference;
