// The benchmark's floor: one texture sample and Lambert's law over the whole picture.

@group(0) @binding(0) var tile: texture_2d<f32>;
@group(0) @binding(1) var tile_sampler: sampler;

struct Place {
    @builtin(position) pixel: vec4<f32>,
    @location(0) at: vec2<f32>,
}

@vertex
fn whole(@builtin(vertex_index) index: u32) -> Place {
    let at = vec2(f32(index & 1u), f32(index >> 1u));
    return Place(vec4((at - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), at);
}

@fragment
fn floor_pass(place: Place) -> @location(0) vec4<f32> {
    let normal = normalize(vec3(place.at - 0.5, 1.0));
    return vec4(textureSampleLevel(tile, tile_sampler, place.at, 0.0).rgb * max(dot(normal, vec3(0.36, 0.48, 0.8)), 0.0), 1.0);
}
