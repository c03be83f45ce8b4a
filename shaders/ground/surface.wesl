// What a globe's ground is made of at one point.

import package::common::instance::instance;
import package::common::lighting::lighting;
import package::common::maps::{map_place, read_detail, read_globe, read_tile};
import package::common::material::{colour_map, material, relief_map};
import package::common::sphere::{Hit, pixel_steps};
import package::ground::litter::{LATTICE_PER_KM, Outlook, litter_at};
import package::variant::{LITTERED, ROUGH};

struct Ground {
    albedo: vec3<f32>,
    // With the relief, and without.
    normal: vec3<f32>,
    zenith: vec3<f32>,
    sea: f32,
    view: vec3<f32>,
    lights: f32,
    // The share of the first star's light that gets past its craters and rocks.
    open: f32,
}

// The tile of small hills at one's feet, where a place in the map has too few digits.
fn read_close_detail(position: vec3<f32>, steps: mat2x3<f32>) -> vec3<f32> {
    let axes = material.globe.detail_from_position;
    let at = vec2(dot(axes[0], vec4(position, 1.0)), dot(axes[1], vec4(position, 1.0)));
    let moves = transpose(mat2x3(axes[0].xyz, axes[1].xyz)) * (instance.world_from_local * steps);
    return (read_tile(at, moves) + read_tile(at * 9.0, moves * 9.0) + read_tile(at * 83.0, moves * 83.0)) * instance.origin_at_eye;
}

fn littered(bare: Ground, position: vec3<f32>, steps: mat2x3<f32>) -> Ground {
    var ground = bare;
    let rows = material.globe.lattice_from_position;
    let axes = mat3x3(rows[0].xyz, rows[1].xyz, rows[2].xyz) * (1.0 / LATTICE_PER_KM);
    let moves = instance.world_from_local * steps;
    let pixel = sqrt(max(length(cross(moves[0], moves[1])), 0.2 * dot(moves[1], moves[1])));
    let litter = litter_at(position, Outlook(bare.zenith * axes, lighting.stars[0].xyz * axes, bare.view * axes), pixel);
    let soil = normalize(bare.normal - axes * litter.slope);
    ground.normal = normalize(soil * (1.0 - litter.rock) + axes * litter.normal + (bare.normal - bare.zenith) * litter.rock);
    ground.albedo *= litter.shade;
    ground.open = litter.open;
    return ground;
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
        // Craters and rocks do most of the work where there are any.
        let rough = material.globe.hills * (1.0 - ground.sea) * select(1.0, 0.5, LITTERED);
        slope += hills.xy * rough * (0.55 + 2.0 * length(slope));
        shade += 0.5 * hills.z * rough;
    }
    ground.albedo *= colour.rgb * shade;
    let lean = (place.east * slope.x + cross(place.up, place.east) * slope.y) * instance.map_from_local;
    ground.normal = normalize(ground.zenith - instance.normal_from_local * lean);
    if LITTERED {
        ground = littered(ground, hit.position, steps);
    }
    return ground;
}
