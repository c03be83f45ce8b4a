//! Flattens a slice's quadtree into texels, which `antumbra_page` in `shaders/lookup.wgsl` walks.
//!
//! The walk starts in the *root grid*, at the first corner of the slice's rectangle. That is fine enough for most
//! pixels to find their tile there at once. The other tiles of the rectangle are *slots*: first the pages' tiles, and
//! then those that hold the further grids and the pairs.
//!
//! | Channel | Of an entry |
//! |---|---|
//! | R, G | The texel that it points at, from the rectangle's corner, less `OFFSET_BIAS` |
//! | B | Its kind, `LIT_ABOVE`, and the exponent of the f32 that scales root cells to its page |
//! | A | A grid's side, the depth that parts a pair, or a tile's ceiling |

use std::collections::HashMap;

use glam::{DVec2, I64Vec2, UVec2};

use super::{
    paging::Pages,
    seating::Seat,
    tree::{Node, Page},
};
use crate::shadow::cache::allocator::TILE;

pub(crate) const ENTRY_TILE: u32 = 0;
pub(crate) const ENTRY_DARK: u32 = 1 << 9;
pub(crate) const ENTRY_GRID: u32 = 2 << 9;
pub(crate) const ENTRY_PAIR: u32 = 3 << 9;
/// For a tile or the dark: whether what lies above its ceiling is fully lit.
pub(crate) const LIT_ABOVE: u32 = 1 << 8;
/// A 16-bit float holds the whole numbers from -2048 to 2048, so a rectangle may be twice this many texels a side.
pub(crate) const OFFSET_BIAS: u32 = 2048;
/// The lowest 16-bit float.
const BOTTOM: f32 = -65504.0;
/// A further grid spans at most this many levels, which fill one tile.
const MOST_GRID_LEVELS: i32 = TILE.ilog2() as i32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Entry {
    slot: u32,
    /// Within that slot.
    texel: UVec2,
    code: u32,
    /// The bits of A.
    value: u32,
}

impl Entry {
    const LIT: Self = Self { slot: 0, texel: UVec2::ZERO, code: ENTRY_DARK | LIT_ABOVE, value: BOTTOM.to_bits() };
}

/// The layers of one page from the star down, each with its ceiling.
#[derive(Default)]
struct Stack<'a>(Vec<(f32, &'a Node)>);

impl<'a> Stack<'a> {
    fn push(&mut self, ceiling: f32, node: &'a Node) {
        match (node, self.0.last()) {
            (Node::Unread | Node::AsAbove, _) | (Node::Lit, Some((_, Node::Lit))) => {}
            (Node::Dark, Some((_, Node::Dark))) => {}
            (Node::Layers(layers), _) => layers.iter().for_each(|own| self.push(own.ceiling.min(ceiling), &own.node)),
            _ => self.0.push((ceiling, node)),
        }
    }

    fn quarter(&self, number: usize) -> Self {
        let mut stack = Self(Vec::with_capacity(self.0.len()));
        for &(ceiling, node) in &self.0 {
            stack.push(ceiling, if let Node::Quarters(quarters) = node { &quarters[number] } else { node });
        }
        stack
    }

    fn is_divided(&self) -> bool {
        self.0.iter().any(|(_, node)| matches!(node, Node::Quarters(_)))
    }
}

/// How many more levels a node has, up to `most`.
fn height(node: &Node, most: i32) -> i32 {
    match node {
        Node::Quarters(quarters) if most > 0 => quarters.iter().map(|node| 1 + height(node, most - 1)).max(),
        Node::Layers(layers) => layers.iter().map(|layer| height(&layer.node, most)).max(),
        _ => None,
    }
    .unwrap_or(0)
}

/// The pages of one level in a rectangle, row by row.
struct Grid {
    level: i32,
    first: I64Vec2,
    size: UVec2,
    entries: Vec<Entry>,
}

impl Grid {
    fn new(level: i32, first: I64Vec2, size: UVec2) -> Self {
        Self { level, first, size, entries: vec![Entry::LIT; size.element_product() as usize] }
    }

    /// The first of its columns and rows that a page covers, and those past the last.
    fn span(&self, page: Page) -> [UVec2; 2] {
        let cell = |corner: I64Vec2| -> UVec2 {
            ((corner << (self.level - page.level)) - self.first).clamp(I64Vec2::ZERO, self.size.into()).as_uvec2()
        };
        [cell(page.at), cell(page.at + 1)]
    }
}

/// Where the root grid lies over the quadtree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RootCells {
    pub level: i32,
    /// The least and the greatest corner, in cells.
    pub corners: [DVec2; 2],
}

pub(crate) struct Directory {
    root: Grid,
    /// How many slots the pages' tiles take.
    pub tiles: u32,
    /// The slots after those.
    blocks: Vec<[Entry; (TILE * TILE) as usize]>,
    /// For each size of grid, the block that is being filled and how many it holds.
    open_blocks: HashMap<UVec2, (usize, u32)>,
    /// Pairs are shared, since one often spans many cells of a grid.
    pairs: HashMap<[Entry; 2], (u32, UVec2)>,
    /// A page's first layer is lit above its ceiling, if that is lower than this.
    top: f32,
}

impl Directory {
    pub fn new(pages: &Pages) -> Self {
        let (roots, tiles) = (&pages.roots, pages.tiles.len() as u32);
        let (mut low, mut high, mut deepest) = (DVec2::INFINITY, DVec2::NEG_INFINITY, None);
        for (node, page) in roots.iter().zip(Page::roots()) {
            node.for_each_shaded(page, &mut |page: Page| {
                let [least, most] = page.corners();
                (low, high, deepest) = (low.min(least), high.max(most), deepest.max(Some(page.level)));
            });
        }
        if deepest.is_none() {
            (low, high) = (DVec2::ZERO, DVec2::ONE);
        }
        // The root grid takes about a ninth as many tiles as the pages do.
        let most_cells = f64::from(tiles.isqrt().div_ceil(3).clamp(1, 16) * TILE);
        let cells = |level: i32| -> [DVec2; 2] {
            let scale = f64::from(level).exp2();
            [(low * scale).floor(), (high * scale).ceil()]
        };
        let is_small_enough =
            |&level: &i32| -> bool { (cells(level)[1] - cells(level)[0]).max_element() <= most_cells };
        let level = (0..=deepest.unwrap_or(0)).rfind(is_small_enough).unwrap_or(0);
        let [first, last] = cells(level);

        let mut root = Grid::new(level, first.as_i64vec2(), (last - first).as_uvec2());
        let mut directory = Self {
            root: Grid::new(level, root.first, UVec2::ZERO),
            tiles,
            blocks: Vec::new(),
            open_blocks: HashMap::new(),
            pairs: HashMap::new(),
            // A globe has air above a low caster's layer. A mesh has no face above its first.
            top: if pages.hull.is_some() { f32::NEG_INFINITY } else { 1.0 },
        };
        for (node, page) in roots.iter().zip(Page::roots()) {
            let mut stack = Stack::default();
            stack.push(f32::INFINITY, node);
            directory.fill(&mut root, &stack, page);
        }
        Self { root, ..directory }
    }

    /// Writes the entries of a grid that lie within a page.
    fn fill(&mut self, grid: &mut Grid, stack: &Stack, page: Page) {
        let [low, high] = grid.span(page);
        if low.cmpeq(high).any() {
            return;
        }
        if stack.is_divided() && page.level < grid.level {
            for (number, quarter) in page.quarters().into_iter().enumerate() {
                self.fill(grid, &stack.quarter(number), quarter);
            }
            return;
        }
        let entry = match stack.0.first() {
            _ if stack.is_divided() => self.further_grid(stack, page),
            Some(&(ceiling, _)) if ceiling < self.top => {
                self.undivided(&[&[(self.top, &Node::Lit)], &stack.0[..]].concat())
            }
            _ => self.undivided(&stack.0),
        };
        for row in low.y..high.y {
            grid.entries[(row * grid.size.x + low.x) as usize..(row * grid.size.x + high.x) as usize].fill(entry);
        }
    }

    fn further_grid(&mut self, stack: &Stack, page: Page) -> Entry {
        let levels = stack.0.iter().map(|(_, node)| height(node, MOST_GRID_LEVELS)).max().unwrap_or(1);
        let side = 1 << levels;
        let mut grid = Grid::new(page.level + levels, page.at << levels, UVec2::splat(side));
        self.fill(&mut grid, stack, page);
        let (slot, texel) = self.store(&grid.entries, grid.size);
        Entry { slot, texel, code: ENTRY_GRID | self.exponent(page), value: (side as f32).to_bits() }
    }

    /// The entry for layers that are each a constant or a tile.
    fn undivided(&mut self, layers: &[(f32, &Node)]) -> Entry {
        match *layers {
            [(_, Node::Dark)] => Entry { code: ENTRY_DARK, ..Entry::LIT },
            [(_, Node::Tile(leaf))] => Entry {
                slot: leaf.index,
                texel: UVec2::ZERO,
                code: ENTRY_TILE | self.exponent(leaf.page),
                value: leaf.ceiling.to_bits(),
            },
            [] | [_] => Entry::LIT,
            [(_, Node::Lit), (ceiling, Node::Dark)] => Entry { value: ceiling.to_bits(), ..Entry::LIT },
            [(_, Node::Lit), _] => {
                let tile = self.undivided(&layers[1..]);
                Entry { code: tile.code | LIT_ABOVE, ..tile }
            }
            _ => {
                let middle = layers.len().div_ceil(2);
                let pair = [self.undivided(&layers[..middle]), self.undivided(&layers[middle..])];
                let known = self.pairs.get(&pair).copied();
                let (slot, texel) = known.unwrap_or_else(|| self.store(&pair, UVec2::new(2, 1)));
                self.pairs.insert(pair, (slot, texel));
                Entry { slot, texel, code: ENTRY_PAIR, value: layers[middle].0.to_bits() }
            }
        }
    }

    /// The biased exponent of the f32 that scales root cells to a page's widths.
    fn exponent(&self, page: Page) -> u32 {
        (127 + page.level - self.root.level) as u32
    }

    /// Puts a rectangle of entries into a block. Returns its slot, and its first texel there.
    fn store(&mut self, entries: &[Entry], size: UVec2) -> (u32, UVec2) {
        let places = UVec2::splat(TILE) / size;
        let (block, held) = self.open_blocks.entry(size).or_insert((0, u32::MAX));
        if *held >= places.element_product() {
            (*block, *held) = (self.blocks.len(), 0);
            self.blocks.push([Entry::LIT; _]);
        }
        let first = UVec2::new(*held % places.x, *held / places.x) * size;
        *held += 1;
        for (row, y) in entries.chunks(size.x as usize).zip(first.y..) {
            self.blocks[*block][(y * TILE + first.x) as usize..][..row.len()].copy_from_slice(row);
        }
        (self.tiles + *block as u32, first)
    }

    pub fn root_cells(&self) -> RootCells {
        let first = self.root.first.as_dvec2();
        RootCells { level: self.root.level, corners: [first, first + self.root.size.as_dvec2()] }
    }

    pub fn root_tiles(&self) -> UVec2 {
        (self.root.size + (TILE - 1)) / TILE
    }

    /// The tiles that its rectangle needs.
    pub fn tile_count(&self) -> u32 {
        self.root_tiles().element_product() + self.slots()
    }

    pub fn slots(&self) -> u32 {
        self.tiles + self.blocks.len() as u32
    }

    pub fn fits(&self, rectangle: UVec2) -> bool {
        self.root_tiles().cmple(rectangle).all() && self.tile_count() <= rectangle.element_product()
    }

    /// Calls `write` with the place and the texels of each of its own tiles. There is one of `seats` for each slot.
    pub fn for_each_tile(&self, seats: &[Seat], mut write: impl FnMut(UVec2, &mut dyn Iterator<Item = [f32; 4]>)) {
        let encode = |entry: &Entry| -> [f32; 4] {
            let place = seats.get(entry.slot as usize).map_or(UVec2::ZERO, |seat| seat.place);
            let target = (place * TILE + entry.texel).as_vec2() - OFFSET_BIAS as f32;
            [target.x, target.y, entry.code as f32, f32::from_bits(entry.value)]
        };
        let Grid { size, entries, .. } = &self.root;
        let root = self.root_tiles();
        for place in (0..root.element_product()).map(|tile| UVec2::new(tile % root.x, tile / root.x)) {
            let cell = |texel: u32| -> UVec2 { (place * TILE + UVec2::new(texel % TILE, texel / TILE)).min(size - 1) };
            write(place, &mut (0..TILE * TILE).map(cell).map(|at| encode(&entries[(at.y * size.x + at.x) as usize])));
        }
        for (block, seat) in self.blocks.iter().zip(&seats[self.tiles as usize..]) {
            write(seat.place, &mut block.iter().map(encode));
        }
    }
}
