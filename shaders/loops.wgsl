
// The per-pixel baselines. They take casters for spheres and stars for even discs, and multiply the shadows.

const ATLAS = 1u;
const OVERLAP = 2u;
const LINEAR = 3u;

// Abramowitz & Stegun 4.4.45, which is cheaper than the built-in.
fn quick_acos(x: vec2<f32>) -> vec2<f32> {
    let a = min(abs(x), vec2(1.0));
    let angle = sqrt(1.0 - a) * (1.5707288 + a * (-0.2121144 + a * (0.0742610 - 0.0187293 * a)));
    return select(angle, PI - angle, x < vec2(0.0));
}

// The exact overlap of two discs. A caster is its centre, from the eye, and its radius.
fn overlap_loop(run: vec2<u32>, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> f32 {
    var light = 1.0;
    for (var index = run.x; index < run.y; index++) {
        let caster = data[index];
        let offset = caster.xyz - position;
        let ahead = dot(offset, toward);
        let aside = offset - toward * ahead;
        let aside2 = dot(aside, aside);
        let star = ahead * star_sin;
        if ahead > 0.0 && aside2 < (caster.w + star) * (caster.w + star) {
            // In radii of the star.
            let k = caster.w / star;
            let s = max(sqrt(aside2) / star, 1e-4);
            let spare = (s - k) * (s + k);
            let angles = quick_acos(vec2(spare + 1.0, s * s + k * k - 1.0) / (2.0 * s * vec2(1.0, k)));
            let kite = sqrt(max(4.0 * s * s - (spare + 1.0) * (spare + 1.0), 0.0));
            light *= saturate(1.0 - (angles.x + k * k * angles.y - 0.5 * kite) / PI);
        }
    }
    return light;
}

// A ramp from the core to the rim. A caster is two planes through its axis, scaled to the rim, then the ramp.
fn linear_loop(run: vec2<u32>, position: vec3<f32>) -> f32 {
    var light = 1.0;
    for (var index = run.x; index < run.y; index += 3u) {
        let ramp = data[index + 2u];
        let away = length(vec2(dot(data[index], vec4(position, 1.0)), dot(data[index + 1u], vec4(position, 1.0))));
        light *= clamp(ramp.x + ramp.y * away, ramp.z, 1.0);
    }
    return light;
}
