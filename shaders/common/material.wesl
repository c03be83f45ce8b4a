// Group 2 of the scene pass: what a surface is made of.

// Per radius of the globe. The w parts are the scale heights, and the height and half-width of the absorbing layer.
struct Air {
    rayleigh: vec4<f32>,
    mie: vec4<f32>,
    mie_extinction: vec4<f32>,
    absorption: vec4<f32>,
    // The height of the top, and the asymmetry of Mie scattering.
    shape: vec4<f32>,
}

struct Material {
    // Stars: at the centre of the disc.
    colour: vec4<f32>,
    // Stars: the colour at the rim. Globes: of their lights by night. Meshes: of their emission.
    accent: vec4<f32>,
    // Globes: the height of clouds in radii, 1 if there is sea, the strength of small hills, and of dust.
    // Rings: their run of `data`. Stars: the colour of the corona. Meshes: metal, roughness and bump.
    surface: vec4<f32>,
    // Globes: from a position to a place in the finest tiling.
    grit: array<vec4<f32>, 2>,
    // Stars: `shape` is the centre and the radius of a globe that covers it, in its own radii.
    air: Air,
    // A globe's terrain: its place in `data`, and the sine of the dip of the horizon from its peaks.
    land: vec4<f32>,
    // The position that the terrain counts from, and the shell that holds it.
    anchor: vec4<f32>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var colour_map: texture_2d<f32>;
@group(2) @binding(2) var relief_map: texture_2d<f32>;
@group(2) @binding(3) var air_layers: texture_2d_array<f32>;
@group(2) @binding(4) var metal_map: texture_2d<f32>;
@group(2) @binding(5) var glow_map: texture_2d<f32>;
// Binding 6 belongs to the `terrain` module.
