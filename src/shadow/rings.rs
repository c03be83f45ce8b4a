//! A ring system as a step function of radius.

use std::sync::Arc;

use glam::DVec3;

use super::error::Error;

/// One band of a ring system. A ray through it keeps exp(−`optical_depth` / sin elevation).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// Where it starts.
    pub inner: f64,
    /// Where it ends.
    pub outer: f64,
    /// Its optical depth, face on.
    pub optical_depth: f64,
}

impl Band {
    /// A band between two radii.
    pub fn new(inner: f64, outer: f64, optical_depth: f64) -> Self {
        Self { inner, outer, optical_depth }
    }
}

/// Flat rings in a body's XY plane. Clones share their data.
///
/// ```
/// use antumbra::{Band, Rings};
///
/// let rings = Rings::new(&[Band::new(70.0, 120.0, 1.0), Band::new(100.0, 140.0, 0.5)])?;
/// assert_eq!(rings.optical_depth(110.0), 1.5);
/// # Ok::<(), antumbra::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rings {
    /// (radius, the optical depth from there to the next), in order. The last depth is 0.
    steps: Arc<[[f64; 2]]>,
}

impl Rings {
    /// Takes bands in any order. Where they overlap, their depths add.
    pub fn new(bands: &[Band]) -> Result<Self, Error> {
        let sound = |band: &Band| -> bool {
            (0.0..band.outer).contains(&band.inner) && band.outer < 1e30 && (0.0..1e30).contains(&band.optical_depth)
        };
        if bands.is_empty() || !bands.iter().all(sound) {
            return Err(Error::Value("rings need bands with 0 <= inner < outer and an optical depth of 0 or more"));
        }
        let mut steps: Vec<[f64; 2]> = bands.iter().flat_map(|band| [[band.inner, 0.0], [band.outer, 0.0]]).collect();
        steps.sort_by(|a, b| a[0].total_cmp(&b[0]));
        steps.dedup();
        for band in bands {
            let first = steps.partition_point(|step| step[0] < band.inner);
            for step in steps[first..].iter_mut().take_while(|step| step[0] < band.outer) {
                step[1] += band.optical_depth;
            }
        }
        Ok(Self { steps: steps.into() })
    }

    /// The optical depth at a radius, face on.
    pub fn optical_depth(&self, radius: f64) -> f64 {
        self.steps.partition_point(|step| step[0] <= radius).checked_sub(1).map_or(0.0, |index| self.steps[index][1])
    }

    /// The same rings as bands that follow each other outward, gaps included.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        self.steps.windows(2).map(|pair| Band::new(pair[0][0], pair[1][0], pair[0][1]))
    }

    /// Where the innermost band starts.
    pub fn inner(&self) -> f64 {
        self.steps[0][0]
    }

    /// Where the outermost band ends.
    pub fn outer(&self) -> f64 {
        self.steps[self.steps.len() - 1][0]
    }

    pub(crate) fn steps(&self) -> &[[f64; 2]] {
        &self.steps
    }
}

/// The radiance of white rings, where a white surface that faces the star has 1. The directions of the star and of the
/// viewer are in the rings' own axes.
///
/// It is one scattering in a thin slab (Chandrasekhar 1960), with a little light that has spread through it, as
/// `shaders/rings.wesl` draws them.
pub(crate) fn slab_radiance(depth: f64, toward: DVec3, view: DVec3, star_sin: f64) -> f64 {
    // At equinox half of the star's disc still stands above each face.
    let (mu0, mu) = (toward.z.abs().max(0.4 * star_sin), view.z.abs().max(1e-4));
    let lit_face = (0.5 + 0.5 * toward.z * view.z.signum() / star_sin).clamp(0.0, 1.0);
    let lit_face = lit_face * lit_face * (3.0 - 2.0 * lit_face);
    let mut sum = 0.0;
    if lit_face > 0.0 {
        sum += lit_face * mu0 / (mu0 + mu) * (1.0 - (-depth / mu0 - depth / mu).exp());
    }
    if lit_face < 1.0 {
        let gap = if (mu0 - mu).abs() < 1e-3 * mu { 1e-3 * mu } else { mu0 - mu };
        let clear = (-depth / mu).exp();
        let spread = 0.3 * mu0 * (-depth).exp() * (1.0 - clear);
        sum += (1.0 - lit_face) * ((mu + gap) / gap * ((-depth / (mu + gap)).exp() - clear) + spread);
    }
    sum * (1.1 + 0.5 * view.dot(toward))
}
