// From linear light to the screen: metering, glare, tone mapping, and points for stars and small bodies.

const LUMA = vec3(0.2126, 0.7152, 0.0722);
// Anything brighter than this many white surfaces is a star's disc.
const BLAZING = 6.0;

struct Post {
    view_from_world: mat3x3<f32>,
    // Width, height and focal length in pixels.
    screen: vec4<f32>,
    // The user's gain, how far metering moves toward its goal in this frame, 1 to meter, and the value of white.
    exposure: vec4<f32>,
    // Each star's pixel, its radius in pixels, and the luma of its disc when nothing hides it.
    discs: array<vec4<f32>, 4>,
    // The last pieces of a covered star: each one's pixel, the reach of its glare in pixels, and its strength.
    beads: array<vec4<f32>, 12>,
}

struct Meter {
    // The colour of what is seen of each star.
    seen: array<vec4<f32>, 4>,
    beads: array<vec4<f32>, 12>,
    stops: f32,
}

@group(0) @binding(0) var<uniform> post: Post;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var<storage> meter: Meter;
@group(0) @binding(3) var<storage, read_write> new_meter: Meter;

fn on_screen(pixel: vec2<f32>) -> bool {
    return all(pixel >= vec2(0.0)) && all(pixel < post.screen.xy);
}

fn scene_at(pixel: vec2<f32>) -> vec4<f32> {
    let stored = textureLoad(scene, vec2<i32>(clamp(pixel, vec2(0.0), post.screen.xy - 1.0)), 0);
    // Infinity and NaN would stay in the meter for ever. They are told by their bits, since a GPU may assume neither.
    let is_finite = (bitcast<vec3<u32>>(stored.rgb) & vec3(0x7f800000u)) != vec3(0x7f800000u);
    return vec4(select(vec3(65504.0), stored.rgb, is_finite) / post.exposure.w, stored.a);
}

var<workgroup> sums: array<array<vec4<f32>, 5>, 64>;

// Meters for the lit subject: luma weighted by its own root, so that black space does not count.
@compute @workgroup_size(64)
fn measure(@builtin(local_invocation_index) lane: u32) {
    var picture = vec4(0.0);
    for (var index = lane; index < 4096u; index += 64u) {
        let luma = dot(scene_at(fract(0.5 + f32(index) * vec2(0.7548777, 0.5698403)) * post.screen.xy).rgb, LUMA);
        picture += select(vec4(luma, 1.0, 0.0, 0.0) * sqrt(luma), vec4(0.0, 0.0, luma, 1.0), luma > BLAZING);
    }
    sums[lane][4] = picture;
    for (var star = 0u; star < 4u; star++) {
        let disc = post.discs[star];
        var seen = vec3(0.0);
        for (var index = lane; index < 512u && disc.w > 0.0; index += 64u) {
            let angle = f32(index) * 2.39996323;
            let pixel = disc.xy + disc.z * sqrt(f32(index) / 512.0) * vec2(cos(angle), sin(angle));
            let colour = scene_at(pixel).rgb;
            seen += colour * smoothstep(0.02, 0.2, dot(colour, LUMA) / disc.w) * f32(on_screen(pixel)) / (512.0 * disc.w);
        }
        sums[lane][star] = vec4(seen, 0.0);
    }
    if lane < 12u {
        // A bead takes the colour of the air before it, and is hidden by whatever else is.
        var colour = vec3(0.0);
        for (var index = 0u; index < 9u; index++) {
            colour = max(colour, scene_at(post.beads[lane].xy + vec2(f32(index % 3u), f32(index / 3u)) - 1.0).rgb);
        }
        new_meter.beads[lane] = vec4(colour / (max(colour.r, colour.g) + 0.02) * f32(on_screen(post.beads[lane].xy)), 0.0);
    }
    workgroupBarrier();
    if lane < 5u {
        var total = vec4(0.0);
        for (var other = 0u; other < 64u; other++) {
            total += sums[other][lane];
        }
        if lane < 4u {
            new_meter.seen[lane] = total;
        } else {
            // The eye adapts only partly, so that an eclipse still looks dim. A disc that fills the
            // view is the subject.
            let dark = select(0.0, log2(0.26 * total.y / total.x), total.y > 1e-6);
            let stops = mix(clamp(0.8 * dark, -2.0, 14.0), log2(0.7 * max(total.w, 1.0) / max(total.z, 1.0)), smoothstep(20.0, 200.0, total.w));
            new_meter.stops = mix(new_meter.stops, stops, post.exposure.y) * post.exposure.z;
        }
    }
}

struct Place {
    @builtin(position) clip: vec4<f32>,
    // From the corner of the viewport.
    @location(0) pixel: vec2<f32>,
}

@vertex
fn whole(@builtin(vertex_index) index: u32) -> Place {
    let at = vec2(f32(index & 1u), f32(index >> 1u));
    return Place(vec4((at - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), at * post.screen.xy);
}

fn encode(linear: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, linear < vec3(0.0031308));
}

// Six thin spikes, from the cosine of six times the angle.
fn spikes(offset: vec2<f32>) -> f32 {
    let cosine = offset.y / max(length(offset), 1e-6);
    let triple = cosine * (4.0 * cosine * cosine - 3.0);
    return pow(triple * triple, 24.0);
}

fn glare(star: u32, pixel: vec2<f32>) -> vec3<f32> {
    let disc = post.discs[star];
    let offset = (pixel - disc.xy) / post.screen.y;
    let radius = disc.z / post.screen.y;
    let away = max(length(offset) - radius, 0.0) / (0.006 + 0.35 * radius);
    let spiked = 1.0 + 0.9 * spikes(offset) * smoothstep(0.5, 3.0, away) * (1.0 - smoothstep(0.0, 0.03, radius));
    return meter.seen[star].rgb * (1.3 * spiked / (1.0 + away * away)) * (1.0 - smoothstep(0.02, 0.08, radius));
}

fn bead_glare(bead: u32, pixel: vec2<f32>) -> vec3<f32> {
    let offset = (pixel - post.beads[bead].xy) / post.beads[bead].z;
    let square = dot(offset, offset);
    return meter.beads[bead].rgb * post.beads[bead].w * (16.0 + 12.0 * spikes(offset) * square / (4.0 + square)) * pow(1.0 + 3.0 * square, -1.25);
}

// Linear in the shadows, where eclipses are judged by eye, then steeper, then a shoulder. All three bands are scaled as
// the brightest is, which keeps hue and saturation. Only what is several times too bright turns white, as on film.
fn toned(colour: vec3<f32>) -> vec3<f32> {
    let peak = max(max(colour.r, colour.g), colour.b);
    let gain = mix(0.68, 1.35, smoothstep(0.0, 0.6, peak));
    return mix(colour, vec3(peak), smoothstep(3.0, 24.0, peak)) * gain * inverseSqrt(1.0 + peak * peak * gain * gain * 0.93);
}

@fragment
fn develop(place: Place) -> @location(0) vec4<f32> {
    let pixel = floor(place.pixel) + 0.5;
    var colour = scene_at(pixel.xy).rgb * exp2(meter.stops);
    for (var star = 0u; star < u32(post.screen.w); star++) {
        colour += glare(star, pixel.xy);
    }
    for (var bead = 0u; bead < 12u && post.beads[bead].z > 0.0; bead++) {
        colour += bead_glare(bead, pixel.xy);
    }
    let dither = fract(dot(pixel.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    return vec4(encode(saturate(toned(colour * post.exposure.x))) + dither / 255.0, 1.0);
}

struct PointSprite {
    @builtin(position) pixel: vec4<f32>,
    @location(0) offset: vec2<f32>,
    @location(1) colour: vec3<f32>,
}

// `direction.w` is its flux, where a star of magnitude 0 has 1. Whatever covers the sky there, or lights it, hides it.
@vertex
fn place_point(@builtin(vertex_index) index: u32, @location(0) direction: vec4<f32>, @location(1) colour: vec4<f32>) -> PointSprite {
    let seen = post.view_from_world * direction.xyz;
    let centre = 0.5 * post.screen.xy + vec2(seen.x, -seen.y) * post.screen.z / max(seen.z, 1e-9);
    let behind = scene_at(centre);
    // The faintest that the eye sees against that sky: Venus by day, and magnitude 0 to 1 in totality.
    let limit = 100.0 * pow(dot(behind.rgb, LUMA) + 1e-12, 0.6);
    let strength = 0.75 * pow(direction.w, 0.55) * saturate(1.0 - behind.a) * smoothstep(0.7, 2.0, direction.w / limit);
    let size = (0.62 + 0.16 * log2(1.0 + strength)) * max(post.screen.y / 900.0, 1.0);
    let offset = (vec2(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0) * 3.0;
    let pixel = centre + offset * size * f32(seen.z > 0.0 && on_screen(centre) && strength > 1e-3);
    return PointSprite(vec4(clamp((pixel / post.screen.xy - 0.5) * vec2(2.0, -2.0), vec2(-2.0), vec2(2.0)), 0.0, 1.0), offset, colour.rgb * min(strength, 3.0));
}

@fragment
fn point(sprite: PointSprite) -> @location(0) vec4<f32> {
    return vec4(encode(saturate(sprite.colour * (exp(-0.75 * dot(sprite.offset, sprite.offset)) - 0.0012))), 1.0);
}
