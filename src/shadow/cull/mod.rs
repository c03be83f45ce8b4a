//! Who shades whom.

pub(crate) mod cone;
pub(crate) mod pairs;
pub(crate) mod periodic;
pub(crate) mod track;
pub(crate) mod tree;
