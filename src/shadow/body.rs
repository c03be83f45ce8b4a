//! What the host says about each thing in its world.

use glam::{DMat3, DQuat, DVec3};

use super::{
    error::{Error, first_problem},
    fit::detail::LOWEST_STAR,
    geometry::spheroid::Spheroid,
    limb::LimbDarkening,
    refraction::Refraction,
    rings::Rings,
    terrain::Terrain,
};
use crate::outline::{Mesh, Sheet};

/// A star, globe or ship at one moment.
///
/// ```
/// use antumbra::{Body, Shape};
///
/// let mut moon = Body::new(7, [384_400.0, 0.0, 0.0], Shape::sphere(1737.4));
/// moon.velocity = [0.0, 1.02, 0.0];
/// moon.max_acceleration = 3e-6;
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Body {
    /// The host's own number for it: unique, and the same in every frame.
    pub id: u64,
    /// Its centre. The host may shift its origin between frames.
    pub position: [f64; 3],
    /// Length per second. A body that moves otherwise than it says is tested in every frame, which only costs time.
    pub velocity: [f64; 3],
    /// A bound on its acceleration, in length per second squared.
    pub max_acceleration: f64,
    /// The quaternion (x, y, z, w) that turns its own axes into the world's. Its own +Z is its pole.
    pub orientation: [f64; 4],
    /// Its solid part.
    pub shape: Shape,
    /// Rings in its XY plane.
    pub rings: Option<Rings>,
    /// Makes it a light, with the radius of its shape.
    pub star: Option<Star>,
    /// When false, neither it nor its rings block any light.
    pub casts_shadow: bool,
    /// When false it is always lit. A globe's slice does not hold its night, so a thing on a globe needs its own light.
    pub receives_shadow: bool,
    /// Makes a mesh cast on its own faces, as one union with all other shadows. It is off at first, since a host that
    /// has shadow maps draws that shadow already.
    pub shades_itself: bool,
    /// Says that every camera draws this globe as opaque, so that what lies behind it needs no texels. It is off at
    /// first.
    pub hides_view: bool,
    /// It shades only receivers whose `receiver_mask` shares a bit with this. At first, every bit is set.
    pub caster_mask: u32,
    /// Clear the bits of the casters that the host's own shadow maps draw on it.
    pub receiver_mask: u32,
    /// Added to an ellipsoid's radii when it casts, for air that is opaque to grazing light.
    pub shadow_height: f64,
    /// How the air of an ellipsoid bends light into its shadow.
    pub refraction: Option<Refraction>,
    /// The share of red, green and blue light that its globe reflects onto other things, as a matt surface. It is 0 at
    /// first. See [`Shines`](crate::Shines).
    pub albedo: [f64; 3],
    /// The same for the particles of its rings.
    pub ring_albedo: [f64; 3],
    /// Set for one frame after a jump, to have it tested at once. A jump is also noticed without it.
    pub teleported: bool,
}

impl Body {
    /// A body at rest that casts and receives shadows, with the world's axes.
    pub fn new(id: u64, position: [f64; 3], shape: Shape) -> Self {
        Self {
            id,
            position,
            velocity: [0.0; 3],
            max_acceleration: 0.0,
            orientation: [0.0, 0.0, 0.0, 1.0],
            shape,
            rings: None,
            star: None,
            casts_shadow: true,
            receives_shadow: true,
            shades_itself: false,
            hides_view: false,
            caster_mask: u32::MAX,
            receiver_mask: u32::MAX,
            shadow_height: 0.0,
            refraction: None,
            albedo: [0.0; 3],
            ring_albedo: [0.0; 3],
            teleported: false,
        }
    }

    /// The same body, shining.
    #[must_use]
    pub fn with_star(self, star: Star) -> Self {
        Self { star: Some(star), ..self }
    }

    /// The same body, with rings.
    #[must_use]
    pub fn with_rings(self, rings: Rings) -> Self {
        Self { rings: Some(rings), ..self }
    }

    /// The radius of the sphere that holds it, its air and its rings.
    #[inline]
    pub fn bound(&self) -> f64 {
        self.rings.as_ref().map_or(self.shape_bound(), |rings| self.shape_bound().max(rings.outer()))
    }

    fn shape_bound(&self) -> f64 {
        match self.shape.0 {
            ShapeKind::Ellipsoid { heights, .. } => self.shape.bound() + heights[1].max(self.shadow_height).max(0.0),
            _ => self.shape.bound(),
        }
    }

    pub(crate) fn centre(&self) -> DVec3 {
        self.position.into()
    }

    /// Its orientation, at a length of 1.
    pub(crate) fn turn(&self) -> DQuat {
        let turn = DQuat::from_array(self.orientation);
        if (turn.length_squared() - 1.0).abs() < 4.0 * f64::EPSILON { turn } else { turn.normalize() }
    }

    pub(crate) fn world_from_body(&self) -> DMat3 {
        DMat3::from_quat(self.turn())
    }

    pub(crate) fn is_ellipsoid(&self) -> bool {
        matches!(self.shape.0, ShapeKind::Ellipsoid { .. })
    }

    /// Its globe, in the world's axes.
    pub(crate) fn spheroid(&self) -> Option<Spheroid> {
        let ShapeKind::Ellipsoid { radius, polar, .. } = self.shape.0 else { return None };
        Some(Spheroid { radius, polar, pole: self.world_from_body().z_axis })
    }

    pub(crate) fn reflects(&self) -> bool {
        self.albedo != [0.0; 3] || self.ring_albedo != [0.0; 3]
    }

    /// Whether any part of it blocks light.
    pub fn casts(&self) -> bool {
        let solid = !matches!(self.shape.0, ShapeKind::Point | ShapeKind::Receiver(_));
        self.casts_shadow && (solid || self.rings.is_some()) && !self.is_distant()
    }

    /// Its parts that may be shaded.
    pub(crate) fn parts(&self) -> &'static [Part] {
        let has_air = self.shape.air_over_terrain().is_some();
        match (self.rings.is_some(), has_air) {
            (false, false) => &[Part::Solid],
            (true, false) => &[Part::Solid, Part::Rings],
            (false, true) => &[Part::Solid, Part::Air],
            (true, true) => &[Part::Solid, Part::Rings, Part::Air],
        }
    }

    /// The terrain that casts on a point this far from its centre. From outside, air that blocks or
    /// bends light hides it.
    pub(crate) fn casting_terrain(&self, distance: f64) -> Option<&Terrain> {
        self.shape
            .as_terrain()
            .filter(|_| (self.shadow_height == 0.0 && self.refraction.is_none()) || distance < self.shape_bound())
    }

    pub(crate) fn is_distant(&self) -> bool {
        matches!(self.shape.0, ShapeKind::Distant(_))
    }

    /// The index of the star with an id.
    pub(crate) fn star_among(bodies: &[Self], id: u64) -> Result<usize, Error> {
        let index = bodies.iter().position(|body| body.id == id && body.star.is_some());
        index.ok_or(Error::Body { id, problem: "no star has this id" })
    }

    /// Whether their masks let it shade a receiver.
    pub(crate) fn may_shade(&self, receiver: &Body) -> bool {
        self.caster_mask & receiver.receiver_mask != 0
    }

    /// Whether it is a mesh whose shadow on itself is to be drawn. A convex one has none, unless a wide star sinks
    /// partly under its faces' own planes.
    #[inline]
    pub(crate) fn shades_own_hull(&self, star: &Body) -> bool {
        let ShapeKind::Mesh(mesh, _) = &self.shape.0 else { return false };
        let star_is_wide = || (star.shape.bound() / LOWEST_STAR).powi(2) > star.seen_from(self, None).length_squared();
        self.shades_itself && self.casts_shadow && self.may_shade(self) && (!mesh.is_convex() || star_is_wide())
    }

    /// Its mesh and its scale, if it is a mesh and no more.
    pub(crate) fn plain_mesh(&self) -> Option<(&Mesh, f64)> {
        if let (ShapeKind::Mesh(mesh, scale), None) = (&self.shape.0, &self.rings) {
            Some((mesh, *scale))
        } else {
            None
        }
    }

    /// Whether it takes shadows. Stars and points do not.
    pub fn receives(&self) -> bool {
        self.receives_shadow && self.star.is_none() && self.bound() > 0.0
    }

    /// Where it is seen from `observer`, relative to it. Draw a star there, and it is covered where shadows fall.
    ///
    /// Light that arrives now passed it earlier. In the observer's frame that one rule gives both a caster's light
    /// time and a star's aberration. The time counts between surfaces, so that bodies that touch stay together.
    /// A distant star is seen at a distance of about 1.
    pub fn apparent_position(&self, observer: &Body, light_speed: Option<f64>) -> [f64; 3] {
        self.seen_from(observer, light_speed).into()
    }

    #[inline]
    pub(crate) fn seen_from(&self, observer: &Body, light_speed: Option<f64>) -> DVec3 {
        if self.is_distant() {
            return self.centre().normalize() + DVec3::from(observer.velocity) / light_speed.unwrap_or(f64::INFINITY);
        }
        let offset = self.centre() - observer.centre();
        let Some(speed) = light_speed else { return offset };
        let gap = (offset.length() - self.shape.bound() - observer.shape.bound()).max(0.0);
        offset - (DVec3::from(self.velocity) - DVec3::from(observer.velocity)) * (gap / speed)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let length = |value: f64| -> bool { (0.0..LONGEST).contains(&value) };
        let vector = |value: [f64; 3]| -> bool { DVec3::from(value).abs().cmplt(DVec3::splat(LONGEST)).all() };
        let sized = match self.shape.0 {
            ShapeKind::Point => true,
            ShapeKind::Ellipsoid { radius, polar, heights: [low, high], .. } => {
                radius > 0.0 && polar > 0.0 && radius.min(polar) + low > 0.0 && low <= high && high < LONGEST
            }
            _ => self.shape.bound() > 0.0,
        };
        let turn = DQuat::from_array(self.orientation).length_squared();
        let shines = |star: &Star| -> bool { self.shape.bound() > 0.0 && star.limb_darkening.is_valid() };
        let aimed = match self.shape.0 {
            ShapeKind::Distant(angle) => (1e-9..1.0).contains(&angle) && self.centre().length_squared().is_normal(),
            _ => true,
        };
        first_problem([
            (aimed, "a distant star needs a direction, and an angular radius from 1e-9 to 1 radian"),
            (self.star.is_some() || !self.is_distant(), "only a star may be distant"),
            (vector(self.position), "its position must be finite"),
            (vector(self.velocity), "its velocity must be finite"),
            (length(self.max_acceleration), "its max_acceleration must be finite and not negative"),
            (turn.is_normal(), "its orientation must be a finite quaternion other than zero"),
            (sized && length(self.shape.bound()), "its shape needs a finite size above 0, and heights in order"),
            (length(self.shadow_height), "its shadow_height must be finite and not negative"),
            (
                self.albedo.into_iter().chain(self.ring_albedo).all(length),
                "its albedos must be finite and not negative",
            ),
            (self.star.as_ref().is_none_or(shines), "a star needs a size, and limb darkening from 0 to 1"),
        ])
        .map_err(|problem| Error::Body { id: self.id, problem })
    }
}

/// Lengths stay below this, so that their products are finite.
const LONGEST: f64 = 1e30;

/// The solid part of a body.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(pub(crate) ShapeKind);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ShapeKind {
    Point,
    Ellipsoid { radius: f64, polar: f64, heights: [f64; 2], terrain: Option<Terrain> },
    Mesh(Mesh, f64),
    Sheet(Sheet, f64),
    Receiver(f64),
    Distant(f64),
}

impl Shape {
    /// Nothing solid.
    pub fn point() -> Self {
        Self(ShapeKind::Point)
    }

    /// A round globe.
    pub fn sphere(radius: f64) -> Self {
        Self::ellipsoid(radius, radius)
    }

    /// A globe that is flattened, or drawn out, along its own Z axis.
    pub fn ellipsoid(radius: f64, polar_radius: f64) -> Self {
        Self::globe(radius, polar_radius, [0.0; 2])
    }

    /// An ellipsoid that receives shadows at all `heights` from its lowest ground to the top of its air.
    pub fn globe(radius: f64, polar_radius: f64, heights: [f64; 2]) -> Self {
        Self(ShapeKind::Ellipsoid { radius, polar: polar_radius, heights, terrain: None })
    }

    /// A globe with mountains, and with `air` of this height above them. Look its ground up as [`Part::Solid`], at
    /// points of that ground which the camera sees, and its air as [`Part::Air`].
    pub fn terrain(terrain: &Terrain, air: f64) -> Self {
        let ([radius, polar], [lowest, highest]) = (terrain.radii(), terrain.heights());
        let heights = [lowest.min(0.0), highest.max(0.0) + air];
        Self(ShapeKind::Ellipsoid { radius, polar, heights, terrain: Some(terrain.clone()) })
    }

    /// The terrain that it was made of.
    pub fn as_terrain(&self) -> Option<&Terrain> {
        if let ShapeKind::Ellipsoid { terrain, .. } = &self.0 { terrain.as_ref() } else { None }
    }

    /// For a mesh or a sheet: how many lengths of a ray lie before its first face, and that face's normal on the ray's
    /// side. The ray is in the body's own axes.
    pub fn first_face(&self, start: [f64; 3], ray: [f64; 3]) -> Option<(f64, [f64; 3])> {
        let (bvh, scale) = match &self.0 {
            ShapeKind::Mesh(mesh, scale) => (mesh.bvh(), *scale),
            ShapeKind::Sheet(sheet, scale) => (sheet.bvh(), *scale),
            _ => return None,
        };
        let [start, ray] = [start, ray].map(|vector| DVec3::from(vector) / scale);
        let (along, normal) =
            bvh.hits(start, ray, f64::MIN_POSITIVE..f64::INFINITY).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((along, (normal.normalize() * -ray.dot(normal).signum()).into()))
    }

    /// Makes what a mesh's shadows need at close range: see [`Mesh::warm_up`]. Other shapes need nothing.
    pub fn warm_up(&self) {
        if let ShapeKind::Mesh(mesh, _) = &self.0 {
            mesh.warm_up();
        }
    }

    /// The heights between which there is air above all of a terrain, if there is any.
    pub(crate) fn air_over_terrain(&self) -> Option<[f64; 2]> {
        let ShapeKind::Ellipsoid { heights: [_, top], terrain: Some(terrain), .. } = &self.0 else { return None };
        let highest_ground = terrain.heights()[1].max(0.0);
        (*top > highest_ground).then_some([highest_ground, *top])
    }

    /// Whether it can hide the star from its own surface.
    pub(crate) fn can_shade_itself(&self) -> bool {
        match &self.0 {
            ShapeKind::Mesh(..) => true,
            ShapeKind::Ellipsoid { terrain, .. } => terrain.is_some(),
            ShapeKind::Sheet(..) | ShapeKind::Point | ShapeKind::Receiver(_) | ShapeKind::Distant(_) => false,
        }
    }

    /// A mesh, `scale` long per unit. It receives shadows throughout the sphere that holds it.
    pub fn mesh(mesh: &Mesh, scale: f64) -> Self {
        Self(ShapeKind::Mesh(mesh.clone(), scale))
    }

    /// A flat sheet whose cells are `cell` wide.
    pub fn sheet(sheet: &Sheet, cell: f64) -> Self {
        Self(ShapeKind::Sheet(sheet.clone(), cell))
    }

    /// A ship that casts nothing, and receives shadows throughout a sphere.
    ///
    /// A caster that reaches into that sphere needs to know where the faces are: for that, use [`Shape::mesh`].
    pub fn receiver(radius: f64) -> Self {
        Self(ShapeKind::Receiver(radius))
    }

    /// A star that is only a direction, with an angular radius in radians. The Sun's is 0.00465.
    ///
    /// Its body's position is the direction toward it, at any length, and its velocity does not count. While that
    /// direction turns, casters are tested in every frame.
    pub fn distant(angular_radius: f64) -> Self {
        Self(ShapeKind::Distant(angular_radius))
    }

    /// The radius of the sphere that holds it, without its heights. For a distant star, that at a distance of 1.
    #[inline]
    pub fn bound(&self) -> f64 {
        match &self.0 {
            ShapeKind::Point => 0.0,
            ShapeKind::Distant(angle) => angle.sin(),
            ShapeKind::Ellipsoid { radius, polar, .. } => radius.max(*polar),
            ShapeKind::Mesh(mesh, scale) => mesh.bound() * scale,
            ShapeKind::Sheet(sheet, scale) => sheet.bound() * scale,
            ShapeKind::Receiver(radius) => *radius,
        }
    }
}

/// What shadows need to know of a star. Its colour and brightness are the host's business.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Star {
    /// How its disc dims toward the rim.
    pub limb_darkening: LimbDarkening,
}

impl Star {
    /// A star with this law. The default is the Sun's.
    pub fn new(limb_darkening: LimbDarkening) -> Self {
        Self { limb_darkening }
    }
}

/// The parts of a body that get separate slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Part {
    /// Its globe, mesh or sheet.
    Solid,
    /// Its rings.
    Rings,
    /// The air over a terrain. That over a smooth globe belongs to [`Part::Solid`].
    Air,
}
