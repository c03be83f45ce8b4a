// Made-up craters and rocks on bare ground, from 2 km wide down to grit. Each has its shadow in closed form.
//
// At each scale, a ball fills each cell of a lattice. Where the ground cuts a ball, the disc may hold one feature with
// its shadow, so a pixel asks one cell for each scale. Lengths here are in sides of that cell.

import package::common::lattice::{cell_random, lattice_cell};
import package::common::material::material;

// Units of the lattice in a km, as in `src/render/globe.rs`.
const LATTICE_PER_KM = 65536.0;
// The levels of the largest craters and of the largest rocks: cells of 4 km and of 8 m.
const CRATERS = 18u;
const ROCKS = 9u;

struct Litter {
    // Uphill, in the body's axes.
    slope: vec3<f32>,
    shade: f32,
    // The share of the first star's light that it leaves.
    open: f32,
    // Of the pixel, the share that a rock covers, and that rock's normal.
    rock: f32,
    normal: vec3<f32>,
}

// Directions in the body's axes.
struct Outlook {
    up: vec3<f32>,
    star: vec3<f32>,
    eye: vec3<f32>,
}

// A bowl of radius 1. `at` counts from its centre, `blur` is a pixel, and `shown` fades it.
fn add_crater(before: Litter, outlook: Outlook, at: vec3<f32>, depth: f32, blur: f32, shown: f32) -> Litter {
    var litter = before;
    let away = length(at);
    let rim = smoothstep(0.92 - 1.2 * (0.4 - depth) - blur, 1.05 + blur, away);
    let apron = 1.0 - smoothstep(1.0, 1.6, away);
    litter.slope += at * (depth * shown * (2.0 * (1.0 - rim) - 0.5 * rim * apron));
    litter.shade *= 1.0 + 1.6 * depth * depth * apron * shown;
    // The bowl is a paraboloid. Its rim hides the star if that is lower than the line to the rim.
    let rise = dot(outlook.star, outlook.up);
    let level = sqrt(max(1.0 - rise * rise, 1e-4));
    let ahead = dot(at, outlook.star) / level;
    let below = max(0.85 - away * away, 0.0);
    let to_rim = sqrt(ahead * ahead + below) - ahead;
    let clear = rise / level * to_rim - depth * below;
    litter.open *= 1.0 - shown * saturate(0.5 - clear / (depth * (blur + 0.04))) * saturate(below / (blur + 0.02));
    return litter;
}

// A half-buried ball of radius 1, whose normal is broken into facets.
fn add_rock(before: Litter, outlook: Outlook, at: vec3<f32>, traits: vec4<f32>, blur: f32, shown: f32) -> Litter {
    var litter = before;
    // Lumps, as three waves through it.
    let waves = mat3x3(traits.xyz, traits.yzw, traits.wxy) * 4.0 - mat3x3(vec3(2.0), vec3(2.0), vec3(2.0));
    let shadow_gap = at - outlook.star * min(dot(at, outlook.star), 0.0);
    let shadow_edge = 0.85 + dot(abs(fract(0.45 * (shadow_gap * waves) + traits.zxw) - 0.5), vec3(0.3));
    litter.open *= 1.0 - shown * saturate(0.5 + (shadow_edge - length(shadow_gap)) / (blur + 0.05));
    // From a low eye its top would leave the cell, so it is drawn as from a little higher.
    let eye = normalize(outlook.eye + outlook.up * max(0.3 - dot(outlook.eye, outlook.up), 0.0));
    let gap = at - eye * min(dot(at, eye), 0.0);
    let edge = 0.85 + dot(abs(fract(0.45 * (gap * waves) + traits.zxw) - 0.5), vec3(0.3));
    let cover = shown * saturate(0.5 + (edge - length(gap)) / blur) * (1.0 - litter.rock);
    let side = at - eye * dot(at, eye);
    let point = side + eye * sqrt(max(edge * edge - dot(side, side), 0.0));
    let facets = sign(fract(0.6 * (point * waves) + traits.zxw) - 0.5);
    litter.normal += normalize(point - 0.13 * (waves * facets)) * cover;
    litter.shade *= 1.0 + cover * (0.5 * traits.x - 0.1);
    litter.open = mix(litter.open, before.open, cover);
    litter.rock += cover;
    return litter;
}

// `pixel` is the km that a pixel covers there.
fn litter_at(position: vec3<f32>, outlook: Outlook, pixel: f32) -> Litter {
    let axes = material.globe.lattice_from_position;
    let offset = vec4(position, 1.0) * axes;
    var litter = Litter(vec3(0.0), 1.0, 1.0, 0.0, vec3(0.0));
    for (var level = CRATERS; level > 0u && f32(1u << level) > 6.0 * pixel * LATTICE_PER_KM; level--) {
        let blur = pixel * LATTICE_PER_KM / f32(1u << level);
        let cell = lattice_cell(material.globe.lattice_origin.xyz, offset, vec3(level));
        let traits = cell_random(cell.index, level);
        let place = cell_random(cell.index, level + 32u);
        let from_middle = cell.inside - 0.5;
        let height = dot(from_middle, outlook.up);
        let room = sqrt(max(0.25 - height * height, 1e-6));
        let is_rock = level <= ROCKS && traits.w < 0.95 - 0.085 * f32(level);
        let size = select(0.26 + 0.34 * traits.x * traits.x, 0.07 + 0.13 * traits.x * traits.x, is_rock);
        let spare = select(1.0 - 1.6 * size, 0.45, is_rock);
        let moved = from_middle - (place.xyz - 0.5) * (1.3 * spare * room);
        let at = (moved - outlook.up * dot(moved, outlook.up)) / (size * room);
        let own_blur = blur / (size * room);
        let shown = (1.0 - smoothstep(0.44, 0.5, length(from_middle))) * (1.0 - smoothstep(0.08, 0.166, blur)) * saturate(2.0 - own_blur);
        if is_rock {
            litter = add_rock(litter, outlook, at, vec4(traits.yz, place.wx), own_blur, shown);
        } else {
            // Most craters are old and shallow. Wind fills them, and none is smaller than a hand.
            let is_there = traits.y < material.globe.regolith * material.globe.regolith * material.globe.regolith && level > 3u;
            let fresh = traits.z * traits.z;
            litter = add_crater(litter, outlook, at, 0.07 + 0.3 * fresh * traits.z, own_blur, shown * f32(is_there));
        }
    }
    return litter;
}
