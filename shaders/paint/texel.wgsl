
// Which texel a thread paints, where its two points are, and how their light is stored.

// What full light is stored as. See `Atlas::SCALE`.
const SCALE = 16384.0;
const TILES_PER_ROW = 64u;

struct Texel {
    tile: Tile,
    // In the atlas's layer.
    at: vec2<u32>,
    // On a mesh: as from `depths_to_part`.
    depths: vec2<f32>,
    // The last row of a dispatch has workgroups to spare.
    exists: bool,
}

fn find_texel(group: vec3<u32>, local: vec3<u32>) -> Texel {
    let index = group.y * TILES_PER_ROW + group.x;
    let tile = tiles[min(index, arrayLength(&tiles) - 1u)];
    let corner = vec2(tile.column_and_row & 0xffffu, tile.column_and_row >> 16u) * 16u;
    return Texel(tile, corner + local.xy, vec2(0.0), index < arrayLength(&tiles));
}

fn place_of(texel: Texel) -> vec2<f32> {
    return texel.tile.first + vec2<f32>(texel.at % 16u) * texel.tile.step;
}

// How far along their rays two points lie, from their Z in hull space.
fn depths_on_mesh(job: Job, z: vec2<f32>) -> vec2<f32> {
    let depths = z * job.depth_scale;
    return depths / (1.0 + depths / job.source.z);
}

// The tile's job, with the tile's own shells or plane.
fn job_of(tile: Tile) -> Job {
    var job = jobs[tile.job];
    job.shells.x = mix(job.shells.y, job.shells.x, tile.ceiling);
    job.depths = select(job.depths, depths_on_mesh(job, tile.plane.zz), job.surface == SURFACE_MESH);
    return job;
}

// `near` is the light at the point that is nearer to the star.
fn store(job: Job, texel: Texel, near: vec3<f32>, far: vec3<f32>) {
    var value = saturate(vec4(near.g, far.g, 0.5 * (near.rb + far.rb))) * SCALE;
    let between_faces = separator(texel.depths.xxxx, texel.depths.yyyy, near.gggg - far.gggg).x;
    value.a = select(value.a, between_faces, job.surface == SURFACE_MESH);
    if texel.exists {
        textureStore(atlas, texel.at, job.layer, value);
    }
}

// The same for 2×2 texels, of which `texel` is the first. Each column of `channels` is one channel of them all.
fn store_four(job: Job, texel: Texel, channels: mat4x4<f32>) {
    let values = transpose(channels);
    if texel.exists {
        textureStore(atlas, texel.at, job.layer, values[0]);
        textureStore(atlas, texel.at + vec2(1u, 0u), job.layer, values[1]);
        textureStore(atlas, texel.at + vec2(0u, 1u), job.layer, values[2]);
        textureStore(atlas, texel.at + vec2(1u, 1u), job.layer, values[3]);
    }
}

// 2, or 1 if a texel's two points are the same.
fn point_count(job: Job) -> u32 {
    return select(2u, 1u, job.depths.x == job.depths.y && job.shells.x == job.shells.y);
}

// How far along a ray it meets a globe's shell, or where it comes nearest if it misses.
fn shell_depth(job: Job, start: vec3<f32>, ray: vec3<f32>, shell: f32) -> f32 {
    let unit_from_light = job.surface_from_light;
    let origin = vec3(unit_from_light[0].w, unit_from_light[1].w, unit_from_light[2].w);
    let offset = vec4(start, 0.0) * unit_from_light;
    let along = vec4(ray, 0.0) * unit_from_light;
    // The root of a·s² + 2b·s + c that is nearer to the star, in the form that does not cancel.
    let a = dot(along, along);
    let b = dot(origin + offset, along);
    let c = shell + dot(2.0 * origin + offset, offset);
    let root = sqrt(max(b * b - a * c, 0.0));
    return select((root - b) / a, -c / (b + root), b > 0.0 && root > 0.0);
}

// The first (0) or the second (1) point of the texel at a place.
fn texel_point(job: Job, place: vec2<f32>, which: u32) -> vec3<f32> {
    let homogeneous = vec4(place, 1.0, 0.0) * job.base_from_place;
    let base = homogeneous.xy / homogeneous.z;
    let axes = job.surface_from_light;
    if job.surface == SURFACE_PLANE {
        return axes[0].xyz * base.x + axes[1].xyz * base.y;
    }
    if job.surface == SURFACE_TERRAIN {
        let aside = axes[0].xyz * base.x + axes[1].xyz * base.y;
        return aside * job.near + (aside + axes[2].xyz) * job.depths.x;
    }
    // The rest lie on a ray from the star.
    let start = vec3(base * job.base_scale, 0.0);
    let ray = (job.source - start) / job.source.z;
    var depth = select(job.depths.x, job.depths.y, which == 1u);
    if job.surface == SURFACE_GLOBE {
        depth = shell_depth(job, start, ray, select(job.shells.x, job.shells.y, which == 1u));
    }
    return start + ray * depth;
}

// From one of a texel's points to those of the next texels in x and y.
fn steps_to_next(job: Job, texel: Texel, which: u32, point: vec3<f32>) -> mat2x3<f32> {
    let right = texel_point(job, place_of(texel) + vec2(texel.tile.step, 0.0), which);
    return mat2x3(right - point, texel_point(job, place_of(texel) + vec2(0.0, texel.tile.step), which) - point);
}

// The cheapest painters take four rows of a tile at a time, so that a thread reads its job once for four texels.
@compute @workgroup_size(16, 4)
fn paint_lit(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    var texel = find_texel(group, local);
    let job = job_of(texel.tile);
    for (var turn = 0u; turn < 4u; turn++) {
        store(job, texel, vec3(1.0), vec3(1.0));
        texel.at.y += 4u;
    }
}

// A tile of a paged slice's directory, which the CPU has worked out.
@compute @workgroup_size(16, 4)
fn paint_directory(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let texel = find_texel(group, local);
    let layer = jobs[texel.tile.job].layer;
    for (var row = 0u; row < 16u && texel.exists; row += 4u) {
        textureStore(atlas, texel.at + vec2(0u, row), layer, data[texel.tile.faces.first + (local.y + row) * 16u + local.x]);
    }
}
