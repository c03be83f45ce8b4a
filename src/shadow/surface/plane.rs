//! Rings, or a flat sheet. Its base coordinates are lengths in its own plane, which also holds with the star edge-on.
//! A texel holds the light at one point.

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, DVec3, DVec4};

use super::kind::{Blend, SurfaceKind};
use crate::shadow::{
    bin::{
        binner::{Binner, BlockBounds, Candidate, PlainSlice},
        grid::{Block, Bounds, TileGrid},
    },
    caster::Caster,
    cull::cone::Sphere,
    fit::{
        coverage::{Coverage, Query},
        matrix::Fit,
        region::{Piece, Regions, Square, TexelShape},
        survey::survey,
    },
    geometry::{
        extent::Extent,
        patch::{Patch, annulus_distance, axes_around},
    },
    pages::{
        ground,
        paging::{Grain, Pages},
    },
    paint::{
        list::PaintList,
        structs::{Job, SURFACE_PLANE, rows},
    },
};

/// An annulus from `inner` to the extent's bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    extent: Extent,
    /// The third is its normal.
    axes: DMat3,
    inner: f64,
}

impl Plane {
    /// Its axes follow those of `last`, and not the body's spin, so that its texels stay where they are.
    pub fn new(normal: DVec3, [inner, outer]: [f64; 2], star_distance: f64, last: Option<&Self>) -> Self {
        let axes = axes_around(normal, last.map_or(DVec3::Z, |last| last.axes.x_axis));
        Self { extent: Extent::new(outer, star_distance), axes, inner }
    }

    /// The plane through the star whose base coordinates are the length in a direction across the light, and z.
    pub fn along_light(across: DVec2, extent: Extent) -> Self {
        let across = across.extend(0.0);
        Self { extent, axes: DMat3::from_cols(across, DVec3::Z, across.cross(DVec3::Z)), inner: 0.0 }
    }

    pub fn drift(&self, old: &Self) -> f64 {
        self.axes.z_axis.distance(old.axes.z_axis) * self.extent.bound + (self.inner - old.inner).abs()
    }

    fn point(&self, base: DVec2) -> DVec3 {
        self.axes * base.extend(0.0)
    }
}

impl SurfaceKind for Plane {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn distance(&self, point: DVec3) -> f64 {
        annulus_distance(point, self.axes.z_axis, self.inner, self.extent.bound)
    }

    fn cover(&self, query: &Query) -> Coverage {
        survey(self, query)
    }

    fn has_pages(&self) -> bool {
        true
    }

    fn pages(&self, query: &Query, coverage: &Coverage, grain: Grain) -> Option<Pages> {
        ground::cut(self, query, coverage, grain)
    }

    /// A shadow on a tilted plane changes its distance from the caster as it moves, and so its shape.
    fn shadow_centre(&self, _: &Caster, _: Sphere) -> Option<DVec2> {
        None
    }

    fn base_from_light(&self) -> [DVec4; 3] {
        [self.axes.x_axis.extend(0.0), self.axes.y_axis.extend(0.0), DVec4::W]
    }

    fn blend(&self) -> Option<Blend> {
        None
    }

    fn origin(&self, fit: &Fit) -> DVec3 {
        self.point(fit.focus)
    }

    fn job(&self, _: DVec3, _: &mut PaintList) -> Job {
        Job {
            surface: SURFACE_PLANE,
            surface_from_light: rows(self.axes.transpose(), DVec3::ZERO),
            ..Zeroable::zeroed()
        }
    }

    fn bin(&self, binner: &mut Binner, slice: PlainSlice) {
        binner.run(self, slice);
    }

    fn quads(&self, fit: &Fit) -> [Option<[DVec3; 4]>; 2] {
        [Some(fit.corners().map(|base| self.point(base))), None]
    }
}

impl Regions for Plane {
    fn piece(&self, square: Square, _: f64) -> Option<Piece> {
        let outer = self.extent.bound;
        if square.nearest() > 1.0 || square.farthest() * outer < self.inner {
            return None;
        }
        let half = square.half * outer;
        let edges = [self.axes.x_axis * half, self.axes.y_axis * half, DVec3::ZERO];
        Some(Piece::flat(Patch { centre: self.point(square.centre * outer), edges }, self.axes.z_axis))
    }

    fn texel_shape(&self, _: &Piece, star_sin: f64) -> TexelShape {
        let slant = self.axes.z_axis.z.abs().max(star_sin);
        TexelShape { steps: [self.axes.x_axis, self.axes.y_axis], slant, any_lean: false }
    }

    fn base(&self, point: DVec3) -> DVec2 {
        DVec2::new(self.axes.x_axis.dot(point), self.axes.y_axis.dot(point))
    }
}

impl BlockBounds for Plane {
    fn bounds(&self, grid: &TileGrid, block: Block, _: &[Candidate]) -> Option<Bounds> {
        let corners = grid.corners(block).map(|base| self.point(base));
        Some(Bounds::of_smooth_surface(corners.map(|corner| corner.z), |_| corners))
    }
}
