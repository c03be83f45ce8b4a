//! What a slice must hold, how finely, and through which matrix.
//!
//! A surface answers with a `coverage`: cells over the part of it that is both shaded and in view. Most surfaces find
//! theirs by a `survey`. `matrix` then chooses the map that holds those cells in the fewest texels.

pub(crate) mod cell;
pub(crate) mod coverage;
pub(crate) mod crowd;
pub(crate) mod detail;
pub(crate) mod matrix;
pub(crate) mod penumbra;
pub(crate) mod region;
pub(crate) mod survey;
