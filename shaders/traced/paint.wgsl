
// The last pass: a thread paints 2×2 texels with the light at their points.

const FULL_LIGHT = vec4(0xffffffffu);

// A block's list, and what `../paint/blockers.wgsl` asks for.
struct Blockers {
    job: u32,
    first_caster: u32,
    first: u32,
    count: u32,
    chords: u32,
    direction: vec2<f32>,
    star_tangent: f32,
    darkening: vec2<f32>,
    // What the points count from.
    origin: vec3<f32>,
    is_behind: vec4<bool>,
}

fn load_blocker(blockers: Blockers, index: u32) -> Blocker {
    let entry = pool.entries[blockers.first + index];
    let rows = meshes[blockers.first_caster + ((entry >> ADDRESS_BITS) & ((1u << CASTER_BITS) - 1u))].light_from_mesh;
    let origin = blockers.origin;
    let turn = blockers.direction;
    let x = vec4(rows[0].xyz, rows[0].w - origin.x);
    let y = vec4(rows[1].xyz, rows[1].w - origin.y);
    let to_chords = mat3x4(x * turn.x + y * turn.y, y * turn.x - x * turn.y, vec4(rows[2].xyz, rows[2].w - origin.z));
    let is_skipped = select(vec4(has(entry, SKIPS_OTHERS)), vec4(has(entry, SKIPS_BEHIND)), blockers.is_behind);
    return Blocker(placed(load_corners(entry), to_chords), !is_skipped);
}

fn open_sky(blockers: Blockers, chords: Chords) -> vec4<u32> {
    let discs = jobs[blockers.job].sky;
    let first = cells_beside(vec3(along_chords(blockers.direction, discs[0].xy), discs[0].z), chords);
    return vec4(CELLS) & first & cells_beside(vec3(along_chords(blockers.direction, discs[1].xy), discs[1].z), chords);
}

// The nearer or the farther points of 2×2 texels.
struct Layer {
    // Each column is one point, and 1.
    positions: mat4x4<f32>,
    slopes: mat4x2<f32>,
    flags: vec4<u32>,
}

fn load_layer(index: u32, thread: u32, which: u32) -> Layer {
    let first = thread % 16u * 8u + 4u * which;
    let a = work[index].points[first];
    let b = work[index].points[first + 1u];
    let c = work[index].points[first + 2u];
    let d = work[index].points[first + 3u];
    let positions = mat4x4(
        vec4(bitcast<vec3<f32>>(a.xyz), 1.0), vec4(bitcast<vec3<f32>>(b.xyz), 1.0),
        vec4(bitcast<vec3<f32>>(c.xyz), 1.0), vec4(bitcast<vec3<f32>>(d.xyz), 1.0),
    );
    return Layer(positions, mat4x2(slope_at(a), slope_at(b), slope_at(c), slope_at(d)), vec4(a.w, b.w, c.w, d.w));
}

fn layer_on_plane(block: Block, thread: u32, flags: u32, which: u32) -> Layer {
    let z = select(0.0, 1.0 - 2.0 * f32(which), has(flags, TWO_PLANES));
    let first = vec4(point_on_plane(block.job, centre_of(block) - 3.5 + vec2<f32>(first_of_four(thread)), z), 1.0);
    let step = vec4(jobs[block.job].texel, 0.0, 0.0, 0.0);
    let own_flags = IS_WANTED | select(0u, HAS_SECOND, has(flags, TWO_PLANES) && which == 0u);
    return Layer(mat4x4(first, first + step, first + step.yxyy, first + step.xxyy), mat4x2<f32>(), vec4(own_flags));
}

fn have(flags: vec4<u32>, flag: u32) -> vec4<bool> {
    return (flags & vec4(flag)) != vec4(0u);
}

// Of the points that `exist`.
fn light_in(layer: Layer, exist: vec4<bool>, job: u32, list: List) -> vec4<u32> {
    let is_wanted = exist & have(layer.flags, IS_WANTED);
    let at = layer.positions;
    let origin = select(select(at[3], at[2], is_wanted.z), select(at[1], at[0], is_wanted.x), any(is_wanted.xy)).xyz;
    let turn = direction_of(list.direction);
    let parts = transpose(at);
    let x = parts[0] - origin.x;
    let y = parts[1] - origin.y;
    let blur = 0.5 * dot(jobs[job].picture_from_light[2], vec4(origin, 1.0)) * jobs[job].texel;
    let slopes = layer.slopes;
    let cosines = vec4(cosine_of(slopes[0]), cosine_of(slopes[1]), cosine_of(slopes[2]), cosine_of(slopes[3]));
    // A face that is edge-on to the star gets no blur.
    let cosine = select(cosines, vec4(0.0), have(layer.flags, IS_SHARP));
    let points = Points(transpose(mat4x4(x * turn.x + y * turn.y, y * turn.x - x * turn.y, parts[2] - origin.z, cosine)), blur);

    let blockers = Blockers(
        job, jobs[job].first_caster, list.first, list.count * u32(any(is_wanted)), list.chords, turn, jobs[job].star_tangent,
        jobs[job].darkening, origin, have(layer.flags, IS_BEHIND),
    );
    let otherwise = select(FULL_LIGHT, vec4(0u), have(layer.flags, IS_BEHIND));
    return select(otherwise, light_past_blockers(blockers, points, is_wanted), is_wanted);
}

// The light at the nearer and the farther point of each texel.
struct Lights {
    near: vec4<u32>,
    far: vec4<u32>,
}

fn find_lights(thread: u32, block: Block, list: List, flags: u32) -> Lights {
    var near = FULL_LIGHT;
    var exist = vec4(true);
    var which = 0u;
    loop {
        var layer = layer_on_plane(block, thread, flags, which);
        if has(flags, ON_FACES) {
            layer = load_layer(thread / 16u, thread, which);
        }
        let has_second = have(layer.flags, HAS_SECOND);
        let far = select(near, light_in(layer, exist, block.job, list), exist);
        near = select(near, far, which == 0u);
        if which == 1u || !any(has_second) {
            return Lights(near, far);
        }
        exist = has_second;
        which++;
    }
    return Lights();
}

@compute @workgroup_size(64)
fn paint_traced(@builtin(global_invocation_id) thread: vec3<u32>) {
    free_long_rooms(thread.x);
    let index = thread.x / 16u;
    if index >= arrayLength(&blocks) {
        return;
    }
    let block = blocks[index];
    let list = work[index].list;
    let flags = jobs[block.job].flags;
    let has_points = has(flags, ON_FACES) && list.chords > 0u;
    var lights = Lights(FULL_LIGHT, FULL_LIGHT);
    if has_points || list.count > 0u {
        lights = find_lights(thread.x, block, list, flags);
    }
    var parting = vec4(0.0);
    if has_points {
        parting = work[index].partings[thread.x % 16u];
    }

    let light = channels_of(lights.near, lights.far);
    let values = transpose(mat4x4(light[0], light[1], light[2], parting));
    let at = halves(jobs[block.job].corner) + halves(block.place) * 8u + first_of_four(thread.x);
    let layer = jobs[block.job].layer;
    textureStore(atlas, at, layer, values[0]);
    textureStore(atlas, at + vec2(1u, 0u), layer, values[1]);
    textureStore(atlas, at + vec2(0u, 1u), layer, values[2]);
    textureStore(atlas, at + vec2(1u, 1u), layer, values[3]);
}
