// The module `bevy_antumbra::lookup`, which only eclipsed materials import. antumbra's lookup and table follow it.

import bevy_pbr::render::{mesh_bindings::mesh, mesh_view_bindings::view};

// It mirrors `Keys` in `plan.rs`.
struct EclipseKeys {
    counts: vec4<u32>,
    stars: array<vec4<f32>, 4>,
    cameras: array<array<vec4<f32>, 5>, 16>,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(600) var antumbra_atlas: texture_2d_array<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(601) var antumbra_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(602) var table: texture_2d<u32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(603) var<uniform> keys: EclipseKeys;

// As in `gpu.rs`.
const TABLE_WIDTH = 2048u;

fn table_texel(address: u32) -> vec4<u32> {
    return textureLoad(table, vec2(address % TABLE_WIDTH, address / TABLE_WIDTH), 0);
}

struct Seat {
    body: u32,
    part: u32,
    // Where its slot is in the table.
    address: u32,
}

var<private> has_entered: bool;
var<private> seat: Seat;
var<private> camera: u32;
// For each star, what globes and rings reflect of it onto the surface.
var<private> shines: array<vec3<f32>, 4>;

// It mirrors `seats.rs`. A mesh without a seat gets a body past the last.
fn seat_of(instance: u32) -> Seat {
    let rows = mesh[instance].world_from_local;
    let translation = vec3(rows[0].w, rows[1].w, rows[2].w);
    let bits = select(bitcast<vec3<u32>>(translation), vec3(0u), abs(translation) < vec3(1e-30));
    let rank = u32(constants::ECLIPSE_RANK);
    var slot = rank;
    for (var axis = 0u; axis < 3u; axis++) {
        slot = (slot ^ bits[axis]) * 0x9e3779b1u;
        slot ^= slot >> 15u;
    }
    for (var probe = 0u; probe <= keys.counts.w; probe++) {
        let address = keys.counts.z + 3u * ((slot + probe) & keys.counts.w);
        let word = table_texel(address);
        if word.w == 0u || (all(word.xyz == bits) && word.w % 4u == rank) {
            return Seat(word.w / 8u - 1u, word.w / 4u % 2u, address);
        }
    }
    return Seat(0xffffffffu, 0u, 0u);
}

// A material is not told its camera, so this takes the one that is most like the view.
fn matching_camera() -> u32 {
    let place = view.world_from_view;
    let lens = view.clip_from_view;
    let scale = vec4(lens[0].x, lens[1].y, (lens[2] + lens[3]).xy);
    var best = 0u;
    var least = 1e38;
    for (var number = 0u; number < keys.counts.x && keys.counts.x > 1u; number++) {
        let key = keys.cameras[number];
        let apart = distance(key[0], place[3]) + distance(key[1], place[2]) + distance(key[2], place[0])
            + distance(key[3], scale) + distance(key[4], view.viewport);
        if apart < least {
            best = number;
            least = apart;
        }
    }
    return best;
}

// Finds the mesh's body and the camera, once for each fragment.
fn enter(instance: u32) {
    if !has_entered {
        has_entered = true;
        seat = seat_of(instance);
        camera = select(matching_camera(), 0xffffffffu, keys.counts.x == 0u);
    }
}

fn from_camera(position: vec3<f32>) -> vec3<f32> {
    var on_mesh = position;
    // With MSAA a fragment's position may lie past the rim of rings, where their slice has nothing.
    if seat.part == ANTUMBRA_RINGS {
        let centre = antumbra_word(seat.address + 1u).xyz;
        let radii = antumbra_word(seat.address + 2u);
        let radius = max(distance(position, centre), 1e-30);
        on_mesh = centre + (position - centre) * (clamp(radius, 1.0001 * radii.x, 0.9999 * radii.y) / radius);
    }
    return on_mesh - keys.cameras[min(camera, 15u)][0].xyz;
}

fn light_at(star: u32, position: vec3<f32>) -> vec3<f32> {
    return antumbra_shadow_on(camera, seat.body, seat.part, star, from_camera(position));
}

fn shine_at(star: u32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return antumbra_shine_on(camera, seat.body, seat.part, star, from_camera(position), normal);
}

// For Bevy's lighting: the share that arrives of a light, by its direction or its position. Any but a star's arrives
// whole. `full` is its light there.
fn share_of(light: vec4<f32>, full: vec3<f32>, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    for (var star = 0u; star < keys.counts.y && has_entered; star++) {
        if all(abs(keys.stars[star] - light) <= 1e-6 * vec4(vec3(length(light.xyz)), 0.0)) {
            shines[star] = full * shine_at(star, position, normal);
            return light_at(star, position);
        }
    }
    return vec3(1.0);
}

fn gathered_shine() -> vec3<f32> {
    return shines[0] + shines[1] + shines[2] + shines[3];
}

