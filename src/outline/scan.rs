//! What scan lines over the XY projection of loops tell: how deep they wind, and how much of each cell they cover.

use glam::{DVec2, DVec3};

use super::{
    bvh,
    loops::{Loop, sides},
};

/// Each row of cells is measured along this many lines.
const LINES_PER_CELL: usize = 8;

fn extent(loops: &[Loop]) -> (DVec2, DVec2) {
    let (low, high) = bvh::extent(loops.iter().flatten().copied());
    (low.truncate(), high.truncate())
}

/// For the middles of `count` strips, `step` high from `bottom` up: where the loops cross, from left to right, and
/// their winding from there on.
fn scan(loops: &[Loop], bottom: f64, step: f64, count: usize) -> Vec<Vec<(DVec3, i32)>> {
    let mut lines = vec![Vec::new(); count];
    let above = |y: f64| -> usize { (((y - bottom) / step + 0.5) as usize).min(count) };
    for (a, b) in loops.iter().flat_map(|path| sides(path)) {
        for (number, line) in lines.iter_mut().enumerate().take(above(a.y.max(b.y))).skip(above(a.y.min(b.y))) {
            let y = bottom + (number as f64 + 0.5) * step;
            line.push((a.lerp(*b, (y - a.y) / (b.y - a.y)), if a.y < b.y { 1 } else { -1 }));
        }
    }
    for line in &mut lines {
        line.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        (1..line.len()).for_each(|place| line[place].1 += line[place - 1].1);
    }
    lines
}

/// The ends of the pieces of a scan line that they wind round.
fn covered(line: &[(DVec3, i32)]) -> impl Iterator<Item = (DVec3, DVec3)> {
    line.windows(2).filter(|ends| ends[0].1 != 0).map(|ends| (ends[0].0, ends[1].0))
}

/// Where they cover the lines at y = (n + ½) · `step`, as n and the two ends.
pub(crate) fn spans(loops: &[Loop], step: f64) -> Vec<(i64, [f64; 2])> {
    let (low, high) = extent(loops);
    let first = (low.y / step).floor();
    let lines = scan(loops, first * step, step, (high.y / step - first).ceil() as usize);
    let numbered = lines.iter().zip(first as i64..);
    numbered.flat_map(|(line, number)| covered(line).map(move |(a, b)| (number, [a.x, b.x]))).collect()
}

/// The most times that they wind round any point of 256 lines.
pub(crate) fn max_winding(loops: &[Loop]) -> u32 {
    let (low, high) = extent(loops);
    let lines = scan(loops, low.y, (high.y - low.y) / 256.0, 256);
    lines.iter().flatten().map(|(_, winding)| winding.unsigned_abs()).max().unwrap_or(0)
}

/// Their corners, and the cells that their sides cross. Long, thin bars have few corners, but cost as much to paint as
/// many, and beat against the painter's chords.
pub(crate) fn paint_cost(loops: &[Loop], cell: f64) -> f64 {
    loops.iter().flat_map(|path| sides(path)).map(|(a, b)| 1.0 + (b - a).truncate().length() / cell).sum()
}

/// One rectangle for each cell of a grid, with the area and the centroid of what the loops cover there. Blurred over
/// several cells, that hides as much as they do, however thin their parts. `None` if they are no more
/// intricate than that.
pub(crate) fn halftone(loops: &[Loop], cell: f64) -> Option<Vec<Loop>> {
    let (low, high) = extent(loops);
    let size = ((high - low) / cell).floor() + 1.0;
    if 8.0 * size.element_product() > paint_cost(loops, cell) {
        return None;
    }
    let (columns, step) = (size.x as usize, cell / LINES_PER_CELL as f64);
    let mut dots = Vec::new();
    for (row, lines) in scan(loops, low.y, step, size.y as usize * LINES_PER_CELL).chunks(LINES_PER_CELL).enumerate() {
        let mut sums = vec![(0.0, DVec3::ZERO); columns];
        for (a, b) in lines.iter().flat_map(|line| covered(line)).filter(|(a, b)| b.x > a.x) {
            let [from, to] = [a, b].map(|end| (end.x - low.x) / cell);
            for (column, (area, moment)) in sums.iter_mut().enumerate().take(to as usize + 1).skip(from as usize) {
                let (left, right) = (from.max(column as f64), to.min(column as f64 + 1.0));
                let share = (right - left) / LINES_PER_CELL as f64;
                *area += share;
                *moment += a.lerp(b, ((left + right) / 2.0 - from) / (to - from)) * share;
            }
        }
        for (column, (area, moment)) in sums.into_iter().enumerate().filter(|(_, sum)| sum.0 > 1e-9) {
            let (corner, centroid) = (low + DVec2::new(column as f64, row as f64) * cell, moment / area);
            // It stays within its cell, since an overlap with the next would count once.
            let at = (centroid.truncate() - corner) / cell;
            let room = at.min(1.0 - at).max(DVec2::splat(1e-6));
            let width = (area * room.x / room.y).sqrt().max(area).min(1.0);
            let half = DVec2::new(width, (area / width).min(1.0)) / 2.0;
            let middle = at.max(half).min(1.0 - half);
            let place =
                |side: [f64; 2]| -> DVec3 { (corner + (middle + half * DVec2::from(side)) * cell).extend(centroid.z) };
            dots.push([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(place).into());
        }
    }
    Some(dots)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bar(x: f64, width: f64) -> Loop {
        [(x, 0.0), (x + width, 0.0), (x + width + 0.3, 1.0), (x + 0.3, 1.0)].map(|(x, y)| DVec3::new(x, y, 2.0)).into()
    }

    #[test]
    fn a_halftone_keeps_the_area_of_thin_bars_and_counts_their_overlap_once() {
        let bars: Vec<Loop> = (0..2000).map(|bar_number| bar(f64::from(bar_number / 2) / 1000.0, 0.0003)).collect();
        let dots = halftone(&bars, 0.125).unwrap();
        let area: f64 = dots.iter().flat_map(|dot| sides(dot)).map(|(a, b)| a.cross(*b).z / 2.0).sum();
        assert!(dots.len() < 100 && (area - 0.3).abs() < 1e-6, "{area}");
        assert_eq!((max_winding(&bars), max_winding(&dots)), (2, 1));
        assert_eq!(halftone(&bars[..4], 0.125), None);
    }
}
