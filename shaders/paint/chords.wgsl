
// Any casters at once: the union of what they hide along chords of the star's disc.
//
// The disc is cut into 64 rows. Each is sampled along four short chords, side by side and at four different
// heights, which are the lanes of a vec4. The 32 bits of a word stand for equal shares of a chord's flux. A caster sets
// the bits that it hides, so what two of them hide counts once.

const CHORD_ROWS = 64u;
const ALL = vec4(0xffffffffu);

// The rows are worked through in blocks, which keeps this array to 32 words: a GPU spills larger ones to memory.
// For the same reason rings have no array of their own. Once a block's opaque casters are in, `dim_block` turns each
// word into its chord's share of light, as the bits of an f32.
const BLOCK = CHORD_ROWS / 8u;
var<private> hidden: array<vec4<u32>, BLOCK>;

struct ChordRow {
    y: vec4<f32>,
    half_width: vec4<f32>,
    // The share of the chord's flux that is in proportion to mu, by the linear law nearest to the star's.
    bulge: vec4<f32>,
}

// The u of I = 1 - u(1 - mu) that has the same ratio of centre to mean.
fn linear_darkening(job: Job) -> vec3<f32> {
    let centre = (job.limb_darkening[0] + job.limb_darkening[1] + job.limb_darkening[2] + job.limb_darkening[3] + job.limb_darkening[4] + job.limb_darkening[5]).rgb;
    return saturate(3.0 - 3.0 / centre);
}

fn chord_bulge(half_width: vec4<f32>, darkening: f32) -> vec4<f32> {
    let curved = darkening * PI / 4.0 * half_width;
    return curved / (1.0 - darkening + curved);
}

fn chord_row_at(index: u32, darkening: f32) -> ChordRow {
    let y = (f32(index) + vec4(0.375, 0.875, 0.125, 0.625)) * (2.0 / f32(CHORD_ROWS)) - 1.0;
    let half_width = sqrt(1.0 - y * y);
    return ChordRow(y, half_width, chord_bulge(half_width, darkening));
}

// The bits to the right of x. The flux up to t along a chord is t plus a share of
// (2/π)(t√(1 - t²) + asin t) - t, for which the polynomial stands in.
fn bits_past(chord_row: ChordRow, x: vec4<f32>) -> vec4<u32> {
    let t = clamp(x / chord_row.half_width, vec4(-1.0), vec4(1.0));
    let t2 = t * t;
    let flux = t + chord_row.bulge * t * (1.0 - t2) * (0.277 + t2 * (0.02 + 0.11 * t2));
    let bit = flux * 64.0 + vec4(64.5, 32.5, 0.5, -31.5);
    return select(ALL << vec4<u32>(clamp(bit, vec4(0.0), vec4(31.0))), vec4(0u), bit >= vec4(32.0));
}

// The first row at or above y.x, and the first that is wholly above y.y.
fn rows_between(y: vec2<f32>) -> vec2<u32> {
    return vec2<u32>(clamp((y + 1.0) * f32(CHORD_ROWS / 2u) + vec2(0.0, 1.0), vec2(0.0), vec2(f32(CHORD_ROWS))));
}

fn open_share(bits: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(countOneBits(~bits)) / 32.0;
}

// The red, green and blue flux of chords. It is the sum of law[k] · half_width^(k + 1) · ∫(1 - t²)^(k/2) dt.
fn chord_flux(job: Job, half_width: vec4<f32>) -> mat3x4<f32> {
    let a0 = job.limb_darkening[0].rgb * 2.0;
    let a1 = job.limb_darkening[1].rgb * (PI / 2.0);
    let a2 = job.limb_darkening[2].rgb * (4.0 / 3.0);
    let a3 = job.limb_darkening[3].rgb * (3.0 * PI / 8.0);
    let a4 = job.limb_darkening[4].rgb * (16.0 / 15.0);
    let a5 = job.limb_darkening[5].rgb * (5.0 * PI / 16.0);
    let c = half_width;
    return mat3x4(
        c * (a0.r + c * (a1.r + c * (a2.r + c * (a3.r + c * (a4.r + c * a5.r))))),
        c * (a0.g + c * (a1.g + c * (a2.g + c * (a3.g + c * (a4.g + c * a5.g))))),
        c * (a0.b + c * (a1.b + c * (a2.b + c * (a3.b + c * (a4.b + c * a5.b))))),
    );
}

// The flux from a block's bits that are not hidden, each dimmed by the rings before it, and that from all of them.
// It leaves the array clear. `holds_shares` says that rings have turned its bits into shares of light.
fn sum_rows(job: Job, first: u32, darkening: vec3<f32>, holds_shares: bool) -> mat2x3<f32> {
    var arrived = vec3(0.0);
    var total = vec3(0.0);
    for (var index = 0u; index < BLOCK; index++) {
        let chord_row = chord_row_at(first + index, darkening.g);
        let word = hidden[index];
        hidden[index] = vec4(0u);
        let open = select(open_share(word), bitcast<vec4<f32>>(word), holds_shares);
        var flux = chord_flux(job, chord_row.half_width);
        // The quarters have equal flux in green. A colour that darkens more has more of its flux in the inner two.
        let inward = vec4(-0.21, 0.21, 0.21, -0.21);
        flux[0] *= 1.0 + inward * (chord_bulge(chord_row.half_width, darkening.r) - chord_row.bulge);
        flux[2] *= 1.0 + inward * (chord_bulge(chord_row.half_width, darkening.b) - chord_row.bulge);
        arrived += open * flux;
        total += vec4(1.0) * flux;
    }
    return mat2x3(arrived, total);
}
