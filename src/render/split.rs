//! Cuts a quad into the rectangles that may be shaded and the rest, which is drawn without the lookup.
//!
//! The lookup skips its sample outside a slice by itself. This also saves its matrix, and is what saves anything on
//! an adapter that runs both sides of every branch.

use super::{
    draw::Draw,
    variant::{ShadowModule, Variant},
};

/// More rectangles than this are joined into one.
const MOST_RECTANGLES: usize = 8;

/// Adapters shade pixels in blocks up to this wide, and a cut through one has it shaded twice.
const BLOCK: u32 = 4;

type Rectangle = [u32; 4];

/// One draw, or two, with their scissors.
pub fn split(draw: Draw) -> Vec<Draw> {
    if draw.mesh.is_some() {
        return vec![draw];
    }
    let quad = draw.instance.quad.as_uvec4().to_array();
    let parts = match &draw.shaded {
        Some(shaded) if draw.variant.shadow != ShadowModule::NONE => {
            let widen = |&[left, top, right, bottom]: &Rectangle| -> Rectangle {
                [left / BLOCK, top / BLOCK, right.div_ceil(BLOCK), bottom.div_ceil(BLOCK)].map(|side| side * BLOCK)
            };
            partition(quad, &shaded.iter().map(widen).collect::<Vec<Rectangle>>())
        }
        _ => [vec![quad], Vec::new()],
    };
    let variants = [draw.variant, Variant { shadow: ShadowModule::NONE, ..draw.variant }];
    let part = |(scissors, variant): (Vec<Rectangle>, Variant)| -> Draw { Draw { variant, scissors, ..draw.clone() } };
    parts.into_iter().zip(variants).filter(|(rectangles, _)| !rectangles.is_empty()).map(part).collect()
}

/// Rectangles that cover `quad` once: those inside any of `shaded`, and those outside.
fn partition([left, top, right, bottom]: Rectangle, shaded: &[Rectangle]) -> [Vec<Rectangle>; 2] {
    let join =
        |a: Rectangle, b: Rectangle| -> Rectangle { [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])] };
    let mut shaded: Vec<Rectangle> = shaded.to_vec();
    if shaded.len() > MOST_RECTANGLES {
        shaded = shaded.into_iter().reduce(join).into_iter().collect();
    }
    shaded.sort_unstable();
    let mut rows: Vec<u32> =
        shaded.iter().flat_map(|own| [own[1], own[3]]).chain([top, bottom]).map(|y| y.clamp(top, bottom)).collect();
    rows.sort_unstable();
    rows.dedup();
    let mut parts = [Vec::new(), Vec::new()];
    for row in rows.windows(2) {
        let mut x = left;
        let mut extend_to = |part: usize, end: u32| {
            let end = end.clamp(x, right);
            parts[part].extend((end > x).then_some([x, row[0], end, row[1]]));
            x = end;
        };
        for own in shaded.iter().filter(|own| own[1] < row[1] && own[3] > row[0]) {
            extend_to(1, own[0]);
            extend_to(0, own[2]);
        }
        extend_to(1, right);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_is_drawn_once_and_with_the_lookup_where_it_is_shaded() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let shaded: Vec<Rectangle> = (0..rng.usize(..8))
                .map(|_| [rng.u32(..20), rng.u32(..20)])
                .collect::<Vec<_>>()
                .into_iter()
                .map(|[x, y]| [x, y, x + rng.u32(1..9), y + rng.u32(1..9)])
                .collect();
            let [inside, outside] = partition([3, 2, 21, 18], &shaded);
            for (x, y) in (0..900).map(|pixel| (pixel % 30, pixel / 30)) {
                let count = |all: &[Rectangle]| {
                    all.iter().filter(|own| (own[0]..own[2]).contains(&x) && (own[1]..own[3]).contains(&y)).count()
                };
                let (drawn, dark) = (count(&[[3, 2, 21, 18]]), count(&shaded).min(1));
                assert_eq!((count(&inside), count(&outside)), (drawn * dark, drawn * (1 - dark)));
            }
        }
    }
}
