// One matrix and one sample. SHADOW_OPTION is 1 for a receiver without depth.

import package::common::view::{clamped, shadow_texture};
import package::lookup::{AntumbraReceiver, antumbra_light, antumbra_light_flat, antumbra_texels_between};
import package::variant::SHADOW_OPTION;

const THINNED = true;

@group(1) @binding(1) var<uniform> receiver: AntumbraReceiver;

fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    if SHADOW_OPTION == 1u {
        return antumbra_light_flat(shadow_texture, clamped, receiver.stars[star], position);
    }
    return antumbra_light(shadow_texture, clamped, receiver.stars[star], position);
}

// Steps that lie within two texels of the slice share its samples.
fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return antumbra_texels_between(shadow_texture, receiver.stars[star], start, end) / 2.0;
}
