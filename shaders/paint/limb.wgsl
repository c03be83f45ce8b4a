
// A far terrain as a caster. Its `items` are the points of its limb, at even bearings.

// A point on the star's disc.
fn on_disc(disc: StarDisc, point: vec3<f32>) -> vec2<f32> {
    let offset = point - disc.point;
    return vec2(dot(offset, disc.u), dot(offset, disc.v)) / (dot(offset, disc.w) * disc.tangent * disc.tangent);
}

// One far terrain before a small star. Spokes from its centre cross the disc, and each adds what shows beyond the limb.
// That stays exact down to the last of Baily's beads. While much shows, fewer spokes add only how the limb differs from
// a circle.
fn limb_light(job: Job, caster: Caster, disc: StarDisc) -> vec3<f32> {
    let centre = on_disc(disc, caster.centre);
    let apart = max(length(centre), 1e-6);
    // Its outer radius, its inner one, and their mean.
    let radii = vec2(caster.bound, caster.least_radius) / (dot(caster.centre - disc.point, disc.w) * disc.tangent);
    let mean = 0.5 * (radii.x + radii.y);
    if apart - 1.0 > 1.06 * radii.x || apart + 1.0 < radii.y {
        return vec3(f32(apart > radii.y));
    }
    let circle = round_light(job, mean, apart - mean);
    let faint = circle.g < 0.02;
    // The spokes fan out by `half_span` to either side of the star's bearing.
    let starward = -(centre + vec2(1e-9, 0.0)) / length(centre + vec2(1e-9, 0.0));
    let heading = vec4(disc.u * starward.x + disc.v * starward.y, 0.0) * caster.local_from_light;
    let bearing = angles_of(heading.yy, heading.xx).x + 4.0 * PI;
    let half_span = select(PI, angles_of(vec2(1.0), vec2(sqrt(max(apart * apart - 1.0, 0.0)))).x, apart > 1.0);
    let per_radian = f32(caster.items.count) / (2.0 * PI);
    let spokes = clamp(ceil(4.0 * half_span * per_radian), 32.0, select(96.0, 512.0, faint));
    var sum = vec3(0.0);
    for (var spoke = 0.5; spoke < spokes; spoke += 1.0) {
        let angle = half_span * (2.0 * spoke / spokes - 1.0);
        // The series keeps the digits of small angles, which a GPU's sine may not.
        let sine = select(sin(angle), angle * (1.0 - angle * angle / 6.0), abs(angle) < 0.1);
        let cosine = select(cos(angle), sqrt(1.0 - sine * sine), abs(angle) < 0.1);
        let place = (bearing + angle) * per_radian;
        let ends = caster.items.first + (u32(place) + vec2(0u, 1u)) % caster.items.count;
        let limb = length(on_disc(disc, mix(data[ends.x].xyz, data[ends.y].xyz, fract(place))) - centre);
        // The part of the spoke on the disc that is open, or that differs from the circle.
        let half_chord = sqrt(max(1.0 - apart * apart * sine * sine, 0.0));
        let span = clamp(vec2(limb, select(mean, 1e30, faint)) - apart * cosine, vec2(-half_chord), vec2(half_chord));
        if span.x != span.y {
            let at = mix(vec3(span.x), vec3(span.y), vec3(0.1127017, 0.5, 0.8872983));
            let weight = vec3(5.0, 8.0, 5.0) / 18.0 * (span.y - span.x) * (at + apart * cosine);
            let mu = sqrt(max(half_chord * half_chord - at * at, vec3(0.0)));
            sum += weighted_intensity(job, mu, weight);
        }
    }
    return select(circle, vec3(0.0), faint) + sum * (2.0 * half_span / (spokes * PI));
}

@compute @workgroup_size(16, 16)
fn paint_limb(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let texel = find_texel(group, local);
    let job = job_of(texel.tile);
    var near = vec3(1.0);
    var far = vec3(1.0);
    for (var which = 0u; which < point_count(job); which++) {
        far = limb_light(job, casters[indices[texel.tile.casters.first]], disc_at(job, texel, which));
        near = select(near, far, which == 0u);
    }
    store(job, texel, near, far);
}
