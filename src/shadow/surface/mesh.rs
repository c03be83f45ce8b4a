//! A mesh's own faces: for its shadow on itself, and for casters that are too near for a volume's two planes.
//!
//! This is for meshes that are not `../traced`. Its slice is cut into pages, by `../hull`, and turns with the body.
//! A texel holds the light on the first two faces of its layer, and a depth between them. A lookup takes the one on its
//! own side of that depth.

use bytemuck::Zeroable;
use glam::{DMat3, DVec3, DVec4};

use super::{
    kind::{Blend, SurfaceKind},
    volume::Volume,
};
use crate::{
    outline::Mesh,
    shadow::{
        caster::Caster,
        fit::{
            coverage::{Coverage, Margins, Query},
            detail::{Detail, LAG_PIXELS, LEVEL_PIXELS, STEEPEST},
            matrix::Fit,
            region::FACE_STRETCH,
        },
        geometry::{
            extent::Extent,
            viewpoint::{Frustum, Viewpoint},
        },
        hull::{
            cutter::{Hull, cut},
            faces::PlacedLevel,
            sky::{Sky, SkyDisc},
            space::{DEPTH_SCALE, HullSpace},
        },
        near,
        pages::paging::{Grain, Pages},
        paint::{
            list::PaintList,
            structs::{Job, SURFACE_MESH},
        },
    },
};

/// Up to this radius in pixels, a mesh gets pages for every side. They cost little more, and outlast the camera's
/// moves.
const ALL_ROUND_PIXELS: f64 = 48.0;
/// Those serve until its pixels have shrunk by this share.
const ALL_ROUND_ROOM: f64 = 0.75;
/// So few triangles of a far mesh cost less than its outline, while there are no more such meshes than this.
const FEW_FACES: usize = 256;
const FEW_CASTERS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct MeshSurface {
    /// The sphere that holds it.
    volume: Volume,
    mesh: Mesh,
    scale: f64,
    pub light_from_body: DMat3,
    pub shades_itself: bool,
    pub sky: Sky,
    star_sin: f64,
}

impl MeshSurface {
    pub fn new(
        volume: Volume,
        mesh: &Mesh,
        light_from_body: DMat3,
        shades_itself: bool,
        sky: Sky,
        star_sin: f64,
    ) -> Self {
        let scale = volume.extent().bound / mesh.bound();
        Self { volume, mesh: mesh.clone(), scale, light_from_body, shades_itself, sky, star_sin }
    }

    /// How far its shadows on itself may have moved since it was `old`, for each of its radii that they fall through.
    /// `None` for another mesh.
    pub fn turn_since(&self, old: &Self) -> Option<f64> {
        let turn = self.light_from_body.row(2).distance(old.light_from_body.row(2));
        // What is left of the star's disc throws them too.
        let of_star = (self.star_sin - old.star_sin).abs() + self.sky.shift_since(&old.sky) * self.star_sin;
        let is_same = self.mesh == old.mesh && self.shades_itself == old.shades_itself;
        is_same.then(|| (turn + of_star) * self.extent().bound)
    }

    /// The map that takes its points to where they were when it was `old`.
    pub fn back_to(&self, old: &Self) -> DMat3 {
        old.light_from_body * self.light_from_body.transpose() * (old.scale / self.scale)
    }

    /// About how far its nearest face is from a camera.
    fn distance_from(&self, view: &Viewpoint) -> f64 {
        let distance = self.mesh.distance_from(self.light_from_body.transpose() * view.eye / self.scale);
        (distance * self.scale - view.spread).max(1e-6 * self.extent().bound)
    }

    /// Whether one of `count` casters is painted by its triangles, on a mesh of this extent.
    pub fn takes_triangles_of(caster: &Caster, count: usize, extent: Extent) -> bool {
        let Some((mesh, _)) = caster.as_mesh() else { return false };
        let is_near = caster.centre().z - extent.bound < near::SPHERE_IS_LOOSE * caster.bound();
        let is_simple = count <= FEW_CASTERS && mesh.face_count() <= FEW_FACES;
        (is_near || is_simple) && HullSpace::holds(extent, caster.centre().z + caster.bound())
    }
}

/// A mesh at a level of detail that neither its penumbra shows, nor a pixel of this length.
fn placed_level(caster: &Caster, pixel: f64, receiver_bound: f64) -> Option<PlacedLevel<'_>> {
    let (mesh, scale) = caster.as_mesh()?;
    // An edge that is off by this share of half its penumbra errs by 0.001.
    let tolerance = LEVEL_PIXELS * pixel + 0.0015 * caster.half_penumbra(DVec3::ZERO, receiver_bound);
    let level = mesh.level_within(tolerance / scale);
    Some(PlacedLevel { level, light_from_mesh: caster.at.light_from_body * scale, centre: caster.centre() })
}

impl SurfaceKind for MeshSurface {
    fn extent(&self) -> Extent {
        self.volume.extent()
    }

    fn distance(&self, point: DVec3) -> f64 {
        self.volume.distance(point)
    }

    /// It has no cells, since its pages are cut straight from the view.
    fn cover(&self, query: &Query) -> Coverage {
        let &Query { casters, view, slack, .. } = query;
        let bound = self.extent().bound;
        let distance = self.distance_from(view);
        let radius_in_pixels = bound / view.pixel_at_origin();
        let is_small = radius_in_pixels <= ALL_ROUND_PIXELS && view.eye.length() > 8.0 * bound;
        let all_round_pixel = is_small.then(|| ALL_ROUND_ROOM * view.pixel_at_origin());
        let pixel = all_round_pixel.unwrap_or(distance / view.focal) / FACE_STRETCH;
        let budget = query.error_budget / 2.0;
        let detail = |caster: &Caster| Detail::new(caster.half_penumbra(DVec3::ZERO, bound), STEEPEST, pixel, budget);
        Coverage {
            cells: Vec::new(),
            pixels: radius_in_pixels.powi(2).min((2.0 * view.focal * view.extent).element_product()),
            details: casters.iter().map(detail).collect(),
            // A shadow falls through two radii at most.
            turn_tolerance: bound * budget * self.star_sin / STEEPEST + LAG_PIXELS * pixel / 2.0,
            margins: Some(Margins {
                view: *view,
                frustum: Frustum::new(view, distance, slack),
                all_round_pixel,
                shadow_margins: vec![f64::INFINITY; casters.len()],
                boxes: Vec::new(),
            }),
        }
    }

    fn has_pages(&self) -> bool {
        true
    }

    fn pages(&self, query: &Query, coverage: &Coverage, grain: Grain) -> Option<Pages> {
        let margins = coverage.margins.as_ref()?;
        let space = HullSpace::new(self.extent(), query.star, margins.view.eye, margins.frustum.nearest);
        let pixel = margins.all_round_pixel.unwrap_or(margins.frustum.nearest / margins.view.focal);
        let level = self.mesh.level_within(LEVEL_PIXELS * pixel / self.scale);
        let mesh = PlacedLevel { level, light_from_mesh: self.light_from_body * self.scale, centre: DVec3::ZERO };
        let mut hull =
            Hull { space, mesh, shades_itself: self.shades_itself, near_meshes: Vec::new(), others: Vec::new() };
        for (index, caster) in query.casters.iter().enumerate() {
            let by_triangles = Self::takes_triangles_of(caster, query.casters.len(), self.extent());
            match by_triangles.then(|| placed_level(caster, pixel, self.extent().bound)).flatten() {
                Some(mesh) => hull.near_meshes.push(mesh),
                None => hull.others.push(index),
            }
        }
        Some(cut(&hull, query, margins, grain))
    }

    fn can_slide(&self) -> bool {
        false
    }

    fn is_touched_by(&self, caster: &Caster) -> bool {
        caster.gap(self.extent().bound) <= 0.0
    }

    fn blend(&self) -> Option<Blend> {
        let linear = DVec4::Z * (DEPTH_SCALE / HullSpace::unit_of(self.extent()));
        Some(Blend { linear, ..Blend::default() })
    }

    fn origin(&self, fit: &Fit) -> DVec3 {
        self.extent().point(fit.focus, fit.depth)
    }

    fn job(&self, origin: DVec3, list: &mut PaintList) -> Job {
        let extent = self.extent();
        Job {
            surface: SURFACE_MESH,
            depth_scale: (HullSpace::unit_of(extent) * (1.0 - origin.z / extent.source).powi(2)) as f32,
            sky: list.push_data(self.sky.cutting_discs().map(SkyDisc::circle)),
            ..Zeroable::zeroed()
        }
    }

    fn dust_penumbra(&self, caster: &Caster) -> f64 {
        self.volume.dust_penumbra(caster)
    }

    fn quads(&self, fit: &Fit) -> [Option<[DVec3; 4]>; 2] {
        [Some(fit.corners().map(|base| self.extent().point(base, -self.extent().bound))), None]
    }
}
