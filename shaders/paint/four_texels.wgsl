
// What the painters share whose threads paint 2×2 texels, as the lanes of a vec4. They find red and green only.

fn along_chords(tile: Tile, place: vec2<f32>) -> vec2<f32> {
    let direction = tile.chord_direction;
    return vec2(dot(place, direction), place.y * direction.x - place.x * direction.y);
}

// The hidden cells of four chords, each for the four points.
struct HiddenCells {
    first: vec4<u32>,
    second: vec4<u32>,
    third: vec4<u32>,
    fourth: vec4<u32>,
}

// The flux of some cells in red and in green, from the weights of a red cell, an inner red one and a green one.
fn flux_of(cells: vec4<u32>, weights: mat3x4<f32>) -> mat2x4<f32> {
    let count = vec4<f32>(countOneBits(cells));
    let inner = vec4<f32>(countOneBits(cells & vec4(INNER_CELLS)));
    return mat2x4(count * weights[0] + inner * weights[1], count * weights[2]);
}

fn flux_of_chord(cells: vec4<u32>, weights: vec3<f32>) -> mat2x4<f32> {
    return flux_of(cells, mat3x4(vec4(weights.x), vec4(weights.y), vec4(weights.z)));
}

// The red and green flux that reaches each point, and that which would without the casters.
struct Flux {
    arrived: mat2x4<f32>,
    total: vec2<f32>,
}

// `sky` has the cells of each chord that count.
fn add_flux(before: Flux, job: Job, chords: Chords, sky: vec4<u32>, hidden: HiddenCells, darkening: vec3<f32>) -> Flux {
    let whole = chord_flux(job, chords.half_width);
    let inward = inward_share(chords, darkening.r);
    let weights = mat3x4(whole[0] * (1.0 - inward), whole[0] * 2.0 * inward, whole[1]);
    let by_chord = transpose(weights);
    let arrived = flux_of_chord(vec4(sky.x) & ~hidden.first, by_chord[0])
        + flux_of_chord(vec4(sky.y) & ~hidden.second, by_chord[1])
        + flux_of_chord(vec4(sky.z) & ~hidden.third, by_chord[2])
        + flux_of_chord(vec4(sky.w) & ~hidden.fourth, by_chord[3]);
    return Flux(before.arrived + arrived, before.total + vec4(1.0) * flux_of(sky, weights));
}

// `texel` is the first of the four. Each column of `channels` is one channel of them all.
fn store_four(job: Job, texel: Texel, channels: mat4x4<f32>) {
    let values = transpose(channels);
    if texel.exists {
        textureStore(atlas, texel.at, job.layer, values[0]);
        textureStore(atlas, texel.at + vec2(1u, 0u), job.layer, values[1]);
        textureStore(atlas, texel.at + vec2(0u, 1u), job.layer, values[2]);
        textureStore(atlas, texel.at + vec2(1u, 1u), job.layer, values[3]);
    }
}
