// A star's limb-darkened disc, and what shows when it is covered: chromosphere, prominences and corona. The heights and
// the brightness are the Sun's. The shapes of the streamers and prominences are made up.

import package::common::instance::{instance, pixel_ray};
import package::common::material::material;
import package::common::sphere::{discriminant, hit_shell, limb_coverage};
import package::common::view::{NEAR, Pixel, quad_corner, storable};
import package::variant::LIGHT_ONLY;

// Hydrogen's red and blue lines together.
const PINK = vec3(1.0, 0.11, 0.24);
// In radii, over which the chromosphere dims by a factor of e.
const CHROMOSPHERE = 0.0018;

// Smooth noise from 0 to 1 around the limb, with a whole number of knots.
fn around_limb(angle: f32, knots: f32) -> f32 {
    let at = (angle / 6.2831853 + 1.0) * knots;
    let cells = vec2<u32>(vec2(at, at + 1.0)) % u32(knots) + u32(knots);
    let mixed = cells * cells * 0x9e3779b1u;
    let values = vec2<f32>(((mixed ^ (mixed >> vec2(15u))) * 0x2c1b3c6du) >> vec2(22u)) / 1023.0;
    return mix(values.x, values.y, smoothstep(0.0, 1.0, fract(at)));
}

// In millionths of the disc: Baumbach's law, gathered into streamers that narrow outward, and combed into rays.
fn corona(angle: f32, radius: f32, blur: f32) -> f32 {
    let bent = angle - 0.16 * sin(2.0 * angle + 0.4) * (1.0 / radius - 1.0) - 0.05 * sin(6.0 * angle) * (1.0 / radius - 1.0);
    let broad = 0.72 + 0.3 * cos(2.0 * angle + 0.4) + 0.9 * (around_limb(bent, 13.0) - 0.4) + 0.3 * (around_limb(bent, 31.0) - 0.5);
    let rays = 0.3 * (around_limb(bent, 83.0) - 0.5) + 0.2 * (around_limb(bent, 233.0) - 0.5);
    let streamers = pow(max(broad, 0.25), min(2.2 * radius - 1.7, 1.7)) * (1.0 + rays * saturate(1.0 - 25.0 * blur));
    return (2.565 * pow(radius, -17.0) + 1.425 * pow(radius, -7.0)) * streamers + 0.0532 * pow(radius, -2.5) * (0.5 + 0.5 * streamers);
}

// Likewise. A few tufts and arches, up to 70,000 km high on the Sun.
fn prominences(angle: f32, height: f32, blur: f32) -> f32 {
    let sway = angle + 0.012 * sin(height * 70.0 + angle * 23.0);
    let top = 0.115 * smoothstep(0.72, 1.0, around_limb(sway, 67.0)) * around_limb(angle, 11.0) * (0.65 + 0.35 * around_limb(sway, 301.0));
    let threads = 0.25 + around_limb(sway + 0.3 * height, 523.0) * around_limb(4.0 * height + angle, 197.0) * 1.5;
    return 14.0 * threads * saturate((top - height) / (0.012 + blur)) * saturate(top / (4.0 * blur));
}

@vertex
fn quad(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return quad_corner(index);
}

@fragment
fn star(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let ray = pixel_ray(pixel);
    let square = discriminant(ray, instance.eye_power, 1.0);
    let coverage = limb_coverage(ray, square);
    let mu = sqrt(max(square, 0.0) / dot(ray, ray));
    var disc = mix(material.star.rim_colour.rgb, material.colour.rgb, pow(mu, 0.8));

    // How close the ray passes, and the width of a pixel there, in radii.
    let radius = max(instance.eye_distance * length(ray.xy) / length(ray), 1.0);
    let blur = instance.eye_distance * length(instance.projection[0]) / length(ray);
    let outward = vec3(normalize(ray.xy + 1e-20), 0.0);
    let around = instance.map_from_local * outward;
    let angle = atan2(around.z, around.x + around.y);

    // Where a globe's limb and the star's cross one pixel, blending would let light through that the globe hides.
    let occluder = material.star.occluder;
    let toward = dot(normalize(instance.world_from_local * outward), occluder.xyz);
    let hidden = max(toward + sqrt(max(occluder.w * occluder.w - dot(occluder.xyz, occluder.xyz) + toward * toward, 0.0)) - 1.0, 0.0);
    let span = exp(-max(radius - 1.0 + vec2(-0.5, 0.5) * blur, vec2(hidden)) / CHROMOSPHERE);
    let pink = 150.0 * CHROMOSPHERE * (span.x - span.y) / blur + prominences(angle, max(radius - 1.0, hidden), blur);
    let glow = material.star.corona_colour.rgb * (corona(angle, radius, blur) * (1.0 - smoothstep(3.0, 6.0, radius)) + PINK * pink) * f32(ray.z > 0.0);
    disc = select(disc, glow, hidden > 0.0);
    if LIGHT_ONLY && coverage < 0.5 {
        discard;
    }
    let along = select((instance.eye_distance + material.star.corona_colour.w) / length(ray), hit_shell(ray, instance.eye_power, square).along, square > 0.0 && ray.z > 0.0);
    return Pixel(select(vec4(storable(mix(glow, disc, coverage)), coverage), vec4(1.0), LIGHT_ONLY), NEAR / (along * instance.km_per_unit));
}
