// Full light. It shows what a module that stands for `shadow` must declare.

import package::common::mesh::{VertexLookup, MeshPoint, MeshInstance};

// Whether steps through air may share their samples.
const FEWER_SAMPLES = false;

// The share of a star's light that arrives. `toward` points at it, and `star_sin` is the sine of its radius.
fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    return vec3(1.0);
}

// What `shadow_light` finds in `flat_lookup`, if the variant is FLAT_LOOKUP.
fn pack_lookup() -> mat4x4<f32> {
    return mat4x4<f32>();
}

// How many samples a straight path is worth.
fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return 0.0;
}

// What a vertex of an instanced mesh can do for its pixels.
fn vertex_lookup(placed: MeshInstance, position: vec3<f32>) -> VertexLookup {
    return VertexLookup();
}

// `shadow_light` for such a mesh. The first star has `point.lookup` in place of its entry.
fn mesh_light(star: u32, entry: u32, point: MeshPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    return vec3(1.0);
}
