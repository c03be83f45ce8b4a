// One caster's shadow in each of the per-pixel baselines. A sphere is its centre and its radius.

import package::common::view::{PI, clamped, shadow_texture};

// Abramowitz & Stegun 4.4.45, which is cheaper than the built-in.
fn quick_acos(x: vec2<f32>) -> vec2<f32> {
    let a = min(abs(x), vec2(1.0));
    let angle = sqrt(1.0 - a) * (1.5707288 + a * (-0.2121144 + a * (0.0742610 - 0.0187293 * a)));
    return select(angle, PI - angle, x < vec2(0.0));
}

// A sphere's distance from the star's centre, squared, and the star's radius, both where the sphere stands.
fn see_sphere(sphere: vec4<f32>, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec2<f32> {
    let offset = sphere.xyz - position;
    let ahead = dot(offset, toward);
    let aside = offset - toward * ahead;
    return vec2(dot(aside, aside), ahead * star_sin);
}

fn is_clear(radius: f32, seen: vec2<f32>) -> bool {
    return seen.y <= 0.0 || seen.x >= (radius + seen.y) * (radius + seen.y);
}

// The exact overlap of two even discs.
fn overlap(radius: f32, seen: vec2<f32>) -> f32 {
    if is_clear(radius, seen) {
        return 1.0;
    }
    // In radii of the star.
    let k = radius / seen.y;
    let s = max(sqrt(seen.x) / seen.y, 1e-4);
    let spare = (s - k) * (s + k);
    let angles = quick_acos(vec2(spare + 1.0, s * s + k * k - 1.0) / (2.0 * s * vec2(1.0, k)));
    let kite = sqrt(max(4.0 * s * s - (spare + 1.0) * (spare + 1.0), 0.0));
    return saturate(1.0 - (angles.x + k * k * angles.y - 0.5 * kite) / PI);
}

// One sample of the star's limb-darkened table. `src/bench/table.rs` has its axes.
fn tabled(star: u32, radius: f32, seen: vec2<f32>) -> vec3<f32> {
    if is_clear(radius, seen) {
        return vec3(1.0);
    }
    let lesser = min(radius, seen.y);
    let at = vec2(radius / (radius + seen.y), (sqrt(seen.x) - radius + lesser) / (seen.y + lesser));
    return textureSampleLevel(shadow_texture, clamped, at * (127.0 / 128.0) + 0.5 / 128.0, star, 0.0).rgb;
}

// A ramp from the core to the rim. A caster is two planes through its axis, scaled to the rim, then the ramp.
fn ramped(u: vec4<f32>, v: vec4<f32>, ramp: vec4<f32>, position: vec3<f32>) -> f32 {
    let away = length(vec2(dot(u, vec4(position, 1.0)), dot(v, vec4(position, 1.0))));
    return clamp(ramp.x + ramp.y * away, ramp.z, 1.0);
}
