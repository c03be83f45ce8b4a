//! The baselines that the atlas is measured against, and their timing.

mod bounds;
pub mod brute_force;
pub mod compare;
mod floor;
pub mod judge;
pub mod loops;
pub mod mode;
pub mod suite;
mod table;
