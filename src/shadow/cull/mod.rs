//! Who shades whom.
//!
//! `cone` is the caster test itself. `periodic` runs it seldom, swept over each body's `track`, and `tree` spares it
//! most pairs. `culled` is the controller's step, and `pairs` the same question for one instant.

pub(crate) mod cone;
pub(crate) mod culled;
pub(crate) mod pairs;
pub(crate) mod periodic;
pub(crate) mod track;
pub(crate) mod tree;
