//! Tells whether a tile would be painted as it was before.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// A hash of all that decides a tile's texels, but for its slice's surface and star.
pub(crate) type Content = u64;

pub(crate) fn content_of(parts: impl Hash) -> Content {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}

/// The same for many numbers, to their last bits, and in a tenth of the time.
pub(crate) fn content_of_numbers(numbers: impl IntoIterator<Item = f64>) -> Content {
    // An odd multiplier near 2⁶⁴ over the golden ratio spreads each bit upward, and the turn brings those down again.
    let mix = |hash: u64, number: f64| (hash ^ number.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    numbers.into_iter().fold(1, mix)
}

/// Of parts whose order decides nothing.
pub(crate) fn content_of_all(parts: impl Iterator<Item = Content>) -> Content {
    parts.fold(0, u64::wrapping_add)
}
