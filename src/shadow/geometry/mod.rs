//! Shapes and tests that casters, surfaces and the controller's steps share.

pub(crate) mod column;
pub(crate) mod extent;
pub(crate) mod patch;
pub(crate) mod posed;
pub(crate) mod screen;
pub(crate) mod spheroid;
pub(crate) mod star_disc;
pub(crate) mod viewpoint;
