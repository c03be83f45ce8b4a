//! Light for gameplay, on the CPU: at many places at once, and when it next changes.

mod horizon;
mod passage;
mod reading;

pub use passage::Passage;
pub use reading::{LightMeter, Sensor};
