
// A near terrain as a caster: a horizon across the star's disc. Its `items` are what `load_terrain` reads.

// The horizon's height over the star's centre in its radii, at even steps from one side of the disc to the other.
var<private> horizon: array<f32, 9>;
var<private> horizon_steps: u32;
const HORIZON_SPAN = 0.85;

// The sky turned so that u points away from a terrain's centre, and chords stand upright on its horizon.
fn upright(disc: StarDisc, terrain: Terrain) -> StarDisc {
    let up = disc.point + terrain.turn * terrain.anchor;
    return turn_disc(disc, cross(disc.w, up) + vec3(0.0, 1e-9 * terrain.outer_radius, 0.0));
}

// A horizon that is this many of a star's radii from its centre, straight above or below, may still cross its disc.
fn horizon_reach(terrain: Terrain) -> f32 {
    return min(1.05 * sqrt(1.0 + terrain.slope * terrain.slope), 4.0);
}

// 1 if the star stands clear, -1 if it is hidden, and else 0, with `horizon` filled.
fn find_horizon(terrain: Terrain, disc: StarDisc, is_receiver: bool) -> f32 {
    let steps = select(8u, 4u, is_receiver);
    let reach = horizon_reach(terrain);
    let lift = terrain_lift(terrain, disc.point, is_receiver);
    // The middle comes first, since it mostly settles the matter.
    for (var turn = 0u; turn <= steps; turn++) {
        let index = (turn + steps / 2u) % (steps + 1u);
        let ray = normalize(disc.w + disc.v * (HORIZON_SPAN * (2.0 * f32(index) / f32(steps) - 1.0)));
        let width = reach * select(1.5, 1.0, turn == 0u);
        let margin = vec2(1e-7 * terrain.cell_width, width * disc.tangent);
        let clear = trace_terrain(terrain, disc.point, ray, margin, lift).clearance;
        if turn == 0u && abs(clear) >= 1.0 {
            return clear;
        }
        horizon[index] = -clear * width;
    }
    horizon_steps = steps;
    return 0.0;
}

fn horizon_at(y: f32) -> f32 {
    let place = (0.5 + 0.5 * y / HORIZON_SPAN) * f32(horizon_steps);
    let below = min(u32(max(place, 0.0)), horizon_steps - 1u);
    return mix(horizon[below], horizon[below + 1u], place - f32(below));
}

// Fills the block that starts at the row `first`.
fn hide_below_horizon(first: u32, darkening: f32) {
    for (var row = 0u; row < BLOCK; row++) {
        let chord_row = chord_row_at(first + row, darkening);
        let x = vec4(horizon_at(chord_row.y.x), horizon_at(chord_row.y.y), horizon_at(chord_row.y.z), horizon_at(chord_row.y.w));
        hidden[row] |= ~bits_past(chord_row, x);
    }
}

// The light above `horizon`, where nothing else hides any. See `bits_past` for the flux along a chord.
fn light_above_horizon(job: Job) -> vec3<f32> {
    let darkening = linear_darkening(job);
    var arrived = vec3(0.0);
    var total = vec3(0.0);
    for (var y = -0.95; y < 1.0; y += 0.1) {
        let half_width = sqrt(1.0 - y * y);
        let t = clamp(horizon_at(y) / half_width, -1.0, 1.0);
        let curved = darkening * PI / 4.0 * half_width;
        let flux = half_width * (1.0 - darkening + curved);
        let bulge = half_width * curved * t * (1.0 - t * t) * (0.277 + t * t * (0.02 + 0.11 * t * t));
        arrived += flux * (1.0 - t) - bulge;
        total += 2.0 * flux;
    }
    return arrived / total;
}

// A terrain's own ground, with no other caster.
@compute @workgroup_size(16, 16)
fn paint_own_terrain(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let texel = find_texel(group, local);
    var job = job_of(texel.tile);
    let ground = find_ground(job, texel);
    var light = vec3(1.0);
    if ground.exists {
        job.depths = vec2(ground.depth);
        let terrain = load_terrain(job.terrain);
        let side = find_horizon(terrain, upright(disc_at(job, texel, 0u), terrain), true);
        light = vec3(saturate(side));
        if side == 0.0 {
            light = light_above_horizon(job);
        }
    }
    store(job, texel, light, light);
}
