//! Plain geometry that reduces a caster to closed loops, to be filled by non-zero winding, or to a tree of triangles.

mod bvh;
mod error;
mod loops;
mod mesh;
mod scan;
mod sheet;
mod simplify;

pub(crate) use bvh::{BvhNode, LEAF, Triangle, TriangleBvh, normal_of};
pub use error::OutlineError;
pub(crate) use loops::{Loop, sides, winding};
pub use mesh::Mesh;
pub(crate) use scan::{halftone, max_winding, paint_cost, spans};
pub use sheet::Sheet;
pub(crate) use simplify::simplify;
