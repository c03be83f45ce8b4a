//! The numbers of a height map, as its file has them.

/// As many as a terrain may have.
pub const MOST_COLUMNS: usize = 8192;
const MOST_SAMPLES: usize = MOST_COLUMNS * MOST_COLUMNS / 2;
/// A JPEG's greys may be off by this share of white.
const TINT: f32 = 16.5 / 255.0;

/// What a file's kind of number says of its meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// From black to this white.
    Levels(f32),
    /// From 0 to 1 they are levels too. Else they are lengths.
    Floats,
    Metres,
}

impl Scale {
    pub fn white(self) -> f32 {
        if let Self::Levels(white) = self { white } else { 1.0 }
    }
}

/// Row by row. A void is NaN.
pub struct Samples {
    pub columns: usize,
    pub values: Vec<f32>,
    pub scale: Scale,
}

pub fn check_size(columns: usize, rows: usize) -> Result<(), String> {
    if (1..=MOST_SAMPLES).contains(&columns.saturating_mul(rows)) {
        return Ok(());
    }
    Err(format!("it has {columns} × {rows} heights, and may have at most 8192 × 4096"))
}

impl Samples {
    /// From grey or from red, green and blue, each with or without alpha.
    pub fn from_pixels<T: Copy>(
        columns: usize,
        channels: usize,
        numbers: &[T],
        scale: Scale,
        read: impl Fn(T) -> f32,
    ) -> Result<Self, String> {
        let white = scale.white();
        let height = |pixel: &[T]| -> Option<f32> {
            let is_clear = channels.is_multiple_of(2) && read(pixel[channels - 1]) < 0.5 * white;
            // The green of a grey image is its grey, with no weights to round.
            let grey = read(pixel[usize::from(channels > 2)]);
            // GIS programs mark voids with the most negative float.
            if is_clear || !(-1e30..1e30).contains(&grey) {
                return Some(f32::NAN);
            }
            let differs = |&other: &T| -> bool { (read(other) - grey).abs() > TINT * white.max(grey.abs()) };
            (channels < 3 || !pixel[..3].iter().any(differs)).then_some(grey)
        };
        let values = numbers.chunks_exact(channels).map(height).collect::<Option<Vec<f32>>>();
        let values = values.ok_or("it is in colour; heights must be grey, from black (low) to white (high)")?;
        Ok(Self { columns, values, scale })
    }
}
