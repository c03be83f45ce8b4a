
// The first pass: a thread lists the receiver's faces that one block may show.

// A bit of an entry. The face is the outside of a closed shell that shades itself, and is turned from the star.
const IS_UNLIT = 0x80000000u;

// The receiver's own axes to the picture, with x and y counted from the block's centre.
fn picture_from_mesh(block: Block, light_from_mesh: mat3x4<f32>) -> mat4x4<f32> {
    let rows = jobs[block.job].picture_from_light;
    let centre = centre_of(block);
    let from_light = mat4x4(rows[0] - centre.x * rows[2], rows[1] - centre.y * rows[2], rows[2], rows[3]);
    return mat4x4(light_from_mesh[0], light_from_mesh[1], light_from_mesh[2], vec4(0.0, 0.0, 0.0, 1.0)) * from_light;
}

// A triangle in the picture. It needs no clipping, since these are homogeneous.
struct SeenFace {
    // (x, y, 1) times this is the corners' weights at a place, up to a positive factor. They are negative outside it.
    weights: mat3x3<f32>,
    // For each of those, the most that it changes over a square that reaches one texel to each side.
    steps: vec3<f32>,
    depths: vec3<f32>,
    // The least and the greatest place. One that reaches behind the eye has no bounds.
    low: vec2<f32>,
    high: vec2<f32>,
    // The way that its corners run, as a sign. It is 0 if it is edge-on, or behind the eye.
    winding: f32,
}

fn see_face(corners: mat3x3<f32>, picture: mat4x4<f32>) -> SeenFace {
    let a = vec4(corners[0], 1.0) * picture;
    let b = vec4(corners[1], 1.0) * picture;
    let c = vec4(corners[2], 1.0) * picture;
    let plain = mat3x3(cross(b.xyz, c.xyz), cross(c.xyz, a.xyz), cross(a.xyz, b.xyz));
    let volume = dot(a.xyz, plain[0]);
    let parts = transpose(plain);
    let steps = abs(parts[0]) + abs(parts[1]);
    let w = vec3(a.z, b.z, c.z);
    let winding = select(0.0, sign(volume), any(w > vec3(0.0)) && all(vec3(abs(volume)) > 1e-3 * abs(w) * steps));

    let is_ahead = all(w > vec3(0.0));
    let low = select(vec2(-1e9), min(a.xy / a.z, min(b.xy / b.z, c.xy / c.z)), is_ahead);
    let high = select(vec2(1e9), max(a.xy / a.z, max(b.xy / b.z, c.xy / c.z)), is_ahead);
    return SeenFace(plain * winding, steps, vec3(a.w, b.w, c.w), low, high, winding);
}

fn search_faces(block: Block, flags: u32, start: Room) -> Room {
    let mesh = meshes[receiver_of(block.job)];
    let picture = picture_from_mesh(block, mesh.light_from_mesh);
    let half = 3.5 + jobs[block.job].reach;
    let middle = half * picture[2];
    let walls = mat4x4(middle - picture[0], middle + picture[0], middle - picture[1], middle + picture[1]);
    let slants = transpose(walls);
    let front = select(-1.0, 1.0, has(flags, MIRRORED));

    var room = start;
    var address = mesh.first;
    loop {
        let item = load_item(address);
        let corners = item.corners;
        let to_corner = abs(slants[0]) * corners[1].x + abs(slants[1]) * corners[1].y + abs(slants[2]) * corners[1].z;
        let is_in_box = all(vec4(corners[0], 1.0) * walls + to_corner >= vec4(0.0));

        let face = see_face(corners, picture);
        let is_front = face.winding == front;
        let may_show = face.winding != 0.0 && (is_front || !item.is_closed || has(flags, FROM_INSIDE));
        let meets_block = all(max(face.low, -face.high) <= vec2(half))
            && all(transpose(face.weights)[2] + half * face.steps >= vec3(0.0));
        if item.is_triangle && may_show && meets_block {
            let is_turned_away = dot(normal_of(corners), mesh.light_from_mesh[2].xyz) < 0.0;
            let is_unlit = is_turned_away && item.is_closed && is_front && has(flags, SHADES_ITSELF);
            room = add_entry(room, address | select(0u, IS_UNLIT, is_unlit));
        }
        address = select(item.past, address + 3u, is_in_box);
        continuing {
            break if address >= mesh.end;
        }
    }
    return room;
}

@compute @workgroup_size(32)
fn list_faces(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= arrayLength(&blocks) {
        return;
    }
    let block = blocks[thread.x];
    let flags = jobs[block.job].flags;
    var room = short_room(thread.x);
    if has(flags, ON_FACES) {
        loop {
            room = search_faces(block, flags, room);
            if is_final(room, thread.x) {
                break;
            }
            room = long_room(room.count);
        }
    }
    work[thread.x].list = List(room.first, min(room.count, room.size), 0u, 0u);
}
