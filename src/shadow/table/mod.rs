//! Every receiver's light in one storage buffer, found by a body's place in the frame or by position alone.

mod bound;
mod words;
mod zones;

pub use bound::ShadowTable;
pub use words::{Search, TABLE_WGSL};
