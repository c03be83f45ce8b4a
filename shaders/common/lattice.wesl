// Random numbers for the cells of a lattice that is fixed to a body, at every scale. They never repeat.

struct Cell {
    index: vec3<i32>,
    // From 0 to 1.
    inside: vec3<f32>,
}

// The cell, of sides 2^`level`, that holds `origin` + `offset`. The whole number keeps the digits that f32 would lose.
fn lattice_cell(origin: vec3<i32>, offset: vec3<f32>, level: vec3<u32>) -> Cell {
    let side = vec3(1) << level;
    // The levels' corners must not coincide.
    let at = (vec3<f32>(origin & (side - 1)) + offset) / vec3<f32>(side) + fract(f32(level.x) * vec3(0.37, 0.61, 0.83));
    return Cell((origin >> level) + vec3<i32>(floor(at)), fract(at));
}

fn cell_bits(index: vec3<i32>, salt: u32) -> u32 {
    let whole = bitcast<vec3<u32>>(index);
    var mixed = whole.x * 0x9e3779b1u + whole.y * 0x85ebca77u + whole.z * 0xc2b2ae3du + salt * 0x27d4eb2fu;
    mixed = (mixed ^ (mixed >> 15u)) * 0x2c1b3c6du;
    mixed = (mixed ^ (mixed >> 13u)) * 0x297a2d39u;
    return mixed ^ (mixed >> 16u);
}

// Four numbers from 0 to 1.
fn cell_random(index: vec3<i32>, salt: u32) -> vec4<f32> {
    return unpack4x8unorm(cell_bits(index, salt));
}

// Noise from -1 to 1 over x and y, and its slopes along them, per cell.
fn cell_noise(cell: Cell, salt: u32) -> vec3<f32> {
    let at = vec3(cell.index.xy, 0);
    let corners = vec4<f32>(vec4(
        cell_bits(at, salt), cell_bits(at + vec3(1, 0, 0), salt), cell_bits(at + vec3(0, 1, 0), salt), cell_bits(at + vec3(1, 1, 0), salt),
    ) >> vec4(16u)) / 32768.0 - 1.0;
    let inside = cell.inside.xy;
    let ease = inside * inside * (3.0 - 2.0 * inside);
    let rows = mix(corners.xz, corners.yw, ease.x);
    let rise = vec2(mix(corners.y - corners.x, corners.w - corners.z, ease.y), rows.y - rows.x);
    return vec3(mix(rows.x, rows.y, ease.y), rise * 6.0 * inside * (1.0 - inside));
}
