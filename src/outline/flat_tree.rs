//! A level's triangles and the boxes around them as one list, which a shader walks from start to end.
//!
//! Each item is three vectors, as `load_item` in `shaders/traced/lists.wgsl` reads them.
//!
//! | Vector | Of a box | Of a triangle | Its w |
//! |---|---|---|---|
//! | First | Its centre | A corner | How many vectors it spans, with all that it holds |
//! | Second | Half its size | A corner | 0 for a box, 1 for a triangle, and 2 for one of a closed shell |
//! | Third | | A corner | |

use glam::DVec3;

use super::bvh::{Triangle, TriangleBvh, extent};

#[derive(Debug)]
pub(crate) struct FlatTree {
    pub vectors: Vec<[f32; 4]>,
    /// The least and the greatest corner of a box around it all.
    pub corners: [DVec3; 2],
}

impl FlatTree {
    /// From triangles, each with whether it is part of a closed shell.
    pub(super) fn new(triangles: impl Iterator<Item = (Triangle, bool)> + Clone) -> Self {
        let corners = extent(triangles.clone().flat_map(|(triangle, _)| triangle)).into();
        let mut tree = Self { vectors: Vec::new(), corners };
        for is_closed in [false, true] {
            let alike = triangles.clone().filter(|own| own.1 == is_closed).map(|(triangle, _)| triangle);
            let bvh = TriangleBvh::new(alike, is_closed);
            if !bvh.triangles.is_empty() {
                tree.add(&bvh, 0);
            }
        }
        tree
    }

    fn push(&mut self, item: [DVec3; 3], kind: f64) {
        let vectors = [item[0].extend(3.0), item[1].extend(kind), item[2].extend(0.0)];
        self.vectors.extend(vectors.map(|vector| vector.as_vec4().to_array()));
    }

    fn add(&mut self, bvh: &TriangleBvh, index: usize) {
        let (node, first) = (&bvh.nodes[index], self.vectors.len());
        // It grows by more than rounding to f32 may move it.
        self.push([node.centre, node.half + 3e-7 * (node.centre.abs() + node.half).max_element(), DVec3::ZERO], 0.0);
        if node.next == index + 1 {
            for &triangle in &bvh.triangles[node.run.clone()] {
                self.push(triangle, 1.0 + f64::from(bvh.solid));
            }
        } else {
            self.add(bvh, index + 1);
            self.add(bvh, bvh.nodes[index + 1].next);
        }
        self.vectors[first][3] = (self.vectors.len() - first) as f32;
    }
}
