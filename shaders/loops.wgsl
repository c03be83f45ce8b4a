
// The per-pixel baselines. They take casters for spheres and stars for even discs, and multiply the shadows.
// Up to four casters of one star are UNROLLED and read from the uniform, which is much faster on some adapters.

const ATLAS = 1u;
const FLAT_ATLAS = 2u;
const OVERLAP = 3u;
const LINEAR = 4u;

// Abramowitz & Stegun 4.4.45, which is cheaper than the built-in.
fn quick_acos(x: vec2<f32>) -> vec2<f32> {
    let a = min(abs(x), vec2(1.0));
    let angle = sqrt(1.0 - a) * (1.5707288 + a * (-0.2121144 + a * (0.0742610 - 0.0187293 * a)));
    return select(angle, PI - angle, x < vec2(0.0));
}

// The exact overlap of two discs. A caster is its centre and its radius.
fn overlap(caster: vec4<f32>, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> f32 {
    let offset = caster.xyz - position;
    let ahead = dot(offset, toward);
    let aside = offset - toward * ahead;
    let aside2 = dot(aside, aside);
    let star = ahead * star_sin;
    if ahead <= 0.0 || aside2 >= (caster.w + star) * (caster.w + star) {
        return 1.0;
    }
    // In radii of the star.
    let k = caster.w / star;
    let s = max(sqrt(aside2) / star, 1e-4);
    let spare = (s - k) * (s + k);
    let angles = quick_acos(vec2(spare + 1.0, s * s + k * k - 1.0) / (2.0 * s * vec2(1.0, k)));
    let kite = sqrt(max(4.0 * s * s - (spare + 1.0) * (spare + 1.0), 0.0));
    return saturate(1.0 - (angles.x + k * k * angles.y - 0.5 * kite) / PI);
}

// Casters count from the eye, so that all draws can share one list.
fn overlap_loop(run: vec2<u32>, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> f32 {
    let from_eye = position + draw.origin.xyz;
    var light = 1.0;
    if UNROLLED == 0u {
        for (var index = run.x; index < run.y; index++) {
            light *= overlap(data[index], from_eye, toward, star_sin);
        }
    }
    if UNROLLED > 0u { light *= overlap(draw.casters[0], from_eye, toward, star_sin); }
    if UNROLLED > 1u { light *= overlap(draw.casters[1], from_eye, toward, star_sin); }
    if UNROLLED > 2u { light *= overlap(draw.casters[2], from_eye, toward, star_sin); }
    if UNROLLED > 3u { light *= overlap(draw.casters[3], from_eye, toward, star_sin); }
    return light;
}

// A ramp from the core to the rim. A caster is two planes through its axis, scaled to the rim, then the ramp.
fn linear(u: vec4<f32>, v: vec4<f32>, ramp: vec4<f32>, position: vec3<f32>) -> f32 {
    let away = length(vec2(dot(u, vec4(position, 1.0)), dot(v, vec4(position, 1.0))));
    return clamp(ramp.x + ramp.y * away, ramp.z, 1.0);
}

fn linear_loop(run: vec2<u32>, position: vec3<f32>) -> f32 {
    var light = 1.0;
    if UNROLLED == 0u {
        for (var index = run.x; index < run.y; index += 3u) {
            light *= linear(data[index], data[index + 1u], data[index + 2u], position);
        }
    }
    if UNROLLED > 0u { light *= linear(draw.casters[0], draw.casters[1], draw.casters[2], position); }
    if UNROLLED > 1u { light *= linear(draw.casters[3], draw.casters[4], draw.casters[5], position); }
    if UNROLLED > 2u { light *= linear(draw.casters[6], draw.casters[7], draw.casters[8], position); }
    if UNROLLED > 3u { light *= linear(draw.casters[9], draw.casters[10], draw.casters[11], position); }
    return light;
}
