
// The second pass: a thread finds the points of 2×2 texels, which are the lanes of each vec4.
//
// A texel has the point that its centre shows. Along an outline it has a second one, on the face before or behind that,
// so that each sample of a pixel finds the light of its own face.

// A point's x, y and z are the bits of its position. Its w has these flags, and above them its face's normal.
// One that is not wanted is fully lit, unless it lies behind.
const IS_WANTED = 1u;
// It lies past the terminator of a closed shell. Just past that, smooth normals still catch the star. So there it is
// wanted, and is shaded by the faces that are turned from the star, which leaves out its own shell's lit side.
const IS_BEHIND = 2u;
// Its texel lies on an outline. Blur would there bring in shadows that are hidden, or fall past its face.
const IS_SHARP = 4u;
// The nearer point of a texel that has two.
const HAS_SECOND = 8u;

// The least cosine of a point that is wanted. Smooth normals lean so far on a cylinder of twelve sides.
const TERMINATOR = -0.26;
// Faces are two points if their depths differ by this many texels, and by this share, which 16 bits can tell.
const GAP_TEXELS = 2.0;
const GAP_SHARE = 0.004;
// The greatest depth of a lookup. See `src/shadow/traced/window.rs`.
const DEEPEST = 2048.0;

// A face as a texel sees it is one word, and the least is the nearest. From the top, it has the root of its depth, its
// place in the list, and a bit if it is unlit.
const NO_FACE = vec4(0xffffffffu);
const PLACE_BITS = 13u;
const DEPTH_STEPS = 524286.0;

fn face_words(depth: vec4<f32>, place: u32, entry: u32) -> vec4<u32> {
    let steps = vec4<u32>(sqrt(saturate(depth * (1.0 / DEEPEST))) * DEPTH_STEPS);
    return (steps << vec4(PLACE_BITS)) | vec4((place << 1u) | u32(has(entry, IS_UNLIT)));
}

fn depth_of(faces: vec4<u32>) -> vec4<f32> {
    let root = vec4<f32>(faces >> vec4(PLACE_BITS)) * (1.0 / DEPTH_STEPS);
    return root * root * DEEPEST;
}

// `NO_FACE` is unlit too.
fn is_lit(faces: vec4<u32>) -> vec4<bool> {
    return (faces & vec4(1u)) == vec4(0u);
}

fn weights_at(face: SeenFace, x: vec4<f32>, y: vec4<f32>) -> mat3x4<f32> {
    let sides = face.weights;
    return mat3x4(
        sides[0].x * x + sides[0].y * y + sides[0].z, sides[1].x * x + sides[1].y * y + sides[1].z,
        sides[2].x * x + sides[2].y * y + sides[2].z,
    );
}

// How far each place lies inside each side, as half the width of a square about it that touches the side.
fn clearances(face: SeenFace, x: vec4<f32>, y: vec4<f32>) -> mat3x4<f32> {
    let weights = weights_at(face, x, y);
    let scales = 1.0 / max(face.steps, vec3(1e-30));
    return mat3x4(weights[0] * scales.x, weights[1] * scales.y, weights[2] * scales.z);
}

fn least_of(three: mat3x4<f32>) -> vec4<f32> {
    return min(three[0], min(three[1], three[2]));
}

// The corners' weights at the point of a face that is about nearest to each place. They add up to 1.
fn nearest_weights(face: SeenFace, x: vec4<f32>, y: vec4<f32>) -> mat3x4<f32> {
    let inside = clearances(face, x, y);
    let least = least_of(inside);
    let is_first = inside[0] == least;
    let is_second = inside[1] == least;
    let inward = transpose(face.weights);
    let step_x = select(select(sign(inward[0]).zzzz, sign(inward[0]).yyyy, is_second), sign(inward[0]).xxxx, is_first);
    let step_y = select(select(sign(inward[1]).zzzz, sign(inward[1]).yyyy, is_second), sign(inward[1]).xxxx, is_first);
    let outside = max(-least, vec4(0.0));
    let plain = weights_at(face, x + step_x * outside, y + step_y * outside);
    let kept = mat3x4(max(plain[0], vec4(1e-30)), max(plain[1], vec4(1e-30)), max(plain[2], vec4(1e-30)));
    let scale = 1.0 / (kept[0] + kept[1] + kept[2]);
    return mat3x4(kept[0] * scale, kept[1] * scale, kept[2] * scale);
}

fn if_inside(words: vec4<u32>, inside: mat3x4<f32>, shift: vec3<f32>) -> vec4<u32> {
    let least = least_of(mat3x4(inside[0] + shift.x, inside[1] + shift.y, inside[2] + shift.z));
    return select(NO_FACE, words, least >= vec4(-1e-3));
}

// What each texel shows.
struct Shown {
    centre: vec4<u32>,
    // The nearest lit face within its reach.
    nearest: vec4<u32>,
    // The farthest lit one that a corner shows, or 0.
    farthest: vec4<u32>,
    // The nearest and the farthest of all that those show, which may be `NO_FACE`.
    near_around: vec4<u32>,
    far_around: vec4<u32>,
}

fn find_shown(list: List, picture: mat4x4<f32>, reach: f32, x: vec4<f32>, y: vec4<f32>) -> Shown {
    var centre = NO_FACE;
    var nearest = NO_FACE;
    var corner_0 = NO_FACE;
    var corner_1 = NO_FACE;
    var corner_2 = NO_FACE;
    var corner_3 = NO_FACE;
    // A texel's corners lie a little past its reach, so that it also counts as on an outline that its neighbours show.
    let corner = 0.4 + 0.6 * reach;
    var place = 0u;
    loop {
        let entry = pool.entries[list.first + place];
        let face = see_face(load_corners(entry), picture);
        let words = face_words(nearest_weights(face, x, y) * face.depths, place, entry);
        let inside = clearances(face, x, y);
        centre = min(centre, if_inside(words, inside, vec3(0.0)));

        let in_box = min(min(x - face.low.x, face.high.x - x), min(y - face.low.y, face.high.y - y));
        // The part of a thin face that lies behind the eye comes as near, but with all its weights negative.
        let is_ahead = max(inside[0], max(inside[1], inside[2])) > vec4(0.0);
        let is_in_reach = is_ahead & (min(in_box, least_of(inside)) >= vec4(-reach));
        nearest = min(nearest, select(NO_FACE, words, is_in_reach & is_lit(words)));

        let slopes = transpose(face.weights);
        let right = slopes[0] * corner / face.steps;
        let down = slopes[1] * corner / face.steps;
        corner_0 = min(corner_0, if_inside(words, inside, right + down));
        corner_1 = min(corner_1, if_inside(words, inside, right - down));
        corner_2 = min(corner_2, if_inside(words, inside, down - right));
        corner_3 = min(corner_3, if_inside(words, inside, -right - down));
        continuing {
            place++;
            break if place >= list.count;
        }
    }
    let farthest = max(max(lit_or_0(corner_0), lit_or_0(corner_1)), max(lit_or_0(corner_2), lit_or_0(corner_3)));
    let near_around = min(min(corner_0, corner_1), min(corner_2, corner_3));
    return Shown(centre, nearest, farthest, near_around, max(max(corner_0, corner_1), max(corner_2, corner_3)));
}

fn lit_or_0(faces: vec4<u32>) -> vec4<u32> {
    return select(vec4(0u), faces, is_lit(faces));
}

// The face of each texel's nearer point, and of its farther one.
struct TwoFaces {
    near: vec4<u32>,
    far: vec4<u32>,
    is_on_outline: vec4<bool>,
}

// `gaps` gives the least gap between two points from a depth and 1.
fn choose_faces(shown: Shown, gaps: vec2<f32>) -> TwoFaces {
    let nearest = depth_of(shown.nearest);
    let gap = gaps.x * nearest + gaps.y;
    // An unlit face is black whatever its texel holds, so it gives way to a lit one beside it.
    let gives_way = (shown.centre == NO_FACE) | (!is_lit(shown.centre) & (abs(depth_of(shown.centre) - nearest) < gap));
    let main = select(shown.centre, shown.nearest, gives_way & is_lit(shown.nearest));
    let depth = depth_of(main);
    let has_before = is_lit(shown.nearest) & (nearest < depth - gap);
    let has_behind = depth_of(shown.farthest) > depth * (1.0 + gaps.x) + gaps.y;
    let far = select(select(NO_FACE, shown.farthest, has_behind), main, has_before);
    let is_on_outline = (shown.far_around == NO_FACE) | (depth_of(shown.far_around) - depth_of(shown.near_around) > gap);
    return TwoFaces(select(main, shown.nearest, has_before), far, is_on_outline);
}

// A face's normal on the star's side, as a point keeps it above its flags. Its parts add up to 1.
fn packed_normal(normal: vec3<f32>) -> u32 {
    let steps = vec2<u32>(normal.xy * 8191.0 + 8192.5);
    return (steps.x << 4u) | (steps.y << 18u);
}

// A face that is lit more obliquely counts as having this slope.
const STEEPEST = 50.0;

fn slope_of(normal: vec3<f32>) -> vec2<f32> {
    return -normal.xy / max(normal.z, 1.0 / STEEPEST);
}

fn slope_at(point: vec4<u32>) -> vec2<f32> {
    let across = (vec2<f32>(vec2(point.w >> 4u, point.w >> 18u) & vec2(16383u)) - 8192.0) * (1.0 / 8191.0);
    return slope_of(vec3(across, 1.0 - abs(across.x) - abs(across.y)));
}

// `lifts` gives how far a point must lie off its face from its w and 1.
fn point_on(entry: u32, at: vec2<f32>, picture: mat4x4<f32>, light_from_mesh: mat3x4<f32>, lifts: vec2<f32>) -> vec4<u32> {
    let corners = load_corners(entry);
    let on_mesh = vec4(corners * transpose(nearest_weights(see_face(corners, picture), at.xxxx, at.yyyy))[0], 1.0);
    let plain = vec4(normal_of(corners), 0.0) * light_from_mesh;
    let normal = plain / (select(-1.0, 1.0, plain.z >= 0.0) * (abs(plain.x) + abs(plain.y) + abs(plain.z)));
    // A step along the light moves no shadow's edge.
    let lift = (lifts.x * dot(on_mesh, picture[2]) + lifts.y) / max(normal.z, 1.0 / STEEPEST);
    let if_unlit = select(IS_WANTED | IS_BEHIND, IS_BEHIND, -normalize(normal).z < TERMINATOR);
    let flags = select(IS_WANTED, if_unlit, has(entry, IS_UNLIT));
    return vec4(bitcast<vec3<u32>>(on_mesh * light_from_mesh + vec3(0.0, 0.0, lift)), packed_normal(normal) | flags);
}

@compute @workgroup_size(64)
fn find_points(@builtin(global_invocation_id) thread: vec3<u32>) {
    free_long_rooms(thread.x);
    let index = thread.x / 16u;
    if index >= arrayLength(&blocks) {
        return;
    }
    let list = work[index].list;
    if list.count == 0u {
        return;
    }
    let block = blocks[index];
    let light_from_mesh = meshes[receiver_of(block.job)].light_from_mesh;
    let picture = picture_from_mesh(block, light_from_mesh);
    let first = vec2<f32>(first_of_four(thread.x)) - 3.5;
    let shown = find_shown(list, picture, jobs[block.job].reach, first.x + vec4(0.0, 1.0, 0.0, 1.0), first.y + vec4(0.0, 0.0, 1.0, 1.0));

    // Depth and w both grow along the line of sight, so a texel's length is linear in the depth.
    let texel = jobs[block.job].texel;
    let w_per_depth = length(picture[2].xyz) / length(picture[3].xyz);
    let least_w = picture[2].w - w_per_depth * picture[3].w;
    let faces = choose_faces(shown, vec2(GAP_SHARE, 0.0) + vec2(w_per_depth, least_w) * (GAP_TEXELS * texel * DEEPEST / 2.0));

    let lifts = vec2(0.05 * texel, jobs[block.job].face_error);
    let has_second = faces.far != NO_FACE;
    work[index].partings[thread.x % 16u] = 0.5 * (depth_of(faces.near) + depth_of(select(faces.near, faces.far, has_second)));
    var waiting = 15u | dot(vec4<u32>(has_second), vec4(16u, 32u, 64u, 128u));
    loop {
        let number = firstTrailingBit(waiting);
        let lane = number % 4u;
        let face = select(faces.near, faces.far, number >= 4u)[lane];
        var point = vec4(0u);
        if face != NO_FACE.x {
            let entry = pool.entries[list.first + ((face >> 1u) & (LONGEST_LIST - 1u))];
            point = point_on(entry, first + vec2(f32(lane % 2u), f32(lane / 2u)), picture, light_from_mesh, lifts);
        }
        point.w |= select(0u, HAS_SECOND, has(waiting, 16u << number)) | select(0u, IS_SHARP, faces.is_on_outline[lane]);
        work[index].points[thread.x % 16u * 8u + number] = point;
        continuing {
            waiting &= waiting - 1u;
            break if waiting == 0u;
        }
    }
}

// Without faces, the point of a texel on one of its job's planes. `at` counts texels from the job's corner.
fn point_on_plane(job: u32, at: vec2<f32>, z: f32) -> vec3<f32> {
    let rows = jobs[job].picture_from_light;
    return vec3((at - vec2(rows[0].w, rows[1].w)) * jobs[job].texel, z);
}
