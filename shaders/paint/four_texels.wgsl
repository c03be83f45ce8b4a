
// What the painters share whose threads paint 2×2 texels, as the lanes of a vec4. They find red and green only.

// Two chords from `first` on, and their images in the disc's other half. Those share most of their registers.
fn mirrored_chords(first: u32, count: u32, darkening: f32) -> Chords {
    let half = chords_from(first, count, darkening);
    return Chords(vec4(half.y.xy, -half.y.xy), half.half_width.xyxy, half.bulge.xyxy, half.rounding.xyyx);
}

// The hidden cells of four chords, each for the four points.
struct HiddenCells {
    first: vec4<u32>,
    second: vec4<u32>,
    third: vec4<u32>,
    fourth: vec4<u32>,
}

// The red and green flux that reaches each point, and that which would without the casters. Each word has the red in
// its low 16 bits and the green in its high, which spares the registers that a GPU needs for eight waves.
struct Flux {
    arrived: vec4<u32>,
    total: u32,
}

// What each cell of four chords adds to a word of `Flux`, and what an inner one adds beside that.
struct CellFlux {
    all: vec4<u32>,
    inner: vec4<u32>,
}

fn flux_of(cells: vec4<u32>, each: CellFlux) -> vec4<u32> {
    return countOneBits(cells) * each.all + countOneBits(cells & vec4(INNER_CELLS)) * each.inner;
}

fn flux_of_chord(cells: vec4<u32>, each: CellFlux, chord: u32) -> vec4<u32> {
    return flux_of(cells, CellFlux(vec4(each.all[chord]), vec4(each.inner[chord])));
}

// `count` is the number of all chords, and `sky` has the cells that count. `darkening` is the u of the linear law, in
// red and in green.
fn add_flux(before: Flux, chords: Chords, count: u32, sky: vec4<u32>, hidden: HiddenCells, darkening: vec2<f32>) -> Flux {
    // The mean flux of a chord is π/4 (1 - u/3), so a whole disc comes to nearly 2¹⁶.
    let scales = 2500.0 / (f32(count) * (1.0 - darkening / 3.0));
    let dimmed = chords.half_width * (1.0 - PI / 4.0 * chords.half_width);
    let red = (chords.half_width - darkening.r * dimmed) * scales.r;
    let green = (chords.half_width - darkening.g * dimmed) * scales.g;
    // Each chord rounds otherwise, so that their errors cancel.
    let rounding = chords.rounding - 15.5;
    let inward = floor(2.0 * red * inward_share(chords, darkening.r) + rounding);
    let outer = vec4<u32>(red - 0.5 * inward + rounding) | (vec4<u32>(green + rounding) << vec4(16u));
    let each = CellFlux(outer, bitcast<vec4<u32>>(vec4<i32>(inward)));
    let arrived = flux_of_chord(vec4(sky.x) & ~hidden.first, each, 0u) + flux_of_chord(vec4(sky.y) & ~hidden.second, each, 1u)
        + flux_of_chord(vec4(sky.z) & ~hidden.third, each, 2u) + flux_of_chord(vec4(sky.w) & ~hidden.fourth, each, 3u);
    return Flux(before.arrived + arrived, before.total + dot(vec4(1u), flux_of(sky, each)));
}

// The red and the green light at each point, each in 16 bits. It is full where no cell counts.
fn light_of(flux: Flux) -> vec4<u32> {
    let total = vec2<f32>(vec2(flux.total & 0xffffu, flux.total >> 16u));
    let red = vec4<u32>(saturate(vec4<f32>(flux.arrived & vec4(0xffffu)) / total.r) * 65535.0 + 0.5);
    let green = vec4<u32>(saturate(vec4<f32>(flux.arrived >> vec4(16u)) / total.g) * 65535.0 + 0.5);
    return select(ALL, red | (green << vec4(16u)), all(total > vec2(0.0)));
}

// The first three channels of four texels, from that light at their two points.
fn channels_of(near: vec4<u32>, far: vec4<u32>) -> mat3x4<f32> {
    let red = 0.5 * vec4<f32>((near & vec4(0xffffu)) + (far & vec4(0xffffu)));
    return mat3x4(vec4<f32>(near >> vec4(16u)), vec4<f32>(far >> vec4(16u)), red) * (SCALE / 65535.0);
}
