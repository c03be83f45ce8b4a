// Rays against a globe, in a space where it is the unit sphere and the eye is on the -Z axis.
// With the eye's distance² - 1 from f64, one formula keeps its digits from 1 m up and from 40 au away.

import package::common::instance::instance;

// A quarter of the discriminant for the shell whose distance² - radius² is `power`.
fn discriminant(ray: vec3<f32>, power: f32, radius2: f32) -> f32 {
    return radius2 * ray.z * ray.z - power * dot(ray.xy, ray.xy);
}

struct Hit {
    along: f32,
    point: vec3<f32>,
    position: vec3<f32>,
}

fn hit_shell(ray: vec3<f32>, power: f32, square: f32) -> Hit {
    let root = sqrt(max(square, 0.0));
    let along = power / (instance.eye_distance * ray.z + root);
    let point = vec3(along * ray.xy, -(instance.eye_distance * dot(ray.xy, ray.xy) + ray.z * root) / dot(ray, ray));
    return Hit(along, point, instance.world_from_local * vec3(point.xy, select(point.z, along * ray.z, instance.origin_at_eye > 0.0)));
}

// The share of the pixel that lies inside the limb.
fn limb_coverage(ray: vec3<f32>, square: f32) -> f32 {
    let slope = vec3(-instance.eye_power * ray.xy, ray.z) * instance.projection;
    return select(0.0, saturate(0.5 + 0.5 * square * inverseSqrt(dot(slope.xy, slope.xy) + 1e-36)), ray.z > 0.0);
}

// What a step of one pixel across and one down covers on level ground at the hit. On a terrain the neighbours cannot
// tell that: they may lie beyond a ridge.
fn pixel_steps(ray: vec3<f32>, hit: Hit) -> mat2x3<f32> {
    let slant = ray / min(dot(ray, hit.point), -0.004 * length(ray));
    let dx = dpdx(ray);
    let dy = dpdy(ray);
    return mat2x3(dx - slant * dot(dx, hit.point), dy - slant * dot(dy, hit.point)) * hit.along;
}
