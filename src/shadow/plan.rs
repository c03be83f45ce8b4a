//! What the controller hands over for one frame, as plain data.

use glam::{DVec2, DVec3};

use super::{
    body::Part,
    cache::{
        allocator::{Layout, TILE},
        entry::{CachedSlice, SliceKey},
        redraw::Redraw,
    },
    cull::pairs::Pair,
    fit::surface::{Geometry, VOLUME_PLANES},
    frame::MAX_STARS,
    lookup::{Lookup, ReceiverUniform},
    paint::list::PaintList,
};

/// The slices of one frame, and the work that brings the atlas up to date.
#[derive(Default)]
#[non_exhaustive]
pub struct Plan {
    /// Every live slice, sorted by camera, receiver, part and star.
    pub slices: Vec<Slice>,
    /// The pairs that pass the caster test now, for the receivers in view, in sorted order.
    pub pairs: Vec<Pair>,
    /// The ids of the stars, by the numbers that shaders know them by.
    pub stars: Vec<u64>,
    /// What the frame cost.
    pub stats: Stats,
    pub(crate) layout: Layout,
    pub(crate) work: PaintList,
}

impl Plan {
    /// The slices of one part of a receiver: one for each star that is hidden from some of it.
    pub fn slices_of(&self, camera: usize, receiver: u64, part: Part) -> &[Slice] {
        let key = |slice: &Slice| -> (usize, u64, Part) { (slice.camera, slice.receiver, slice.part) };
        let start = self.slices.partition_point(|slice| key(slice) < (camera, receiver, part));
        let count = self.slices[start..].iter().take_while(|slice| key(slice) == (camera, receiver, part)).count();
        &self.slices[start..start + count]
    }

    /// What a shader needs to light one part of a receiver, for positions from its centre in the world's axes.
    ///
    /// `None` means that nothing in view shades it: skip the lookup, or use [`ReceiverUniform::LIT`].
    pub fn receiver(&self, camera: usize, receiver: u64, part: Part) -> Option<ReceiverUniform> {
        self.receiver_from(camera, receiver, part, [0.0; 3])
    }

    /// The same as [`Plan::receiver`], for positions from `origin`, which is given from the receiver's centre.
    ///
    /// In f32, a position from a planet's centre is good to half a metre. On the ground, count from the camera.
    pub fn receiver_from(&self, camera: usize, receiver: u64, part: Part, origin: [f64; 3]) -> Option<ReceiverUniform> {
        let slices = self.slices_of(camera, receiver, part);
        let lookups = std::array::from_fn::<_, MAX_STARS, _>(|number| {
            slices.iter().find(|slice| self.stars.get(number) == Some(&slice.star)).map(|slice| &slice.lookup)
        });
        (!slices.is_empty()).then(|| ReceiverUniform::new(lookups, origin.into()))
    }
}

/// A rectangle of the atlas that holds one star's light on one part of a receiver, for one camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// The camera's place in the frame.
    pub camera: usize,
    /// The receiver's id.
    pub receiver: u64,
    /// Which part of the receiver.
    pub part: Part,
    /// The star's id.
    pub star: u64,
    /// The ids of the casters drawn into it. A receiver's own id stands for its other part.
    pub casters: Vec<u64>,
    /// The layer of the texture array.
    pub layer: u32,
    /// Its first texel.
    pub origin: [u32; 2],
    /// Its width and height in texels.
    pub size: [u32; 2],
    /// Where to show it: one quadrilateral, or two for a volume. The corners go row by row like the texels, and
    /// count from the receiver's centre in the world's axes.
    pub planes: Vec<[[f64; 3]; 4]>,
    /// Rectangles of the camera's picture, as left, top, right and bottom, outside which the receiver is fully lit.
    /// They may overlap. A host can leave the lookup out of what it draws there.
    pub rectangles: Vec<[u32; 4]>,
    /// Whether its light is the same at both depths, so that `antumbra_light_flat` reads it as well.
    pub flat: bool,
    /// Its texels along a side as a share of those it needs: below 1 when the atlas or a layer is too small.
    pub resolution: f64,
    /// Whether it is drawn in this frame.
    pub redrawn: bool,
    /// Why it was last drawn.
    pub reason: Redraw,
    /// The time of the frame in which it was last drawn.
    pub drawn_at: f64,
    pub(crate) lookup: Lookup,
}

impl Slice {
    pub(crate) fn describe(key: SliceKey, live: &CachedSlice, layout: Layout, resolution: f64) -> Option<Self> {
        let (fit, rect, drawn) = (live.fit.as_ref()?, live.rect?, live.drawn.as_ref()?);
        let (surface, light_from_world) = (&drawn.lineup.surface, live.lineup.light_from_world);
        let bases = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| fit.base(corner));
        let plane = |z: f64| -> [[f64; 3]; 4] {
            bases.map(|base| DVec3::into(light_from_world.transpose() * surface.point(base, z)))
        };
        let planes = match surface.kind {
            Geometry::Volume => vec![plane(VOLUME_PLANES * surface.bound), plane(-VOLUME_PLANES * surface.bound)],
            _ => vec![plane(surface.bound)],
        };
        let lookup = Lookup::new(surface, light_from_world, fit, rect, layout);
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
            flat: lookup.is_flat(),
            resolution: (rect.size.as_dvec2() / live.wanted(resolution)?).min_element(),
            redrawn: live.redraw.is_some(),
            reason: drawn.reason,
            drawn_at: drawn.time,
            lookup,
        })
    }
}

/// Counts for one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Receivers whose periodic caster test ran.
    pub receivers_tested: u32,
    /// Pairs that those tests, and the tests of bodies that strayed, went through.
    pub pairs_tested: u64,
    /// Slices that are drawn.
    pub slices_drawn: u32,
    /// Texels that are written.
    pub texels_drawn: u64,
    /// The memory of the live slices.
    pub bytes_used: u64,
    /// The memory of the atlas.
    pub bytes_total: u64,
    /// Whether slices have lost resolution for lack of room.
    pub atlas_full: bool,
}
