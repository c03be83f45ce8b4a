//! Trims an outline to what one block of texels can see of it, so that a tile pays only for the edges near it.
//!
//! The rays from a patch to the star lie between four planes. A corner that is beyond one of them, together with both
//! its neighbours, can go: the triangle that is cut off hides nothing, so every ray keeps its winding.

use glam::{DVec2, DVec3};

use crate::{
    outline::Loop,
    shadow::{cull::cone::Sphere, fit::surface::Patch},
};

/// `loops` are in the light frame, and `bound` is their caster's radius.
pub(crate) fn trim(loops: &[Loop], bound: f64, patch: &Patch, star: Sphere) -> Vec<Loop> {
    let depth = patch.centre.z - patch.reach(DVec3::Z);
    let sin = (star.radius + patch.centre.truncate().length() + patch.radius()) / (star.centre.z - depth);
    if !(0.0..0.5).contains(&sin) {
        return loops.to_vec();
    }
    let lean = 1.05 * sin / (1.0 - sin * sin).sqrt();
    let sides = [patch.edges[0], patch.edges[1]].map(|edge| edge.truncate().perp().normalize_or(DVec2::X).extend(0.0));
    let reaches = sides.map(|side| patch.reach(side));
    let beyond = |corner: DVec3| -> u8 {
        // The slice pass presses what lies behind a point to just before it.
        let spread = lean * ((corner.z - depth).abs() + 2e-3 * bound);
        let bits = |side: usize| -> u8 {
            let (aside, reach) = (sides[side].dot(corner - patch.centre), reaches[side] + spread);
            u8::from(aside > reach) | u8::from(aside < -reach) << 1
        };
        bits(0) | bits(1) << 2
    };
    let mut kept: Vec<(DVec3, u8)> = Vec::new();
    let trimmed = |path: &Loop| -> Option<Loop> {
        kept.clear();
        for &corner in path {
            let bits = beyond(corner);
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
    use crate::{Sheet, outline::winding};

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
            let few = trim(&loops, sheet.bound(), &patch, star);
            assert!(few.concat().len() * 8 < loops.concat().len());
            for point in patch.corners() {
                let toward = star.centre + signed().with_z(0.0).normalize() * star.radius - point;
                assert_eq!(winding_of_ray(&few, point, toward), winding_of_ray(&loops, point, toward));
            }
        }
    }
}
