//! The texel size that a penumbra allows.

use crate::shadow::caster::Caster;

/// The texel size at which filtering errs by `budget` in a penumbra that is twice `half_penumbra` wide.
///
/// Light curves by about 1 per (half a penumbra)², whatever the caster's size, so texels h apart err by h² / 3.
pub(crate) fn texel_of_edge(half_penumbra: f64, budget: f64) -> f64 {
    half_penumbra * (3.0 * budget).sqrt()
}

/// The same for a caster. As a globe comes to just cover the star, the middle of its shadow sharpens to a kink.
pub(crate) fn penumbra_texel(caster: &Caster, half_penumbra: f64, budget: f64) -> f64 {
    let size_ratio = caster.bound() / half_penumbra;
    let smoothness = if caster.as_round().is_some() { (size_ratio - 1.0).abs() / 0.15 } else { 1.0 };
    texel_of_edge(half_penumbra, budget) * smoothness.cbrt().clamp(0.55, 1.0)
}
