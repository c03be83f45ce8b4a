// A globe's terrain: where a ray meets it, and what it hides from lamps and from the air.

import package::common::instance::instance;
import package::common::lamps::{is_lamp, lamp_light, one_lamp};
import package::common::lighting::lighting;
import package::common::material::material;
import package::common::sphere::{Hit, discriminant, hit_shell};
import package::common::view::data;
import package::terrain::{hit_terrain, load_terrain, terrain_lift, trace_terrain};
import package::variant::{LAMPS, LIGHT_ONLY, TERRAIN};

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

fn lamps_on_ground(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    if !(TERRAIN && LAMPS) {
        return lamp_light(position, normal);
    }
    let terrain = load_terrain(material.terrain.index);
    let point = position - material.terrain.anchor;
    let lift = terrain_lift(terrain, point, true);
    var sum = vec3(0.0);
    for (var first = lighting.first_lamp; is_lamp(first); first += 5u) {
        let light = one_lamp(first, position, normal);
        if any(light > vec3(0.0)) {
            let to_lamp = data[first].xyz - position;
            let found = trace_terrain(terrain, point, normalize(to_lamp), vec2(1e-7 * terrain.cell_width, 1e-4), lift + 1e-4 * length(to_lamp));
            sum += light * f32(found.clearance >= 0.0 || found.distance > 0.99 * length(to_lamp));
        }
    }
    return sum;
}

// The share of a star that the mountains leave to a point of the air, which is `height` radii high.
fn past_mountains(position: vec3<f32>, height: f32, toward: vec3<f32>, star_sin: f32) -> f32 {
    if !TERRAIN {
        return 1.0;
    }
    let terrain = load_terrain(material.terrain.index);
    // To compare with the material's `shell`, a uniform, makes lavapipe 22.3 crash.
    if (1.0 + 0.99 * height) * terrain.radius > terrain.outer_radius {
        return 1.0;
    }
    let point = position - material.terrain.anchor;
    let margin = vec2(1e-7 * terrain.cell_width, star_sin);
    return 0.5 + 0.5 * trace_terrain(terrain, point, toward, margin, terrain_lift(terrain, point, false)).clearance;
}
