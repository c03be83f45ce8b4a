// A globe's layer of clouds: from above, from below, and its shadow on the ground.

import package::common::air_tables::{air_diffuse, air_skylight, air_transmittance};
import package::common::beam::star_beam;
import package::common::instance::instance;
import package::common::lighting::lighting;
import package::common::maps::{map_place, read_detail, read_globe};
import package::common::material::{material, relief_map};
import package::common::sphere::{Hit, discriminant, hit_shell, pixel_steps};
import package::variant::{AIRY, ROUGH, STARS};

// The square of the layer's radius, less 1.
fn cloud_power() -> f32 {
    return material.globe.cloud_height * (2.0 + material.globe.cloud_height);
}

struct Cloud {
    // The share of the sky that it covers.
    cover: f32,
    // About 0 to 1, from thin to thick.
    thickness: f32,
    // How much its top leans toward the first star.
    lean: f32,
}

// At a point of the layer, which lies `from_eye` from the eye.
fn cloud_at(point: vec3<f32>, from_eye: vec3<f32>, steps: mat2x3<f32>) -> Cloud {
    let place = map_place(instance.map_from_local * point, instance.map_from_local * steps);
    var wisps = read_detail(place, 17.0, 0.62) + read_detail(place, 59.0, 0.72) * vec3(1.0, 1.0, 0.9);
    if ROUGH {
        wisps += read_detail(place, 641.0, 0.78) * vec3(0.6, 0.6, 1.2);
    }
    let broad = read_globe(relief_map, place).z;
    let cover = saturate(broad + 2.4 * wisps.z * sqrt(broad) * (1.0 - broad));
    let toward = normalize(lighting.stars[0].xyz * instance.normal_from_local);
    let star = instance.map_from_local * toward;
    let lean = -dot(wisps.xy, vec2(dot(star, place.east), dot(star, cross(place.up, place.east))));
    // They are made up, so they never hide an eclipse from an eye beneath them, at the star or opposite it.
    let clearing = 1.0 - smoothstep(0.12, 0.4, length(cross(normalize(from_eye), toward)) + 0.4 * min(wisps.z, 0.0));
    return Cloud(cover * (1.0 - clearing * saturate(2.0 - instance.eye_power / cloud_power())), saturate(0.7 * cover + 1.5 * wisps.z), lean);
}

// The share of a star's disc that clouds cover from a point of the ground.
fn cloud_shadow(ray: vec3<f32>, hit: Hit, toward: vec3<f32>, star_sin: f32) -> f32 {
    let local = normalize(toward * instance.normal_from_local);
    let rise = max(dot(hit.point, local), 0.0);
    let along = cloud_power() / (sqrt(rise * rise + cloud_power()) + rise);
    // The penumbra is the least that a pixel covers.
    let steps = pixel_steps(ray, hit);
    let soft = max(along * star_sin / max(length(steps[0]), length(steps[1])), 1.0);
    return cloud_at(hit.point + local * along, ray * hit.along + local * along, steps * soft).cover;
}

// Clouds take the eclipse at their own height.
fn cloud_light(star: u32, hit: Hit, lean: f32) -> vec3<f32> {
    let beam = star_beam(star, hit.position);
    let mu = dot(normalize(instance.normal_from_local * hit.point), beam.toward);
    var light = beam.light * max(mu + lean * saturate(mu * 10.0), 0.0);
    if AIRY {
        let height = material.globe.cloud_height;
        let direct = air_transmittance(height, mu, lighting.starlight[star].w) * max(0.92 * mu + 0.08 + lean, 0.0);
        light = direct * beam.light + air_skylight(height, mu) * air_diffuse(beam.light);
    }
    return light * beam.full;
}

// Their colour along a ray, times their cover, and that. `reflected` is the shine on the ground.
fn clouds_seen(ray: vec3<f32>, reflected: vec3<f32>) -> vec4<f32> {
    let power = instance.eye_power - cloud_power();
    let square = discriminant(ray, power, 1.0 + cloud_power());
    var hit = hit_shell(ray, power, square);
    var side = 1.0;
    if power < 0.0 {
        let along = power / (instance.eye_distance * ray.z - sqrt(square));
        hit = Hit(along, ray * along - vec3(0.0, 0.0, instance.eye_distance), instance.world_from_local * (ray * along));
        side = -1.0;
    }
    let cloud = cloud_at(hit.point, ray, pixel_steps(ray, Hit(hit.along, hit.point * side, hit.position)));
    var light = cloud_light(0u, hit, 0.15 * side * cloud.lean) + reflected;
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            light += cloud_light(star, hit, 0.0);
        }
    }
    // From below, the thick parts are dark. The layer has no depth, so it thins out as the eye passes through.
    let through = select(0.95, 0.95 - 0.9 * cloud.thickness, power < 0.0);
    return vec4(light * through, 1.0) * cloud.cover * saturate(select(0.5, -2.0, power < 0.0) * power / cloud_power());
}
