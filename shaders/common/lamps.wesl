// Lamps, and the depth maps through which they are blocked.

import package::common::lighting::{Lamp, lighting};
import package::common::view::{clamped, depth_maps, lamp_shapes};
import package::variant::LAMPS;

// A lamp's depth map holds this over the distance ahead, in ranges.
const LAMP_NEAR = 1e-3;

fn depth_size() -> f32 {
    return f32(textureDimensions(depth_maps).x);
}

// `at` runs from -1 to 1. Returns the centre of the texel there, and its depth.
fn depth_texel(at: vec2<f32>, layer: u32) -> vec3<f32> {
    let texel = clamp(floor((at * vec2(0.5, -0.5) + 0.5) * depth_size()), vec2(0.0), vec2(depth_size() - 1.0));
    return vec3(((texel + 0.5) / depth_size() - 0.5) * vec2(2.0, -2.0), textureLoad(depth_maps, vec2<u32>(texel), layer, 0).r);
}

// Points that cover the unit disc evenly.
fn spiral(index: u32, count: u32) -> vec2<f32> {
    let angle = f32(index) * 2.39996323;
    return sqrt((f32(index) + 0.5) / f32(count)) * vec2(cos(angle), sin(angle));
}

fn one_lamp(lamp: Lamp, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let offset = lamp.position - position;
    let cosine = dot(normal, normalize(offset));
    let at = (lamp.beam_from_position * vec4(position, 1.0)).xyz;
    if at.z <= 0.0 || at.z >= 1.0 || cosine <= 0.0 || any(abs(at.xy) > vec2(at.z)) {
        return vec3(0.0);
    }
    // Test a point that stands off the surface by the width of the filter.
    let texel = 2.0 / depth_size();
    let lifted = (lamp.beam_from_position * vec4(position + normal * (length(offset) * lamp.tangent * texel * 2.5), 1.0)).xyz;
    let layer = lamp.layer;
    var open = 0.0;
    for (var tap = 0u; tap < 8u; tap++) {
        open += f32(depth_texel(lifted.xy / lifted.z + spiral(tap, 8u) * texel * 1.5, layer).z <= LAMP_NEAR / lifted.z) / 8.0;
    }
    let shape = textureSampleLevel(lamp_shapes, clamped, at.xy / at.z * vec2(0.5, -0.5) + 0.5, layer, 0.0).rgb;
    // The inverse square, eased to nothing at the range, and 1 at half of it.
    let ease = 1.0 - at.z * at.z * at.z * at.z;
    return lamp.light * shape * (open * cosine * ease * ease * 0.285 / (at.z * at.z + 1e-4));
}

fn lamp_light(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    if LAMPS {
        return one_lamp(lighting.lamps[0], position, normal) + one_lamp(lighting.lamps[1], position, normal);
    }
    return vec3(0.0);
}
