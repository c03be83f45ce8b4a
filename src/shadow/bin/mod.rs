//! Turns a slice that must be drawn into tiles, each with its casters and its painter.
//!
//! `slice` is the way in. It has each caster write itself into the paint list (`writer`), halves the slice down to
//! its tiles while dropping the casters that do not reach (`binner`), and has those that are left fill each `tile`.
//! A slice of `pages` comes with its tiles and their casters.

pub(crate) mod binner;
pub(crate) mod grid;
mod pages;
pub(crate) mod slice;
pub(crate) mod tile;
mod trim;
pub(crate) mod writer;
