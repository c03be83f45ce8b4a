//! What a slice must hold, how finely, and through which matrix.

pub(crate) mod caster;
pub(crate) mod cell;
pub(crate) mod column;
pub(crate) mod coverage;
pub(crate) mod lineup;
pub(crate) mod matrix;
pub(crate) mod outline;
pub(crate) mod overlook;
pub(crate) mod skin;
pub(crate) mod skyline;
pub(crate) mod surface;
pub(crate) mod viewpoint;
