
// Globes as casters, along chords. A globe's `items` are its table of refracted light, if it has one.

// Whether a caster's bounding sphere may reach the chords of a pass.
fn sphere_reaches(caster: Caster, disc: StarDisc, chords: Chords) -> bool {
    let offset = caster.centre - disc.point;
    let ahead = dot(offset, disc.w);
    let y = (dot(offset, disc.v) / disc.tangent + vec2(-1.15, 1.15) * caster.bound) / (ahead * disc.tangent);
    return caster.bound > 0.1 * ahead || disc.tangent > 0.3 || (y.x < chords.y.w && y.y > chords.y.x);
}

// In a globe's unit space, with x along the chords and z as near to the star's centre as that allows.
struct GlobeAcrossChords {
    centre: vec3<f32>,
    tangent: f32,
    // The ray to the middle of the disc, and the step to its top, for a radius of 1 along x.
    middle: vec3<f32>,
    upward: vec3<f32>,
}

// A chord's rays span a plane, which cuts the unit sphere in a circle. They are hidden between its two tangents.
fn cells_behind_globe(globe: GlobeAcrossChords, chords: Chords) -> vec4<u32> {
    let centre = globe.centre;
    let y = globe.upward.y * chords.y;
    let z = globe.middle.z + globe.upward.z * chords.y;
    let reach = sqrt(y * y + z * z);
    let ahead = (centre.y * y + centre.z * z) / reach;
    let aside = (centre.y * z - centre.z * y) / reach;
    // Two forms of the circle's radius²: one keeps its digits far from the caster, the other close to it.
    let close = ahead * ahead + (centre.x * centre.x - globe.tangent * globe.tangent);
    let radius2 = select(1.0 - aside * aside, close, globe.tangent < 1.0);
    let radius = sqrt(max(radius2, vec4(0.0)));
    let left_z = ahead * globe.tangent + centre.x * radius;
    let right_z = ahead * globe.tangent - centre.x * radius;
    let shift = globe.middle.x + globe.upward.x * chords.y;
    let left = (centre.x * globe.tangent - ahead * radius) * reach / max(left_z, vec4(1e-20)) - shift;
    let right = (centre.x * globe.tangent + ahead * radius) * reach / max(right_z, vec4(1e-20)) - shift;
    // A tangent that points backwards lands far outside the chord, on its own side.
    let cells = cells_right_of(chords, left) & ~cells_right_of(chords, right);
    return select(vec4(0u), cells, min(radius2, max(left_z, right_z)) > vec4(0.0));
}

fn hide_ellipsoid(caster: Caster, disc: StarDisc, chords: Chords) -> vec4<u32> {
    let seen = see_globe(caster, disc);
    if seen.gap >= caster.stretch * disc.tangent || !sphere_reaches(caster, disc, chords) {
        return vec4(0u);
    }
    let u = vec4(disc.u, 0.0) * caster.local_from_light;
    let v = vec4(disc.v, 0.0) * caster.local_from_light;
    let w = vec4(disc.w, 0.0) * caster.local_from_light;
    let x_axis = normalize(u);
    let y_axis = normalize(cross(w, x_axis));
    let axes = mat3x3(x_axis, y_axis, cross(x_axis, y_axis));
    let unit = 1.0 / length(u);
    let globe = GlobeAcrossChords(seen.centre * axes, seen.tangent, w * axes * unit, v * axes * unit);
    return cells_behind_globe(globe, chords);
}

// What a caster's air bends toward the point.
fn refracted(caster: Caster, globe: SeenGlobe) -> vec3<f32> {
    let place = (asin(clamp(globe.gap, -1.0, 1.0)) - caster.glow_from) / (caster.glow_to - caster.glow_from);
    let along = saturate(place) * f32(caster.items.count - 1u);
    let below = min(u32(along), caster.items.count - 2u);
    return mix(data[caster.items.first + below].rgb, data[caster.items.first + below + 1u].rgb, along - f32(below));
}
