
struct View {
    world_to_clip: mat4x4<f32>,
    sun: vec4<f32>,
}

@group(0) @binding(0) var<uniform> view: View;

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) from_centre: vec3<f32>,
    @location(1) colour: vec3<f32>,
}

@vertex
fn place(@location(0) corner: vec3<f32>, @location(1) globe: vec4<f32>, @location(2) colour: vec4<f32>) -> Surface {
    return Surface(vec4(globe.xyz + corner * globe.w, 1.0) * view.world_to_clip, corner * globe.w, colour.rgb);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4<f32> {
    var light = vec3(max(dot(normalize(surface.from_centre), normalize(view.sun.xyz)), 0.0));
    light *= antumbra_shadow(0u, surface.from_centre); // shadows
    return vec4(surface.colour * (light + 0.01), 1.0);
}
