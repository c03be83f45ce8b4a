//! Who shades whom.

pub(crate) mod cone;
pub(crate) mod pairs;
pub(crate) mod periodic;
mod track;
mod tree;
