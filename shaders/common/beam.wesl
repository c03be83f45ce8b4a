// Starlight at a position, through whichever module stands for `shadow`.

import package::common::lighting::lighting;
import package::shadow::shadow_light;

// One star at one position.
struct Beam {
    toward: vec3<f32>,
    // Its light there if nothing is in the way, and the share of that which arrives.
    full: vec3<f32>,
    light: vec3<f32>,
    // Of its angular radius.
    star_sin: f32,
}

fn open_beam(star: u32, position: vec3<f32>) -> Beam {
    let offset = lighting.stars[star].xyz - position * lighting.stars[star].w;
    let nearness = inverseSqrt(dot(offset, offset));
    let starlight = lighting.starlight[star];
    return Beam(offset * nearness, starlight.rgb * (nearness * nearness), vec3(1.0), starlight.w * nearness);
}

// Planet, ring and air get their shadow here.
fn star_beam(star: u32, position: vec3<f32>) -> Beam {
    var beam = open_beam(star, position);
    beam.light = shadow_light(star, position, beam.toward, beam.star_sin);
    return beam;
}

// For `--aov light`: a beam's light times its weight, and the weight. The stars are white there.
fn weighed(beam: Beam) -> vec4<f32> {
    return vec4(beam.light, 1.0) * beam.full.g;
}

fn light_only(sum: vec4<f32>) -> vec4<f32> {
    return vec4(sum.rgb / max(sum.a, 1e-30), 1.0);
}
