//! A *slab* is one layer of one page on a mesh. This finds what its casters ask of its texels, and makes its tile.

use glam::{DVec2, DVec3};

use super::{
    blocks::share_out,
    faces::{HullFace, Piece, Shaft},
    quality::{Sight, chords_across},
    sheets::STEP_PIXELS,
    space::HullSpace,
};
use crate::shadow::{
    bin::{grid::Bounds, tile::MOST_TRIANGLES},
    caster::Caster,
    fit::{
        coverage::Query,
        penumbra::{penumbra_texel, texel_of_edge},
    },
    geometry::patch::{Patch, SQUARE},
    pages::{
        paging::{MeshTile, PageTile},
        tree::{Leaf, Page},
    },
    paint::content::{Content, content_of, content_of_all},
};

/// The most triangles in a tile whose blocks each take only a part of them.
const MOST_IN_BLOCKS: usize = 3 * MOST_TRIANGLES;
/// A slab that is this share as deep as its casters are far has one light throughout, to within 0.002.
const SHALLOW: f64 = 0.01;
/// Faces that lie within this many texels of each other's planes are one plane.
const COPLANAR_TEXELS: f64 = 0.02;

pub(super) struct Slab<'a> {
    pub page: Page,
    pub receivers: &'a [Piece],
    /// Above all of them. `shaft` starts below all of them.
    pub top: f64,
    pub shaft: Shaft,
    /// A box around them, in the light frame.
    pub patch: Patch,
}

impl<'a> Slab<'a> {
    pub fn new(page: Page, receivers: &'a [Piece], top: f64, shaft: Shaft, space: &HullSpace) -> Self {
        let corners = SQUARE.map(|corner| space.in_light((shaft.centre + corner * shaft.half).extend(shaft.bottom)));
        let Patch { centre: lowest, edges: [x, y, _] } = Patch::around(corners);
        let rise = (space.in_light(shaft.centre.extend(top)) - lowest) / 2.0;
        Self { page, receivers, top, shaft, patch: Patch { centre: lowest + rise, edges: [x, y, rise] } }
    }

    /// The slope of a plane that all its faces lie in, and the Z of that at the page's first corner.
    fn common_plane(&self, faces: &[HullFace]) -> Option<DVec3> {
        let first = &faces[self.receivers[0].face as usize];
        let Shaft { centre, half, .. } = self.shaft;
        let is_coplanar = |piece: &Piece| -> bool {
            let face = &faces[piece.face as usize];
            let gap = (face.height_at(centre) - first.height_at(centre)).abs();
            gap + (face.slope - first.slope).abs().element_sum() * half < COPLANAR_TEXELS * self.page.texel()
        };
        self.receivers.iter().all(is_coplanar).then(|| first.slope.extend(first.height_at(self.page.corners()[0])))
    }

    fn is_shallow_under(&self, caster: &Caster) -> bool {
        let distance = caster.kind().edge_distance(&caster.at, self.patch.centre, self.patch.radius());
        2.0 * self.patch.half_thickness() < SHALLOW * distance
    }
}

/// A slab with what may shade it.
pub(super) struct Shaded<'a> {
    slab: &'a Slab<'a>,
    faces: &'a [HullFace],
    pub casters: Vec<Piece>,
    /// The indices of the slice's casters that are not among those triangles.
    pub others: Vec<usize>,
    /// The texel size that the sharpest penumbra allows.
    pub penumbra_texel: f64,
    /// Half of the widest penumbra of the triangles.
    half_penumbra: f64,
    /// As `MeshTile::plane`, if its texels need no faces.
    plane: Option<DVec3>,
    /// What its depths count from.
    origin_z: f64,
    others_content: Content,
}

impl<'a> Shaded<'a> {
    pub fn new(
        slab: &'a Slab<'a>,
        faces: &'a [HullFace],
        casters: Vec<Piece>,
        others: Vec<usize>,
        query: &Query,
        space: &HullSpace,
    ) -> Self {
        let Slab { top, shaft, patch, .. } = slab;
        let lowest = casters.iter().map(|piece| piece.low).fold(f64::INFINITY, f64::min);
        let highest = casters.iter().map(|piece| piece.high).fold(shaft.bottom, f64::max);
        let sharpest = query.star.sin_from_origin() * (lowest - top).max(0.0);

        let budget = query.error_budget / 2.0;
        let mut other_casters = others.iter().map(|&index| &query.casters[index]);
        let texel_of = |caster: &Caster| -> f64 {
            let half_penumbra = caster.half_penumbra(patch.centre, patch.radius() + patch.half_thickness());
            penumbra_texel(caster, half_penumbra, budget) / space.unit
        };
        let penumbra_texel = other_casters.clone().map(texel_of).fold(texel_of_edge(sharpest, budget), f64::min);
        let is_shallow = casters.is_empty() && other_casters.all(|caster| slab.is_shallow_under(caster));
        let level_plane = DVec2::ZERO.extend((shaft.bottom + top) / 2.0);
        let plane = if is_shallow { Some(level_plane) } else { slab.common_plane(faces) };
        let others_content = content_of_all(others.iter().map(|&index| query.casters[index].content()));
        let half_penumbra = shaft.lean * (highest - shaft.bottom);
        Self {
            slab,
            faces,
            casters,
            others,
            penumbra_texel,
            half_penumbra,
            plane,
            origin_z: space.origin.z,
            others_content,
        }
    }

    /// Whether its page is wider than its penumbras, so that a part of it has only a part of its casters.
    fn is_wide(&self) -> bool {
        self.slab.shaft.half > self.half_penumbra
    }

    fn most_triangles(&self) -> usize {
        if self.is_wide() && self.others.is_empty() { MOST_IN_BLOCKS } else { MOST_TRIANGLES }
    }

    fn has_too_many_faces(&self) -> bool {
        self.plane.is_none() && self.slab.receivers.len() > self.most_triangles()
    }

    /// Whether it has more triangles than a tile may.
    pub fn has_too_many(&self) -> bool {
        self.has_too_many_faces() || self.casters.len() > self.most_triangles()
    }

    /// Whether it has too many, and its quarters would have fewer.
    pub fn is_crowded(&self) -> bool {
        self.has_too_many_faces() || (self.has_too_many() && self.is_wide())
    }

    /// As many of some triangles as a tile may have: those that look largest from the height `z`.
    fn largest(&self, pieces: &[Piece], z: f64) -> Vec<Piece> {
        let mut pieces = pieces.to_vec();
        let most = self.most_triangles();
        if pieces.len() > most {
            let texel = self.slab.page.texel();
            let size =
                |piece: &Piece| self.faces[piece.face as usize].area() / (piece.low - z).clamp(texel, 1e9).powi(2);
            pieces.select_nth_unstable_by(most, |a, b| size(b).total_cmp(&size(a)));
            pieces.truncate(most);
        }
        pieces
    }

    /// `least_shown` is the least length that the picture shows, and `error` how far the true faces may lie off these.
    pub fn into_tile(self, leaf: Leaf, sight: &Sight, least_shown: f64, error: f64) -> PageTile {
        let &Slab { page, receivers, top, ref shaft, patch: Patch { centre, edges: [x, y, rise] } } = self.slab;
        let texel = page.texel();
        let pixels = receivers.iter().map(|piece| sight.pixel_on(&self.faces[piece.face as usize]));
        let widest_in_pixels = 2.0 * self.half_penumbra / pixels.fold(f64::INFINITY, f64::min);
        let chords = chords_across(self.faces, &self.casters, widest_in_pixels);
        let own_faces = self.largest(if self.plane.is_some() { &[] } else { receivers }, f64::NEG_INFINITY);
        let reach = shaft.half - page.width() / 2.0;
        let on_mesh = MeshTile {
            heights: [shaft.bottom, top],
            plane: self.plane.unwrap_or_default(),
            faces: share_out(self.faces, &own_faces, page, reach, None),
            triangles: share_out(self.faces, &self.largest(&self.casters, top), page, reach, Some(shaft)),
            chord_direction: chords.direction,
            chords: chords.count,
            least_step: STEP_PIXELS * least_shown / texel,
            face_error: error / texel,
        };
        let floor = Patch { centre: centre - rise, edges: [x, y, DVec3::ZERO] };
        let bounds = Bounds { patch: floor, top: centre.z + rise.z };
        let content = self.content(leaf, &on_mesh);
        let Self { others: casters, penumbra_texel, .. } = self;
        PageTile { leaf, ceiling: leaf.ceiling, bounds, casters, penumbra_texel, on_mesh: Some(on_mesh), content }
    }

    /// Its heights and its plane follow from its page and its triangles.
    fn content(&self, leaf: Leaf, tile: &MeshTile) -> Content {
        let sum =
            |pieces: &[Piece]| content_of_all(pieces.iter().map(|piece| self.faces[piece.face as usize].content()));
        // The lowest step that casts may be off by a fifth.
        let least_step = (4.0 * tile.least_step.log2()).round() as i64;
        let place = (leaf.page.level, leaf.page.at, leaf.ceiling.to_bits(), self.origin_z.to_bits());
        let triangles = (sum(self.slab.receivers), sum(&self.casters));
        content_of((place, triangles, self.others_content, tile.chords, least_step))
    }
}
