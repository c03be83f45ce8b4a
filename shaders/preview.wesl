// Slices as pictures for the inspector: each instance copies one into a cell of a sheet.

@group(0) @binding(0) var atlas: texture_2d_array<f32>;
@group(0) @binding(1) var clamped: sampler;

struct Cell {
    @builtin(position) pixel: vec4<f32>,
    @location(0) texel: vec2<f32>,
    @location(1) @interpolate(flat, either) layer: u32,
    @location(2) @interpolate(flat, either) skinned: u32,
}

// `texels` is the centres of the slice's first and last. `place` is its cell's corner and size, and its layer,
// with a half added if it lies on a skin.
@vertex
fn cell(@builtin(vertex_index) index: u32, @location(0) texels: vec4<f32>, @location(1) place: vec4<f32>) -> Cell {
    let corner = vec2(f32(index & 1u), f32(index >> 1u));
    let at = place.xy + corner * place.z;
    return Cell(vec4((at - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), mix(texels.xy, texels.zw, corner), u32(place.w), u32(fract(place.w) > 0.0));
}

@fragment
fn copy(cell: Cell) -> @location(0) vec4<f32> {
    let texel = textureSampleLevel(atlas, clamped, cell.texel / vec2<f32>(textureDimensions(atlas)), cell.layer, 0.0);
    let light = select(vec3(texel.b, 0.5 * (texel.r + texel.g), texel.a), texel.rrr, cell.skinned == 1u);
    return vec4(light / 16384.0, 1.0);
}
