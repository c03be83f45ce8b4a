
// The third pass: a thread lists the triangles that may shade one block's points, and chooses its chords.

// Above its address, an entry has the number of its caster, and these bits. A ray leaves a closed shell through a face
// that is turned to the star, so those are enough, but for points that have `IS_BEHIND`.
const CASTER_BITS = 6u;
const SKIPS_BEHIND = 0x40000000u;
const SKIPS_OTHERS = 0x80000000u;

// As in `src/shadow/paint/chords.rs`.
const CROSSED_CHORDS = 24.0;
const CROSSING_SINE = 0.3;
const MOST_CHORDS = 64.0;
// With more triangles, their edges run every way and their errors cancel.
const FEW_TRIANGLES = 48u;
// A face that is lit more obliquely gets no more chords for it.
const LEAST_COSINE = 0.3;
// The angle of the first direction that chords may have.
const FIRST_DIRECTION = -0.401;

// Bounds on some points. A block has two: for those in the plane of its first, and for the rest.
struct Cluster {
    exists: bool,
    // Its first point, and the slope of that one's face.
    origin: vec3<f32>,
    slope: vec2<f32>,
    // From the origin.
    low: vec3<f32>,
    high: vec2<f32>,
    // The least height of a point over that face's plane.
    floor: f32,
}

fn height_over(cluster: Cluster, point: vec3<f32>) -> f32 {
    return dot(point - cluster.origin, vec3(-cluster.slope, 1.0));
}

fn joined(cluster: Cluster, point: vec3<f32>, slope: vec2<f32>) -> Cluster {
    if !cluster.exists {
        return Cluster(true, point, slope, vec3(0.0), vec2(0.0), 0.0);
    }
    let offset = point - cluster.origin;
    let floor = min(cluster.floor, height_over(cluster, point));
    return Cluster(true, cluster.origin, cluster.slope, min(cluster.low, offset), max(cluster.high, offset.xy), floor);
}

// All that a block's list depends on.
struct Receivers {
    first: Cluster,
    rest: Cluster,
    // The bits of the entries that none of them needs.
    skips: u32,
    // The least and the greatest half of what a pixel or a texel covers of a face, across the light and in its narrowest direction.
    blurs: vec2<f32>,
}

fn cosine_of(slope: vec2<f32>) -> f32 {
    return inverseSqrt(1.0 + dot(slope, slope));
}

fn receivers_on_faces(index: u32, job: u32) -> Receivers {
    let texel_from_light = jobs[job].picture_from_light[2] * jobs[job].texel;
    var found = Receivers(Cluster(), Cluster(), SKIPS_BEHIND | SKIPS_OTHERS, vec2(1e30, 0.0));
    var number = 0u;
    loop {
        let word = work[index].points[number];
        let point = bitcast<vec3<f32>>(word.xyz);
        let slope = slope_at(word);
        let texel = dot(vec4(point, 1.0), texel_from_light);
        if has(word.w, IS_WANTED) {
            if !found.first.exists || abs(height_over(found.first, point)) < texel {
                found.first = joined(found.first, point, slope);
            } else {
                found.rest = joined(found.rest, point, slope);
            }
            found.skips &= select(SKIPS_OTHERS, SKIPS_BEHIND, has(word.w, IS_BEHIND));
            let blur = 0.5 * texel * max(cosine_of(slope), LEAST_COSINE);
            found.blurs = vec2(min(found.blurs.x, blur), max(found.blurs.y, blur));
        }
        // On to this texel's second point, or to the next texel's first.
        let next = (number & ~4u) + select(1u, 5u, number % 4u == 3u);
        number = select(next, number + 4u, has(word.w, HAS_SECOND));
        continuing {
            break if number >= 128u;
        }
    }
    return found;
}

fn receivers_on_planes(block: Block, flags: u32) -> Receivers {
    let texel = jobs[block.job].texel;
    let centre = point_on_plane(block.job, centre_of(block), select(0.0, -1.0, has(flags, TWO_PLANES)));
    let half = vec2(3.5 * texel);
    return Receivers(Cluster(true, centre, vec2(0.0), vec3(-half, 0.0), half, 0.0), Cluster(), SKIPS_OTHERS, 0.5 * vec2(jobs[block.job].pixel, texel));
}

// What a box or a triangle may do to a cluster.
struct Threat {
    meets_box: bool,
    meets_triangle: bool,
    // The most that a ray rises before it meets the triangle.
    rise: f32,
    // Which of its sides may cross a star's disc.
    sides: vec3<bool>,
}

// An item in the light frame.
struct Obstacle {
    corners: mat3x3<f32>,
    low: vec3<f32>,
    high: vec3<f32>,
    slope: vec2<f32>,
    // The share of its rise that a ray may gain on a triangle's plane. It is not above 0 for one that is edge-on.
    gain: f32,
    // Across each side, toward the third corner.
    inward: mat3x2<f32>,
}

fn obstacle_of(item: Item, rows: mat3x4<f32>, tangent: f32) -> Obstacle {
    let corners = placed(item.corners, rows);
    let half = vec4(item.corners[1], 0.0) * mat3x4(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    let low = select(corners[0] - half, min(corners[0], min(corners[1], corners[2])), item.is_triangle);
    let high = select(corners[0] + half, max(corners[0], max(corners[1], corners[2])), item.is_triangle);
    let normal = normal_of(corners);
    let is_steep = abs(normal.z) <= max(1.1 * tangent, 1e-4) * length(normal.xy);
    let slope = select(-normal.xy / normal.z, vec2(0.0), is_steep);
    let turn = mat2x2(0.0, 1.0, -1.0, 0.0) * select(-1.0, 1.0, normal.z >= 0.0);
    let sides = mat3x2(corners[1].xy - corners[0].xy, corners[2].xy - corners[1].xy, corners[0].xy - corners[2].xy);
    return Obstacle(corners, low, high, slope, select(1.0 - tangent * length(slope), 0.0, is_steep), turn * sides);
}

fn threat_to(cluster: Cluster, obstacle: Obstacle, tangent: f32, blur: f32) -> Threat {
    let middle = 0.5 * (cluster.low.xy + cluster.high);
    let centre = cluster.origin.xy + middle;
    let half = cluster.high - middle;
    let apart = max(obstacle.low.xy - centre, centre - obstacle.high.xy) - half;
    let to_top = obstacle.high.z - (cluster.origin.z + cluster.low.z);
    let meets_box = cluster.exists && to_top > 0.0 && max(apart.x, apart.y) <= tangent * to_top + blur;

    let corners = obstacle.corners;
    let over_centre = corners[0].z - cluster.origin.z + dot(obstacle.slope, centre - corners[0].xy);
    let gap = over_centre - cluster.floor - dot(cluster.slope, middle) + dot(abs(obstacle.slope - cluster.slope), half);
    let rise = select(to_top, min(to_top, gap / obstacle.gain), obstacle.gain > 0.0);
    let reach = half + (tangent * rise + blur);
    let inward = obstacle.inward;
    let inside = vec3(dot(inward[0], centre - corners[0].xy), dot(inward[1], centre - corners[1].xy), dot(inward[2], centre - corners[2].xy));
    let spread = reach * mat3x2(abs(inward[0]), abs(inward[1]), abs(inward[2]));
    let meets = meets_box && rise > 0.0 && all(inside + spread >= vec3(0.0));
    return Threat(meets_box, meets, select(0.0, rise, meets), vec3(meets) & (inside < spread));
}

fn direction_of(number: u32) -> vec2<f32> {
    let angle = FIRST_DIRECTION + f32(number) * (PI / 8.0);
    return vec2(cos(angle), sin(angle));
}

// For each direction that chords may have, the sine of the least angle at which an edge crosses it.
fn crossed_by(sines: mat2x4<f32>, across: vec2<f32>, counts: bool) -> mat2x4<f32> {
    let directions = mat4x2(direction_of(0u), direction_of(1u), direction_of(2u), direction_of(3u));
    let unit = across * inverseSqrt(dot(across, across) + 1e-36);
    let ignored = select(1.0, 0.0, counts && any(across != vec2(0.0)));
    return mat2x4(min(sines[0], abs(unit * directions) + ignored), min(sines[1], abs(vec2(unit.y, -unit.x) * directions) + ignored));
}

struct Search {
    room: Room,
    rise: f32,
    sines: mat2x4<f32>,
}

fn search_casters(job: u32, receivers: Receivers, start: Room) -> Search {
    let tangent = jobs[job].star_tangent;
    let first = jobs[job].first_caster;
    let count = jobs[job].casters;
    var found = Search(start, 0.0, mat2x4(vec4(1.0), vec4(1.0)));
    // One loop goes through all the trees, so that threads stay in step.
    var started = 0u;
    var mesh = Mesh();
    loop {
        if mesh.first >= mesh.end {
            mesh = meshes[first + started];
            started++;
        }
        let item = load_item(mesh.first);
        let obstacle = obstacle_of(item, mesh.light_from_mesh, tangent);
        let one = threat_to(receivers.first, obstacle, tangent, receivers.blurs.y);
        let other = threat_to(receivers.rest, obstacle, tangent, receivers.blurs.y);
        let side = select(SKIPS_OTHERS, SKIPS_BEHIND, normal_of(obstacle.corners).z > 0.0);
        let skips = select(0u, side, item.is_closed && obstacle.gain > 0.0);
        if item.is_triangle && (one.meets_triangle || other.meets_triangle) && !has(receivers.skips, skips) {
            found.room = add_entry(found.room, mesh.first | ((started - 1u) << ADDRESS_BITS) | skips);
            found.rise = max(found.rise, max(one.rise, other.rise));
            let sides = one.sides | other.sides;
            found.sines = crossed_by(found.sines, obstacle.inward[0], sides.x);
            found.sines = crossed_by(found.sines, obstacle.inward[1], sides.y);
            found.sines = crossed_by(found.sines, obstacle.inward[2], sides.z);
        }
        mesh.first = select(item.past, mesh.first + 3u, one.meets_box || other.meets_box);
        continuing {
            break if mesh.first >= mesh.end && started >= count;
        }
    }
    return found;
}

// About one chord for each pixel of the widest penumbra, and no more than edges that cross them need.
fn list_of(found: Search, penumbra_pixels: f32) -> List {
    let pairs = max(found.sines[0], found.sines[1]);
    let best = max(max(pairs.x, pairs.y), max(pairs.z, pairs.w));
    let bits = dot(vec4<u32>(found.sines[0] == vec4(best)), vec4(1u, 2u, 4u, 8u))
        + dot(vec4<u32>(found.sines[1] == vec4(best)), vec4(16u, 32u, 64u, 128u));
    let sine = select(max(best, 1e-3), 1.0, found.room.count > FEW_TRIANGLES);
    let enough = clamp(max(CROSSED_CHORDS * CROSSING_SINE / sine, 0.5 * penumbra_pixels), CROSSED_CHORDS, MOST_CHORDS);
    let chords = 4u * u32(ceil(min(penumbra_pixels + 2.0, enough) / 4.0));
    return List(found.room.first, min(found.room.count, found.room.size), chords, firstTrailingBit(bits));
}

@compute @workgroup_size(32)
fn list_casters(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= arrayLength(&blocks) {
        return;
    }
    let block = blocks[thread.x];
    let flags = jobs[block.job].flags;
    var receivers = receivers_on_planes(block, flags);
    if has(flags, ON_FACES) {
        // A block without faces keeps its list of no chords, which tells the last pass.
        if work[thread.x].list.count == 0u {
            return;
        }
        receivers = receivers_on_faces(thread.x, block.job);
    }
    var found = Search(short_room(thread.x), 0.0, mat2x4<f32>());
    if receivers.first.exists {
        loop {
            found = search_casters(block.job, receivers, found.room);
            if is_final(found.room, thread.x) {
                break;
            }
            found.room = long_room(found.room.count);
        }
    }
    work[thread.x].list = list_of(found, jobs[block.job].star_tangent * found.rise / receivers.blurs.x);
}
