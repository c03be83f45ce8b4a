//! Plain geometry that reduces a caster to closed loops, to be filled by non-zero winding, to a tree of triangles, or
//! to coarser levels of detail.

mod bvh;
mod crowding;
mod decimate;
mod error;
mod flat_tree;
mod level;
mod loops;
mod mesh;
mod scan;
mod sheet;
mod shells;
mod simplify;

pub(crate) use bvh::{BvhNode, Triangle, TriangleBvh, normal_of};
pub use error::OutlineError;
pub(crate) use flat_tree::FlatTree;
pub(crate) use level::{Level, Neighbour};
pub(crate) use loops::{Loop, sides, winding};
pub use mesh::Mesh;
pub(crate) use scan::{halftone, max_winding, paint_cost, spans};
pub use sheet::Sheet;
pub(crate) use simplify::simplify;
