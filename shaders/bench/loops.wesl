// The per-pixel baselines, which take casters for spheres and multiply their shadows.
//
// SHADOW_OPTION is 8 times the formula, plus the number of casters if they are unrolled. Up to four of one star are,
// and come from the uniform, which is much faster on some adapters.

import package::bench::formulas::{overlap, ramped, see_sphere, tabled};
import package::common::flat_lookup::flat_lookup;
import package::common::mesh::{VertexLookup, MeshPoint, MeshInstance};
import package::common::lighting::lighting;
import package::common::view::data;
import package::variant::{FLAT_LOOKUP, SHADOW_OPTION};

const EVERY_BODY = 0u;
const LINEAR = 2u;
const TABLE = 3u;
const FORMULA = SHADOW_OPTION / 8u;
const UNROLLED = SHADOW_OPTION % 8u;
// The vectors that a caster takes.
const STRIDE = 1u + 2u * u32(FORMULA == LINEAR);
const FEWER_SAMPLES = FORMULA != EVERY_BODY;

struct Casters {
    // For each star, a run of `data`.
    runs: array<vec4<u32>, 4>,
    // For each star, the length across the light that a slice would give one texel.
    texels: vec4<f32>,
    // A copy of the run, when it is short enough to unroll.
    unrolled: array<vec4<f32>, 12>,
}

@group(1) @binding(1) var<uniform> casters: Casters;

struct LightRay {
    star: u32,
    position: vec3<f32>,
    toward: vec3<f32>,
    star_sin: f32,
}

// Casters count from the receiver's origin, but the one list of every body from the eye.
fn light_ray(star: u32, position: vec3<f32>, origin: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> LightRay {
    return LightRay(star, select(position, position + origin, FORMULA == EVERY_BODY), toward, star_sin);
}

fn one(first: vec4<f32>, second: vec4<f32>, third: vec4<f32>, at: LightRay) -> vec3<f32> {
    if FORMULA == LINEAR {
        return vec3(ramped(first, second, third, at.position));
    }
    let seen = see_sphere(first, at.position, at.toward, at.star_sin);
    if FORMULA == TABLE {
        return tabled(at.star, first.w, seen);
    }
    return vec3(overlap(first.w, seen));
}

fn pack_lookup() -> mat4x4<f32> {
    return mat4x4(casters.unrolled[0], casters.unrolled[1], casters.unrolled[2], casters.unrolled[3]);
}

fn vector(index: u32) -> vec4<f32> {
    return select(casters.unrolled[index], flat_lookup[index % 4u], FLAT_LOOKUP && index < 4u);
}

fn unrolled(nth: u32, at: LightRay) -> vec3<f32> {
    return one(vector(nth * STRIDE), vector(nth * STRIDE + 1u), vector(nth * STRIDE + 2u), at);
}

fn looped(start: u32, end: u32, at: LightRay) -> vec3<f32> {
    var light = vec3(1.0);
    for (var index = start; index < end; index += STRIDE) {
        light *= one(data[index], data[index + 1u], data[index + 2u], at);
    }
    return light;
}

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    let at = light_ray(star, position, lighting.origin.xyz, toward, star_sin);
    if UNROLLED == 0u {
        return looped(casters.runs[star].x, casters.runs[star].y, at);
    }
    var light = unrolled(0u, at);
    if UNROLLED > 1u { light *= unrolled(1u, at); }
    if UNROLLED > 2u { light *= unrolled(2u, at); }
    if UNROLLED > 3u { light *= unrolled(3u, at); }
    return light;
}

fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return length(cross(end - start, lighting.stars[star].xyz)) / (2.0 * casters.texels[star]);
}

// An entry is the place in `data` of the end of a run, which follows it. A lone sphere goes along with the vertex.
fn vertex_lookup(placed: MeshInstance, position: vec3<f32>) -> VertexLookup {
    return VertexLookup(vec4(0.0), 0.0, placed.lookup_0, placed.lookup_6.x, vec2(0.0));
}

fn mesh_light(star: u32, entry: u32, point: MeshPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    let at = light_ray(star, point.position, point.centre + lighting.origin.xyz, toward, star_sin);
    if UNROLLED == 1u {
        return one(point.lookup.bounds, vec4(0.0), vec4(0.0), at);
    }
    if star > 0u {
        return looped(entry + 1u, u32(data[entry].x), at);
    }
    return looped(point.lookup.packed + 1u, u32(point.lookup.bounds.x), at);
}
