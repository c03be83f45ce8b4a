// What the four passes that paint traced slices read and hand on. `src/shadow/paint/trace_list.rs` mirrors it, and
// `tracer.rs` there joins the files. See `src/shadow/traced/`.
//
// The unit of work is a *block* of 8×8 texels. Positions are in the light frame, in radii of the receiver. Matrices are
// stored row by row, so a vector goes on their left.

// What full light is stored as. See `Atlas::SCALE`.
const SCALE = 16384.0;

// The bits of `Job::flags`. Without the first, its texels lie on a plane through the receiver's centre.
const ON_FACES = 1u;
// They lie on two planes that touch the receiver's sphere.
const TWO_PLANES = 2u;
const SHADES_ITSELF = 4u;
// The eye may be inside a closed shell.
const FROM_INSIDE = 8u;
// The picture turns a face that is seen from its front the other way round.
const MIRRORED = 16u;

// One drawing of one slice.
struct Job {
    // To x·w, y·w and w, where x and y count texels, and to the depth that a lookup has.
    picture_from_light: mat4x4<f32>,
    // Far globes before the star, each a centre and a radius, in radii of the star.
    sky: mat2x4<f32>,
    // The u of the star's linear law, in red and in green.
    darkening: vec2<f32>,
    star_tangent: f32,
    // A texel's length where w is 1.
    texel: f32,
    // Without faces: the least length across the light that a pixel covers.
    pixel: f32,
    // Among the meshes. The receiver is the first of them if it shades itself, and else stands before them.
    first_caster: u32,
    casters: u32,
    flags: u32,
    // Its first texel in the atlas: x in the low 16 bits, and y in the high.
    corner: u32,
    layer: u32,
    // How many texels from a texel's centre a lookup may read it.
    reach: f32,
    // How far the true faces may lie off the receiver's.
    face_error: f32,
}

struct Mesh {
    light_from_mesh: mat3x4<f32>,
    // Where its tree starts and ends in `trees`.
    first: u32,
    end: u32,
}

struct Block {
    job: u32,
    // In blocks from its job's corner: x in the low 16 bits, and y in the high.
    place: u32,
}

// A block's triangles: first the faces that it shows, and then those that may shade them.
struct List {
    // A run of `pool.entries`.
    first: u32,
    count: u32,
    // The chords that the star's disc is cut into, and their direction in eighths of a half turn.
    chords: u32,
    direction: u32,
}

// What the passes know of one block.
struct Work {
    list: List,
    // For each 2×2 texels in turn: their nearer points, and then their farther ones. See `points.wgsl`.
    points: array<vec4<u32>, 128>,
    // The depths midway between those.
    partings: array<vec4<f32>, 16>,
}

// Each block has room for a short list. Longer ones take from what is left, and count that as `used`.
struct Pool {
    used: atomic<u32>,
    entries: array<u32>,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
@group(0) @binding(1) var<storage> meshes: array<Mesh>;
// Only those of this submission.
@group(0) @binding(2) var<storage> blocks: array<Block>;
@group(0) @binding(3) var<storage> trees: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> work: array<Work>;
@group(0) @binding(5) var<storage, read_write> pool: Pool;
@group(0) @binding(6) var atlas: texture_storage_2d_array<rgba16float, write>;

fn has(flags: u32, flag: u32) -> bool {
    return (flags & flag) != 0u;
}

fn receiver_of(job: u32) -> u32 {
    return jobs[job].first_caster - u32(!has(jobs[job].flags, SHADES_ITSELF));
}

fn halves(pair: u32) -> vec2<u32> {
    return vec2(pair & 0xffffu, pair >> 16u);
}

// In texels from its job's corner.
fn centre_of(block: Block) -> vec2<f32> {
    return vec2<f32>(halves(block.place)) * 8.0 + 4.0;
}

// The first of a thread's 2×2 texels, within their block.
fn first_of_four(thread: u32) -> vec2<u32> {
    return vec2(thread % 4u, (thread / 4u) % 4u) * 2u;
}
