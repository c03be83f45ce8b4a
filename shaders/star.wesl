// A star's limb-darkened disc, and the corona that shows when it is covered.

import package::common::instance::{instance, pixel_ray};
import package::common::material::material;
import package::common::sphere::{discriminant, hit_shell, limb_coverage};
import package::common::view::{NEAR, Pixel, quad_corner, storable};
import package::variant::LIGHT_ONLY;

@vertex
fn quad(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return quad_corner(index);
}

@fragment
fn star(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let ray = pixel_ray(pixel);
    let square = discriminant(ray, instance.eye.y, 1.0);
    let coverage = limb_coverage(ray, square);
    let mu = sqrt(max(square, 0.0) / dot(ray, ray));
    let disc = mix(material.accent.rgb, material.colour.rgb, pow(mu, 0.8));

    // How close the ray passes, in radii, and Baumbach's law for the corona there, with streamers along the equator.
    let radius = max(instance.eye.x * length(ray.xy) / length(ray), 1.0);
    let around = instance.map_from_local * vec3(normalize(ray.xy + 1e-20), 0.0);
    let angle = atan2(around.z, around.x + around.y);
    let streamers = 1.0 + 0.45 * cos(2.0 * angle + 0.4) + 0.3 * sin(5.0 * angle + 1.0) + 0.16 * sin(11.0 * angle) + 0.07 * sin(37.0 * angle);
    let law = 2.565 * pow(radius, -17.0) + (1.425 * pow(radius, -7.0) + 0.0532 * pow(radius, -2.5)) * pow(max(streamers, 0.2), min(3.0 * radius - 2.8, 1.6));
    let corona = material.surface.rgb * law * (1.0 - smoothstep(3.0, 6.0, radius)) * f32(ray.z > 0.0);
    if LIGHT_ONLY && coverage < 0.5 {
        discard;
    }
    let along = select(instance.eye.x / length(ray), hit_shell(ray, instance.eye.y, square).along, square > 0.0 && ray.z > 0.0);
    return Pixel(select(vec4(storable(mix(corona, disc, coverage)), coverage), vec4(1.0), LIGHT_ONLY), NEAR / (along * instance.eye.z));
}
