// Rings, ray-traced in their own axes with the outer edge at radius 1. See `RingSteps` for `data`.

import package::common::beam::{light_only, star_beam, weighed};
import package::common::instance::{instance, pixel_ray};
import package::common::lighting::lighting;
import package::common::material::material;
import package::common::shine::{own_shine, shine, shine_only};
import package::common::view::{BRIGHTEST, NEAR, Pixel, data, quad_corner};
import package::ring_grain::ring_grain;
import package::variant::{LIGHT_ONLY, ROUGH, SHINE_ONLY, STARS};

// The mean sine of the height over the rings from which their globe's light comes.
const SHINE_SLANT = 0.27;

// The place in `data` of the step that holds a radius.
fn find_step(radius: f32) -> u32 {
    var low = material.rings.first_step;
    var high = material.rings.end_step;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if data[middle].x <= radius {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

// Inside the first step, there is nothing.
fn ring_step(index: u32, radius: f32) -> vec4<f32> {
    let found = data[index];
    return vec4(found.x, select(found.y, 0.0, radius < found.x), found.zw);
}

fn clear_within(found: vec4<f32>, radius: f32) -> f32 {
    return found.z + exp(-found.y) * (radius - found.x);
}

fn ring_colour(found: vec4<f32>) -> vec3<f32> {
    return pow(unpack4x8unorm(u32(found.w)).rgb, vec3(2.2));
}

fn colour_within(index: u32, radius: f32) -> vec3<f32> {
    let integral = data[index + material.rings.end_step - material.rings.first_step].rgb;
    return integral + ring_colour(data[index]) * (radius - data[index].x);
}

// One scattering in a thin slab (Chandrasekhar 1960), with a little light that has spread through it: what the lit face
// and the other one give. The light comes in at the cosine `mu0`. `slab_radiance` in the library is its twin.
fn slab(depth: f32, mu0: f32, mu: f32) -> vec2<f32> {
    let reflected = mu0 / (mu0 + mu) * (1.0 - exp(-depth / mu0 - depth / mu));
    let gap = select(mu0 - mu, 1e-3 * mu, abs(mu0 - mu) < 1e-3 * mu);
    let passed = (mu + gap) / gap * (exp(-depth / (mu + gap)) - exp(-depth / mu))
        + 0.3 * mu0 * exp(-depth) * (1.0 - exp(-depth / mu));
    return vec2(reflected, passed);
}

// `face` is the normal on the eye's side.
fn ring_lit(star: u32, position: vec3<f32>, view: vec3<f32>, face: vec3<f32>, depth: f32) -> vec4<f32> {
    let beam = star_beam(star, position);
    if LIGHT_ONLY {
        return weighed(beam);
    }
    let up = dot(face, beam.toward);
    // At equinox half of the star's disc still stands above each face.
    let faces = slab(depth, max(abs(up), 0.4 * beam.star_sin), max(dot(face, view), 1e-4));
    let phase = 1.1 + 0.5 * dot(view, beam.toward);
    return vec4(beam.full * beam.light * phase * mix(faces.y, faces.x, smoothstep(-1.0, 1.0, up / beam.star_sin)), 0.0);
}

// A pixel's part of the rings: its place before the division, the depth and colour there, and its share of the pixel.
struct Patch {
    mapped: vec3<f32>,
    depth: f32,
    colour: vec3<f32>,
    share: f32,
}

// Nearly edge-on, the rings are thinner than a pixel. Its rays then meet their plane along one line, on which
// `mapped.z` is one over the distance. This samples the part of that line that is both in the pixel and in the rings.
fn edge_on(mapped: vec3<f32>, width: f32) -> Patch {
    let heading = mapped.xy - instance.eye.xy * mapped.z;
    let start = instance.eye.xy + material.rings.origin;
    let nearest = -dot(start, heading) / dot(heading, heading);
    let beside = length(start + heading * nearest);
    let radii = vec2(data[material.rings.first_step].x, 1.0);
    let chords = sqrt(max(radii * radii - beside * beside, vec2(0.0))) / length(heading);
    let enters = select(nearest - chords.y, nearest + chords.x, length(start) < radii.x);
    let span = clamp(1.0 / max(vec2(nearest + chords.y, enters), vec2(1e-20)), vec2(mapped.z - 0.5 * width), vec2(mapped.z + 0.5 * width));
    var sum = Patch(vec3(0.0), 0.0, vec3(0.0), 0.0);
    for (var step = 0.5; step < 12.0 && span.y > span.x; step += 1.0) {
        let z = mix(span.x, span.y, step / 12.0);
        let radius = length(start + heading / z);
        let found = ring_step(find_step(radius), radius);
        let weight = saturate(found.y * 30.0);
        sum = Patch(sum.mapped + vec3(heading + instance.eye.xy * z, z) * weight, sum.depth + found.y * weight, sum.colour + ring_colour(found) * weight, sum.share + weight);
    }
    let count = max(sum.share, 1e-9);
    return Patch(sum.mapped / count, sum.depth / count, sum.colour / count, sum.share / 12.0 * (span.y - span.x) / width);
}

fn grained(even: Patch, mapped: vec3<f32>) -> Patch {
    let point = mapped.xy / mapped.z;
    let foot = material.rings.origin;
    let outward = normalize(foot + point);
    let axes = mat2x2(outward, vec2(-outward.y, outward.x));
    // Both count from the foot, without losing digits. Lengths along the rings are those at their outer edge.
    let risen = dot(point, 2.0 * foot + point) / (length(foot + point) + length(foot));
    let sine = (foot.x * point.y - foot.y * point.x) / max(length(foot) * length(foot + point), 1e-12);
    let pixel = abs(dpdx(point) * axes) + abs(dpdy(point) * axes);
    let to_eye = instance.eye - vec3(point, 0.0);
    let lean = to_eye.xy * axes / max(abs(to_eye.z), 0.3 * length(to_eye));
    let grain = ring_grain(vec2(risen, sine) * instance.km_per_unit, pixel * instance.km_per_unit, lean);
    // Slopes that face the star are brighter, the more so the lower it stands.
    let star = lighting.stars[0].xyz * instance.normal_from_local;
    let relief = clamp(1.0 - dot(grain.slope, star.xy * axes) / max(abs(star.z), 0.3), 0.15, 1.8);
    return Patch(even.mapped, even.depth * exp(grain.thickness), even.colour * relief * (1.0 + 0.22 * clamp(grain.thickness, -2.0, 1.5)), even.share);
}

@vertex
fn quad(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return quad_corner(index);
}

@fragment
fn rings(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let mapped = pixel_ray(pixel);
    let radius = length(mapped.xy / mapped.z + material.rings.origin);
    // A filter of one pixel would leave moiré in fine ringlets.
    let reach = select(0.75 * length(vec2(dpdx(radius), dpdy(radius))), 0.0, LIGHT_ONLY);
    let ends = vec2(radius - reach, radius + reach);
    let steps = vec2(find_step(ends.x), find_step(ends.y));
    let inner = ring_step(steps.x, ends.x);
    let outer = ring_step(steps.y, ends.y);
    var seen = Patch(mapped, inner.y, 0.5 * (ring_colour(inner) + ring_colour(outer)), f32(ends.x <= 1.0));
    if reach > 2e-6 && (steps.x != steps.y || inner.y != outer.y) {
        let clear = clear_within(outer, ends.y) - clear_within(inner, ends.x);
        seen.depth = -log(clamp(clear / (2.0 * reach), 1e-3, 1.0));
        if reach > 1e-4 {
            seen.colour = (colour_within(steps.y, ends.y) - colour_within(steps.x, ends.x)) / (2.0 * reach);
        }
    }
    let width = length(vec2(instance.projection[0].z, instance.projection[1].z));
    if !LIGHT_ONLY && abs(mapped.z) < 24.0 * width {
        seen = edge_on(mapped, width);
    }
    if ROUGH {
        seen = grained(seen, mapped);
    }
    let depth = seen.depth;
    if seen.mapped.z <= 0.0 || depth <= 0.0 || seen.share <= 0.0 {
        discard;
    }
    let point = seen.mapped.xy / seen.mapped.z;
    let position = instance.world_from_local * vec3(point, 0.0);
    let view = normalize(instance.world_from_local * (instance.eye - vec3(point, 0.0)));
    let face = instance.normal_from_local[2] * sign(instance.eye.z);
    var sum = ring_lit(0u, position, view, face, depth);
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            sum += ring_lit(star, position, view, face, depth);
        }
    }
    let mu = max(dot(face, view), 1e-4);
    let cover = 1.0 - exp(-depth / mu);
    let centred = position + lighting.centred_origin.xyz;
    let near_face = shine(centred, face) + own_shine(centred, face);
    let faces = slab(depth, SHINE_SLANT, mu) * (1.1 - 0.5 * dot(view, normalize(centred))) / SHINE_SLANT;
    let reflected = near_face * faces.x + own_shine(centred, -face) * faces.y;
    let colour = seen.colour * (sum.rgb + reflected + lighting.centred_origin.w * cover);
    let light = select(light_only(sum), shine_only(near_face), SHINE_ONLY);
    return Pixel(select(vec4(min(colour, vec3(BRIGHTEST) * cover), cover) * seen.share, light, LIGHT_ONLY), NEAR * seen.mapped.z / instance.km_per_unit);
}
