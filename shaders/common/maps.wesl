// Reads a globe's equirectangular maps, and the tile of small hills, alike at every latitude.

import package::common::view::{PI, detail_map, wrapped};

struct MapPlace {
    at: vec2<f32>,
    // In the body's axes.
    up: vec3<f32>,
    east: vec3<f32>,
    // The arcs to the east and the south, in half turns, of one pixel across and one down.
    moves: mat2x2<f32>,
}

// `steps` is what those two pixels add to `direction`.
fn map_place(direction: vec3<f32>, steps: mat2x3<f32>) -> MapPlace {
    let up = normalize(direction);
    let east = normalize(vec3(-up.y, up.x + 1e-9, 0.0));
    let at = vec2(0.5 + atan2(up.y, up.x + 1e-9) / (2.0 * PI), atan2(length(up.xy), up.z) / PI);
    return MapPlace(at, up, east, transpose(mat2x3(east, cross(east, up))) * steps * (1.0 / PI));
}

// The bake blurs each row to the height of a texel, so the level is chosen by arcs, and not by longitudes.
fn read_globe(map: texture_2d<f32>, place: MapPlace) -> vec4<f32> {
    // The sampler wraps in both directions, so keep a texel of the level that it reads clear of the poles.
    let arc = max(length(place.moves[0]), length(place.moves[1]));
    let margin = clamp(arc, 0.5 / f32(textureDimensions(map).y), 0.01);
    let at = vec2(place.at.x, clamp(place.at.y, margin, 1.0 - margin));
    return textureSampleGrad(map, wrapped, at, place.moves[0] * vec2(0.5, 1.0), place.moves[1] * vec2(0.5, 1.0));
}

// Slopes and shade about 0. The tile fades out where it is so small on screen that its repeats would show.
fn read_tile(at: vec2<f32>, moves: mat2x2<f32>) -> vec3<f32> {
    let shown = 1.0 - smoothstep(0.008, 0.03, min(length(moves[0]), length(moves[1])));
    return (textureSampleGrad(detail_map, wrapped, at, moves[0], moves[1]).xyz - 0.5) * shown;
}

// The tile, `repeats` times from pole to pole, with its slopes to the east and the north. Beyond the latitude whose
// sine is `seam` it lies on a stereographic chart, which does not pinch.
fn read_detail(place: MapPlace, repeats: f32, seam: f32) -> vec3<f32> {
    let past_seam = abs(place.up.z) - seam;
    let is_polar = past_seam > 0.0;
    let scale = 2.0 / (1.0 + abs(place.up.z));
    let at = select(place.at * vec2(2.0, 1.0), place.up.xy * (scale / PI), is_polar);
    // East and south on the chart.
    let east = select(vec2(1.0, 0.0), place.east.xy, is_polar);
    let south = select(vec2(0.0, 1.0), vec2(place.east.y, -place.east.x) * sign(place.up.z), is_polar);
    let stretch = select(vec2(inverseSqrt(max(1.0 - place.up.z * place.up.z, 0.1)), 1.0), vec2(scale), is_polar) * repeats;
    let tile = read_tile(at * repeats, mat2x2(east * stretch.x, south * stretch.y) * place.moves);
    let uphill = vec2(tile.x, -tile.y);
    // Slopes are too fine to show the seam. The shade is broad, so it fades toward it.
    return vec3(dot(uphill, east), -dot(uphill, south), tile.z * saturate(abs(past_seam) * repeats * 3.0));
}
