// Meshes and sheets.

import package::common::beam::{light_only, star_beam, weighed};
import package::common::instance::instance;
import package::common::lamps::{depth_size, depth_texel, lamp_light, spiral};
import package::common::lighting::{lighting, star_axes};
import package::common::material::material;
import package::common::view::{NEAR, Pixel, camera, storable};
import package::variant::{LIGHT_ONLY, SELF_SHADED, STARS};

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) face: vec3<f32>,
    @location(2) normal: vec3<f32>,
    @location(3) colour: vec3<f32>,
}

struct Hull {
    @builtin(position) pixel: vec4<f32>,
    @location(0) @interpolate(perspective, centroid) position: vec3<f32>,
    @location(1) @interpolate(flat, either) face: vec3<f32>,
    @location(2) @interpolate(perspective, centroid) normal: vec3<f32>,
    @location(3) @interpolate(perspective, centroid) colour: vec3<f32>,
    @location(4) @interpolate(perspective, centroid) one: f32,
}

@vertex
fn hull(vertex: Vertex) -> Hull {
    let seen = instance.projection * vertex.position + instance.eye.xyz;
    let pixel = vec4(seen.xy * (2.0 * camera.screen.z) / camera.screen.xy, NEAR, seen.z);
    let turn = instance.normal_from_local;
    let position = instance.world_from_local * vertex.position;
    return Hull(pixel, position, turn * vertex.face, turn * vertex.normal, vertex.colour, 1.0);
}

// How far the depth map's surface stands above the face's own plane, less what rounding and a gentle hollow may
// add. That plane is exact at each texel's centre, so the shadow needs no bias that would detach it.
fn blocker_height(at: vec3<f32>, slope: vec2<f32>, offset: vec2<f32>, layer: u32) -> f32 {
    let texel = depth_texel(at.xy + offset, layer);
    let rounding = (0.3 + 0.3 * length(slope)) / depth_size() + 0.2 * length(offset);
    return (texel.z - 0.5) / 0.499 - at.z - dot(slope, texel.xy - at.xy) - rounding;
}

// Finds how high the blockers stand, and filters over the penumbra that a star casts from there.
fn self_shadow(star: u32, position: vec3<f32>, face: vec3<f32>) -> f32 {
    if !SELF_SHADED || (star > 0u && lighting.depth_layers[star] == 0u) {
        return 1.0;
    }
    let layer = lighting.depth_layers[star] - 1u;
    let at = position * star_axes(star) / instance.eye.w;
    let tilt = face * star_axes(star);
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
        return 1.0;
    }
    let radius = max(0.93 * spread * heights.x / heights.y, texel);
    var open = 0.0;
    for (var tap = 0u; tap < 48u; tap++) {
        open += f32(blocker_height(at, slope, spiral(tap, 48u) * radius, layer) <= 0.0);
    }
    return open / 48.0;
}

fn shade_hull(hull: Hull) -> vec4<f32> {
    // At a centroid, lavapipe divides by the w of the pixel's centre. Left so, the point would sink under its face.
    let position = hull.position / hull.one;
    // Files wind their faces either way, so every face is turned to the eye.
    let view = -normalize(position + lighting.origin.xyz);
    let face = hull.face * select(-1.0, 1.0, dot(hull.face, view) >= 0.0);
    let normal = normalize(hull.normal) * select(-1.0, 1.0, dot(hull.normal, face) >= 0.0);
    let albedo = hull.colour * material.colour.rgb;
    var sum = vec4(0.0);
    for (var star = 0u; star < STARS; star++) {
        var beam = star_beam(star, position);
        beam.light *= self_shadow(star, position, face);
        let cosine = dot(normal, beam.toward);
        // A sheet lets some light through. A hull has a dull shine.
        let diffuse = max(cosine, -0.3 * cosine * material.surface.x) * max(saturate(dot(face, beam.toward) * 30.0), material.surface.x);
        let shine = material.surface.y * pow(max(dot(normal, normalize(beam.toward + view)), 0.0), 40.0);
        sum += select(vec4(beam.full * beam.light * (albedo + shine) * diffuse, 0.0), weighed(beam), LIGHT_ONLY);
    }
    let fill = lighting.fill.rgb * mix(0.06, 1.0, saturate(0.4 + 0.6 * dot(normal, lighting.fill_direction.xyz)));
    let colour = sum.rgb + albedo * (fill + lamp_light(position, normal));
    return select(vec4(storable(colour), 1.0), light_only(sum), LIGHT_ONLY);
}

@fragment
fn ship(hull: Hull) -> @location(0) vec4<f32> {
    return shade_hull(hull);
}

// GL clips depth from -1 to 1, where our small depths round away. Writing it here costs the early depth test.
@fragment
fn ship_on_gl(hull: Hull) -> Pixel {
    return Pixel(shade_hull(hull), NEAR * hull.pixel.w);
}
