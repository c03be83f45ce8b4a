//! A terrain's own ground. A texel holds the light at one point: where a ray of a `Projection` meets the ground.
//!
//! The texels turn with the body, so all drift counts in the body's axes. `shaders/paint/terrain_surface.wgsl` traces
//! the rays.

use std::f64::consts::FRAC_PI_2;

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, DVec3, DVec4};

use super::{
    kind::{Blend, Movement, SurfaceKind},
    terrain_bounds::TerrainBounds,
    terrain_flight::Flight,
    terrain_view::{Projection, TerrainView},
};
use crate::shadow::{
    bin::binner::{Binner, PlainSlice},
    body::{Body, Part},
    caster::Caster,
    cull::cone::Sphere,
    fit::{
        cell::{Cell, Demand},
        coverage::{Coverage, Query},
        detail::{Detail, LAG_PIXELS, LOWEST_STAR, STEEPEST},
        matrix::Fit,
    },
    geometry::{extent::Extent, viewpoint::Viewpoint},
    near,
    paint::{
        list::PaintList,
        painter::Painter,
        structs::{Job, SURFACE_TERRAIN, rows},
    },
    terrain::Terrain,
};

/// A relief of fewer pixels than this is drawn as a smooth globe.
const SMALLEST_RELIEF: f64 = 0.3;
/// Under a star 6° high, a shadow is about this many times as long as the whole relief is high, at most.
const LONGEST_SHADOW: f64 = 7.0;

/// A terrain that needs texels on its ground, because the picture would show the difference from a smooth globe.
pub(crate) struct Relief<'a> {
    pub terrain: &'a Terrain,
    /// Whether its own shadows show.
    pub shades_itself: bool,
    seen: TerrainView,
}

impl<'a> Relief<'a> {
    /// `view` and `star` are in the world's axes, and `star` counts from the body.
    pub fn in_view(body: &'a Body, view: &Viewpoint, star: Sphere, casters: &[&Body]) -> Option<Self> {
        let terrain = body.shape.as_terrain()?;
        let body_from_world = body.world_from_body().transpose();
        let view = view.in_frame(body.centre(), body_from_world);
        let relief_pixels = terrain.relief() * view.focal / terrain.distance(view.eye).max(1e-30);
        if relief_pixels <= SMALLEST_RELIEF {
            return None;
        }

        // Angles about the body's centre. Shadows lie within `shadow_belt` of the terminator.
        let from_star = view.eye.angle_between(body_from_world * star.centre);
        let dip = (terrain.inner_radius() / terrain.outer_radius()).acos();
        let visible_cap = (terrain.inner_radius() / view.eye.length()).min(1.0).acos() + dip;
        let shadow_belt = terrain.slope().atan() + (star.radius + terrain.outer_radius()) / star.centre.length() + dip;
        let belt_in_view = (from_star - FRAC_PI_2).abs() < visible_cap + shadow_belt;
        // From the star's side, each shadow hides behind what casts it.
        let shadow_pixels = LONGEST_SHADOW * relief_pixels * from_star.min(1.0);
        let shades_itself = belt_in_view && shadow_pixels > 1.0 && body.casts_shadow && body.may_shade(body);

        let is_near = |caster: &&Body| -> bool {
            let gap = caster.centre().distance(body.centre()) - caster.bound() - terrain.outer_radius();
            gap < near::TWO_SHELLS * terrain.relief()
        };
        if !shades_itself && !casters.iter().any(is_near) {
            return None;
        }
        Some(Self { terrain, shades_itself, seen: TerrainView::new(terrain, view)? })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TerrainSurface {
    extent: Extent,
    terrain: Terrain,
    shades_itself: bool,
    light_from_body: DMat3,
    seen: TerrainView,
    projection: Projection,
}

impl TerrainSurface {
    /// It keeps the projection of `last` for as long as that holds the view.
    pub fn new(relief: &Relief, extent: Extent, light_from_body: DMat3, last: Option<&Self>) -> Self {
        let &Relief { terrain, shades_itself, seen } = relief;
        let projection = match last {
            Some(last) if last.terrain == *terrain && last.projection.holds_for(terrain, &seen) => last.projection,
            _ => Projection::new(terrain, &seen),
        };
        Self { extent, terrain: terrain.clone(), shades_itself, light_from_body, seen, projection }
    }

    /// See `Surface::forecast`.
    pub fn forecast(&self, last: &Self) -> Option<(Self, i64)> {
        let flight = Flight::between(&last.seen, &self.seen).filter(|_| self.projection == last.projection)?;
        let (projection, frames) = flight.next_projection(&self.terrain, &self.projection)?;
        Some((Self { projection, ..self.clone() }, frames))
    }

    pub fn adopt(&mut self, forecast: &Self) -> bool {
        let suits = self.terrain == forecast.terrain && forecast.projection.holds_for(&self.terrain, &self.seen);
        if suits {
            self.projection = forecast.projection;
        }
        suits
    }

    /// The angle by which the star has moved over the ground since it was `old`. `None` for another projection.
    pub fn turn_since(&self, old: &Self) -> Option<f64> {
        let is_same = self.terrain == old.terrain && self.projection == old.projection;
        is_same.then(|| toward_star(self.light_from_body).distance(toward_star(old.light_from_body)))
    }

    /// The whole of the projection's picture, which asks for texels as fine as the real camera's pixels.
    fn cell(&self) -> Cell {
        let [low, high] = self.projection.window;
        let demand = Demand {
            point: DVec3::ZERO,
            normal: None,
            steps: [DVec3::X, DVec3::Y],
            sight: DVec3::Z,
            sight_spread: 0.0,
            pixels_per_length: self.projection.pixels_per_tangent,
            penumbra_texel: 0.0,
            least_texels: 0.0,
            star_sin: 0.0,
        };
        let corners = [low, low.with_x(high.x), low.with_y(high.y), high];
        Cell {
            corners: std::array::from_fn(|corner| corners[corner % 4]),
            centre: DVec2::ZERO,
            limit: None,
            ceiling: 1.0,
            demand: Some(demand),
        }
    }

    fn detail(&self, caster: &Caster, budget: f64) -> Detail {
        let half_penumbra = if caster.part == Part::Rings {
            // Rings surround the globe, so their bounding sphere says nothing.
            caster.half_penumbra(DVec3::ZERO, self.extent.bound)
        } else {
            (self.distance(caster.centre()) - caster.bound()).max(0.0) * caster.at.star_sin
        };
        let eye = self.light_from_body * self.seen.view.eye;
        let eye_to_shadow = (eye - caster.centre()).truncate().length() - caster.at.shadow_radius(eye);
        let pixel = eye_to_shadow.max(self.seen.near) / self.seen.view.focal;
        let slant = caster.centre().normalize_or_zero().z.max(LOWEST_STAR);
        Detail::new(half_penumbra, STEEPEST, slant * pixel, budget)
    }

    /// Where a caster's central ray passes the projection's centre, and how far it has come by then.
    fn ray_of(&self, caster: &Caster, light_from_body: DMat3) -> (DVec3, f64) {
        let offset = light_from_body.transpose() * caster.centre() - self.projection.centre;
        let toward_star = toward_star(light_from_body);
        (offset.reject_from_normalized(toward_star), offset.dot(toward_star))
    }
}

/// In the body's axes.
fn toward_star(light_from_body: DMat3) -> DVec3 {
    light_from_body.row(2)
}

impl SurfaceKind for TerrainSurface {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn distance(&self, point: DVec3) -> f64 {
        self.terrain.distance(self.light_from_body.transpose() * point)
    }

    /// It needs no survey. The projection has the margins for the camera, so the coverage needs none of its own.
    fn cover(&self, query: &Query) -> Coverage {
        let budget = query.error_budget / 2.0;
        let [low, high] = self.projection.window;
        // The star may move by a share of its own disc, and by what moves the longest shadow's tip a share of a pixel.
        let within_penumbra = budget * query.star.sin_from_origin() / STEEPEST;
        let nearest_pixel = self.seen.near / self.seen.view.focal;
        let longest_shadow = self.terrain.relief() / LOWEST_STAR;
        Coverage {
            cells: vec![self.cell()],
            pixels: ((high - low) * self.projection.pixels_per_tangent).element_product(),
            details: query.casters.iter().map(|caster| self.detail(caster, budget)).collect(),
            turn_tolerance: within_penumbra + LAG_PIXELS * LOWEST_STAR * nearest_pixel / longest_shadow,
            margins: None,
        }
    }

    /// Its pixels have every size, from the camera's feet to the horizon.
    fn pixel_length(&self, _: &Viewpoint) -> f64 {
        f64::INFINITY
    }

    fn can_slide(&self) -> bool {
        false
    }

    fn body_axes(&self) -> Option<DMat3> {
        Some(self.light_from_body)
    }

    fn shadow_drift(&self, movement: &Movement) -> f64 {
        let Movement { now, then, .. } = *movement;
        let Some(old_axes) = movement.old_surface.body_axes() else { return f64::INFINITY };
        if now.is_receiver() {
            // Its own shadows move only by `turn_since`.
            return 0.0;
        }
        let (passes, depth) = self.ray_of(now, self.light_from_body);
        let (passed, old_depth) = self.ray_of(then, old_axes);
        let turn = toward_star(self.light_from_body).distance(toward_star(old_axes));
        // Its shadow lands up to about as far from the projection's centre as it is, or as the globe is.
        let lever = depth.abs().min(self.projection.centre.length() + self.extent.bound);
        passes.distance(passed) + (depth - old_depth).abs() * now.at.star_sin + turn * lever + now.reshaped(then)
    }

    fn base_from_light(&self) -> [DVec4; 3] {
        let centre = self.light_from_body * self.projection.centre;
        let axes = self.light_from_body * self.projection.axes;
        [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.extend(-axis.dot(centre)))
    }

    fn blend(&self) -> Option<Blend> {
        None
    }

    fn origin(&self, _: &Fit) -> DVec3 {
        let Projection { centre, axes, near, .. } = self.projection;
        self.light_from_body * (centre + axes.z_axis * near)
    }

    fn job(&self, origin: DVec3, list: &mut PaintList) -> Job {
        Job {
            surface: SURFACE_TERRAIN,
            surface_from_light: rows((self.light_from_body * self.projection.axes).transpose(), DVec3::ZERO),
            terrain: list.push_terrain(&self.terrain, self.light_from_body, origin).first,
            near: self.projection.near as f32,
            ..Zeroable::zeroed()
        }
    }

    fn bin(&self, binner: &mut Binner, slice: PlainSlice) {
        let bounds = TerrainBounds::new(&self.terrain, self.light_from_body, &self.projection, binner);
        binner.run(&bounds, slice);
    }

    fn unreached_painter(&self) -> Painter {
        if self.shades_itself { Painter::OwnTerrain } else { Painter::Lit }
    }

    /// The projection's picture, a little past the nearest ground.
    fn quads(&self, fit: &Fit) -> [Option<[DVec3; 4]>; 2] {
        let Projection { centre, near, .. } = self.projection;
        let depth = near.max(2.0 * self.terrain.distance(centre).min(centre.length() / 2.0));
        [Some(fit.corners().map(|base| self.light_from_body * (centre + self.projection.ray(base) * depth))), None]
    }
}
