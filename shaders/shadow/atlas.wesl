// One matrix and at most one sample.

import package::common::handed::handed;
import package::common::hull::{Carried, HullPoint, Placing};
import package::common::view::{clamped, shadow_texture};
import package::lookup::{
    AntumbraReceiver, AntumbraSlice, antumbra_blend, antumbra_choose, antumbra_light, antumbra_light_flat,
    antumbra_texel, antumbra_texels_between
};
import package::variant::{HANDED, SHADOW_OPTION};

const THINNED = true;
// The options: a receiver with slices and without depth, and instances without texels.
const FLAT = 1u;
const DIRECT = 2u;

@group(0) @binding(8) var<storage> table: array<AntumbraSlice>;
@group(1) @binding(1) var<uniform> receiver: AntumbraReceiver;

fn hand_over() -> mat4x4<f32> {
    let rows = transpose(receiver.stars[0].slice_from_position);
    return mat4x4(rows[0], rows[1], rows[3], receiver.stars[0].bounds);
}

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    var slice = receiver.stars[star];
    if HANDED {
        let rows = transpose(slice.slice_from_position);
        slice.slice_from_position = transpose(mat4x4(handed[0], handed[1], rows[2], handed[2]));
        slice.bounds = handed[3];
    }
    if SHADOW_OPTION == FLAT {
        slice.direct = 0u;
        return antumbra_light_flat(shadow_texture, clamped, slice, position);
    }
    // Only meshes have skins, which this lets the compiler see.
    slice.direct &= 1u;
    return antumbra_light(shadow_texture, clamped, slice, position);
}

// Steps that lie within two texels of the slice share its samples.
fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return antumbra_texels_between(shadow_texture, receiver.stars[star], start, end) / 2.0;
}

// A mesh's blend has no square part, so only the sample is left for its pixels.
fn carry_slice(slice: AntumbraSlice, position: vec3<f32>) -> Carried {
    let at = slice.slice_from_position * vec4(position, 1.0);
    if SHADOW_OPTION == DIRECT {
        return Carried(vec4(at.xyz, 0.0), 0.0, vec4(0.0), 0u);
    }
    return Carried(at, dot(slice.blend_linear, vec4(position, 1.0)), slice.bounds, (slice.layer << 2u) | slice.direct);
}

fn carry(placing: Placing, position: vec3<f32>) -> Carried {
    let matrix = mat4x4(placing.a, placing.b, placing.c, placing.d);
    return carry_slice(AntumbraSlice(matrix, placing.e, placing.f, vec2(0.0), placing.g.z, placing.g.w), position);
}

fn hull_light(star: u32, entry: u32, point: HullPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    var carried = point.carried;
    if star > 0u {
        carried = carry_slice(table[entry], point.position);
    }
    if SHADOW_OPTION == DIRECT {
        return saturate(carried.linear.xyz);
    }
    var slice = AntumbraSlice();
    slice.bounds = carried.same;
    slice.layer = carried.more_same >> 2u;
    slice.direct = carried.more_same & 3u;
    let texel = antumbra_texel(shadow_texture, clamped, slice, carried.linear);
    return select(antumbra_blend(texel, carried.more_linear), antumbra_choose(texel, carried.more_linear), slice.direct == 2u);
}
