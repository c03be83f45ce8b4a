//! A mesh's triangles, placed in a light frame.

use glam::{DMat3, DVec3};

use super::patch::Patch;
use crate::outline::{BvhNode, Triangle, TriangleBvh};

#[derive(Clone, Copy)]
pub(crate) struct PosedMesh<'a> {
    pub bvh: &'a TriangleBvh,
    /// It turns and scales.
    pub light_from_mesh: DMat3,
    pub centre: DVec3,
}

impl PosedMesh<'_> {
    pub fn triangle(&self, index: usize) -> Triangle {
        let [a, b, c] = self.bvh.triangles[index];
        let map = &self.light_from_mesh;
        [*map * a + self.centre, *map * b + self.centre, *map * c + self.centre]
    }

    /// The box of a node of the tree.
    pub fn patch(&self, node: &BvhNode) -> Patch {
        let map = &self.light_from_mesh;
        let edges = [map.x_axis * node.half.x, map.y_axis * node.half.y, map.z_axis * node.half.z];
        Patch { centre: *map * node.centre + self.centre, edges }
    }
}
