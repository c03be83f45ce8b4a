//! What a point sees among walls in a plane.

use std::f64::consts::PI;

use glam::DVec2;

pub type Wall = [DVec2; 2];

/// The chord between a circle's two tangents from the origin. It hides what the circle hides, the circle apart.
pub fn chord(centre: DVec2, radius: f64) -> Option<Wall> {
    let sin = Some(radius / centre.length()).filter(|&sin| sin < 1.0)?;
    let cos = (1.0 - sin * sin).sqrt();
    Some([-sin, sin].map(|sin| centre.rotate(DVec2::new(cos, sin)) * cos))
}

/// How many lengths of a ray from the origin it takes to reach a wall's line, and the share of the wall there.
fn meet(ray: DVec2, [from, to]: Wall) -> (f64, f64) {
    let side = to - from;
    (from.perp_dot(side) / ray.perp_dot(side), from.perp_dot(ray) / ray.perp_dot(side))
}

/// The visibility polygon of the origin, as the far sides of a fan of triangles. Nothing past `reach` counts.
///
/// Rays go to every corner, every crossing of two walls, and each of `bearings`. Between two neighbouring rays one
/// wall is the nearest throughout, so a ray down the middle finds it.
pub fn fan(walls: &[Wall], reach: f64, bearings: impl IntoIterator<Item = f64>) -> Vec<Wall> {
    let corners = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y, DVec2::X].map(|corner| corner * 1.5 * reach);
    let walls: Vec<Wall> = corners.windows(2).map(|ends| [ends[0], ends[1]]).chain(walls.iter().copied()).collect();
    let mut angles: Vec<f64> = bearings.into_iter().chain([-PI, PI]).collect();
    for (number, &[from, to]) in walls.iter().enumerate() {
        angles.extend([from.to_angle(), to.to_angle()]);
        for &[start, end] in &walls[..number] {
            let (along, share) = meet(to - from, [start - from, end - from]);
            if along > 0.0 && along < 1.0 && share > 0.0 && share < 1.0 {
                angles.push(from.lerp(to, along).to_angle());
            }
        }
    }
    angles.sort_by(f64::total_cmp);
    angles.dedup();
    let far_side = |sides: &[f64]| -> Option<Wall> {
        let middle = DVec2::from_angle((sides[0] + sides[1]) / 2.0);
        let hits = walls.iter().map(|&wall| (meet(middle, wall), wall));
        let ahead = hits.filter(|&((along, share), _)| along > 0.0 && (0.0..=1.0).contains(&share));
        let (_, wall) = ahead.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        let ends = [sides[0], sides[1]].map(DVec2::from_angle).map(|ray| ray * meet(ray, wall).0);
        ends.iter().all(|end| end.is_finite()).then_some(ends)
    };
    angles.windows(2).filter_map(far_side).collect()
}

/// The part of a convex polygon within `half` of the origin along each axis.
pub fn clip(mut polygon: Vec<DVec2>, half: DVec2) -> Vec<DVec2> {
    for outward in [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y] {
        let corners = std::mem::take(&mut polygon);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|corner| half.dot(outward.abs()) - corner.dot(outward));
            polygon.extend((start >= 0.0).then_some(from));
            polygon.extend(((start >= 0.0) != (end >= 0.0)).then(|| from.lerp(to, start / (start - end))));
        }
    }
    polygon
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_polygon_holds_exactly_the_points_that_a_ray_reaches() {
        let mut rng = fastrand::Rng::with_seed(8);
        let mut point = || DVec2::new(rng.f64(), rng.f64()) * 20.0 - 10.0;
        let mut counts = [0, 0];
        for _ in 0..100 {
            let mut walls: Vec<Wall> = (0..6)
                .map(|_| point())
                .collect::<Vec<_>>()
                .into_iter()
                .map(|from| [from, from + point() / 2.0])
                .collect();
            let circles: Vec<_> =
                (0..4).map(|_| (point(), point().x.abs() / 5.0)).filter(|c| c.0.length() > c.1).collect();
            let straight = walls.clone();
            walls.extend(circles.iter().filter_map(|&(centre, radius)| chord(centre, radius)));
            let fan = fan(&walls, 15.0, []);
            for p in (0..200).map(|_| point()).filter(|p| circles.iter().all(|c| c.0.distance(*p) > c.1)) {
                let crosses = |&[a, b]: &Wall| {
                    p.perp_dot(a) * p.perp_dot(b) < 0.0 && (b - a).perp_dot(-a) * (b - a).perp_dot(p - a) < 0.0
                };
                let touches = |&(centre, radius): &(DVec2, f64)| {
                    (p * (centre.dot(p) / p.dot(p)).clamp(0.0, 1.0)).distance(centre) < radius
                };
                let reached = !straight.iter().any(crosses) && !circles.iter().any(touches);
                let inside = fan
                    .iter()
                    .any(|&[a, b]| a.perp_dot(p) > 0.0 && p.perp_dot(b) > 0.0 && (b - a).perp_dot(p - a) > 0.0);
                assert_eq!(inside, reached, "{p}");
                counts[usize::from(reached)] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 4000), "{counts:?}");
    }
}
