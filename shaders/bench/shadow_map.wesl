// What games use for hulls: a depth map from the star, read with a blocker search and percentage-closer filtering.
// Only meshes cast, and only on meshes.

import package::common::lamps::{depth_size, depth_texel, spiral};
import package::common::lighting::{lighting, star_axes};
import package::common::mesh::{VertexLookup, MeshPoint, MeshInstance};

fn vertex_lookup(placed: MeshInstance, position: vec3<f32>) -> VertexLookup {
    return VertexLookup();
}

// How far the depth map's surface stands above the face's own plane, less what rounding and a gentle hollow may
// add. That plane is exact at each texel's centre, so the shadow needs no bias that would detach it.
fn blocker_height(at: vec3<f32>, slope: vec2<f32>, offset: vec2<f32>, layer: u32) -> f32 {
    let texel = depth_texel(at.xy + offset, layer);
    let rounding = (0.7 + 0.3 * length(slope)) / depth_size() + 0.2 * length(offset);
    return (texel.z - 0.5) / 0.499 - at.z - dot(slope, texel.xy - at.xy) - rounding;
}

// Finds how high the blockers stand, and filters over the penumbra that a star casts from there.
fn mesh_light(star: u32, entry: u32, point: MeshPoint, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    if star > 0u && lighting.depth_layers[star] == 0u {
        return vec3(1.0);
    }
    let layer = lighting.depth_layers[star] - 1u;
    let at = point.position * star_axes(star) / point.radius;
    let tilt = point.face * star_axes(star);
    let slope = -tilt.xy / max(tilt.z, 0.02);
    let spread = min(lighting.starlight[star].w, 0.1);
    let texel = 2.0 / depth_size();
    var heights = vec2(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        // Crowded toward the middle, where low blockers count too.
        let offset = spiral(tap, 16u) * f32(tap) / 15.0 * (spread * (1.0 - at.z) + texel);
        let height = blocker_height(at, slope, offset, layer);
        heights += vec2(height, 1.0) * f32(height > 0.0 && height * spread + texel > length(offset));
    }
    if heights.y == 0.0 {
        return vec3(1.0);
    }
    let radius = max(0.93 * spread * heights.x / heights.y, texel);
    var open = 0.0;
    for (var tap = 0u; tap < 48u; tap++) {
        open += f32(blocker_height(at, slope, spiral(tap, 48u) * radius, layer) <= 0.0);
    }
    return vec3(open / 48.0);
}
