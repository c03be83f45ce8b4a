//! Cuts the pages of a globe or a plane, where one matrix cannot hold all the scales of its shadows.
//!
//! Each ceiling among the cells gets a layer. A rover's ends just above it, and has fine tiles about its shadow, which
//! hold the light past *all* casters. The top layer has the air, and the ground beside those tiles.

use glam::{DMat2, DMat3, DVec2, DVec3};

use super::{
    paging::{Grain, PageTile, Pages},
    tree::{Layer, Leaf, Node, Page, round_up},
};
use crate::shadow::{
    bin::{
        binner::BlockBounds,
        grid::{Block, TileGrid},
    },
    fit::{
        cell::Cell,
        coverage::{Coverage, Query},
        detail::TEXEL_PIXELS,
        matrix::Fit,
        penumbra::penumbra_texel,
        region::Regions,
    },
    paint::content::{content_of, content_of_all},
};

/// The exponent of a directory's entry reaches this far, and f64 still places a page's texels.
const DEEPEST_LEVEL: i32 = 44;
/// Texels may be this much coarser than new cells ask for, since what those ask for wavers as a shadow slides.
const WAVER: f64 = 1.25;
/// Cells reach this far in new pages, which leaves them room to move.
const FILL: f64 = 0.8;
/// In texels. So far from the focus, f32 is good to a thousandth of one.
const FAR_FOCUS: f64 = 8192.0;
/// Normals within this angle lean alike. That holds all the air that can be seen from the ground.
const ALIKE: f64 = 0.5;

/// A cell in page coordinates.
struct Want {
    low: DVec2,
    high: DVec2,
    /// Of a step of 1 along each axis: its pixels, and its length across the light. `None` in an umbra.
    measures: Option<[(f64, f64); 2]>,
    penumbra_texel: f64,
    least_texels: f64,
    ceiling: f64,
}

impl Want {
    fn new(cell: &Cell, fit: &Fit) -> Self {
        let [low, high] = fit.bounds_of(cell);
        let base_from_page = DMat2::from_mat3(fit.square_from_base).inverse();
        let demand = cell.demand.as_ref();
        Self {
            low,
            high,
            measures: demand.map(|demand| [0, 1].map(|axis| demand.measure(base_from_page.col(axis)))),
            penumbra_texel: demand.map_or(f64::INFINITY, |demand| demand.penumbra_texel),
            least_texels: demand.map_or(0.0, |demand| demand.least_texels),
            ceiling: cell.ceiling,
        }
    }

    fn overlaps(&self, page: Page) -> bool {
        let [low, high] = page.corners();
        self.low.cmplt(high).all() && self.high.cmpgt(low).all()
    }

    /// The texel that it asks for, where the penumbras allow one of `penumbra_texel` across the light.
    fn texel(&self, penumbra_texel: f64) -> f64 {
        let along_axis = |&(pixels, across_light): &(f64, f64)| -> f64 {
            let exact = TEXEL_PIXELS / pixels + penumbra_texel.max(self.penumbra_texel) / across_light;
            // The pages are 2 wide, and the cells fill about half of that.
            exact.min(pixels.min(self.least_texels).recip())
        };
        self.measures.iter().flatten().map(along_axis).fold(f64::INFINITY, f64::min)
    }
}

/// How far the cells reach from the origin of page coordinates.
fn reach(fit: &Fit, cells: &[&Cell]) -> f64 {
    cells.iter().flat_map(|cell| fit.bounds_of(cell)).map(|corner| corner.abs().max_element()).fold(0.0, f64::max)
}

/// An affine map about the finest cell, in which all cells lie within the pages. If they all lean alike, that cell's
/// texels are square in it.
fn choose_fit(cells: &[&Cell], last: Option<Fit>) -> Option<Fit> {
    let (focus, finest) = Fit::finest(cells)?;
    let mut fit = Fit { square_from_base: DMat3::IDENTITY, focus, depth: 0.0, texels: DVec2::ZERO };
    if let Some(demand) = finest {
        // The painters count from the focus, and f32 must place the finest texels from there.
        let is_near = |last: &Fit| -> bool { last.focus.distance(focus) < FAR_FOCUS * demand.texel_along(DVec2::X) };
        if let Some(last) = last.filter(is_near).filter(|last| (0.25..1.0).contains(&reach(last, cells))) {
            return Some(last);
        }
        fit.depth = demand.point.z;
        let mut normals = cells.iter().filter_map(|cell| cell.demand.as_ref()?.normal);
        if let Some(normal) = demand.normal.filter(|normal| normals.all(|other| other.distance(*normal) < ALIKE)) {
            // A low star stretches texels along the ground's slope.
            let uphill = normal.truncate().normalize_or(DVec2::X);
            let [x, y] = [uphill, uphill.perp()].map(|axis| axis * demand.texel_along(axis));
            fit.square_from_base = DMat3::from_mat2(DMat2::from_cols(x, y).inverse());
        }
    }
    fit.square_from_base = DMat3::from_scale(DVec2::splat(FILL / reach(&fit, cells))) * fit.square_from_base;
    fit.square_from_base.is_finite().then_some(fit)
}

/// See `SurfaceKind::pages`. `None` without cells.
pub(crate) fn cut<S: Regions + BlockBounds>(
    surface: &S,
    query: &Query,
    coverage: &Coverage,
    grain: Grain,
) -> Option<Pages> {
    let roomy = surface.cover(query);
    let cells: Vec<&Cell> = coverage.cells.iter().chain(&roomy.cells).collect();
    let fit = choose_fit(&cells, grain.last_fit)?;
    let mut wants: Vec<Want> = cells.iter().map(|cell| Want::new(cell, &fit)).collect();
    wants.sort_by(|a, b| b.ceiling.total_cmp(&a.ceiling));
    let ceilings = query.casters.iter().map(|caster| surface.ceiling_share(caster)).collect();
    let mut cutter = Cutter { surface, query, fit, ceilings, grain, tiles: Vec::new() };

    let casters: Vec<usize> = (0..query.casters.len()).collect();
    let roots = Page::roots().map(|page| {
        let layer = |wants: &[Want]| -> Layer {
            let ceiling = wants[0].ceiling;
            let node = cutter.page(page, ceiling, &wants.iter().collect::<Vec<&Want>>(), &casters);
            Layer { ceiling: round_up(ceiling), node }
        };
        Node::Layers(wants.chunk_by(|a, b| a.ceiling == b.ceiling).map(layer).collect())
    });
    Some(Pages { fit, roots, tiles: cutter.tiles, hull: None, has_lost_triangles: false })
}

struct Cutter<'a, S> {
    surface: &'a S,
    query: &'a Query<'a>,
    fit: Fit,
    /// For each caster, as `Cell::ceiling`.
    ceilings: Vec<f64>,
    grain: Grain,
    tiles: Vec<PageTile>,
}

impl<S: Regions + BlockBounds> Cutter<'_, S> {
    /// One page of the layer with this ceiling. `wants` and `casters` reach its parent.
    fn page(&mut self, page: Page, ceiling: f64, wants: &[&Want], casters: &[usize]) -> Node {
        let Query { star, error_budget, .. } = *self.query;
        let Some(bounds) = self.surface.bounds(&TileGrid::of_page(&self.fit, page), Block::FIRST_TILE, &[]) else {
            return Node::Unread;
        };
        let reaches = |&index: &usize| -> bool { self.query.casters[index].reaches(&bounds.patch, star) };
        let casters: Vec<usize> = casters.iter().copied().filter(reaches).collect();
        // A higher layer has the shadows of the higher casters, and a lower one those of the lower.
        let own = casters.iter().filter(|&&index| self.ceilings[index] == ceiling);
        if own.count() == 0 {
            return Node::AsAbove;
        }
        let wants: Vec<&Want> = wants.iter().copied().filter(|want| want.overlaps(page)).collect();
        if wants.is_empty() || self.tiles.len() > self.grain.most_tiles {
            return Node::Unread;
        }

        let casters: Vec<usize> = casters.into_iter().filter(|&index| self.ceilings[index] >= ceiling).collect();
        let depth = bounds.top - bounds.patch.centre.z;
        let texel_of = |&index: &usize| -> f64 {
            let caster = &self.query.casters[index];
            let middle = bounds.patch.centre + DVec3::Z * (depth / 2.0);
            penumbra_texel(caster, caster.half_penumbra(middle, bounds.patch.radius() + depth), error_budget / 2.0)
        };
        let penumbra_texel = casters.iter().map(texel_of).fold(f64::INFINITY, f64::min);
        let wanted = wants.iter().map(|want| want.texel(penumbra_texel)).fold(f64::INFINITY, f64::min);
        if page.texel() > self.grain.coarseness * wanted && page.level < DEEPEST_LEVEL {
            return Node::of_quarters(page.quarters().map(|quarter| self.page(quarter, ceiling, &wants, &casters)));
        }
        let leaf = Leaf { index: self.tiles.len() as u32, page, ceiling: round_up(ceiling) };
        // The first depth lies under the layer's own casters, so that their shadows are whole on ground of any height.
        let own = casters.iter().filter(|&&index| self.ceilings[index] == ceiling);
        let upper = own.map(|&index| self.surface.underside_share(&self.query.casters[index])).fold(ceiling, f64::min);
        let Fit { square_from_base, focus, .. } = self.fit;
        let place = (square_from_base.to_cols_array().map(f64::to_bits), focus.to_array().map(f64::to_bits));
        let shadows = content_of_all(casters.iter().map(|&index| self.query.casters[index].content()));
        let content = content_of((page.level, page.at, leaf.ceiling.to_bits(), place, shadows));
        self.tiles.push(PageTile {
            leaf,
            ceiling: upper as f32,
            bounds,
            casters,
            penumbra_texel,
            on_mesh: None,
            content,
        });
        Node::Tile(leaf)
    }
}

/// Whether pages still hold these cells, and finely enough. `fit` is where they have slid to.
pub(crate) fn hold(pages: &Pages, fit: &Fit, cells: &[&Cell], coarseness: f64) -> bool {
    fn holds(pages: &Pages, node: &Node, page: Page, want: &Want, coarseness: f64) -> bool {
        match node {
            _ if !want.overlaps(page) => true,
            Node::AsAbove | Node::Lit | Node::Dark => true,
            Node::Unread => false,
            Node::Tile(leaf) => {
                page.texel() <= coarseness * want.texel(pages.tiles[leaf.index as usize].penumbra_texel)
            }
            Node::Quarters(quarters) => {
                quarters.iter().zip(page.quarters()).all(|(node, page)| holds(pages, node, page, want, coarseness))
            }
            Node::Layers(layers) => layers.iter().any(|layer| {
                layer.ceiling == round_up(want.ceiling) && holds(pages, &layer.node, page, want, coarseness)
            }),
        }
    }
    cells.iter().map(|cell| Want::new(cell, fit)).all(|want| {
        let is_inside = want.low.min_element() >= -1.0 && want.high.max_element() <= 1.0;
        let mut roots = pages.roots.iter().zip(Page::roots());
        is_inside && roots.all(|(node, page)| holds(pages, node, page, &want, WAVER * coarseness))
    })
}
