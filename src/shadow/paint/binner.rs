//! Gives each tile of a slice its casters, and the cheapest painter for them.

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::{
    list::{PaintList, Tile},
    painter::Painter,
    trim::trim,
};
use crate::{
    outline::Loop,
    shadow::{
        cache::allocator::TILE,
        fit::{caster::Blocker, lineup::Lineup, surface::Patch},
        tier::round::SMALL_STAR,
    },
};

/// Halves a slice down to its tiles, dropping on the way the casters that do not reach.
pub struct Binner<'a> {
    pub lineup: &'a Lineup,
    pub base_from_texel: DMat3,
    pub focus: DVec2,
    pub origin: DVec3,
    pub first_caster: u32,
    /// Beside each entry of `bin`'s casters, what is left of its outline there.
    pub loops: Vec<Vec<Loop>>,
    pub width: u32,
    pub shaded: Vec<bool>,
    pub work: &'a mut PaintList,
}

impl Binner<'_> {
    /// `casters[from..]` are those that reach the block's parent.
    pub fn bin(&mut self, at: UVec2, size: UVec2, casters: &mut Vec<usize>, from: usize) {
        let surface = &self.lineup.surface;
        let (first, last) = ((at * TILE).as_dvec2(), ((at + size) * TILE).as_dvec2() - 1.0);
        let bases = [first, first.with_x(last.x), first.with_y(last.y), last].map(|texel| {
            let base = self.base_from_texel * texel.extend(1.0);
            self.focus + base.truncate() / base.z
        });
        // Along a ray a penumbra only widens, and a globe's far depth is least at a corner.
        let depth = bases.map(|base| surface.far_depth(base)).into_iter().fold(f64::INFINITY, f64::min);
        let patch = Patch::around(bases.map(|base| surface.point(base, depth)));
        let start = casters.len();
        for slot in from..start {
            let (caster, whole) = (&self.lineup.casters[casters[slot]], &self.loops[slot]);
            if caster.touches(&patch, 0.0) {
                let outlined = matches!(caster.blocker, Blocker::Outline(..));
                let loops = if outlined { trim(whole, caster.bound(), &patch, self.lineup.star) } else { Vec::new() };
                if !outlined || !loops.is_empty() {
                    casters.push(casters[slot]);
                    self.loops.push(loops);
                }
            }
        }
        if casters.len() > start && size == UVec2::ONE {
            self.emit(at, &patch, &casters[start..]);
        } else if casters.len() > start {
            let cut = if size.x >= size.y { UVec2::X } else { UVec2::Y } * (size / 2);
            let kept = UVec2::select(cut.cmpgt(UVec2::ZERO), cut, size);
            self.bin(at, kept, casters, start);
            self.bin(at + cut, size - cut, casters, start);
        }
        casters.truncate(start);
        self.loops.truncate(start);
    }

    fn emit(&mut self, at: UVec2, patch: &Patch, casters: &[usize]) {
        let (all, surface) = (&self.lineup.casters, &self.lineup.surface);
        let round = |&index: &usize| -> bool {
            matches!(&all[index].blocker, Blocker::Ellipsoid(shape, None, _) if shape.radius == shape.polar)
        };
        let apart = |last: usize| -> bool {
            casters[..last].iter().all(|&other| all[other].is_apart(&all[casters[last]], patch, surface))
        };
        let simple = self.lineup.star_sin() < SMALL_STAR && casters.iter().all(round) && (1..casters.len()).all(apart);
        let by_chords = |&index: &usize| -> Painter {
            match all[index].blocker {
                Blocker::Ellipsoid(..) => Painter::Globes,
                Blocker::Rings(_) => Painter::Rings,
                Blocker::Outline(..) => Painter::Outlines,
            }
        };
        let painter = match casters {
            [_] if simple => Painter::Round,
            _ if simple => Painter::Apart,
            _ => casters.iter().map(by_chords).fold(Painter::Globes, Painter::max),
        };
        let work = &mut *self.work;
        let (job, first, count) = (work.jobs.len() as u32, work.lists.len() as u32, casters.len() as u32);
        work.tiles[painter as usize].push(Tile { place: at.x | at.y << 16, job, first, count });
        for (&index, loops) in casters.iter().zip(&self.loops[self.loops.len() - casters.len()..]) {
            let place = work.trimmed(self.first_caster + index as u32, loops, self.origin);
            work.lists.push(place);
        }
        self.shaded[(at.y * self.width + at.x) as usize] = true;
    }
}
