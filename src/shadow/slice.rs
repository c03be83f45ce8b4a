//! A live slice, as the host sees it.

use glam::DVec3;

use super::{
    body::Part,
    cache::{
        allocator::TILE,
        entry::{CachedSlice, SliceKey},
        redraw::Redraw,
    },
    fit::surface::{Geometry, VOLUME_PLANES},
};

/// A rectangle of the atlas that holds one star's light on one part of a receiver, for one camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// The camera's place in the frame.
    pub camera: usize,
    /// The receiver's id. A shared slice has that of its first member.
    pub receiver: u64,
    /// Which part of the receiver.
    pub part: Part,
    /// The star's id.
    pub star: u64,
    /// The ids of the casters drawn into it. A receiver's own id stands for its other part, or its terrain.
    pub casters: Vec<u64>,
    /// The layer of the texture array.
    pub layer: u32,
    /// Its first texel.
    pub origin: [u32; 2],
    /// Its width and height in texels.
    pub size: [u32; 2],
    /// Where to show it: one quadrilateral, or two for a volume without a skin. The corners go row by row like the texels, and
    /// count from the receiver's centre in the world's axes.
    pub planes: Vec<[[f64; 3]; 4]>,
    /// Rectangles of the camera's picture, as left, top, right and bottom, outside which the receiver is fully lit.
    /// They may overlap. A host can leave the lookup out of what it draws there.
    pub rectangles: Vec<[u32; 4]>,
    /// Whether its light is the same at both depths, so that `antumbra_light_flat` reads it as well.
    pub flat: bool,
    /// Whether its texels lie on the receiver's mesh, because a caster is near. Their A is then a depth, and not blue.
    pub skinned: bool,
    /// Its texels along a side as a share of those it needs: below 1 when the atlas or a layer is too small.
    pub resolution: f64,
    /// Whether it is drawn in this frame.
    pub redrawn: bool,
    /// Why it was last drawn.
    pub reason: Redraw,
    /// The time of the frame in which it was last drawn.
    pub drawn_at: f64,
}

impl Slice {
    pub(crate) fn describe(key: SliceKey, live: &CachedSlice, resolution: f64) -> Option<Self> {
        let (fit, rect, drawn) = (live.fit.as_ref()?, live.rect?, live.drawn.as_ref()?);
        let (surface, light_from_world) = (&drawn.lineup.surface, live.lineup.light_from_world);
        let bases = fit.corners();
        let plane = |z: f64| -> [[f64; 3]; 4] {
            bases.map(|base| DVec3::into(light_from_world.transpose() * surface.point(base, z)))
        };
        let on_ground = live.overlook.as_ref().zip(live.lineup.ground.as_deref()).map(|((overlook, _), ground)| {
            let depth = overlook.near.max(2.0 * ground.0.distance(overlook.centre).min(overlook.centre.length() / 2.0));
            bases.map(|base| {
                DVec3::into(light_from_world.transpose() * ground.1 * (overlook.centre + overlook.ray(base) * depth))
            })
        });
        let planes = match surface.kind {
            _ if let Some(plane) = on_ground => vec![plane],
            Geometry::Volume if drawn.lineup.skin.is_some() => vec![plane(fit.depth)],
            Geometry::Volume => vec![plane(VOLUME_PLANES * surface.bound), plane(-VOLUME_PLANES * surface.bound)],
            _ => vec![plane(surface.bound)],
        };

        Some(Self {
            camera: key.camera,
            receiver: key.receiver,
            part: key.part,
            star: key.star,
            casters: drawn.lineup.caster_ids(),
            layer: rect.layer,
            origin: (rect.origin * TILE).into(),
            size: (rect.size * TILE).into(),
            planes,
            rectangles: live.coverage.rectangles(&live.view),
            flat: drawn.lineup.is_flat(),
            skinned: drawn.lineup.skin.is_some(),
            resolution: (rect.size.as_dvec2() / live.wanted(resolution)?).min_element(),
            redrawn: live.redraw.is_some(),
            reason: drawn.reason,
            drawn_at: drawn.time,
        })
    }
}
