//! Flat casters traced from a grid of cells: tile maps and the alpha of images.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use glam::{DVec2, DVec3, IVec2};

use super::{bvh::TriangleBvh, error::OutlineError, loops::Loop};

/// A flat shape in a body's XY plane, centred on it, one unit per cell.
///
/// Clones share their outline, so trace an image once and use it for any number of bodies. To change tiles at run
/// time, trace the new grid and give the body the new shape.
///
/// ```
/// let solid = [true, true, true, true, false, true, true, true, true];
/// let frame = antumbra::Sheet::trace(3, &solid, 0.0)?;
/// assert_eq!(frame.loops().count(), 2); // the rim and the hole
/// # Ok::<(), antumbra::OutlineError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sheet {
    loops: Arc<[Loop]>,
    bound: f64,
    bvh: Arc<OnceLock<TriangleBvh>>,
}

/// Two sheets are equal when one is a clone of the other.
impl PartialEq for Sheet {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.loops, &other.loops)
    }
}

impl Sheet {
    /// Traces the islands and holes of a grid, in time linear in its cells.
    ///
    /// `solid` runs row by row, the first row at +Y. `inset` pulls the outline in by a share of a cell, below 0.5.
    pub fn trace(columns: usize, solid: &[bool], inset: f64) -> Result<Self, OutlineError> {
        if !solid.contains(&true) {
            return Err(OutlineError::Empty);
        }
        if columns == 0 || !solid.len().is_multiple_of(columns) {
            return Err(OutlineError::Ragged);
        }
        if !(0.0..0.5).contains(&inset) {
            return Err(OutlineError::Inset);
        }
        let size = IVec2::new(columns as i32, (solid.len() / columns) as i32);
        let index = |cell: IVec2| -> usize { cell.y as usize * columns + cell.x as usize };
        let filled =
            |cell: IVec2| -> bool { cell.cmpge(IVec2::ZERO).all() && cell.cmplt(size).all() && solid[index(cell)] };

        // Every loop has a side along the top of some cell. Start at each such side that no loop has passed yet,
        // and march along the wall, which stays on the `-perp` side of the heading.
        let mut passed = vec![false; solid.len()];
        let mut loops = Vec::new();
        for start in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
            if passed[index(start)] || !filled(start) || filled(start - IVec2::Y) {
                continue;
            }
            let (mut cell, mut heading, mut path) = (start, IVec2::X, Loop::new());
            loop {
                passed[index(cell)] |= heading == IVec2::X;
                let outward = -heading.perp();
                // The corner ahead, moved in by the inset; a reflex corner lies past the cell's end.
                let mut corner = |reach: f64| {
                    let at = cell.as_dvec2() + 0.5 + outward.as_dvec2() * (0.5 - inset) + heading.as_dvec2() * reach;
                    path.push(((at - size.as_dvec2() / 2.0) * DVec2::new(1.0, -1.0)).extend(0.0));
                };
                if !filled(cell + heading) {
                    corner(0.5 - inset);
                    heading = -outward;
                } else if filled(cell + heading + outward) {
                    corner(0.5 + inset);
                    (cell, heading) = (cell + heading + outward, outward);
                } else {
                    cell += heading;
                }
                if (cell, heading) == (start, IVec2::X) {
                    break;
                }
            }
            loops.push(path);
        }
        let bound = loops.iter().flatten().map(|corner| corner.length()).fold(0.0, f64::max);
        Ok(Self { loops: loops.into(), bound, bvh: Arc::default() })
    }

    /// The same with cells that are `aspect` times as tall as they are wide. Make it once, as it is a new outline.
    #[must_use]
    pub fn stretched(&self, aspect: f64) -> Self {
        let stretch =
            |path: &Loop| -> Loop { path.iter().map(|corner| corner.with_y(corner.y * aspect.abs())).collect() };
        let loops: Arc<[Loop]> = self.loops.iter().map(stretch).collect();
        // A NaN must reach the bound, where it is refused.
        let bound = loops
            .iter()
            .flatten()
            .map(|corner| corner.length())
            .fold(0.0 * aspect, |most, own| if own > most { own } else { most });
        Self { loops, bound, bvh: Arc::default() }
    }

    /// The corners of each island's rim and of each hole, which wind opposite ways.
    pub fn loops(&self) -> impl Iterator<Item = impl Iterator<Item = [f64; 2]>> {
        self.loops.iter().map(|path| path.iter().map(|corner: &DVec3| [corner.x, corner.y]))
    }

    pub(crate) fn outline(&self) -> &[Loop] {
        &self.loops
    }

    /// Rectangles that fill it, as triangles. Made when first asked for.
    pub(crate) fn bvh(&self) -> &TriangleBvh {
        self.bvh.get_or_init(|| {
            // Sweeping up, each corner starts or ends a wall. These keys sort as the coordinates do.
            let key = |x: f64| -> i64 { (x * 1e9).round() as i64 };
            let mut rows: BTreeMap<i64, Vec<i64>> = BTreeMap::new();
            for corner in self.loops.iter().flatten() {
                rows.entry(key(corner.y)).or_default().push(key(corner.x));
            }
            let (mut walls, mut open, mut triangles) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
            for (y, corners) in rows {
                for x in corners {
                    if !walls.remove(&x) {
                        walls.insert(x);
                    }
                }
                let spans = walls.iter().copied().step_by(2).zip(walls.iter().copied().skip(1).step_by(2));
                let now = spans.map(|span| (span, open.remove(&span).unwrap_or(y))).collect();
                for ((left, right), bottom) in std::mem::replace(&mut open, now) {
                    let [a, b, c, d] = [(left, bottom), (right, bottom), (right, y), (left, y)]
                        .map(|(x, y)| DVec3::new(x as f64, y as f64, 0.0) / 1e9);
                    triangles.extend([[a, b, c], [a, c, d]]);
                }
            }
            TriangleBvh::new(triangles.into_iter(), false)
        })
    }

    pub(crate) fn bound(&self) -> f64 {
        self.bound
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outline::{sides, winding};

    fn area(sheet: &Sheet) -> f64 {
        sheet.outline().iter().flat_map(|path| sides(path)).map(|(a, b)| b.cross(*a).z / 2.0).sum()
    }

    #[test]
    fn outlines_enclose_exactly_the_solid_cells() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let (columns, rows) = (rng.usize(1..12), rng.usize(1..12));
            let mut solid: Vec<bool> = (0..columns * rows).map(|_| rng.u8(..5) < 3).collect();
            solid[0] = true;
            let sheet = Sheet::trace(columns, &solid, 0.0).unwrap();
            for (index, &expected) in solid.iter().enumerate() {
                let (x, y) = ((index % columns) as f64 + 0.5, (index / columns) as f64 + 0.5);
                let centre = DVec2::new(x - columns as f64 / 2.0, rows as f64 / 2.0 - y);
                assert_eq!(winding(sheet.outline(), centre) != 0, expected);
                assert_eq!(sheet.bvh().blocks(centre.extend(-1.0), DVec3::Z, 0.0..2.0), expected);
            }
            assert_eq!(area(&sheet), solid.iter().filter(|&&cell| cell).count() as f64);
        }
    }

    #[test]
    fn only_corners_are_kept_and_an_inset_moves_rim_and_hole() {
        let ring = [true, true, true, true, false, true, true, true, true];
        let sheet = Sheet::trace(3, &ring, 0.25).unwrap();
        assert_eq!(sheet.outline().iter().map(Vec::len).collect::<Vec<_>>(), [4, 4]);
        assert_eq!(area(&sheet), 2.5 * 2.5 - 1.5 * 1.5);
    }

    #[test]
    fn cells_that_touch_at_a_corner_are_two_islands() {
        assert_eq!(Sheet::trace(2, &[true, false, false, true], 0.0).unwrap().loops().count(), 2);
    }
}
