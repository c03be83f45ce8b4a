// The casters of the per-pixel baselines, which take them for spheres and multiply their shadows.
// Up to four of one star are unrolled and read from the uniform, which is much faster on some adapters.
// SHADOW_OPTION is their number, or 0 for a real loop.

struct Casters {
    // For each star, a run of `data`.
    runs: array<vec4<u32>, 4>,
    // A copy of the run, when it is short enough to unroll.
    unrolled: array<vec4<f32>, 12>,
}

@group(1) @binding(1) var<uniform> casters: Casters;
