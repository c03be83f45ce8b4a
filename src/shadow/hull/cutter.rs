//! Splits a mesh's pages, and their layers, until each is lit, dark, or fine enough for one tile.

use glam::{DVec2, DVec3};

use super::{
    faces::{Eye, HullFace, HullFaces, Piece, PlacedLevel, ROUNDING, Shaft},
    quality::{Chords, Sight},
    blocks::share_out,
    sheets::{STEP_PIXELS, Sheets},
    space::HullSpace,
};
use crate::shadow::{
    bin::{grid::Bounds, tile::MOST_TRIANGLES},
    caster::Caster,
    fit::{
        coverage::{Margins, Query},
        detail::TEXEL_PIXELS,
        penumbra::{penumbra_texel, texel_of_edge},
    },
    geometry::patch::{Patch, SQUARE},
    pages::{
        paging::{Grain, MeshTile, PageTile, Pages},
        tree::{Layer, Leaf, Node, Page, round_up},
    },
};

/// A page's square is grown by this many texels: a face counts for one texel past its rim, and an edge's blur for half.
const MARGIN_TEXELS: f64 = 1.6;
/// A sharper edge is blurred until half its penumbra spans this many texels, so that it does not alias.
const LEAST_HALF_PENUMBRA: f64 = 0.5;
/// At this level, a texel is as wide as `ROUNDING`.
const DEEPEST_LEVEL: i32 = 17;
/// A page with more receivers is quartered before it is cut into layers, since sorting them would gain nothing yet.
const MOST_SORTED: usize = 1024;
/// The most triangles in a tile whose blocks each take only a part of them. One with more is quartered, up to three times.
const MOST_IN_BLOCKS: usize = 3 * MOST_TRIANGLES;
/// Filtering may misplace the depth between two faces by this many texels.
const SINKAGE_TEXELS: f64 = 0.2;
/// A layer that is this share as deep as its casters are far has one light throughout, to within 0.002.
const SHALLOW: f64 = 0.01;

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
    let has_eye = margins.all_round_pixel.is_none() && space.holds(margins.view.eye.z);
    let eye = has_eye.then(|| Eye { place: space.place(margins.view.eye), shift: margins.frustum.shift / space.unit });
    let mut faces = HullFaces::default();
    faces.add_receiver(&hull.mesh, &space, eye, hull.shades_itself);
    for mesh in &hull.near_meshes {
        faces.add_caster(mesh, &space);
    }

    let mut cutter = Cutter {
        space,
        faces: &faces.all,
        sheets: Sheets::new(&faces.all),
        query,
        margins,
        grain,
        error: ROUNDING + hull.mesh.level.error * hull.mesh.light_from_mesh.x_axis.length() / space.unit,
        tiles: Vec::new(),
        has_lost_triangles: false,
    };
    let roots = Page::roots().map(|page| cutter.page(page, &faces.receivers, &faces.casters, &hull.others));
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
    has_lost_triangles: bool,
}

/// One layer of one page.
struct Slab<'a> {
    page: Page,
    receivers: &'a [Piece],
    /// Above all of them. `shaft` starts below all of them.
    top: f64,
    shaft: Shaft,
    /// A box around them, in the light frame.
    patch: Patch,
}

fn indices(pieces: &[Piece]) -> Vec<u32> {
    pieces.iter().map(|piece| piece.face).collect()
}

impl Cutter<'_> {
    fn face(&self, piece: &Piece) -> &HullFace {
        &self.faces[piece.face as usize]
    }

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
            let slab = Slab { page, receivers: &rest[..count], top, shaft, patch: self.box_in_light(&shaft, top) };
            layers.push(Layer { ceiling: self.ceiling(top), node: self.layer(&slab, casters, others) });
            rest = &rest[count..];
        }
        if layers.len() > 1 { Node::Layers(layers) } else { layers.pop().map_or(Node::Unread, |layer| layer.node) }
    }

    /// The square of a shaft at a depth, in the light frame.
    fn square_in_light(&self, shaft: &Shaft, z: f64) -> Patch {
        Patch::around(SQUARE.map(|corner| self.space.in_light((shaft.centre + corner * shaft.half).extend(z))))
    }

    fn box_in_light(&self, shaft: &Shaft, top: f64) -> Patch {
        let Patch { centre: lowest, edges: [x, y, _] } = self.square_in_light(shaft, shaft.bottom);
        let rise = (self.space.in_light(shaft.centre.extend(top)) - lowest) / 2.0;
        Patch { centre: lowest + rise, edges: [x, y, rise] }
    }

    fn layer(&mut self, slab: &Slab, casters: &[u32], others: &[usize]) -> Node {
        let &Slab { page, receivers, top, ref shaft, ref patch } = slab;
        let is_unseen = self.margins.all_round_pixel.is_none() && self.margins.frustum.cuts(patch).is_none();
        if is_unseen || self.tiles.len() > self.grain.most_tiles {
            return Node::Unread;
        }
        let piece = |&face: &u32| -> Option<Piece> {
            self.faces[face as usize].heights_over(shaft).map(|[low, high]| Piece { face, low, high })
        };
        let mut casters: Vec<Piece> = casters.iter().filter_map(piece).collect();
        let caster = |index: &usize| -> &Caster { &self.query.casters[*index] };
        let others: Vec<usize> =
            others.iter().copied().filter(|index| caster(index).reaches(patch, self.query.star)).collect();
        let in_umbra = others.iter().any(|index| caster(index).depth_in_umbra(patch) > 0.0);
        if in_umbra || self.sheets.any_covers(&casters, shaft, top) {
            return Node::Dark;
        }
        let sight = self.sight(patch);
        self.sheets.drop_harmless(&mut casters, receivers, shaft, self.grain.coarseness.min(1.0) * sight.pixel);
        if casters.is_empty() && others.is_empty() {
            return Node::Lit;
        }

        let lowest = casters.iter().map(|piece| piece.low).fold(f64::INFINITY, f64::min);
        let half_penumbra = self.query.star.sin_from_origin() * (lowest - top).max(0.0);
        let pixel = receivers.iter().map(|piece| sight.pixel_on(self.face(piece))).fold(f64::INFINITY, f64::min);
        let wanted = self.grain.coarseness * (TEXEL_PIXELS * pixel + self.texel_of_penumbras(slab, half_penumbra, &others));
        let rise = casters.iter().map(|piece| piece.high - shaft.bottom).fold(0.0, f64::max);
        let plane = self.common_plane(slab, casters.is_empty(), &others);
        let is_wide = shaft.half > shaft.lean * rise;
        let most = if is_wide && others.is_empty() { MOST_IN_BLOCKS } else { MOST_TRIANGLES };
        let is_crowded = (plane.is_none() && receivers.len() > most) || (casters.len() > most && is_wide);
        if page.level < DEEPEST_LEVEL && page.texel() * if is_crowded { 8.0 } else { 1.0 } > wanted {
            let (receivers, casters) = (indices(receivers), indices(&casters));
            return Node::of_quarters(page.quarters().map(|quarter| self.page(quarter, &receivers, &casters, &others)));
        }

        let chords = Chords::across(self.faces, &casters, 2.0 * shaft.lean * rise / pixel);
        self.keep_largest(&mut casters, top, most);
        let mut faces = if plane.is_some() { Vec::new() } else { receivers.to_vec() };
        self.keep_largest(&mut faces, f64::NEG_INFINITY, most);
        let reach = shaft.half - page.width() / 2.0;
        let on_mesh = MeshTile {
            heights: [shaft.bottom, top],
            plane: plane.unwrap_or_default(),
            faces: share_out(self.faces, &faces, page, reach, None),
            triangles: share_out(self.faces, &casters, page, reach, Some(shaft)),
            least_step: self.grain.coarseness.min(1.0) * STEP_PIXELS * sight.pixel / page.texel(),
            sinkage: SINKAGE_TEXELS + 2.0 * self.error / page.texel(),
            chord_direction: chords.direction,
            chords: chords.count,
            blur: (LEAST_HALF_PENUMBRA - half_penumbra / page.texel()).max(0.0),
        };
        let leaf = Leaf { index: self.tiles.len() as u32, page, ceiling: self.ceiling(top) };
        let bounds =
            Bounds { patch: self.square_in_light(shaft, shaft.bottom), top: patch.centre.z + patch.edges[2].z };
        self.tiles.push(PageTile { leaf, bounds, casters: others, penumbra_texel: 0.0, on_mesh: Some(on_mesh) });
        Node::Tile(leaf)
    }

    fn sight(&self, patch: &Patch) -> Sight {
        let Margins { view, frustum, all_round_pixel, .. } = self.margins;
        if let Some(pixel) = all_round_pixel {
            return Sight { direction: DVec3::Z, spread: 1.0, pixel: pixel / self.space.unit };
        }
        let (direction, distance) = (patch.centre - view.eye).normalize_and_length();
        let spread = (patch.radius() + patch.half_thickness() + frustum.shift) / distance;
        let reach = DVec3::from(DVec3::AXES.map(|axis| patch.reach(axis)));
        let to_box = ((patch.centre - view.eye).abs() - reach).max(DVec3::ZERO).length();
        let nearest = to_box.max(frustum.nearest) - (frustum.shift - view.spread);
        let pixel = nearest / view.sharpness(direction, spread + frustum.turn);
        Sight { direction, spread, pixel: pixel / self.space.unit }
    }

    /// The texel size that the sharpest penumbra on a slab allows. `half_penumbra` is the least of its triangles'.
    fn texel_of_penumbras(&self, slab: &Slab, half_penumbra: f64, others: &[usize]) -> f64 {
        let budget = self.query.error_budget / 2.0;
        let of_other = |&index: &usize| -> f64 {
            let caster = &self.query.casters[index];
            let radius = slab.patch.radius() + slab.patch.half_thickness();
            penumbra_texel(caster, caster.half_penumbra(slab.patch.centre, radius), budget) / self.space.unit
        };
        others.iter().map(of_other).fold(texel_of_edge(half_penumbra, budget), f64::min)
    }

    /// The slope of a plane that all of a slab's texels may lie on, and its Z at the page's first corner. Under nothing
    /// but far casters, any plane through the slab will do.
    fn common_plane(&self, slab: &Slab, has_no_triangles: bool, others: &[usize]) -> Option<DVec3> {
        let Slab { page, receivers, shaft, patch, top } = slab;
        let is_far = |&index: &usize| -> bool {
            let caster = &self.query.casters[index];
            let distance = caster.kind().edge_distance(&caster.at, patch.centre, patch.radius());
            2.0 * patch.half_thickness() < SHALLOW * distance
        };
        if has_no_triangles && others.iter().all(is_far) {
            return Some(DVec2::ZERO.extend((shaft.bottom + top) / 2.0));
        }
        let first = self.face(&receivers[0]);
        let is_coplanar = |piece: &Piece| -> bool {
            let face = self.face(piece);
            let gap = (face.height_at(shaft.centre) - first.height_at(shaft.centre)).abs();
            gap + (face.slope - first.slope).abs().element_sum() * shaft.half < 0.02 * page.texel()
        };
        receivers.iter().all(is_coplanar).then(|| first.slope.extend(first.height_at(page.corners()[0])))
    }

    /// Of more triangles than a tile may have, keeps those that look largest from the height `top`.
    fn keep_largest(&mut self, pieces: &mut Vec<Piece>, top: f64, most: usize) {
        if pieces.len() > most {
            let size = |piece: &Piece| self.face(piece).area() / (piece.low - top).clamp(self.error, 1e9).powi(2);
            pieces.select_nth_unstable_by(most, |a, b| size(b).total_cmp(&size(a)));
            pieces.truncate(most);
            self.has_lost_triangles = true;
        }
    }
}
