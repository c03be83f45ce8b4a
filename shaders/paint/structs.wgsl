// What the painters read. `src/shadow/paint/structs.rs` mirrors it, and `atlas.rs` there joins this folder's files.
//
// A workgroup paints one tile of a slice with the light at each texel's two points. Positions are in the light frame
// (+Z toward the star), and count from an origin on the slice's surface. Matrices are stored row by row, so a vector
// goes on their left.

// What a slice's texels lie on. Each has its file in `src/shadow/surface/`.
const SURFACE_GLOBE = 0u;
const SURFACE_PLANE = 1u;
const SURFACE_VOLUME = 2u;
const SURFACE_MESH = 3u;
const SURFACE_TERRAIN = 4u;

// How a caster is drawn. Each is a bit, since a general painter is compiled for a set of them.
const KIND_ELLIPSOID = 1u;
const KIND_RINGS = 2u;
const KIND_OUTLINE = 4u;
const KIND_DUST = 8u;
const KIND_TRIANGLES = 16u;
const KIND_HORIZON = 32u;
// Only `paint_limb` takes this one.
const KIND_LIMB = 64u;

// The kinds that each general painter takes. With triangles it also finds texels on a mesh, and with horizons those on
// a terrain.
const ELLIPSOIDS_KINDS = KIND_ELLIPSOID;
const RINGS_KINDS = KIND_ELLIPSOID | KIND_RINGS;
const OUTLINES_KINDS = KIND_OUTLINE;
const TRIANGLES_KINDS = KIND_OUTLINE | KIND_TRIANGLES;
const SOLIDS_KINDS = TRIANGLES_KINDS | KIND_ELLIPSOID | KIND_DUST;
const HORIZONS_KINDS = TRIANGLES_KINDS | KIND_HORIZON;
const ANYTHING_KINDS = SOLIDS_KINDS | KIND_RINGS | KIND_HORIZON;

// Consecutive elements of an array.
struct Run {
    first: u32,
    count: u32,
}

fn end_of(run: Run) -> u32 {
    return run.first + run.count;
}

// One drawing of one slice. A field that names a surface is 0 for the others.
struct Job {
    // From a texel's place to homogeneous base coordinates, which are 0 at the origin.
    base_from_place: mat3x4<f32>,
    // To the surface's own coordinates: a globe's unit sphere, or the axes of a plane or of a terrain's projection.
    surface_from_light: mat3x4<f32>,
    star_centre: vec3<f32>,
    star_radius: f32,
    // Where the star's rays are projected from, and the length of a unit of base coordinates at z = 0.
    source: vec3<f32>,
    base_scale: f32,
    // How far along its ray each of a texel's two points lies. A volume's are given, and on a mesh or a terrain each
    // texel finds its own.
    depths: vec2<f32>,
    // Globe: |origin|² - shell² in its unit space, for the upper shell and the lower.
    shells: vec2<f32>,
    // Mesh: the run of `data` with the far globes that cut the star's disc.
    sky: Run,
    layer: u32,
    surface: u32,
    // Terrain: its index in `data`.
    terrain: u32,
    // Terrain: how far the origin is ahead of the projection's centre.
    near: f32,
    // Mesh: the length of a unit of hull space's Z at the origin, and the tangent of the star's angular radius.
    depth_scale: f32,
    star_tangent: f32,
    // The star's intensity as a polynomial in mu, with a mean of 1.
    limb_darkening: array<vec4<f32>, 6>,
}

// A field that names a kind is 0 for the others.
struct Caster {
    // To its own coordinates: an ellipsoid's unit sphere, the rings' unit circle, or a limb's bearings of 0 and 90°.
    local_from_light: mat3x4<f32>,
    // Of the sphere that holds it.
    centre: vec3<f32>,
    bound: f32,
    // Its run of `data`. Each kind's file says what that holds.
    items: Run,
    // Triangles: a run of `indices` into `data`, where each triangle starts.
    triangles: Run,
    kind: u32,
    // Ellipsoid: |origin|² - 1 in its unit space, which would cancel in f32 near the ground.
    tangent_squared: f32,
    // Ellipsoid: the most by which that space distorts an angle.
    stretch: f32,
    // Ellipsoid: the angles from its limb that its table of refracted light spans.
    glow_from: f32,
    glow_to: f32,
    // Triangles: how far toward the star a texel's point is taken to lie.
    lift: f32,
    // Dust: the width of the cell that each point stands for.
    cell_width: f32,
    // Limb: the radius of a circle that lies within it.
    least_radius: f32,
    // Horizon: 1 if the texels lie on this terrain.
    is_receiver: u32,
}

struct Tile {
    // In the atlas's layer: the column in the low 16 bits, and the row in the high.
    column_and_row: u32,
    job: u32,
    // A run of `indices` into `casters`. For `paint_hull`: its triangles, as `block_run` takes them. For
    // `paint_edges`: a run of `data`.
    casters: Run,
    // On a mesh: the receiver's triangles, as `block_run` takes them. For `paint_directory`: where its texels start in
    // `data`.
    faces: Run,
    // The place of its first texel. That counts texels, or in a paged slice page coordinates from the origin.
    first: vec2<f32>,
    // On a mesh, without `faces`: the slope of the plane that its texels lie on, and the Z of the first.
    plane: vec3<f32>,
    // From one texel's place to the next.
    step: f32,
    // On a mesh: the least and the greatest Z of its texels.
    heights: vec2<f32>,
    // The chords that its painter cuts the star's disc into, if it uses any.
    chord_direction: vec2<f32>,
    chords: u32,
    // On a mesh: the depth that its separators count from. On a globe: the shell of its first points, as a share of the job's.
    ceiling: f32,
    // On a mesh: the height in texels of the lowest step between parallel faces that casts.
    least_step: f32,
    // On a mesh: how many texels its faces may lie off the true ones, by rounding and by their level of detail.
    face_error: f32,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
@group(0) @binding(1) var<storage> casters: array<Caster>;
@group(0) @binding(2) var<storage> indices: array<u32>;
@group(0) @binding(3) var<storage> data: array<vec4<f32>>;
// Only those of the painter that is running.
@group(0) @binding(4) var<storage> tiles: array<Tile>;
@group(0) @binding(5) var atlas: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(6) var<storage> levels: array<u32>;
