//! Files of 16-bit levels without a header, as terrain editors write them.

use super::samples::{Samples, Scale, check_size};

pub fn read(bytes: &[u8]) -> Result<Samples, String> {
    let (words, rest) = bytes.as_chunks::<2>();
    let (half, side) = ((words.len() / 2).isqrt(), words.len().isqrt());
    let shapes = [[2 * half, half], [2 * half - half.min(1), half], [side, side], [2 * half + 1, half + 1]];
    let Some([columns, rows]) =
        shapes.into_iter().find(|[columns, rows]| columns * rows == words.len() && rest.is_empty())
    else {
        return Err(format!(
            "its {} bytes are not 16-bit heights in a square, or twice as wide as high; save it as a 16-bit PNG",
            bytes.len()
        ));
    };
    check_size(columns, rows)?;
    // Editors offer both orders of bytes. In the wrong one, the ground is noise.
    let roughness = |read: &fn([u8; 2]) -> u16| -> u64 {
        words.windows(2).map(|pair| u64::from(read(pair[0]).abs_diff(read(pair[1])))).sum()
    };
    let read = [u16::from_le_bytes, u16::from_be_bytes].into_iter().min_by_key(roughness).unwrap_or(u16::from_le_bytes);
    Samples::from_pixels(columns, 1, words, Scale::Levels(65_535.0), |word| read(word).into())
}
