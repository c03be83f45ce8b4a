// Slices as pictures for the inspector: each instance copies one into a cell of a sheet.

@group(0) @binding(0) var atlas: texture_2d_array<f32>;
@group(0) @binding(1) var clamped: sampler;

struct Cell {
    @builtin(position) pixel: vec4<f32>,
    @location(0) texel: vec2<f32>,
    @location(1) @interpolate(flat, either) layer: u32,
    @location(2) @interpolate(flat, either) on_mesh: u32,
}

// `texels` is the centres of the slice's first and last. `place` is its cell's corner and size.
@vertex
fn cell(
    @builtin(vertex_index) index: u32, @location(0) texels: vec4<f32>, @location(1) place: vec3<f32>,
    @location(2) layer: u32, @location(3) on_mesh: u32,
) -> Cell {
    let corner = vec2(f32(index & 1u), f32(index >> 1u));
    let at = place.xy + corner * place.z;
    return Cell(vec4((at - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), mix(texels.xy, texels.zw, corner), layer, on_mesh);
}

@fragment
fn copy(cell: Cell) -> @location(0) vec4<f32> {
    let texel = textureSampleLevel(atlas, clamped, cell.texel / vec2<f32>(textureDimensions(atlas)), cell.layer, 0.0);
    let light = select(vec3(texel.b, 0.5 * (texel.r + texel.g), texel.a), texel.rrr, cell.on_mesh == 1u);
    return vec4(light / 16384.0, 1.0);
}
