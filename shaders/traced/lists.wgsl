
// Meshes' trees, and the lists of triangles that blocks take from them.

const SHORT_LIST = 64u;
// A longer list loses the rest. The controller traces no slice that it expects to come near this.
const LONGEST_LIST = 4096u;

// The low bits of a list's entry are the triangle's address in `trees`.
const ADDRESS_BITS = 24u;

// A box around the items that follow it, or a triangle. See `src/outline/flat_tree.rs`.
struct Item {
    // A triangle's corners, or a box's centre and half its size.
    corners: mat3x3<f32>,
    // The address past all that it holds.
    past: u32,
    is_triangle: bool,
    // Whether it is part of a closed shell that faces outward.
    is_closed: bool,
}

fn load_item(address: u32) -> Item {
    let first = trees[address];
    let second = trees[address + 1u];
    let corners = mat3x3(first.xyz, second.xyz, trees[address + 2u].xyz);
    return Item(corners, address + u32(first.w), second.w > 0.0, second.w > 1.0);
}

fn load_corners(entry: u32) -> mat3x3<f32> {
    return load_item(entry & ((1u << ADDRESS_BITS) - 1u)).corners;
}

fn placed(corners: mat3x3<f32>, rows: mat3x4<f32>) -> mat3x3<f32> {
    return mat3x3(vec4(corners[0], 1.0) * rows, vec4(corners[1], 1.0) * rows, vec4(corners[2], 1.0) * rows);
}

fn normal_of(corners: mat3x3<f32>) -> vec3<f32> {
    return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

// A run of `pool.entries`, and how many of them a search has asked for so far.
struct Room {
    first: u32,
    size: u32,
    count: u32,
}

fn short_room(block: u32) -> Room {
    return Room(block * SHORT_LIST, SHORT_LIST, 0u);
}

// Whether a block's search is over. One that found more than its short room holds must run again, in a long one.
fn is_final(room: Room, block: u32) -> bool {
    return room.count <= room.size || room.first != short_room(block).first;
}

fn long_room(wanted: u32) -> Room {
    let end = arrayLength(&pool.entries);
    let size = min(wanted, LONGEST_LIST);
    let first = min(arrayLength(&blocks) * SHORT_LIST + atomicAdd(&pool.used, size), end);
    return Room(first, min(size, end - first), 0u);
}

fn add_entry(room: Room, entry: u32) -> Room {
    if room.count < room.size {
        pool.entries[room.first + room.count] = entry;
    }
    return Room(room.first, room.size, room.count + 1u);
}

// The passes that read lists free the long ones, for the next pass that makes any.
fn free_long_rooms(thread: u32) {
    if thread == 0u {
        atomicStore(&pool.used, 0u);
    }
}
