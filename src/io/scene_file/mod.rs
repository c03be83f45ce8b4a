//! The scene file, from its text to checked tables.

pub mod migration;
pub mod source;
pub mod tables;
pub mod values;
