
// Dust: a tile's last casters may be layers of points. A layer's `items` are each point's centre and area.
//
// Within a layer the overlaps are already taken out, so what its points hide adds up. Each layer is dimmed by those
// before it, zone by zone of a 4×4 grid on the star's disc, since a swarm may crowd into one part of that.
// Dust before a solid caster hides nothing more, which a second grid tells.

// The disc's area over that of each zone's part of it.
const OUTER_ZONES = vec4(39.87, 13.76, 13.76, 39.87);
const INNER_ZONES = vec4(13.76, 12.57, 12.57, 13.76);

fn without_dust(run: Run) -> Run {
    var solid = run;
    while solid.count > 0u && casters[indices[end_of(solid) - 1u]].kind == KIND_DUST {
        solid.count--;
    }
    return solid;
}

// 1 for the row or column of zones that holds a place from -1 to 1.
fn zone(place: f32) -> vec4<f32> {
    return vec4<f32>(vec4(clamp(floor(2.0 * place), -2.0, 1.0)) == vec4(-2.0, -1.0, 0.0, 1.0));
}

// How much of the star's disc solid casters hide, in 8×8 cells. A tile with dust has 16 passes, and each two have a
// word, with four bits for each eighth of their flux.
struct SolidCover {
    lower: vec4<u32>,
    upper: vec4<u32>,
}

// In each four bits, how many of those four cells are hidden. The last cell counts twice.
fn cells_in_eighths(hidden: vec4<u32>) -> vec4<u32> {
    let cells = (hidden & vec4(CELLS)) | ((hidden << vec4(1u)) & vec4(~CELLS));
    let pairs = cells - ((cells >> vec4(1u)) & vec4(0x55555555u));
    return (pairs & vec4(0x33333333u)) + ((pairs >> vec4(2u)) & vec4(0x33333333u));
}

// Adds the pass with this number. The two passes of a word count up to 7 and up to 8.
fn add_solid_pass(cover: SolidCover, hidden: vec4<u32>, number: u32) -> SolidCover {
    let counts = cells_in_eighths(hidden);
    let sums = vec2(dot(vec4(1u), counts & vec4(0x0f0f0f0fu)), dot(vec4(1u), (counts >> vec4(4u)) & vec4(0x0f0f0f0fu)));
    let halves = (sums >> vec2(1u)) & vec2(0x0f0f0f0fu);
    let word = halves.x | (halves.y << 4u);
    if number % 2u == 1u {
        return SolidCover(cover.lower, vec4(cover.upper.xyz, cover.upper.w + word));
    }
    return SolidCover(vec4(cover.lower.yzw, cover.upper.x), vec4(cover.upper.yzw, word - ((word >> 3u) & 0x11111111u)));
}

// The share of the cell at a place on the disc that they leave open.
fn left_open(cover: SolidCover, at: vec2<f32>) -> f32 {
    let row = u32(clamp(4.0 + 4.0 * at.y, 0.0, 7.0));
    let four = select(cover.lower, cover.upper, row >= 4u);
    let two = select(four.xy, four.zw, (row & 2u) != 0u);
    let t = clamp(at.x * inverseSqrt(max(1.0 - at.y * at.y, 1e-4)), -1.0, 1.0);
    // See `cells_past`. This is the bulge of a middling chord of the Sun.
    let column = u32(min(4.0 + 4.0 * t * (1.0 + 0.15 * (1.0 - t * t)), 7.0));
    return 1.0 - f32((select(two.x, two.y, (row & 1u) != 0u) >> (4u * column)) & 15u) / 15.0;
}

// The share of the star's light that a run of layers hides, beside what solid casters do.
fn hidden_by_dust(job: Job, disc: StarDisc, layers: Run, cover: SolidCover) -> vec3<f32> {
    let axes = mat3x3(disc.u / disc.tangent, disc.v / disc.tangent, disc.w * disc.tangent);
    var open = mat4x4(vec4(1.0), vec4(1.0), vec4(1.0), vec4(1.0));
    // What is hidden, weighed by the even and the odd powers of mu.
    var even = vec3(0.0);
    var odd = vec3(0.0);
    for (var slot = layers.first; slot < end_of(layers); slot++) {
        let layer = casters[indices[slot]];
        // A point is spread over its cell, which softens the star's rim and widens its disc a little.
        let cell = layer.cell_width;
        var taken = mat4x4<f32>();
        for (var index = layer.items.first; index < end_of(layer.items); index++) {
            let point = data[index];
            let seen = (point.xyz - disc.point) * axes;
            let radius = max(seen.z, 1e-3 * cell);
            let at = seen.xy / radius;
            let inside = saturate(0.5 + (seen.z - length(seen.xy)) / cell);
            let share = inside * point.w / (PI * (radius * radius + cell * cell / 12.0));
            let column = zone(at.x);
            let row = zone(at.y) * share;
            taken += mat4x4(row * column.x, row * column.y, row * column.z, row * column.w);
            // With this floor, the soft rim gains as much flux outside the disc as it loses inside.
            let mu2 = saturate(max(1.0 - dot(at, at), 0.21 * cell / radius));
            let powers = vec3(1.0, mu2, mu2 * mu2) * (dot(row, open * column) * left_open(cover, at));
            even += powers;
            odd += powers * sqrt(mu2);
        }
        open = mat4x4(
            open[0] * saturate(1.0 - taken[0] * OUTER_ZONES), open[1] * saturate(1.0 - taken[1] * INNER_ZONES),
            open[2] * saturate(1.0 - taken[2] * INNER_ZONES), open[3] * saturate(1.0 - taken[3] * OUTER_ZONES),
        );
    }
    let limb_darkening = job.limb_darkening;
    let hidden_even = mat3x3(limb_darkening[0].rgb, limb_darkening[2].rgb, limb_darkening[4].rgb) * even;
    let hidden_odd = mat3x3(limb_darkening[1].rgb, limb_darkening[3].rgb, limb_darkening[5].rgb) * odd;
    return saturate(hidden_even + hidden_odd);
}
