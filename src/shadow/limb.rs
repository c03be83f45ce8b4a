//! How a star's disc dims toward its rim. μ is the cosine of the angle between the star's surface and the sight line.

use glam::DVec3;

/// A law for a star's intensity, from its centre (μ = 1) to its rim (μ = 0).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum LimbDarkening {
    /// The Sun's, at 611, 542 and 457 nm (Neckel & Labs 1994, Solar Physics 153, 91).
    #[default]
    Solar,
    /// I = 1 − u (1 − μ) in every band, with u from 0 to 1.
    Linear(f64),
}

/// Red, green and blue coefficients of μ⁰ to μ⁵.
pub(crate) type Polynomial = [DVec3; 6];

const SOLAR: Polynomial = [
    DVec3::new(0.30854, 0.26073, 0.16604),
    DVec3::new(1.36620, 1.27428, 1.38544),
    DVec3::new(-1.83572, -1.30352, -1.52275),
    DVec3::new(2.33221, 1.47085, 2.00232),
    DVec3::new(-1.63082, -0.96618, -1.45969),
    DVec3::new(0.45959, 0.26384, 0.42864),
];

impl LimbDarkening {
    /// The intensity in red, green and blue at `mu`, as a share of that at the centre.
    pub fn intensity(self, mu: f64) -> [f64; 3] {
        match self {
            Self::Solar => SOLAR.iter().rev().fold(DVec3::ZERO, |sum, &term| sum * mu + term).into(),
            Self::Linear(u) => [1.0 - u * (1.0 - mu); 3],
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        !matches!(self, Self::Linear(u) if !(0.0..=1.0).contains(&u))
    }

    /// The law on the flat disc that the slice pass integrates over, with a mean of 1.
    ///
    /// That disc is a gnomonic projection with radius t = `tangent`, where chords are planes of rays. Flux is even
    /// in the sine of the angle instead, so with s = 1 + ρ²t², μ shrinks by √s and area by s².
    pub(crate) fn projected(self, tangent: f64) -> Polynomial {
        let nodes: [f64; 6] = [0.0, 0.15, 0.38, 0.65, 0.88, 1.0];
        let mut differences = nodes.map(|mu| {
            let spread = 1.0 + (1.0 - mu * mu) * tangent * tangent;
            DVec3::from(self.intensity(mu / spread.sqrt())) / (spread * spread)
        });
        for order in 1..6 {
            for i in (order..6).rev() {
                differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
            }
        }
        // Expand Newton's form into powers of μ.
        let mut powers = [DVec3::ZERO; 6];
        for (node, difference) in nodes.into_iter().zip(differences).rev() {
            powers = std::array::from_fn(|k| if k == 0 { difference } else { powers[k - 1] } - powers[k] * node);
        }
        let mean: DVec3 = powers.iter().zip(2..).map(|(&term, k)| term * 2.0 / f64::from(k)).sum();
        powers.map(|term| term / mean)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distant_star_keeps_its_law() {
        let powers = LimbDarkening::Linear(0.6).projected(0.0);
        // The mean of 1 - u (1 - mu) over the disc is 1 - u / 3.
        for (term, expected) in powers.iter().zip([0.4 / 0.8, 0.6 / 0.8, 0.0, 0.0, 0.0, 0.0]) {
            assert!((term.y - expected).abs() < 1e-9);
        }
    }
}
