// Rings, ray-traced in their own axes with the outer edge at radius 1. See `RingSteps` for `data`.

import package::common::beam::{light_only, star_beam, weighed};
import package::common::instance::{instance, pixel_ray};
import package::common::lighting::lighting;
import package::common::material::material;
import package::common::view::{NEAR, Pixel, data, quad_corner, storable};
import package::variant::{LIGHT_ONLY, STARS};

// The step that holds a radius. Inside the first, there is nothing.
fn ring_step(radius: f32) -> vec4<f32> {
    var low = u32(material.surface.x);
    var high = u32(material.surface.y);
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if data[middle].x <= radius {
            low = middle;
        } else {
            high = middle;
        }
    }
    let found = data[low];
    return vec4(found.x, select(found.y, 0.0, radius < found.x), found.zw);
}

fn clear_within(found: vec4<f32>, radius: f32) -> f32 {
    return found.z + exp(-found.y) * (radius - found.x);
}

fn ring_colour(found: vec4<f32>) -> vec3<f32> {
    return pow(unpack4x8unorm(u32(found.w)).rgb, vec3(2.2));
}

// One scattering in a thin slab (Chandrasekhar 1960), with a little light that has spread through it.
fn ring_lit(star: u32, position: vec3<f32>, view: vec3<f32>, depth: f32) -> vec4<f32> {
    let beam = star_beam(star, position);
    if LIGHT_ONLY {
        return weighed(beam);
    }
    let normal = instance.normal_from_local[2];
    let up = dot(normal, beam.toward);
    // At equinox half of the star's disc still stands above each face.
    let mu0 = max(abs(up), 0.4 * lighting.starlight[star].w);
    let mu = max(abs(dot(normal, view)), 1e-4);
    let reflected = mu0 / (mu0 + mu) * (1.0 - exp(-depth / mu0 - depth / mu));
    let gap = select(mu0 - mu, 1e-3 * mu, abs(mu0 - mu) < 1e-3 * mu);
    let passed = (mu + gap) / gap * (exp(-depth / (mu + gap)) - exp(-depth / mu))
        + 0.3 * mu0 * exp(-depth) * (1.0 - exp(-depth / mu));
    let phase = 1.1 + 0.5 * dot(view, beam.toward);
    let lit_face = smoothstep(-1.0, 1.0, up * sign(dot(normal, view)) / lighting.starlight[star].w);
    return vec4(beam.full * beam.light * phase * mix(passed, reflected, lit_face), 0.0);
}

@vertex
fn quad(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return quad_corner(index);
}

@fragment
fn rings(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let mapped = pixel_ray(pixel);
    let point = mapped.xy / mapped.z;
    let radius = length(point + material.surface.zw);
    let half_pixel = 0.5 * length(vec2(dpdx(radius), dpdy(radius)));
    let inner = ring_step(select(radius - half_pixel, radius, LIGHT_ONLY));
    let outer = ring_step(radius + half_pixel);
    var depth = inner.y;
    if !LIGHT_ONLY && half_pixel > 2e-6 && (inner.x != outer.x || inner.y != outer.y) {
        let clear = clear_within(outer, radius + half_pixel) - clear_within(inner, radius - half_pixel);
        depth = -log(clamp(clear / (2.0 * half_pixel), 1e-3, 1.0));
    }
    if mapped.z <= 0.0 || depth <= 0.0 || radius - half_pixel > 1.0 {
        discard;
    }
    let position = instance.world_from_local * vec3(point, 0.0);
    let view = normalize(instance.world_from_local * (instance.eye.xyz - vec3(point, 0.0)));
    var sum = ring_lit(0u, position, view, depth);
    for (var star = 1u; star < STARS; star++) {
        sum += ring_lit(star, position, view, depth);
    }
    let cover = 1.0 - exp(-depth / max(abs(dot(instance.normal_from_local[2], view)), 1e-4));
    let colour = 0.5 * (ring_colour(inner) + ring_colour(outer)) * (sum.rgb + lighting.fill.rgb * cover);
    return Pixel(select(vec4(storable(colour), cover), light_only(sum), LIGHT_ONLY), NEAR * mapped.z / instance.eye.w);
}
