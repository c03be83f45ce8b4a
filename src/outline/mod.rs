//! Plain geometry that reduces a caster to closed loops, to be filled by non-zero winding, or to a tree of triangles.

mod error;
mod facets;
mod loops;
mod mesh;
mod scan;
mod sheet;
mod simplify;

pub use error::OutlineError;
pub(crate) use facets::{Branch, Facets, LEAF, Triangle, normal_of};
pub(crate) use loops::{Loop, sides, winding};
pub use mesh::Mesh;
pub(crate) use scan::{deepest, halftone, intricacy, spans};
pub use sheet::Sheet;
pub(crate) use simplify::simplify;
