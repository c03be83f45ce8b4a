//! Gives each tile of a slice its casters, and the cheapest painter for them.

use glam::{DVec3, UVec2};

use super::{
    grid::{Block, Bounds, TileGrid, plain_tile},
    tile::{SharedTriangles, TileBuilder},
    writer::{CasterHandle, CasterWriter},
};
use crate::shadow::{
    caster::{
        Caster,
        dust::{self, DustPoint, Swarm},
        round::RoundCaster,
    },
    fit::detail::Detail,
    geometry::{column::Column, extent::Extent, patch::Patch},
    pages::paging::PageTile,
    paint::{
        chords::Crossings,
        content::{Content, content_of_all},
        painter::Painter,
        structs::{KIND_HORIZON, Tile},
    },
    tier::round::SMALL_STAR,
};

/// A caster that may reach a block.
#[derive(Clone)]
pub(crate) struct Candidate<'a> {
    /// Among the slice's casters.
    pub index: usize,
    pub caster: &'a Caster,
    pub handle: CasterHandle,
}

/// What the binner asks of a surface.
pub(crate) trait BlockBounds {
    /// The space that a block's texels lie in. It may be `None` for more than one tile, where that is dear to find;
    /// `quick_test` must then do the culling. `candidates` reach the block's parent.
    fn bounds(&self, grid: &TileGrid, block: Block, candidates: &[Candidate]) -> Option<Bounds>;

    /// Tells by its index whether a caster may reach a block, without the block's bounds.
    fn quick_test(&self, _grid: &TileGrid, _block: Block) -> impl Fn(usize) -> bool {
        |_| true
    }

    /// The `KIND_` bits that a painter needs to find the points of its texels. Most follow from the job alone.
    fn own_kinds(&self) -> u32 {
        0
    }
}

/// One drawing of one slice.
pub(crate) struct Binner<'a> {
    pub writer: CasterWriter<'a>,
    pub extent: Extent,
    pub casters: &'a [Caster],
    /// How closely each caster's shadow must be drawn.
    pub details: &'a [Detail],
    /// For each caster, as from `dust::choose_layers`.
    pub dust_layers: &'a [Option<i32>],
    /// The column and the row of each tile that a caster reaches, and its content if that is known. The receiver's own
    /// shadow does not count.
    pub reached: Vec<(UVec2, Option<Content>)>,
    /// The casters that are listed one by one, in order.
    listed: Vec<Candidate<'a>>,
    dust: Vec<DustPoint>,
    triangles: SharedTriangles,
    /// The receiver, if it shades itself. It joins every tile that another caster reaches.
    own: Option<Candidate<'a>>,
}

/// A slice without pages: its texels, and the column and the row of its first tile in the atlas.
#[derive(Clone, Copy)]
pub(crate) struct PlainSlice<'a> {
    pub grid: TileGrid,
    pub corner: UVec2,
    /// Row by row, the tiles that are painted already.
    pub contents: &'a [Option<Content>],
}

impl<'a> Binner<'a> {
    /// Lists the casters whose indices pass `is_used`.
    pub fn new(
        mut writer: CasterWriter<'a>,
        extent: Extent,
        casters: &'a [Caster],
        details: &'a [Detail],
        dust_layers: &'a [Option<i32>],
        is_used: impl Fn(usize) -> bool,
    ) -> Self {
        let mut swarm = Swarm::default();
        let mut listed = Vec::new();
        let mut own = None;
        for (index, caster) in casters.iter().enumerate().filter(|&(index, _)| is_used(index)) {
            let detail = details[index];
            if let Some(layer) = dust_layers[index] {
                swarm.add(layer, caster, caster.kind().dust_outline(&caster.at, detail, &mut writer));
                continue;
            }
            let candidate = Candidate { index, caster, handle: caster.kind().list(&caster.at, detail, &mut writer) };
            if caster.is_receiver() {
                own = Some(candidate);
            } else {
                listed.push(candidate);
            }
        }
        let dust = swarm.points();
        Self {
            writer,
            extent,
            casters,
            details,
            dust_layers,
            reached: Vec::new(),
            listed,
            dust,
            triangles: SharedTriangles::new(),
            own,
        }
    }

    /// Lists every tile that the casters reach.
    pub fn run(&mut self, surface: &impl BlockBounds, slice: PlainSlice) {
        let whole = Block { at: UVec2::ZERO, size: slice.grid.size };
        let mut stack = std::mem::take(&mut self.listed);
        let dust = std::mem::take(&mut self.dust);
        self.descend(surface, slice, whole, &mut stack, 0, &dust);
    }

    /// Halves a block down to its tiles. `stack[from..]` and `dust` are what reaches its parent.
    fn descend(
        &mut self,
        surface: &impl BlockBounds,
        slice: PlainSlice,
        block: Block,
        stack: &mut Vec<Candidate<'a>>,
        from: usize,
        dust: &[DustPoint],
    ) {
        let start = stack.len();
        let bounds = surface.bounds(&slice.grid, block, &stack[from..]);
        let column = bounds.map(|bounds| Column::new(&bounds.patch, self.writer.star));
        let may_reach = surface.quick_test(&slice.grid, block);
        for slot in from..start {
            let Candidate { index, caster, ref handle } = stack[slot];
            let handle = match bounds.as_ref().zip(column.as_ref()) {
                _ if !may_reach(index) => None,
                Some((bounds, _)) if !caster.touches(&bounds.patch, 0.0) => None,
                Some((_, column)) => handle.trimmed(caster.bound(), column),
                None => Some(handle.clone()),
            };
            stack.extend(handle.map(|handle| Candidate { index, caster, handle }));
        }
        let reaches = |point: &DustPoint| -> bool { column.as_ref().is_none_or(|column| point.reaches(column)) };
        let dust: Vec<DustPoint> = dust.iter().copied().filter(reaches).collect();

        if stack.len() == start && dust.is_empty() {
            return;
        }
        if !block.is_one_tile() {
            for half in block.halves() {
                self.descend(surface, slice, half, stack, start, &dust);
            }
        } else if let Some(bounds) = bounds {
            let content =
                dust.is_empty().then(|| content_of_all(stack[start..].iter().map(|one| one.caster.content())));
            if content.is_some()
                && slice.contents.get((block.at.y * slice.grid.size.x + block.at.x) as usize) == Some(&content)
            {
                self.reached.push((block.at, content));
                return stack.truncate(start);
            }
            stack.extend(self.own.clone());
            let mut tile = plain_tile(slice.corner, block.at);
            let painter = self.fill_tile(&mut tile, bounds, surface.own_kinds(), None, &stack[start..], &dust);
            if tile.casters.count > 0 {
                self.writer.list.push_tile(painter, tile);
                self.reached.push((block.at, content));
            }
        }
        stack.truncate(start);
    }

    /// Lists the tile of a page. `triangles` is a caster that holds those which the page has found for itself.
    pub fn push_page(&mut self, mut tile: Tile, page: &PageTile, triangles: Option<u32>, own_kinds: u32) {
        let column = Column::new(&page.bounds.patch, self.writer.star);
        let trimmed = |index: &usize| -> Option<Candidate<'a>> {
            let listed = &self.listed[self.listed.binary_search_by_key(index, |listed| listed.index).ok()?];
            Some(Candidate { handle: listed.handle.trimmed(listed.caster.bound(), &column)?, ..*listed })
        };
        let candidates: Vec<Candidate> = page.casters.iter().filter_map(trimmed).collect();
        let dust: Vec<DustPoint> = self.dust.iter().copied().filter(|point| point.reaches(&column)).collect();
        let painter = self.fill_tile(&mut tile, page.bounds, own_kinds, triangles, &candidates, &dust);
        self.writer.list.push_tile(painter, tile);
    }

    /// Gives a tile its casters and its chords, and returns its painter. `first` is a caster that is listed already,
    /// and for which the tile has chords.
    fn fill_tile(
        &mut self,
        target: &mut Tile,
        bounds: Bounds,
        own_kinds: u32,
        first: Option<u32>,
        candidates: &[Candidate],
        dust: &[DustPoint],
    ) -> Painter {
        let small_star = self.writer.star.sin_from_origin() < SMALL_STAR;
        let mut tile = TileBuilder {
            list: self.writer.list,
            triangles: &mut self.triangles,
            origin: self.writer.origin,
            star: self.writer.star,
            bounds,
            casters: first.into_iter().collect(),
            kinds: own_kinds,
            crossings: Crossings::NONE,
            penumbra_pixels: 0.0,
        };
        if first.is_some() {
            tile.crossings.add_any();
            tile.penumbra_pixels = target.chords.into();
        }
        let lowest = bounds.patch.centre.z - bounds.patch.reach(DVec3::Z);
        // A terrain's texels tell how large its pixels are here, unless round casters alone left its bounds loose.
        let follows_pixels = own_kinds == KIND_HORIZON && candidates.iter().any(|one| one.handle.slabs.is_some());
        let least_pixel = if follows_pixels { tile.texel_sides().min_element() } else { 0.0 };
        for Candidate { index, caster, handle } in candidates {
            if tile.list.casters[handle.index as usize].kind != KIND_HORIZON {
                let widest = 2.0 * (caster.centre().z + caster.bound() - lowest) * caster.at.star_sin;
                tile.penumbra_pixels = tile.penumbra_pixels.max(widest / self.details[*index].pixel.max(least_pixel));
            }
            caster.kind().add_to_tile(&caster.at, handle, self.details[*index], &mut tile);
        }
        // The painters look for dust at the end of a tile's casters.
        dust::add_to_tile(dust, &mut tile);
        let chords = tile.chords();
        target.chord_direction = chords.direction.as_vec2().into();
        target.chords = if dust.is_empty() { chords.count } else { dust::CHORDS };

        let mut painter = Painter::of_kinds(tile.kinds);
        if small_star && dust.is_empty() && own_kinds == 0 && !tile.casters.is_empty() {
            if let [Candidate { handle: CasterHandle { limb: Some(limb), .. }, .. }] = candidates {
                painter = Painter::Limb;
                tile.casters = vec![*limb];
            } else if self.extent.bound < SMALL_STAR * self.extent.source
                && candidates.iter().all(|one| one.caster.centre().z - one.caster.bound() > bounds.top)
                && !tile.list.is_nearly_full()
                && let Some(edges) = tile.push_few_edges()
            {
                target.casters = edges;
                return Painter::Edges;
            } else if painter == Painter::Ellipsoids && are_disjoint_spheres(candidates, &bounds.patch, self.extent) {
                painter = if candidates.len() == 1 { Painter::Sphere } else { Painter::DisjointSpheres };
            }
        }
        target.casters = tile.list.push_indices(&tile.casters);
        painter
    }
}

fn are_disjoint_spheres(candidates: &[Candidate], patch: &Patch, extent: Extent) -> bool {
    let is_sphere =
        |candidate: &Candidate| -> bool { candidate.caster.as_round().is_some_and(RoundCaster::is_plain_sphere) };
    let clears_earlier_ones = |last: usize| -> bool {
        candidates[..last].iter().all(|other| stay_apart(other.caster, candidates[last].caster, patch, extent))
    };
    candidates.iter().all(is_sphere) && (1..candidates.len()).all(clears_earlier_ones)
}

/// Whether two casters' discs stay apart on the sky, from a patch and from all the surface on the star's side of it.
///
/// From a point, a caster that is `a` aside and `d` ahead lies at the tangent a / d. Times both depths, the offset
/// between two casters is a₁d₂ − a₂d₁, which is linear in the point.
fn stay_apart(one: &Caster, other: &Caster, patch: &Patch, extent: Extent) -> bool {
    let lowest = patch.centre - DVec3::Z * patch.reach(DVec3::Z);
    let a = one.centre() - lowest;
    let b = other.centre() - lowest;
    // How far the point may be from `lowest`.
    let rise = extent.bound - lowest.z;
    let aside = patch.radius() + patch.half_thickness() + rise * extent.bound / extent.source;
    let least_offset = (a * b.z - b * a.z).length() - aside * (a.z - b.z).abs() - rise * (a - b).truncate().length();
    // The margin of 5% covers angles up to a tenth of a radian.
    let angles_are_small =
        10.0 * one.bound() < a.z - rise && 10.0 * other.bound() < b.z - rise && 20.0 * extent.bound < extent.source;
    angles_are_small && least_offset > 1.05 * (one.bound() * b.z + other.bound() * a.z)
}
