//! How closely a shadow must be drawn. It need be no finer than its penumbra shows, nor than the picture's pixels.

/// The texel size, in pixels, that draws a sharp edge within a pixel of its place: filtering spreads it by a texel
/// along each axis, which is 0.65 √2 = 0.92 pixels on the diagonal.
pub(crate) const TEXEL_PIXELS: f64 = 0.65;
/// A shadow may lag by this share of a pixel: half of the half pixel by which a pixel's centre already rounds an edge.
pub(crate) const LAG_PIXELS: f64 = 0.25;
/// A level of detail may lie off its mesh by this share of a pixel.
pub(crate) const LEVEL_PIXELS: f64 = 0.15;
/// Ground lit more obliquely than this sine, 5.7°, gets no more texels for it. It has a tenth of full light, so by
/// Lambert's law an error there shows at a tenth of its size.
pub(crate) const LOWEST_STAR: f64 = 0.1;
/// Dots this many to half a penumbra put 200 on the star's disc, whose rim then cuts them with an error of 0.004.
pub(crate) const GRAINS: f64 = 8.0;
/// The most that light changes over half a penumbra. A straight edge through the star's centre takes it at 2 / π, and
/// limb darkening raises that.
pub(crate) const STEEPEST: f64 = 0.75;

/// For one caster's shadow, in lengths across the light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detail {
    /// How far it may be off. A slice is redrawn when it has drifted by this much.
    pub tolerance: f64,
    /// Within squares this wide, only the area that it covers matters.
    pub grain: f64,
    /// The smallest pixel that shows it.
    pub pixel: f64,
}

impl Detail {
    /// For a shadow that is out of sight.
    pub const ANY: Self = Self { tolerance: f64::INFINITY, grain: f64::INFINITY, pixel: f64::INFINITY };
    pub const EXACT: Self = Self { tolerance: 0.0, grain: 0.0, pixel: 0.0 };

    /// `half_penumbra` is half the penumbra's width, over which light changes by `steepness`. `pixel` is a pixel's
    /// length across the light, and `budget` the error in light that drift may cause.
    pub fn new(half_penumbra: f64, steepness: f64, pixel: f64, budget: f64) -> Self {
        Self {
            tolerance: budget * half_penumbra / steepness + LAG_PIXELS * pixel,
            grain: (half_penumbra / GRAINS).max(TEXEL_PIXELS * pixel),
            pixel,
        }
    }

    /// What suits both.
    pub fn finest(self, other: Self) -> Self {
        Self {
            tolerance: self.tolerance.min(other.tolerance),
            grain: self.grain.min(other.grain),
            pixel: self.pixel.min(other.pixel),
        }
    }
}
