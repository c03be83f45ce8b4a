// What a mesh is made of at one point, and how that reflects.

import package::common::lighting::lighting;
import package::common::material::{colour_map, glow_map, material, metal_map, relief_map};
import package::common::view::wrapped;
import package::lookup::AntumbraLobe;
import package::variant::TEXTURED;

// The share of a metal's light that it mirrors.
const MIRRORED = 0.85;

struct Pbr {
    albedo: vec3<f32>,
    normal: vec3<f32>,
    metal: f32,
    rough: f32,
    glow: vec3<f32>,
}

fn matt(albedo: vec3<f32>, normal: vec3<f32>) -> Pbr {
    return Pbr(albedo, normal, 0.0, 1.0, vec3(0.0));
}

// A direction along the surface, or nothing.
fn along(direction: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let level = direction - normal * dot(direction, normal);
    let largest = max(max(abs(level.x), abs(level.y)), abs(level.z));
    return select(vec3(0.0), normalize(level / largest), largest > 1e-36);
}

// The sampler repeats. This mirrors (1) or clamps (2) where the material asks for it.
fn wrapped_place(place: vec2<f32>) -> vec2<f32> {
    let modes = (vec2(material.mesh.wrap) >> vec2(0u, 2u)) & vec2(3u);
    let folded = select(place, 1.0 - abs(1.0 - 2.0 * fract(0.5 * place)), modes == vec2(1u));
    let margin = 0.5 / max(vec2<f32>(max(textureDimensions(colour_map), textureDimensions(relief_map))), vec2(2.0));
    return select(clamp(folded, margin, 1.0 - margin), place, modes == vec2(0u));
}

fn read_pbr(plain: Pbr, written: vec2<f32>, position: vec3<f32>) -> Pbr {
    let place = wrapped_place(written);
    // The textures' right and up, from how the place changes across the picture.
    let dx = dpdx(place);
    let dy = dpdy(place);
    let turn = sign(dx.x * dy.y - dx.y * dy.x);
    let right = along((dpdx(position) * dy.y - dpdy(position) * dx.y) * turn, plain.normal);
    let up = along((dpdx(position) * dy.x - dpdy(position) * dx.x) * turn, plain.normal);
    let tilt = textureSample(relief_map, wrapped, place).xyz * 2.0 - 1.0;
    let normal = normalize((right * tilt.x + up * tilt.y) * material.mesh.bump + plain.normal * max(tilt.z, 0.05));
    let numbers = saturate(textureSample(metal_map, wrapped, place).bg * vec2(material.mesh.metal, material.mesh.roughness));
    let glow = textureSample(glow_map, wrapped, place).rgb * material.emission.rgb;
    return Pbr(plain.albedo * textureSample(colour_map, wrapped, place).rgb, normal, numbers.x, max(numbers.y, 0.12), glow);
}

// As a multiple of what a white, matt surface reflects.
fn reflected(pbr: Pbr, toward: vec3<f32>, view: vec3<f32>) -> vec3<f32> {
    if !TEXTURED {
        return pbr.albedo;
    }
    let halfway = normalize(toward + view);
    let level = max(dot(pbr.normal, halfway), 0.0);
    // The microfacet model of glTF. A metal stays a little matt, for the light that the rest of its hull would send it.
    let alpha2 = pow(pbr.rough, 4.0);
    let spread = level * level * (alpha2 - 1.0) + 1.0;
    let cosines = abs(vec2(dot(pbr.normal, toward), dot(pbr.normal, view)));
    let masks = cosines + sqrt(alpha2 + (1.0 - alpha2) * cosines * cosines);
    let fresnel = mix(mix(vec3(0.04), pbr.albedo, pbr.metal), vec3(1.0), pow(saturate(1.0 - dot(halfway, view)), 5.0));
    return pbr.albedo * (0.96 - MIRRORED * pbr.metal) + fresnel * min(alpha2 / (spread * spread * masks.x * masks.y), 5.0);
}

// The radiance that a lobe shows along a ray, as an even disc of its width. `blur` is an angle.
fn lobe_seen(lobe: AntumbraLobe, ray: vec3<f32>, blur: f32) -> vec3<f32> {
    // The radius of a disc of this width: exact for a small one and for half the sky, and within 3 degrees between.
    let width = min(sqrt(0.5 * (dot(lobe.wide, lobe.wide) + dot(lobe.narrow, lobe.narrow))), 1.0);
    let radius = width * (2.356 - width * (0.49 + width * 0.295));
    let sine = sin(min(sqrt(radius * radius + 0.2 * blur * blur), 1.571));
    return lobe.colour * (1.0 - smoothstep(max(radius - blur, 0.0), radius + blur, acos(clamp(dot(ray, lobe.toward), -1.0, 1.0)))) / (sine * sine);
}

// What a surface sends to the eye of the light from globes. `irradiance` is that on it.
fn mirrored(pbr: Pbr, irradiance: vec3<f32>, view: vec3<f32>) -> vec3<f32> {
    let alpha = pbr.rough * pbr.rough;
    let ray = normalize(mix(reflect(-view, pbr.normal), pbr.normal, alpha));
    let sharp = lobe_seen(lighting.shine.first, ray, 0.03 + 2.0 * alpha);
    let grazing = pow(saturate(1.0 - abs(dot(pbr.normal, view))), 5.0) * (1.0 - pbr.rough);
    let fresnel = mix(mix(vec3(0.04), pbr.albedo * MIRRORED, pbr.metal), vec3(1.0), grazing);
    return pbr.albedo * (0.96 - MIRRORED * pbr.metal) * irradiance + fresnel * mix(sharp, irradiance, alpha);
}
