// A planet at the origin, with a radius of 1. The two lines that give it eclipses are marked.

import bevy_antumbra::eclipse::eclipse_light; // Eclipses
import bevy_pbr::render::{forward_io::VertexOutput, mesh_view_bindings::view};

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> sun_and_air: vec4<f32>;

fn ground(at: vec3<f32>) -> vec3<f32> {
    var place = 2.2 * at;
    var height = 0.0;
    for (var size = 1.0; size > 0.02; size *= 0.55) {
        height += size * dot(sin(place), cos(1.3 * place.zxy));
        place = 1.9 * place.yzx + 0.6 * sin(place.zxy) + 1.7;
    }
    let land = mix(vec3(0.1, 0.28, 0.06), vec3(0.55, 0.42, 0.22), smoothstep(0.4, 1.6, height));
    return mix(vec3(0.02, 0.09, 0.3), land, smoothstep(0.28, 0.32, height));
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let position = in.world_position.xyz;
    let sunlight = eclipse_light(in.instance_index, position); // Eclipses
    let day = dot(normalize(position), sun_and_air.xyz);
    if sun_and_air.w == 0.0 {
        return vec4(1.6 * ground(position) * sunlight * max(day, 0.0), 1.0);
    }
    // The air is thickest along the ray that grazes the ground.
    let nearest = length(cross(position, normalize(position - view.world_position)));
    let depth = select(pow(1.0 - (nearest - 1.0) / sun_and_air.w, 3.0), 0.06 + 0.94 * pow(nearest, 12.0), nearest < 1.0);
    return vec4(vec3(0.25, 0.5, 1.0) * max(depth, 0.0) * sunlight * smoothstep(-0.2, 0.4, day), 0.0);
}
