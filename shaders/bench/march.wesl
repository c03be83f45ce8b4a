// The per-pixel baseline for terrain: one ray toward the star over the globe's own heights, with the same leaps and
// early exits as the slice pass, and the penumbra of a level edge. Nothing else casts.

import package::common::mesh::{VertexLookup, MeshPoint, MeshInstance};
import package::common::material::material;
import package::terrain::{load_terrain, terrain_lift, trace_terrain};
import package::variant::TERRAIN;

const FEWER_SAMPLES = false;

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    if !TERRAIN {
        return vec3(1.0);
    }
    let terrain = load_terrain(material.terrain.index);
    let point = position - material.terrain.anchor;
    let margin = vec2(1e-7 * terrain.cell_width, star_sin);
    let t = trace_terrain(terrain, point, toward, margin, terrain_lift(terrain, point, true)).clearance;
    return vec3(0.5 + t * (0.72 - t * t * (0.16 + 0.06 * t * t)));
}

fn pack_lookup() -> mat4x4<f32> {
    return mat4x4<f32>();
}

fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return 0.0;
}

fn vertex_lookup(placed: MeshInstance, position: vec3<f32>) -> VertexLookup {
    return VertexLookup();
}

fn mesh_light(star: u32, entry: u32, point: MeshPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    return vec3(1.0);
}
