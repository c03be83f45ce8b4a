// `loop-all` and `loop-culled`: the overlap of even discs.

import package::common::casters::casters;
import package::common::lighting::lighting;
import package::common::view::{PI, data};
import package::variant::SHADOW_OPTION;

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
fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    let run = casters.runs[star];
    let from_eye = position + lighting.origin.xyz;
    var light = 1.0;
    if SHADOW_OPTION == 0u {
        for (var index = run.x; index < run.y; index++) {
            light *= overlap(data[index], from_eye, toward, star_sin);
        }
    }
    if SHADOW_OPTION > 0u { light *= overlap(casters.unrolled[0], from_eye, toward, star_sin); }
    if SHADOW_OPTION > 1u { light *= overlap(casters.unrolled[1], from_eye, toward, star_sin); }
    if SHADOW_OPTION > 2u { light *= overlap(casters.unrolled[2], from_eye, toward, star_sin); }
    if SHADOW_OPTION > 3u { light *= overlap(casters.unrolled[3], from_eye, toward, star_sin); }
    return vec3(light);
}

const THINNED = false;

fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return 0.0;
}
