//! How many of a mesh's triangles may lie behind each other. A truss from its end has far more than the mean.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::bvh::Triangle;

/// The mesh is seen on a grid of 2 to this power cells a side.
const OCTAVES: usize = 8;
const CELLS: usize = 1 << OCTAVES;

/// A row of triangles that lies along an axis is taken to be this many cells long.
const ROW_CELLS: f64 = 32.0;

/// The most triangles that meet a square, from along each of the mesh's own axes. Builders line things up along those.
#[derive(Debug)]
pub(crate) struct Crowding {
    cell: f64,
    /// For squares of 1, 2, 4 and so on cells a side.
    most: [DVec3; OCTAVES + 1],
}

impl Crowding {
    /// `low` and `high` are the corners of a box around them.
    pub(super) fn new(triangles: impl Iterator<Item = Triangle> + Clone, [low, high]: [DVec3; 2]) -> Self {
        let cell = (high - low).max_element() / CELLS as f64;
        let mut most = [DVec3::ZERO; OCTAVES + 1];
        for (axis, flatten) in [DVec3::yz, DVec3::zx, DVec3::xy].into_iter().enumerate() {
            let cell_of = |corner: DVec3| -> UVec2 {
                (flatten(corner - low) / cell).min(DVec2::splat(CELLS as f64 - 1.0)).as_uvec2()
            };
            let spans: Vec<[UVec2; 2]> =
                triangles.clone().map(|[a, b, c]| [a.min(b).min(c), a.max(b).max(c)].map(cell_of)).collect();
            for (octave, most) in most.iter_mut().enumerate() {
                most[axis] = deepest(&spans, 1 << octave).into();
            }
        }
        Self { cell, most }
    }

    /// About the most in a square of this width, from along a direction.
    pub fn within(&self, width: f64, direction: DVec3) -> f64 {
        let octaves = (width / self.cell).log2().clamp(0.0, OCTAVES as f64);
        let below = (octaves as usize).min(OCTAVES - 1);
        let most = self.most[below].lerp(self.most[below + 1], octaves - below as f64);
        // From aside, a row spreads out. A clump is as dense from everywhere.
        let spread = (1.0 - direction * direction).max(DVec3::ZERO).map(f64::sqrt) * ROW_CELLS * self.cell;
        (most * width / (spread + width)).max_element().max(most.min_element())
    }
}

/// The most rectangles that a square of `side` cells meets. Each has its first and its last cell.
fn deepest(spans: &[[UVec2; 2]], side: u32) -> u32 {
    // Each cell stands for the square that starts in it. These are the changes from its neighbours before it.
    let mut changes = vec![[0_i32; CELLS + 1]; CELLS + 1];
    for &[first, last] in spans {
        let (first, end) = (first.saturating_sub(UVec2::splat(side - 1)), last + 1);
        for (x, y, change) in [(first.x, first.y, 1), (end.x, first.y, -1), (first.x, end.y, -1), (end.x, end.y, 1)] {
            changes[y as usize][x as usize] += change;
        }
    }
    let (mut counts, mut most) = ([0; CELLS + 1], 0);
    for row in changes {
        let mut in_row = 0;
        for (count, change) in counts.iter_mut().zip(row) {
            in_row += change;
            *count += in_row;
            most = most.max(*count);
        }
    }
    most as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_of_plates_counts_whole_from_its_end_and_a_floor_by_its_area() {
        let plate = |at: DVec3| [at, at + DVec3::X * 0.5, at + DVec3::Y * 0.5];
        let corners = [DVec3::ZERO, DVec3::splat(256.0)];
        let row = Crowding::new((0..200).map(|z| plate(DVec3::Z * f64::from(z))), corners);
        assert_eq!([DVec3::Z, DVec3::X].map(|direction| row.within(1.0, direction).round()), [200.0, 6.0]);
        // Askew, so that no axis sees it from its edge.
        let place =
            |index: u32| DVec3::new((index % 100).into(), (index / 100).into(), (index % 100 + index / 100).into());
        let floor = Crowding::new((0..10_000).map(|index| plate(place(index))), corners);
        assert_eq!([1.0, 8.0, 1e3].map(|width| floor.within(width, DVec3::Z)), [1.0, 64.0, 10_000.0]);
    }
}
