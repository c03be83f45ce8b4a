// Reads the tables of src/render/air_tables.rs. Lengths are in radii of the globe; mu is the cosine from the zenith.

import package::common::material::{air_layers, material};
import package::common::view::clamped;

fn air_table(layer: u32, height: f32, mu: f32) -> vec3<f32> {
    // Both axes crowd their texels where the light changes fastest: near the horizon, and near the ground.
    let above = mu + sqrt(height * (2.0 + height)) / (1.0 + height);
    let at = vec2(0.5 + 0.5 * sign(above) * sqrt(abs(above) / 2.0), sqrt(height / material.air.top));
    let size = vec2<f32>(textureDimensions(air_layers));
    // The tables hold logarithms, which keeps twilight within 16 bits.
    return exp(-textureSampleLevel(air_layers, clamped, (at * (size - 1.0) + 0.5) / size, layer, 0.0).rgb);
}

// The share of a star's light that gets through the air and past the globe.
fn air_transmittance(height: f32, mu: f32, star_sin: f32) -> vec3<f32> {
    let dip = sqrt(height * (2.0 + height)) / (1.0 + height);
    return air_table(0u, height, mu) * smoothstep(-star_sin, star_sin, mu + dip);
}

// The share of the sky's own light under a shadow. Some always strays in from the lit air around, which is why
// totality is a deep twilight and not night.
fn air_diffuse(light: vec3<f32>) -> vec3<f32> {
    return mix(light, vec3(1.0), 5e-4);
}

// Light that has been scattered before, per unit of scattering.
fn air_multiple(height: f32, mu: f32) -> vec3<f32> {
    return air_table(1u, height, mu);
}

// The sky's light on level ground.
fn air_skylight(height: f32, mu: f32) -> vec3<f32> {
    return air_table(2u, height, mu);
}
