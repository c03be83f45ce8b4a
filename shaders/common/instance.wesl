// Group 3 of the scene pass: where a globe or its rings stand. Meshes have `Placing`.

struct Instance {
    // Globes and rings: from (pixel, 1), counted from the quad's corner, to a ray. 
    projection: mat3x3<f32>,
    world_from_local: mat3x3<f32>,
    normal_from_local: mat3x3<f32>,
    map_from_local: mat3x3<f32>,
    quad: vec4<f32>,
    // Globes: the eye's distance in radii, its square less 1, km per radius, and 1 if the origin is the eye.
    // Rings: the eye in their axes. 
    eye: vec4<f32>,
}

@group(3) @binding(0) var<uniform> instance: Instance;

fn pixel_ray(pixel: vec4<f32>) -> vec3<f32> {
    return instance.projection * vec3(pixel.xy - instance.quad.xy, 1.0);
}
