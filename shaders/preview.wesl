// Slices as pictures for the inspector: each instance draws one into a cell of a sheet.

import package::lookup::{AntumbraSlice, antumbra_light};

@group(0) @binding(0) var atlas: texture_2d_array<f32>;
@group(0) @binding(1) var clamped: sampler;
// Each slice's `picture`.
@group(0) @binding(2) var<storage> pictures: array<AntumbraSlice>;

struct Cell {
    @builtin(position) pixel: vec4<f32>,
    @location(0) at: vec2<f32>,
    @location(1) @interpolate(flat, either) number: u32,
}

// `place` is its cell's corner and size.
@vertex
fn cell(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32, @location(0) place: vec3<f32>) -> Cell {
    let corner = vec2(f32(index & 1u), f32(index >> 1u));
    return Cell(vec4((place.xy + corner * place.z - 0.5) * vec2(2.0, -2.0), 0.0, 1.0), corner, number);
}

@fragment
fn copy(cell: Cell) -> @location(0) vec4<f32> {
    return vec4(antumbra_light(atlas, clamped, pictures[cell.number], vec3(cell.at, 0.0)), 1.0);
}
