// Full light. It shows what a module that stands for `shadow` must declare.

// Whether steps through air may share their samples.
const THINNED = false;

// The share of a star's light that arrives. `toward` points at it, and `star_sin` is the sine of its radius.
fn shadow_light(star: u32, position: vec3<f32>, toward: vec3<f32>, star_sin: f32) -> vec3<f32> {
    return vec3(1.0);
}

// How many samples a straight path is worth.
fn samples_between(star: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    return 0.0;
}
