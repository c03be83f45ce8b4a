import bevy_pbr::render::{
    forward_io::VertexOutput,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
};

// ANTUMBRA

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var shadow_atlas: texture_2d_array<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(101) var shadow_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(102) var<uniform> receiver: AntumbraReceiver;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let surface = pbr_input_from_standard_material(in, is_front);
    let light = antumbra_light(shadow_atlas, shadow_sampler, receiver.stars[0], in.world_position.xyz);
    // The star is this scene's only light, so its share scales the whole result.
    return main_pass_post_lighting_processing(surface, apply_pbr_lighting(surface) * vec4(light, 1.0));
}
