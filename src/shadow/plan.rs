//! What the controller hands over for one frame, as plain data.

use super::{
    body::Part,
    cache::{allocator::Layout, entry::SliceKey},
    cull::pairs::Pair,
    frame::MAX_STARS,
    lookup::{ReceiverUniform, SliceMap, TableEntry},
    paint::list::PaintList,
    shade::Shade,
    slice::Slice,
    tier::kinds::Tier,
    valid_frame::ValidFrame,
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
    /// For each slice.
    pub(crate) maps: Vec<SliceMap>,
    /// For each shade, its camera and its receiver. Searching these touches far less memory than the shades have.
    receivers: Vec<(usize, u64)>,
    pub(crate) layout: Layout,
    pub(crate) work: PaintList,
    pub(crate) time: f64,
    pub(crate) cameras: usize,
}

impl Plan {
    pub(crate) fn new(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// Empties it for a new frame. Its slices stay, since those that sleep are carried over.
    pub(crate) fn start(&mut self, frame: &ValidFrame) {
        self.shades.clear();
        self.pairs.clear();
        self.work.clear();
        self.stars.clear();
        self.stars.extend(frame.stars.iter().map(|&star| frame.bodies[star].id));
        self.time = frame.time;
        self.cameras = frame.views.len();
        self.stats = Stats { bytes_total: Layout::bytes_of(self.layout.tile_count()), ..Stats::default() };
    }

    pub(crate) fn add_pairs(&mut self, SliceKey { star, receiver, .. }: SliceKey, casters: impl Iterator<Item = u64>) {
        let casters = casters.filter(|&caster| caster != receiver);
        let first = self.pairs.len();
        self.pairs.extend(casters.map(|caster| Pair { star, receiver, caster }));
        // With bodies in the order of their ids, this leaves nothing for the last sort to do.
        self.pairs[first..].sort_unstable_by_key(|pair| pair.caster);
    }

    /// Makes it hold this many slices. New ones are blank.
    pub(crate) fn resize_slices(&mut self, count: usize) {
        self.slices.resize_with(count, Slice::blank);
        self.maps.resize_with(count, SliceMap::default);
    }

    pub(crate) fn swap_slices(&mut self, one: usize, other: usize) {
        self.slices.swap(one, other);
        self.maps.swap(one, other);
    }

    /// Puts it in order.
    pub(crate) fn finish(&mut self) {
        self.pairs.sort_unstable();
        self.pairs.dedup();
        self.shades.sort_unstable_by_key(Shade::key);
        self.receivers.clear();
        for shade in &self.shades {
            self.receivers.push((shade.camera, shade.receiver));
            self.stats.worst_error = self.stats.worst_error.max(shade.error);
        }
    }

    /// The indices of the shades of one part of a receiver.
    fn shade_indices(&self, camera: usize, receiver: u64, part: Part) -> std::ops::Range<usize> {
        let as_number = |(camera, receiver): (usize, u64)| -> u128 { (camera as u128) << 64 | u128::from(receiver) };
        let first = self.receivers.partition_point(|&other| as_number(other) < as_number((camera, receiver)));
        let count = self.receivers[first..].iter().take_while(|&&other| other == (camera, receiver)).count();
        let own = self.shades.get(first..first + count).unwrap_or_default();
        first + own.partition_point(|shade| shade.part < part)..first + own.partition_point(|shade| shade.part <= part)
    }

    /// The shades of one part of a receiver: one for each star that is hidden from some of it.
    pub fn shades_of(&self, camera: usize, receiver: u64, part: Part) -> &[Shade] {
        self.shades.get(self.shade_indices(camera, receiver, part)).unwrap_or_default()
    }

    /// The dearest tier that any star gives one part of a receiver.
    pub fn tier(&self, camera: usize, receiver: u64, part: Part) -> Tier {
        self.shades_of(camera, receiver, part).iter().map(|shade| shade.tier).max().unwrap_or(Tier::Lit)
    }

    /// The slices that one part of a receiver reads: one for each star whose light on it needs texels.
    pub fn slices_of(&self, camera: usize, receiver: u64, part: Part) -> Vec<&Slice> {
        self.shades_of(camera, receiver, part).iter().filter_map(|shade| Some(&self.slices[shade.slice?])).collect()
    }

    /// Rectangles of a camera's picture, as left, top, right and bottom, outside which one part of a receiver is fully
    /// lit. `None` means that it may be shaded anywhere.
    pub fn rectangles(&self, camera: usize, receiver: u64, part: Part) -> Option<Vec<[u32; 4]>> {
        let mut found: Vec<[u32; 4]> = Vec::new();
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
        (entries != [0; MAX_STARS]).then(|| ReceiverUniform::new(entries.map(|entry| self.entry_from(entry, origin))))
    }

    /// Every receiver's light, for a WGSL `array<AntumbraSlice>` in a storage buffer that instanced draws index.
    ///
    /// Entry 0 is full light, and entry n + 1 is the n-th of [`Plan::shades`]. Positions count from
    /// each receiver's centre.
    pub fn table(&self) -> Vec<TableEntry> {
        (0..=self.shades.len() as u32).map(|entry| self.entry(entry)).collect()
    }

    /// One entry of [`Plan::table`], to put among an instance's attributes. Past the table's end it is full light.
    pub fn entry(&self, entry: u32) -> TableEntry {
        self.entry_from(entry, [0.0; 3])
    }

    fn entry_from(&self, entry: u32, origin: [f64; 3]) -> TableEntry {
        let shade = entry.checked_sub(1).and_then(|index| self.shades.get(index as usize));
        shade.map_or(TableEntry::LIT, |shade| shade.lookup.uniform(&self.maps, origin.into()))
    }

    /// For each star by its number, the entry of [`Plan::table`] that lights one part of a receiver.
    pub fn entries(&self, camera: usize, receiver: u64, part: Part) -> [u32; MAX_STARS] {
        let mut entries = [0; MAX_STARS];
        for index in self.shade_indices(camera, receiver, part) {
            if let Some(number) = self.stars.iter().position(|&star| star == self.shades[index].star) {
                entries[number] = index as u32 + 1;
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
    /// Pairs that those tests, and the tests of bodies that did not move as they said, went through.
    pub pairs_tested: u64,
    /// Slices that are drawn.
    pub slices_drawn: u32,
    /// Slices that are due, and wait for a frame with texels to spare.
    pub slices_waiting: u32,
    /// Slices that are coarse for [`Settings::paint_limit`](crate::Settings::paint_limit). Later frames sharpen them.
    pub slices_coarse: u32,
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
