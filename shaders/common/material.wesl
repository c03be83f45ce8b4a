// Group 2 of the scene pass: what a surface is made of. Each kind of draw fills its own part of `Material`.

// Coefficients are per radius of the globe, and heights in its radii.
struct Air {
    rayleigh: vec3<f32>,
    rayleigh_height: f32,
    mie: vec3<f32>,
    mie_height: f32,
    mie_extinction: vec3<f32>,
    // Of the middle of the absorbing layer, and its half-width.
    absorption_height: f32,
    absorption: vec3<f32>,
    absorption_width: f32,
    top: f32,
    mie_asymmetry: f32,
    // The share of each star's light on the air over an eye that is near the ground.
    overhead: vec4<f32>,
}

struct GlobeMaterial {
    // In radii.
    cloud_height: f32,
    // 1 if it has seas.
    sea: f32,
    // The strength of small hills.
    hills: f32,
    // How far it reflects as the Moon's soil does.
    regolith: f32,
    // From a position to a place in the finest tiling.
    detail_from_position: array<vec4<f32>, 2>,
    // A position times this, plus the origin, is its place in the lattice of `ground/litter`.
    lattice_from_position: mat3x4<f32>,
    lattice_origin: vec4<i32>,
}

struct TerrainMaterial {
    // The position that the terrain counts from.
    anchor: vec3<f32>,
    // The shell that holds it, in radii.
    shell: f32,
    // Its place in `data`.
    index: u32,
    // The sine of the dip of the horizon from its peaks. 0 without a terrain.
    horizon_dip: f32,
}

struct MeshMaterial {
    metal: f32,
    roughness: f32,
    bump: f32,
    // Two bits for each texture coordinate.
    wrap: u32,
}

struct RingMaterial {
    // Their run of `data`.
    first_step: u32,
    end_step: u32,
    // Where positions count from, in their outer radius.
    origin: vec2<f32>,
    // That point's place in the lattice of `ring_grain`, and what is left over.
    grain_origin: vec4<i32>,
    grain_rest: vec4<f32>,
}

struct StarMaterial {
    rim_colour: vec4<f32>,
    // w is how far behind its centre the corona counts for depth, in radii: behind its own rings.
    corona_colour: vec4<f32>,
    // The centre and the radius of a globe that covers it, in its own radii.
    occluder: vec4<f32>,
}

struct Material {
    // On a star, at the centre of the disc.
    colour: vec4<f32>,
    // The light that a globe or a mesh gives off where its map says so.
    emission: vec4<f32>,
    globe: GlobeMaterial,
    air: Air,
    terrain: TerrainMaterial,
    star: StarMaterial,
    rings: RingMaterial,
    mesh: MeshMaterial,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var colour_map: texture_2d<f32>;
@group(2) @binding(2) var relief_map: texture_2d<f32>;
@group(2) @binding(3) var air_layers: texture_2d_array<f32>;
@group(2) @binding(4) var metal_map: texture_2d<f32>;
@group(2) @binding(5) var glow_map: texture_2d<f32>;
// Binding 6 belongs to the `terrain` module.
