
// Meshes and sheets, and their depth maps.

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
    let seen = draw.projection * vertex.position + draw.eye.xyz;
    let pixel = vec4(seen.xy * (2.0 * draw.screen.z) / draw.screen.xy, NEAR, seen.z);
    let turn = draw.normal_from_local;
    let position = draw.world_from_local * vertex.position;
    return Hull(pixel, position, turn * vertex.face, turn * vertex.normal, vertex.colour, 1.0);
}

// Axes around the direction of a star.
fn star_axes(star: u32) -> mat3x3<f32> {
    let z = draw.stars[star].xyz;
    let x = normalize(cross(z, select(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), abs(z.z) > 0.9)));
    return mat3x3(x, cross(z, x), z);
}

// The instance is the star.
@vertex
fn from_star(@location(0) position: vec3<f32>, @builtin(instance_index) star: u32) -> @builtin(position) vec4<f32> {
    let at = draw.world_from_local * position * star_axes(star) / draw.eye.w;
    return vec4(at.xy, 0.5 + 0.499 * at.z, 1.0);
}

@vertex
fn from_lamp(@location(0) position: vec3<f32>) -> @builtin(position) vec4<f32> {
    let at = draw.lamps[0].beam_from_position * vec4(draw.world_from_local * position, 1.0);
    return vec4(at.xy, LAMP_NEAR, at.z);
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
    if !SELF_SHADED || (star > 0u && draw.runs[star].z == 0u) {
        return 1.0;
    }
    let layer = draw.runs[star].z - 1u;
    let at = position * star_axes(star) / draw.eye.w;
    let tilt = face * star_axes(star);
    let slope = -tilt.xy / max(tilt.z, 0.02);
    let spread = min(draw.starlight[star].w, 0.1);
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
    let view = -normalize(position + draw.origin.xyz);
    let face = hull.face * select(-1.0, 1.0, dot(hull.face, view) >= 0.0);
    let normal = normalize(hull.normal) * select(-1.0, 1.0, dot(hull.normal, face) >= 0.0);
    let albedo = hull.colour * draw.colour.rgb;
    var sum = vec4(0.0);
    for (var star = 0u; star < STARS; star++) {
        var beam = beam(star, position);
        beam.light *= self_shadow(star, position, face);
        let cosine = dot(normal, beam.toward);
        // A sheet lets some light through. A hull has a dull shine.
        let diffuse = max(cosine, -0.3 * cosine * draw.surface.x) * max(saturate(dot(face, beam.toward) * 30.0), draw.surface.x);
        let shine = draw.surface.y * pow(max(dot(normal, normalize(beam.toward + view)), 0.0), 40.0);
        sum += select(vec4(beam.full * beam.light * (albedo + shine) * diffuse, 0.0), weighed(beam), LIGHT_ONLY);
    }
    let fill = draw.fill.rgb * mix(0.06, 1.0, saturate(0.4 + 0.6 * dot(normal, draw.fill_direction.xyz)));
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
