// Group 0 of the scene pass: what stays the same through a frame.

const PI = 3.14159265;
// Depth is NEAR over the distance ahead, so that it never runs out.
const NEAR = 1e-6;
// The largest value that a 16-bit float target holds, less a little for rounding. What is blended adds at most this
// times its alpha, so no sum passes it.
const BRIGHTEST = 60000.0;

struct Camera {
    // The picture's size, and its focal length, in pixels.
    screen: vec4<f32>,
    view_from_world: mat3x3<f32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> data: array<vec4<f32>>;
// The atlas, or a baseline's own texture.
@group(0) @binding(2) var shadow_texture: texture_2d_array<f32>;
@group(0) @binding(3) var clamped: sampler;
@group(0) @binding(4) var wrapped: sampler;
@group(0) @binding(5) var depth_maps: texture_2d_array<f32>;
@group(0) @binding(6) var lamp_shapes: texture_2d_array<f32>;
@group(0) @binding(7) var detail_map: texture_2d<f32>;
// Binding 8 belongs to the `shadow` module.
@group(0) @binding(9) var nearest: sampler;

struct Pixel {
    @location(0) colour: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// One triangle over the whole picture, which scissors cut to a draw's rectangles. Two triangles would shade the pixels
// along their diagonal twice.
fn quad_corner(index: u32) -> vec4<f32> {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn storable(colour: vec3<f32>) -> vec3<f32> {
    return min(colour, vec3(BRIGHTEST));
}
