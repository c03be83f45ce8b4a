//! Rings from their bands and profile images.

use antumbra::{Band, Rings};
use glam::{DVec3, Vec3};

use crate::{
    frame::look::RingSteps,
    io::{
        asset::Asset,
        scene_file::tables::{BodyEntry, Random},
    },
};

const RING_COLOUR: Vec3 = Vec3::new(0.62, 0.54, 0.43);
const MOST_BANDS: usize = 16_384;

/// A body's rings, from its bands and its profile image. The error names a key.
pub fn ring_system(entry: &BodyEntry) -> Result<Option<(Rings, RingSteps)>, (&'static str, String)> {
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
            bands.push((Band::new(radius(x), radius(x + 1), depth), Vec3::new(r, g, b).map(ecolor::linear_from_gamma)));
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
    let (mut integrals, mut integral) = (Vec::new(), DVec3::ZERO);
    for band in rings.bands().chain([Band::new(rings.outer(), rings.outer(), 0.0)]) {
        let colour = bands
            .iter()
            .rfind(|(written, _)| (written.inner..written.outer).contains(&band.inner))
            .map_or(RING_COLOUR, |found| found.1);
        let [r, g, b] = colour.to_array().map(ecolor::gamma_u8_from_linear_f32);
        // Below 2²⁴, so that an f32 holds it exactly.
        let packed = u32::from_le_bytes([r, g, b, 0]) as f32;
        steps.push([(band.inner / rings.outer()) as f32, band.optical_depth as f32, clear as f32, packed]);
        integrals.push(integral.as_vec3().extend(0.0).to_array());
        let width = (band.outer - band.inner) / rings.outer();
        clear += (-band.optical_depth).exp() * width;
        // As the shader decodes it.
        integral += (DVec3::from([r, g, b].map(f64::from)) / 255.0).powf(2.2) * width;
    }
    steps.extend(integrals);
    Ok(Some((rings, RingSteps(steps.into()))))
}
