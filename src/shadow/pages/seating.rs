//! Where a paged slice's tiles lie in its rectangle. A tile that the last drawing has painted already keeps its place,
//! so a moving camera or a moving neighbour costs only the tiles that change.

use std::collections::HashMap;

use glam::UVec2;

use crate::shadow::{cache::allocator::Rect, paint::content::Content};

/// What a drawing has left in the atlas.
#[derive(Default)]
pub(crate) struct Painted {
    rect: Option<Rect>,
    places: HashMap<Content, UVec2>,
}

impl Painted {
    pub fn has(&self, content: Content) -> bool {
        self.places.contains_key(&content)
    }
}

pub(crate) struct Seat {
    /// Its column and its row in the rectangle.
    pub place: UVec2,
    pub is_painted: bool,
}

/// A seat for each slot, beside a root grid of this many tiles. A slot without a content is always painted anew.
pub(crate) fn seat(contents: &[Option<Content>], rect: Rect, root: UVec2, painted: &mut Painted) -> Vec<Seat> {
    let mut last = std::mem::take(&mut painted.places);
    if painted.rect.replace(rect) != Some(rect) {
        last.clear();
    }
    let is_past_root = |place: &UVec2| -> bool { place.cmpge(root).any() };
    let kept: Vec<Option<UVec2>> =
        contents.iter().map(|content| last.remove(&(*content)?).filter(is_past_root)).collect();

    let width = rect.size.x;
    let mut is_taken = vec![false; rect.size.element_product() as usize];
    for place in kept.iter().flatten() {
        is_taken[(place.y * width + place.x) as usize] = true;
    }
    let free = (0..).zip(is_taken).filter(|&(_, is_taken)| !is_taken);
    let mut free = free.map(|(index, _)| UVec2::new(index % width, index / width)).filter(is_past_root);
    let seat = |(kept, content): (Option<UVec2>, &Option<Content>)| -> Seat {
        // The rectangle fits the directory, so there is a place for every slot.
        let place = kept.or_else(|| free.next()).unwrap_or(rect.size - 1);
        painted.places.extend(content.map(|content| (content, place)));
        Seat { place, is_painted: kept.is_some() }
    };
    kept.into_iter().zip(contents).map(seat).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_keeps_its_place_and_no_two_share_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let rect = Rect { layer: 0, origin: UVec2::ZERO, size: UVec2::new(8, 4) };
        let (mut painted, mut atlas, mut kept) = (Painted::default(), HashMap::new(), 0);
        for _ in 0..200 {
            let root = UVec2::new(rng.u32(1..3), rng.u32(1..3));
            let contents: Vec<_> = (0..rng.u32(..=28)).map(|_| Some(rng.u64(..40)).filter(|&it| it > 3)).collect();
            atlas.retain(|place: &UVec2, _| place.cmpge(root).any());
            let seats = seat(&contents, rect, root, &mut painted);
            for (number, (seat, content)) in seats.iter().zip(contents).enumerate() {
                assert!(seat.place.cmpge(root).any() && seats[..number].iter().all(|other| other.place != seat.place));
                let before = atlas.insert(seat.place, content);
                assert!(!seat.is_painted || before == Some(content));
                kept += u32::from(seat.is_painted);
            }
        }
        assert!(kept > 400, "{kept}");
    }
}
