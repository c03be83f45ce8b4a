// `loop-linear`.

import package::common::casters::casters;
import package::common::view::data;
import package::variant::SHADOW_OPTION;

// A ramp from the core to the rim. A caster is two planes through its axis, scaled to the rim, then the ramp.
fn linear(u: vec4<f32>, v: vec4<f32>, ramp: vec4<f32>, position: vec3<f32>) -> f32 {
    let away = length(vec2(dot(u, vec4(position, 1.0)), dot(v, vec4(position, 1.0))));
    return clamp(ramp.x + ramp.y * away, ramp.z, 1.0);
}

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    let run = casters.runs[star];
    var light = 1.0;
    if SHADOW_OPTION == 0u {
        for (var index = run.x; index < run.y; index += 3u) {
            light *= linear(data[index], data[index + 1u], data[index + 2u], position);
        }
    }
    if SHADOW_OPTION > 0u { light *= linear(casters.unrolled[0], casters.unrolled[1], casters.unrolled[2], position); }
    if SHADOW_OPTION > 1u { light *= linear(casters.unrolled[3], casters.unrolled[4], casters.unrolled[5], position); }
    if SHADOW_OPTION > 2u { light *= linear(casters.unrolled[6], casters.unrolled[7], casters.unrolled[8], position); }
    if SHADOW_OPTION > 3u { light *= linear(casters.unrolled[9], casters.unrolled[10], casters.unrolled[11], position); }
    return vec3(light);
}

const THINNED = false;

fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return 0.0;
}
