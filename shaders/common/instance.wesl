// Group 3 of the scene pass: where a globe or its rings stand. Meshes have `MeshInstance`.

struct Instance {
    // Globes and rings: from (pixel, 1), counted from the quad's corner, to a ray.
    projection: mat3x3<f32>,
    world_from_local: mat3x3<f32>,
    normal_from_local: mat3x3<f32>,
    map_from_local: mat3x3<f32>,
    quad: vec4<f32>,
    // For rings: the eye in their axes, in their outer radius.
    eye: vec3<f32>,
    km_per_unit: f32,
    // For a globe: the eye's distance in radii, and its square less 1, which keeps its digits near the ground.
    eye_distance: f32,
    eye_power: f32,
    // 1 if positions count from the eye, else 0.
    origin_at_eye: f32,
}

@group(3) @binding(0) var<uniform> instance: Instance;

fn pixel_ray(pixel: vec4<f32>) -> vec3<f32> {
    return instance.projection * vec3(pixel.xy - instance.quad.xy, 1.0);
}
