// Planets and moons, ray-traced.

import package::common::air_tables::{air_diffuse, air_skylight, air_transmittance};
import package::common::beam::{light_only, star_beam, weighed};
import package::common::flat_lookup::flat_lookup;
import package::common::instance::{instance, pixel_ray};
import package::common::lamps::lamp_light;
import package::common::lighting::lighting;
import package::common::maps::{map_place, read_detail, read_globe, read_tile};
import package::common::material::{colour_map, material, relief_map};
import package::common::sphere::{Hit, discriminant, hit_shell, limb_coverage};
import package::common::view::{NEAR, Pixel, quad_corner, storable};
import package::shadow::pack_lookup;
import package::terrain::{hit_terrain, load_terrain};
import package::variant::{AIRY, CLOUDY, LIGHT_ONLY, ROUGH, TERRAIN, STARS, TEXTURED};

struct Ground {
    albedo: vec3<f32>,
    // With the relief, and without.
    normal: vec3<f32>,
    zenith: vec3<f32>,
    sea: f32,
    view: vec3<f32>,
    lights: f32,
}

// What a step of one pixel across and one down covers on level ground at the hit. On a terrain the neighbours cannot
// tell that: they may lie beyond a ridge.
fn pixel_steps(ray: vec3<f32>, hit: Hit) -> mat2x3<f32> {
    let slant = ray / min(dot(ray, hit.point), -0.004 * length(ray));
    let dx = dpdx(ray);
    let dy = dpdy(ray);
    return mat2x3(dx - slant * dot(dx, hit.point), dy - slant * dot(dy, hit.point)) * hit.along;
}

// The same for the ground at one's feet, where a place in the map has too few digits.
fn read_close_detail(position: vec3<f32>, steps: mat2x3<f32>) -> vec3<f32> {
    let axes = material.globe.detail_from_position;
    let at = vec2(dot(axes[0], vec4(position, 1.0)), dot(axes[1], vec4(position, 1.0)));
    let moves = transpose(mat2x3(axes[0].xyz, axes[1].xyz)) * (instance.world_from_local * steps);
    return (read_tile(at, moves) + read_tile(at * 9.0, moves * 9.0) + read_tile(at * 83.0, moves * 83.0)) * instance.origin_at_eye;
}

fn textured(plain: Ground, ray: vec3<f32>, hit: Hit) -> Ground {
    var ground = plain;
    let steps = pixel_steps(ray, hit);
    let place = map_place(instance.map_from_local * hit.point, instance.map_from_local * steps);
    let colour = read_globe(colour_map, place);
    let relief = read_globe(relief_map, place);
    var slope = relief.xy * 2.0 - 1.0;
    ground.lights = relief.w;
    var shade = 2.0;
    ground.sea = smoothstep(0.3, 0.7, colour.a) * material.globe.sea;
    if ROUGH {
        // Close up, tilings of one small map add the hills that the globe's own map is too coarse for.
        // The largest of them would drown a terrain's own craters.
        let large = read_detail(place, 13.0, 0.57) * select(1.0, 0.25, material.terrain.horizon_dip > 0.0);
        let hills = large + read_detail(place, 97.0, 0.67) + read_detail(place, 709.0, 0.75) + read_close_detail(hit.position, steps);
        let rough = material.globe.hills * (1.0 - ground.sea);
        slope += hills.xy * rough * (0.55 + 2.0 * length(slope));
        shade += 0.5 * hills.z * rough;
    }
    ground.albedo *= colour.rgb * shade;
    let lean = (place.east * slope.x + cross(place.up, place.east) * slope.y) * instance.map_from_local;
    ground.normal = normalize(ground.zenith - instance.normal_from_local * lean);
    return ground;
}

// What one star adds to the ground. The light-only picture shows the very beam that the colour is lit with.
fn lit(star: u32, position: vec3<f32>, ground: Ground) -> vec4<f32> {
    let beam = star_beam(star, position);
    if LIGHT_ONLY {
        return weighed(beam);
    }
    let mu = dot(ground.zenith, beam.toward);
    var direct = vec3(max(mu, 0.0));
    var glint = 0.0;
    if TEXTURED {
        // A slope cannot catch a star that is below the horizon. On a terrain, a peak can, and the shadow tells.
        let cosine = max(dot(ground.normal, beam.toward), 0.0) * saturate(30.0 * (mu + material.terrain.horizon_dip));
        // Dust mixes Lommel-Seeliger's law with Lambert's by the phase angle (McEwen 1991), and is flat when full.
        let phase = distance(beam.toward, ground.view);
        let regolith = material.globe.regolith * max(1.0 - phase * (1.089 - phase * (0.794 - 0.275 * phase)), 0.2);
        direct = vec3(cosine * mix(1.0, 2.0 / (cosine + abs(dot(ground.normal, ground.view)) + 0.002 + 0.1 * phase), regolith));
        // A sea mirrors the star in waves whose mean square slope is 0.035 (Cox and Munk 1954).
        let halfway = normalize(beam.toward + ground.view);
        let level = max(dot(ground.zenith, halfway), 0.1);
        let fresnel = 0.02 + 0.98 * pow(saturate(1.0 - dot(halfway, ground.view)), 5.0);
        let facing = exp((1.0 - 1.0 / (level * level)) / 0.035) / (0.14 * pow(level, 4.0));
        glint = ground.sea * fresnel * facing / (abs(dot(ground.zenith, ground.view)) + 0.3) * saturate(mu * 10.0);
    }
    var colour = (ground.albedo * direct + glint) * beam.light;
    if AIRY {
        let sky = air_skylight(0.0, mu) * air_diffuse(beam.light);
        colour = colour * air_transmittance(0.0, mu, lighting.starlight[star].w) + ground.albedo * sky;
    }
    return vec4(colour * beam.full, 0.0);
}

// Clouds take the eclipse at their own height.
fn cloud_light(star: u32, hit: Hit) -> vec3<f32> {
    let beam = star_beam(star, hit.position);
    let mu = dot(normalize(instance.normal_from_local * hit.point), beam.toward);
    var light = vec3(max(mu, 0.0));
    if AIRY {
        let height = material.globe.cloud_height;
        light = air_transmittance(height, mu, lighting.starlight[star].w) * max(0.92 * mu + 0.08, 0.0) + air_skylight(height, mu);
    }
    return 0.95 * light * beam.full * beam.light;
}

fn under_clouds(below: vec3<f32>, ray: vec3<f32>) -> vec3<f32> {
    let grown = material.globe.cloud_height * (2.0 + material.globe.cloud_height);
    let hit = hit_shell(ray, instance.eye_power - grown, discriminant(ray, instance.eye_power - grown, 1.0 + grown));
    let place = map_place(instance.map_from_local * hit.point, instance.map_from_local * pixel_steps(ray, hit));
    let wisps = read_detail(place, 17.0, 0.62).z + 0.6 * read_detail(place, 59.0, 0.72).x;
    let broad = read_globe(relief_map, place).z;
    let cover = saturate(broad + 2.2 * wisps * sqrt(broad) * (1.0 - broad));
    var light = cloud_light(0u, hit);
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            light += cloud_light(star, hit);
        }
    }
    // They thin out as the eye comes down to them, and from below the sky is clear.
    return mix(below, light, cover * saturate((instance.eye_power / grown - 1.0) / 4.0));
}

struct GroundHit {
    hit: Hit,
    coverage: f32,
}

// A terrain's ground, in place of the ellipsoid's. From afar the ray starts on the shell that holds it.
fn find_ground(ray: vec3<f32>) -> GroundHit {
    let close = instance.origin_at_eye > 0.0;
    let shell2 = material.terrain.shell * material.terrain.shell;
    let power = instance.eye_power + 1.0 - shell2;
    let far = hit_shell(ray, power, discriminant(ray, power, shell2));
    let start = Hit(select(far.along, 0.0, close), select(far.point, vec3(0.0, 0.0, -instance.eye_distance), close), select(far.position, vec3(0.0), close));
    let step = instance.world_from_local * ray;
    let direction = normalize(step);
    // Half a pixel, as an angle.
    let blur = select(0.5, 1e-3, LIGHT_ONLY) * length(instance.projection[0]) / length(ray);
    let terrain = load_terrain(material.terrain.index);
    let margin = vec2(start.along * length(step) + 1e-7 * terrain.cell_width, 1.0) * blur;
    let found = hit_terrain(terrain, start.position - material.terrain.anchor, direction, margin);
    let along = found.distance / length(step);
    let hit = Hit(start.along + along, normalize(start.point + ray * along), start.position + direction * found.distance);
    return GroundHit(hit, select(0.5 - 0.5 * found.clearance, f32(found.clearance < 0.0), LIGHT_ONLY) * f32(close | (ray.z > 0.0)));
}

struct Corner {
    @builtin(position) pixel: vec4<f32>,
    // The columns of `flat_lookup`.
    @location(0) @interpolate(flat, either) lookup_0: vec4<f32>,
    @location(1) @interpolate(flat, either) lookup_1: vec4<f32>,
    @location(2) @interpolate(flat, either) lookup_2: vec4<f32>,
    @location(3) @interpolate(flat, either) lookup_3: vec4<f32>,
}

@vertex
fn quad(@builtin(vertex_index) index: u32) -> Corner {
    let vectors = pack_lookup();
    return Corner(quad_corner(index), vectors[0], vectors[1], vectors[2], vectors[3]);
}

@fragment
fn globe(corner: Corner) -> Pixel {
    flat_lookup = mat4x4(corner.lookup_0, corner.lookup_1, corner.lookup_2, corner.lookup_3);
    let ray = pixel_ray(corner.pixel);
    let square = discriminant(ray, instance.eye_power, 1.0);
    var coverage = select(limb_coverage(ray, square), f32(square > 0.0 && ray.z > 0.0), LIGHT_ONLY);
    var hit = hit_shell(ray, instance.eye_power, square);
    if TERRAIN {
        let found = find_ground(ray);
        hit = found.hit;
        coverage = found.coverage;
    }
    let zenith = normalize(instance.normal_from_local * hit.point);
    var ground = Ground(material.colour.rgb, zenith, zenith, 0.0, -normalize(instance.world_from_local * ray), 0.0);
    if TEXTURED {
        ground = textured(ground, ray, hit);
    }
    var sum = lit(0u, hit.position, ground);
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            sum += lit(star, hit.position, ground);
        }
    }
    var colour = sum.rgb + ground.albedo * (lighting.fill.rgb + lamp_light(hit.position, ground.normal));
    if TEXTURED {
        let night = saturate(-10.0 * dot(zenith, lighting.stars[0].xyz));
        colour += material.emission.rgb * (ground.lights * night * lighting.starlight[0].g);
    }
    if TEXTURED && CLOUDY {
        colour = under_clouds(colour, ray);
    }
    if coverage <= 0.0 {
        discard;
    }
    return Pixel(select(vec4(storable(colour), 1.0) * coverage, light_only(sum), LIGHT_ONLY), NEAR / (hit.along * instance.km_per_unit));
}
