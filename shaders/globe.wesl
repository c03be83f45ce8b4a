// Planets and moons, ray-traced.

import package::common::air_tables::{air_diffuse, air_skylight, air_transmittance};
import package::common::beam::{light_only, star_beam, weighed};
import package::common::flat_lookup::flat_lookup;
import package::common::instance::{instance, pixel_ray};
import package::common::lighting::lighting;
import package::common::material::material;
import package::common::shine::{own_shine, shine, shine_only};
import package::common::sphere::{Hit, discriminant, hit_shell, limb_coverage};
import package::common::view::{NEAR, Pixel, quad_corner, storable};
import package::ground::clouds::{cloud_power, cloud_shadow, clouds_seen};
import package::ground::mountains::{find_ground, lamps_on_ground};
import package::ground::surface::{Ground, textured};
import package::shadow::pack_lookup;
import package::variant::{AIRY, CLOUDY, LIGHT_ONLY, LITTERED, ROUGH, SHINE_ONLY, TERRAIN, STARS, TEXTURED};

// The share of the light on a cloud that comes through it, spread out.
const THROUGH_CLOUDS = 0.22;
// What the ring of twilight around an umbra sends in, as a share of the skylight outside.
const TWILIGHT = vec3(0.0036, 0.003, 0.003);

// What one star adds to the ground. The light-only picture shows the very beam that the colour is lit with.
fn lit(star: u32, ray: vec3<f32>, hit: Hit, ground: Ground) -> vec4<f32> {
    let beam = star_beam(star, hit.position);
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
    if LITTERED {
        // The ground around sends a little into the shadows of craters and rocks.
        direct = direct * select(1.0, ground.open, star == 0u) + 0.4 * ground.albedo * max(mu, 0.0) * saturate(1.0 - ground.open + 1.0 - dot(ground.normal, ground.zenith));
    }
    if TEXTURED && CLOUDY {
        let cover = cloud_shadow(ray, hit, beam.toward, beam.star_sin);
        direct = mix(direct, vec3(THROUGH_CLOUDS * max(mu, 0.0)), cover);
        glint *= 1.0 - cover;
    }
    var colour = (ground.albedo * direct + glint) * beam.light;
    if AIRY {
        // A shadow that is smaller than the air is deep leaves the sky bright.
        let near = saturate(2.0 - hit.along * length(ray) / material.air.rayleigh_height);
        var diffuse = air_diffuse(max(beam.light, vec3(near * material.air.overhead[star])));
        if ROUGH {
            // The twilight lies low, so slopes catch more of it, and most on the star's side.
            let lean = ground.normal - ground.zenith;
            diffuse += (1.0 - beam.light) * TWILIGHT * max(1.0 + 2.0 * length(lean) + 5.0 * dot(lean, beam.toward), 0.2);
        }
        if LITTERED {
            diffuse *= (0.75 + 0.25 * ground.open) * max(dot(ground.normal, normalize(ground.zenith + 0.5 * beam.toward)), 0.2);
        }
        let sky = air_skylight(0.0, mu) * diffuse;
        colour = colour * air_transmittance(0.0, mu, lighting.starlight[star].w) + ground.albedo * sky;
    }
    return vec4(colour * beam.full, 0.0);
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
    var ground = Ground(material.colour.rgb, zenith, zenith, 0.0, -normalize(instance.world_from_local * ray), 0.0, 1.0);
    if TEXTURED {
        ground = textured(ground, ray, hit);
    }
    var sum = lit(0u, ray, hit, ground);
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            sum += lit(star, ray, hit, ground);
        }
    }
    let centred = hit.position + lighting.centred_origin.xyz;
    let reflected = shine(centred, ground.normal) + own_shine(centred, zenith);
    var colour = sum.rgb + ground.albedo * (reflected + lighting.centred_origin.w + lamps_on_ground(hit.position, ground.normal));
    if TEXTURED {
        let night = saturate(-10.0 * dot(zenith, lighting.stars[0].xyz));
        colour += material.emission.rgb * (ground.lights * night * lighting.starlight[0].g);
    }
    var seen = select(vec4(0.0), vec4(storable(colour), 1.0) * coverage, coverage > 0.0);
    var along = hit.along;
    if TEXTURED && CLOUDY {
        let clouds = clouds_seen(ray, reflected);
        let over_ground = vec4(storable(clouds.rgb), clouds.a);
        if instance.eye_power > cloud_power() {
            seen = seen * (1.0 - clouds.a) + over_ground * seen.a;
        } else {
            // Overhead they count as behind all of the air.
            seen += over_ground * (1.0 - seen.a);
            along = select(1.0 / length(ray), along, coverage > 0.0);
        }
    }
    if seen.a <= 0.0 {
        discard;
    }
    let light = select(light_only(sum), shine_only(reflected), SHINE_ONLY);
    return Pixel(select(seen, light, LIGHT_ONLY), NEAR / (along * instance.km_per_unit));
}
