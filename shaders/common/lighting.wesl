// Group 1 of the scene pass: the light on one part of a body, or on many meshes. Binding 1 belongs to
// the `shadow` module.
//
// A `position` is in km and scene axes, from the draw's origin: the body's centre, or the eye when it is close.

import package::lookup::{AntumbraShine, AntumbraShineMap};

struct Lighting {
    // The origin, from the eye.
    origin: vec4<f32>,
    // The origin, from the body's centre. w is the night sky's light.
    centred_origin: vec4<f32>,
    // The direction from the origin, and 1 over the distance.
    stars: array<vec4<f32>, 4>,
    // The light at the origin, and the sine of the star's radius.
    starlight: array<vec4<f32>, 4>,
    // For `bench/shadow_map`: for each star, the layer of a ship's depth map, plus 1.
    depth_layers: vec4<u32>,
    // What other bodies reflect of all stars. Then for each star what its own rings or globe do, and where in `data`.
    shine: AntumbraShine,
    shine_maps: array<AntumbraShineMap, 4>,
    shine_cells: vec4<u32>,
    // Where its lamps start in `data`.
    first_lamp: u32,
}

@group(1) @binding(0) var<uniform> lighting: Lighting;

// Axes around the direction of a star.
fn star_axes(star: u32) -> mat3x3<f32> {
    let z = lighting.stars[star].xyz;
    let x = normalize(cross(z, select(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), abs(z.z) > 0.9)));
    return mat3x3(x, cross(z, x), z);
}
