// The slice pass: a workgroup paints one tile of a slice with the light at each texel's two depths.
// Positions are in the light frame (+Z toward the star), counted from a point of the slice.

const PI = 3.14159265;
const SCALE = 16384.0;
const TILES_PER_ROW = 64u;

const GLOBE = 0u;
const PLANE = 1u;
const SKIN = 3u;
const GROUND = 4u;

const ELLIPSOID = 0u;
const RINGS = 1u;
const OUTLINE = 2u;
const FACETS = 3u;
const DUST = 4u;
const LAND = 5u;

struct Job {
    // Matrices are stored row by row.
    base_from_texel: mat3x4<f32>,
    // A globe's map onto the unit sphere, a plane's axes, a skin's map onto its radius, or the axes of an overlook.
    axes: mat3x4<f32>,
    // Centre and radius.
    star: vec4<f32>,
    // Where rays come from, and the length of a base unit at z = 0. For ground, that is how far ahead rays start.
    source: vec4<f32>,
    // A globe: |origin|² - shell² for each shell. A volume: the z of each plane.
    depths: vec2<f32>,
    kind: u32,
    layer: u32,
    // z is where `data` has the terrain that it lies on.
    corner: vec4<u32>,
    // The star's intensity as a polynomial in mu, with a mean of 1.
    law: array<vec4<f32>, 6>,
}

struct Caster {
    // Onto the unit sphere or the unit ring.
    rows: mat3x4<f32>,
    sphere: vec4<f32>,
    // |origin|² - 1 in the unit sphere's space, which would cancel in f32 near the ground.
    // For triangles, how far toward the star a point is taken to lie. For dust, the width of its cells.
    // For a limb, its least radius. For a terrain, 1 if the texels lie on it.
    clearance: f32,
    // The most by which that space distorts an angle.
    stretch: f32,
    kind: u32,
    // Its run of `data`, or for triangles of `lists`.
    first: u32,
    count: u32,
    // The angles from the limb that a table of refracted light spans.
    glow_from: f32,
    glow_to: f32,
    padding: u32,
}

struct Tile {
    place: u32,
    job: u32,
    first: u32,
    count: u32,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
@group(0) @binding(1) var<storage> casters: array<Caster>;
@group(0) @binding(2) var<storage> lists: array<u32>;
@group(0) @binding(3) var<storage> data: array<vec4<f32>>;
@group(0) @binding(4) var<storage> tiles: array<Tile>;
@group(0) @binding(5) var atlas: texture_storage_2d_array<rgba16float, write>;

struct Texel {
    tile: Tile,
    at: vec2<u32>,
    exists: bool,
}

fn find_texel(group: vec3<u32>, local: vec3<u32>) -> Texel {
    let index = group.y * TILES_PER_ROW + group.x;
    let tile = tiles[min(index, arrayLength(&tiles) - 1u)];
    return Texel(tile, vec2(tile.place & 0xffffu, tile.place >> 16u) * 16u + local.xy, index < arrayLength(&tiles));
}

fn store(job: Job, texel: Texel, near: vec3<f32>, far: vec3<f32>) {
    var value = saturate(vec4(near.g, far.g, 0.5 * (near.rb + far.rb)));
    value.a = select(value.a, 0.5 * (job.depths.x + job.depths.y) * job.axes[0].x, job.kind == SKIN);
    if texel.exists {
        textureStore(atlas, job.corner.xy + texel.at, job.layer, value * SCALE);
    }
}

// How many different depths a texel has.
fn depth_count(job: Job) -> u32 {
    return select(2u, 1u, job.depths.x == job.depths.y);
}

fn ground_ray(job: Job, at: vec2<f32>) -> vec3<f32> {
    return (job.axes * (vec4(at, 1.0, 0.0) * job.base_from_texel)).xyz;
}

fn texel_point(job: Job, at: vec2<f32>, depth: u32) -> vec3<f32> {
    let mapped = vec4(at, 1.0, 0.0) * job.base_from_texel;
    let base = mapped.xy / mapped.z;
    let axes = job.axes;
    if job.kind == PLANE {
        return axes[0].xyz * base.x + axes[1].xyz * base.y;
    }
    if job.kind == GROUND {
        let aside = axes[0].xyz * base.x + axes[1].xyz * base.y;
        return aside * job.source.w + (aside + axes[2].xyz) * job.depths.x;
    }
    let source = job.source;
    let start = vec3(base * source.w, 0.0);
    let ray = (source.xyz - start) / source.z;
    var rise = select(job.depths.x, job.depths.y, depth == 1u);
    if job.kind == GLOBE {
        // The root nearer to the star of a·s² + 2b·s + c, or the closest approach of a ray that misses.
        let origin = vec3(axes[0].w, axes[1].w, axes[2].w);
        let offset = vec4(start, 0.0) * axes;
        let along = vec4(ray, 0.0) * axes;
        let a = dot(along, along);
        let b = dot(origin + offset, along);
        let c = rise + dot(2.0 * origin + offset, offset);
        let root = sqrt(max(b * b - a * c, 0.0));
        rise = select((root - b) / a, -c / (b + root), b > 0.0 && root > 0.0);
    }
    return start + ray * rise;
}

// The star as a point sees it. Its disc is the rays w + x·u + y·v with x² + y² < 1.
struct Sky {
    point: vec3<f32>,
    w: vec3<f32>,
    u: vec3<f32>,
    v: vec3<f32>,
    // Of the star's angular radius: the length of u and v.
    tangent: f32,
}

// `upward` picks the direction of v.
fn turn_sky(sky: Sky, upward: vec3<f32>) -> Sky {
    let u = normalize(cross(upward, sky.w));
    return Sky(sky.point, sky.w, u * sky.tangent, cross(sky.w, u) * sky.tangent, sky.tangent);
}

fn sky_at(job: Job, point: vec3<f32>) -> Sky {
    let star = job.star;
    let toward = (star.xyz - point) / star.w;
    let span = dot(toward, toward);
    let tangent = inverseSqrt(max(span - 1.0, 0.01));
    // Askew, so that the sides of boxes and tiles seldom lie along a chord.
    return turn_sky(Sky(point, toward * inverseSqrt(span), vec3(0.0), vec3(0.0), tangent), vec3(0.39, 0.92, 0.0));
}

// An ellipsoid as a point sees it, in the space where it is the unit sphere.
struct Ball {
    centre: vec3<f32>,
    // The length of a tangent from the point. A point inside counts as on the ground.
    tangent: f32,
    // The sine of the angle from its limb to the star's centre, negative behind it; ±1 past a right angle.
    gap: f32,
}

fn see_ball(caster: Caster, sky: Sky) -> Ball {
    let origin = vec3(caster.rows[0].w, caster.rows[1].w, caster.rows[2].w);
    let offset = vec4(sky.point, 0.0) * caster.rows;
    let tangent = sqrt(max(caster.clearance + dot(2.0 * origin + offset, offset), 0.0));
    var centre = -(origin + offset);
    centre *= select(1.0, inverseSqrt(max(dot(centre, centre), 1e-12)), tangent == 0.0);
    let toward = normalize(vec4(sky.w, 0.0) * caster.rows);
    let aside = length(cross(centre, toward));
    let ahead = dot(centre, toward);
    let gap = (aside * tangent - ahead) / (1.0 + tangent * tangent);
    return Ball(centre, tangent, select(1.0, gap, ahead * tangent + aside > 0.0 || gap < 0.0));
}

// The cheap painters take four rows of a tile at a time, so that a thread reads its job once for four texels.
@compute @workgroup_size(16, 4)
fn paint_lit(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    var texel = find_texel(group, local);
    let job = jobs[texel.tile.job];
    for (var turn = 0u; turn < 4u; turn++) {
        store(job, texel, vec3(1.0), vec3(1.0));
        texel.at.y += 4u;
    }
}
