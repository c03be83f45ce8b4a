
// Rings as casters. Their `items` are steps: a radius, as a share of the outermost, and the depth from there on.
// Each quarter chord takes one ray. The chords are turned to lie along the rings' edges, so that the 256 rays
// cross an edge one at a time.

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
    even: f32,
    // The direction on the sky in which the radius changes fastest.
    steepest: vec3<f32>,
    // The least and the most `steps_within` over the disc.
    steps: vec2<u32>,
}

// `blur` widens the range of radii, as a share of the outermost.
fn cross_rings(caster: Caster, sky: Sky, blur: f32) -> RingCrossing {
    let axes = mat3x3(caster.local_from_light[0].xyz, caster.local_from_light[1].xyz, caster.local_from_light[2].xyz) * caster.bound;
    let origin = vec4(sky.point, 1.0) * caster.local_from_light;
    let ray = sky.w * axes;
    let climb = -ray.z * sign(origin.z);
    let lean = sky.tangent * length(ray.xy);
    var crossing = RingCrossing(-1.0, axes[2], vec2(0u, caster.items.count));
    // No ray reaches the plane, or all run past the rings on their way there.
    let run = abs(origin.z) * (length(ray.xy) - sky.tangent);
    if climb + lean <= 0.0 || run > (climb + lean) * (length(origin.xy) + 1.0) * 2.0 {
        crossing.even = 1.0;
    } else if climb > 2.0 * lean {
        let distance = abs(origin.z) / climb;
        let hit = origin.xy + ray.xy * distance;
        let radius = length(hit);
        let outward = hit / max(radius, 1e-9);
        let slope = vec3(outward, -dot(outward, ray.xy) / ray.z);
        // The disc lands within `spread` of the hit. Its radius changes by the first order, and by at most the second.
        let swell = distance * sky.tangent * climb / (climb - lean);
        let spread = swell / climb;
        let reach = swell * length(slope) + min(spread * spread / max(radius, 1e-9), spread) + blur;
        let least = steps_within(caster, radius - reach, crossing.steps);
        crossing.steps = vec2(least, steps_within(caster, radius + reach, vec2(least, caster.items.count)));
        crossing.steepest = axes * slope;
        let depth = ring_depth(caster, least);
        if crossing.steps.y == least && (lean < 0.05 * climb || depth == 0.0) && sky.tangent < 0.05 {
            crossing.even = exp(-depth / climb);
        }
    }
    // Face on, the pole gives no direction across the sky.
    let across = cross(crossing.steepest, sky.w);
    crossing.steepest = select(crossing.steepest, sky.v, dot(across, across) < 1e-8);
    return crossing;
}

// Dims the block that starts at the band `first`. `texel` holds the steps to the next texels in x and y.
fn dim_by_rings(caster: Caster, sky: Sky, first: u32, texel: mat2x3<f32>) {
    let crossing = cross_rings(caster, sky, 0.0);
    if crossing.even >= 0.0 {
        return;
    }
    let origin = vec4(sky.point, 1.0) * caster.local_from_light;
    let u = vec4(sky.u, 0.0) * caster.local_from_light * caster.bound;
    let v = vec4(sky.v, 0.0) * caster.local_from_light * caster.bound;
    let w = vec4(sky.w, 0.0) * caster.local_from_light * caster.bound;

    // Bands that are finer than the texel would alias, so there the rays also spread over the texel's radii.
    let outward = (origin.xy - w.xy * (origin.z / w.z));
    let slope = vec3(outward, -dot(outward, w.xy) / w.z) / max(length(outward), 1e-9);
    let width = length(vec2(dot(vec4(texel[0], 0.0) * caster.local_from_light, slope), dot(vec4(texel[1], 0.0) * caster.local_from_light, slope)));
    let wide = cross_rings(caster, sky, 0.5 * width).steps;
    let fine = wide.y - wide.x > crossing.steps.y - crossing.steps.x + 2u;
    let blur = select(0.0, width, fine);
    let steps = select(crossing.steps, wide, fine);

    for (var index = first; index < first + BLOCK; index++) {
        let band = band_at(index, 0.0);
        // Each ray takes another place along its quarter.
        let scatter = fract(f32(index) * 0.618034 + vec4(0.0, 0.25, 0.5, 0.75));
        let x = band.half_width * (vec4(-0.93, -0.45, 0.0, 0.45) + scatter * vec4(0.48, 0.45, 0.45, 0.48));
        let rise = w.z + u.z * x + v.z * band.y;
        let distance = -origin.z / rise;
        let hit_x = origin.x + distance * (w.x + u.x * x + v.x * band.y);
        let hit_y = origin.y + distance * (w.y + u.y * x + v.y * band.y);
        let radius = sqrt(hit_x * hit_x + hit_y * hit_y) + blur * (scatter.yzwx - 0.5);
        let depth = vec4(
            ring_depth(caster, steps_within(caster, radius.x, steps)),
            ring_depth(caster, steps_within(caster, radius.y, steps)),
            ring_depth(caster, steps_within(caster, radius.z, steps)),
            ring_depth(caster, steps_within(caster, radius.w, steps)),
        );
        let slant = sqrt(1.0 + sky.tangent * sky.tangent * (x * x + band.y * band.y)) / max(abs(rise), vec4(1e-12));
        let kept = exp(-select(vec4(0.0), depth * slant, distance > vec4(0.0)));
        hidden[index - first] = bitcast<vec4<u32>>(bitcast<vec4<f32>>(hidden[index - first]) * kept);
    }
}
