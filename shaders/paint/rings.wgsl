
// Rings as casters. Their `items` are steps: a radius, as a share of the outermost, and the depth from there on.
// Where nothing else hides the star, the light is a sum over their bands. Elsewhere each chord takes one ray.
// The chords are turned to lie along the rings' edges, so that the rays
// cross an edge one at a time. Rings that look about as small as the star curve across the chords, and take more.

// More bands on the disc cost more than its chords do.
const MOST_BANDS = 128u;

// How many of the steps lie at or within `radius`, given that it is from `known.x` to `known.y`.
fn steps_within(caster: Caster, radius: f32, known: vec2<u32>) -> u32 {
    var low = known.x;
    var high = known.y;
    while low < high {
        let middle = (low + high) / 2u;
        if data[caster.items.first + middle].x <= radius {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

fn ring_depth(caster: Caster, steps: u32) -> f32 {
    return select(data[caster.items.first + max(steps, 1u) - 1u].y, 0.0, steps == 0u);
}

struct RingCrossing {
    // What gets through, if that is the same over the whole disc; else negative.
    uniform_share: f32,
    // The direction on the sky in which the radius changes fastest.
    steepest: vec3<f32>,
    // The least and the most `steps_within` over the disc.
    steps: vec2<u32>,
    // For each chord.
    rays: u32,
    // The radius behind the disc's centre, and by how much that differs at its rim, to the first order and past that.
    radius: f32,
    spread: f32,
    bend: f32,
    // Of the angle at which the rays cross.
    sine: f32,
}

// Where the rays to the star's disc cross the rings' plane. `margin` widens the range of radii, as a
// share of the outermost.
fn cross_rings(caster: Caster, disc: StarDisc, margin: f32) -> RingCrossing {
    // In the rings' own axes, with their outer radius as 1: the point, and the ray to the middle of the disc.
    let rows = caster.local_from_light;
    let axes = mat3x3(rows[0].xyz, rows[1].xyz, rows[2].xyz) * caster.bound;
    let origin = vec4(disc.point, 1.0) * rows;
    let ray = disc.w * axes;
    let height = abs(origin.z);
    // The sine of the angle at which that ray nears the plane, and how much it varies over the disc.
    let sine = -ray.z * sign(origin.z);
    let sine_range = disc.tangent * length(ray.xy);
    let steepest_sine = sine + sine_range;
    let least_cosine = length(ray.xy) - disc.tangent;
    let passes_rings = height * least_cosine > steepest_sine * (length(origin.xy) + 1.0) * 2.0;

    var crossing = RingCrossing(-1.0, axes[2], vec2(0u, caster.items.count), 1u, 0.0, 0.0, 1e30, sine);
    if steepest_sine <= 0.0 || passes_rings {
        crossing.uniform_share = 1.0;
    } else if sine > 2.0 * sine_range {
        // Every ray meets the plane, so the disc has a bounded image there.
        let distance = height / sine;
        let hit = origin.xy + ray.xy * distance;
        let radius = length(hit);
        let outward = hit / max(radius, 1e-9);
        // How the hit's radius changes as the ray moves aside.
        let gradient = vec3(outward, -dot(outward, ray.xy) / ray.z);
        // The radius of the cone of rays where the last of them meets the plane, and of its image in the plane.
        let cone_radius = distance * disc.tangent * sine / (sine - sine_range);
        let image_radius = cone_radius / sine;
        // Over that image, the radius changes by the first order, and by at most the second.
        let second_order = min(image_radius * image_radius / max(radius, 1e-9), image_radius);
        let reach = cone_radius * length(gradient) + second_order + margin;
        crossing.radius = radius;
        crossing.spread = distance * disc.tangent * length(gradient);
        crossing.bend = select(1e30, second_order + crossing.spread * sine_range / sine, sine_range < 0.05 * sine);
        let least = steps_within(caster, radius - reach, crossing.steps);
        crossing.steps = vec2(least, steps_within(caster, radius + reach, vec2(least, caster.items.count)));
        crossing.steepest = axes * gradient;
        crossing.rays = select(1u, 8u, cone_radius > 0.02);

        let depth = ring_depth(caster, least);
        let is_one_band = crossing.steps.y == least;
        let is_one_slant = sine_range < 0.05 * sine || depth == 0.0;
        if is_one_band && is_one_slant && disc.tangent < 0.05 {
            crossing.uniform_share = exp(-depth / sine);
        }
    }
    // Face on, the pole gives no direction across the sky.
    let across = cross(crossing.steepest, disc.w);
    crossing.steepest = select(crossing.steepest, disc.v, dot(across, across) < 1e-8);
    return crossing;
}

// By how much the radius changes over a texel. `texel` holds the steps to the next ones in x and y.
fn radii_in_texel(caster: Caster, disc: StarDisc, texel: mat2x3<f32>) -> f32 {
    let origin = vec4(disc.point, 1.0) * caster.local_from_light;
    let w = vec4(disc.w, 0.0) * caster.local_from_light;
    let outward = origin.xy - w.xy * (origin.z / w.z);
    let gradient = vec3(outward, -dot(outward, w.xy) / w.z) / max(length(outward), 1e-9);
    let along_x = dot(vec4(texel[0], 0.0) * caster.local_from_light, gradient);
    return length(vec2(along_x, dot(vec4(texel[1], 0.0) * caster.local_from_light, gradient)));
}

// The share of a star's flux to one side of a straight line, which is t radii past its centre.
fn flux_before(t: f32, darkening: vec3<f32>) -> vec3<f32> {
    let even = t * sqrt(1.0 - t * t) + PI - arc_cosine(vec3(t));
    let curved = PI / 6.0 * (2.0 + t * (3.0 - t * t));
    return mix(even, vec3(curved), darkening) / (PI * (1.0 - darkening / 3.0));
}

// The light past rings alone, as a sum over their bands. It is negative where those do not run straight across the
// disc, or are very many.
fn light_past_bands(caster: Caster, disc: StarDisc, darkening: vec3<f32>, texel: mat2x3<f32>) -> vec3<f32> {
    let width = radii_in_texel(caster, disc, texel);
    let crossing = cross_rings(caster, disc, 0.5 * width);
    // A penumbra that is narrower than the texel would alias.
    let spread = max(crossing.spread, 0.5 * width);
    let is_straight = crossing.bend < 0.008 * spread + 0.1 * width && crossing.steps.y - crossing.steps.x < MOST_BANDS;
    var kept = exp(-ring_depth(caster, crossing.steps.x) / crossing.sine);
    var light = vec3(0.0);
    for (var index = crossing.steps.x; index < crossing.steps.y && is_straight; index++) {
        let step = data[caster.items.first + index];
        let next = exp(-step.y / crossing.sine);
        light += (kept - next) * flux_before(clamp((step.x - crossing.radius) / spread, -1.0, 1.0), darkening);
        kept = next;
    }
    return select(vec3(-1.0), saturate(light + kept), is_straight);
}

// For each chord of a pass: the share of its light that the open cells keep, and that the inner ones among them do.
struct Dimming {
    open: vec4<f32>,
    inner: vec4<f32>,
}

const UNDIMMED = Dimming(vec4(1.0), vec4(1.0));

fn per_open_cell(sums: vec4<f32>, hidden: vec4<u32>, cells: u32) -> vec4<f32> {
    return sums / max(vec4<f32>(countOneBits(vec4(cells) & ~hidden)), vec4(1.0));
}

fn one_of(values: vec4<f32>, is_chosen: vec4<bool>) -> f32 {
    return select(select(values.x, values.y, is_chosen.y), select(values.z, values.w, is_chosen.w), is_chosen.z | is_chosen.w);
}

fn dim_by_rings(caster: Caster, disc: StarDisc, chords: Chords, hidden: vec4<u32>, texel: mat2x3<f32>) -> Dimming {
    let crossing = cross_rings(caster, disc, 0.0);
    if crossing.uniform_share >= 0.0 {
        return UNDIMMED;
    }
    // Bands that are finer than the texel would alias, so there the rays also spread over the texel's radii.
    let width = radii_in_texel(caster, disc, texel);
    let steps_in_texel = cross_rings(caster, disc, 0.5 * width).steps;
    let would_alias = steps_in_texel.y - steps_in_texel.x > crossing.steps.y - crossing.steps.x + 2u;
    let jitter = select(0.0, width, would_alias);
    let steps = select(crossing.steps, steps_in_texel, would_alias);

    let origin = vec4(disc.point, 1.0) * caster.local_from_light;
    let u = vec4(disc.u, 0.0) * caster.local_from_light * caster.bound;
    let v = vec4(disc.v, 0.0) * caster.local_from_light * caster.bound;
    let w = vec4(disc.w, 0.0) * caster.local_from_light * caster.bound;
    var sums = Dimming();
    // A turn takes one ray of one chord, since four at once would leave a GPU too few waves.
    var turn = 0u;
    loop {
        let ray = turn / CHORDS_PER_PASS;
        let is_own = vec4(turn % CHORDS_PER_PASS) == vec4(0u, 1u, 2u, 3u);
        let y = one_of(chords.y, is_own);
        // Each ray takes another place along its part of the chord, and counts for the open cells there.
        let scatter = (vec2(one_of(chords.rounding, is_own), one_of(chords.rounding.yzwx, is_own)) - 15.52) / 0.96;
        let part = select(CELLS, (15u << (4u * ray)) & CELLS, crossing.rays > 1u);
        let along = (f32(4u * ray) + scatter.x * f32(countOneBits(part))) / 15.5 - 1.0;
        // About the inverse of `cells_past`, for a middling chord of the Sun.
        let x = sqrt(1.0 - y * y) * along * (0.88 + 0.12 * along * along);

        let toward = w + u * x + v * y;
        let distance = -origin.z / toward.z;
        let radius = length(origin.xy + toward.xy * distance) + jitter * (scatter.y - 0.5);
        let slant = sqrt(1.0 + disc.tangent * disc.tangent * (x * x + y * y)) / max(abs(toward.z), 1e-12);
        let kept = exp(select(0.0, -slant, distance > 0.0) * ring_depth(caster, steps_within(caster, radius, steps)));

        let own = select(vec4(0u), hidden, is_own);
        let cells = part & ~(own.x | own.y | own.z | own.w);
        sums.open += select(vec4(0.0), vec4(kept * f32(countOneBits(cells))), is_own);
        sums.inner += select(vec4(0.0), vec4(kept * f32(countOneBits(cells & INNER_CELLS))), is_own);
        continuing {
            turn++;
            break if turn >= CHORDS_PER_PASS * crossing.rays;
        }
    }
    return Dimming(per_open_cell(sums.open, hidden, CELLS), per_open_cell(sums.inner, hidden, INNER_CELLS));
}
