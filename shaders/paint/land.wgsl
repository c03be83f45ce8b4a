// Terrain as a caster. From near by it is a horizon across the star's disc, and from afar a limb.

@group(0) @binding(6) var<storage> levels: array<u32>;

// The horizon's height over the star's centre in its radii, at even steps from one side of the disc to the other.
var<private> horizon: array<f32, 9>;
var<private> horizon_steps: u32;
const HORIZON_SPAN = 0.85;

// The sky turned so that u points away from a terrain's centre, and chords stand upright on its horizon.
fn upright(sky: Sky, land: Land) -> Sky {
    let up = sky.point + (land.rows * vec3(land.rows[0].w, 0.0, land.rows[1].w)).xyz;
    return turn_sky(sky, cross(sky.w, up) + vec3(0.0, 1e-9 * land.heights.z, 0.0));
}

// 1 if the star stands clear, -1 if it is hidden, and else 0, with `horizon` filled.
fn find_horizon(land: Land, sky: Sky, on_it: bool) -> f32 {
    let steps = select(8u, 4u, on_it);
    let reach = horizon_reach(land);
    let lift = land_lift(land, sky.point, on_it);
    // The middle comes first, since it mostly settles the matter.
    for (var turn = 0u; turn <= steps; turn++) {
        let index = (turn + steps / 2u) % (steps + 1u);
        let ray = normalize(sky.w + sky.v * (HORIZON_SPAN * (2.0 * f32(index) / f32(steps) - 1.0)));
        let width = reach * select(1.5, 1.0, turn == 0u);
        let clear = pass_land(land, sky.point, ray, vec2(1e-7 * land.more.y, width * sky.tangent), lift).clear;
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

// Fills the block that starts at the band `first`.
fn hide_below_horizon(first: u32, darkening: f32) {
    for (var row = 0u; row < BLOCK; row++) {
        let band = band_at(first + row, darkening);
        let x = vec4(horizon_at(band.y.x), horizon_at(band.y.y), horizon_at(band.y.z), horizon_at(band.y.w));
        hidden[row] |= ~cells_past(band, x);
    }
}

// The light above `horizon`, where nothing else hides any. See `cells_past` for the flux along a chord.
fn light_above_horizon(job: Job) -> vec3<f32> {
    let darkening = linear_darkening(job);
    var arrived = vec3(0.0);
    var total = vec3(0.0);
    for (var y = -0.95; y < 1.0; y += 0.1) {
        let half_width = sqrt(1.0 - y * y);
        let t = clamp(horizon_at(y) / half_width, -1.0, 1.0);
        let curved = darkening * PI / 4.0 * half_width;
        let flux = half_width * (1.0 - darkening + curved);
        arrived += flux * (1.0 - t) - half_width * curved * t * (1.0 - t * t) * (0.277 + t * t * (0.02 + 0.11 * t * t));
        total += 2.0 * flux;
    }
    return arrived / total;
}

// How far a texel's ray goes to the ground of its own terrain, and whether it comes within two texels of that.
fn ground_depth(job: Job, texel: Texel) -> vec2<f32> {
    let at = vec2<f32>(texel.at);
    let ray = ground_ray(job, at);
    let spread = 2.0 * distance(ray, ground_ray(job, at + vec2(1.0, 0.0)));
    let start = (ray - job.axes[2].xyz) * job.source.w;
    let land = land_of(job.corner.z);
    let found = meet_land(land, start, normalize(ray), vec2(job.source.w + 1e-7 * land.more.y, 1.0) * spread);
    return vec2(found.along / length(ray), f32(found.clear < 1.0));
}

// A terrain's own ground, with no other caster.
@compute @workgroup_size(16, 16)
fn paint_ground(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let texel = find_texel(group, local);
    var job = jobs[texel.tile.job];
    let depth = ground_depth(job, texel);
    var light = vec3(1.0);
    if depth.y > 0.0 {
        job.depths = depth.xx;
        let land = land_of(job.corner.z);
        let side = find_horizon(land, upright(sky_at(job, texel_point(job, vec2<f32>(texel.at), 0u)), land), true);
        light = vec3(saturate(side));
        if side == 0.0 {
            light = light_above_horizon(job);
        }
    }
    store(job, texel, light, light);
}

// A point on the star's disc.
fn on_disc(sky: Sky, point: vec3<f32>) -> vec2<f32> {
    let offset = point - sky.point;
    return vec2(dot(offset, sky.u), dot(offset, sky.v)) / (dot(offset, sky.w) * sky.tangent * sky.tangent);
}

// One far terrain before a small star. Its run of `data` is its limb, and its first two rows point at the bearings of
// 0 and 90°. Spokes from its centre cross the disc, and each adds what shows beyond the limb. That stays exact down to
// the last bead. While much shows, fewer spokes add only how the limb differs from a circle.
fn limb_light(job: Job, caster: Caster, sky: Sky) -> vec3<f32> {
    let centre = on_disc(sky, caster.sphere.xyz);
    let apart = max(length(centre), 1e-6);
    // Its outer radius, its inner one, and their mean.
    let radii = vec2(caster.sphere.w, caster.clearance) / (dot(caster.sphere.xyz - sky.point, sky.w) * sky.tangent);
    let mean = 0.5 * (radii.x + radii.y);
    if apart - 1.0 > 1.06 * radii.x || apart + 1.0 < radii.y {
        return vec3(f32(apart > radii.y));
    }
    let circle = round_light(job, mean, apart - mean);
    let faint = circle.g < 0.02;
    let starward = -(centre + vec2(1e-9, 0.0)) / length(centre + vec2(1e-9, 0.0));
    let heading = vec4(sky.u * starward.x + sky.v * starward.y, 0.0) * caster.rows;
    let bearing = angles_of(heading.yy, heading.xx).x + 4.0 * PI;
    let half_span = select(PI, angles_of(vec2(1.0), vec2(sqrt(max(apart * apart - 1.0, 0.0)))).x, apart > 1.0);
    let per_radian = f32(caster.count) / (2.0 * PI);
    let spokes = clamp(ceil(4.0 * half_span * per_radian), 32.0, select(96.0, 512.0, faint));
    var sum = vec3(0.0);
    for (var spoke = 0.5; spoke < spokes; spoke += 1.0) {
        let angle = half_span * (2.0 * spoke / spokes - 1.0);
        // The series keeps the digits of small angles, which a GPU's sine may not.
        let sine = select(sin(angle), angle * (1.0 - angle * angle / 6.0), abs(angle) < 0.1);
        let cosine = select(cos(angle), sqrt(1.0 - sine * sine), abs(angle) < 0.1);
        let place = (bearing + angle) * per_radian;
        let ends = caster.first + (u32(place) + vec2(0u, 1u)) % caster.count;
        let limb = length(on_disc(sky, mix(data[ends.x].xyz, data[ends.y].xyz, fract(place))) - centre);
        let half_chord = sqrt(max(1.0 - apart * apart * sine * sine, 0.0));
        let span = clamp(vec2(limb, select(mean, 1e30, faint)) - apart * cosine, vec2(-half_chord), vec2(half_chord));
        if span.x != span.y {
            let at = mix(vec3(span.x), vec3(span.y), vec3(0.1127017, 0.5, 0.8872983));
            let weight = vec3(5.0, 8.0, 5.0) / 18.0 * (span.y - span.x) * (at + apart * cosine);
            let mu = sqrt(max(half_chord * half_chord - at * at, vec3(0.0)));
            let mu2 = mu * mu;
            sum += job.law[0].rgb * dot(weight, vec3(1.0)) + job.law[1].rgb * dot(weight, mu) + job.law[2].rgb * dot(weight, mu2)
                + job.law[3].rgb * dot(weight, mu2 * mu) + job.law[4].rgb * dot(weight, mu2 * mu2) + job.law[5].rgb * dot(weight, mu2 * mu2 * mu);
        }
    }
    return select(circle, vec3(0.0), faint) + sum * (2.0 * half_span / (spokes * PI));
}

@compute @workgroup_size(16, 16)
fn paint_limb(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let texel = find_texel(group, local);
    let job = jobs[texel.tile.job];
    var near = vec3(1.0);
    var far = vec3(1.0);
    for (var depth = 0u; depth < depth_count(job); depth++) {
        far = limb_light(job, casters[lists[texel.tile.first]], sky_at(job, texel_point(job, vec2<f32>(texel.at), depth)));
        near = select(near, far, depth == 0u);
    }
    store(job, texel, near, far);
}

@compute @workgroup_size(16, 16)
fn paint_rugged(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), LAND);
}
