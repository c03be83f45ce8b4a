//! Shares a tile's triangles among its blocks, so that a texel goes through only those near it.

use glam::{DVec2, UVec2};

use super::faces::{HullFace, Piece, Shaft};
use crate::shadow::{
    cache::allocator::TILE,
    pages::{paging::Blocks, tree::Page},
};

/// So few triangles are not worth sharing out.
const FEW: usize = 6;

/// `reach` is how far from a texel a face counts. With a `shaft`, that grows with the face's height.
pub(super) fn share_out(faces: &[HullFace], pieces: &[Piece], page: Page, reach: f64, shaft: Option<&Shaft>) -> Blocks {
    if pieces.len() <= FEW {
        return Blocks(vec![pieces.iter().map(|piece| piece.face).collect()]);
    }
    let texels = (UVec2::splat(TILE) / Blocks::GRID).as_dvec2();
    let pitch = texels * page.texel();
    let half = (texels - 1.0) * (page.texel() / 2.0);
    let first_centre = page.corners()[0] + half;
    let last = (Blocks::GRID - 1).as_dvec2();

    let mut blocks = vec![Vec::new(); Blocks::GRID.element_product() as usize];
    for piece in pieces {
        let face = &faces[piece.face as usize];
        let half = half + reach + shaft.map_or(0.0, |shaft| shaft.lean * (piece.high - shaft.bottom));
        let low = ((face.low.truncate() - half - first_centre) / pitch).ceil().max(DVec2::ZERO);
        let high = ((face.high.truncate() + half - first_centre) / pitch).floor().min(last);
        for row in low.y as i32..=high.y as i32 {
            for column in low.x as i32..=high.x as i32 {
                if face.overlaps(first_centre + DVec2::new(column.into(), row.into()) * pitch, half) {
                    blocks[(row * Blocks::GRID.x as i32 + column) as usize].push(piece.face);
                }
            }
        }
    }
    Blocks(blocks)
}
