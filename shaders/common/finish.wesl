// What a mesh is made of at one point, and how that reflects.

import package::common::material::{colour_map, glow_map, material, metal_map, relief_map};
import package::common::view::wrapped;
import package::variant::TEXTURED;

struct Finish {
    albedo: vec3<f32>,
    normal: vec3<f32>,
    metal: f32,
    rough: f32,
    glow: vec3<f32>,
}

fn plain_finish(albedo: vec3<f32>, normal: vec3<f32>) -> Finish {
    return Finish(albedo, normal, 0.0, 1.0, vec3(0.0));
}

// A direction along the surface, or nothing.
fn along(direction: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let level = direction - normal * dot(direction, normal);
    let largest = max(max(abs(level.x), abs(level.y)), abs(level.z));
    return select(vec3(0.0), normalize(level / largest), largest > 1e-36);
}

fn read_finish(plain: Finish, place: vec2<f32>, position: vec3<f32>) -> Finish {
    // The textures' right and up, from how the place changes across the picture.
    let dx = dpdx(place);
    let dy = dpdy(place);
    let turn = sign(dx.x * dy.y - dx.y * dy.x);
    let right = along((dpdx(position) * dy.y - dpdy(position) * dx.y) * turn, plain.normal);
    let up = along((dpdx(position) * dy.x - dpdy(position) * dx.x) * turn, plain.normal);
    let tilt = textureSample(relief_map, wrapped, place).xyz * 2.0 - 1.0;
    let normal = normalize((right * tilt.x + up * tilt.y) * material.surface.z + plain.normal * max(tilt.z, 0.05));
    let numbers = saturate(textureSample(metal_map, wrapped, place).bg * material.surface.xy);
    let glow = textureSample(glow_map, wrapped, place).rgb * material.accent.rgb;
    return Finish(plain.albedo * textureSample(colour_map, wrapped, place).rgb, normal, numbers.x, max(numbers.y, 0.12), glow);
}

// As a multiple of what a white, matt surface reflects.
fn reflected(finish: Finish, toward: vec3<f32>, view: vec3<f32>) -> vec3<f32> {
    if !TEXTURED {
        return finish.albedo;
    }
    let halfway = normalize(toward + view);
    let level = max(dot(finish.normal, halfway), 0.0);
    // The microfacet model of glTF. Space gives a metal nothing to mirror, so it stays a little matt for the light
    // that the rest of its hull would send it.
    let alpha2 = pow(finish.rough, 4.0);
    let spread = level * level * (alpha2 - 1.0) + 1.0;
    let cosines = abs(vec2(dot(finish.normal, toward), dot(finish.normal, view)));
    let masks = cosines + sqrt(alpha2 + (1.0 - alpha2) * cosines * cosines);
    let fresnel = mix(mix(vec3(0.04), finish.albedo, finish.metal), vec3(1.0), pow(saturate(1.0 - dot(halfway, view)), 5.0));
    return finish.albedo * (0.96 - 0.75 * finish.metal) + fresnel * min(alpha2 / (spread * spread * masks.x * masks.y), 5.0);
}
