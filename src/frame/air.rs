//! An atmosphere in physical terms, and the rays that it bends.

use antumbra::Refraction;
use glam::DVec3;

/// Coefficients are per km at the ground, for red, green and blue.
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

impl Air {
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
    /// lengthens its path. With c = rN / H, the ray's height over the ground grows as in straight flight over a globe
    /// that is larger by 1 / (1 − c) at its lowest point, and by nothing far from it. To first order in c, the bend
    /// summed along it grows by 1 + (√2 − 1)·c. The bend goes with the root of the radius, so the globe that gives the
    /// same is larger by 1 / (1 − 2(√2 − 1)·c).
    pub fn refraction(&self, radius: f64) -> Option<Refraction> {
        let ray = |step: u32| -> (f64, f64, [f64; 3]) {
            let lowest = self.top() * (f64::from(step) / 64.0).powi(2);
            let (r, refractivity) = (radius + lowest, self.refractivity * (-lowest / self.rayleigh_height).exp());
            let curve = (r * refractivity / self.rayleigh_height).min(0.9);
            let effective = r / (1.0 - 2.0 * (std::f64::consts::SQRT_2 - 1.0) * curve);
            let stride = (2.0 * effective * self.top()).sqrt() / 64.0;
            let height = |part: u32| -> f64 { lowest + ((f64::from(part) + 0.5) * stride).powi(2) / (2.0 * effective) };
            let depth: DVec3 = (0..64).map(|part| self.at(height(part))[2] * (2.0 * stride)).sum();
            let bend = refractivity * (std::f64::consts::TAU * effective / self.rayleigh_height).sqrt();
            (lowest + curve * self.rayleigh_height, bend.min(1.0), (-depth).exp().into())
        };
        Refraction::new((0..=64).map(ray)).ok()
    }
}
