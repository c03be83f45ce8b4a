
// The ready bind group. `Shadows::wgsl` puts in the host's group number.

@group(0) @binding(0) var antumbra_atlas: texture_2d_array<f32>;
@group(0) @binding(1) var antumbra_sampler: sampler;
@group(0) @binding(2) var<uniform> antumbra_receiver: AntumbraReceiver;

fn antumbra_shadow(star: u32, position: vec3<f32>) -> vec3<f32> {
    return antumbra_light(antumbra_atlas, antumbra_sampler, antumbra_receiver.stars[star], position);
}
