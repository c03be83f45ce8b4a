// Lamps, and the depth maps through which they are blocked.

import package::common::lighting::lighting;
import package::common::view::{clamped, data, depth_maps, lamp_shapes};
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

// The share of a lamp's depth map that lets its light through to a point in its beam.
fn unblocked(at: vec3<f32>, layer: u32) -> f32 {
    var open = 0.0;
    for (var tap = 0u; tap < 8u; tap++) {
        open += f32(depth_texel(at.xy / at.z + spiral(tap, 8u) * 3.0 / depth_size(), layer).z <= LAMP_NEAR / at.z) / 8.0;
    }
    return open;
}

// A draw's lamps end with one of no range. With a count in a uniform, lavapipe would compile the shader for each draw.
fn is_lamp(first: u32) -> bool {
    return data[first].w > 0.0;
}

// The lamp that starts at `first` in `data`. See `Beam::data`.
fn one_lamp(first: u32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let offset = position - data[first].xyz;
    if dot(offset, offset) > data[first].w || dot(normal, offset) >= 0.0 {
        return vec3(0.0);
    }
    // x and y over z span the beam from -1 to 1, and z is 1 at its range.
    let rows = mat3x3(data[first + 1u].xyz, data[first + 2u].xyz, data[first + 3u].xyz);
    let at = offset * rows;
    if at.z <= 0.0 || at.z >= 1.0 || any(abs(at.xy) > vec2(at.z)) {
        return vec3(0.0);
    }
    let tangent = data[first + 1u].w;
    let depth_map = data[first + 3u].w;
    var light = data[first + 4u].rgb * -dot(normal, normalize(offset));
    if depth_map >= 0.0 {
        // Test a point that stands off the surface by the width of the filter.
        light *= unblocked((offset + normal * (length(offset) * tangent * 5.0 / depth_size())) * rows, u32(depth_map));
    }
    let shape = textureSampleLevel(lamp_shapes, clamped, at.xy / at.z * vec2(0.5, -0.5) + 0.5, u32(data[first + 2u].w), 0.0).rgb;
    // The inverse square, eased to nothing at the range, and 1 at half of it.
    let ease = 1.0 - at.z * at.z * at.z * at.z;
    return light * shape * (ease * ease * 0.285 / (at.z * at.z + 1e-4));
}

fn lamp_light(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    if LAMPS {
        for (var first = lighting.first_lamp; is_lamp(first); first += 5u) {
            sum += one_lamp(first, position, normal);
        }
    }
    return sum;
}
