//! Time scales, ephemerides, the eclipse search, and what a place sees.

pub mod conic;
pub mod delta_t;
pub mod eclipse;
pub mod ephemeris;
pub mod gaps;
pub mod kepler;
pub mod local;
mod moon;
pub mod path;
pub mod satellite;
pub mod shadow;
pub mod solve;
pub mod time;
pub mod time_scales;
pub mod track;
mod typed;
pub mod zone;

pub const AU_KM: f64 = 149_597_870.7;
pub const LIGHT_KM_S: f64 = 299_792.458;
