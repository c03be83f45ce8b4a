//! What a game puts on its entities.

use antumbra::{Body, OutlineError, Rings, Shape, Star};
use bevy::{math::DVec3, mesh::PrimitiveTopology, prelude::*};

/// Makes an entity a star, a caster or a receiver. The meshes of the entity and its descendants get its light.
///
/// Sizes are in world units, whatever the transform's scale. The entity's own +Z is its pole, as for Bevy's `uv` spheres.
/// Its default sphere has its pole on +Y: see [`Celestial::with_pole`].
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct Celestial {
    /// Its id, position and orientation come from the entity. So does its velocity, while that is zero here.
    pub body: Body,
    /// Whether its meshes stay in Bevy's shadow maps although the atlas draws its shadow. Then give its
    /// `caster_mask` no bit of the receivers in the cascades, or they get its shadow twice.
    pub in_shadow_maps: bool,
    pub(crate) distant: bool,
    /// From the body's own axes to the entity's.
    tilt: Quat,
}

impl Celestial {
    /// A body that casts and receives eclipses.
    pub fn new(shape: Shape) -> Self {
        Self { body: Body::new(0, [0.0; 3], shape), in_shadow_maps: false, distant: false, tilt: Quat::IDENTITY }
    }

    /// A star for a `DirectionalLight`, with an angular radius in radians. The Sun's is 0.00465.
    pub fn sun(angular_radius: f64) -> Self {
        Self { distant: true, ..Self::new(Shape::distant(angular_radius)).shining() }
    }

    /// A star at the entity's place, for a `PointLight` or a `DirectionalLight` on the same entity.
    pub fn star(radius: f64) -> Self {
        Self::globe(radius).shining()
    }

    /// A planet or a moon.
    pub fn globe(radius: f64) -> Self {
        Self::new(Shape::sphere(radius))
    }

    /// A ship that is eclipsed throughout a sphere. Its own shadows are left to Bevy's shadow maps.
    pub fn receiver(radius: f64) -> Self {
        let mut ship = Self::new(Shape::receiver(radius));
        ship.body.casts_shadow = false;
        ship
    }

    /// A ship or a rock that casts the outline of a list of triangles, `scale` long per unit.
    pub fn mesh(mesh: &Mesh, scale: f64) -> Result<Self, OutlineError> {
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|values| values.as_float3());
        let positions = positions
            .filter(|_| mesh.primitive_topology() == PrimitiveTopology::TriangleList)
            .ok_or(OutlineError::Empty)?;
        let indices: Vec<u32> = match mesh.indices() {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        Ok(Self::new(Shape::mesh(&antumbra::Mesh::new(positions, indices.as_chunks().0)?, scale)))
    }

    /// The same mesh, casting on its own faces too: exactly, and as one union with the eclipses.
    ///
    /// Leave `in_shadow_maps` off, or it gets that shadow twice.
    #[must_use]
    pub fn shading_itself(mut self) -> Self {
        self.body.shades_itself = true;
        self
    }

    /// The same body with rings in its XY plane, where Bevy's `Annulus` lies. Mark their mesh as a [`RingMesh`].
    #[must_use]
    pub fn with_rings(self, rings: Rings) -> Self {
        Self { body: self.body.with_rings(rings), ..self }
    }

    /// The same globe, reflecting starlight of this colour onto other bodies. Its rings reflect the same, unless
    /// `body.ring_albedo` is set afterwards.
    #[must_use]
    pub fn with_albedo(mut self, albedo: impl Into<LinearRgba>) -> Self {
        self.body.albedo = albedo.into().to_f32_array_no_alpha().map(f64::from);
        self.body.ring_albedo = self.body.albedo;
        self
    }

    /// The same globe with its pole along another of the entity's axes. That counts if it is flattened or has rings.
    #[must_use]
    pub fn with_pole(self, pole: Dir3) -> Self {
        Self { tilt: Quat::from_rotation_arc(Vec3::Z, *pole), ..self }
    }

    /// From the body's own axes to the world's.
    pub(crate) fn rotation(&self, transform: &GlobalTransform) -> Quat {
        Some(transform.rotation()).filter(|turn| turn.is_finite()).unwrap_or_default().normalize() * self.tilt
    }

    fn shining(self) -> Self {
        Self { body: self.body.with_star(Star::default()), ..self }
    }
}

/// Marks a descendant of a [`Celestial`] as its rings.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct RingMesh;

/// Where a body or a camera truly is, in a game that shifts its transforms to keep them near the origin.
///
/// It is in the world's axes and unit. Entities without one are placed by their transform, counted from the entity with
/// one that is nearest to the origin.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
pub struct Position(pub DVec3);
