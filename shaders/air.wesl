// An atmosphere, marched along each pixel's ray. One pass dims what lies behind it and another adds its own light.

import package::common::air_tables::{air_diffuse, air_multiple, air_transmittance};
import package::common::beam::star_beam;
import package::common::instance::{instance, pixel_ray};
import package::common::lighting::lighting;
import package::common::material::material;
import package::common::sphere::discriminant;
import package::common::view::{BRIGHTEST, NEAR, Pixel, quad_corner, storable};
import package::ground::mountains::past_mountains;
import package::shadow::{FEWER_SAMPLES, samples_between};
import package::variant::STARS;

const AIR_STEPS = 32u;

// The part of a ray that is in the air. Lengths along it count from where it is nearest to the globe's centre.
struct Path {
    nearest: vec3<f32>,
    direction: vec3<f32>,
    start: f32,
    end: f32,
    depth: f32,
}

fn air_path(pixel: vec4<f32>) -> Path {
    let ray = pixel_ray(pixel);
    let direction = normalize(ray);
    let eye = -instance.eye_distance * direction.z;
    let nearest = instance.eye_distance * vec3(direction.xy * direction.z, -dot(direction.xy, direction.xy));
    let ground = discriminant(direction, instance.eye_power, 1.0);
    let reach = sqrt(max(ground + material.air.top * (2.0 + material.air.top), 0.0));
    let start = max(eye, -reach);
    let end = select(reach, -sqrt(max(ground, 0.0)), ground > 0.0 && direction.z > 0.0);
    // Whatever is nearer than a third of the way through stands before the haze.
    let along = (start - eye + 0.3 * (end - start)) / length(ray);
    return Path(nearest, direction, start, max(end, start), NEAR / max(along * instance.km_per_unit, NEAR));
}

// At a far limb the air is thinner than a pixel, and one ray would hit or miss it by chance. There several rays cross
// the part of the pixel that is beyond the ground and has air, and one more the rest.
struct Rays {
    pixel: vec4<f32>,
    outward: vec4<f32>,
    // The share of the pixel that the first stands for, and that each of the others does.
    shares: vec2<f32>,
    count: f32,
}

fn passes_at(ray: vec3<f32>) -> f32 {
    return instance.eye_distance * length(ray.xy) / length(ray);
}

fn pixel_rays(pixel: vec4<f32>) -> Rays {
    let ray = pixel_ray(pixel);
    let slope = (vec3(ray.xy * ray.z, -dot(ray.xy, ray.xy)) * instance.projection).xy;
    let outward = vec4(slope * inverseSqrt(dot(slope, slope) + 1e-36), 0.0, 0.0);
    let height = passes_at(ray) - 1.0;
    let width = passes_at(pixel_ray(pixel + outward)) - 1.0 - height;
    let scale = material.air.rayleigh_height;
    if width < 1.5 * scale || height < -0.5 * width || ray.z <= 0.0 {
        return Rays(pixel, outward, vec2(1.0, 0.0), 1.0);
    }
    let ends = saturate((vec2(0.0, min(material.air.top, 7.0 * max(scale, material.air.mie_height))) - height) / width + 0.5);
    let count = min(ceil((ends.y - ends.x) * width / scale), 6.0);
    return Rays(pixel, outward, vec2(ends.x, (ends.y - ends.x) / max(count, 1.0)), count + 1.0);
}

// A ray's pixel, with its share in w.
fn nth_ray(rays: Rays, nth: f32) -> vec4<f32> {
    let place = select(rays.shares.x + (nth - 0.5) * rays.shares.y, 0.5 * rays.shares.x, nth == 0.0);
    return vec4((rays.pixel + rays.outward * (place - 0.5)).xyz, select(rays.shares.y, rays.shares.x, nth == 0.0));
}

// Steps are shortest where the path is lowest.
fn path_place(path: Path, share: f32) -> f32 {
    let lowest = clamp(0.0, path.start, path.end);
    let root = mix(-sqrt(lowest - path.start), sqrt(path.end - lowest), share);
    return lowest + root * abs(root);
}

struct Medium {
    rayleigh: vec3<f32>,
    mie: vec3<f32>,
    extinction: vec3<f32>,
}

fn medium(height: f32) -> Medium {
    let air = material.air;
    let gas = air.rayleigh * exp(-height / air.rayleigh_height);
    let haze = exp(-height / air.mie_height);
    let layer = max(1.0 - abs(height - air.absorption_height) / air.absorption_width, 0.0);
    return Medium(gas, air.mie * haze, gas + air.mie_extinction * haze + air.absorption * layer);
}

@vertex
fn quad(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return quad_corner(index);
}

@fragment
fn air_dim(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let rays = pixel_rays(pixel);
    let lowest = air_path(nth_ray(rays, 0.0));
    if lowest.end <= lowest.start {
        discard;
    }
    var lost = vec3(0.0);
    for (var ray = 0.0; ray < rays.count; ray += 1.0) {
        let path = air_path(nth_ray(rays, ray));
        var depth = vec3(0.0);
        for (var step = 0.0; step < 16.0; step += 1.0) {
            let height = max(length(path.nearest + path.direction * path_place(path, (step + 0.5) / 16.0)) - 1.0, 0.0);
            depth += medium(height).extinction * (path_place(path, (step + 1.0) / 16.0) - path_place(path, step / 16.0));
        }
        lost += (1.0 - exp(-depth)) * nth_ray(rays, ray).w;
    }
    return Pixel(vec4(1.0 - lost, 1.0), lowest.depth);
}

fn path_position(path: Path, place: f32) -> vec3<f32> {
    return instance.world_from_local * (path.nearest + path.direction * place + vec3(0.0, 0.0, instance.eye_distance * instance.origin_at_eye));
}

// What the air along a path scatters of one star's light.
fn scatter(path: Path, star: u32) -> vec3<f32> {
    let view = normalize(instance.world_from_local * path.direction);
    let g = material.air.mie_asymmetry;
    // Where the light changes slowly, steps share their samples.
    var stride = AIR_STEPS;
    var light_after = vec3(1.0);
    if FEWER_SAMPLES {
        let start = path_position(path, path.start);
        let samples = samples_between(star, start, path_position(path, path.end));
        stride >>= u32(ceil(log2(clamp(samples, 1.0, f32(AIR_STEPS))) - 1e-3));
        light_after = star_beam(star, start).light;
    }
    var through = vec3(1.0);
    var sum = vec3(0.0);
    var before = path.start;
    for (var first = 0u; first < AIR_STEPS; first += stride) {
        let span = vec2(before, path_place(path, f32(first + stride) / f32(AIR_STEPS)));
        let light_before = light_after;
        if FEWER_SAMPLES {
            light_after = star_beam(star, path_position(path, span.y)).light;
        }
        for (var step = first; step < first + stride; step++) {
            let after = path_place(path, f32(step + 1u) / f32(AIR_STEPS));
            let middle = 0.5 * (before + after);
            let point = path.nearest + path.direction * middle;
            let height = max(length(point) - 1.0, 0.0);
            let air = medium(height);
            let beam = star_beam(star, path_position(path, middle));
            var light = beam.light;
            if FEWER_SAMPLES {
                light = mix(light_before, light_after, saturate((middle - span.x) / max(span.y - span.x, 1e-20)));
            }
            let mu = dot(normalize(instance.normal_from_local * point), beam.toward);
            let turn = dot(view, beam.toward);
            // Phase functions, times pi: colours are in units of a white surface. Mie's is Henyey-Greenstein.
            let spread = 1.0 + g * g - 2.0 * g * turn;
            let once = air.rayleigh * (0.1875 * (1.0 + turn * turn)) + air.mie * (0.25 * (1.0 - g * g) / (spread * sqrt(spread)));
            let open = past_mountains(path_position(path, middle), height, beam.toward, beam.star_sin);
            let direct = air_transmittance(height, mu, lighting.starlight[star].w) * open;
            let scattered = beam.full * (light * once * direct + air_diffuse(light) * (air.rayleigh + air.mie) * air_multiple(height, mu));
            let depth = air.extinction * (after - before);
            let kept = exp(-depth);
            sum += through * scattered * (after - before) * select((1.0 - kept) / depth, vec3(1.0), depth < vec3(1e-3));
            through *= kept;
            before = after;
        }
    }
    return sum;
}

@fragment
fn air_glow(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let rays = pixel_rays(pixel);
    let lowest = air_path(nth_ray(rays, 0.0));
    if lowest.end <= lowest.start {
        discard;
    }
    var sum = vec3(0.0);
    for (var ray = 0.0; ray < rays.count; ray += 1.0) {
        let path = air_path(nth_ray(rays, ray));
        var light = scatter(path, 0u);
        if STARS > 1u {
            for (var star = 1u; star < STARS; star++) {
                light += scatter(path, star);
            }
        }
        sum += light * nth_ray(rays, ray).w;
    }
    let glow = storable(sum);
    return Pixel(vec4(glow, max(glow.r, max(glow.g, glow.b)) / BRIGHTEST), lowest.depth);
}
