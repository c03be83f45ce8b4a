// The shadow lookup: one matrix and at most one sample, whatever the number of casters.

// The kinds of lookup. This one blends a texel's two points.
const ANTUMBRA_BLEND: u32 = 0u;
// For a receiver without texels. The matrix gives its red, green and blue light as x, y and z, and w is 0.
const ANTUMBRA_DIRECT: u32 = 1u;
// For pages on a mesh's faces. The blend over w is a depth, which chooses a layer and then one of a texel's two points.
const ANTUMBRA_STEP: u32 = 2u;
// For pages on a globe or a plane. The blend chooses a layer, and then blends within that.
const ANTUMBRA_PAGED: u32 = 3u;
// For up to four round shadows, each in a strip of its own. x and y over w count texels, and z over w is the depth.
const ANTUMBRA_RADIAL: u32 = 4u;
// For a traced slice. x and y over w count the atlas's texels. The blend, past a texel's A, leads from R to G.
const ANTUMBRA_TRACED: u32 = 8u;
// The same where the texels are the picture's pixels, or far smaller, and need no filter.
const ANTUMBRA_UNFILTERED: u32 = 9u;

// The bits of a directory's entry. `src/shadow/pages/directory.rs` describes it.
const ANTUMBRA_LIT_ABOVE: u32 = 256u;
const ANTUMBRA_DARK: u32 = 512u;
const ANTUMBRA_GRID: u32 = 1024u;
const ANTUMBRA_PAIR: u32 = 1536u;
const ANTUMBRA_OFFSET_BIAS: u32 = 2048u;

struct AntumbraSlice {
    // x and y over w are texture coordinates, or for pages the cells of their root grid. z is the length along a
    // globe's pole, or on a mesh the green light that far globes leave.
    slice_from_position: mat4x4<f32>,
    // The centres of the first and the last texel, or the corners of the root grid. Radial: the x of each axis.
    bounds: vec4<f32>,
    // The blend between a texel's two depths: by depth in a volume, by altitude over a globe.
    // Radial: the y of each axis.
    blend_linear: vec4<f32>,
    // On a mesh: the red and the blue of that light, over its green. Radial: x is the length of a strip.
    blend_square: vec2<f32>,
    // For pages and strips, bits 8 and 17 start the column and the row of their first tile.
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

// The first texel of a slice's pages or strips.
fn antumbra_corner(slice: AntumbraSlice) -> vec2<f32> {
    return vec2(f32((slice.layer >> 8u) & 511u), f32(slice.layer >> 17u)) * 16.0;
}

// The light from a radial slice at a projected position. It is that in the strip of the nearest axis.
fn antumbra_radial_light(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, at: vec4<f32>,
) -> vec3<f32> {
    let place = at.xyz / at.w;
    let x = slice.bounds - place.x;
    let y = slice.blend_linear - place.y;
    let squares = x * x + y * y;
    let pairs = min(squares.xy, squares.zw);
    let is_odd = pairs.y < pairs.x;
    let least = select(pairs.x, pairs.y, is_odd);
    let strip = f32(is_odd) + select(2.0, 0.0, least == select(squares.x, squares.y, is_odd));

    let radius = sqrt(least);
    var light = vec3(1.0);
    if radius < slice.blend_square.x - 1.0 {
        let texel = antumbra_corner(slice) + 0.5 + vec2(strip * slice.blend_square.x + radius, 15.0 * saturate(place.z));
        let uv = texel / vec2<f32>(textureDimensions(atlas));
        light = textureSampleLevel(atlas, atlas_sampler, uv, slice.layer & 255u, 0.0).bga * (1.0 / 16384.0);
    }
    return light;
}

struct AntumbraPage {
    texel: vec4<f32>,
    ceiling: f32,
}

// The texel of a paged slice at a projected position and a depth. Most walks end at their first entry.
fn antumbra_page(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, at: vec4<f32>, depth: f32,
) -> AntumbraPage {
    let layer = slice.layer & 255u;
    let corner = antumbra_corner(slice);
    let cell = clamp(at.xy / at.w, slice.bounds.xy, slice.bounds.zw);
    let is_inside = at.w > 0.0 && all(cell > slice.bounds.xy) && all(cell < slice.bounds.zw);
    var next = corner + select(vec2(0.0), floor(cell) - slice.bounds.xy, is_inside);
    var entry: vec4<f32>;
    var within: vec2<f32>;
    // The count only ends a walk through texels that were never drawn. A low one would have the loop unrolled.
    var turns = 0u;
    loop {
        entry = textureLoad(atlas, vec2<i32>(next), layer, 0);
        let code = u32(entry.b);
        let page = cell * bitcast<f32>((code & 255u) << 23u);
        within = page - floor(page);
        let in_grid = floor(page * entry.a) - floor(page) * entry.a;
        let step = select(in_grid, vec2(f32(depth <= entry.a), 0.0), code >= ANTUMBRA_PAIR);
        next = corner + f32(ANTUMBRA_OFFSET_BIAS) + entry.xy + select(vec2(0.0), step, code >= ANTUMBRA_GRID);
        turns++;
        if code < ANTUMBRA_GRID || turns == 100u {
            break;
        }
    }

    let code = u32(entry.b);
    let is_lit = !is_inside || ((code & ANTUMBRA_LIT_ABOVE) != 0u && depth > entry.a);
    var texel = vec4(f32(is_lit));
    if !is_lit && code < ANTUMBRA_DARK {
        let place = (next + 0.5 + 15.0 * within) / vec2<f32>(textureDimensions(atlas));
        texel = textureSampleLevel(atlas, atlas_sampler, place, layer, 0.0) * (1.0 / 16384.0);
    }
    return AntumbraPage(texel, entry.a);
}

// A texel on a mesh holds the green of two faces, their mean red, and the depth that parts them. Blue lies as far
// from green as red does, on the other side.
fn antumbra_choose(page: AntumbraPage, depth: f32) -> vec3<f32> {
    let texel = page.texel;
    let redness = (2.0 * texel.b + 1e-12) / (texel.r + texel.g + 1e-12);
    return select(texel.g, texel.r, depth - page.ceiling > texel.a * 16384.0) * vec3(redness, 1.0, 1.0 / redness);
}

// The light from a paged slice, at a projected position with its blend.
fn antumbra_paged_light(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, at: vec4<f32>, blend: f32,
) -> vec3<f32> {
    let is_on_mesh = slice.kind == ANTUMBRA_STEP;
    let depth = select(1.0 - blend, blend / at.w, is_on_mesh);
    let page = antumbra_page(atlas, atlas_sampler, slice, at, depth);
    let far_light = at.z * vec3(slice.blend_square.x, 1.0, slice.blend_square.y);
    let on_mesh = saturate(antumbra_choose(page, depth) * far_light);
    return select(antumbra_blend(page.texel, 1.0 - depth / page.ceiling), on_mesh, is_on_mesh);
}

// The light from a traced slice, at a projected position with its depth.
fn antumbra_traced_light(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, at: vec4<f32>, depth: f32,
    is_unfiltered: bool,
) -> vec3<f32> {
    let place = clamp(at.xy / at.w, slice.bounds.xy, slice.bounds.zw);
    var texel: vec4<f32>;
    if is_unfiltered {
        texel = textureLoad(atlas, vec2<i32>(place), slice.layer, 0);
    } else {
        texel = textureSampleLevel(atlas, atlas_sampler, place / vec2<f32>(textureDimensions(atlas)), slice.layer, 0.0);
    }
    let green = mix(texel.r, texel.g, saturate((depth - texel.a) * 4096.0)) * at.z * (1.0 / 16384.0);
    // The Sun's blue lies 1.6 times as far from its green as its red does, on the other side.
    let redness = 2.0 * texel.b / (texel.r + texel.g + 1e-8);
    return saturate(green * vec3(slice.blend_square.x * redness, 1.0, slice.blend_square.y * (2.6 - 1.6 * redness)));
}

// Where w <= 0 there is full light in any case. A branch on a uniform alone makes lavapipe 22.3 compile at each draw.
fn antumbra_has_pages(slice: AntumbraSlice, at: vec4<f32>) -> bool {
    return ((slice.kind & ANTUMBRA_STEP) != 0u) & (at.w > 0.0);
}

fn antumbra_is_radial(slice: AntumbraSlice, at: vec4<f32>) -> bool {
    return ((slice.kind & ANTUMBRA_RADIAL) != 0u) & (at.w > 0.0);
}

fn antumbra_is_traced(slice: AntumbraSlice, at: vec4<f32>) -> bool {
    return ((slice.kind & ANTUMBRA_TRACED) != 0u) & (at.w > 0.0);
}

// The share of one star's red, green and blue light that reaches `position`.
fn antumbra_light(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, position: vec3<f32>,
) -> vec3<f32> {
    let at = slice.slice_from_position * vec4(position, 1.0);
    let square = dot(slice.blend_square, vec2(dot(position, position), at.z * at.z));
    let linear = dot(slice.blend_linear, vec4(position, 1.0));
    let blend = linear + select(square, 0.0, slice.kind == ANTUMBRA_STEP);
    if antumbra_is_traced(slice, at) {
        return antumbra_traced_light(atlas, atlas_sampler, slice, at, linear, (slice.kind == ANTUMBRA_UNFILTERED) & (at.w > 0.0));
    }
    if antumbra_is_radial(slice, at) {
        return antumbra_radial_light(atlas, atlas_sampler, slice, at);
    }
    if antumbra_has_pages(slice, at) {
        return antumbra_paged_light(atlas, atlas_sampler, slice, at, blend);
    }
    return antumbra_blend(antumbra_texel(atlas, atlas_sampler, slice, at), blend);
}

// The same for a receiver without depth: rings, a sheet, or a globe without heights.
fn antumbra_light_flat(
    atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, position: vec3<f32>,
) -> vec3<f32> {
    let at = slice.slice_from_position * vec4(position, 1.0);
    if antumbra_is_radial(slice, at) {
        return antumbra_radial_light(atlas, atlas_sampler, slice, at);
    }
    if antumbra_has_pages(slice, at) {
        return antumbra_page(atlas, atlas_sampler, slice, at, 0.0).texel.bga;
    }
    return antumbra_texel(atlas, atlas_sampler, slice, at).bga;
}

// At most how many texels a straight path crosses. A march along it gains nothing from more samples than that.
fn antumbra_texels_between(atlas: texture_2d_array<f32>, slice: AntumbraSlice, start: vec3<f32>, end: vec3<f32>) -> f32 {
    let a = slice.slice_from_position * vec4(start, 1.0);
    let b = slice.slice_from_position * vec4(end, 1.0);
    // Texels are densest at the end with the lesser w. Without a slice, all of it is 0.
    let least = max(min(a.w, b.w), 1e-12);
    // The pages in air are about as large as the root grid's cells.
    var scale = select(vec2<f32>(textureDimensions(atlas)), vec2(16.0), (slice.kind & ANTUMBRA_STEP) != 0u);
    scale = select(scale, vec2(1.0), slice.kind >= ANTUMBRA_RADIAL);
    return length((a.xy * b.w - b.xy * a.w) * scale) / (least * least);
}
