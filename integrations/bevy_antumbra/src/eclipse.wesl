// The module `bevy_antumbra::eclipse`. Only fragment shaders may call it.

@if(ECLIPSES) import bevy_antumbra::lookup;

// The share of the first star's light that reaches a point of this instance's mesh.
fn eclipse_light(instance: u32, position: vec3<f32>) -> vec3<f32> {
    return eclipse_light_of(0u, instance, position);
}

// Stars are numbered as they stand in `Eclipses::bodies`.
fn eclipse_light_of(star: u32, instance: u32, position: vec3<f32>) -> vec3<f32> {
    var light = vec3(1.0);
    @if(ECLIPSES) {
        lookup::enter(instance);
        light = lookup::light_at(star, position);
    }
    return light;
}

// What globes and rings reflect onto a surface there, as a share of the first star's face-on light.
fn eclipse_shine(instance: u32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    var light = vec3(0.0);
    @if(ECLIPSES) {
        lookup::enter(instance);
        light = lookup::shine_at(0u, position, normal);
    }
    return light;
}
