//! The space within a sphere: a ship whose casters are far away, or several such ships. A texel holds the light where
//! a ray from the star meets two planes across the sphere. A lookup blends the two by depth.

use bytemuck::Zeroable;
use glam::{DVec3, DVec4};

use super::kind::{Blend, SurfaceKind};
use crate::shadow::{
    bin::{
        binner::{Binner, BlockBounds, Candidate, PlainSlice},
        grid::{Block, Bounds, TileGrid},
    },
    caster::Caster,
    fit::{
        coverage::{Coverage, Query},
        matrix::Fit,
        region::{Piece, Regions, Square, TexelShape},
        survey::survey,
    },
    geometry::{extent::Extent, patch::Patch, viewpoint::Viewpoint},
    near,
    paint::{
        list::PaintList,
        structs::{Job, SURFACE_VOLUME},
    },
};

/// The planes lie at this share of the radius. Inside the sphere, a blend between them errs less than one between its
/// ends.
const PLANES: f64 = 0.65;
/// However soft the shadow, a ship gets this many texels a side. Its faces hide the finer structure that a globe shows.
const LEAST_TEXELS: f64 = 24.0;
/// Up to this radius, its whole slice has at most 8×8 tiles.
const ONE_CELL_PIXELS: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Volume {
    extent: Extent,
    /// Whether it is the space around several receivers.
    pub is_shared: bool,
}

impl Volume {
    pub fn new(radius: f64, star_distance: f64) -> Self {
        Self { extent: Extent::new(radius, star_distance), is_shared: false }
    }

    /// The z of the plane nearer to the star, and of the other.
    fn planes(&self) -> [f64; 2] {
        [1.0, -1.0].map(|side| side * PLANES * self.extent.bound)
    }

    /// Whether a caster is so near that the picture would show the difference between two planes and the true faces.
    pub fn needs_faces(&self, casters: &[Caster], view: &Viewpoint, star_sin: f64) -> bool {
        let bound = self.extent.bound;
        let least_gap = near::two_planes_from(2.0 * bound * star_sin / self.pixel_length(view));
        casters.iter().any(|caster| caster.gap(bound) < least_gap)
    }

    /// Whether a caster may lie between the planes. The ground of a far larger globe does no harm there.
    pub fn has_caster_inside(&self, casters: &[Caster]) -> bool {
        let bound = self.extent.bound;
        let is_ground = |caster: &Caster| -> bool { caster.as_round().is_some() && caster.bound() > 1e3 * bound };
        casters.iter().any(|caster| caster.gap(bound) <= 0.0 && !is_ground(caster))
    }
}

impl SurfaceKind for Volume {
    fn extent(&self) -> Extent {
        self.extent
    }

    /// From inside, its faces are taken to be a quarter of its radius away.
    fn distance(&self, point: DVec3) -> f64 {
        (point.length() - self.extent.bound).max(0.25 * self.extent.bound)
    }

    fn cover(&self, query: &Query) -> Coverage {
        survey(self, query)
    }

    /// It has no faces to touch.
    fn is_touched_by(&self, _: &Caster) -> bool {
        false
    }

    fn blend(&self) -> Option<Blend> {
        Some(Blend { linear: DVec4::new(0.0, 0.0, -0.5 / self.planes()[0], 0.5), ..Blend::default() })
    }

    fn origin(&self, fit: &Fit) -> DVec3 {
        self.extent.point(fit.focus, 0.0)
    }

    fn job(&self, _: DVec3, _: &mut PaintList) -> Job {
        Job { surface: SURFACE_VOLUME, depths: self.planes().map(|z| z as f32), ..Zeroable::zeroed() }
    }

    fn bin(&self, binner: &mut Binner, slice: PlainSlice) {
        binner.run(self, slice);
    }

    fn dust_penumbra(&self, caster: &Caster) -> f64 {
        caster.half_penumbra(DVec3::ZERO, self.extent.bound)
    }

    fn quads(&self, fit: &Fit) -> [Option<[DVec3; 4]>; 2] {
        self.planes().map(|z| Some(fit.corners().map(|base| self.extent.point(base, z))))
    }
}

/// The disc is the sphere as the star sees it, and a piece is all of the sphere behind a square.
impl Regions for Volume {
    fn piece(&self, square: Square, _: f64) -> Option<Piece> {
        let nearest = square.nearest();
        if nearest > 1.0 {
            return None;
        }
        let bound = self.extent.bound;
        let half = square.half * bound;
        let depth = bound * (1.0 - nearest * nearest).sqrt();
        let edges = [DVec3::X * half, DVec3::Y * half, DVec3::Z * depth];
        let patch = Patch { centre: (square.centre * bound).extend(0.0), edges };
        Some(Piece { depth, ..Piece::flat(patch, DVec3::Z) })
    }

    fn is_one_cell(&self, view: &Viewpoint) -> bool {
        self.extent.bound < ONE_CELL_PIXELS * self.pixel_length(view)
    }

    fn texel_shape(&self, _: &Piece, _: f64) -> TexelShape {
        TexelShape::ANY_LEAN
    }

    /// To the nearest point of its axis.
    fn distance_to_piece(&self, eye: DVec3, piece: &Piece) -> f64 {
        let offset = eye - piece.point;
        let past_end = (offset.z.abs() - piece.depth).max(0.0);
        offset.with_z(past_end).length().max(self.distance(eye))
    }

    /// Most of a shared volume is empty, so its size on screen says little.
    fn least_texels(&self) -> f64 {
        if self.is_shared { 0.0 } else { LEAST_TEXELS }
    }
}

impl BlockBounds for Volume {
    fn bounds(&self, grid: &TileGrid, block: Block, _: &[Candidate]) -> Option<Bounds> {
        let corners = grid.corners(block).map(|base| self.extent.point(base, -self.extent.bound));
        Some(Bounds { patch: Patch::around(corners), top: self.extent.bound })
    }
}
