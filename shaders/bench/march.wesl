// The per-pixel baseline for terrain: one ray toward the star over the globe's own heights, with the same leaps and
// early exits as the slice pass, and the penumbra of a level edge. Nothing else casts.

import package::common::hull::{Carried, HullPoint, Placing};
import package::common::material::material;
import package::terrain::{land_lift, land_of, pass_land};
import package::variant::RUGGED;

const THINNED = false;

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    if !RUGGED {
        return vec3(1.0);
    }
    let land = land_of(u32(material.land.x));
    let point = position - material.anchor.xyz;
    let margin = vec2(1e-7 * land.more.y, star_sin);
    let t = pass_land(land, point, toward, margin, land_lift(land, point, true)).clear;
    return vec3(0.5 + t * (0.72 - t * t * (0.16 + 0.06 * t * t)));
}

fn hand_over() -> mat4x4<f32> {
    return mat4x4<f32>();
}

fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return 0.0;
}

fn carry(placing: Placing, position: vec3<f32>) -> Carried {
    return Carried();
}

fn hull_light(star: u32, entry: u32, point: HullPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    return vec3(1.0);
}
