//! The tables of `loop-table`: for each star, its light past one round caster.
//!
//! With k the caster's radius in radii of the star, x is k / (1 + k). y runs from the middle of the shadow, or from
//! the rim of its umbra, to the rim of its penumbra.

use std::f64::consts::PI;

use antumbra::{LimbDarkening, MAX_STARS};
use glam::DVec3;
use half::f16;

use crate::render::gpu::Gpu;

/// As in the shader. At 128 KiB a star it stays in a GPU's cache, and filtering errs by less than 0.001.
const SIZE: usize = 128;
/// Rings of the star's disc that a caster's limb crosses.
const RINGS: usize = 24;

pub struct DiscTables {
    gpu: Gpu,
    laws: Vec<LimbDarkening>,
    pub view: wgpu::TextureView,
}

impl DiscTables {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), laws: Vec::new(), view: gpu.blank(2) }
    }

    /// Makes a layer for each star's law.
    pub fn update(&mut self, laws: Vec<LimbDarkening>) {
        if laws == self.laws {
            return;
        }
        let mut texels: Vec<[f16; 4]> = Vec::new();
        for &law in &laws {
            let whole = flux(law, [0.0, 1.0], |_| 1.0);
            texels.extend((0..SIZE * SIZE).map(|texel| {
                let [x, y] = [texel % SIZE, texel / SIZE].map(|step| step as f64 / (SIZE - 1) as f64);
                let k = (x / (1.0 - x)).clamp(1e-6, 1e4);
                let light = 1.0 - hidden(law, k, y * (1.0 + k.min(1.0)) - k.min(1.0)) / whole;
                light.max(DVec3::ZERO).extend(1.0).to_array().map(f16::from_f64)
            }));
        }
        texels.resize(SIZE * SIZE * MAX_STARS, [f16::ZERO; 4]);
        let size = [SIZE, SIZE, MAX_STARS].map(|side| side as u32);
        self.view =
            self.gpu.upload("disc tables", size, wgpu::TextureFormat::Rgba16Float, bytemuck::cast_slice(&texels));
        self.laws = laws;
    }
}

/// The flux of a share of each ring between two radii. Rings crowd toward both, where shares change like a square root.
fn flux(law: LimbDarkening, [inner, outer]: [f64; 2], share: impl Fn(f64) -> f64) -> DVec3 {
    let ring = |ring: usize| -> DVec3 {
        let (sin, cos) = ((ring as f64 + 0.5) * PI / RINGS as f64).sin_cos();
        let radius = inner + (outer - inner) * (1.0 - cos) / 2.0;
        DVec3::from(law.intensity((1.0 - radius * radius).sqrt())) * radius * share(radius) * sin * (outer - inner)
    };
    if outer > inner { (0..RINGS).map(ring).sum() } else { DVec3::ZERO }
}

/// The flux behind a disc of radius `k` whose limb is `gap` from the star's centre.
fn hidden(law: LimbDarkening, k: f64, gap: f64) -> DVec3 {
    let arc = |radius: f64| -> f64 {
        ((radius * radius + gap * (2.0 * k + gap)) / (2.0 * radius * (k + gap))).clamp(-1.0, 1.0).acos() / PI
    };
    flux(law, [0.0, -gap], |_| 1.0) + flux(law, [gap.abs(), (2.0 * k + gap).min(1.0)], arc)
}
