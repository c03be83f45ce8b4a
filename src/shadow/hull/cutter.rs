//! Splits a mesh's pages, and their layers, until each is lit, dark, or fine enough for one tile.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{
    faces::{Eye, HullFace, HullFaces, Piece, PlacedLevel, ROUNDING, Shaft},
    quality::Sight,
    sheets::Sheets,
    slab::{Shaded, Slab},
    space::HullSpace,
};
use crate::shadow::{
    caster::Caster,
    fit::{
        coverage::{Margins, Query},
        detail::TEXEL_PIXELS,
    },
    pages::{
        paging::{Grain, PageTile, Pages},
        tree::{Layer, Leaf, Node, Page, round_up},
    },
};

/// A page's square is grown by this many texels: a face counts for one texel past its rim, and an edge's blur for half.
const MARGIN_TEXELS: f64 = 1.6;
/// At this level, a texel is as wide as `ROUNDING`.
const DEEPEST_LEVEL: i32 = 17;
/// A tile with too many triangles gives way to ones with up to this many times finer texels.
const MOST_CROWDING: f64 = 8.0;
/// A page with more receivers is quartered before it is cut into layers, since sorting them would gain nothing yet.
const MOST_SORTED: usize = 1024;
/// A page's quarters go to other threads if it has so many casters, and texels so many pixels wide. Less work would not
/// pay for handing it over.
const SHARED_CASTERS: usize = 24;
const SHARED_PIXELS: f64 = 3.0;
/// A thread needs a mark for each face of the mesh, so the page must also have one in so many of them.
const SHARED_PART: usize = 512;

/// What to cut.
pub(crate) struct Hull<'a> {
    pub space: HullSpace,
    pub mesh: PlacedLevel<'a>,
    pub shades_itself: bool,
    /// The meshes that are taken by their triangles.
    pub near_meshes: Vec<PlacedLevel<'a>>,
    /// The indices of all other casters.
    pub others: Vec<usize>,
}

pub(crate) fn cut(hull: &Hull, query: &Query, margins: &Margins, grain: Grain) -> Pages {
    let space = hull.space;
    let has_eye = margins.all_round_pixel.is_none() && HullSpace::holds(space.extent, margins.view.eye.z);
    let eye = has_eye.then(|| Eye { place: space.place(margins.view.eye), shift: margins.frustum.shift / space.unit });
    let mut faces = HullFaces::default();
    faces.add_receiver(&hull.mesh, &space, eye, hull.shades_itself);
    for mesh in &hull.near_meshes {
        faces.add_caster(mesh, &space);
    }

    let error = ROUNDING + hull.mesh.level.error * hull.mesh.light_from_mesh.x_axis.length() / space.unit;
    let mut cutter = Cutter {
        space,
        faces: &faces.all,
        sheets: Sheets::new(&faces.all, error),
        query,
        margins,
        grain,
        error,
        tiles: Vec::new(),
        count: &AtomicUsize::new(0),
        has_lost_triangles: false,
    };
    let is_shared = faces.casters.len() > SHARED_PART;
    let roots = cutter.pages(Page::roots(), (&faces.receivers, &faces.casters, &hull.others), is_shared);
    let Cutter { tiles, has_lost_triangles, .. } = cutter;
    let triangles = faces.all.iter().map(|face| face.corners).collect();
    Pages { fit: space.fit(), roots, tiles, hull: Some((space, triangles)), has_lost_triangles }
}

struct Cutter<'a> {
    space: HullSpace,
    faces: &'a [HullFace],
    sheets: Sheets<'a>,
    query: &'a Query<'a>,
    margins: &'a Margins,
    grain: Grain,
    /// How far the points that are looked up may lie off these faces.
    error: f64,
    tiles: Vec<PageTile>,
    /// Of the tiles of all threads.
    count: &'a AtomicUsize,
    has_lost_triangles: bool,
}

fn indices(pieces: &[Piece]) -> Vec<u32> {
    pieces.iter().map(|piece| piece.face).collect()
}

impl Cutter<'_> {
    fn ceiling(&self, z: f64) -> f32 {
        round_up(self.space.depth(z))
    }

    /// The arguments are what its parent holds.
    fn page(&mut self, page: Page, receivers: &[u32], casters: &[u32], others: &[usize]) -> Node {
        let half = page.width() / 2.0 + MARGIN_TEXELS * page.texel() + self.error;
        let piece = |&index: &u32| -> Option<Piece> {
            let face = &self.faces[index as usize];
            let [low, high] = face.heights_in(page.centre(), half)?;
            let margin = self.error * (1.0 + face.tilt);
            Some(Piece { face: index, low: low - margin, high: high + margin })
        };
        let mut pieces: Vec<Piece> = receivers.iter().filter_map(piece).collect();
        let may_part = pieces.len() <= MOST_SORTED;
        if may_part {
            pieces.sort_unstable_by(|a, b| b.high.total_cmp(&a.high));
        }

        let mut layers = Vec::new();
        let mut rest = &pieces[..];
        while let Some(first) = rest.first() {
            let (mut bottom, mut top, mut count) = (first.low, first.high, 1);
            for next in &rest[1..] {
                let starts_a_layer =
                    next.high < bottom && f64::from(self.ceiling(next.high)) < self.space.depth(bottom);
                if may_part && starts_a_layer {
                    break;
                }
                (bottom, top, count) = (bottom.min(next.low), top.max(next.high), count + 1);
            }
            let shaft = Shaft { centre: page.centre(), half, bottom, lean: self.space.lean };
            let slab = Slab::new(page, &rest[..count], top, shaft, &self.space);
            layers.push(Layer { ceiling: self.ceiling(top), node: self.layer(&slab, casters, others) });
            rest = &rest[count..];
        }
        if layers.len() > 1 { Node::Layers(layers) } else { layers.pop().map_or(Node::Unread, |layer| layer.node) }
    }

    /// `casters` and `others` reach its page's parent.
    fn layer(&mut self, slab: &Slab, casters: &[u32], others: &[usize]) -> Node {
        let &Slab { page, receivers, top, ref shaft, ref patch } = slab;
        let is_unseen = self.margins.all_round_pixel.is_none() && self.margins.frustum.cuts(patch).is_none();
        if is_unseen || self.count.load(Ordering::Relaxed) > self.grain.most_tiles {
            return Node::Unread;
        }
        let piece = |&face: &u32| -> Option<Piece> {
            self.faces[face as usize].heights_over(shaft).map(|[low, high]| Piece { face, low, high })
        };
        let mut casters: Vec<Piece> = casters.iter().filter_map(piece).collect();
        let caster = |index: &usize| -> &Caster { &self.query.casters[*index] };
        let others: Vec<usize> =
            others.iter().copied().filter(|index| caster(index).reaches(patch, self.query.star)).collect();
        let sight = Sight::of(patch, self.margins, self.space.unit);
        // Among so many faces, the tests below would only fail.
        if receivers.len().min(casters.len()) > MOST_SORTED && page.texel() > self.grain.coarseness * sight.pixel {
            return self.quarters(slab, &casters, &others, &sight);
        }

        let in_umbra = others.iter().any(|index| caster(index).depth_in_umbra(patch) > 0.0);
        if in_umbra || self.sheets.any_covers(&casters, shaft, top) {
            return Node::Dark;
        }
        // Finer texels than the picture's show lower steps too.
        let least_shown = self.grain.coarseness.min(1.0) * sight.pixel;
        self.sheets.drop_harmless(&mut casters, receivers, shaft, least_shown);
        if casters.is_empty() && others.is_empty() {
            return Node::Lit;
        }

        let shaded = Shaded::new(slab, self.faces, casters, others, self.query, &self.space);
        let texel = page.texel() * if shaded.is_crowded() { MOST_CROWDING } else { 1.0 } / self.grain.coarseness;
        let needs_finer = |piece: &Piece| -> bool {
            texel > TEXEL_PIXELS * sight.pixel_on(&self.faces[piece.face as usize]) + shaded.penumbra_texel
        };
        if page.level < DEEPEST_LEVEL && receivers.iter().any(needs_finer) {
            return self.quarters(slab, &shaded.casters, &shaded.others, &sight);
        }
        self.has_lost_triangles |= shaded.has_too_many();
        let leaf = Leaf { index: self.tiles.len() as u32, page, ceiling: self.ceiling(top) };
        self.tiles.push(shaded.into_tile(leaf, &sight, least_shown, self.error));
        self.count.fetch_add(1, Ordering::Relaxed);
        Node::Tile(leaf)
    }

    fn quarters(&mut self, slab: &Slab, casters: &[Piece], others: &[usize], sight: &Sight) -> Node {
        let is_shared = casters.len() >= SHARED_CASTERS.max(self.faces.len() / SHARED_PART)
            && slab.page.texel() > SHARED_PIXELS * self.grain.coarseness * sight.pixel;
        let (receivers, casters) = (indices(slab.receivers), indices(casters));
        Node::of_quarters(self.pages(slab.page.quarters(), (&receivers, &casters, others), is_shared))
    }

    /// Cuts four pages, from their parent's receivers, casters and others. Threads change nothing in the result.
    fn pages(&mut self, pages: [Page; 4], parent: (&[u32], &[u32], &[usize]), is_shared: bool) -> [Node; 4] {
        let (receivers, casters, others) = parent;
        if !is_shared {
            return pages.map(|page| self.page(page, receivers, casters, others));
        }
        let mut parts = pages.map(|page| {
            let cutter = Cutter { sheets: Sheets::new(self.faces, self.error), tiles: Vec::new(), ..*self };
            (page, cutter, Node::Unread)
        });
        parts.par_iter_mut().for_each(|(page, cutter, node)| *node = cutter.page(*page, receivers, casters, others));
        parts.map(|(_, mut cutter, mut node)| {
            let first = self.tiles.len() as u32;
            node.count_from(first);
            cutter.tiles.iter_mut().for_each(|tile| tile.leaf.index += first);
            self.tiles.append(&mut cutter.tiles);
            self.has_lost_triangles |= cutter.has_lost_triangles;
            node
        })
    }
}
