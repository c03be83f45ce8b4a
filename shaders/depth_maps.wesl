// Meshes as a star or a lamp sees them.

import package::common::instance::instance;
import package::common::lamps::LAMP_NEAR;
import package::common::lighting::{lighting, star_axes};

// The instance is the star.
@vertex
fn from_star(@location(0) position: vec3<f32>, @builtin(instance_index) star: u32) -> @builtin(position) vec4<f32> {
    let at = instance.world_from_local * position * star_axes(star) / instance.eye.w;
    return vec4(at.xy, 0.5 + 0.499 * at.z, 1.0);
}

@vertex
fn from_lamp(@location(0) position: vec3<f32>) -> @builtin(position) vec4<f32> {
    let at = lighting.lamps[0].beam_from_position * vec4(instance.world_from_local * position, 1.0);
    return vec4(at.xy, LAMP_NEAR, at.z);
}
