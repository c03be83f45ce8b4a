//! Every receiver's light in one storage buffer, found by a body's index in the frame or by position alone.

pub(crate) mod shine;
mod words;
mod zones;

pub use words::{Search, TABLE_WGSL};
