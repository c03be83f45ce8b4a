//! Plain geometry that reduces a caster to closed loops, to be filled by non-zero winding.

mod error;
mod loops;
mod mesh;
mod sheet;
mod simplify;

pub use error::OutlineError;
pub(crate) use loops::{Loop, sides, winding};
pub use mesh::Mesh;
pub use sheet::Sheet;
pub(crate) use simplify::simplify;
