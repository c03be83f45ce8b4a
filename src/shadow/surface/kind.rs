//! What the controller asks of every kind of surface.

use glam::{DMat3, DVec2, DVec3, DVec4};

use crate::shadow::{
    bin::binner::{Binner, PlainSlice},
    caster::Caster,
    cull::cone::Sphere,
    fit::{
        coverage::{Coverage, Query},
        matrix::Fit,
    },
    geometry::{extent::Extent, viewpoint::Viewpoint},
    near,
    pages::paging::{Grain, Pages},
    paint::{list::PaintList, painter::Painter, structs::Job},
};

/// How a lookup chooses between a texel's two depths, for a position p in the light frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Blend {
    /// The blend from the first to the second is linear · (p, 1) + square.x · |p|² + square.y · (pole · p)². On a
    /// mesh that value over w is no blend but a depth, which chooses one of the two.
    pub linear: DVec4,
    pub square: DVec2,
    pub pole: DVec3,
}

/// One caster now and at an earlier time.
pub(crate) struct Movement<'a> {
    pub now: &'a Caster,
    pub then: &'a Caster,
    pub star: Sphere,
    pub old_star: Sphere,
    pub old_surface: &'a dyn SurfaceKind,
    /// `SurfaceDrift::shape` over that time.
    pub surface_drift: f64,
    /// How far the slice has followed the shadows meanwhile, in base coordinates.
    pub slid: DVec2,
}

/// All positions are in the receiver's light frame.
pub(crate) trait SurfaceKind {
    fn extent(&self) -> Extent;

    /// About how far a point is from it, and never farther than it is.
    fn distance(&self, point: DVec3) -> f64;

    // 1. Which cells must the slice cover, and how finely? Asked by `fit`.

    fn cover(&self, query: &Query) -> Coverage;

    /// Whether it can be cut into pages.
    fn has_pages(&self) -> bool {
        false
    }

    /// Cuts it into pages that hold a coverage, and the room about it that the query's slack asks for.
    fn pages(&self, _query: &Query, _coverage: &Coverage, _grain: Grain) -> Option<Pages> {
        None
    }

    /// About the radius of a caster's penumbra on it. A near caster's ends far short of the receiver's centre, even
    /// under a star as low as 3°.
    fn shadow_radius(&self, caster: &Caster) -> f64 {
        let longest = 20.0 * (self.distance(caster.centre()) + caster.bound());
        caster.at.shadow_radius(DVec3::ZERO).min(caster.bound() + longest * caster.at.cone.sin)
    }

    /// About the length of a pixel on it.
    fn pixel_length(&self, view: &Viewpoint) -> f64 {
        self.distance(view.eye) / view.focal
    }

    /// The least and the greatest z of its lit points within `radius` of a base point. `None` if it has none there.
    fn depths_within(&self, _base: DVec2, _radius: f64) -> Option<[f64; 2]> {
        Some([-self.extent().bound, self.extent().bound])
    }

    // 2. How much error has motion added, and can the matrix absorb it? Asked by `cache`.

    /// The base coordinates of the middle of a caster's shadow, if a shadow keeps its shape in them as it moves.
    fn shadow_centre(&self, caster: &Caster, star: Sphere) -> Option<DVec2> {
        self.extent().shadow_centre(caster.centre(), star)
    }

    /// Whether the slice may follow its shadows by moving its matrix. Texels that hold the body's own shape may not.
    fn can_slide(&self) -> bool {
        true
    }

    /// For texels that turn with the body and not with the star: the turn from the body's axes.
    fn body_axes(&self) -> Option<DMat3> {
        None
    }

    /// Whether a caster may pass through it, where a step along the light moves the shadow too.
    fn is_touched_by(&self, caster: &Caster) -> bool {
        self.distance(caster.centre()) < near::TOUCHING * caster.bound()
    }

    /// The most by which a caster's height over it changes, within `radius` of the base point `from`, when the shadow
    /// slides by `slid` and the caster rises by `rise`.
    fn height_change(&self, _from: DVec2, _radius: f64, _slid: DVec2, rise: f64) -> f64 {
        rise.abs()
    }

    /// How far a shadow has moved over the texels. This is the rule for texels that are fixed in the light frame.
    fn shadow_drift(&self, movement: &Movement) -> f64 {
        let &Movement { now, then, star, old_star, old_surface, surface_drift, slid } = movement;
        let extent = self.extent();
        let star_growth = (star.sin_from_origin() - old_star.sin_from_origin()).abs();
        let of_surroundings = surface_drift + star_growth * (now.centre().length() + extent.bound);
        if let Some(drift) = now.horizon_drift(then, extent.bound).filter(|_| slid == DVec2::ZERO) {
            return surface_drift + drift;
        }
        let moved = now.centre() - then.centre();
        let reshaped = now.reshaped(then);
        // A step along the light moves a shadow's edges as far as rays lean from the Z axis.
        let lean = (star.radius + extent.bound) / star.centre.z;
        let lean = if self.is_touched_by(now) { lean.max(1.0) } else { lean };
        if slid == DVec2::ZERO {
            return of_surroundings + reshaped + moved.truncate().length() + moved.z.abs() * lean;
        }

        // A shadow that the slice follows keeps its shape, but for its distance from the caster and the
        // tilt of its rays.
        let (Some(centre), Some(old_centre)) =
            (self.shadow_centre(now, star), old_surface.shadow_centre(then, old_star))
        else {
            return f64::INFINITY;
        };
        let not_followed = (centre - old_centre).distance(slid);
        let risen = self.height_change(centre - slid, self.shadow_radius(now), slid, moved.z);
        let tilted = slid.length() * now.bound() / extent.source;
        let magnification = 1.0 / (1.0 - now.centre().z / extent.source);
        of_surroundings + not_followed + (reshaped + risen * lean + tilted) * magnification
    }

    // 3. Where are a texel's two points? Asked by `bin` and `paint` to write them, and by the lookup to read them.

    /// The rows of the map from a point (x, y, z, 1) to homogeneous base coordinates.
    fn base_from_light(&self) -> [DVec4; 3] {
        self.extent().base_from_light()
    }

    /// `None` if a texel's two points are one.
    fn blend(&self) -> Option<Blend>;

    /// The point that the painters count from. It is near the fit's finest texels.
    fn origin(&self, fit: &Fit) -> DVec3;

    /// A job with the fields that tell the painters where the points are, and 0 in the rest.
    fn job(&self, origin: DVec3, list: &mut PaintList) -> Job;

    /// For a slice without pages: calls `Binner::run` with bounds on those points.
    fn bin(&self, _binner: &mut Binner, _slice: PlainSlice) {}

    /// Half the width of a caster's penumbra on it, by which small casters become dust.
    fn dust_penumbra(&self, caster: &Caster) -> f64 {
        self.distance(caster.centre()) * caster.at.star_sin
    }

    /// The painter of tiles that no caster reaches.
    fn unreached_painter(&self) -> Painter {
        Painter::Lit
    }

    /// Where a visualizer should show the slice: the corners of one or two quadrilaterals, row by row.
    fn quads(&self, fit: &Fit) -> [Option<[DVec3; 4]>; 2];
}
