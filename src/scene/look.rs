//! Components that say how a body looks.

use std::sync::Arc;

use antumbra::{Band, Rings};
use glam::{DVec3, Vec3};

use super::{
    file::{BodyEntry, Random},
    source::Asset,
};

pub const LUMA: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// The procedural surfaces of `shaders/bake.wgsl`, in its order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    #[default]
    Plain,
    Craters,
    Bands,
    Ice,
    Dunes,
    Earth,
}

/// The share of red, green and blue light that a body reflects.
pub struct Reflectance(pub Vec3);

/// A line about a body for the window to show, such as that its orbit is approximate.
pub struct Note(pub String);

/// A globe's textures, before they are baked. Equal ones are baked once.
#[derive(Clone)]
pub struct Maps {
    pub surface: Surface,
    pub seed: u32,
    /// The second colour of a procedural surface, as a multiple of the first.
    pub accent: Vec3,
    pub colour: Option<Arc<image::DynamicImage>>,
    pub height: Option<Arc<image::DynamicImage>>,
    /// From the lowest ground to the highest, in km.
    pub relief: f64,
    pub cloud_height: Option<f64>,
}

/// A star's light.
pub struct Glow {
    pub luminosity: f64,
    /// With a luma of 1. The Sun's is white.
    pub colour: Vec3,
}

impl Glow {
    pub fn new(luminosity: f64, temperature: f64) -> Self {
        // Planck's law at the three bands, in µm, as a multiple of the Sun's.
        let planck = |kelvin: f64| -> DVec3 {
            DVec3::new(0.611, 0.542, 0.457).map(|micron| 1.0 / (14_388.0 / (micron * kelvin)).exp_m1())
        };
        let colour = planck(temperature) / planck(5772.0);
        Self { luminosity, colour: (colour / colour.dot(LUMA.as_dvec3())).as_vec3() }
    }
}

pub struct Lamp {
    /// The light at half its range, as a multiple of the starlight that its body has outside any shadow.
    pub light: Vec3,
    pub range: f64,
    /// In the body's own axes.
    pub position: DVec3,
    pub direction: DVec3,
    /// The beam's whole width, in radians.
    pub angle: f64,
    pub shape: Arc<image::DynamicImage>,
}

/// Rings as `shaders/rings.wgsl` reads them. Each step has its radius as a share of the outermost, its optical
/// depth, the integral of exp(-depth) up to it, and the bits of its sRGB colour.
pub struct RingSteps(pub Vec<[f32; 4]>);

const RING_COLOUR: Vec3 = Vec3::new(0.62, 0.54, 0.43);
const MOST_BANDS: usize = 16_384;

/// A body's rings, from its bands and its profile image. The error names a key.
pub fn rings(entry: &BodyEntry) -> Result<Option<(Rings, RingSteps)>, (&'static str, String)> {
    let mut bands: Vec<(Band, Vec3)> = Vec::new();
    let mut random = Random(entry.seed.unwrap_or(0).into());
    let written = entry.rings.as_deref().unwrap_or_default();
    let widest = written.iter().map(|band| band.outer_km.0).fold(0.0, f64::max);
    for band in written {
        let (inner, outer) = (band.inner_km.0, band.outer_km.0);
        if inner >= outer {
            return Err(("rings", format!("a band's inner_km ({inner}) must be less than its outer_km ({outer})")));
        }
        // Ringlets vary the depth by a random walk that keeps near the band's own.
        let strength = entry.ringlets.map_or(0.0, |strength| strength.0);
        let count = if strength > 0.0 { ((outer - inner) / widest * 1000.0).ceil() } else { 1.0 };
        let mut walk = 0.0;
        for part in 0..count as u32 {
            walk = 0.75 * walk + strength * (2.0 * random.share() - 1.0);
            let [from, to] = [part, part + 1].map(|end| {
                if f64::from(end) == count { outer } else { inner + (outer - inner) * f64::from(end) / count }
            });
            let colour = band.colour.map_or(RING_COLOUR, |colour| colour.0) * (1.0 + 0.3 * walk as f32);
            bands.push((Band::new(from, to, band.optical_depth.0 * walk.exp()), colour));
        }
    }
    if let Some(profile) = &entry.ring_profile {
        let image = Asset(profile.image.clone().into()).image().map_err(|problem| ("ring_profile", problem))?;
        let (opaque, image) = (!image.color().has_alpha(), image.into_rgba32f());
        let radius = |x: u32| -> f64 {
            profile.inner_km.0 + (profile.outer_km.0 - profile.inner_km.0) * f64::from(x) / f64::from(image.width())
        };
        for x in 0..image.width() {
            let [r, g, b, a] = image.get_pixel(x, image.height() / 2).0;
            let cover = if opaque { r.max(g).max(b) } else { a };
            let depth = -f64::from(1.0 - cover.clamp(0.0, 0.999)).ln();
            bands.push((
                Band::new(radius(x), radius(x + 1), depth),
                Vec3::new(r, g, b).map(egui::ecolor::linear_from_gamma),
            ));
        }
    }
    if bands.is_empty() {
        return Ok(None);
    }
    if bands.len() > MOST_BANDS {
        return Err(("rings", format!("a body may have at most {MOST_BANDS} bands")));
    }
    let rings = Rings::new(&bands.iter().map(|band| band.0).collect::<Vec<Band>>())
        .map_err(|error| ("ring_profile", error.to_string()))?;
    let (mut steps, mut clear) = (Vec::new(), 0.0);
    for band in rings.bands().chain([Band::new(rings.outer(), rings.outer(), 0.0)]) {
        let colour = bands
            .iter()
            .rfind(|(written, _)| (written.inner..written.outer).contains(&band.inner))
            .map_or(RING_COLOUR, |found| found.1);
        let [r, g, b] = colour.to_array().map(egui::ecolor::gamma_u8_from_linear_f32);
        // Below 2²⁴, so that an f32 holds it exactly.
        let packed = u32::from_le_bytes([r, g, b, 0]) as f32;
        steps.push([(band.inner / rings.outer()) as f32, band.optical_depth as f32, clear as f32, packed]);
        clear += (-band.optical_depth).exp() * (band.outer - band.inner) / rings.outer();
    }
    Ok(Some((rings, RingSteps(steps))))
}
