// The pin table. A body is captured by an orthographic camera; its shadows are held in the same frame; one of the
// sources is filtered to a texel per pin; and the pins are raised from that.
//
// Table axes: x to the right, y up the table and z out of it, with the body's centre at 0 and its radius 1.

import package::lookup::{AntumbraSlice, antumbra_light};

const PI = 3.14159265;
const SLICE = 0u;
const PEAK = 1u;
const BODY = 2u;

struct Table {
    // For positions on the body, or for SLICE those across the slice.
    slice: AntumbraSlice,
    clip_from_table: mat4x4<f32>,
    body_from_table: mat3x3<f32>,
    // To km from the body's centre, in scene axes.
    position_from_table: mat3x3<f32>,
    // The globe's, or 0 for none.
    radii: vec3<f32>,
    mesh_scale: f32,
    toward_star: vec3<f32>,
    // What is left of the held shadow after this frame.
    kept: f32,
    colour: vec3<f32>,
    // 1 if the body has a map.
    has_map: f32,
    pin_sides: f32,
    // The size of a pin's top, against its foot.
    pin_top: f32,
    pin_height: f32,
    pins_across: f32,
    // SLICE, PEAK or BODY.
    source: u32,
    // 1 if the shadows are read on the plane z = 0, and not on the captured body.
    is_flat: u32,
    // The slice's size, which is 0 without one.
    texels: vec2<f32>,
    gradient: array<vec4<f32>, 6>,
}

@group(0) @binding(0) var<uniform> table: Table;
@group(0) @binding(1) var clamped: sampler;
@group(0) @binding(2) var first: texture_2d<f32>;
@group(0) @binding(3) var second: texture_2d<f32>;
@group(0) @binding(4) var atlas: texture_2d_array<f32>;

struct Place {
    @builtin(position) pixel: vec4<f32>,
    @location(0) at: vec2<f32>,
    // Copies from `table`. To branch on the uniform itself makes lavapipe 22.3 compile the shader at each draw.
    @location(1) @interpolate(flat, either) source: u32,
    @location(2) @interpolate(flat, either) is_flat: u32,
}

@vertex
fn whole(@builtin(vertex_index) index: u32) -> Place {
    let at = vec2(f32(index & 1u), f32(index >> 1u));
    return Place(vec4((at - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), at, table.source, table.is_flat);
}

fn on_table(at: vec2<f32>) -> vec2<f32> {
    return (at - 0.5) * vec2(2.0, -2.0);
}

// The z at which the camera's ray meets the globe, and a number that is negative if it misses.
fn meet_globe(at: vec2<f32>) -> vec2<f32> {
    let start = table.body_from_table * vec3(on_table(at), 0.0) / table.radii;
    let ray = table.body_from_table[2] / table.radii;
    let nearest = -dot(start, ray) / dot(ray, ray);
    let square = 1.0 - dot(start + ray * nearest, start + ray * nearest);
    return vec2(nearest + sqrt(max(square, 0.0) / dot(ray, ray)), square);
}

// A capture holds colour, and a height from 0 to 1.
@fragment
fn capture_globe(place: Place) -> @location(0) vec4<f32> {
    let met = meet_globe(place.at);
    let zenith = table.body_from_table * vec3(on_table(place.at), met.x) / (table.radii * table.radii);
    let at = vec2(0.5 + atan2(zenith.y, zenith.x) / (2.0 * PI), atan2(length(zenith.xy), zenith.z) / PI);
    let map = mix(vec3(1.0), 2.0 * textureSampleLevel(first, clamped, at, 0.0).rgb, table.has_map);
    return vec4(map * table.colour, met.x) * f32(met.y > 0.0);
}

struct MeshVaryings {
    @builtin(position) pixel: vec4<f32>,
    @location(0) colour: vec3<f32>,
}

@vertex
fn place_mesh(@location(0) position: vec3<f32>, @location(3) colour: vec3<f32>) -> MeshVaryings {
    let at = position * table.mesh_scale * table.body_from_table;
    return MeshVaryings(vec4(at.xy, 0.5 + 0.5 * at.z, 1.0), colour * table.colour);
}

@fragment
fn capture_mesh(input: MeshVaryings) -> @location(0) vec4<f32> {
    return vec4(input.colour, input.pixel.z);
}

// `first` is the capture, and `second` the shadow held so far. A shadow's depth is 1 less the light.
@fragment
fn hold(place: Place) -> @location(0) vec4<f32> {
    var point = vec3(on_table(place.at), 0.0);
    var lit = true;
    if table.radii.x > 0.0 && place.is_flat == 0u {
        let met = meet_globe(place.at);
        point.z = met.x;
        lit = met.y > 0.0 && dot(table.position_from_table * point, table.toward_star) > 0.0;
    } else if place.is_flat == 0u {
        let height = textureLoad(first, vec2<i32>(place.pixel.xy), 0).a;
        point.z = 2.0 * height - 1.0;
        lit = height > 0.0;
    }
    let depth = 1.0 - antumbra_light(atlas, clamped, table.slice, table.position_from_table * point).g;
    return vec4(max(depth * f32(lit), textureLoad(second, vec2<i32>(place.pixel.xy), 0).r * table.kept));
}

// The mean over one pin's share of the source, so that a small shadow does not flicker as it passes between pins.
@fragment
fn filter_source(place: Place) -> @location(0) vec4<f32> {
    var texels = vec2<f32>(textureDimensions(first));
    if place.source == SLICE {
        texels = table.texels;
    }
    let taps = clamp(ceil(texels / table.pins_across), vec2(2.0), vec2(64.0));
    let slice = table.slice;
    var sum = vec4(0.0);
    for (var tap = 0.0; tap < taps.x * taps.y; tap += 1.0) {
        let at = place.at + ((vec2(tap % taps.x, floor((tap + 0.5) / taps.x)) + 0.5) / taps - 0.5) / table.pins_across;
        var value = textureSampleLevel(first, clamped, at, 0.0);
        if place.source == SLICE {
            value = vec4(vec3(0.25), 1.0 - antumbra_light(atlas, clamped, slice, vec3(at, 0.0)).g);
        } else if place.source == PEAK {
            value.a = textureLoad(second, vec2<i32>(at * texels), 0).r;
        }
        sum += value;
    }
    return sum / (taps.x * taps.y);
}

struct Pin {
    @builtin(position) pixel: vec4<f32>,
    @location(0) point: vec3<f32>,
    @location(1) @interpolate(flat, either) colour: vec3<f32>,
    @location(2) rise: f32,
}

// Each side of a pin is nine vertices: two triangles of its wall, and one of its top.
@vertex
fn raise(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Pin {
    let cell = vec2(instance % u32(table.pins_across), instance / u32(table.pins_across));
    let hexagon = table.pin_sides == 6.0;
    let at = (vec2<f32>(cell) + vec2(select(0.5, 0.25 + 0.5 * f32(cell.y & 1u), hexagon), 0.5)) / table.pins_across;
    let value = textureSampleLevel(first, clamped, at, 0.0);
    let corner = 1u << (index % 9u);
    let upper = (corner & 0x1f4u) != 0u;
    let angle = 2.0 * PI * (f32(index / 9u + u32((corner & 0x096u) != 0u)) + 0.5) / table.pin_sides;
    let reach = select(1.0, table.pin_top, upper) * f32(corner != 0x100u) * select(vec2(1.3), vec2(1.06, 1.22), hexagon);
    let height = select(0.0, 0.004 + saturate(value.a) * table.pin_height, upper);
    let point = vec3(on_table(at) + vec2(cos(angle), sin(angle)) * reach / table.pins_across, height);

    var colour = table.gradient[0].rgb;
    for (var stop = 1u; stop < 6u; stop++) {
        let before = table.gradient[stop - 1u].w;
        colour = mix(colour, table.gradient[stop].rgb, saturate((value.a - before) / (table.gradient[stop].w - before)));
    }
    // The captured colours show through, so that one can tell where a track lies.
    colour *= 0.45 + 1.1 * sqrt(min(dot(value.rgb, vec3(0.3, 0.6, 0.1)), 0.4));
    colour = mix(colour, table.gradient[5].rgb, saturate((value.a - table.gradient[4].w) / (1.0 - table.gradient[4].w)));
    if table.source == BODY {
        colour = max(pow(value.rgb, vec3(0.42)), vec3(0.1, 0.11, 0.14));
    }
    return Pin(table.clip_from_table * vec4(point, 1.0), point, colour, f32(upper));
}

@fragment
fn shade(pin: Pin) -> @location(0) vec4<f32> {
    let normal = normalize(cross(dpdy(pin.point), dpdx(pin.point)));
    let light = 0.55 + 0.55 * abs(dot(normal, vec3(-0.45, -0.25, 0.857)));
    return vec4(pin.colour * light * (0.7 + 0.3 * pin.rise), 1.0);
}
