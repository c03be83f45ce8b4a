// One matrix and at most one sample.

import package::common::flat_lookup::flat_lookup;
import package::common::mesh::{VertexLookup, MeshPoint, MeshInstance};
import package::common::view::shadow_texture;
// Lavapipe samples the nearest texel faster than it loads it. GL allows a texture only one sampler.
@if(unfiltered) import package::common::view::nearest as atlas_sampler;
@if(!unfiltered) import package::common::view::clamped as atlas_sampler;
import package::lookup::{
    ANTUMBRA_BLEND, ANTUMBRA_DIRECT, ANTUMBRA_PAGED, ANTUMBRA_UNFILTERED, ANTUMBRA_RADIAL, ANTUMBRA_STEP, ANTUMBRA_TRACED,
    AntumbraReceiver, AntumbraSlice, antumbra_blend, antumbra_light, antumbra_light_flat, antumbra_paged_light,
    antumbra_radial_light, antumbra_texel, antumbra_texels_between, antumbra_traced_light
};
import package::variant::{FLAT_LOOKUP, SHADOW_OPTION};

const FEWER_SAMPLES = true;
// The options. Without one, no slice has pages.
// A receiver with slices and without depth.
const FLAT = 1u;
// Instances without texels.
const DIRECT = 2u;
// Any kind of lookup but the radial one.
const PAGED = 3u;
// Instances whose slices all lie on their faces.
const ON_MESH = 4u;
// A receiver with one star, whose slice is radial.
const RADIAL = 5u;
// The same as `PAGED`, but slices may be radial or traced too.
const ANY = 6u;
// Instances whose slices are all traced: with a filter, and without.
const TRACED = 7u;
const UNFILTERED = 8u;

@group(0) @binding(8) var<storage> table: array<AntumbraSlice>;
@group(1) @binding(1) var<uniform> receiver: AntumbraReceiver;

fn pack_lookup() -> mat4x4<f32> {
    let rows = transpose(receiver.stars[0].slice_from_position);
    return mat4x4(rows[0], rows[1], rows[3], receiver.stars[0].bounds);
}

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    var slice = receiver.stars[star];
    if FLAT_LOOKUP {
        let rows = transpose(slice.slice_from_position);
        slice.slice_from_position = transpose(mat4x4(flat_lookup[0], flat_lookup[1], rows[2], flat_lookup[2]));
        slice.bounds = flat_lookup[3];
    }
    if SHADOW_OPTION == FLAT {
        slice.kind = ANTUMBRA_BLEND;
        return antumbra_light_flat(shadow_texture, atlas_sampler, slice, position);
    }
    if SHADOW_OPTION == RADIAL {
        return antumbra_radial_light(shadow_texture, atlas_sampler, slice, slice.slice_from_position * vec4(position, 1.0));
    }
    // This lets the compiler leave the other kinds out.
    slice.kind &= select(ANTUMBRA_DIRECT, ANTUMBRA_PAGED, SHADOW_OPTION >= PAGED) | select(0u, ANTUMBRA_RADIAL, SHADOW_OPTION == ANY);
    return antumbra_light(shadow_texture, atlas_sampler, slice, position);
}

// Steps that lie within two texels of the slice share its samples.
fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return antumbra_texels_between(shadow_texture, receiver.stars[star], start, end) / 2.0;
}

// A mesh's blend has no square part, so only the sample is left for its pixels.
fn project_slice(slice: AntumbraSlice, position: vec3<f32>) -> VertexLookup {
    let at = slice.slice_from_position * vec4(position, 1.0);
    if SHADOW_OPTION == DIRECT {
        return VertexLookup(vec4(at.xyz, 0.0), 0.0, vec4(0.0), 0u, vec2(0.0));
    }
    let blend = dot(slice.blend_linear, vec4(position, 1.0));
    let square = select(vec2(0.0), slice.blend_square, SHADOW_OPTION >= PAGED);
    return VertexLookup(at, blend, slice.bounds, (slice.layer << 4u) | slice.kind, square);
}

fn vertex_lookup(placed: MeshInstance, position: vec3<f32>) -> VertexLookup {
    let matrix = mat4x4(placed.lookup_0, placed.lookup_1, placed.lookup_2, placed.lookup_3);
    let square = bitcast<vec2<f32>>(placed.lookup_6.xy);
    return project_slice(AntumbraSlice(matrix, placed.lookup_4, placed.lookup_5, square, placed.lookup_6.z, placed.lookup_6.w), position);
}

fn mesh_light(star: u32, entry: u32, point: MeshPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    var lookup = point.lookup;
    if star > 0u {
        lookup = project_slice(table[entry], point.position);
    }
    if SHADOW_OPTION == DIRECT {
        return saturate(lookup.projected.xyz);
    }
    var slice = AntumbraSlice();
    slice.bounds = lookup.bounds;
    slice.layer = lookup.packed >> 4u;
    slice.kind = select(lookup.packed & 15u, ANTUMBRA_STEP, SHADOW_OPTION == ON_MESH);
    slice.blend_square = lookup.square;
    if SHADOW_OPTION >= TRACED || (SHADOW_OPTION == ANY && slice.kind >= ANTUMBRA_TRACED) {
        let is_unfiltered = (SHADOW_OPTION == ANY) & (slice.kind == ANTUMBRA_UNFILTERED);
        return antumbra_traced_light(shadow_texture, atlas_sampler, slice, lookup.projected, lookup.blend, is_unfiltered);
    }
    if SHADOW_OPTION == ON_MESH || (SHADOW_OPTION >= PAGED && slice.kind >= ANTUMBRA_STEP) {
        return antumbra_paged_light(shadow_texture, atlas_sampler, slice, lookup.projected, lookup.blend);
    }
    return antumbra_blend(antumbra_texel(shadow_texture, atlas_sampler, slice, lookup.projected), lookup.blend);
}
