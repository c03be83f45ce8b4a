//! Closed polygons.

/// A closed polygon: the last corner joins the first.
pub(crate) type Loop = Vec<glam::DVec3>;

/// Joins directed edges into loops of vertex numbers. Every vertex must be left as often as it is entered.
pub(super) fn chain(vertices: usize, edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    const NONE: usize = usize::MAX;
    let mut first = vec![NONE; vertices];
    let mut next = vec![NONE; edges.len()];
    for (index, &[from, _]) in edges.iter().enumerate() {
        next[index] = std::mem::replace(&mut first[from as usize], index);
    }
    let mut loops = Vec::new();
    for &[start, _] in edges {
        let (mut at, mut path) = (start, Vec::new());
        while first[at as usize] != NONE {
            let edge = first[at as usize];
            first[at as usize] = next[edge];
            path.push(at);
            at = edges[edge][1];
        }
        if !path.is_empty() {
            loops.push(path);
        }
    }
    loops
}

/// How many times the loops' XY projection winds around a point.
pub(crate) fn winding(loops: &[Loop], point: glam::DVec2) -> i32 {
    let crossing = |(a, b): (&glam::DVec3, &glam::DVec3)| -> i32 {
        let sign = i32::from(b.y <= point.y) - i32::from(a.y <= point.y);
        let left = sign != 0 && a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y) < point.x;
        if left { sign } else { 0 }
    };
    loops.iter().flat_map(|path| sides(path)).map(crossing).sum()
}

/// The sides of a loop, each from one corner to the next.
pub(crate) fn sides<T>(path: &[T]) -> impl Iterator<Item = (&T, &T)> {
    path.iter().zip(path.iter().cycle().skip(1))
}
