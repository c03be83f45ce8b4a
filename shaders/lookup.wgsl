// The shadow lookup: one matrix and at most one sample, whatever the number of casters.

// The kinds of lookup. This one blends a texel's two points.
const ANTUMBRA_BLEND: u32 = 0u;
// For a receiver without texels. The matrix gives its red, green and blue light as x, y and z, and w is 0.
const ANTUMBRA_DIRECT: u32 = 1u;
// For texels on a mesh's faces. The blend is a depth, which chooses one of the two points.
const ANTUMBRA_STEP: u32 = 2u;

struct AntumbraSlice {
    // x and y over w are texture coordinates; z is the length along a globe's pole.
    slice_from_position: mat4x4<f32>,
    // The centres of the first and the last texel.
    bounds: vec4<f32>,
    // The blend between a texel's two depths: by depth in a volume, by altitude over a globe.
    blend_linear: vec4<f32>,
    blend_square: vec2<f32>,
    layer: u32,
    kind: u32,
}

struct AntumbraReceiver {
    stars: array<AntumbraSlice, 4>,
}

// The texel at a projected position.
fn antumbra_texel(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, at: vec4<f32>,
) -> vec4<f32> {
    // A slice holds every shadow in view, so outside it there is full light. Where w <= 0 this fails too.
    let limits = slice.bounds * at.w;
    var texel = select(vec4(1.0), saturate(at.yyxz), slice.kind == ANTUMBRA_DIRECT);
    if all(at.xy > limits.xy) && all(at.xy < limits.zw) {
        texel = textureSampleLevel(atlas, atlas_sampler, at.xy / at.w, slice.layer, 0.0) * (1.0 / 16384.0);
    }
    return texel;
}

// A texel's light at a blend from its first depth to its second.
fn antumbra_blend(texel: vec4<f32>, blend: f32) -> vec3<f32> {
    // A volume's depths lie 0.65 of its radius from its centre, so its ends are at 0.5 ± 0.77. The line
    // goes on that far.
    let change = (texel.g - texel.r) * clamp(blend - 0.5, -0.8, 0.8);
    return saturate(vec3(texel.b, 0.5 * (texel.r + texel.g), texel.a) + change);
}

// A texel on a mesh holds the green of two faces, their mean red, and the depth that parts them. Blue lies as far
// from green as red does, on the other side.
fn antumbra_choose(texel: vec4<f32>, depth: f32) -> vec3<f32> {
    let redness = (2.0 * texel.b + 1e-12) / (texel.r + texel.g + 1e-12);
    return saturate(select(texel.g, texel.r, depth > texel.a) * vec3(redness, 1.0, 1.0 / redness));
}

// The share of one star's red, green and blue light that reaches `position`.
fn antumbra_light(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, position: vec3<f32>,
) -> vec3<f32> {
    let at = slice.slice_from_position * vec4(position, 1.0);
    let texel = antumbra_texel(atlas, atlas_sampler, slice, at);
    let blend = dot(slice.blend_linear, vec4(position, 1.0))
        + dot(slice.blend_square, vec2(dot(position, position), at.z * at.z));
    return select(antumbra_blend(texel, blend), antumbra_choose(texel, blend), slice.kind == ANTUMBRA_STEP);
}

// The same for a receiver without depth: rings, a sheet, or a globe without heights.
fn antumbra_light_flat(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, position: vec3<f32>,
) -> vec3<f32> {
    return antumbra_texel(atlas, atlas_sampler, slice, slice.slice_from_position * vec4(position, 1.0)).bga;
}

// At most how many texels a straight path crosses. A march along it gains nothing from more samples than that.
fn antumbra_texels_between(atlas: texture_2d_array<f32>, slice: AntumbraSlice, start: vec3<f32>, end: vec3<f32>) -> f32 {
    let a = slice.slice_from_position * vec4(start, 1.0);
    let b = slice.slice_from_position * vec4(end, 1.0);
    // Texels are densest at the end with the lesser w. Without a slice, all of it is 0.
    let least = max(min(a.w, b.w), 1e-12);
    return length((a.xy * b.w - b.xy * a.w) * vec2<f32>(textureDimensions(atlas))) / (least * least);
}
