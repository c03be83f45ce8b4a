//! What the controller hands over for one frame, as plain data.

use std::sync::OnceLock;

use super::{
    body::Part,
    cache::{allocator::Layout, entry::SliceKey, redraw::Redraw},
    cull::pairs::Pair,
    fit::lineup::Lineup,
    frame::MAX_STARS,
    lookup::{ReceiverUniform, TableEntry},
    paint::list::PaintList,
    shade::Shade,
    slice::Slice,
    tier::kinds::Tier,
};

/// The light on every receiver in one frame, and the work that brings the atlas up to date.
///
/// It is `Send` and `Clone`, so the controller may run on another thread than the atlas.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Plan {
    /// Every shaded part of a receiver in view, sorted by camera, receiver, part and star. All others are lit.
    pub shades: Vec<Shade>,
    /// Every live slice, in the same order. Receivers in the cheaper tiers have none.
    pub slices: Vec<Slice>,
    /// The pairs that pass the caster test now, for the receivers in view, in sorted order.
    pub pairs: Vec<Pair>,
    /// The ids of the stars, by the numbers that shaders know them by.
    pub stars: Vec<u64>,
    /// What the frame cost.
    pub stats: Stats,
    pub(crate) layout: Layout,
    pub(crate) work: PaintList,
    pub(crate) time: f64,
    /// Of each camera's picture.
    pub(crate) sizes: Vec<[u32; 2]>,
    /// What [`Controller::cull_and_bound`](crate::Controller::cull_and_bound) found, in order.
    pub(crate) bounds: Vec<(SliceKey, Vec<[u32; 4]>)>,
    /// A slice for each shade, made when it is first asked for.
    pub(crate) stand_ins: OnceLock<Vec<Slice>>,
}

/// The run of sorted items that belong to one part of a receiver.
fn run_of<T>(items: &[T], key: impl Fn(&T) -> SliceKey, wanted: (usize, u64, Part)) -> std::ops::Range<usize> {
    let owner = |item: &T| -> (usize, u64, Part) {
        let SliceKey { camera, receiver, part, .. } = key(item);
        (camera, receiver, part)
    };
    let start = items.partition_point(|item| owner(item) < wanted);
    start..start + items[start..].iter().take_while(|item| owner(item) == wanted).count()
}

impl Plan {
    pub(crate) fn add_pairs(&mut self, SliceKey { star, receiver, .. }: SliceKey, lineup: &Lineup) {
        let others = lineup.casters.iter().filter(|caster| caster.id != receiver);
        self.pairs.extend(others.map(|caster| Pair { star, receiver, caster: caster.id }));
    }

    /// The shades of one part of a receiver: one for each star that is hidden from some of it.
    pub fn shades_of(&self, camera: usize, receiver: u64, part: Part) -> &[Shade] {
        &self.shades[run_of(&self.shades, Shade::key, (camera, receiver, part))]
    }

    /// The dearest tier that any star gives one part of a receiver.
    pub fn tier(&self, camera: usize, receiver: u64, part: Part) -> Tier {
        self.shades_of(camera, receiver, part).iter().map(|shade| shade.tier).max().unwrap_or(Tier::Lit)
    }

    /// The slices of one part of a receiver: one for each star that is hidden from some of it.
    ///
    /// Where it needs no texels, a slice of size 0 stands in, whose one rectangle is the whole picture.
    pub fn slices_of(&self, camera: usize, receiver: u64, part: Part) -> &[Slice] {
        let slices = self.stand_ins.get_or_init(|| self.shades.iter().map(|shade| self.stand_in(shade)).collect());
        &slices[run_of(&self.shades, Shade::key, (camera, receiver, part))]
    }

    fn stand_in(&self, shade: &Shade) -> Slice {
        let &Shade { camera, receiver, part, star, flat, .. } = shade;
        if let Some(slice) = shade.slice {
            return Slice { receiver, part, flat, ..self.slices[slice].clone() };
        }
        let first = self.pairs.partition_point(|pair| (pair.star, pair.receiver) < (star, receiver));
        let own = self.pairs[first..].iter().take_while(|pair| (pair.star, pair.receiver) == (star, receiver));
        let [width, height] = self.sizes[camera];
        Slice {
            camera,
            receiver,
            part,
            star,
            casters: own.map(|pair| pair.caster).collect(),
            layer: 0,
            origin: [0; 2],
            size: [0; 2],
            planes: vec![[[0.0; 3]; 4]],
            rectangles: vec![[0, 0, width, height]],
            flat,
            skinned: false,
            resolution: 1.0,
            redrawn: false,
            reason: Redraw::New,
            drawn_at: self.time,
        }
    }

    /// Rectangles of a camera's picture, as left, top, right and bottom, outside which one part of a receiver is fully
    /// lit. `None` means that it may be shaded anywhere.
    pub fn rectangles(&self, camera: usize, receiver: u64, part: Part) -> Option<Vec<[u32; 4]>> {
        let bounds = &self.bounds[run_of(&self.bounds, |bound| bound.0, (camera, receiver, part))];
        let mut found: Vec<[u32; 4]> = bounds.iter().flat_map(|bound| &bound.1).copied().collect();
        for shade in self.shades_of(camera, receiver, part) {
            found.extend(&self.slices[shade.slice?].rectangles);
        }
        Some(found)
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
        let entries = self.entries(camera, receiver, part);
        let lookups = entries.map(|entry| Some(&self.shades[entry.checked_sub(1)? as usize].lookup));
        (entries != [0; MAX_STARS]).then(|| ReceiverUniform::new(lookups, origin.into()))
    }

    /// Every receiver's light, for a WGSL `array<AntumbraSlice>` in a storage buffer that instanced draws index.
    ///
    /// Entry 0 is full light, and entry n + 1 is the n-th of [`Plan::shades`]. Positions count from each receiver's centre.
    pub fn table(&self) -> Vec<TableEntry> {
        (0..=self.shades.len() as u32).map(|entry| self.entry(entry)).collect()
    }

    /// One entry of [`Plan::table`], to put among an instance's attributes. Past the table's end it is full light.
    pub fn entry(&self, entry: u32) -> TableEntry {
        let shade = entry.checked_sub(1).and_then(|place| self.shades.get(place as usize));
        shade.map_or(TableEntry::LIT, |shade| shade.lookup.uniform(glam::DVec3::ZERO))
    }

    /// For each star by its number, the entry of [`Plan::table`] that lights one part of a receiver.
    pub fn entries(&self, camera: usize, receiver: u64, part: Part) -> [u32; MAX_STARS] {
        let mut entries = [0; MAX_STARS];
        for place in run_of(&self.shades, Shade::key, (camera, receiver, part)) {
            if let Some(number) = self.stars.iter().position(|&star| star == self.shades[place].star) {
                entries[number] = place as u32 + 1;
            }
        }
        entries
    }
}

/// Counts for one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Receivers that a camera sees.
    pub receivers: u32,
    /// Receivers whose periodic caster test ran.
    pub receivers_tested: u32,
    /// Pairs that those tests, and the tests of bodies that strayed, went through.
    pub pairs_tested: u64,
    /// Slices that are drawn.
    pub slices_drawn: u32,
    /// Slices that are due, and wait for a frame with texels to spare.
    pub slices_waiting: u32,
    /// Texels that are written.
    pub texels_drawn: u64,
    /// The memory of the live slices.
    pub bytes_used: u64,
    /// The memory of the atlas.
    pub bytes_total: u64,
    /// Whether slices have lost resolution for lack of room.
    pub atlas_full: bool,
    /// The greatest [`Shade::error`].
    pub worst_error: f64,
}
