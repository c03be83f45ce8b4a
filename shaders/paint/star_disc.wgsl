
// The star and a globe, as one point sees them.

// The star's disc is the rays w + x·u + y·v with x² + y² < 1.
struct StarDisc {
    point: vec3<f32>,
    w: vec3<f32>,
    u: vec3<f32>,
    v: vec3<f32>,
    // Of the star's angular radius: the length of u and v.
    tangent: f32,
}

// `upward` picks the direction of v.
fn turn_disc(disc: StarDisc, upward: vec3<f32>) -> StarDisc {
    let u = normalize(cross(upward, disc.w));
    return StarDisc(disc.point, disc.w, u * disc.tangent, cross(disc.w, u) * disc.tangent, disc.tangent);
}

// From one of a texel's two points.
fn disc_at(job: Job, texel: Texel, which: u32) -> StarDisc {
    let point = texel_point(job, place_of(texel), which);
    let toward = (job.star_centre - point) / job.star_radius;
    let distance_squared = dot(toward, toward);
    let tangent = inverseSqrt(max(distance_squared - 1.0, 0.01));
    let disc = StarDisc(point, toward * inverseSqrt(distance_squared), vec3(0.0), vec3(0.0), tangent);
    return turn_disc(disc, vec3(-texel.tile.chord_direction.y, texel.tile.chord_direction.x, 0.0));
}

// An ellipsoid from the point, in the space where it is the unit sphere.
struct SeenGlobe {
    centre: vec3<f32>,
    // The length of a tangent from the point. A point inside counts as on the ground.
    tangent: f32,
    // The sine of the angle from its limb to the star's centre, negative behind it; ±1 past a right angle.
    gap: f32,
}

fn see_globe(caster: Caster, disc: StarDisc) -> SeenGlobe {
    let unit_from_light = caster.local_from_light;
    let origin = vec3(unit_from_light[0].w, unit_from_light[1].w, unit_from_light[2].w);
    let offset = vec4(disc.point, 0.0) * unit_from_light;
    let tangent = sqrt(max(caster.tangent_squared + dot(2.0 * origin + offset, offset), 0.0));
    var centre = -(origin + offset);
    centre *= select(1.0, inverseSqrt(max(dot(centre, centre), 1e-12)), tangent == 0.0);

    let toward = normalize(vec4(disc.w, 0.0) * unit_from_light);
    let aside = length(cross(centre, toward));
    let ahead = dot(centre, toward);
    let gap = (aside * tangent - ahead) / (1.0 + tangent * tangent);
    let within_right_angle = ahead * tangent + aside > 0.0 || gap < 0.0;
    return SeenGlobe(centre, tangent, select(1.0, gap, within_right_angle));
}
