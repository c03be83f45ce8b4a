// Made-up surfaces and images, baked once into equirectangular maps. `KIND` is a `Surface`.
//
// The colour map holds half of what multiplies the body's colour, and the sea. The relief map holds the slopes to
// the east and the north, the clouds, and the lights by night.

import package::variant::{CLOUDY, KIND};

const PI = 3.14159265;

struct BakeInputs {
    accent: vec4<f32>,
    // The seed, the relief in radii, and 1 for each of seas and a height map.
    numbers: vec4<f32>,
}

@group(0) @binding(0) var<uniform> inputs: BakeInputs;
@group(0) @binding(1) var first: texture_2d<f32>;
@group(0) @binding(2) var second: texture_2d<f32>;
@group(0) @binding(3) var wrapped: sampler;

struct Place {
    @builtin(position) pixel: vec4<f32>,
    @location(0) at: vec2<f32>,
}

@vertex
fn whole(@builtin(vertex_index) index: u32) -> Place {
    let at = vec2(f32(index & 1u), f32(index >> 1u));
    return Place(vec4((at - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), at);
}

// Three numbers from 0 to 1 for a cell of the lattice.
fn scatter(cell: vec3<f32>) -> vec3<f32> {
    let whole = bitcast<vec3<u32>>(vec3<i32>(cell));
    var mixed = whole.x * 0x9e3779b1u + whole.y * 0x85ebca77u + whole.z * 0xc2b2ae3du + u32(inputs.numbers.x) * 0x27d4eb2fu;
    mixed = (mixed ^ (mixed >> 15u)) * 0x2c1b3c6du;
    mixed = (mixed ^ (mixed >> 13u)) * 0x297a2d39u;
    return vec3<f32>((vec3(mixed ^ (mixed >> 16u)) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
}

fn corner(index: u32) -> vec3<f32> {
    return vec3<f32>((vec3(index) >> vec3(0u, 1u, 2u)) & vec3(1u));
}

// Gradient noise from about -1 to 1, which repeats after `period` cells.
fn tiling_noise(point: vec3<f32>, period: f32) -> f32 {
    let cell = floor(point);
    let inside = point - cell;
    let ease = inside * inside * inside * (10.0 + inside * (6.0 * inside - 15.0));
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let weight = mix(1.0 - ease, ease, corner(index));
        sum += weight.x * weight.y * weight.z * dot(scatter((cell + corner(index)) % period) - 0.5, inside - corner(index));
    }
    return 3.2 * sum;
}

fn noise(point: vec3<f32>) -> f32 {
    return tiling_noise(point, 1e6);
}

fn fractal(point: vec3<f32>, octaves: u32) -> f32 {
    var sum = 0.0;
    var at = vec4(point, 0.6);
    for (var octave = 0u; octave < octaves; octave++) {
        sum += at.w * noise(at.xyz);
        at = vec4(at.yzx * 2.07 + 11.3, at.w * 0.58);
    }
    return sum;
}

fn swirl(point: vec3<f32>) -> vec3<f32> {
    return vec3(noise(point), noise(point + 31.7), noise(point - 17.3));
}

// Bowls with raised rims at several sizes: their height, and the brightness of fresh ones.
fn craters(direction: vec3<f32>, density: f32) -> vec2<f32> {
    var sum = vec2(0.0);
    for (var scale = 3.0; scale < 90.0; scale *= 2.2) {
        let point = direction * scale + scale;
        for (var index = 0u; index < 8u; index++) {
            let cell = floor(point - 0.5) + corner(index);
            let traits = scatter(cell + 500.0);
            let radius = 0.12 + 0.24 * traits.x * traits.x;
            let away = distance(point, cell + 0.1 + 0.8 * scatter(cell)) / radius;
            let rim = 1.0 - smoothstep(1.0, 1.65, away);
            let height = select(0.3 * rim * rim * rim, max(1.3 * away * away - 1.0, -0.7), away < 1.0);
            let fresh = traits.z * traits.z * traits.z;
            sum += vec2(height * (0.4 + fresh) * radius * pow(scale, -0.75), rim * fresh * fresh) * f32(traits.y < density);
        }
    }
    return sum;
}

struct Texel {
    colour: vec3<f32>,
    sea: f32,
    height: f32,
}

// A world like Earth, with its own coasts: wet at the equator, dry in the subtropics and inland, and icy at the poles.
fn continents(direction: vec3<f32>) -> Texel {
    let rise = fractal(direction * 1.4 + 0.18 * swirl(direction * 2.6) + 7.0, 9u) - 0.11;
    let coarse = fractal(direction * 5.0, 6u);
    let fine = fractal(direction * 40.0, 4u);
    let latitude = asin(abs(direction.z)) + 0.12 * coarse;
    let dry = exp(-30.0 * (latitude - 0.42) * (latitude - 0.42)) * 0.7 + 0.7 * coarse + 0.7 * rise;
    let peaks = smoothstep(0.1, 0.5, rise) * pow(saturate(1.0 - 2.5 * abs(coarse)), 2.0);
    var land = mix(vec3(0.022, 0.05, 0.012), vec3(0.11, 0.11, 0.04), smoothstep(0.0, 0.55, dry + 0.15 * fine));
    land = mix(land, vec3(0.42, 0.29, 0.14), smoothstep(0.5, 1.0, dry + 0.2 * fine));
    land = mix(land, vec3(0.13, 0.11, 0.075), max(smoothstep(0.95, 1.15, latitude), 0.8 * peaks)) * (1.0 + 0.35 * fine);
    land = mix(land, vec3(0.78), smoothstep(1.15, 1.25, latitude + 0.55 * peaks * (1.0 + fine)));
    let solid = smoothstep(-0.002, 0.002, rise);
    let pack = smoothstep(1.3, 1.33, latitude + 0.03 * fine);
    let sea = mix(vec3(0.003, 0.012, 0.04), vec3(0.006, 0.04, 0.065), smoothstep(-0.04, 0.0, rise));
    return Texel(mix(mix(sea, vec3(0.7), pack), land, solid), (1.0 - solid) * (1.0 - pack), solid * (0.06 + peaks) * (0.5 - 0.5 * abs(fine)));
}

fn bands(direction: vec3<f32>) -> Texel {
    // One great storm turns the flow around itself.
    let offset = (direction - normalize(vec3(0.6, -0.7, -0.37))) * vec3(1.0, 1.0, 1.9);
    let storm = 1.0 - smoothstep(0.11, 0.17, length(offset));
    let flow = direction + 0.012 * swirl(direction * vec3(14.0, 14.0, 22.0)) + 0.005 * swirl(direction * 55.0);
    let latitude = mix(flow.z, -0.37 + 0.4 * length(offset), storm);
    let belts = sin(latitude * 17.0 + 1.6 * noise(vec3(latitude * 4.0)) - 1.9) * 0.55 + fractal(vec3(flow.xy * 1.2, latitude * 26.0), 5u) * 0.7;
    let polar = smoothstep(0.6, 0.95, abs(direction.z));
    let share = saturate(mix(0.42 + 0.75 * belts, 0.65 + 0.2 * belts, polar) + 0.6 * (1.0 - smoothstep(0.09, 0.125, length(offset))));
    let shade = mix(vec3(1.0), vec3(0.68, 0.75, 0.85), polar) * (1.0 + 0.05 * fractal(flow * vec3(30.0, 30.0, 90.0), 3u));
    return Texel(1.15 * mix(vec3(1.0), inputs.accent.rgb, share) * shade, 0.0, 0.0);
}

fn rocky(direction: vec3<f32>) -> Texel {
    let fine = fractal(direction * 18.0, 6u);
    let lowland = smoothstep(0.02, 0.3, fractal(direction * 1.5 + 4.0, 6u) + 0.2 * direction.x);
    let pits = craters(direction, select(0.12, 0.8, KIND == 1u));
    var paint = Texel(mix(vec3(1.15), inputs.accent.rgb, lowland) * (1.0 + 0.14 * fine + 0.4 * pits.y), 0.0, 0.0);
    paint.height = (5.0 * pits.x + 0.14 * fine) * (1.0 - 0.7 * lowland);
    if KIND == 3u {
        // Cracks run where smooth noise crosses zero.
        var cracks = 0.0;
        for (var scale = 1.7; scale < 20.0; scale *= 1.6) {
            cracks += (1.0 - smoothstep(0.0, 0.035, abs(noise(direction * scale + scale)))) * inverseSqrt(scale);
        }
        paint = Texel(mix(vec3(1.1), inputs.accent.rgb, saturate(cracks + 0.4 * lowland * (1.0 + fine))), 0.0, 0.1 * cracks + 0.04 * fine);
    } else if KIND == 4u {
        paint.colour = mix(paint.colour, vec3(1.5, 1.9, 2.0), smoothstep(0.965, 0.98, abs(direction.z) + 0.02 * fine));
    }
    return paint;
}

fn clouds(direction: vec3<f32>) -> f32 {
    let flow = direction + 0.16 * swirl(direction * 3.0 + 8.0) + 0.025 * swirl(direction * 11.0);
    // Most at the equator and in the storm tracks, least over the subtropics.
    let climate = 0.13 * cos(asin(direction.z) * 6.5);
    let weather = fractal(flow * vec3(3.0, 3.0, 8.0) + 3.0, 5u) + climate;
    return smoothstep(0.02, 0.85, weather + 0.42 * fractal(mix(flow, direction, 0.5) * 48.0, 3u));
}

struct Maps {
    @location(0) colour: vec4<f32>,
    @location(1) height: vec4<f32>,
}

fn direction_at(at: vec2<f32>) -> vec3<f32> {
    let angles = vec2((at.x - 0.5) * 2.0 * PI, at.y * PI);
    return vec3(vec2(cos(angles.x), sin(angles.x)) * sin(angles.y), cos(angles.y));
}

@fragment
fn paint(place: Place) -> Maps {
    let direction = direction_at(place.at);
    var paint = Texel(vec3(1.0), 0.0, 0.0);
    if KIND == 6u {
        paint = continents(direction);
    } else if KIND == 2u {
        paint = bands(direction);
    } else if KIND != 0u {
        paint = rocky(direction);
    }
    paint.height = select(paint.height, textureSampleLevel(second, wrapped, place.at, 0.0).r, inputs.numbers.w > 0.0);
    var cover = 0.0;
    if CLOUDY {
        cover = clouds(direction);
    }
    return Maps(vec4(0.5 * paint.colour, paint.sea), vec4(paint.height, cover, 0.0, 0.0));
}

// The sampler wraps in both directions, so this keeps clear of the poles.
fn read_image(image: texture_2d<f32>, at: vec2<f32>) -> vec4<f32> {
    let margin = 0.5 / f32(textureDimensions(image).y);
    return textureSampleLevel(image, wrapped, vec2(at.x, clamp(at.y, margin, 1.0 - margin)), 0.0);
}

// The colour map from an image. Its seas are what is dark and blue.
@fragment
fn wrap(place: Place) -> @location(0) vec4<f32> {
    let colour = read_image(first, place.at).rgb;
    let sea = smoothstep(1.2, 2.6, colour.b / (colour.r + 0.002)) * (1.0 - smoothstep(0.1, 0.25, colour.r));
    return vec4(0.5 * colour, sea * inputs.numbers.z);
}

// Toward a pole, a row's texels crowd together. Unless it is blurred over a texel's height, its detail shows as streaks.
fn read_evenly(at: vec2<f32>, texel_height: f32) -> vec4<f32> {
    let crowding = 1.0 / max(sin(at.y * PI), 2.0 * texel_height);
    let taps = min(floor(crowding + 0.5), 9.0);
    var sum = vec4(0.0);
    for (var tap = 1.0 - taps; tap < taps; tap += 1.0) {
        sum += read_image(first, at + vec2(0.5 * texel_height * crowding * tap / taps, 0.0)) * (taps - abs(tap));
    }
    return sum / (taps * taps);
}

// A level of a globe's map, from one of the same size or twice that.
@fragment
fn even(place: Place) -> @location(0) vec4<f32> {
    return read_evenly(place.at, abs(dpdy(place.at.y)));
}

fn height_toward(direction: vec3<f32>) -> f32 {
    let at = vec2(0.5 + atan2(direction.y, direction.x) / (2.0 * PI), atan2(length(direction.xy), direction.z) / PI);
    return read_evenly(at, 1.0 / f32(textureDimensions(first).y)).r;
}

@fragment
fn slopes(place: Place) -> @location(0) vec4<f32> {
    let texel_height = 1.0 / f32(textureDimensions(first).y);
    let up = direction_at(place.at);
    let east = normalize(vec3(-up.y, up.x, 0.0)) * (PI * texel_height);
    let north = cross(up, east);
    let rise = vec2(height_toward(up + east) - height_toward(up - east), height_toward(up + north) - height_toward(up - north));
    let slope = rise * inputs.numbers.y / (2.0 * PI * texel_height);
    return vec4(0.5 + 0.5 * slope, read_evenly(place.at, texel_height).g, read_image(second, place.at).g);
}

fn hills(at: vec2<f32>) -> f32 {
    var sum = 0.0;
    for (var scale = 4.0; scale < 200.0; scale *= 2.0) {
        sum += tiling_noise(vec3((at + 1.0) * scale, 0.37), scale) * pow(scale, -0.85);
    }
    return sum;
}

// A tile of slopes and shade for close views.
@fragment
fn detail(place: Place) -> @location(0) vec4<f32> {
    let here = hills(place.at);
    let slope = vec2(hills(place.at + vec2(0.002, 0.0)) - here, here - hills(place.at + vec2(0.0, 0.002))) * 25.0;
    return vec4(0.5 + slope, 0.5 + 1.3 * here, 1.0);
}

@fragment
fn shrink(place: Place) -> @location(0) vec4<f32> {
    return textureSampleLevel(first, wrapped, place.at, 0.0);
}
