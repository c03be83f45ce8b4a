//! Trims an outline to what one block of texels can see of it, so that a tile pays only for the edges near it.
//!
//! The rays from a patch to the star lie between four planes. A corner that is beyond one of them, together with both
//! its neighbours, can go: the triangle that is cut off hides nothing, so every ray keeps its winding.

use glam::DVec3;

use crate::{outline::Loop, shadow::geometry::column::Column};

/// `loops` are in the light frame, and `bound` is their caster's radius.
pub(crate) fn trim(loops: &[Loop], bound: f64, column: &Column) -> Vec<Loop> {
    if column.lean > 0.6 {
        return loops.to_vec();
    }
    // The painter presses what lies behind a point to just before it.
    let outcode = |corner: DVec3| -> u8 { column.outcode(corner, (corner.z - column.bottom).abs() + 2e-3 * bound) };
    let mut kept: Vec<(DVec3, u8)> = Vec::new();
    let trimmed = |path: &Loop| -> Option<Loop> {
        kept.clear();
        for &corner in path {
            let bits = outcode(corner);
            while matches!(kept[..], [.., (_, before), (_, last)] if before & last & bits != 0) {
                kept.pop();
            }
            kept.push((corner, bits));
        }
        (kept.len() > 2).then(|| kept.iter().map(|&(corner, _)| corner).collect())
    };
    loops.iter().filter_map(trimmed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Sheet,
        outline::winding,
        shadow::{cull::cone::Sphere, geometry::patch::Patch},
    };

    fn winding_of_ray(loops: &[Loop], point: DVec3, toward: DVec3) -> i32 {
        let seen = |path: &Loop| path.iter().map(|corner| (corner - point) / (corner.z - point.z)).collect();
        winding(&loops.iter().map(seen).collect::<Vec<Loop>>(), toward.truncate() / toward.z)
    }

    #[test]
    fn every_ray_keeps_its_winding_among_far_fewer_edges() {
        let mut rng = fastrand::Rng::with_seed(2);
        let sheet = Sheet::trace(60, &(0..3600).map(|_| rng.u8(..10) < 6).collect::<Vec<_>>(), 0.0).unwrap();
        let place = |corner: &DVec3| glam::DQuat::from_rotation_x(0.5) * *corner + DVec3::Z * 100.0;
        let loops: Vec<Loop> = sheet.outline().iter().map(|path| path.iter().map(place).collect()).collect();
        let star = Sphere { centre: DVec3::Z * 1e4, radius: 150.0 };
        let mut signed = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0;
        for _ in 0..40 {
            let patch = Patch { centre: signed() * 25.0, edges: [signed(), signed(), DVec3::ZERO] };
            let few = trim(&loops, sheet.bound(), &Column::new(&patch, star));
            assert!(few.concat().len() * 8 < loops.concat().len());
            for point in patch.corners() {
                let toward = star.centre + signed().with_z(0.0).normalize() * star.radius - point;
                assert_eq!(winding_of_ray(&few, point, toward), winding_of_ray(&loops, point, toward));
            }
        }
    }
}
