//! Drops the corners of a loop that a penumbra would blur away.

use glam::DVec3;

use super::loops::Loop;

/// Ramer-Douglas-Peucker on a closed loop, with distances measured after `measure`.
///
/// Returns `None` for a loop that is thinner than the tolerance everywhere.
pub(crate) fn simplify(path: &[DVec3], measure: impl Fn(DVec3) -> DVec3, tolerance: f64) -> Option<Loop> {
    let points: Vec<DVec3> = path.iter().chain(path.first()).map(|&point| measure(point)).collect();
    let mut keep = vec![false; path.len()];
    *keep.first_mut()? = true;
    let mut spans = vec![(0, path.len())];
    while let Some((from, to)) = spans.pop() {
        let side = points[to] - points[from];
        let deviation = |index: usize| -> f64 {
            let offset = points[index] - points[from];
            let along = (offset.dot(side) / side.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            (offset - side * along).length_squared()
        };
        let worst = (from + 1..to).map(|index| (deviation(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, index)) = worst.filter(|&(distance, _)| distance > tolerance * tolerance) {
            keep[index] = true;
            spans.extend([(from, index), (index, to)]);
        }
    }
    let kept: Loop = path.iter().zip(keep).filter_map(|(&point, keep)| keep.then_some(point)).collect();
    (kept.len() > 2).then_some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_keeps_the_corners_that_its_sagitta_needs() {
        let circle: Loop = (0..4096)
            .map(|i| glam::DVec2::from_angle(f64::from(i) * std::f64::consts::TAU / 4096.0).extend(0.0))
            .collect();
        // A side of a 32-gon deviates by 1 - cos(pi / 32) = 0.0048, and one of a 16-gon by 0.019.
        assert_eq!(simplify(&circle, |point| point, 0.01).unwrap().len(), 32);
        assert_eq!(simplify(&circle, |point| point, 3.0), None);
    }
}
