
// A page on a mesh that only triangles shade. See `src/shadow/hull/`. A thread paints 2×2 texels, and lengths are in
// texels.

// The run of a block's triangles, and what `blockers.wgsl` asks for.
struct Blockers {
    tile: Tile,
    first: u32,
    count: u32,
    chords: u32,
    star_tangent: f32,
    darkening: vec2<f32>,
    sky: Run,
}

fn load_blocker(blockers: Blockers, index: u32) -> Blocker {
    let turn = blockers.tile.chord_direction;
    let to_chords = mat3x3(turn.x, -turn.y, 0.0, turn.y, turn.x, 0.0, 0.0, 0.0, 1.0);
    return Blocker(to_chords * load_triangle(blockers.tile, blockers.first + index), vec4(true));
}

// Each of the job's far globes is a centre and a radius in `data`.
fn open_sky(blockers: Blockers, chords: Chords) -> vec4<u32> {
    var open = vec4(CELLS);
    for (var index = blockers.sky.first; index < end_of(blockers.sky); index++) {
        let disc = data[index];
        open &= cells_beside(vec3(along_chords(blockers.tile.chord_direction, disc.xy), disc.z), chords);
    }
    return open;
}

fn cosine_of(faces: Faces) -> vec4<f32> {
    return inverseSqrt(1.0 + faces.slope_x * faces.slope_x + faces.slope_y * faces.slope_y);
}

// `local` is the first of the four texels, within the tile.
fn paint_four(job: Job, texel: Texel, local: vec2<u32>) {
    let tile = texel.tile;
    let run = block_run(tile.casters, local);
    let blockers = Blockers(tile, run.first, run.count, tile.chords, job.star_tangent, linear_darkening(job).rg, job.sky);
    let x = f32(local.x) + vec4(0.0, 1.0, 0.0, 1.0);
    let y = f32(local.y) + vec4(0.0, 0.0, 1.0, 1.0);
    let layers = find_faces(tile, local, x, y);
    let depths = depths_to_part(tile, layers);
    // Only the lanes of a texel with two points use the second.
    let has_second = layers.second.z != layers.first.z;
    let second = mat2x4(lifted(tile, layers.second), cosine_of(layers.second));

    let turn = tile.chord_direction;
    var points = mat4x4(x * turn.x + y * turn.y, y * turn.x - x * turn.y, lifted(tile, layers.first), cosine_of(layers.first));
    var near = vec4(0u);
    var is_first = true;
    loop {
        let is_wanted = vec4(is_first) | has_second;
        let far = select(near, light_past_blockers(blockers, Points(transpose(points), 0.5), is_wanted), is_wanted);
        near = select(near, far, is_first);
        if !is_first || !any(has_second) {
            let light = channels_of(near, far);
            let between_faces = separator(depths[0], depths[1], (light[0] - light[1]) * (1.0 / SCALE));
            let own = Texel(tile, texel.at + local, texel.depths, texel.exists);
            store_four(job, own, mat4x4(light[0], light[1], light[2], between_faces));
            return;
        }
        is_first = false;
        points = mat4x4(points[0], points[1], second[0], second[1]);
    }
}

// Eight threads in a row paint one block of `block_run`.
@compute @workgroup_size(64)
fn paint_hull(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let texel = find_texel(group, vec3(0u));
    let block = thread / 8u;
    let within = vec2(thread % 4u, (thread / 4u) % 2u) * 2u;
    paint_four(jobs[texel.tile.job], texel, vec2(block % 2u * 8u, block / 2u * 4u) + within);
}
