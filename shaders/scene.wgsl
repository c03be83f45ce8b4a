
// What every shader of the scene pass shares. `Variant` in src/render/pipelines.rs puts its constants in front:
// SHADOWS, UNROLLED, STARS, LIGHT_ONLY, TEXTURED, ROUGH, CLOUDY, AIRY, LAMPS and SELF_SHADED.
//
// A `position` is in km and scene axes, from the draw's origin: the body's centre, or the eye when it is close.

const PI = 3.14159265;
// Depth is NEAR over the distance ahead, so that it never runs out.
const NEAR = 1e-6;

struct Lamp {
    // x and y over z span the beam from -1 to 1, and z is 1 at its range.
    beam_from_position: mat4x4<f32>,
    position: vec4<f32>,
    // w is its layer among the depth maps and shapes.
    light: vec4<f32>,
}

// Per radius of the globe. The w parts are the scale heights, and the height and half-width of the absorbing layer.
struct Air {
    rayleigh: vec4<f32>,
    mie: vec4<f32>,
    mie_extinction: vec4<f32>,
    absorption: vec4<f32>,
    // The height of the top, and the asymmetry of Mie scattering.
    shape: vec4<f32>,
}

struct Draw {
    receiver: AntumbraReceiver,
    // Globes and rings: from (pixel, 1), counted from the quad's corner, to a ray. Ships: from the mesh to the view.
    projection: mat3x3<f32>,
    world_from_local: mat3x3<f32>,
    normal_from_local: mat3x3<f32>,
    map_from_local: mat3x3<f32>,
    quad: vec4<f32>,
    // The picture's size, and its focal length, in pixels.
    screen: vec4<f32>,
    // Globes: the eye's distance in radii, its square less 1, km per radius, and 1 if the origin is the eye.
    // Rings: the eye in their axes. Ships: their centre in the view, and their radius.
    eye: vec4<f32>,
    // The origin, from the eye.
    origin: vec4<f32>,
    colour: vec4<f32>,
    // Globes: the height of clouds in radii, 1 if there is sea, the strength of small hills, and of dust.
    // Rings: their run of `data`. Ships: 1 if flat, and their shine.
    surface: vec4<f32>,
    // Light from the nearest globe.
    fill_direction: vec4<f32>,
    fill: vec4<f32>,
    // The direction from the origin, and 1 over the distance.
    stars: array<vec4<f32>, 4>,
    // The light at the origin, and the sine of the star's radius.
    starlight: array<vec4<f32>, 4>,
    // For the per-pixel loops, a run of `data`. Then the layer of a ship's depth map, plus 1.
    runs: array<vec4<u32>, 4>,
    // A copy of the run, when it is short enough to unroll.
    casters: array<vec4<f32>, 12>,
    lamps: array<Lamp, 2>,
    air: Air,
}

@group(0) @binding(0) var<uniform> draw: Draw;
@group(0) @binding(1) var<storage> data: array<vec4<f32>>;
@group(0) @binding(2) var atlas: texture_2d_array<f32>;
@group(0) @binding(3) var clamped: sampler;
@group(0) @binding(4) var wrapped: sampler;
@group(0) @binding(5) var depth_maps: texture_2d_array<f32>;
@group(0) @binding(6) var lamp_shapes: texture_2d_array<f32>;
@group(0) @binding(7) var detail_map: texture_2d<f32>;

@group(1) @binding(0) var colour_map: texture_2d<f32>;
@group(1) @binding(1) var relief_map: texture_2d<f32>;
@group(1) @binding(2) var air_tables: texture_2d_array<f32>;

struct Pixel {
    @location(0) colour: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// A draw is cut into rectangles, each an instance that `data` holds.
@vertex
fn quad(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4<f32> {
    let pixel = select(data[instance].xy, data[instance].zw, vec2((index & 1u) == 1u, index > 1u));
    return vec4((pixel / draw.screen.xy - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
}

fn pixel_ray(pixel: vec4<f32>) -> vec3<f32> {
    return draw.projection * vec3(pixel.xy - draw.quad.xy, 1.0);
}

// One star at one position.
struct Beam {
    toward: vec3<f32>,
    // Its light there if nothing is in the way, and the share of that which arrives.
    full: vec3<f32>,
    light: vec3<f32>,
}

// Planet, ring, ship and air all get their shadow here.
fn beam(star: u32, position: vec3<f32>) -> Beam {
    let offset = draw.stars[star].xyz - position * draw.stars[star].w;
    let nearness = inverseSqrt(dot(offset, offset));
    let toward = offset * nearness;
    var light = vec3(1.0);
    if SHADOWS == ATLAS {
        light = antumbra_light(atlas, clamped, draw.receiver.stars[star], position);
    } else if SHADOWS == FLAT_ATLAS {
        light = antumbra_light_flat(atlas, clamped, draw.receiver.stars[star], position);
    } else if SHADOWS == OVERLAP {
        light = vec3(overlap_loop(draw.runs[star].xy, position, toward, draw.starlight[star].w * nearness));
    } else if SHADOWS == LINEAR {
        light = vec3(linear_loop(draw.runs[star].xy, position));
    }
    return Beam(toward, draw.starlight[star].rgb * (nearness * nearness), light);
}

// For `--aov light`: a beam's light times its weight, and the weight. The stars are white there.
fn weighed(beam: Beam) -> vec4<f32> {
    return vec4(beam.light, 1.0) * beam.full.g;
}

fn light_only(sum: vec4<f32>) -> vec4<f32> {
    return vec4(sum.rgb / max(sum.a, 1e-30), 1.0);
}

// The largest value that a 16-bit float target holds, less a little for blending.
fn storable(colour: vec3<f32>) -> vec3<f32> {
    return min(colour, vec3(60000.0));
}
