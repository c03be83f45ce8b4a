//! An atmosphere in physical terms, and the rays that it bends.

use antumbra::Refraction;
use glam::DVec3;

use super::file::AirEntry;

#[derive(Clone, Copy, Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Earth,
    Mars,
    Venus,
    Titan,
    Jupiter,
    Saturn,
    Uranus,
    Neptune,
}

/// A component. Coefficients are per km at the ground, for red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Air {
    pub rayleigh: DVec3,
    pub rayleigh_height: f64,
    pub mie: DVec3,
    pub mie_absorption: DVec3,
    pub mie_height: f64,
    pub mie_asymmetry: f64,
    /// An absorbing layer such as ozone, whose density is a tent: its peak, the height of that, and its half-width.
    pub absorption: DVec3,
    pub absorption_height: f64,
    pub absorption_width: f64,
    /// The refractive index at the ground, less 1.
    pub refractivity: f64,
}

/// Rayleigh scattering at 640, 542 and 457 nm, as a multiple of that at 542. Red is taken far out in its band,
/// since that is what gets through a long path.
const RAYLEIGH: DVec3 = DVec3::new(0.51, 1.0, 2.02);

impl Air {
    /// Over clouds, as on Venus and the giants, "the ground" is their top.
    fn preset(preset: Preset) -> Self {
        let gas = |green: f64, height: f64, refractivity: f64| -> Self {
            Self {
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
        let haze = |air: Self, mie: [f64; 3], absorbed: [f64; 3]| -> Self {
            Self { mie: mie.into(), mie_absorption: absorbed.into(), ..air }
        };
        match preset {
            Preset::Earth => Self {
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
                Self { mie_height: 50.0, ..haze(gas(0.03, 20.0, 1.3e-3), [0.04, 0.03, 0.018], [0.003, 0.012, 0.04]) }
            }
            Preset::Jupiter => gas(1.2e-3, 27.0, 1.1e-4),
            Preset::Saturn => gas(7e-4, 59.5, 1.3e-4),
            Preset::Uranus => gas(3e-3, 27.7, 3e-4),
            Preset::Neptune => gas(4e-3, 20.0, 3e-4),
        }
    }

    pub fn new(entry: &AirEntry, radius: f64) -> Result<Self, String> {
        let base = Self::preset(entry.preset.unwrap_or(Preset::Earth));
        let air = Self {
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
            Err(format!(
                "the air would reach {:.0} km up, more than the body's radius; lower its scale heights",
                air.top()
            ))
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

    /// The height above which there is too little to draw.
    pub fn top(&self) -> f64 {
        (10.0 * self.rayleigh_height.max(self.mie_height)).max(self.absorption_height + self.absorption_width)
    }

    /// Rayleigh scattering, Mie scattering and all extinction, per km.
    pub fn at(&self, height: f64) -> [DVec3; 3] {
        let (gas, haze) = ((-height / self.rayleigh_height).exp(), (-height / self.mie_height).exp());
        let layer = (1.0 - (height - self.absorption_height).abs() / self.absorption_width).max(0.0);
        [
            self.rayleigh * gas,
            self.mie * haze,
            self.rayleigh * gas + (self.mie + self.mie_absorption) * haze + self.absorption * layer,
        ]
    }

    /// Rays that graze a globe of this radius.
    ///
    /// In air whose refractivity N falls off with the scale height H, a ray that is lowest at the radius r bends by
    /// N·√(2πr / H), and would have passed r·N higher without the air. It also follows the ground a little, which
    /// lengthens its path as if the globe were larger by 1 / (1 − rN / H).
    pub fn refraction(&self, radius: f64) -> Option<Refraction> {
        let ray = |step: u32| -> (f64, f64, [f64; 3]) {
            let lowest = self.top() * (f64::from(step) / 64.0).powi(2);
            let (r, refractivity) = (radius + lowest, self.refractivity * (-lowest / self.rayleigh_height).exp());
            let curve = (r * refractivity / self.rayleigh_height).min(0.9);
            let effective = r / (1.0 - 0.83 * curve);
            let stride = (2.0 * effective * self.top()).sqrt() / 64.0;
            let height = |part: u32| -> f64 { lowest + ((f64::from(part) + 0.5) * stride).powi(2) / (2.0 * effective) };
            let depth: DVec3 = (0..64).map(|part| self.at(height(part))[2] * (2.0 * stride)).sum();
            let bend = refractivity * (std::f64::consts::TAU * effective / self.rayleigh_height).sqrt();
            (lowest + curve * self.rayleigh_height, bend.min(1.0), (-depth).exp().into())
        };
        Refraction::new((0..=64).map(ray)).ok()
    }
}
