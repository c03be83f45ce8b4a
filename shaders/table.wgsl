// Reads the receivers' table, which `src/shadow/table/words.rs` lays out. The host declares `antumbra_atlas`,
// `antumbra_sampler` and `antumbra_table`. Positions count from the camera, in the world's axes.

const ANTUMBRA_SOLID: u32 = 0u;
const ANTUMBRA_RINGS: u32 = 1u;
const ANTUMBRA_AIR: u32 = 2u;
const ANTUMBRA_PARTS: u32 = 3u;

// The only reader of the table. A host without storage buffers replaces its expression.
fn antumbra_bits(address: u32) -> vec4<u32> {
    return antumbra_table[address];
}

fn antumbra_word(address: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(antumbra_bits(address));
}

// The light of a star on one part of the body with this index in the frame. Past the table's ends it is full.
fn antumbra_shadow_on(camera: u32, body: u32, part: u32, star: u32, position: vec3<f32>) -> vec3<f32> {
    let counts = antumbra_bits(0u);
    if camera >= counts.x || body >= counts.y || part >= ANTUMBRA_PARTS || star >= counts.z {
        return vec3(1.0);
    }
    let slot = (ANTUMBRA_PARTS * body + part) * counts.z + star;
    let entry = antumbra_bits(antumbra_bits(1u + camera).x + slot / 4u)[slot % 4u];
    if entry == 0u {
        return vec3(1.0);
    }
    let at = position - antumbra_word(entry).xyz;
    let matrix = mat4x4(
        antumbra_word(entry + 1u), antumbra_word(entry + 2u), antumbra_word(entry + 3u), antumbra_word(entry + 4u),
    );
    if antumbra_bits(entry).w == 0u {
        return saturate((matrix * vec4(at, 1.0)).xyz);
    }
    let last = antumbra_bits(entry + 7u);
    let slice = AntumbraSlice(
        matrix, antumbra_word(entry + 5u), antumbra_word(entry + 6u), bitcast<vec2<f32>>(last.xy), last.z, last.w,
    );
    return antumbra_light(antumbra_atlas, antumbra_sampler, slice, at);
}

// Whether a zone, which is a box or an ellipsoid, holds a position.
fn antumbra_holds(zone: u32, position: vec3<f32>) -> bool {
    let at = position - antumbra_word(zone).xyz;
    let rows = mat3x4(antumbra_word(zone + 1u), antumbra_word(zone + 2u), antumbra_word(zone + 3u));
    let step = vec4(at, 0.0) * rows;
    let anchor = vec3(rows[0].w, rows[1].w, rows[2].w);
    // On the ground, the anchor's square less 1 would cancel in f32, so it comes ready.
    let round = dot(step, step + 2.0 * anchor) + antumbra_word(zone).w <= 0.0;
    return select(all(abs(step + anchor) <= vec3(1.0)), round, antumbra_bits(zone + 4u).z == 1u);
}

// The body and the part at a position, or a body past the last.
fn antumbra_receiver_at(camera: u32, position: vec3<f32>) -> vec2<u32> {
    var found = vec4(0xffffffffu);
    if camera >= antumbra_bits(0u).x {
        return found.xy;
    }
    let tree = antumbra_bits(1u + camera).yz;
    for (var node = tree.x; node < tree.y;) {
        if any(position < antumbra_word(node).xyz) || any(position > antumbra_word(node + 1u).xyz) {
            node = antumbra_bits(node).w;
            continue;
        }
        let zone = antumbra_bits(node + 1u).w;
        if zone != 0u && antumbra_bits(zone + 4u).w < found.w && antumbra_holds(zone, position) {
            found = antumbra_bits(zone + 4u);
        }
        node += 2u;
    }
    return found.xy;
}

// The light of a star at a position, on whichever receiver is there.
fn antumbra_shadow_at(camera: u32, star: u32, position: vec3<f32>) -> vec3<f32> {
    let receiver = antumbra_receiver_at(camera, position);
    return antumbra_shadow_on(camera, receiver.x, receiver.y, star, position);
}
fn antumbra_table_lobe(address: u32) -> AntumbraLobe {
    let words = mat4x4(
        antumbra_word(address), antumbra_word(address + 1u), antumbra_word(address + 2u), antumbra_word(address + 3u),
    );
    return AntumbraLobe(words[0].xyz, words[0].w, words[1].xyz, words[1].w, words[2].xyz, words[2].w, words[3].xyz);
}

// The light of a star that globes and rings reflect onto a surface of one part of a body. See `table/shine.rs`.
fn antumbra_shine_on(camera: u32, body: u32, part: u32, star: u32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let counts = antumbra_bits(0u);
    if camera >= counts.x || body >= counts.y || part >= ANTUMBRA_PARTS || star >= counts.z {
        return vec3(0.0);
    }
    let bodies = antumbra_bits(1u + camera).w;
    if bodies == 0u || antumbra_bits(bodies + body).w == 0u {
        return vec3(0.0);
    }
    let centred = position - antumbra_word(bodies + body).xyz;
    let record = antumbra_bits(bodies + body).w + 9u * star;
    var light = antumbra_shine(AntumbraShine(antumbra_table_lobe(record), antumbra_table_lobe(record + 4u)), centred, normal);
    let address = antumbra_bits(record + 8u)[part];
    if address != 0u {
        let map = AntumbraShineMap(antumbra_word(address), antumbra_word(address + 1u), antumbra_word(address + 2u));
        let place = antumbra_map_place(map, centred, normal);
        light += map.colour.rgb * dot(antumbra_word(address + 3u + place.cell), place.weights);
    }
    return light;
}
