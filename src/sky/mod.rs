//! Time scales, ephemerides and the eclipse search.

pub mod eclipse;
pub mod ephemeris;
pub mod shadow;
pub mod time;

pub const AU_KM: f64 = 149_597_870.7;
pub const LIGHT_KM_S: f64 = 299_792.458;
