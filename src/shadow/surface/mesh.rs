//! A mesh's own faces, for casters that are too near for a volume's two planes.
//!
//! A texel holds the light on the first two faces that a ray from the star meets, and a depth between them. A lookup
//! takes the one on its own side of that depth. `shaders/paint/mesh_surface.wgsl` finds the faces.

use std::cell::Cell;

use bytemuck::Zeroable;
use glam::{DMat3, DVec3, DVec4};

use super::{
    kind::{Blend, SurfaceKind},
    volume::Volume,
};
use crate::{
    outline::{LEAF, Mesh, normal_of},
    shadow::{
        bin::{
            binner::{Binner, BlockBounds, Candidate, TilePoints},
            grid::{Block, Bounds, TileGrid},
            tile::FACE_REACH,
        },
        caster::Caster,
        cull::cone::Sphere,
        fit::{
            coverage::{Coverage, Query},
            detail::LOWEST_STAR,
            matrix::Fit,
            region::{Piece, Region, Regions, SMALLEST_CELL, TexelShape},
            survey::survey,
        },
        geometry::{column::Column, extent::Extent, patch::Patch, posed::PosedMesh, viewpoint::Frustum},
        near,
        paint::{
            list::PaintList,
            painter::Painter,
            structs::{Job, SURFACE_MESH},
        },
    },
};

/// Smooth shading lights a face that is turned from the star by up to this sine.
const TURNED_AWAY: f64 = 0.3;
/// A piece whose normal turns through more than this, in radians, has faces of any lean.
const MOST_BEND: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct MeshSurface {
    /// The sphere that holds it.
    volume: Volume,
    mesh: Mesh,
    /// It turns and scales.
    light_from_mesh: DMat3,
}

/// A part of a mesh.
#[derive(Clone, Copy)]
pub(crate) enum MeshRegion {
    /// A node of its tree.
    Node(usize),
    /// The part of a triangle within a rectangle in its plane, whose longer edge comes first.
    Face { triangle: usize, rectangle: Patch },
}

/// From a point to a box whose edges are at right angles.
fn distance_to_box(point: DVec3, patch: Patch) -> f64 {
    let mut offset = point - patch.centre;
    for edge in patch.edges {
        offset -= edge * (offset.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0);
    }
    offset.length()
}

impl MeshSurface {
    pub fn new(volume: Volume, mesh: &Mesh, light_from_mesh: DMat3) -> Self {
        Self { volume, mesh: mesh.clone(), light_from_mesh }
    }

    /// How far its points have moved since it was `old`. `None` for another mesh.
    pub fn turn_since(&self, old: &Self) -> Option<f64> {
        let change = (self.light_from_mesh - old.light_from_mesh).to_cols_array();
        // A turn moves a point by at most the matrix's norm over √2.
        let turn = (change.iter().map(|part| part * part).sum::<f64>() / 2.0).sqrt();
        (self.mesh == old.mesh).then(|| turn * self.mesh.bound())
    }

    fn posed(&self) -> PosedMesh<'_> {
        PosedMesh { bvh: self.mesh.bvh(), light_from_mesh: self.light_from_mesh, centre: DVec3::ZERO }
    }

    /// The rectangle on a triangle's longest side that holds it.
    fn rectangle(&self, triangle: usize) -> Patch {
        let corners = self.posed().triangle(triangle);
        let sides = [0, 1, 2].map(|side| corners[side].distance_squared(corners[(side + 1) % 3]));
        let longest = DVec3::from(sides).max_position();
        let [a, b, c] = [0, 1, 2].map(|step| corners[(longest + step) % 3]);
        let up = (c - a).reject_from(b - a) / 2.0;
        Patch { centre: (a + b) / 2.0 + up, edges: [(b - a) / 2.0, up, DVec3::ZERO] }
    }

    fn node_piece(&self, node: usize) -> Piece {
        let node = &self.mesh.bvh().nodes[node];
        let mut patch = self.posed().patch(node);
        patch.edges.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        Piece {
            bend: 2.0 * node.spread,
            depth: patch.half_thickness(),
            face_width: 2.0 * patch.edges[1].length(),
            ..Piece::flat(patch, (self.light_from_mesh * node.normal).normalize())
        }
    }

    /// `None` if the rectangle misses the triangle.
    fn face_piece(&self, triangle: usize, rectangle: Patch) -> Option<Piece> {
        let [a, b, c] = self.posed().triangle(triangle);
        let normal = normal_of([a, b, c]).try_normalize()?;
        let separates = |(from, to): (DVec3, DVec3)| -> bool {
            let outward = (to - from).cross(normal);
            outward.dot(rectangle.centre - from) > rectangle.reach(outward)
        };
        if [(a, b), (b, c), (c, a)].into_iter().any(separates) {
            return None;
        }
        Some(Piece { face_width: 2.0 * self.rectangle(triangle).edges[1].length(), ..Piece::flat(rectangle, normal) })
    }

    /// The rays of a block's texels through the whole mesh.
    fn rays(&self, grid: &TileGrid, block: Block) -> Column {
        let extent = self.extent();
        let corners = grid.corners(block, FACE_REACH).map(|base| extent.point(base, -extent.bound));
        Column::new(&Patch::around(corners), Sphere { centre: DVec3::Z * extent.source, radius: 0.0 })
    }
}

impl SurfaceKind for MeshSurface {
    fn extent(&self) -> Extent {
        self.volume.extent()
    }

    fn distance(&self, point: DVec3) -> f64 {
        self.volume.distance(point)
    }

    fn cover(&self, query: &Query) -> Coverage {
        survey(self, query)
    }

    fn can_slide(&self) -> bool {
        false
    }

    fn is_touched_by(&self, caster: &Caster) -> bool {
        caster.gap(self.extent().bound) <= 0.0
    }

    /// The depth from the painters' origin, in radii.
    fn blend(&self) -> Option<Blend> {
        Some(Blend { linear: DVec4::Z / self.extent().bound, is_step: true, ..Blend::default() })
    }

    fn origin(&self, fit: &Fit) -> DVec3 {
        self.extent().point(fit.focus, fit.depth)
    }

    fn job(&self, _: DVec3, _: &mut PaintList) -> Job {
        Job { surface: SURFACE_MESH, depth_scale: self.extent().bound.recip() as f32, ..Zeroable::zeroed() }
    }

    fn bin(&self, binner: &mut Binner) {
        binner.run(self);
    }

    fn quads(&self, fit: &Fit) -> Vec<[DVec3; 4]> {
        vec![fit.corners().map(|base| self.extent().point(base, fit.depth))]
    }
}

impl Region<MeshSurface> for MeshRegion {
    fn roots() -> impl Iterator<Item = MeshRegion> {
        std::iter::once(MeshRegion::Node(0))
    }

    fn split(self, surface: &MeshSurface) -> impl Iterator<Item = MeshRegion> {
        let nodes = &surface.mesh.bvh().nodes;
        let mut parts = [None; LEAF];
        match self {
            MeshRegion::Node(node) if nodes[node].run.len() > LEAF => {
                parts[0] = Some(MeshRegion::Node(node + 1));
                parts[1] = Some(MeshRegion::Node(nodes[node + 1].next));
            }
            MeshRegion::Node(node) => {
                for (part, triangle) in parts.iter_mut().zip(nodes[node].run.clone()) {
                    *part = Some(MeshRegion::Face { triangle, rectangle: surface.rectangle(triangle) });
                }
            }
            MeshRegion::Face { triangle, rectangle: Patch { centre, edges: [long, short, through] } } => {
                let half = long / 2.0;
                let still_longer = half.length_squared() > short.length_squared();
                let edges = if still_longer { [half, short, through] } else { [short, half, through] };
                for (part, step) in parts.iter_mut().zip([-half, half]) {
                    *part = Some(MeshRegion::Face { triangle, rectangle: Patch { centre: centre + step, edges } });
                }
            }
        }
        parts.into_iter().flatten()
    }
}

impl Regions for MeshSurface {
    type Region = MeshRegion;

    fn piece(&self, region: MeshRegion, _: f64) -> Option<Piece> {
        let piece = match region {
            MeshRegion::Node(node) => self.node_piece(node),
            MeshRegion::Face { triangle, rectangle } => self.face_piece(triangle, rectangle)?,
        };
        if self.mesh.is_solid() {
            (piece.normal.z + piece.bend / 2.0 > -TURNED_AWAY).then_some(piece)
        } else {
            // An open mesh is lit from either side.
            Some(Piece { normal: if piece.normal.z > 0.0 { piece.normal } else { -piece.normal }, ..piece })
        }
    }

    /// Whether all its faces are turned from the eye.
    fn hides(&self, piece: &Piece, frustum: &Frustum) -> bool {
        let Piece { patch, normal, bend, .. } = *piece;
        let to_eye = frustum.eye - patch.centre;
        let size = patch.radius() + patch.half_thickness();
        // The 0.1 allows for a turn of the mesh.
        let slack = (bend / 2.0 + 0.1) * (to_eye.length() + size) + frustum.shift;
        self.mesh.is_solid() && normal.dot(to_eye) + patch.reach(normal) + slack <= 0.0
    }

    fn texel_shape(&self, piece: &Piece, pixels_per_length: f64, _: f64) -> TexelShape {
        if piece.bend > MOST_BEND {
            TexelShape::ANY_LEAN
        } else if piece.normal.z + piece.bend < 0.5 * LOWEST_STAR {
            // A face that gets next to no light needs texels, but not fine ones.
            TexelShape::FACING_THE_STAR
        } else {
            TexelShape::under_rays(piece, self.extent().source, pixels_per_length)
        }
    }

    fn distance_from_eye(&self, eye: DVec3) -> f64 {
        // Searching only for faces that are a fifth nearer is far quicker.
        const SHARE: f64 = 0.8;
        let mesh = self.posed();
        let nearest = Cell::new(f64::INFINITY);
        for triangle in mesh.bvh.search(|node| distance_to_box(eye, mesh.patch(node)) < SHARE * nearest.get()) {
            nearest.set(nearest.get().min(distance_to_box(eye, self.rectangle(triangle))));
        }
        (SHARE * nearest.get()).max(1e-6 * self.extent().bound)
    }

    /// A dense mesh bends everywhere, and would be cut into cells of the smallest size.
    fn smallest_cell(&self) -> f64 {
        SMALLEST_CELL * (self.mesh.bvh().triangles.len() as f64 / 2048.0).sqrt().clamp(1.0, 4.0)
    }
}

impl BlockBounds for MeshSurface {
    fn bounds(&self, grid: &TileGrid, block: Block, candidates: &[Candidate]) -> Option<Bounds> {
        self.volume.bounds(grid, block, candidates)
    }

    fn is_empty(&self, grid: &TileGrid, block: Block) -> bool {
        self.rays(grid, block).triangles(self.posed()).next().is_none()
    }

    fn tile_points(
        &self,
        grid: &TileGrid,
        tile: Block,
        bounds: Bounds,
        candidates: &[Candidate],
    ) -> Option<TilePoints<'_>> {
        let extent = self.extent();
        let depth_matters = |candidate: &Candidate| -> bool {
            candidate.handle.slabs.is_some() || candidate.caster.gap(extent.bound) < near::ONE_DEPTH
        };
        if !candidates.iter().any(depth_matters) {
            return (!self.is_empty(grid, tile)).then(|| TilePoints::plain(bounds));
        }
        let (faces, z_ranges): (Vec<usize>, Vec<[f64; 2]>) = self.rays(grid, tile).triangles(self.posed()).unzip();
        let [bottom, top] = z_ranges.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let patch = Patch::around(grid.corners(tile, 0.0).map(|base| extent.point(base, bottom)));
        Some(TilePoints {
            bounds: Bounds { patch, top },
            painter: Painter::Triangles,
            faces: Some((self.posed(), faces)),
        })
    }

    fn dust_penumbra(&self, caster: &Caster) -> f64 {
        self.volume.dust_penumbra(caster)
    }
}
