
// A near terrain as a caster: a horizon across the star's disc. Its `items` are what `load_terrain` reads.

// The horizon's height over the star's centre in its radii, at nine even steps from one side of the disc to the other.
struct Horizon {
    // 1 if the star stands clear, -1 if it is hidden, and else 0. Only then do the heights count.
    side: f32,
    // The steps with even numbers from 0 to 6, those with odd numbers, and the last.
    even: vec4<f32>,
    odd: vec4<f32>,
    last: f32,
}

const HORIZON_SPAN = 0.85;
// No height lies farther from 0. See `horizon_reach`.
const HIGHEST_HORIZON = 6.0;
// A point that a horizon shades in part takes at least this many chords. The CPU does not know how wide that penumbra
// is.
const HORIZON_CHORDS = 32u;

// The sky turned so that u points away from a terrain's centre, and chords stand upright on its horizon.
fn upright(disc: StarDisc, terrain: Terrain) -> StarDisc {
    let up = disc.point + terrain.turn * terrain.anchor;
    return turn_disc(disc, cross(disc.w, up) + vec3(0.0, 1e-9 * terrain.outer_radius, 0.0));
}

// A horizon that is this many of a star's radii from its centre, straight above or below, may still cross its disc.
fn horizon_reach(terrain: Terrain) -> f32 {
    return min(1.05 * sqrt(1.0 + terrain.slope * terrain.slope), 4.0);
}

// A receiver's own horizon is traced at every other step.
fn find_horizon(terrain: Terrain, disc: StarDisc, is_receiver: bool) -> Horizon {
    let stride = select(1u, 2u, is_receiver);
    let reach = horizon_reach(terrain);
    let lift = terrain_lift(terrain, disc.point, is_receiver);
    var horizon = Horizon();
    // The middle comes first, since it mostly settles the matter.
    var turn = 0u;
    loop {
        let index = (turn + 4u) % (8u + stride);
        let ray = normalize(disc.w + disc.v * (HORIZON_SPAN * (0.25 * f32(index) - 1.0)));
        let width = reach * select(1.5, 1.0, turn == 0u);
        let margin = vec2(1e-7 * terrain.cell_width, width * disc.tangent);
        let clear = trace_terrain(terrain, disc.point, ray, margin, lift).clearance;
        horizon.side = select(0.0, clear, turn == 0u && abs(clear) >= 1.0);
        horizon.even = select(horizon.even, vec4(-clear * width), vec4(index) == vec4(0u, 2u, 4u, 6u));
        horizon.odd = select(horizon.odd, vec4(-clear * width), vec4(index) == vec4(1u, 3u, 5u, 7u));
        horizon.last = select(horizon.last, -clear * width, index == 8u);
        continuing {
            turn += stride;
            break if turn > 8u || horizon.side != 0.0;
        }
    }
    horizon.odd = select(horizon.odd, 0.5 * (horizon.even + vec4(horizon.even.yzw, horizon.last)), is_receiver);
    return horizon;
}

// It is a sum of ramps, of which the first and the last go on past their steps.
fn horizon_at(horizon: Horizon, y: f32) -> f32 {
    let place = 4.0 + 4.0 * y / HORIZON_SPAN;
    let from_even = clamp(place - vec4(0.0, 2.0, 4.0, 6.0), vec4(-9.0, 0.0, 0.0, 0.0), vec4(1.0));
    let from_odd = clamp(place - vec4(1.0, 3.0, 5.0, 7.0), vec4(0.0), vec4(1.0, 1.0, 1.0, 9.0));
    let next = vec4(horizon.even.yzw, horizon.last);
    return horizon.even.x + dot(horizon.odd - horizon.even, from_even) + dot(next - horizon.odd, from_odd);
}

// Its heights in half the registers, to keep through the passes over other casters.
struct PackedHorizon {
    pairs: vec4<u32>,
    last: f32,
}

fn pack_horizon(horizon: Horizon) -> PackedHorizon {
    let pairs = transpose(mat2x4(horizon.even, horizon.odd)) * (1.0 / HIGHEST_HORIZON);
    return PackedHorizon(vec4(pack2x16snorm(pairs[0]), pack2x16snorm(pairs[1]), pack2x16snorm(pairs[2]), pack2x16snorm(pairs[3])), horizon.last);
}

fn cells_below(packed: PackedHorizon, chords: Chords) -> vec4<u32> {
    let pairs = packed.pairs;
    let heights = transpose(mat4x2(unpack2x16snorm(pairs.x), unpack2x16snorm(pairs.y), unpack2x16snorm(pairs.z), unpack2x16snorm(pairs.w)));
    let horizon = Horizon(0.0, heights[0] * HIGHEST_HORIZON, heights[1] * HIGHEST_HORIZON, packed.last);
    let y = chords.y;
    let x = vec4(horizon_at(horizon, y.x), horizon_at(horizon, y.y), horizon_at(horizon, y.z), horizon_at(horizon, y.w));
    return ~cells_right_of(chords, x);
}

// The light above a horizon, where nothing else hides any. See `cells_past` for the flux along a chord.
fn light_above_horizon(job: Job, horizon: Horizon) -> vec3<f32> {
    let darkening = linear_darkening(job);
    var arrived = vec3(0.0);
    var total = vec3(0.0);
    for (var y = -0.95; y < 1.0; y += 0.1) {
        let half_width = sqrt(1.0 - y * y);
        let t = clamp(horizon_at(horizon, y) / half_width, -1.0, 1.0);
        let curved = darkening * PI / 4.0 * half_width;
        let flux = half_width * (1.0 - darkening + curved);
        let bulge = half_width * curved * t * (1.0 - t * t) * (0.277 + t * t * (0.02 + 0.11 * t * t));
        arrived += flux * (1.0 - t) - bulge;
        total += 2.0 * flux;
    }
    return arrived / total;
}

fn light_on_own_terrain(own_job: Job, terrain: Terrain, texel: Texel) -> vec3<f32> {
    var job = own_job;
    let ground = find_ground(job, terrain, texel);
    if !ground.exists {
        return vec3(1.0);
    }
    job.depths = vec2(ground.depth);
    let horizon = find_horizon(terrain, upright(disc_at(job, texel, 0u), terrain), true);
    if horizon.side != 0.0 {
        return vec3(saturate(horizon.side));
    }
    return light_above_horizon(job, horizon);
}

// A terrain's own ground, with no other caster. A thread paints one texel in each quarter of the tile, and reads
// its job and its terrain once for all of them.
@compute @workgroup_size(8, 8)
fn paint_own_terrain(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let first = find_texel(group, local);
    let job = job_of(first.tile);
    let terrain = load_terrain(job.terrain);
    var block = 0u;
    loop {
        var texel = first;
        texel.at += 8u * vec2(block & 1u, block >> 1u);
        let light = light_on_own_terrain(job, terrain, texel);
        store(job, texel, light, light);
        continuing {
            block++;
            break if block == 4u;
        }
    }
}
