// The light that globes and rings reflect onto a draw.

import package::common::lighting::lighting;
import package::common::view::data;
import package::lookup::{antumbra_map_place, antumbra_shine};
import package::variant::{RINGED, STARS, WITHOUT_SHINE};

// From other bodies. `centred` counts from the receiver's centre.
fn shine(centred: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    if WITHOUT_SHINE {
        return vec3(0.0);
    }
    return antumbra_shine(lighting.shine, centred, normal);
}

fn shine_of_star(star: u32, centred: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let map = lighting.shine_maps[star];
    let place = antumbra_map_place(map, centred, normal);
    return map.colour.rgb * dot(data[lighting.shine_cells[star] + place.cell], place.weights);
}

// On a globe from its own rings, or on rings from their globe.
fn own_shine(centred: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    if !RINGED {
        return vec3(0.0);
    }
    var sum = shine_of_star(0u, centred, normal);
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            sum += shine_of_star(star, centred, normal);
        }
    }
    return sum;
}

// For `--aov shine`. The stars are white there.
fn shine_only(light: vec3<f32>) -> vec4<f32> {
    return vec4(light / max(lighting.starlight[0].g, 1e-30), 1.0);
}
