// Made-up structure in rings, for an eye close to them: ringlets down to some hundred metres wide, then slanted wakes,
// then clumps.

import package::common::lattice::{cell_noise, lattice_cell};
import package::common::material::material;

// Units of the lattice in a km, and the tangent of the wakes' slant, as in `src/render/rings.rs`.
const GRAIN_PER_KM = 1024.0;
const WAKE_SLANT = 0.36;

struct Grain {
    // The logarithm of what multiplies the optical depth.
    thickness: f32,
    // Outward and along the rings.
    slope: vec2<f32>,
}

// `offset` and `pixel` are in km, outward and along the rings. `lean` is the view's way across for each unit of height.
fn ring_grain(offset: vec2<f32>, pixel: vec2<f32>, lean: vec2<f32>) -> Grain {
    var grain = Grain(0.0, vec2(0.0));
    var at = offset * GRAIN_PER_KM;
    for (var level = 15u; level > 1u && f32(1u << level) > 1.5 * pixel.x * GRAIN_PER_KM; level--) {
        let is_wake = level < 10u;
        let levels = vec2(level, select(min(level + 9u, 26u), level + (level - 1u) / 3u, is_wake));
        let sides = vec2<f32>(vec2(1u) << levels);
        let origin = material.rings.grain_origin.xyz;
        let place = vec3(at, at.x + WAKE_SLANT * at.y) + material.rings.grain_rest.xyz;
        let cell = lattice_cell(select(origin.xyz, origin.zyx, is_wake), select(place.xyz, place.zyx, is_wake), levels.xyy);
        let blur = vec2(pixel.x + select(0.0, WAKE_SLANT * pixel.y, is_wake), pixel.y) * GRAIN_PER_KM / sides;
        let noise = cell_noise(cell, level) * (1.0 - smoothstep(0.25, 0.66, max(blur.x, blur.y)));
        grain.thickness += noise.x * select(0.25, 0.36, is_wake);
        if is_wake {
            // Wakes stand a fifth as high as they are wide, so the finer ones ride on them.
            grain.slope += 0.2 * vec2(noise.y, WAKE_SLANT * noise.y + noise.z * sides.x / sides.y);
            at += lean * (0.2 * noise.x * sides.x);
        }
    }
    return grain;
}
