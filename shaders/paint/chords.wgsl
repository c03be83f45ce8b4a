
// Any casters at once: the union of what they hide along chords of the star's disc.
//
// The disc is cut into 64 bands. Each is sampled along four quarter chords, side by side and at four different
// heights, which are the lanes of a vec4. A quarter has 32 cells of equal flux: the bits of a word. A caster sets
// the bits that it hides, so what two of them hide counts once.

const BANDS = 64u;
const ALL = vec4(0xffffffffu);

// The bands are worked through in blocks, which keeps this array to 32 words: a GPU spills larger ones to memory.
// Once a block's solid casters are in, rings use it too, for the bits of each quarter's light as an f32.
const BLOCK = BANDS / 8u;
var<private> hidden: array<vec4<u32>, BLOCK>;

struct Band {
    y: vec4<f32>,
    half_width: vec4<f32>,
    // The share of the chord's flux that is in proportion to mu, by the linear law nearest to the star's.
    bulge: vec4<f32>,
}

// The u of I = 1 - u(1 - mu) that has the same ratio of centre to mean.
fn linear_darkening(job: Job) -> vec3<f32> {
    let centre = (job.law[0] + job.law[1] + job.law[2] + job.law[3] + job.law[4] + job.law[5]).rgb;
    return saturate(3.0 - 3.0 / centre);
}

fn chord_bulge(half_width: vec4<f32>, darkening: f32) -> vec4<f32> {
    let curved = darkening * PI / 4.0 * half_width;
    return curved / (1.0 - darkening + curved);
}

fn band_at(index: u32, darkening: f32) -> Band {
    let y = (f32(index) + vec4(0.375, 0.875, 0.125, 0.625)) * (2.0 / f32(BANDS)) - 1.0;
    let half_width = sqrt(1.0 - y * y);
    return Band(y, half_width, chord_bulge(half_width, darkening));
}

// The cells to the right of x. The flux up to t along a chord is t plus a share of
// (2/π)(t√(1 - t²) + asin t) - t, for which the polynomial stands in.
fn cells_past(band: Band, x: vec4<f32>) -> vec4<u32> {
    let t = clamp(x / band.half_width, vec4(-1.0), vec4(1.0));
    let t2 = t * t;
    let flux = t + band.bulge * t * (1.0 - t2) * (0.277 + t2 * (0.02 + 0.11 * t2));
    let cell = flux * 64.0 + vec4(64.5, 32.5, 0.5, -31.5);
    return select(ALL << vec4<u32>(clamp(cell, vec4(0.0), vec4(31.0))), vec4(0u), cell >= vec4(32.0));
}

// The first band at or above y.x, and the first that is wholly above y.y.
fn bands_between(y: vec2<f32>) -> vec2<u32> {
    return vec2<u32>(clamp((y + 1.0) * f32(BANDS / 2u) + vec2(0.0, 1.0), vec2(0.0), vec2(f32(BANDS))));
}

fn open_share(cells: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(countOneBits(~cells)) / 32.0;
}

// The flux from a block's cells that are not hidden, each dimmed by the rings before it, and that from all of them.
// It leaves the array clear. `holds_shares` says that rings have turned its bits into shares of light.
fn sum_bands(job: Job, first: u32, darkening: vec3<f32>, holds_shares: bool) -> mat2x3<f32> {
    var arrived = vec3(0.0);
    var total = vec3(0.0);
    // A chord's flux is the sum of law[k] · half_width^(k + 1) · ∫(1 - t²)^(k/2) dt.
    let a0 = job.law[0].rgb * 2.0;
    let a1 = job.law[1].rgb * (PI / 2.0);
    let a2 = job.law[2].rgb * (4.0 / 3.0);
    let a3 = job.law[3].rgb * (3.0 * PI / 8.0);
    let a4 = job.law[4].rgb * (16.0 / 15.0);
    let a5 = job.law[5].rgb * (5.0 * PI / 16.0);
    for (var index = 0u; index < BLOCK; index++) {
        let band = band_at(first + index, darkening.g);
        let word = hidden[index];
        hidden[index] = vec4(0u);
        let open = select(open_share(word), bitcast<vec4<f32>>(word), holds_shares);
        let c = band.half_width;
        // The quarters have equal flux in green. A colour that darkens more has more of its flux in the inner two.
        let inward = vec4(-0.21, 0.21, 0.21, -0.21);
        let red = c * (a0.r + c * (a1.r + c * (a2.r + c * (a3.r + c * (a4.r + c * a5.r)))))
            * (1.0 + inward * (chord_bulge(c, darkening.r) - band.bulge));
        let green = c * (a0.g + c * (a1.g + c * (a2.g + c * (a3.g + c * (a4.g + c * a5.g)))));
        let blue = c * (a0.b + c * (a1.b + c * (a2.b + c * (a3.b + c * (a4.b + c * a5.b)))))
            * (1.0 + inward * (chord_bulge(c, darkening.b) - band.bulge));
        let flux = mat3x4(red, green, blue);
        arrived += open * flux;
        total += vec4(1.0) * flux;
    }
    return mat2x3(arrived, total);
}
