//! Gives each tile of a slice its casters, and the cheapest painter for them.

use std::collections::HashMap;

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::{
    dust::Mote,
    list::{PaintList, Tile},
    painter::Painter,
    trim::trim,
};
use crate::{
    outline::Loop,
    shadow::{
        cache::allocator::TILE,
        cull::cone::Sphere,
        fit::{
            caster::{Blocker, Caster, Outlined},
            column::Column,
            lineup::Lineup,
            outline::Detail,
            skin::Posed,
            surface::{Geometry, Patch},
        },
        tier::round::SMALL_STAR,
    },
};

/// A skin reaches this many texels past its rim, as in `shaders/paint/skin.wgsl`.
const SKIN_REACH: f64 = 2.0;
/// The most triangles of one mesh in a tile. With more, they are far smaller than its texels.
const MOST_FACETS: usize = 1024;
/// A silhouette is taken from the star's centre, and errs by 0.2 radii / distance at faces that are edge-on. Within this
/// many radii, a tile takes the triangles instead if they are no more than `FEW_FACETS`.
const DEEP_GAP: f64 = 40.0;
const FEW_FACETS: usize = 64;
/// From this many of a skin's radii away, a caster's light changes by under 0.003 through it, so one depth will do.
const FAR_GAP: f64 = 500.0;

/// A caster that reaches a block of tiles.
pub struct Reaching {
    /// Its place in the lineup, and that of its first slab in the list.
    pub caster: usize,
    pub listed: u32,
    /// What is left there of each slab of its outline.
    pub slabs: Vec<Vec<Loop>>,
    /// For a far terrain, its place in the list as a limb.
    pub limb: Option<u32>,
}

impl Reaching {
    /// What is left of it in a column, if anything.
    pub fn trimmed(&self, caster: &Caster, column: &Column) -> Option<Self> {
        let slabs: Vec<Vec<Loop>> = self.slabs.iter().map(|loops| trim(loops, caster.bound(), column)).collect();
        (slabs.is_empty() || slabs.iter().any(|loops| !loops.is_empty())).then_some(Self { slabs, ..*self })
    }
}

/// Halves a slice down to its tiles, dropping on the way the casters that do not reach.
pub struct Binner<'a> {
    pub lineup: &'a Lineup,
    pub details: &'a [Detail],
    pub base_from_texel: DMat3,
    pub focus: DVec2,
    pub origin: DVec3,
    pub width: u32,
    pub shaded: Vec<bool>,
    /// Where the list has the triangles of each caster, and under `None` those of the skin.
    pub triangles: HashMap<(Option<usize>, usize), u32>,
    pub work: &'a mut PaintList,
}

impl<'a> Binner<'a> {
    /// The base coordinates of a block's corners, moved out by `margin` texels.
    fn bases(&self, at: UVec2, size: UVec2, margin: f64) -> [DVec2; 4] {
        let (first, last) = ((at * TILE).as_dvec2() - margin, ((at + size) * TILE).as_dvec2() - 1.0 + margin);
        [first, first.with_x(last.x), first.with_y(last.y), last].map(|texel| {
            let base = self.base_from_texel * texel.extend(1.0);
            self.focus + base.truncate() / base.z
        })
    }

    fn patch(&self, bases: [DVec2; 4], depth: f64) -> Patch {
        Patch::around(bases.map(|base| self.lineup.surface.point(base, depth)))
    }

    /// The rays of a block through the whole of a skin.
    fn through_skin(&self, at: UVec2, size: UVec2) -> Column {
        let surface = &self.lineup.surface;
        let source = Sphere { centre: DVec3::Z * surface.source, radius: 0.0 };
        Column::new(&self.patch(self.bases(at, size, SKIN_REACH), -surface.bound), source)
    }

    /// `casters[from..]` and `dust` are what reaches the block's parent.
    pub fn bin(&mut self, at: UVec2, size: UVec2, casters: &mut Vec<Reaching>, from: usize, dust: &[Mote]) {
        let (lineup, bases) = (self.lineup, self.bases(at, size, 0.0));
        // Along a ray a penumbra only widens, and a globe's far depth is least at a corner.
        let corners = bases.map(|base| lineup.surface.far_depth(base));
        let (lowest, highest) =
            (corners.into_iter().fold(f64::MAX, f64::min), corners.into_iter().fold(f64::MIN, f64::max));
        let (lowest, highest) = match lineup.surface.kind {
            Geometry::Volume => (-lineup.surface.bound, lineup.surface.bound),
            _ => (lowest, 2.0 * highest - lowest),
        };
        let (patch, start) = (self.patch(bases, lowest), casters.len());
        let column = Column::new(&patch, lineup.star);
        // A mote reaches past the star's rim by half a cell, which is a sixteenth of the disc's radius.
        let reaches = |mote: &&Mote| -> bool { column.beyond(mote.centre, 1.07 * (mote.centre.z - column.depth)) == 0 };
        let dust: Vec<Mote> = dust.iter().filter(reaches).copied().collect();
        for slot in from..start {
            let caster = &lineup.casters[casters[slot].caster];
            if caster.touches(&patch, 0.0) {
                casters.extend(casters[slot].trimmed(caster, &column));
            }
        }
        let (reaching, skin) = (&casters[start..], lineup.skin.as_ref().map(|skin| skin.posed()));
        let near =
            |one: &Reaching| -> bool { !one.slabs.is_empty() || lineup.gap(&lineup.casters[one.caster]) < FAR_GAP };
        let bare = |posed: Posed| -> bool { self.through_skin(at, size).triangles(posed).next().is_none() };
        if let Some(posed) = skin.filter(|_| size == UVec2::ONE && reaching.iter().any(near)) {
            self.emit_on_skin(at, posed, reaching, &dust);
        } else if (reaching.is_empty() && dust.is_empty()) || skin.is_some_and(bare) {
            // It keeps full light.
        } else if size == UVec2::ONE {
            self.emit(at, &patch, highest, reaching, &dust, &[]);
        } else {
            let cut = if size.x >= size.y { UVec2::X } else { UVec2::Y } * (size / 2);
            let kept = UVec2::select(cut.cmpgt(UVec2::ZERO), cut, size);
            self.bin(at, kept, casters, start, &dust);
            self.bin(at + cut, size - cut, casters, start, &dust);
        }
        casters.truncate(start);
    }

    /// Adds a run of triangles to the lists, and returns where it starts.
    fn list(&mut self, owner: Option<usize>, posed: Posed, places: impl Iterator<Item = usize>) -> u32 {
        let first = self.work.lists.len() as u32;
        for place in places {
            let add = || -> u32 { self.work.add_triangle(posed.triangle(place), self.origin) };
            let listed = *self.triangles.entry((owner, place)).or_insert_with(add);
            self.work.lists.push(listed);
        }
        first
    }

    /// The triangles to draw in place of a caster's outline, which is right only for points that are wholly behind it.
    fn facets(&self, index: usize, patch: &Patch, highest: f64) -> Option<(Posed<'a>, Vec<usize>)> {
        let (lineup, caster) = (self.lineup, &self.lineup.casters[index]);
        let Blocker::Outline(source, _) = &caster.blocker else { return None };
        let gap = (caster.centre().z - highest) / caster.bound();
        let deep = matches!(source, Outlined::Mesh(_))
            && 2.0 * caster.bound() * caster.star_sin > self.details[index].tolerance;
        let most = if gap < 1.2 { MOST_FACETS } else { (deep && gap < DEEP_GAP).then_some(FEW_FACETS)? };
        let posed = caster.posed()?;
        let places: Vec<usize> =
            Column::new(patch, lineup.star).triangles(posed).map(|(place, _)| place).take(most + 1).collect();
        (places.len() <= most && !self.work.is_crammed()).then_some((posed, places))
    }

    fn emit_on_skin(&mut self, at: UVec2, posed: Posed, casters: &[Reaching], dust: &[Mote]) {
        let skin: Vec<(usize, [f64; 2])> = self.through_skin(at, UVec2::ONE).triangles(posed).collect();
        if let Some([lowest, highest]) =
            skin.iter().map(|(_, depths)| *depths).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        {
            self.emit(at, &self.patch(self.bases(at, UVec2::ONE, 0.0), lowest), highest, casters, dust, &skin);
        }
    }

    /// The tile's points lie from its `patch` up to `highest`.
    pub fn emit(
        &mut self,
        at: UVec2,
        patch: &Patch,
        highest: f64,
        casters: &[Reaching],
        dust: &[Mote],
        skin: &[(usize, [f64; 2])],
    ) {
        let (lineup, all) = (self.lineup, &self.lineup.casters);
        let (mut painter, mut places) = (Painter::Globes, Vec::new());
        for Reaching { caster, listed, slabs, .. } in casters {
            if let Some((posed, triangles)) = self.facets(*caster, patch, highest) {
                if !triangles.is_empty() {
                    let first = self.list(Some(*caster), posed, triangles.into_iter());
                    // Texels just inside a solid would darken its lit foot through the filter. Along their own rays they
                    // come out there, and no shadow's edge moves.
                    let texel = 2.0 * patch.edges[0].truncate().length().max(patch.edges[1].truncate().length())
                        / f64::from(TILE);
                    places.push(self.work.faceted(
                        *listed,
                        first,
                        if posed.facets.solid { SKIN_REACH * texel } else { 0.0 },
                    ));
                    painter = painter.max(Painter::Facets);
                }
            } else if slabs.is_empty() {
                places.push(*listed);
                let plain = if all[*caster].key().1 { Painter::Rings } else { Painter::Globes };
                painter = painter.max(lineup.horizon(&all[*caster]).map_or(plain, |_| Painter::Rugged));
            } else {
                let left = slabs.iter().zip(*listed..).filter(|(loops, _)| !loops.is_empty());
                places.extend(left.map(|(loops, listed)| self.work.trimmed(listed, loops, self.origin)));
                painter = painter.max(Painter::Outlines);
            }
        }
        for shell in dust.chunk_by(|a, b| a.shell == b.shell) {
            places.push(self.work.dust(shell, self.origin));
            painter = painter.max(Painter::Outlines);
        }
        if places.is_empty() {
            return;
        }
        let round = |one: &Reaching| -> bool {
            matches!(&all[one.caster].blocker, Blocker::Ellipsoid(shape, None, _) if shape.radius == shape.polar)
        };
        let apart = |last: usize| -> bool {
            casters[..last]
                .iter()
                .all(|other| all[other.caster].is_apart(&all[casters[last].caster], patch, &lineup.surface))
        };
        if let Some(posed) = lineup.skin.as_ref().filter(|_| !skin.is_empty()).map(|skin| skin.posed()) {
            // Where some are left out, a texel takes the depth of the nearest.
            let stride = skin.len().div_ceil(if self.work.is_crammed() { FEW_FACETS } else { MOST_FACETS });
            let first = self.list(None, posed, skin.iter().step_by(stride).map(|(place, _)| *place));
            self.work.lists.extend([first, self.work.lists.len() as u32]);
            painter = painter.max(Painter::Facets);
        } else if lineup.ground.is_some() {
            painter = Painter::Rugged;
        } else if let ([Reaching { limb: Some(limb), .. }], [], true) = (casters, dust, lineup.star_sin() < SMALL_STAR)
        {
            (painter, places) = (Painter::Limb, vec![*limb]);
        } else if painter == Painter::Globes
            && lineup.star_sin() < SMALL_STAR
            && casters.iter().all(round)
            && (1..casters.len()).all(apart)
        {
            painter = if casters.len() == 1 { Painter::Round } else { Painter::Apart };
        }
        let work = &mut *self.work;
        let (job, first, count) = (work.jobs.len() as u32, work.lists.len() as u32, places.len() as u32);
        work.tiles[painter as usize].push(Tile { place: at.x | at.y << 16, job, first, count });
        work.lists.extend(places);
        self.shaded[(at.y * self.width + at.x) as usize] = true;
    }
}
