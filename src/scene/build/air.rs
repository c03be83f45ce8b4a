//! Atmospheres from their presets and tables.

use glam::DVec3;

use crate::{
    frame::air::Air,
    io::scene_file::tables::{AirEntry, Preset},
};

/// Rayleigh scattering at 640, 542 and 457 nm, as a multiple of that at 542. Red is taken far out in its band,
/// since that is what gets through a long path.
const RAYLEIGH: DVec3 = DVec3::new(0.51, 1.0, 2.02);

/// Over clouds, as on Venus and the giants, "the ground" is their top.
fn preset_air(preset: Preset) -> Air {
    let gas = |green: f64, height: f64, refractivity: f64| -> Air {
        Air {
            rayleigh: RAYLEIGH * green,
            rayleigh_height: height,
            mie: DVec3::splat(green / 4.0),
            mie_absorption: DVec3::ZERO,
            mie_height: height,
            mie_asymmetry: 0.7,
            absorption: DVec3::ZERO,
            absorption_height: 0.0,
            absorption_width: height,
            refractivity,
        }
    };
    let haze = |air: Air, mie: [f64; 3], absorbed: [f64; 3]| -> Air {
        Air { mie: mie.into(), mie_absorption: absorbed.into(), ..air }
    };
    match preset {
        Preset::Earth => Air {
            mie_height: 2.5,
            mie_asymmetry: 0.76,
            absorption: DVec3::new(1.5e-3, 1.6e-3, 0.2e-3),
            absorption_height: 25.0,
            absorption_width: 15.0,
            ..haze(gas(0.0125, 8.0, 2.78e-4), [0.016, 0.018, 0.021], [0.002; 3])
        },
        Preset::Mars => haze(gas(2e-4, 11.1, 3.7e-6), [0.02, 0.016, 0.012], [0.001, 0.003, 0.006]),
        Preset::Venus => haze(gas(3e-3, 5.0, 5e-5), [0.08, 0.075, 0.06], [0.0, 0.001, 0.006]),
        Preset::Titan => {
            Air { mie_height: 50.0, ..haze(gas(0.03, 20.0, 1.3e-3), [0.04, 0.03, 0.018], [0.003, 0.012, 0.04]) }
        }
        Preset::Jupiter => gas(1.2e-3, 27.0, 1.1e-4),
        Preset::Saturn => gas(7e-4, 59.5, 1.3e-4),
        Preset::Uranus => gas(3e-3, 27.7, 3e-4),
        Preset::Neptune => gas(4e-3, 20.0, 3e-4),
    }
}

pub fn atmosphere(entry: &AirEntry, radius: f64) -> Result<Air, String> {
    let base = preset_air(entry.preset.unwrap_or(Preset::Earth));
    let air = Air {
        rayleigh: entry.rayleigh_per_km.map_or(base.rayleigh, |value| value.0),
        rayleigh_height: entry.rayleigh_height_km.map_or(base.rayleigh_height, |value| value.0),
        mie: entry.mie_per_km.map_or(base.mie, |value| value.0),
        mie_absorption: entry.mie_absorption_per_km.map_or(base.mie_absorption, |value| value.0),
        mie_height: entry.mie_height_km.map_or(base.mie_height, |value| value.0),
        mie_asymmetry: entry.mie_asymmetry.map_or(base.mie_asymmetry, |value| value.0),
        absorption: entry.absorption_per_km.map_or(base.absorption, |value| value.0),
        absorption_height: entry.absorption_height_km.map_or(base.absorption_height, |value| value.0),
        absorption_width: entry.absorption_width_km.map_or(base.absorption_width, |value| value.0),
        refractivity: entry.refractivity.map_or(base.refractivity, |value| value.0),
    };
    let depth = air.rayleigh * air.rayleigh_height
        + (air.mie + air.mie_absorption) * air.mie_height
        + air.absorption * air.absorption_width;
    if air.top() > radius {
        Err(format!("the air would reach {:.0} km up, more than the body's radius; lower its scale heights", air.top()))
    } else if depth.max_element() > 100.0 {
        Err(format!(
            "the air's optical depth would be {:.0}, and the limit is 100; coefficients are per km",
            depth.max_element()
        ))
    } else if air.refractivity > 0.02 {
        Err("refractivity is the refractive index less 1, and at most 0.02 (Earth: 0.000278)".into())
    } else {
        Ok(air)
    }
}
